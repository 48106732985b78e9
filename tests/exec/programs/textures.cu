// Textures, surfaces and CUDA arrays. textures.out is what the cases that print gave on an H200
// with CUDA 13.0, in order.
#include <cstdio>
#include <vector>

#include "include/cases.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#pragma nv_diag_suppress 1215, 1444

// A refusal that the program notices is no finding.
#define SHOW(...) (printf("%s: %d\n", #__VA_ARGS__, (__VA_ARGS__)), noticed = cudaGetLastError())
cudaError_t noticed;

// It frees all the arrays.
static const struct Reset {
    ~Reset() { cudaDeviceReset(); }
} reset;

const cudaChannelFormatKind is_signed = cudaChannelFormatKindSigned,
                            is_unsigned = cudaChannelFormatKindUnsigned,
                            is_float = cudaChannelFormatKindFloat;
const cudaChannelFormatDesc one_float = {32, 0, 0, 0, is_float};
const int samples = 512;
__managed__ float4 out[samples];

enum Shape { LINEAR, D1, D2, D3, LAYERS_1D, LAYERS_2D, CUBE, CUBE_LAYERS, GATHER, LEVELS };

__host__ __device__ unsigned mix(unsigned i)
{
    i = (i + 1) * 2654435761u;
    return (i ^ i >> 15) * 2246822519u >> 8;
}

static void print_hash(const void *data, size_t size)
{
    unsigned hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = hash * 31 + ((const unsigned char *)data)[i];
    printf(" %08x", hash);
}

// Floats are whole numbers, and other formats have random bits.
static std::vector<unsigned> contents(cudaChannelFormatDesc format, unsigned seed)
{
    std::vector<unsigned> words(2048);
    for (unsigned &word : words) {
        float number = mix(++seed) % 256;
        word = mix(seed) * 259;
        if (format.f == is_float && format.x == 32)
            memcpy(&word, &number, 4);
        else if (format.f == is_float)
            word = (word & 0x83ff83ff) | 0x3c003c00;
    }
    return words;
}

static cudaArray_t fill(cudaArray_t array, unsigned seed = 0)
{
    cudaChannelFormatDesc format;
    cudaExtent size;
    cudaArrayGetInfo(&format, &size, nullptr, array);
    std::vector<unsigned> words = contents(format, seed);
    size_t row = size.width * (format.x + format.y + format.z + format.w) / 8;
    cudaMemcpy3DParms copy = {};
    copy.extent = {size.width, size.height ? size.height : 1, size.depth ? size.depth : 1};
    copy.srcPtr = {words.data(), row, size.width, copy.extent.height};
    copy.dstArray = array;
    copy.kind = h2d;
    cudaMemcpy3D(&copy);
    return array;
}

static cudaArray_t allocate(cudaExtent size, unsigned flags = 0,
                            cudaChannelFormatDesc format = one_float)
{
    cudaArray_t array = nullptr;
    cudaMalloc3DArray(&array, &format, size, flags);
    return array;
}

static cudaResourceDesc over(cudaArray_t array) { return {cudaResourceTypeArray, {{array}}}; }

static cudaResourceDesc over(void *memory, size_t size, cudaChannelFormatDesc format = one_float)
{
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {memory, format, size};
    return resource;
}

static cudaResourceDesc over(void *memory, size_t width, size_t height, size_t pitch)
{
    cudaResourceDesc resource = {cudaResourceTypePitch2D};
    resource.res.pitch2D = {memory, one_float, width, height, pitch};
    return resource;
}

cudaTextureObject_t tex;
cudaSurfaceObject_t surf;

static cudaError_t create(cudaResourceDesc resource, cudaTextureDesc modes = {})
{
    return cudaCreateTextureObject(&tex, &resource, &modes, nullptr);
}

static cudaError_t create_surface(cudaResourceDesc resource)
{
    return cudaCreateSurfaceObject(&surf, &resource);
}

// Coordinates are from -scale to 2 * scale.
__global__ void sample(cudaTextureObject_t tex, Shape shape, float scale)
{
    int i = threadIdx.x, layer = i % 4;
    auto random = [&](int axis) { return (mix(3 * i + axis) % 3072 - 1024.f) / 1024 * scale; };
    float x = random(0), y = random(1), z = random(2);
    switch (shape) {
    case LINEAR: out[i] = tex1Dfetch<float4>(tex, i % n); break;
    case D1: out[i] = tex1D<float4>(tex, x); break;
    case D2: out[i] = tex2D<float4>(tex, x, y); break;
    case D3: out[i] = tex3D<float4>(tex, x, y, z); break;
    case LAYERS_1D: out[i] = tex1DLayered<float4>(tex, x, layer); break;
    case LAYERS_2D: out[i] = tex2DLayered<float4>(tex, x, y, layer); break;
    case CUBE: out[i] = texCubemap<float4>(tex, x, y, z); break;
    case CUBE_LAYERS: out[i] = texCubemapLayered<float4>(tex, x, y, z, layer); break;
    case GATHER: out[i] = tex2Dgather<float4>(tex, x, y, 0); break;
    case LEVELS: out[i] = tex2DLod<float4>(tex, x, y, 2 * z); break;
    }
}

__global__ void sample_integers(cudaTextureObject_t tex, cudaChannelFormatKind kind)
{
    float x = threadIdx.x % 7, y = threadIdx.x % 5;
    if (kind == is_signed)
        ((int4 *)out)[threadIdx.x] = tex2D<int4>(tex, x, y);
    else
        ((uint4 *)out)[threadIdx.x] = tex2D<uint4>(tex, x, y);
}

static void print_out()
{
    cudaDeviceSynchronize();
    print_hash(out, sizeof out);
}

static void print_modes(const char *name, Shape shape, cudaResourceDesc resource)
{
    bool needs_fractions = shape == CUBE || shape == CUBE_LAYERS || shape == LEVELS;
    for (int normalized = needs_fractions; normalized < 2; normalized++)
        for (int filter = 0; filter < 2; filter++) {
            printf("%s, normalized %d, filter %d:", name, normalized, filter);
            for (int address = 0; address < 4; address++) {
                cudaTextureDesc modes = {};
                for (cudaTextureAddressMode &mode : modes.addressMode)
                    mode = (cudaTextureAddressMode)address;
                modes.filterMode = modes.mipmapFilterMode = (cudaTextureFilterMode)filter;
                modes.normalizedCoords = normalized;
                modes.borderColor[0] = 77;
                modes.maxMipmapLevelClamp = 3;
                create(resource, modes);
                sample<<<1, samples>>>(tex, shape, normalized ? 1 : 5);
                print_out();
            }
            printf("\n");
        }
}

CASE(prints_every_shape_and_mode)
{
    print_modes("1D", D1, over(fill(allocate({7}))));
    print_modes("2D", D2, over(fill(allocate({7, 5}))));
    print_modes("3D", D3, over(fill(allocate({7, 5, 3}))));
    print_modes("1D layers", LAYERS_1D, over(fill(allocate({7, 0, 3}, cudaArrayLayered))));
    print_modes("2D layers", LAYERS_2D, over(fill(allocate({7, 5, 3}, cudaArrayLayered))));
    print_modes("cube", CUBE, over(fill(allocate({5, 5, 6}, cudaArrayCubemap))));
    print_modes("cube layers", CUBE_LAYERS,
                over(fill(allocate({4, 4, 12}, cudaArrayCubemap | cudaArrayLayered))));
    print_modes("gather", GATHER, over(fill(allocate({7, 5}, cudaArrayTextureGather))));

    cudaResourceDesc levels = {cudaResourceTypeMipmappedArray};
    cudaMallocMipmappedArray(&levels.res.mipmap.mipmap, &one_float, {12, 9}, 4);
    for (int i = 0; i < 4; i++) {
        cudaArray_t level;
        cudaGetMipmappedArrayLevel(&level, levels.res.mipmap.mipmap, i);
        fill(level, 1000 * i);
    }
    print_modes("levels", LEVELS, levels);

    void *memory;
    cudaMalloc(&memory, 1024);
    cudaMemcpy(memory, contents(one_float, 0).data(), 1024, h2d);
    print_modes("pitched", D2, over(memory, 7, 5, 64));
    create(over(memory, 1024, {32, 32, 32, 32, is_float}));
    sample<<<1, samples>>>(tex, LINEAR, 0);
    print_out();
    printf("\n");
    cudaFree(memory);
}

CASE(prints_every_format)
{
    for (cudaChannelFormatKind kind : {is_signed, is_unsigned, is_float})
        for (int bits = kind == is_float ? 16 : 8; bits <= 32; bits *= 2)
            for (int channels : {1, 2, 4}) {
                int third = channels > 2 ? bits : 0;
                cudaChannelFormatDesc format = {bits, channels > 1 ? bits : 0, third, third, kind};
                cudaResourceDesc resource = over(fill(allocate({7, 5}, 0, format)));
                printf("kind %d, %d of %d bits:", kind, channels, bits);
                if (kind != is_float) {
                    create(resource);
                    sample_integers<<<1, samples>>>(tex, kind);
                    print_out();
                }
                for (int filter = 0; filter < 2 && (kind == is_float || bits < 32); filter++) {
                    cudaTextureDesc modes = {};
                    modes.filterMode = (cudaTextureFilterMode)filter;
                    modes.readMode = (cudaTextureReadMode)(kind != is_float);
                    create(resource, modes);
                    sample<<<1, samples>>>(tex, D2, 5);
                    print_out();
                }
                printf("\n");
            }
}

template <cudaSurfaceBoundaryMode mode>
__global__ void read_around(cudaSurfaceObject_t surf, Shape shape)
{
    int i = threadIdx.x, x = (i % 8 - 2) * 4, y = i / 8 % 8 - 2, z = i / 64 - 1;
    out[i] = {shape == D1          ? surf1Dread<float>(surf, x, mode)
              : shape == D2        ? surf2Dread<float>(surf, x, y, mode)
              : shape == D3        ? surf3Dread<float>(surf, x, y, z, mode)
              : shape == LAYERS_1D ? surf1DLayeredread<float>(surf, x, z, mode)
              : shape == LAYERS_2D ? surf2DLayeredread<float>(surf, x, y, z, mode)
                                   : surfCubemapread<float>(surf, x, y, z, mode)};
}

template <cudaSurfaceBoundaryMode mode> __global__ void write_around(cudaSurfaceObject_t surf)
{
    surf2Dwrite(-1.f, surf, -4, -1, mode);
    surf2Dwrite(-2.f, surf, 40, 1, mode);
    surf2Dwrite((char)3, surf, 5, 2, mode);
    surf2Dwrite(make_float2(4, 5), surf, 8, 0, mode);
}

template <cudaSurfaceBoundaryMode mode> void print_edges()
{
    const struct {
        Shape shape;
        cudaExtent size;
        unsigned flags;
    } arrays[] = {{D1, {4}},
                  {D3, {4, 3, 2}},
                  {LAYERS_1D, {4, 0, 2}, cudaArrayLayered},
                  {LAYERS_2D, {4, 3, 2}, cudaArrayLayered},
                  {CUBE, {3, 3, 6}, cudaArrayCubemap},
                  {D2, {4, 3}}};
    printf("boundary mode %d:", mode);
    for (auto array : arrays) {
        create_surface(over(fill(allocate(array.size, array.flags | cudaArraySurfaceLoadStore))));
        if (array.shape == D2)
            write_around<mode><<<1, 1>>>(surf);
        read_around<mode><<<1, samples>>>(surf, array.shape);
        print_out();
    }
    printf("\n");
}

CASE(prints_the_edges_of_surfaces)
{
    print_edges<cudaBoundaryModeZero>();
    print_edges<cudaBoundaryModeClamp>();
}

CASE(prints_copies)
{
    cudaArray_t a = fill(allocate({8, 4})), b = fill(allocate({8, 4}), 50);
    cudaArray_t volume = fill(allocate({4, 4, 4}), 100);
    std::vector<unsigned> host = contents(one_float, 200);
    void *device;
    cudaMalloc(&device, 128);
    SHOW(cudaMemcpy2DToArray(a, 4, 1, host.data(), 40, 12, 2, h2d));
    SHOW(cudaMemcpyToArray(a, 24, 2, host.data(), 20, h2d));
    SHOW(cudaMemcpy2DArrayToArray(b, 8, 0, a, 0, 1, 16, 3));
    SHOW(cudaMemcpyArrayToArray(b, 28, 1, a, 12, 0, 40));
    SHOW(cudaMemcpy2DFromArrayAsync(device, 32, b, 0, 0, 32, 4, cudaMemcpyDefault));
    SHOW(cudaMemcpy2DToArrayAsync(a, 0, 0, device, 64, 32, 2, cudaMemcpyDeviceToDevice));
    cudaMemcpy3DParms copy = {a, {1, 0, 0}, {}, volume, {2, 1, 3}, {}, {2, 3, 1}, cudaMemcpyDefault};
    SHOW(cudaMemcpy3D(&copy));
    copy = {volume, {}, {}, nullptr, {}, {host.data(), 16, 4, 4}, {4, 4, 4}, d2h};
    SHOW(cudaMemcpy3D(&copy));
    SHOW(cudaMemcpyFromArray(&host[64], a, 4, 0, 124, d2h));
    print_hash(host.data(), 512);
    printf("\n");
    cudaFree(device);
}

CASE(prints_refusals)
{
    cudaArray_t a;
    cudaChannelFormatDesc three = {32, 32, 32, 0, is_float}, byte = {8, 0, 0, 0, is_unsigned};
    SHOW(cudaMallocArray(&a, &three, 4, 4));
    SHOW(cudaMallocArray(&a, &one_float, 0, 4));
    SHOW(cudaMallocArray(&a, &one_float, 131073, 1));
    SHOW(cudaMalloc3DArray(&a, &one_float, {4, 0, 3}));
    SHOW(cudaMalloc3DArray(&a, &one_float, {4, 5, 6}, cudaArrayCubemap));
    SHOW(cudaMalloc3DArray(&a, &one_float, {4, 4, 3}, cudaArrayTextureGather));
    SHOW(cudaFreeArray(nullptr));
    float *memory;
    cudaMalloc(&memory, 4096);
    SHOW(create(over(nullptr)));
    SHOW(create(over(memory + 1, 64)));
    SHOW(create(over(memory, 4, 4, 20)));
    SHOW(create(over(memory, 9, 4, 32)));
    SHOW(create_surface(over(memory, 64)));
    cudaTextureDesc linear = {}, fractions = {};
    linear.filterMode = cudaFilterModeLinear;
    fractions.readMode = cudaReadModeNormalizedFloat;
    SHOW(create(over(allocate({4, 4}, 0, byte)), linear));
    SHOW(create(over(allocate({4, 4}, 0, {32, 0, 0, 0, is_signed})), fractions));
    SHOW(cudaDestroyTextureObject(0));
    cudaFree(memory);
}

// Each mistake has a kernel of its own, because a line names one case.
#define FETCH(x) (out[0].y = tex2D<float>(tex, x, 0.5f))
typedef cudaTextureObject_t Object;

static cudaArray_t create_both(bool is_filled = true)
{
    cudaArray_t array = allocate({4, 2}, cudaArraySurfaceLoadStore);
    cudaTextureDesc modes = {};
    modes.filterMode = cudaFilterModeLinear;
    create(over(array), modes);
    create_surface(over(array));
    float two[2] = {1, 2};
    cudaMemcpy2DToArray(array, 0, 0, two, 8, 8, 1, h2d);
    return is_filled ? fill(array) : array;
}

__global__ void fetches(Object tex) { FETCH(1.5f); }

CASE(unset_texel_with_no_weight)
{
    create_both(false);
    fetches<<<1, 1>>>(tex);
}

__global__ void blends(Object tex) { FETCH(1.75f); } // unset_texel: uninitialized-read

CASE(unset_texel)
{
    create_both(false);
    blends<<<1, 1>>>(tex);
}

__global__ void after_destroy(Object tex) { FETCH(1); } // destroyed_object: use-after-free

CASE(destroyed_object)
{
    create_both();
    cudaDestroyTextureObject(tex);
    after_destroy<<<1, 1>>>(tex);
}

__global__ void in_graph(Object tex) { FETCH(1); } // destroyed_after_capture: use-after-free

CASE(destroyed_after_capture)
{
    create_both();
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
    in_graph<<<1, 1, 0, cudaStreamPerThread>>>(tex);
    cudaStreamEndCapture(cudaStreamPerThread, &graph);
    cudaGraphInstantiate(&executable, graph);
    cudaDestroyTextureObject(tex);
    cudaGraphLaunch(executable, cudaStreamPerThread);
}

__global__ void after_free(Object tex) { FETCH(1); } // freed_array: use-after-free

CASE(freed_array)
{
    cudaFreeArray(create_both());
    after_free<<<1, 1>>>(tex);
}

__global__ void of_surface(Object tex) { FETCH(1); } // surface_as_texture: invalid-pointer

CASE(surface_as_texture)
{
    create_both();
    of_surface<<<1, 1>>>(surf);
}

CASE(freed_twice)
{
    cudaArray_t array = create_both();
    cudaFreeArray(array);
    cudaFreeArray(array); // freed_twice: double-free
}

CASE(copy_too_high)
{
    float host[12] = {};
    cudaMemcpy2DToArray(create_both(), 0, 0, host, 16, 16, 3, h2d); // copy_too_high: copy-size
}

__global__ void writes_then_fetches(Object surf, Object tex)
{
    surf2Dwrite(1.f, surf, 4, 0);
    __threadfence();
    FETCH(1.5f); // fetch_after_write: race
}

CASE(fetch_after_write)
{
    create_both();
    writes_then_fetches<<<1, 1>>>(surf, tex);
}

__global__ void writes(Object surf) { surf2Dwrite(1.f, surf, 4 * threadIdx.x, 0); }

CASE(fetch_in_the_next_launch)
{
    create_both();
    writes<<<1, 4>>>(surf);
    fetches<<<1, 1>>>(tex);
}

__global__ void all_write(Object surf)
{
    surf2Dwrite((float)threadIdx.x, surf, 0, 0); // one_texel_for_all: race
}

CASE(one_texel_for_all)
{
    create_both();
    all_write<<<1, 4>>>(surf);
}

__global__ void in_elements(Object surf)
{
    surf2Dwrite(1.f, surf, 1, 0); // x_in_elements: misaligned
}

CASE(x_in_elements)
{
    create_both();
    in_elements<<<1, 1>>>(surf);
}

__global__ void below(Object surf) { surf2Dwrite(1.f, surf, 0, 2); } // outside: out-of-bounds

CASE(outside)
{
    create_both();
    below<<<1, 1>>>(surf);
}

CASE(two_streams)
{
    create_both();
    cudaStream_t first, second;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    writes<<<1, 4, 0, first>>>(surf);
    fetches<<<1, 1, 0, second>>>(tex); // two_streams: missing-sync
    cudaDeviceSynchronize();
}
