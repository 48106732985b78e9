// A NaN or an infinity with a different source for each argument. Launch 10 is the last.
#include <cmath>
#include <cstring>
#include <utility>

struct Body { int id; float x; };

__global__ void spread(const float *old, float *next, int step, int bad_step)
{
    int i = threadIdx.x;
    next[i] = i == 0 ? old[0] / (step != bad_step) : (old[i - 1] + old[i]) / 2;
}

__global__ void move(Body *bodies, float factor) { bodies[threadIdx.x].x *= factor; }

int main(int, char **argv)
{
    auto is = [&](const char *mode) { return strcmp(argv[1], mode) == 0; };
    float host[16] = {}, *d_a, *d_b;
    // This one never reaches the elements that the tests ask about.
    host[15] = is("copy") ? NAN : 0;
    Body start[2] = {{-1, 1}, {-1, 1e30f}}, *d_bodies;
    cudaMalloc(&d_a, sizeof host);
    cudaMalloc(&d_b, sizeof host);
    cudaMalloc(&d_bodies, sizeof start);
    cudaMemcpy(d_a, host, sizeof host, cudaMemcpyHostToDevice);
    cudaMemcpy(d_bodies, start, sizeof start, cudaMemcpyHostToDevice);
    for (int step = 1; step <= 10; step++) {
        if (is("structs") || is("through")) {
            move<<<1, 2>>>(d_bodies, step == 3 ? 1e30f : step == 6 ? 0 : 1);
            if (is("structs"))
                continue;
            cudaMemcpy(start, d_bodies, sizeof start, cudaMemcpyDeviceToHost);
            start[0].x = 0 * start[1].x;
            cudaMemcpy(d_bodies, start, sizeof start, cudaMemcpyHostToDevice);
            continue;
        }
        host[0] = NAN;
        if (is("host") && step == 5)
            cudaMemcpy(d_a, host, sizeof(float), cudaMemcpyHostToDevice);
        spread<<<1, 16>>>(d_a, d_b, step, is("host") ? 0 : 2);
        if (is("copy"))
            cudaMemcpy(d_a, d_b, sizeof host, cudaMemcpyDeviceToDevice);
        else
            std::swap(d_a, d_b);
    }
    cudaDeviceReset();
    return is("status") ? 3 : 0;
}
