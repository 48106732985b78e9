// The weighted sum reaches 65280, and a byte keeps only its lowest 8 bits.
// Launched with enough blocks of dim3(16, 16) to cover the picture.
__global__ void grayscale(const unsigned char *rgb, unsigned char *gray,
                          int rows, int cols)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && col < cols) {
        int pixel = row * cols + col;
        int red = rgb[3 * pixel];
        int green = rgb[3 * pixel + 1];
        int blue = rgb[3 * pixel + 2];
        unsigned char sum = 77 * red + 150 * green + 29 * blue;
        gray[pixel] = sum / 256;
    }
}
