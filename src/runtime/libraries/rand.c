/* The host API of cuRAND. rand-engine.h has the three usual generators. The others need large
 * tables, so their numbers come from NVIDIA's own generator for the host, which needs no GPU. */
#include <string.h>

#include "runtime/libraries/numbers.h"
#include "runtime/libraries/rand-engine.h"

/* NVIDIA's numbers. */
enum {
    RAND_NOT_INITIALIZED = 101,
    RAND_ALLOCATION_FAILED = 102,
    RAND_TYPE_ERROR = 103,
    RAND_OUT_OF_RANGE = 104,
    RAND_LENGTH_NOT_MULTIPLE = 105,
    RAND_LAUNCH_FAILURE = 201,
};
enum { TYPE_DEFAULT = 100, TYPE_XORWOW = 101, TYPE_MRG32K3A = 121, TYPE_PHILOX = 161 };
enum { ORDER_BEST = 100, ORDER_DEFAULT, ORDER_SEEDED, ORDER_LEGACY, ORDER_DYNAMIC };

typedef struct {
    int type, ordering;
    gboolean is_on_host;
    cudaStream_t stream;

    EngineKind kind;
    guint64 seed, start, position;
    Engine *engine; /* NULL until the next draw, after a setting has changed */

    void *nvidias; /* once this is not NULL, it makes all the numbers */
} Generator;

static const HandleKind generator_kind = {"cuRAND generator", "curandCreateGenerator",
                                          RAND_NOT_INITIALIZED};

/* Declares `call` and `generator`. */
#define ENTER_GENERATOR()                                               \
    ENTER_ALWAYS();                                                     \
    Generator *generator = handle_find(&call, &generator_kind, handle); \
    if (generator == NULL)                                              \
    return RAND_NOT_INITIALIZED

/* If the system does not know it, it may be in the toolkit, beside NVIDIA's runtime. */
static void *find_nvidias(Call *call, const char *symbol)
{
    static SystemLibrary library = {
        {"libcurand.so.10"},
        "NVIDIA's cuRAND library for this generator or distribution, and it is not installed. "
        "XORWOW, Philox and MRG32k3a give bits and uniform and normal numbers without it"};
    if (library.files[1] == NULL && call->runtime->settings.real_runtime != NULL) {
        g_autofree char *folder = g_path_get_dirname(call->runtime->settings.real_runtime);
        library.files[1] = g_build_filename(folder, library.files[0], NULL);
    }
    return system_library_find(call->runtime, &library, symbol, call->function, call_place(call));
}

/* Calls NVIDIA's function that has the name and the type of ours. */
#define NVIDIAS(call, function, ...) \
    ((__typeof__(&(function)))find_nvidias(call, #function))(__VA_ARGS__)
#define ITS_HANDLE(generator) GPOINTER_TO_SIZE((generator)->nvidias)

static LibraryStatus pass_status(Call *call, LibraryStatus status)
{
    return status == 0 ? 0 : library_refuse(call, status, "cuRAND gave the status %d", status);
}

/* Starts the sequence again from the position. For Philox, that has moved by turns. */
static void restart(Generator *generator)
{
    if (generator->kind == ENGINE_PHILOX)
        generator->position = generator->start + generator->position / 4 - generator->start / 4;
    generator->start = generator->position;
    g_clear_pointer(&generator->engine, engine_unref);
}

static LibraryStatus create(Call *call, gsize *handle, int type, gboolean is_on_host);

EXPORTED(curandCreateGenerator, gsize *handle, int type)
{
    ENTER_ALWAYS();
    return create(&call, handle, type, FALSE);
}

EXPORTED(curandCreateGeneratorHost, gsize *handle, int type)
{
    ENTER_ALWAYS();
    return create(&call, handle, type, TRUE);
}

static LibraryStatus create(Call *call, gsize *handle, int type, gboolean is_on_host)
{
    static const int others[] = {141, 142, 200, 201, 202, 203, 204};
    Generator generator = {type, ORDER_DEFAULT, is_on_host,
                           .kind = type == TYPE_MRG32K3A ? ENGINE_MRG32K3A
                                   : type == TYPE_PHILOX ? ENGINE_PHILOX
                                                         : ENGINE_XORWOW};
    if (handle == NULL)
        return library_refuse_null(call, RAND_NOT_INITIALIZED, "the generator");
    for (gsize i = 0; i < G_N_ELEMENTS(others); i++)
        if (type == others[i])
            NVIDIAS(call, curandCreateGeneratorHost, (gsize *)&generator.nvidias, type);
    if (generator.kind == ENGINE_XORWOW && generator.nvidias == NULL && type != TYPE_DEFAULT &&
        type != TYPE_XORWOW)
        return library_refuse_value(call, RAND_TYPE_ERROR, "the type", type, "a curandRngType_t");
    *handle = handle_add(call, &generator_kind, g_memdup2(&generator, sizeof generator));
    return 0;
}

EXPORTED(curandDestroyGenerator, gsize handle)
{
    ENTER_GENERATOR();
    gboolean is_on_host = generator->is_on_host;
    if (generator->nvidias != NULL)
        NVIDIAS(&call, curandDestroyGenerator, ITS_HANDLE(generator));
    restart(generator);
    handle_remove(&call, handle, !is_on_host);
    return 0;
}

EXPORTED(curandSetStream, gsize handle, cudaStream_t stream)
{
    ENTER_GENERATOR();
    generator->stream = stream;
    return 0;
}

/* A new seed keeps the position, and the same seed changes nothing. */
EXPORTED(curandSetPseudoRandomGeneratorSeed, gsize handle, guint64 seed)
{
    ENTER_GENERATOR();
    if (generator->nvidias != NULL)
        return pass_status(
            &call, NVIDIAS(&call, curandSetPseudoRandomGeneratorSeed, ITS_HANDLE(generator), seed));
    if (seed != generator->seed)
        restart(generator);
    generator->seed = seed;
    return 0;
}

EXPORTED(curandSetGeneratorOffset, gsize handle, guint64 offset)
{
    ENTER_GENERATOR();
    if (generator->nvidias != NULL)
        return pass_status(&call,
                           NVIDIAS(&call, curandSetGeneratorOffset, ITS_HANDLE(generator), offset));
    generator->start = generator->position = offset;
    restart(generator);
    return 0;
}

EXPORTED(curandGenerateSeeds, gsize handle)
{
    ENTER_GENERATOR();
    restart(generator);
    return generator->nvidias != NULL ? NVIDIAS(&call, curandGenerateSeeds, ITS_HANDLE(generator))
                                      : 0;
}

static void change_to_nvidias(Call *call, Generator *generator);

EXPORTED(curandSetGeneratorOrdering, gsize handle, int ordering)
{
    ENTER_GENERATOR();
    if (generator->nvidias == NULL && ordering == ORDER_SEEDED && generator->kind == ENGINE_XORWOW)
        change_to_nvidias(&call, generator);
    if (generator->nvidias != NULL)
        return pass_status(
            &call, NVIDIAS(&call, curandSetGeneratorOrdering, ITS_HANDLE(generator), ordering));
    if (ordering < ORDER_BEST || ordering > ORDER_DYNAMIC || ordering == ORDER_SEEDED)
        return library_refuse_value(&call, RAND_OUT_OF_RANGE, "the ordering", ordering,
                                    "one that this generator has");
    if (ordering != generator->ordering)
        restart(generator);
    generator->ordering = ordering;
    return 0;
}

static void change_to_nvidias(Call *call, Generator *generator)
{
    NVIDIAS(call, curandCreateGeneratorHost, (gsize *)&generator->nvidias, generator->type);
    NVIDIAS(call, curandSetPseudoRandomGeneratorSeed, ITS_HANDLE(generator), generator->seed);
    NVIDIAS(call, curandSetGeneratorOrdering, ITS_HANDLE(generator), generator->ordering);
    NVIDIAS(call, curandSetGeneratorOffset, ITS_HANDLE(generator), generator->position);
}

EXPORTED(curandSetQuasiRandomGeneratorDimensions, gsize handle, guint dimensions)
{
    ENTER_GENERATOR();
    if (generator->nvidias == NULL)
        return library_refuse(&call, RAND_TYPE_ERROR, "the generator is not quasirandom");
    return pass_status(&call, NVIDIAS(&call, curandSetQuasiRandomGeneratorDimensions,
                                      ITS_HANDLE(generator), dimensions));
}

typedef struct {
    Operation operation;
    Operand output;
    Draw draw;
    Engine *engine;
    guint64 position;
    void *drawn; /* in place of an engine: the numbers themselves */
} DrawWork;

static void run_draw(const Operation *operation, OperationRun *run)
{
    const DrawWork *self = (const DrawWork *)operation;
    void *out = operation_open(run, &self->output);
    if (out != NULL && self->engine != NULL)
        engine_draw(self->engine, self->position, &self->draw, out);
    else if (out != NULL)
        memcpy(out, self->drawn, self->draw.count * self->output.element->size);
}

static void clear_draw(Work *work)
{
    g_clear_pointer(&((DrawWork *)work)->engine, engine_unref);
    g_free(((DrawWork *)work)->drawn);
}

static const CType *element_of(const Draw *draw)
{
    gboolean is_integer = draw->distribution == DRAW_BITS || draw->distribution == DRAW_POISSON;
    return &number_type(is_integer ? (draw->is_wide ? CUDA_R_64U : CUDA_R_32U)
                                   : (draw->is_wide ? CUDA_R_64F : CUDA_R_32F))
                ->element;
}

static LibraryStatus draw_from_nvidias(Call *call, const Generator *generator, const Draw *draw,
                                       void *out)
{
    void *function = find_nvidias(call, call->function), *its = generator->nvidias;
    if (draw->distribution <= DRAW_UNIFORM)
        return ((int (*)(void *, void *, size_t))function)(its, out, draw->count);
    if (draw->distribution == DRAW_POISSON)
        return ((int (*)(void *, void *, size_t, double))function)(its, out, draw->count,
                                                                   draw->mean);
    if (draw->is_wide)
        return ((int (*)(void *, void *, size_t, double, double))function)(
            its, out, draw->count, draw->mean, draw->deviation);
    return ((int (*)(void *, void *, size_t, float, float))function)(
        its, out, draw->count, (float)draw->mean, (float)draw->deviation);
}

static gboolean is_made_in_pairs(const Generator *generator, const Draw *draw)
{
    return generator->kind != ENGINE_PHILOX && draw->distribution >= DRAW_NORMAL;
}

/* Gives the position at which the draw starts. */
static guint64 advance(Generator *generator, const Draw *draw)
{
    guint64 position = generator->position;
    if (generator->engine == NULL)
        generator->engine = engine_new(generator->kind, generator->ordering == ORDER_LEGACY,
                                       generator->seed, position);
    generator->position += engine_distance(generator->kind, draw);
    return position;
}

static LibraryStatus draw_on_host(Call *call, Generator *generator, const Draw *draw, void *out)
{
    gsize bytes = draw->count * element_of(draw)->size;
    library_use_on_host(call, "its output", out, bytes, TRUE, ADVICE_GENERATOR_ON_HOST);
    if (generator->nvidias != NULL)
        return pass_status(call, draw_from_nvidias(call, generator, draw, out));
    guint64 position = advance(generator, draw);
    engine_draw(generator->engine, position, draw, out);
    return 0;
}

static LibraryStatus queue_draw(Call *call, Generator *generator, const Draw *draw, void *out)
{
    Stream *stream = library_stream(call, generator->stream);
    if (stream == NULL)
        return RAND_LAUNCH_FAILURE;
    g_autofree void *drawn = NULL;
    if (generator->nvidias != NULL) {
        drawn = g_try_malloc_n(draw->count, element_of(draw)->size);
        LibraryStatus status = drawn != NULL ? draw_from_nvidias(call, generator, draw, drawn)
                                             : RAND_ALLOCATION_FAILED;
        if (status != 0)
            return pass_status(call, status);
    }
    gint64 count = (gint64)MIN(draw->count, G_MAXINT64);
    DrawWork *self = operation_new(call, stream, sizeof *self, run_draw);
    self->operation.work.clear = clear_draw;
    self->output = (Operand){"output",
                             out,
                             element_of(draw),
                             .writes = TRUE,
                             .length = count,
                             .overrun = CAUSE_ARRAY_OVERRUN,
                             .details = {{count}}};
    if (generator->nvidias == NULL && is_made_in_pairs(generator, draw))
        self->output.alignment = 2 * self->output.element->size;
    self->draw = *draw;
    self->drawn = g_steal_pointer(&drawn);
    if (self->drawn == NULL) {
        self->position = advance(generator, draw);
        self->engine = engine_ref(generator->engine);
    }
    operation_declare(&self->operation, &self->output);
    g_autofree char *summary =
        g_strdup_printf("%s: %zu numbers", library_name_array(call->runtime, out), draw->count);
    operation_queue(call, &self->operation, summary);
    return 0;
}

static LibraryStatus generate(const char *function, gsize handle, void *out, Draw draw)
{
    g_auto(Call) call = call_begin(process_runtime, function);
    Generator *generator = handle_find(&call, &generator_kind, handle);
    if (generator == NULL)
        return RAND_NOT_INITIALIZED;
    if (draw.distribution == DRAW_POISSON && generator->nvidias == NULL)
        change_to_nvidias(&call, generator);
    if (generator->nvidias == NULL && draw.distribution == DRAW_BITS && draw.is_wide)
        return library_refuse(&call, RAND_TYPE_ERROR, "only a 64-bit Sobol generator has these");
    if (generator->nvidias == NULL && is_made_in_pairs(generator, &draw) && draw.count % 2 != 0)
        return library_refuse_value(&call, RAND_LENGTH_NOT_MULTIPLE, "n", (gint64)draw.count,
                                    "even, because normal numbers are made in pairs");
    draw.is_on_host = generator->is_on_host;
    if (draw.count == 0)
        return 0;
    return (generator->is_on_host ? draw_on_host : queue_draw)(&call, generator, &draw, out);
}

#define PLAIN(name, distribution, is_wide)                                        \
    EXPORTED(name, gsize handle, void *out, size_t n)                             \
    {                                                                             \
        return generate(__func__, handle, out, (Draw){distribution, is_wide, n}); \
    }
#define NORMAL(name, distribution, Real)                                              \
    EXPORTED(name, gsize handle, void *out, size_t n, Real mean, Real deviation)      \
    {                                                                                 \
        return generate(__func__, handle, out,                                        \
                        (Draw){distribution, sizeof(Real) == 8, n, mean, deviation}); \
    }

PLAIN(curandGenerate, DRAW_BITS, FALSE)
PLAIN(curandGenerateLongLong, DRAW_BITS, TRUE)
PLAIN(curandGenerateUniform, DRAW_UNIFORM, FALSE)
PLAIN(curandGenerateUniformDouble, DRAW_UNIFORM, TRUE)
NORMAL(curandGenerateNormal, DRAW_NORMAL, float)
NORMAL(curandGenerateNormalDouble, DRAW_NORMAL, double)
NORMAL(curandGenerateLogNormal, DRAW_LOG_NORMAL, float)
NORMAL(curandGenerateLogNormalDouble, DRAW_LOG_NORMAL, double)

EXPORTED(curandGeneratePoisson, gsize handle, void *out, size_t n, double lambda)
{
    return generate(__func__, handle, out, (Draw){DRAW_POISSON, FALSE, n, lambda});
}

/* The tables for the Sobol generators of the device API. */
#define TABLES(bits)                                                          \
    EXPORTED(curandGetDirectionVectors##bits, void **vectors, int set)        \
    {                                                                         \
        ENTER_ALWAYS();                                                       \
        return NVIDIAS(&call, curandGetDirectionVectors##bits, vectors, set); \
    }                                                                         \
    EXPORTED(curandGetScrambleConstants##bits, void **constants)              \
    {                                                                         \
        ENTER_ALWAYS();                                                       \
        return NVIDIAS(&call, curandGetScrambleConstants##bits, constants);   \
    }

TABLES(32)
TABLES(64)

static const int version[] = {10, 4, 0};

EXPORTED(curandGetVersion, int *answer)
{
    *answer = version[0] * 1000 + version[1] * 100 + version[2];
    return 0;
}

EXPORTED(curandGetProperty, int property, int *value)
{
    return library_get_property(version, property, value) ? 0 : RAND_OUT_OF_RANGE;
}
