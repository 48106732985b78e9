/* The median of 41 values is the smallest that at least 21 of them do not exceed. */
void medians_host(const int *in, int *out, int n)
{
    for (int row = 0; row < n; row++) {
        const int *values = &in[row * 41];
        int found = 0;
        for (int k = 0; k < 41; k++) {
            int up_to = 0;
            for (int j = 0; j < 41; j++)
                up_to += values[j] <= values[k];
            if (up_to >= 21 && (!found || values[k] < out[row])) {
                out[row] = values[k];
                found = 1;
            }
        }
    }
}
