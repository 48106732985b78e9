// main gives the kernel the host vector's memory.
// The lesson's examples are here too, since Thrust is slow to build.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

__global__ void square(int *a, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        a[i] *= a[i];
}

void show(const char *name, const thrust::host_vector<int> &values)
{
    printf("%s has %zu:", name, values.size());
    for (int value : values)
        printf(" %d", value);
    printf("\n");
}

// The examples run when the argument is host, device, or a number of threads.
void launch_on_vector(int threads)
{
    thrust::device_vector<int> d(5, 3);    // five elements, each 3
    int *p = thrust::raw_pointer_cast(d.data());
    square<<<1, threads>>>(p, d.size());
    show("d", d);
}

void tour(bool on_device)
{
    thrust::host_vector<int> h(4);
    h[0] = 14; h[1] = 20; h[2] = 38; h[3] = 46;
    show("h", h);
    h.resize(2);
    show("h", h);
    if (!on_device)
        return;

    thrust::device_vector<int> d = h;
    d[0] = 99;
    d[1] = 88;
    show("d", d);
    show("h", h);
}

int main(int argc, char **argv)
{
    if (argc > 1 && atoi(argv[1]) > 0) {
        launch_on_vector(atoi(argv[1]));
        return 0;
    }
    if (argc > 1) {
        tour(strcmp(argv[1], "device") == 0);
        return 0;
    }

    size_t limit;
    if (scanf("%zu", &limit) != 1)
        return 2;
    thrust::host_vector<int> h;
    for (int value; scanf("%d", &value) == 1;)
        h.push_back(value);

    if (h.size() > limit)
        h.resize(limit);
    int n = h.size();
    square<<<(n + 255) / 256, 256>>>(thrust::raw_pointer_cast(h.data()), n);
    cudaDeviceSynchronize();

    for (int value : h)
        printf("%d ", value);
    printf("\n");
    return 0;
}
