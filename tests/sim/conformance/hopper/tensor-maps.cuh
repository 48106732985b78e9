// The statuses of cuTensorMapEncodeTiled, and what the tensor copies move.
#pragma once
#include "common.cuh"

struct Layout {
    int type, rank;
    cuuint64_t sizes[6], strides[5];
    cuuint32_t box[6], steps[6];
    int interleave, swizzle, promotion, fill, start;
};

static const int type_bytes[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};

static CUresult encode(CUtensorMap *map, const Layout &l, unsigned char *memory)
{
    return cuTensorMapEncodeTiled(map, (CUtensorMapDataType)l.type, l.rank, memory + l.start, l.sizes,
                                  l.strides, l.box, l.steps, (CUtensorMapInterleave)l.interleave,
                                  (CUtensorMapSwizzle)l.swizzle, (CUtensorMapL2promotion)l.promotion,
                                  (CUtensorMapFloatOOBfill)l.fill);
}

static Layout usual_layout(int type, int rank, int row_bytes)
{
    cuuint32_t size = type_bytes[type];
    return {type, rank, {160 / size, 10, 2, 2, 2, 1}, {192, 1920, 3840, 7680, 15360},
            {row_bytes / size, rank > 2 ? 3u : 9u, 2, 2, 2, 1}, {1, 1, 1, 1, 1, 1}};
}

#define STATUS(...)                                                         \
    {                                                                       \
        Layout l = usual_layout(CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 3, 32);    \
        __VA_ARGS__;                                                        \
        printf("%s: %d\n", #__VA_ARGS__, (int)encode(&maps[0], l, source)); \
    }

static void map_statuses()
{
    alignas(128) CUtensorMap maps[2];
    STATUS(l.rank = 0) STATUS(l.rank = 1) STATUS(l.rank = 5) STATUS(l.rank = 6)
    STATUS(l.type = 12) STATUS(l.type = 13; l.box[0] = 32) STATUS(l.type = 16) STATUS(l.type = -1)
    STATUS(l.start = 8) STATUS(l.start = 16) STATUS(l.start = 1 << 30)
    STATUS(l.sizes[0] = 0) STATUS(l.sizes[2] = 0) STATUS(l.sizes[3] = 0) STATUS(l.sizes[0] = 3)
    STATUS(l.sizes[2] = 1ull << 32) STATUS(l.sizes[2] = (1ull << 32) + 1) STATUS(l.sizes[0] = 1000)
    STATUS(l.strides[0] = 0) STATUS(l.strides[0] = 16) STATUS(l.strides[0] = 168)
    STATUS(l.strides[1] = 16) STATUS(l.strides[1] = 1928) STATUS(l.strides[2] = 1)
    STATUS(l.strides[1] = 1ull << 40) STATUS(l.strides[1] = (1ull << 40) - 16)
    STATUS(l.box[0] = 0) STATUS(l.box[0] = 2) STATUS(l.box[0] = 6) STATUS(l.box[0] = 256)
    STATUS(l.box[0] = 260) STATUS(l.box[1] = 0) STATUS(l.box[1] = 256) STATUS(l.box[1] = 257)
    STATUS(l.box[0] = 256; l.box[1] = 113) STATUS(l.box[0] = 256; l.box[1] = 114)
    STATUS(l.box[0] = 256; l.box[1] = 115) STATUS(l.box[0] = 256; l.box[1] = 128)
    STATUS(l.box[0] = 256; l.box[1] = 129) STATUS(l.box[0] = l.box[1] = l.box[2] = 256)
    STATUS(l.box[0] = l.box[1] = 256; l.steps[1] = 4) STATUS(l.box[0] = l.box[1] = 256; l.steps[0] = 4)
    STATUS(l.steps[0] = 0) STATUS(l.steps[0] = 2) STATUS(l.steps[0] = 8) STATUS(l.steps[0] = 9)
    STATUS(l.steps[1] = 0) STATUS(l.steps[1] = 8) STATUS(l.steps[1] = 9)
    STATUS(l.interleave = 1) STATUS(l.interleave = 1; l.rank = 2) STATUS(l.interleave = 3)
    STATUS(l.interleave = 1; l.box[0] = 3) STATUS(l.interleave = 1; l.swizzle = 1; l.box[0] = 16)
    STATUS(l.interleave = 2) STATUS(l.interleave = 2; l.swizzle = 1) STATUS(l.interleave = 2; l.swizzle = 2)
    STATUS(l.interleave = 2; l.swizzle = 1; l.start = 16)
    STATUS(l.interleave = 2; l.swizzle = 1; l.strides[0] = 176)
    STATUS(l.swizzle = 1) STATUS(l.swizzle = 1; l.box[0] = 12) STATUS(l.swizzle = 2; l.box[0] = 16)
    STATUS(l.swizzle = 2; l.box[0] = 20) STATUS(l.swizzle = 3; l.box[0] = 32)
    STATUS(l.swizzle = 3; l.box[0] = 36) STATUS(l.swizzle = 3; l.start = 16)
    STATUS(l.swizzle = 4) STATUS(l.swizzle = 6) STATUS(l.swizzle = 7)
    STATUS(l.promotion = 3) STATUS(l.promotion = 4)
    STATUS(l.fill = 1) STATUS(l.fill = 2) STATUS(l.fill = 1; l.type = 3) STATUS(l.fill = 1; l.type = 9)
    Layout l = usual_layout(CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, 32);
    printf("no address: %d\n", (int)encode(maps, l, nullptr));
    printf("a host address: %d\n", (int)encode(maps, l, (unsigned char *)maps));
    for (int offset = 8; offset <= 64; offset *= 2)
        printf("a map at byte %d: %d\n", offset, (int)encode((CUtensorMap *)((char *)maps + offset), l, source));
    printf("rank 1 with no strides: %d\n",
           (int)cuTensorMapEncodeTiled(maps, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 1, source, l.sizes, nullptr, l.box,
                                       l.steps, {}, {}, {}, {}));
    encode(maps, l, source);
    printf("replace: %d", (int)cuTensorMapReplaceAddress(maps, target));
    printf(" %d", (int)cuTensorMapReplaceAddress(maps, target + 8));
    printf(" %d\n", (int)cuTensorMapReplaceAddress(maps, nullptr));
    printf("last error: %s\n", cudaGetErrorName(cudaGetLastError()));
    for (const char *name : {"cuTensorMapEncodeTiled", "cuTensorMapReplaceAddress"})
        for (unsigned version : {11000, 12000, 99000}) {
            void *function = maps;
            cudaDriverEntryPointQueryResult found = (cudaDriverEntryPointQueryResult)9;
            cudaError_t status = cudaGetDriverEntryPointByVersion(name, &function, version, cudaEnableDefault, &found);
            printf("%s in %u: %s %d %s\n", name, version, cudaGetErrorName(status), (int)found,
                   function == nullptr ? "null" : function == maps ? "unchanged" : "set");
        }
}

enum { TILE_BYTES = 4096, TENSOR_BYTES = 16384 };
struct Corner { int at[5]; };

#define WITH_CORNER "l"(&map), "r"(tile), "r"(barrier), "r"(c.at[0]), "r"(c.at[1]), "r"(c.at[2]), "r"(c.at[3]), "r"(c.at[4])
#define FOR_RANKS(F) F(1, "%3") F(2, "%3, %4") F(3, "%3, %4, %5") F(4, "%3, %4, %5, %6") F(5, "%3, %4, %5, %6, %7")
#define FOR_OPERATIONS(F) F(1, add) F(2, min) F(3, max) F(4, inc) F(5, dec) F(6, and) F(7, or) F(8, xor)

__global__ void load_tile(const __grid_constant__ CUtensorMap map, int rank, Corner c, int offset,
                          int bytes, unsigned char *out)
{
    __shared__ uint64_t loaded;
    unsigned char *memory = aligned_shared();
    uint32_t tile = shared_address(memory + offset), barrier = shared_address(&loaded);
    for (int i = threadIdx.x; i < TILE_BYTES / 16; i += blockDim.x)
        ((uint4 *)memory)[i] = make_uint4(~0u, ~0u, ~0u, ~0u);
    if (threadIdx.x == 0)
        barrier_init(barrier, 1);
    fence_proxy();
    __syncthreads();
    if (threadIdx.x == 0) {
        PTX("prefetch.tensormap [%0];" ::"l"(&map));
        barrier_expect(barrier, bytes);
#define LOAD(n, list)                                                                              \
    if (rank == n)                                                                                 \
        PTX("cp.async.bulk.prefetch.tensor." #n "d.L2.global.tile [%0, {" list "}];"               \
            "cp.async.bulk.tensor." #n "d.shared::cluster.global.tile.mbarrier::complete_tx::bytes" \
            " [%1], [%0, {" list "}], [%2];" ::WITH_CORNER);
        FOR_RANKS(LOAD)
    }
    uint32_t has_arrived = barrier_wait(barrier, 0);
    copy_together(out, memory, TILE_BYTES);
    if (threadIdx.x == 0)
        *(uint32_t *)(out + TILE_BYTES) = has_arrived;
}

__global__ void store_tile(const __grid_constant__ CUtensorMap map, int rank, Corner c, int offset,
                           int operation, const unsigned char *in)
{
    unsigned char *memory = aligned_shared();
    uint32_t tile = shared_address(memory + offset), barrier = 0;
    copy_together(memory, in, TILE_BYTES);
    fence_proxy();
    __syncthreads();
    if (threadIdx.x != 0)
        return;
#define STORE(n, list)               \
    if (operation == 0 && rank == n) \
        PTX("cp.async.bulk.tensor." #n "d.global.shared::cta.bulk_group [%0, {" list "}], [%1];" ::WITH_CORNER);
#define REDUCE(n, name) \
    if (operation == n) \
        PTX("cp.reduce.async.bulk.tensor.2d.global.shared::cta." #name ".tile.bulk_group [%0, {%3, %4}], [%1];" ::WITH_CORNER);
    FOR_RANKS(STORE)
    FOR_OPERATIONS(REDUCE)
    finish_bulk_copies();
}

static void load(const char *what, int number, Layout l, Corner c = {}, int offset = 0)
{
    if (is_skipped())
        return;
    CUtensorMap map;
    int bytes = l.interleave != 0 ? 8 << l.interleave : type_bytes[l.type];
    for (int axis = 0; axis < l.rank; axis++) {
        int step = axis == 0 && l.interleave == 0 ? 1 : l.steps[axis];
        bytes *= l.interleave != 0 && axis == l.rank - 2 ? 1 : (l.box[axis] + step - 1) / step;
    }
    if (encode(&map, l, source) != CUDA_SUCCESS)
        return (void)printf("load, %s %d: no map\n", what, number);
    load_tile<<<1, 64, TILE_BYTES + 1024>>>(map, l.rank, c, offset, bytes, target);
    report(TILE_BYTES + 4, "load, %s %d", what, number);
}

static void store(const char *what, int number, Layout l, Corner c = {}, int offset = 0, int operation = 0)
{
    if (is_skipped())
        return;
    CUtensorMap map;
    cudaMemcpy(target, source + TENSOR_BYTES, TENSOR_BYTES, cudaMemcpyDeviceToDevice);
    if (encode(&map, l, target) != CUDA_SUCCESS)
        return (void)printf("store, %s %d: no map\n", what, number);
    store_tile<<<1, 64, TILE_BYTES + 1024>>>(map, l.rank, c, offset, operation, source);
    report(l.rank > 2 ? TENSOR_BYTES : 2048, "store, %s %d", what, number);
}

static void move_both_ways(const char *what, int number, Layout l, Corner c = {}, int offset = 0)
{
    load(what, number, l, c, offset);
    store(what, number, l, c, offset);
}

static void tensor_copies()
{
    const int U16 = CU_TENSOR_MAP_DATA_TYPE_UINT16;
    fill<uint16_t>(source, [](uint32_t i) { return i; });
    for (int rank = 1; rank <= 5; rank++) {
        move_both_ways("rank", rank, usual_layout(U16, rank, 32), {8, 1});
        move_both_ways("past the end, rank", rank, usual_layout(U16, rank, 48), {64, 8, 1, 0, 1});
        load("before the start, rank", rank, usual_layout(U16, rank, 48), {-8, -2, 0, -1, 0});
    }
    move_both_ways("all outside", 0, usual_layout(U16, 2, 32), {80, 50});
    for (int swizzle = 1; swizzle <= 3; swizzle++) {
        Layout l = usual_layout(U16, 2, 16 << swizzle);
        l.swizzle = swizzle;
        move_both_ways("swizzle", swizzle, l, {32, 2});
        move_both_ways("at byte 384, swizzle", swizzle, l, {}, 384);
        l.box[0] /= 2;
        move_both_ways("half rows, swizzle", swizzle, l);
        l.rank = 3, l.box[1] = 3, l.box[0] = swizzle == 1 ? 8 : 24;
        move_both_ways("short rows, swizzle", swizzle, l);
    }
    for (int step = 2; step <= 4; step++) {
        Layout l = usual_layout(U16, 2, 64);
        l.steps[1] = step;
        move_both_ways("row step", step, l, {0, 3});
        l.steps[0] = step;
        move_both_ways("column step", step, l, {8, 0});
    }
    for (int size = 73; size < 80; size += 3) {
        Layout l = usual_layout(U16, 2, 32);
        l.sizes[0] = size;
        move_both_ways("row length", size, l, {64, 0});
    }
    for (int interleave = 1; interleave <= 2; interleave++) {
        Layout l = usual_layout(U16, 3, 16);
        l.interleave = interleave, l.swizzle = interleave - 1, l.sizes[0] = 6;
        move_both_ways("interleave", interleave, l, {1, 1, 0});
        l.steps[0] = 2;
        move_both_ways("column step, interleave", interleave, l);
        l.rank = 3 + interleave;
        move_both_ways("more axes, interleave", interleave, l, {0, 1, 0, 1});
    }
    fill<uint32_t>(source, [](uint32_t i) { return noise(i) & (i % 5 == 0 ? 0x807f83ff : i % 7 == 0 ? ~0xfff : ~0); });
    for (int type = 0; type < 13; type++) {
        Layout l = usual_layout(type, 2, 128);
        l.fill = type >= CU_TENSOR_MAP_DATA_TYPE_FLOAT16;
        move_both_ways("type", type, l, {48 / type_bytes[type], 2});
    }
    fill<uint32_t>(target, [](uint32_t i) { return (noise(i) & (i % 3 == 0 ? 0x807fe000 : ~0x1fff)) | (i % 9 == 1 ? 0x7f801000 : 0x1000); });
    cudaMemcpy(source + TENSOR_BYTES * 2, target, 2048, cudaMemcpyDeviceToDevice);
    for (int type : {CU_TENSOR_MAP_DATA_TYPE_TFLOAT32, CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ}) {
        Layout l = usual_layout(type, 2, 128);
        l.start = TENSOR_BYTES * 2;
        load("ties and NaNs, type", type, l);
    }
    // For each operation, a bit for each type that has it.
    static const int types[] = {0, 0x1fdc, 0x27c, 0x27c, 0x4, 0x4, 0x1c, 0x1c, 0x1c};
#define REDUCTIONS(n, name)                 \
    for (int type = 0; type < 13; type++)   \
        if (types[n] >> type & 1)           \
            store(#name ", type", type, usual_layout(type, 2, 128), {48 / type_bytes[type], 2}, 0, n);
    FOR_OPERATIONS(REDUCTIONS)
}
