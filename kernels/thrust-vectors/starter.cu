// Reads a limit, and then ints until the input ends. Keeps no more of them
// than the limit, squares those on the device, and prints them.
#include <stdio.h>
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

// The lesson's examples. They run when the program is given an argument.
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

    // Cut h down to the limit, and square its elements with the kernel.

    for (int value : h)
        printf("%d ", value);
    printf("\n");
    return 0;
}
