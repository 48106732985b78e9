// `cudalearn calibrate` runs this program to measure the link between the host and the GPU. It prints
// the seconds of a tiny copy, and the bytes that a copy of pinned and of pageable memory moves in a
// second. Each is the mean of both directions.
#include <algorithm>
#include <cstdio>
#include <vector>

const size_t LARGE = 16 << 20;

static double time_copy(void *to, const void *from, size_t bytes)
{
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    std::vector<float> times(11);
    for (float &milliseconds : times) {
        cudaEventRecord(start);
        cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault);
        cudaEventRecord(stop);
        cudaEventSynchronize(stop);
        cudaEventElapsedTime(&milliseconds, start, stop);
    }
    cudaEventDestroy(start);
    cudaEventDestroy(stop);
    std::sort(times.begin(), times.end());
    return times[times.size() / 2] / 1e3;
}

static double time_both_ways(void *device, void *host, size_t bytes)
{
    return (time_copy(device, host, bytes) + time_copy(host, device, bytes)) / 2;
}

int main()
{
    void *device, *pinned;
    std::vector<char> pageable(LARGE, 1);
    if (cudaMalloc(&device, LARGE) != cudaSuccess || cudaMallocHost(&pinned, LARGE) != cudaSuccess)
        return 1;
    double latency = time_both_ways(device, pinned, 4);
    printf("%g %g %g\n", latency, LARGE / (time_both_ways(device, pinned, LARGE) - latency),
           LARGE / (time_both_ways(device, pageable.data(), LARGE) - latency));
    cudaFree(device);
    cudaFreeHost(pinned);
    return cudaGetLastError() != cudaSuccess;
}
