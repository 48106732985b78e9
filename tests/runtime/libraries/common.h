// What the programs that call NVIDIA's libraries share. The argument names one case.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_runtime.h>

struct Case {
    const char *name;
    void (*run)();
    Case *next;
    Case(const char *name, void (*run)()) : name(name), run(run), next(all())
    {
        all() = this;
    }
    static Case *&all()
    {
        static Case *first;
        return first;
    }
};

#define CASE(name)                          \
    static void name();                     \
    static Case listed_##name(#name, name); \
    static void name()

#define SHOW(...) printf("%s: %d\n", #__VA_ARGS__, (int)(__VA_ARGS__))

template <class T> T *on_device(size_t count)
{
    T *pointer;
    cudaMalloc(&pointer, count * sizeof(T));
    cudaMemset(pointer, 0, count * sizeof(T));
    return pointer;
}

template <class T> void copy(T *to, const T *from, size_t count)
{
    cudaMemcpy(to, from, count * sizeof(T), cudaMemcpyDefault);
}
