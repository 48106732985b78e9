#include "calibrate/measurements.h"

#include "events/event.h"

enum {
    WARP = 32,
    FULL_BLOCK = 1024,
    FULL_BLOCK_WARPS = FULL_BLOCK / WARP,
    LINE_WORDS = 32,
    SMALL_WORDS = SMALL_DATA_BYTES / 4,
    LARGE_WORDS = LARGE_DATA_BYTES / 4,
    /* What one iteration of a benchmark does; see benchmarks.cu. */
    OPERATIONS = 128,
    ROUTINES = 16,
    NEAR_ACCESSES = 32,
    GLOBAL_ACCESSES = 8,
};

typedef struct {
    GpuModel *model;
    BenchmarkTimer *timer;
    void *data;
} Meter;

static double positive(double value)
{
    return value > 0 && value < 1e10 ? value : 0;
}

static double cycles_of(const Meter *meter, Benchmark benchmark)
{
    return meter->timer(&benchmark, meter->data) * meter->model->clock_mhz * 1e6;
}

/* For a benchmark that is long, and has no cache to warm up. */
static double each_iteration(const Meter *meter, Benchmark benchmark)
{
    return positive(cycles_of(meter, benchmark) - meter->model->launch_cycles) / benchmark.n;
}

/* The cycles of each access to global memory, without the first `n` iterations. */
static double each_access(const Meter *meter, Benchmark benchmark)
{
    double once = cycles_of(meter, benchmark);
    benchmark.n *= 2;
    return positive(cycles_of(meter, benchmark) - once) * 2 / benchmark.n / GLOBAL_ACCESSES;
}

/* The same for each warp's request, when all warps run at once. */
static double each_request(const Meter *meter, Benchmark benchmark)
{
    return each_access(meter, benchmark) * WARP / benchmark.blocks / benchmark.threads;
}

static void measure_launches(const Meter *meter)
{
    enum { CLOCK_CYCLES = 4000000, BLOCKS_EACH = 500 };
    GpuModel *model = meter->model;
    double empty = meter->timer(&(Benchmark){"empty", 1, WARP}, meter->data);
    double counting =
        meter->timer(&(Benchmark){"count_cycles", 1, WARP, CLOCK_CYCLES}, meter->data);
    model->clock_mhz = MAX(positive(CLOCK_CYCLES / (counting - empty) / 1e6), 1);
    model->launch_cycles = empty * model->clock_mhz * 1e6;

    /* With all the shared memory, a block has a multiprocessor to itself. */
    guint32 blocks = BLOCKS_EACH * model->device.multiprocessors;
    guint32 alone = model->device.shared_bytes_per_block_opt_in;
    Benchmark starts = {"empty", blocks, WARP, BLOCKS_EACH};
    model->block_interval = each_iteration(meter, starts) / model->device.multiprocessors;
    starts.shared_bytes = alone;
    model->block_latency = each_iteration(meter, starts);
    starts.threads = FULL_BLOCK;
    model->warp_interval =
        positive(each_iteration(meter, starts) - model->block_latency) / (FULL_BLOCK_WARPS - 1);
    model->block_store_latency = each_iteration(
        meter, (Benchmark){"store_once", blocks, WARP, BLOCKS_EACH, 0, SMALL_WORDS, FALSE, alone});
}

static void measure_arithmetic(const Meter *meter)
{
    static const char *const names[] = {
#define X(id, name) #name,
        ARITHMETIC(X)
#undef X
    };
    enum { DIVISOR = 3, BITS = 1000000, SCHEDULER_WARPS = FULL_BLOCK_WARPS / SCHEDULERS };
    GpuModel *model = meter->model;
    for (Arithmetic kind = 0; kind < ARITHMETIC_COUNT; kind++) {
        g_autofree char *chain = g_strconcat(names[kind], "_latency", NULL);
        g_autofree char *rate = g_strconcat(names[kind], "_rate", NULL);
        double length = kind == ARITHMETIC_TENSOR        ? NEAR_ACCESSES
                        : kind >= ARITHMETIC_FP32_DIVIDE ? ROUTINES
                                                         : OPERATIONS;
        model->latency[kind] =
            each_iteration(meter, (Benchmark){chain, 1, WARP, 1000, DIVISOR, BITS}) / length;
        model->interval[kind] =
            each_iteration(meter, (Benchmark){rate, 1, FULL_BLOCK, 400, DIVISOR, BITS}) / length /
            SCHEDULER_WARPS;
    }
}

static void measure_control(const Meter *meter)
{
    enum { CHAIN = 16 };
    GpuModel *model = meter->model;
    double step = model->latency[ARITHMETIC_FP32];
    /* A long chain hides the loop's test, so only its jump is left. In a short loop, the counter
     * and the comparison each take a step too. */
    double hidden = each_iteration(meter, (Benchmark){"long_loop", 1, WARP, 10000});
    double bare = each_iteration(meter, (Benchmark){"short_loop", 1, WARP, 30000});
    model->branch_latency = positive(hidden - (CHAIN - 1) * step - 2);
    model->condition_latency = positive(bare - model->branch_latency - 2 * step - 1);

    double few = each_iteration(meter, (Benchmark){"barriers", 1, 2 * WARP, 1000}) / NEAR_ACCESSES;
    double many =
        each_iteration(meter, (Benchmark){"barriers", 1, FULL_BLOCK, 300}) / NEAR_ACCESSES;
    model->barrier_interval = positive(many - few) / (FULL_BLOCK_WARPS - 2);
    model->barrier_latency = positive(few - 2 * model->barrier_interval);
}

/* The cycles of each request of a full block to shared or constant memory. */
static double each_near_request(const Meter *meter, const char *kernel, guint32 n, guint32 a)
{
    return each_iteration(meter, (Benchmark){kernel, 1, FULL_BLOCK, n, a}) / NEAR_ACCESSES /
           FULL_BLOCK_WARPS;
}

static void measure_near_memory(const Meter *meter)
{
    enum { FITS = 256, PARTLY_FITS = 1024, TOO_LARGE = 4096 }; /* words */
    GpuModel *model = meter->model;
    model->shared_interval = each_near_request(meter, "shared_rate", 1000, 0);
    model->shared_latency = positive(
        each_iteration(meter, (Benchmark){"shared_latency", 1, WARP, 1000}) / NEAR_ACCESSES -
        model->shared_interval);
    model->shared_atomic_interval = each_near_request(meter, "shared_atomic", 20, 0) / WARP;
    model->shared_float_atomic_interval = each_near_request(meter, "shared_float_atomic", 100, 1);

    model->constant_latency =
        each_iteration(meter, (Benchmark){"constant_latency", 1, WARP, 1000}) / NEAR_ACCESSES;
    double hit = each_near_request(meter, "constant_rate", 10, FITS) / WARP;
    double some = each_near_request(meter, "constant_rate", 5, PARTLY_FITS) / WARP;
    double most = each_near_request(meter, "constant_rate", 5, TOO_LARGE) / WARP;
    /* The share of hits is the cache's size divided by the table's. */
    model->constant_interval = hit;
    model->constant_miss_interval =
        positive(most + (most - some) / ((double)TOO_LARGE / PARTLY_FITS - 1));
    double hits = (model->constant_miss_interval - some) / (model->constant_miss_interval - hit);
    model->constant_cache_bytes = MAX(positive(hits), (double)FITS / PARTLY_FITS) * PARTLY_FITS * 4;
}

static void measure_l1(const Meter *meter)
{
    enum { RANDOM_BYTES = 512 << 10 };
    GpuModel *model = meter->model;
    /* Two additions make each next address. */
    model->l1_latency =
        positive(each_iteration(meter, (Benchmark){"l1_latency", 1, WARP, 4000}) / GLOBAL_ACCESSES -
                 2 * model->latency[ARITHMETIC_FP32] - model->shared_interval);
    model->l1_line_interval =
        each_iteration(meter, (Benchmark){"l1_rate", 1, FULL_BLOCK, 500, LINE_WORDS + 1, 7}) /
        GLOBAL_ACCESSES / FULL_BLOCK;
    model->port_load_line =
        each_request(meter, (Benchmark){"load_words", 1, FULL_BLOCK, 8, LINE_WORDS, SMALL_WORDS}) /
        WARP;
    model->port_load_sector =
        each_request(meter, (Benchmark){"load_vectors", 1, FULL_BLOCK, 32, 0, SMALL_WORDS}) / 16;
    model->port_store_sector =
        each_request(meter, (Benchmark){"store_words", 1, FULL_BLOCK, 64, 1, SMALL_WORDS}) / 4;
    guint32 all = model->device.multiprocessors;
    model->local_store_interval =
        each_request(meter, (Benchmark){"store_local", all, FULL_BLOCK, 64}) * all;
    /* Only the misses take time, and the share of hits is L1's size divided by the data's. */
    double each_line = each_request(meter, (Benchmark){"load_through_l1", 1, FULL_BLOCK, 16, 0,
                                                       RANDOM_BYTES / 4}) /
                       WARP;
    model->l1_bytes = MAX(positive(1 - each_line / model->port_load_line) * RANDOM_BYTES, 1);
}

static void measure_l2(const Meter *meter, double address_cycles)
{
    GpuModel *model = meter->model;
    guint32 all = model->device.multiprocessors;
    model->l2_latency = positive(
        each_access(meter, (Benchmark){"chase", 1, WARP, 100, 1, 1 << 12}) - address_cycles);
    model->l2_load_line =
        each_request(meter, (Benchmark){"load_at_random", all, FULL_BLOCK, 8, 0, SMALL_WORDS}) /
        WARP;
    model->l2_load_sector =
        each_request(meter, (Benchmark){"load_vectors", all, FULL_BLOCK, 32, 0, SMALL_WORDS}) / 16;

    Benchmark stores = {"store_words", all, FULL_BLOCK, 32, 1, SMALL_WORDS};
    double four_sectors = each_request(meter, stores);
    stores.a = (guint32)-LINE_WORDS;
    double one_sector = each_request(meter, stores) / 4;
    stores.a = 2;
    double four_parts = each_request(meter, stores) / 2;
    model->l2_store_sector = positive(four_sectors - one_sector) / 3;
    model->l2_store_line = positive(one_sector - model->l2_store_sector);
    model->l2_store_part = positive(four_parts - model->l2_store_line) / 4;
}

static void measure_atomics(const Meter *meter)
{
    enum { BLOCKS = 32, THREADS = 256, SPREAD_WORDS = 256 };
    GpuModel *model = meter->model;
    model->atomic_repeat_interval =
        each_request(meter, (Benchmark){"atomic_words", BLOCKS, THREADS, 2, 1, 1}) / WARP;
    model->atomic_float_repeat_interval =
        each_request(meter, (Benchmark){"atomic_floats", BLOCKS, THREADS, 2, 1, 1}) / WARP;
    double one_line =
        each_request(meter, (Benchmark){"atomic_words", BLOCKS, THREADS, 16, 1, LINE_WORDS});
    double spread =
        each_request(meter, (Benchmark){"atomic_words", BLOCKS, THREADS, 16, 1, SPREAD_WORDS});
    model->atomic_sector_interval = one_line / 4;
    model->atomic_unit_bytes = MAX(positive(spread / one_line) * SPREAD_WORDS * 4, 1);
}

static void measure_dram(const Meter *meter, double address_cycles)
{
    enum { COPY_THREADS = 256, COPY_BLOCKS = 8192, COPIED_BYTES = 32, CHASE_STEPS = 4 };
    GpuModel *model = meter->model;
    guint32 all = model->device.multiprocessors;
    double one = each_access(meter, (Benchmark){"chase", 1, WARP, 20, 1, LARGE_WORDS, TRUE});
    double slowest =
        each_access(meter, (Benchmark){"chase", 1, WARP, 20, LINE_WORDS, LARGE_WORDS, TRUE});
    model->dram_latency = positive(one - address_cycles);
    model->first_access_delay =
        positive(cycles_of(meter, (Benchmark){"copy_once", 1, WARP, 0, 0, SMALL_WORDS}) -
                 model->launch_cycles - one);
    model->dram_latency_spread =
        MIN(positive(slowest - one - WARP * model->port_load_line), model->dram_latency);

    Benchmark stream = {"load_vectors", 256, FULL_BLOCK, 4, 0, LARGE_WORDS, TRUE};
    double first_half = cycles_of(meter, stream);
    stream.n *= 2;
    double second_half = cycles_of(meter, stream) - first_half;
    double read = second_half * 2 / LARGE_DATA_BYTES;
    Benchmark copy = {"copy_vectors", COPY_BLOCKS, COPY_THREADS, 0, 0, LARGE_WORDS, TRUE};
    double half = cycles_of(meter, copy);
    copy.blocks *= 2;
    double copied = (cycles_of(meter, copy) - half) / COPY_BLOCKS / COPY_THREADS / COPIED_BYTES;
    model->dram_read_bytes = MAX(positive(1 / read), 1);
    model->dram_write_bytes = MAX(positive(1 / (copied - read)), 1);

    /* The first half of the stream also pushes out what the copy before each run left in L2. */
    model->l2_unwritten_bytes = MAX(
        positive((first_half - model->launch_cycles - one - second_half) * model->dram_write_bytes),
        1);

    /* A queue's wait grows as u / (1 - u), where u is the share of the time that it is busy. The
     * warp with the furthest memory decides this benchmark's time. */
    double step = each_access(
        meter, (Benchmark){"copy_in_turn", all, FULL_BLOCK, CHASE_STEPS, 0, LARGE_WORDS, TRUE});
    double busy = CLAMP(positive(copied * all * FULL_BLOCK * 4 / step), 0.1, 0.9);
    model->dram_write_delay = positive(step - one - model->dram_latency_spread) * (1 - busy) / busy;

    /* The share of hits is L2's size divided by the data's. */
    Benchmark random = {"load_at_random", 256, FULL_BLOCK, 4, 0, LARGE_WORDS, TRUE};
    double large = each_request(meter, random) / WARP;
    random.b /= 2;
    double halved = each_request(meter, random) / WARP, miss = 2 * large - halved;
    model->l2_bytes = MAX(positive(1 - large / miss) * LARGE_DATA_BYTES, SMALL_DATA_BYTES);
    model->dram_least_bytes = MAX(positive(miss / read), SECTOR_BYTES);
}

static void measure_hopper(const Meter *meter)
{
    enum {
        PARTS = 8,
        GROUPS = 4,
        SMALL_COPY = 16,
        COPIES = 64
    }; /* parts of the benchmark's wgmma */
    GpuModel *model = meter->model;
    model->wgmma_interval =
        each_iteration(meter, (Benchmark){"wgmma_rate", 1, GROUPS * SCHEDULERS * WARP, 200}) /
        NEAR_ACCESSES / GROUPS / PARTS;
    model->wgmma_latency =
        positive(each_iteration(meter, (Benchmark){"wgmma_latency", 1, SCHEDULERS * WARP, 4000}) -
                 PARTS * model->wgmma_interval);
    model->mbarrier_latency =
        each_iteration(meter, (Benchmark){"mbarrier_latency", 1, 1, 300}) / NEAR_ACCESSES;
    Benchmark copies = {"bulk_loads", 1, 1, 500, 1, SMALL_COPY, FALSE, COPIES * SMALL_COPY};
    double one = each_iteration(meter, copies);
    copies.a = COPIES;
    model->bulk_interval = positive(each_iteration(meter, copies) - one) / (COPIES - 1);
    model->bulk_latency = positive(one - model->l2_latency - model->mbarrier_latency);
    model->cluster_barrier_latency =
        each_iteration(meter, (Benchmark){"cluster_barriers", 2, WARP, 50}) / NEAR_ACCESSES;
    model->remote_latency =
        each_iteration(meter, (Benchmark){"remote_loads", 2, WARP, 1000, 1}) / NEAR_ACCESSES;
    /* The shared memory keeps the two blocks on different multiprocessors. */
    model->remote_interval =
        each_iteration(meter, (Benchmark){"remote_loads", 2, FULL_BLOCK, 100, 0, 0, FALSE,
                                          model->device.shared_bytes_per_block_opt_in / 2}) /
        NEAR_ACCESSES / FULL_BLOCK_WARPS;
}

void measure_model(GpuModel *model, BenchmarkTimer *timer, void *data)
{
    Meter meter = {model, timer, data};
    measure_launches(&meter);
    measure_arithmetic(&meter);
    measure_control(&meter);
    measure_near_memory(&meter);
    measure_l1(&meter);
    /* An addition, a mask and a multiplication make each next address of a chase. */
    double address_cycles =
        2 * model->latency[ARITHMETIC_INTEGER] + model->latency[ARITHMETIC_MULTIPLY];
    measure_l2(&meter, address_cycles);
    measure_atomics(&meter);
    measure_dram(&meter, address_cycles);
    if (model->device.major == 9)
        measure_hopper(&meter);
}
