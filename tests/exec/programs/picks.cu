// Launches to pick and compare. `twice` is wrong at one element.
struct Point { float x; int id; };
struct Matrix { int width; float *elements; };

__global__ void product(const float *a, const float *b, float *c, int *count, int n)
{
    int row = threadIdx.y, column = threadIdx.x;
    float total = 0;
    for (int k = 0; k < n; k++)
        total += a[row * n + k] * b[k * n + column];
    c[row * n + column] = total;
    atomicAdd(count, 1);
}

void cpu_product(const float *a, const float *b, float *c, int n)
{
    for (int i = 0; i < n * n; i++) {
        c[i] = 0;
        for (int k = 0; k < n; k++)
            c[i] += a[i / n * n + k] * b[k * n + i % n];
    }
}

__global__ void twice(float *output, const float *bias, const float *nothing)
{
    int i = threadIdx.x;
    output[i] = (i == 2 ? 3 : 2) * output[i] + *bias;
}

void cpu_twice(float *output, const float *bias)
{
    for (int i = 0; i < 4; i++)
        output[i] = 2 * output[i] + *bias;
}

__global__ void place(Point *points, Matrix matrix)
{
    points[threadIdx.x] = {matrix.elements[threadIdx.x], matrix.width};
}

// The host has other arrays with the names of these parameters.
__global__ void add_first(float *d_a, const float *d_b)
{
    d_a[0] += d_b[0];
}

__global__ void fill(float *part)
{
    part[threadIdx.x] = 7;
}

__global__ void zero_by_zero(float *zero)
{
    *zero /= *zero;
}

int main()
{
    const int n = 4;
    float values[n * n], *d_a, *d_b, *d_c;
    int *d_count;
    Point *d_points;
    for (int i = 0; i < n * n; i++)
        values[i] = i;
    cudaMalloc(&d_a, sizeof values);
    cudaMalloc(&d_b, sizeof values);
    cudaMalloc(&d_c, sizeof values);
    cudaMalloc(&d_count, sizeof(int));
    cudaMalloc(&d_points, 6 * sizeof(Point));
    cudaMemcpy(d_a, values, sizeof values, cudaMemcpyDefault);
    cudaMemcpy(d_b, values, sizeof values, cudaMemcpyDefault);
    cudaMemset(d_count, 0, sizeof(int));
    product<<<1, dim3(n, n)>>>(d_a, d_b, d_c, d_count, n);
    twice<<<1, 4>>>(d_a + 12, d_b + 5, nullptr);
    place<<<1, 4>>>(d_points + 2, {n, d_b + 8});
    add_first<<<1, 1>>>(d_c, d_a);
    float *d_part;
    cudaMalloc(&d_part, 8 * sizeof(float));
    fill<<<1, 2>>>(d_part + 1);
    zero_by_zero<<<1, 1>>>(d_b);
    add_first<<<1, 1>>>(d_c, d_b);
    cudaDeviceSynchronize();
    cudaDeviceReset();
}
