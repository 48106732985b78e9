// Draws numbers with cuRAND's host API, and prints what rand-*.out holds for a GPU.
#include <cmath>
#include <curand.h>
#include <initializer_list>

#include "common.h"

enum { MOST = 400000 };
static double *device, host[MOST];

// A script has words such as u100: a letter for the call, and a number.
static void play(curandRngType_t type, bool on_host, const char *script)
{
    curandGenerator_t generator;
    (on_host ? curandCreateGeneratorHost : curandCreateGenerator)(&generator, type);
    printf("%d%s", type, on_host ? " host" : "");
    for (char *next = (char *)script; *next != '\0'; next += *next == ' ') {
        char call = *next;
        unsigned long long n = strtoull(next + 1, &next, 10);
        void *to = on_host ? host : device;
        int status = call == 's'   ? curandSetPseudoRandomGeneratorSeed(generator, n)
                     : call == 'o' ? curandSetGeneratorOffset(generator, n)
                     : call == 'r' ? curandSetGeneratorOrdering(generator, (curandOrdering_t)n)
                     : call == 'q' ? curandSetQuasiRandomGeneratorDimensions(generator, n)
                     : call == 'g' ? curandGenerateSeeds(generator)
                     : call == 'b' ? curandGenerate(generator, (unsigned *)to, n)
                     : call == 'B' ? curandGenerateLongLong(generator, (unsigned long long *)to, n)
                     : call == 'p' ? curandGeneratePoisson(generator, (unsigned *)to, n, 4.5)
                     : call == 'u' ? curandGenerateUniform(generator, (float *)to, n)
                     : call == 'U' ? curandGenerateUniformDouble(generator, (double *)to, n)
                     : call == 'n' ? curandGenerateNormal(generator, (float *)to, n, 1.1, 2.3)
                     : call == 'N' ? curandGenerateNormalDouble(generator, (double *)to, n, 1, 2)
                     : call == 'l'
                         ? curandGenerateLogNormal(generator, (float *)to, n, 0.1, 1.7)
                         : curandGenerateLogNormalDouble(generator, (double *)to, n, 0, 0.5);
        printf(" %c%llu", call, n);
        if (status != 0)
            printf("!%d", status);
        if (status != 0 || n == 0 || strchr("sorqg", call) != NULL)
            continue;
        size_t size = call < 'a' ? 8 : 4;
        if (!on_host)
            cudaMemcpy(host, device, n * size, cudaMemcpyDeviceToHost);
        // The last bits of normal numbers that the host makes depend on its maths library.
        bool is_exact = strchr("bBpuU", call) != NULL ||
                        (!on_host && type != CURAND_RNG_PSEUDO_MTGP32 && type < 200);
        unsigned hash = 0;
        for (size_t i = 0; is_exact && i < n * size / 4; i++)
            hash = hash * 31 + ((unsigned *)host)[i];
        if (is_exact)
            printf("=%08x", hash);
        else if (size == 4)
            printf("=%.2f,%.2f", ((float *)host)[n / 2], ((float *)host)[n - 1]);
        else
            printf("=%.11f,%.11f", host[n / 2 - 1], host[n - 1]);
    }
    printf("\n");
    curandDestroyGenerator(generator);
}

static const char *const scripts[] = {
    "b1 b2 b3 b4 b5 u7 u0 u9",
    "s7 u5000 u5000 b3 u9001",
    "s12345678901234567 b300001 b70001 u3",
    "s7 U5 U4097 U140001 U3",
    "s7 n6 n8194 n280002 n2 n3 N3 l1",
    "s7 N6 N8194 N140002 N2",
    "s7 l6 L6 l8200 L8200",
    "s7 u3 n4 u3 U3 n4 N4 b5 U2 l2 u1",
    "s7 u5001 n9000 U4099 N5000 u9000",
    "s7 o1 b9 o4099 u5000 o1000000007 b5000 o99999999999999 u7",
    "s7 o3 U5 o8195 U5000 o3 n6 o8195 n9000 o3 N6 o8194 N9000",
    "s7 u5 s7 u5 o6 u5 s8 u5 g0 u5 o0 u5 r101 u5",
    "s7 r100 u70001 u3 r103 u70001 u3 n6 U3 N6 r201 r99",
    "s7 B4 q2 u4",
};

static void play_all(bool on_host)
{
    device = on_device<double>(MOST);
    for (curandRngType_t type :
         {CURAND_RNG_PSEUDO_DEFAULT, CURAND_RNG_PSEUDO_PHILOX4_32_10, CURAND_RNG_PSEUDO_MRG32K3A})
        for (const char *script : scripts)
            play(type, on_host, script);
}

CASE(rand_numbers)
{
    play_all(false);
}

CASE(rand_numbers_on_host)
{
    play_all(true);
}

// The simulator leaves these to NVIDIA's own generator for the host.
CASE(rand_others)
{
    device = on_device<double>(MOST);
    play(CURAND_RNG_PSEUDO_MTGP32, false, "s7 b5 u20001 U3 n6 o4 b3");
    for (int type = 201; type <= 204; type++)
        play((curandRngType_t)type, false, "s7 q3 u9 u8 U3000 o5 b6 B6 n9");
    play(CURAND_RNG_PSEUDO_XORWOW, false, "s7 u3 r102 u5000 u3");
    play(CURAND_RNG_PSEUDO_PHILOX4_32_10, false, "r102");
    play(CURAND_RNG_PSEUDO_XORWOW, false, "s7 p5000 p3 u3 p9");
    play(CURAND_RNG_PSEUDO_PHILOX4_32_10, false, "s7 p5000 p3 u3 p9");
}

CASE(rand_calls)
{
    curandGenerator_t generator;
    float *numbers = on_device<float>(16);
    int value;
    SHOW(curandCreateGenerator(&generator, (curandRngType_t)7));
    SHOW(curandDestroyGenerator(NULL));
    SHOW(curandSetStream(NULL, 0));
    SHOW(curandSetPseudoRandomGeneratorSeed(NULL, 1));
    SHOW(curandGenerateUniform(NULL, numbers, 4));
    SHOW(curandGetProperty((libraryPropertyType)9, &value));
    SHOW(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_XORWOW));
    SHOW(curandGenerateNormal(generator, numbers, 4, 0, -1));
    SHOW(curandGenerateNormal(generator, numbers, 5, 0, 1));
    SHOW(cudaGetLastError());
    SHOW(curandDestroyGenerator(generator));
}
