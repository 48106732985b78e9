/* Loads and stores of every size and shape, a lane at a time. vector-memory.c takes the common
 * ones, and comes here for any with a fault. */
#include "sim/memory.h"

#include <string.h>

#include "sim/eval.h"

Target memory_target_in_frame(Warp *warp, guint64 address)
{
    const KernelCode *code = warp->run->code;
    guint variable = local_variable_at(address), depth = local_depth_at(address);
    if (address_tag(address) != ADDRESS_LOCAL || variable >= code->locals->len ||
        depth > warp->depth)
        return (Target){0};
    const CallLevel *level = warp_level(warp, depth);
    if (level == NULL)
        return (Target){0};
    Region *region = warp->run->regions->pdata[code->shared->len + variable];
    return (Target){region, level->local + region->offset, code->frame_bytes,
                    local_address(variable) + local_frame(depth)};
}

void request_init(Request *request, Warp *warp, const Op *op, AccessKind kind, guint32 size,
                  guint32 lanes)
{
    request->warp = warp;
    request->pending = lanes;
    request->access.op = op;
    request->access.kind = kind;
    request->access.size = size;
}

static guint element_bytes(const Instruction *instruction)
{
    return type_bits(instruction->form.types[0]) / 8;
}

void request_init_for_op(Request *request, Warp *warp, const Op *op, AccessKind kind)
{
    const Instruction *instruction = op->instruction;
    request_init(request, warp, op, kind,
                 element_bytes(instruction) * form_vector_length(&instruction->form), warp->mask);
    FOR_LANES_IN (lane, warp->mask) {
        guint64 index = instruction->sources[SOURCE_INDEX] != NO_VALUE
                            ? source_get(warp, op, SOURCE_INDEX, lane)
                            : 0;
        index = extend(index, instruction->signed_index ? TYPE_S32 : TYPE_U32);
        request->addresses[lane] = source_get(warp, op, SOURCE_BASE, lane) +
                                   (index << instruction->shift) + (guint64)instruction->offset;
    }
}

static void report(const Request *request, FaultKind kind, guint32 lanes, Target target)
{
    if (lanes == 0)
        return;
    /* A loop that has run off its array may never end, and each report is slow. */
    enum { FAULT_COST = 4096 };
    request->warp->fuel -= FAULT_COST;
    guint64 address = request->addresses[first_lane(lanes)];
    warp_fault(request->warp,
               (Fault){kind, request->access.op, lanes, request->access.kind, request->access.size,
                       target.region, (gint64)(address - target.start), address});
}

static guint32 take_lanes_in(Request *request, Target target)
{
    guint32 lanes = 0, bytes = target.region != NULL ? target.region->bytes : 0;
    FOR_LANES_IN (lane, request->pending) {
        guint64 address = request->addresses[lane];
        lanes |= (guint32)(address - target.start < bytes ||
                           memory_target(request->warp, address).start == target.start)
                 << lane;
    }
    request->pending &= ~lanes;
    return lanes;
}

/* An mbarrier of another block can only be counted down. */
static gboolean reaches_other_blocks(const Instruction *instruction)
{
    const Form *form = &instruction->form;
    if (opcode_class(form->opcode) == CLASS_MATRIX || form->opcode == OP_MBARRIER_INIT ||
        form->opcode == OP_MBARRIER_TEST)
        return FALSE;
    return !form_has(form, MOD_SHARED) || form_has(form, MOD_ANY_BLOCK);
}

/* Reports the lanes with a bad address, and returns the others. */
static guint32 check_lanes(Request *request, Target target, guint32 lanes)
{
    Access *access = &request->access;
    const Region *region = target.region;
    if (region == NULL || region->is_freed ||
        (access->kind != ACCESS_READ && region->space == SPACE_CONSTANT)) {
        report(request,
               region == NULL     ? FAULT_NO_SUCH_ADDRESS
               : region->is_freed ? FAULT_FREED
                                  : FAULT_READ_ONLY,
               lanes, target);
        return 0;
    }
    if (UNLIKELY(target.remote != NULL) && !reaches_other_blocks(access->op->instruction)) {
        gint64 offset = (gint64)(request->addresses[first_lane(lanes)] - target.start);
        warp_fault(request->warp,
                   (Fault){FAULT_DESCRIBED, access->op, lanes, access->kind, access->size, region,
                           offset, .finding = &(Finding){.cause = CAUSE_NEEDS_OWN_SHARED}});
        return 0;
    }
    guint32 outside = 0, misaligned = 0;
    FOR_LANES_IN (lane, lanes) {
        guint64 offset = request->addresses[lane] - target.start;
        access->offsets[lane] = (guint32)offset;
        if ((offset & (access->size - 1)) != 0)
            misaligned |= 1u << lane;
        else if (offset > region->bytes || region->bytes - offset < access->size)
            outside |= 1u << lane;
    }
    report(request, FAULT_MISALIGNED, misaligned, target);
    report(request, FAULT_OUT_OF_BOUNDS, outside, target);
    return lanes & ~outside & ~misaligned;
}

gboolean request_next(Request *request)
{
    Warp *warp = request->warp;
    Access *access = &request->access;
    while (request->pending != 0) {
        Target target = memory_target(warp, request->addresses[first_lane(request->pending)]);
        access->lanes = check_lanes(request, target, take_lanes_in(request, target));
        if (access->lanes == 0)
            continue;
        if (access->kind != ACCESS_READ && !target.region->is_writable) {
            warp->run->unexpected = target.region;
            run_stop(warp->run, RUN_NEEDS_WRITE);
            return FALSE;
        }
        access->region = target.region;
        access->data = target.data;
        access->stride = target.stride;
        access->remote = target.remote;
        warp->changes += access->kind == ACCESS_WRITE && target.region->space != SPACE_LOCAL;
        if (access_is_watched(warp, access) || warp->block->is_stepped)
            ANNOUNCE(warp->block->worker, access, warp, access);
        return !run_is_stopped(warp->run);
    }
    return FALSE;
}

guint8 *memory_access_lane(Warp *warp, const Op *op, guint lane, AccessKind kind, guint64 address,
                           guint32 size)
{
    Request request;
    request_init(&request, warp, op, kind, size, 1u << lane);
    request.addresses[lane] = address;
    return request_next(&request) ? access_bytes(&request.access, lane) : NULL;
}

char *memory_read_string(Warp *warp, const Op *op, guint lane, guint64 address)
{
    const char *start = (const char *)memory_access_lane(warp, op, lane, ACCESS_READ, address, 1);
    if (start == NULL)
        return NULL;
    Target target = memory_target(warp, address);
    gsize room = target.region->bytes - (address - target.start);
    gsize length = strnlen(start, MIN(room, warp->run->settings.limits.printf_bytes));
    /* A string with no terminator is an out-of-bounds read. */
    if (length == room &&
        memory_access_lane(warp, op, lane, ACCESS_READ, address + room, 1) == NULL)
        return NULL;
    return g_strndup(start, length);
}

guint memory_lane_order(Warp *warp, guint32 lanes, guint8 *order)
{
    guint count = 0;
    FOR_LANES_IN (lane, lanes) {
        guint place = warp->run->settings.schedule != 0
                          ? (guint)(worker_random(warp->block->worker) % (count + 1))
                          : count;
        order[count] = order[place];
        order[place] = (guint8)lane;
        count++;
    }
    return count;
}

READS_DEVICE_MEMORY static guint64 read_bytes(const guint8 *at, guint size)
{
    return size == 1   ? *at
           : size == 2 ? *(const guint16 *)at
           : size == 4 ? *(const guint32 *)at
                       : *(const guint64 *)at;
}

/* A lane whose address is bad reads zero. */
HANDLER(run_load)
{
    const Instruction *instruction = op->instruction;
    guint size = element_bytes(instruction);
    Request request;
    request_init_for_op(&request, warp, op, ACCESS_READ);
    for (guint k = 0; k < instruction->n_results; k++)
        FOR_LANES_IN (lane, warp->mask)
            lane_set(warp, instruction->results[k], lane, 0);
    while (request_next(&request))
        for (guint k = 0; k < instruction->n_results; k++)
            FOR_LANES_IN (lane, request.access.lanes)
                lane_set(
                    warp, instruction->results[k], lane,
                    extend(read_bytes(access_bytes(&request.access, lane) + (gsize)k * size, size),
                           instruction->form.types[0]));
    return warp_after_observers(warp, op);
}

/* The pointer is volatile so that the loop does not become memcpy, which a sanitizer intercepts. */
READS_DEVICE_MEMORY void access_read(const Access *access, guint lane, void *bytes, gsize size)
{
    const volatile guint8 *at = access_bytes(access, lane);
    for (gsize i = 0; i < size; i++)
        ((guint8 *)bytes)[i] = at[i];
}

gboolean access_stored_bytes(const Warp *warp, const Access *access, guint lane, guint8 *bytes)
{
    const Instruction *instruction = access->op->instruction;
    if (instruction->form.opcode != OP_ST)
        return FALSE;
    guint size = element_bytes(instruction);
    for (guint k = SOURCE_DATA; k < instruction->n_sources; k++, bytes += size) {
        guint64 bits = source_get(warp, access->op, k, lane);
        memcpy(bytes, &bits, size);
    }
    return TRUE;
}

HANDLER(run_store)
{
    Request request;
    request_init_for_op(&request, warp, op, ACCESS_WRITE);
    while (request_next(&request)) {
        guint8 order[WARP_SIZE] = {0};
        guint count = memory_lane_order(warp, request.access.lanes, order);
        for (guint i = 0; i < count; i++)
            access_stored_bytes(warp, &request.access, order[i],
                                access_bytes(&request.access, order[i]));
    }
    return warp_after_observers(warp, op);
}

/* A kernel with a fence between blocks runs on one thread, so only the checkers have work here. */
HANDLER(run_fence)
{
    ANNOUNCE(warp->block->worker, fence, warp, op);
    return op + 1;
}

HANDLER(run_is_in_space)
{
    static const MemorySpace spaces[] = {SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL, SPACE_CONSTANT,
                                         SPACE_CONSTANT};
    Modifier named = form_pick(&op->instruction->form, MOD_GLOBAL, MOD_PARAM);
    FOR_LANES_IN (lane, warp->mask) {
        guint64 address = source_get(warp, op, 0, lane);
        const Region *region = run_find_array(warp->run, address);
        MemorySpace space = address_tag(address) == ADDRESS_SHARED  ? SPACE_SHARED
                            : address_tag(address) == ADDRESS_LOCAL ? SPACE_LOCAL
                            : region != NULL                        ? region->space
                                                                    : SPACE_GLOBAL;
        gboolean is_mapped = space == SPACE_SHARED && warp->run->cluster_blocks > 1 &&
                             shared_variable_at(address) >= warp->run->code->shared->len;
        lane_set(warp, op->instruction->results[0], lane,
                 named != MOD_NONE && space == spaces[named - MOD_GLOBAL] &&
                     (!is_mapped || form_has(&op->instruction->form, MOD_ANY_BLOCK)));
    }
    return op + 1;
}
