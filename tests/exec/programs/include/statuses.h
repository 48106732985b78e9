// For programs that print the status of each call, to be compared with a GPU's.
#pragma once

#include <cstdio>
#include <cstring>
#include <initializer_list>

// The status, and then the last error, which this clears.
#define SHOW(...) show(#__VA_ARGS__, (__VA_ARGS__))
#define LAUNCH(...) ((__VA_ARGS__), show(#__VA_ARGS__, cudaPeekAtLastError()))
#define VALUE(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))

static void show(const char *call, cudaError_t status)
{
    cudaError_t last = cudaGetLastError();
    printf("%s: %s", call, cudaGetErrorName(status));
    if (status != cudaSuccess)
        printf(" (%d, %s)", status, cudaGetErrorString(status));
    if (last != status)
        printf(", then %s", cudaGetErrorName(last));
    printf("\n");
}

const cudaMemcpyKind h2h = cudaMemcpyHostToHost, h2d = cudaMemcpyHostToDevice,
                     d2h = cudaMemcpyDeviceToHost, d2d = cudaMemcpyDeviceToDevice;

struct Section {
    const char *name;
    void (*run)();
};

// Runs the section with that name. With no name, it lists them.
static void run_section(const char *name, std::initializer_list<Section> sections)
{
    setvbuf(stdout, nullptr, _IOLBF, 0);
    for (const Section &section : sections)
        if (name == nullptr)
            puts(section.name);
        else if (strcmp(name, section.name) == 0)
            printf("== %s\n", section.name), section.run();
}
