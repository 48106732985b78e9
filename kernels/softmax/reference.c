#include <math.h>

void softmax_host(const float *in, float *out, int rows, int cols)
{
    for (int row = 0; row < rows; row++, in += cols, out += cols) {
        double top = in[0], sum = 0;
        for (int i = 0; i < cols; i++)
            top = fmax(top, in[i]);
        for (int i = 0; i < cols; i++)
            sum += exp(in[i] - top);
        for (int i = 0; i < cols; i++)
            out[i] = (float)(exp(in[i] - top) / sum);
    }
}
