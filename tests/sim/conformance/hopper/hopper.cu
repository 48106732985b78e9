// Hopper's instructions and calls. `hopper SECTION` must print SECTION.out, which a GPU printed.
// A second argument skips that many cases, to continue after one that stops a GPU.
#include <initializer_list>

#include "bulk-copies.cuh"
#include "clusters.cuh"
#include "tensor-maps.cuh"
#include "warpgroups.cuh"

int main(int argc, char **argv)
{
    const struct {
        const char *name;
        void (*run)();
    } sections[] = {{"map-statuses", map_statuses}, {"tensor-copies", tensor_copies},
                    {"bulk-copies", bulk_copies},   {"cluster-statuses", cluster_statuses},
                    {"clusters", clusters},         {"warpgroups", warpgroups}};
    setvbuf(stdout, nullptr, _IOLBF, 0);
    cases_to_skip = argc > 2 ? atoi(argv[2]) : 0;
    cudaMalloc(&source, BUFFER_BYTES);
    cudaMalloc(&target, BUFFER_BYTES);
    cudaMemset(target, 0, BUFFER_BYTES);
    for (auto section : sections)
        if (argc > 1 && strcmp(argv[1], section.name) == 0)
            section.run();
    cudaFree(source);
    cudaFree(target);
}
