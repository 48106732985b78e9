/* Vector handlers for loads, stores and adds whose active lanes all fall inside one region. Any
 * other, which means any with a fault, goes to the general handler.
 *
 * An op whose addresses depend only on the thread's place in its block, as most in shared memory
 * do, finds its route once for each warp and keeps it. */
#include "base/spinlock.h"
#include "sim/memory.h"
#include "sim/vector-types.h"

enum { GROUP = 8 };

/* How an op's addresses are made. A kept route's number is in the upper bits of `detail`. */
enum { UNIFORM_BASE = 1, INDEXED = 2, KEEPS_ROUTE = 4, ROUTE_SHIFT = 3 };

INLINE guint64 widen_index(const Instruction *instruction, guint32 index)
{
    return (instruction->signed_index ? (guint64)(gint32)index : index) << instruction->shift;
}

/* With one base for all lanes, the bounds become a range of indexes, and 32 bits are enough. */
INLINE guint32 offsets_from_indexes(const Instruction *instruction, const U32 *indexes,
                                    gint64 start, gint64 last, Access *access)
{
    guint shift = instruction->shift;
    gint64 least = instruction->signed_index ? G_MININT32 : 0;
    gint64 low = MAX(-(start >> shift), least),
           high = MIN((last - start) >> shift, least + G_MAXUINT32);
    guint32 valid = 0, misalignment = access->size - 1;
    FOR_VECTORS (i, U32) {
        U32 offsets = (indexes[i] << shift) + (guint32)start;
        ((U32 *)access->offsets)[i] = offsets;
        valid |= gather_32((indexes[i] - (guint32)low <= (guint32)(high - low)) &
                           ((offsets & misalignment) == 0))
                 << i * LANES_IN(U32);
    }
    return low <= high ? valid : 0;
}

INLINE guint32 offsets_from_addresses(const Op *op, const guint8 *registers, guint64 start,
                                      gint64 last, Access *access)
{
    const Instruction *instruction = op->instruction;
    guint64 stray_bits = ~(guint64)G_MAXUINT32 | (access->size - 1);
    guint32 valid = 0;
    FOR_VECTORS (i, U64) {
        U64 offsets = REGISTER(const U64, op->a)[i] + ((guint64)instruction->offset - start);
        if (op->detail & INDEXED) {
            HalfU32 indexes = REGISTER(const HalfU32, op->b)[i];
            offsets += (instruction->signed_index ? widen_signed(indexes) : widen_unsigned(indexes))
                       << instruction->shift;
        }
        ((HalfU32 *)access->offsets)[i] = CONVERT(offsets, HalfU32);
        valid |= gather_64(((offsets & stray_bits) == 0) & ((S64)offsets <= last))
                 << i * LANES_IN(U64);
    }
    return valid;
}

/* Each lane gets the value of the first lane of its group. */
INLINE U32 group_leaders(const guint32 *offsets, guint i)
{
    guint first = i * LANES_IN(U32) / GROUP * GROUP;
    if (LANES_IN(U32) <= GROUP)
        return (U32){0} + offsets[first];
    return PICK(U32, *(const U32 *)lane_numbers < GROUP, (U32){0} + offsets[first],
                (U32){0} + offsets[first + GROUP]);
}

INLINE void find_pattern(Route *route)
{
    const Access *access = &route->access;
    U32 off_run = {0}, off_leader = {0};
    route->pattern = ROUTE_SCATTERED;
    if (route->valid != ALL_LANES || access->stride != 0)
        return;
    FOR_VECTORS (i, U32) {
        U32 distances = ((const U32 *)access->offsets)[i] - group_leaders(access->offsets, i);
        off_leader |= distances;
        off_run |= distances ^ ((const U32 *)lane_numbers)[i] % GROUP * access->size;
    }
    if (gather_32(off_run != 0) == 0)
        route->pattern = ROUTE_RUNS;
    else if (gather_32(off_leader != 0) == 0)
        route->pattern = ROUTE_REPEATS;
}

INLINE void find_route(const Op *op, Warp *warp, const guint8 *registers, AccessKind kind,
                       guint32 size, Route *route)
{
    const Instruction *instruction = op->instruction;
    guint lane = first_lane(warp->mask);
    guint64 base = REGISTER(const guint64, op->a)[lane] + (guint64)instruction->offset;
    guint64 index =
        op->detail & INDEXED ? widen_index(instruction, REGISTER(const guint32, op->b)[lane]) : 0;
    Target target = memory_target(warp, base + index);
    route->valid = route->unobserved = 0;
    if (target.region == NULL || target.region->is_freed ||
        (kind != ACCESS_READ && !target.region->is_writable))
        return;

    Access *access = &route->access;
    access->op = op;
    access->region = target.region;
    access->data = target.data;
    access->stride = target.stride;
    access->size = size;
    access->kind = kind;
    gint64 last = (gint64)target.region->bytes - size;
    route->valid = (op->detail & UNIFORM_BASE) && (op->detail & INDEXED)
                       ? offsets_from_indexes(instruction, REGISTER(const U32, op->b),
                                              (gint64)(base - target.start), last, access)
                       : offsets_from_addresses(op, registers, target.start, last, access);
    find_pattern(route);
}

/* The movers. Where the route's every lane is valid, they may read those that are not active. */

#define GROUP_OF(Element) \
    Element __attribute__((vector_size(GROUP * sizeof(Element)), aligned(1), may_alias))

#define LOAD_LANES(name, Stored, Held)                                                         \
    READS_DEVICE_MEMORY static inline void name(const Route *route, guint32 lanes, guint skip, \
                                                Held *to)                                      \
    {                                                                                          \
        const Access *access = &route->access;                                                 \
        const guint8 *data = access->data + skip * sizeof(Stored);                             \
        typedef GROUP_OF(Stored) StoredGroup;                                                  \
        typedef GROUP_OF(Held) HeldGroup;                                                      \
        if (route->pattern == ROUTE_RUNS && access->size == sizeof(Stored)) {                  \
            _Pragma("GCC unroll 4") for (guint lane = 0; lane < WARP_SIZE; lane += GROUP) *    \
                (HeldGroup *)(to + lane) =                                                     \
                CONVERT(*(const StoredGroup *)(data + access->offsets[lane]), HeldGroup);      \
        } else if (route->pattern == ROUTE_REPEATS) {                                          \
            _Pragma("GCC unroll 4") for (guint lane = 0; lane < WARP_SIZE; lane += GROUP) *    \
                (HeldGroup *)(to + lane) =                                                     \
                (HeldGroup){0} + (Held) * (const Stored *)(data + access->offsets[lane]);      \
        } else if (lanes == ALL_LANES && access->stride == 0) {                                \
            _Pragma("GCC unroll 32") FOR_LANES (lane) to[lane] =                               \
                (Held) * (const Stored *)(data + access->offsets[lane]);                       \
        } else {                                                                               \
            FOR_LANES_IN (lane, lanes)                                                         \
                to[lane] = (Held) * (const Stored *)(data + (gsize)lane * access->stride +     \
                                                     access->offsets[lane]);                   \
        }                                                                                      \
    }

#define STORE_LANES(name, Stored, Held)                                                     \
    INLINE void name(const Route *route, guint32 lanes, guint skip, const Held *from)       \
    {                                                                                       \
        const Access *access = &route->access;                                              \
        guint8 *data = access->data + skip * sizeof(Stored);                                \
        typedef GROUP_OF(Stored) StoredGroup;                                               \
        typedef GROUP_OF(Held) HeldGroup;                                                   \
        if (route->pattern == ROUTE_RUNS && access->size == sizeof(Stored) &&               \
            lanes == ALL_LANES) {                                                           \
            _Pragma("GCC unroll 4") for (guint lane = 0; lane < WARP_SIZE; lane += GROUP) * \
                (StoredGroup *)(data + access->offsets[lane]) =                             \
                CONVERT(*(const HeldGroup *)(from + lane), StoredGroup);                    \
        } else {                                                                            \
            FOR_LANES_IN (lane, lanes)                                                      \
                *(Stored *)(data + (gsize)lane * access->stride + access->offsets[lane]) =  \
                    (Stored)from[lane];                                                     \
        }                                                                                   \
    }

LOAD_LANES(load_lanes_u8, guint8, guint32)
LOAD_LANES(load_lanes_s8, gint8, guint32)
LOAD_LANES(load_lanes_u16, guint16, guint32)
LOAD_LANES(load_lanes_s16, gint16, guint32)
LOAD_LANES(load_lanes_32, guint32, guint32)
LOAD_LANES(load_lanes_64, guint64, guint64)
STORE_LANES(store_lanes_8, guint8, guint32)
STORE_LANES(store_lanes_16, guint16, guint32)
STORE_LANES(store_lanes_32, guint32, guint32)
STORE_LANES(store_lanes_64, guint64, guint64)

INLINE guint32 offset_of(const Warp *warp, ValueId id)
{
    return program_value(warp->run->program, id)->offset;
}

#define LOAD(name, Vector, Held, load_lanes)                                                       \
    INLINE void name(const Op *op, Warp *warp, guint8 *registers, const Route *route, guint count) \
    {                                                                                              \
        for (guint k = 0; k < count; k++) {                                                        \
            guint32 offset = k == 0 ? op->d : offset_of(warp, op->instruction->results[k]);        \
            if (G_LIKELY(!must_merge(op, warp)) || route->pattern == ROUTE_SCATTERED) {            \
                load_lanes(route, warp->mask, k, REGISTER(Held, offset));                          \
                continue;                                                                          \
            }                                                                                      \
            _Alignas(64) Held loaded[WARP_SIZE];                                                   \
            load_lanes(route, ALL_LANES, k, loaded);                                               \
            STORE_RESULT(Vector, offset, ((const Vector *)loaded)[i]);                             \
        }                                                                                          \
    }

#define STORE(name, Held, store_lanes)                                                             \
    INLINE void name(const Op *op, Warp *warp, guint8 *registers, const Route *route, guint count) \
    {                                                                                              \
        for (guint k = 0; k < count; k++)                                                          \
            store_lanes(                                                                           \
                route, warp->mask, k,                                                              \
                REGISTER(Held, k == 0                                                              \
                                   ? op->c                                                         \
                                   : offset_of(warp, op->instruction->sources[SOURCE_DATA + k]))); \
        warp->changes += route->access.stride == 0;                                                \
    }

LOAD(read_u8, U32, guint32, load_lanes_u8)
LOAD(read_s8, U32, guint32, load_lanes_s8)
LOAD(read_u16, U32, guint32, load_lanes_u16)
LOAD(read_s16, U32, guint32, load_lanes_s16)
LOAD(read_32, U32, guint32, load_lanes_32)
LOAD(read_64, U64, guint64, load_lanes_64)
STORE(write_8, guint32, store_lanes_8)
STORE(write_16, guint32, store_lanes_16)
STORE(write_32, guint32, store_lanes_32)
STORE(write_64, guint64, store_lanes_64)

/* An integer atomicAdd whose result is not used. */
INLINE void add_32(const Op *op, Warp *warp, guint8 *registers, const Route *route,
                   guint count G_GNUC_UNUSED)
{
    const Access *access = &route->access;
    const guint32 *addends = REGISTER(guint32, op->c);
    guint32 lanes = 0;
    FOR_VECTORS (i, U32)
        lanes |= gather_32(REGISTER(U32, op->c)[i] != 0) << i * LANES_IN(U32);
    lanes &= warp->mask;
    warp->changes += lanes != 0;
    if (atomic_lock_for(warp->run, access, 0) == NULL) {
        FOR_LANES_IN (lane, lanes)
            *(guint32 *)access_bytes(access, lane) += addends[lane];
        return;
    }
    atomic_bool *held = NULL;
    FOR_LANES_IN (lane, lanes) {
        spin_switch(&held, atomic_lock_for(warp->run, access, lane));
        *(guint32 *)access_bytes(access, lane) += addends[lane];
    }
    spin_switch(&held, NULL);
}

/* FALSE when the observers stopped the run. */
static gboolean announce(Warp *warp, Route *route)
{
    route->access.lanes = warp->mask;
    ANNOUNCE(warp->block->worker, access, warp, &route->access);
    return !run_is_stopped(warp->run);
}

/* Two handlers: `name`, and `name`_kept for an op that keeps its route. */
#define ACCESS(name, kind, general, Stored, count, move)                                  \
    static __attribute__((noinline))                                                      \
    const Op *name##_observed(const Op *op, Warp *warp, guint8 *registers, Route *route)  \
    {                                                                                     \
        if (announce(warp, route))                                                        \
            move(op, warp, registers, route, count);                                      \
        return warp_after_observers(warp, op);                                            \
    }                                                                                     \
    static __attribute__((noinline)) HANDLER(name)                                        \
    {                                                                                     \
        Route found;                                                                      \
        Route *route =                                                                    \
            op->detail & KEEPS_ROUTE ? &warp->routes[op->detail >> ROUTE_SHIFT] : &found; \
        if (route == &found || (warp->mask & ~route->valid))                              \
            find_route(op, warp, registers, kind, sizeof(Stored) * (count), route);       \
        if (G_UNLIKELY(warp->mask & ~route->valid))                                       \
            return general(op, warp, registers);                                          \
        if (route->access.region->is_watched || warp->block->is_stepped)                  \
            return name##_observed(op, warp, registers, route);                           \
        route->unobserved = route->valid;                                                 \
        move(op, warp, registers, route, count);                                          \
        return op + 1;                                                                    \
    }                                                                                     \
    static HANDLER(name##_kept)                                                           \
    {                                                                                     \
        const Route *route = &warp->routes[op->detail >> ROUTE_SHIFT];                    \
        if (G_UNLIKELY((warp->mask & ~route->unobserved) || warp->block->is_stepped))     \
            return name(op, warp, registers);                                             \
        move(op, warp, registers, route, count);                                          \
        return op + 1;                                                                    \
    }

#define LOAD_COUNT op->instruction->n_results
#define STORE_COUNT (op->instruction->n_sources - (guint)SOURCE_DATA)

ACCESS(load_u8, ACCESS_READ, run_load, guint8, LOAD_COUNT, read_u8)
ACCESS(load_s8, ACCESS_READ, run_load, guint8, LOAD_COUNT, read_s8)
ACCESS(load_u16, ACCESS_READ, run_load, guint16, LOAD_COUNT, read_u16)
ACCESS(load_s16, ACCESS_READ, run_load, guint16, LOAD_COUNT, read_s16)
ACCESS(load_32, ACCESS_READ, run_load, guint32, 1, read_32)
ACCESS(load_many_32, ACCESS_READ, run_load, guint32, LOAD_COUNT, read_32)
ACCESS(load_64, ACCESS_READ, run_load, guint64, LOAD_COUNT, read_64)
ACCESS(store_8, ACCESS_WRITE, run_store, guint8, STORE_COUNT, write_8)
ACCESS(store_16, ACCESS_WRITE, run_store, guint16, STORE_COUNT, write_16)
ACCESS(store_32, ACCESS_WRITE, run_store, guint32, 1, write_32)
ACCESS(store_many_32, ACCESS_WRITE, run_store, guint32, STORE_COUNT, write_32)
ACCESS(store_64, ACCESS_WRITE, run_store, guint64, STORE_COUNT, write_64)
ACCESS(reduce_32, ACCESS_ATOMIC, run_atomic, guint32, 1, add_32)

static Handler pick(const Instruction *instruction, gboolean kept)
{
#define EITHER(name) (kept ? name##_kept : (name))
    const Form *form = &instruction->form;
    PtxType type = form->types[0];
    gboolean is_load = form->opcode == OP_LD, is_single = form_vector_length(form) == 1;
    if (form->opcode == OP_ATOM || form->opcode == OP_RED)
        return instruction->n_results == 0 && is_single && form_has(form, MOD_ADD) &&
                       (type == TYPE_U32 || type == TYPE_S32)
                   ? EITHER(reduce_32)
                   : NULL;
    switch (type_bits(type)) {
    case 8:
        return !is_load ? EITHER(store_8) : type == TYPE_S8 ? EITHER(load_s8) : EITHER(load_u8);
    case 16:
        return !is_load ? EITHER(store_16) : type == TYPE_S16 ? EITHER(load_s16) : EITHER(load_u16);
    case 32:
        if (is_single)
            return is_load ? EITHER(load_32) : EITHER(store_32);
        return is_load ? EITHER(load_many_32) : EITHER(store_many_32);
    default:
        return is_load ? EITHER(load_64) : EITHER(store_64);
    }
#undef EITHER
}

Handler IN_VECTOR_SET(choose_memory)(Run *run, Op *op)
{
    const Instruction *instruction = op->instruction;
    const Value *base = program_value(run->program, instruction->sources[SOURCE_BASE]);
    ValueId index = instruction->sources[SOURCE_INDEX];
    gboolean kept =
        base->kind >= VALUE_SPECIAL &&
        (index == NO_VALUE || program_value(run->program, index)->kind >= VALUE_SPECIAL);
    Handler handler = pick(instruction, kept);
    if (handler != NULL)
        op->detail = (base->is_uniform ? UNIFORM_BASE : 0) | (index != NO_VALUE ? INDEXED : 0) |
                     (kept ? KEEPS_ROUTE | run->n_routes++ << ROUTE_SHIFT : 0);
    return handler;
}
