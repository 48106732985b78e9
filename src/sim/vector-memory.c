/* Vector handlers for loads, stores and atomics whose active lanes all fall inside one region. Any
 * other, which means any with a fault, goes to the general handler.
 *
 * An op has up to three handlers, and each falls back on the next:
 *   kept     its addresses depend only on the thread's place in its block, as most in shared memory
 *            do, so each warp keeps its Route;
 *   near     its addresses lie in the RegionCache that it last reached;
 *   lookup   it looks its region up, and tells the observers. */
#include "sim/vector-movers.h"

/* How an op's addresses are made. The number of its RegionCache is in the upper bits of `detail`.
 */
enum { UNIFORM_BASE = 1, INDEXED = 2, BY_INDEX = UNIFORM_BASE | INDEXED, REGION_CACHE_SHIFT = 2 };

typedef union {
    U32 vectors[WARP_SIZE / LANES_IN(U32)];
    guint32 lanes[WARP_SIZE];
} Offsets;

INLINE RegionCache *region_cache_of(const Op *op, const Warp *warp)
{
    return &warp->block->region_caches[op->detail >> REGION_CACHE_SHIFT];
}

INLINE gboolean goes_by_index(const Op *op)
{
    return (op->detail & BY_INDEX) == BY_INDEX;
}

/* With one base for all lanes, the bounds become a range of indexes, and 32 bits are enough. */
INLINE RegionCache open_region_cache(const Op *op, guint64 base, Target target, guint32 size)
{
    const Instruction *instruction = op->instruction;
    gint64 last = (gint64)target.region->bytes - size;
    RegionCache region_cache = {target.data,
                                target.start - (guint64)instruction->offset,
                                (guint32)MAX(last + 1, 0),
                                0,
                                instruction->shift,
                                target.region};
    if (!goes_by_index(op))
        return region_cache;
    gint64 start = (gint64)(base - target.start);
    gint64 least = instruction->signed_index ? G_MININT32 : 0;
    gint64 low = MAX(-(start >> region_cache.shift), least);
    gint64 high = MIN((last - start) >> region_cache.shift, least + G_MAXUINT32);
    region_cache.first = (guint64)low;
    region_cache.count = (guint32)MAX(high - low + 1, 0);
    region_cache.bias = (guint32)start;
    return region_cache;
}

INLINE U64 addresses_in(const Op *op, const guint8 *registers, const RegionCache *region_cache,
                        guint i)
{
    U64 addresses = REGISTER(const U64, op->a)[i] - region_cache->first;
    if (!(op->detail & INDEXED))
        return addresses;
    HalfU32 indexes = REGISTER(const HalfU32, op->b)[i];
    return addresses +
           ((op->instruction->signed_index ? widen_signed(indexes) : widen_unsigned(indexes))
            << region_cache->shift);
}

/* Vector `i` of the offsets. A lane is good if its `reach` is under the cache's count, and it has
 * no `stray` bits. */
INLINE U32 find_offsets(const Op *op, const guint8 *registers, const RegionCache *region_cache,
                        gboolean by_index, guint32 size, guint i, U32 *reach, U32 *stray)
{
    if (by_index) {
        U32 indexes = REGISTER(const U32, op->b)[i];
        U32 offsets = (indexes << region_cache->shift) + region_cache->bias;
        *reach = indexes - (guint32)region_cache->first;
        *stray = offsets & (size - 1);
        return offsets;
    }
    U64 low = addresses_in(op, registers, region_cache, 2 * i);
    U64 high = addresses_in(op, registers, region_cache, 2 * i + 1);
    *reach = narrow(low, high);
    *stray = narrow(low >> 32, high >> 32) | (*reach & (size - 1));
    return *reach;
}

INLINE gboolean all_lanes_fit(const Op *op, const guint8 *registers,
                              const RegionCache *region_cache, gboolean by_index, guint32 size,
                              Offsets *offsets)
{
    U32 furthest = {0}, strays = {0}, reach, stray;
    FOR_VECTORS (i, U32) {
        offsets->vectors[i] =
            find_offsets(op, registers, region_cache, by_index, size, i, &reach, &stray);
        furthest = i == 0 ? reach : greater_of(furthest, reach);
        strays |= stray;
    }
    return COMPARE(32, epu32, ge, furthest, >=, (U32){0} + region_cache->count) == 0 &&
           is_zero(strays);
}

INLINE guint32 lanes_that_fit(const Op *op, const guint8 *registers,
                              const RegionCache *region_cache, guint32 size, U32 *offsets)
{
    guint32 lanes = 0;
    U32 reach, stray;
    FOR_VECTORS (i, U32) {
        offsets[i] =
            find_offsets(op, registers, region_cache, goes_by_index(op), size, i, &reach, &stray);
        lanes |= gather_32((reach < region_cache->count) & (stray == 0)) << i * LANES_IN(U32);
    }
    return lanes;
}

/* Each lane gets the value of the first lane of its group. */
INLINE U32 group_leaders(const U32 *offsets, guint i)
{
#if VECTOR_BYTES == 64
    return (U32)_mm512_permutexvar_epi32((Native)(*(const U32 *)lane_numbers & GROUP_LANES),
                                         (Native)offsets[i]);
#else
    return (U32){0} + offsets[i - i % (GROUP_LANES / LANES_IN(U32))][0];
#endif
}

INLINE Pattern find_pattern(const U32 *offsets, guint32 size)
{
    U32 off_run = {0}, off_leader = {0};
    FOR_VECTORS (i, U32) {
        U32 distances = offsets[i] - group_leaders(offsets, i);
        off_leader |= distances;
        off_run |= distances ^ ((const U32 *)lane_numbers)[i] % GROUP_LANES * size;
    }
    return is_zero(off_run)      ? PATTERN_RUNS
           : is_zero(off_leader) ? PATTERN_REPEATS
                                 : PATTERN_SCATTERED;
}

/* A block of the heap may be freed, and each warp has local memory of its own. */
INLINE void remember(const Op *op, Warp *warp, const RegionCache *region_cache, Places places)
{
    if (places.region->is_watched || places.region->is_heap || places.region->space == SPACE_LOCAL)
        return;
    *region_cache_of(op, warp) = *region_cache;
    if (op->inner == NULL || places.pattern == PATTERN_SCATTERED)
        return;
    Route *route = &warp->routes[op->route];
    route->region = places.region;
    route->data = places.data;
    route->pattern = places.pattern;
    for (gsize group = 0; group < GROUPS; group++)
        route->leaders[group] = places.offsets[group * GROUP_LANES];
}

/* FALSE unless every active lane may go ahead. `access` has its kind and size. */
static gboolean find_places(const Op *op, Warp *warp, const guint8 *registers, Access *access,
                            Pattern *pattern)
{
    const Instruction *instruction = op->instruction;
    guint lane = first_lane(warp->mask);
    guint64 base = REGISTER(const guint64, op->a)[lane] + (guint64)instruction->offset;
    guint32 index = op->detail & INDEXED ? REGISTER(const guint32, op->b)[lane] : 0;
    Target target =
        memory_target(warp, base + ((instruction->signed_index ? (guint64)(gint32)index : index)
                                    << instruction->shift));
    if (target.region == NULL || target.region->is_freed ||
        (target.region->space == SPACE_SHARED && target.start != target.region->shared_start) ||
        (access->kind != ACCESS_READ && !target.region->is_writable))
        return FALSE;

    RegionCache region_cache = open_region_cache(op, base, target, access->size);
    guint32 good =
        lanes_that_fit(op, registers, &region_cache, access->size, (U32 *)access->offsets);
    if (warp->mask & ~good)
        return FALSE;
    *pattern = good == ALL_LANES && target.stride == 0
                   ? find_pattern((const U32 *)access->offsets, access->size)
                   : PATTERN_SCATTERED;
    access->op = op;
    access->region = target.region;
    access->data = target.data;
    access->stride = target.stride;
    access->lanes = warp->mask;
    access->remote = NULL;
    remember(op, warp, &region_cache,
             (Places){target.region, target.data, .pattern = *pattern, .offsets = access->offsets});
    return TRUE;
}

/* The ops between two accesses keep the processor from looking ahead by itself. Later warps go on
 * where a whole run ends; the next block goes on to the right of a tile's rows. */
INLINE void prefetch(const guint8 *data, const guint32 *offsets, guint32 size)
{
    enum { HALF = WARP_SIZE / 2, WARPS_AHEAD = 16, ROW_BYTES_AHEAD = 128 };
    gsize ahead = offsets[HALF] - offsets[0] == HALF * size ? WARPS_AHEAD * WARP_SIZE * size
                                                            : ROW_BYTES_AHEAD;
    __builtin_prefetch(data + offsets[0] + ahead);
    __builtin_prefetch(data + offsets[HALF] + ahead);
}

#define ANEW(name, access_kind, general, Stored, count, move)                                 \
    static __attribute__((noinline)) HANDLER(name)                                            \
    {                                                                                         \
        Access access;                                                                        \
        Pattern pattern;                                                                      \
        access.kind = access_kind;                                                            \
        access.size = sizeof(Stored) * (count);                                               \
        if (UNLIKELY(!find_places(op, warp, registers, &access, &pattern)))                   \
            return general(op, warp, registers);                                              \
        if (access_is_watched(warp, &access) || warp->is_single_stepping) {                   \
            ANNOUNCE(warp->block->worker, access, warp, &access);                             \
            if (UNLIKELY(run_is_stopped(warp->run)))                                          \
                return NULL;                                                                  \
        }                                                                                     \
        move(op, warp, registers,                                                             \
             (Places){access.region, access.data, access.stride, access.size, count, pattern, \
                      access.offsets});                                                       \
        return UNLIKELY(warp->block->is_stepped) ? warp_after_observers(warp, op) : op + 1;   \
    }

#define NEAR(name, by_lookup, by_index, Stored, move)                                             \
    static HANDLER(name)                                                                          \
    {                                                                                             \
        const RegionCache *region_cache = region_cache_of(op, warp);                              \
        Offsets offsets;                                                                          \
        if (UNLIKELY(                                                                             \
                region_cache->count == 0 || warp->is_single_stepping ||                           \
                !all_lanes_fit(op, registers, region_cache, by_index, sizeof(Stored), &offsets))) \
            return by_lookup(op, warp, registers);                                                \
        prefetch(region_cache->data, offsets.lanes, sizeof(Stored));                              \
        move(op, warp, registers,                                                                 \
             (Places){region_cache->region, region_cache->data, 0, sizeof(Stored), 1,             \
                      find_pattern(offsets.vectors, sizeof(Stored)), offsets.lanes});             \
        return op->next(op + 1, warp, registers);                                                 \
    }

/* A warp's first visit finds the route. One that has no pattern is left to `inner`. */
#define KEPT(name, by_lookup, Stored, move)                                                      \
    static HANDLER(name)                                                                         \
    {                                                                                            \
        Route *route = &warp->routes[op->route];                                                 \
        if (LIKELY(route->pattern != PATTERN_SCATTERED && !warp->is_single_stepping)) {          \
            move(op, warp, registers,                                                            \
                 (Places){route->region, route->data, 0, sizeof(Stored), 1,                      \
                          route->pattern == PATTERN_RUNS ? PATTERN_RUNS : PATTERN_REPEATS, NULL, \
                          route->leaders});                                                      \
            return op->next(op + 1, warp, registers);                                            \
        }                                                                                        \
        if (route->is_visited)                                                                   \
            return op->inner(op, warp, registers);                                               \
        route->is_visited = TRUE;                                                                \
        return by_lookup(op, warp, registers);                                                   \
    }

typedef struct {
    Handler by_lookup, by_index, by_address, kept;
} Family;

#define RARE(name, kind, general, Stored, count, move)         \
    ANEW(name##_by_lookup, kind, general, Stored, count, move) \
    static const Family name = {name##_by_lookup};

#define COMMON(name, kind, general, Stored, move)                  \
    ANEW(name##_by_lookup, kind, general, Stored, 1, move)         \
    NEAR(name##_by_index, name##_by_lookup, TRUE, Stored, move)    \
    NEAR(name##_by_address, name##_by_lookup, FALSE, Stored, move) \
    KEPT(name##_kept, name##_by_lookup, Stored, move)              \
    static const Family name = {name##_by_lookup, name##_by_index, name##_by_address, name##_kept};

#define LOAD_COUNT op->instruction->n_results
#define STORE_COUNT (op->instruction->n_sources - (guint)SOURCE_DATA)

COMMON(load_u8, ACCESS_READ, run_load, guint8, read_u8)
COMMON(load_32, ACCESS_READ, run_load, guint32, read_32)
COMMON(load_64, ACCESS_READ, run_load, guint64, read_64)
COMMON(store_8, ACCESS_WRITE, run_store, guint8, write_8)
COMMON(store_32, ACCESS_WRITE, run_store, guint32, write_32)
COMMON(store_64, ACCESS_WRITE, run_store, guint64, write_64)
COMMON(reduce_32, ACCESS_ATOMIC, run_atomic, guint32, add_32)
RARE(loads_u8, ACCESS_READ, run_load, guint8, LOAD_COUNT, read_u8)
RARE(loads_s8, ACCESS_READ, run_load, guint8, LOAD_COUNT, read_s8)
RARE(loads_u16, ACCESS_READ, run_load, guint16, LOAD_COUNT, read_u16)
RARE(loads_s16, ACCESS_READ, run_load, guint16, LOAD_COUNT, read_s16)
RARE(loads_32, ACCESS_READ, run_load, guint32, LOAD_COUNT, read_32)
RARE(loads_64, ACCESS_READ, run_load, guint64, LOAD_COUNT, read_64)
RARE(stores_8, ACCESS_WRITE, run_store, guint8, STORE_COUNT, write_8)
RARE(stores_16, ACCESS_WRITE, run_store, guint16, STORE_COUNT, write_16)
RARE(stores_32, ACCESS_WRITE, run_store, guint32, STORE_COUNT, write_32)
RARE(stores_64, ACCESS_WRITE, run_store, guint64, STORE_COUNT, write_64)
RARE(atomic_32, ACCESS_ATOMIC, run_atomic, guint32, 1, update_32)
RARE(atomic_add_f32, ACCESS_ATOMIC, run_atomic, guint32, 1, update_f32)

static const Family *atomic_family(const Instruction *instruction)
{
    const Form *form = &instruction->form;
    PtxType type = form->types[0];
    Modifier operation = form_pick(form, MOD_AND, MOD_MAX);
    if (form_vector_length(form) != 1 || operation == MOD_NONE)
        return NULL;
    if (type == TYPE_B32 || type == TYPE_U32 || type == TYPE_S32)
        return operation == MOD_ADD && instruction->n_results == 0 ? &reduce_32 : &atomic_32;
    return type == TYPE_F32 && operation == MOD_ADD ? &atomic_add_f32 : NULL;
}

static const Family *family_of(const Instruction *instruction)
{
    const Form *form = &instruction->form;
    PtxType type = form->types[0];
    gboolean is_single = form_vector_length(form) == 1;
    if (form->opcode == OP_ATOM || form->opcode == OP_RED)
        return atomic_family(instruction);
    gboolean is_load = form->opcode == OP_LD;
    switch (type_bits(type)) {
    case 8:
        if (is_load)
            return type == TYPE_S8 ? &loads_s8 : is_single ? &load_u8 : &loads_u8;
        return is_single ? &store_8 : &stores_8;
    case 16:
        return !is_load ? &stores_16 : type == TYPE_S16 ? &loads_s16 : &loads_u16;
    case 32:
        return is_load ? (is_single ? &load_32 : &loads_32) : (is_single ? &store_32 : &stores_32);
    case 64:
        return is_load ? (is_single ? &load_64 : &loads_64) : (is_single ? &store_64 : &stores_64);
    default:
        return NULL;
    }
}

Handler IN_VECTOR_SET(choose_memory)(Run *run, Op *op)
{
    const Instruction *instruction = op->instruction;
    /* Only the general handlers shuffle the order of lanes. */
    if (!opcode_is_access(instruction->form.opcode) || run->settings.schedule != 0)
        return NULL;
    const Family *family = family_of(instruction);
    if (family == NULL)
        return NULL;
    const Value *base = code_value(run->code, instruction->sources[SOURCE_BASE]);
    ValueId index = instruction->sources[SOURCE_INDEX];
    gboolean base_is_fixed = base->kind >= VALUE_SPECIAL;
    op->detail = (base_is_fixed && base->is_uniform ? UNIFORM_BASE : 0) |
                 (index != NO_VALUE ? INDEXED : 0) | run->n_region_caches++ << REGION_CACHE_SHIFT;
    if (family->kept == NULL)
        return family->by_lookup;
    Handler near = goes_by_index(op) ? family->by_index : family->by_address;
    if (!base_is_fixed || (index != NO_VALUE && code_value(run->code, index)->kind < VALUE_SPECIAL))
        return near;
    op->inner = near;
    op->route = run->n_routes++;
    return family->kept;
}
