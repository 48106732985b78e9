#include "probe/data-flow.h"

enum { PAGE_BYTES = 1024 };

typedef struct {
    Flow lanes[WARP_SIZE];
} WarpFlow;

struct FlowTracker {
    const KernelCode *code;
    GHashTable *registers; /* Warp -> a WarpFlow for each value */
    GHashTable *pages;     /* a page of the simulator's own memory -> a Flow for each byte */
    guintptr last_page;
    Flow *last_flows;
    WarpFlow operands; /* the combined Flow of the current op's operands */
    /* The Flow of the last read, for an asynchronous copy, which uses no register. */
    WarpFlow loaded;
};

FlowTracker *flow_tracker_new(const KernelCode *code)
{
    FlowTracker *tracker = g_new0(FlowTracker, 1);
    tracker->code = code;
    tracker->registers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    tracker->pages = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return tracker;
}

void flow_tracker_free(FlowTracker *tracker)
{
    g_hash_table_unref(tracker->registers);
    g_hash_table_unref(tracker->pages);
    g_free(tracker);
}

static gpointer find_or_add(GHashTable *table, gconstpointer key, gsize bytes)
{
    gpointer found = g_hash_table_lookup(table, key);
    if (found == NULL)
        g_hash_table_insert(table, (gpointer)key, found = g_malloc0(bytes));
    return found;
}

static WarpFlow *registers_of(FlowTracker *tracker, const Warp *warp)
{
    return find_or_add(tracker->registers, warp, tracker->code->values->len * sizeof(WarpFlow));
}

/* The Flow of each byte from `byte` on. *count is cut down to those that are in the same page. */
static inline Flow *flows_at(FlowTracker *tracker, const guint8 *byte, guint *count)
{
    *count = MIN(*count, PAGE_BYTES - (guintptr)byte % PAGE_BYTES);
    guintptr page = (guintptr)byte / PAGE_BYTES;
    if (page != tracker->last_page) {
        tracker->last_page = page;
        tracker->last_flows =
            find_or_add(tracker->pages, GSIZE_TO_POINTER(page), PAGE_BYTES * sizeof(Flow));
    }
    return &tracker->last_flows[(guintptr)byte % PAGE_BYTES];
}

static Flow join(Flow a, Flow b)
{
    return MAX(a, b) | ((a | b) & FLOW_FLAGS);
}

static Flow lengthen(Flow flow)
{
    return flow + (flow <= G_MAXINT32 - FLOW_LINK ? FLOW_LINK : 0);
}

/* In all lanes, active or not. */
static WarpFlow join_sources(const WarpFlow *registers, const Instruction *instruction,
                             WarpFlow *n_data)
{
    WarpFlow joined = {0}, counts = {0};
    for (guint k = 0; k < instruction->n_sources; k++) {
        const WarpFlow *source = &registers[instruction->sources[k]];
        FOR_LANES (lane) {
            counts.lanes[lane] += source->lanes[lane] & FLOW_DATA;
            joined.lanes[lane] = join(joined.lanes[lane], source->lanes[lane]);
        }
    }
    *n_data = counts;
    return joined;
}

static void copy_lanes(WarpFlow *to, const WarpFlow *from, guint32 lanes)
{
    if (lanes == G_MAXUINT32)
        *to = *from;
    else
        FOR_LANES_IN (lane, lanes)
            to->lanes[lane] = from->lanes[lane];
}

static void set_results(WarpFlow *registers, const Instruction *instruction, guint32 lanes,
                        const WarpFlow *flows)
{
    for (guint k = 0; k < instruction->n_results; k++)
        if (instruction->results[k] != NO_VALUE)
            copy_lanes(&registers[instruction->results[k]], flows, lanes);
}

static gboolean exchanges_values(Opcode opcode)
{
    return opcode == OP_SHFL || opcode == OP_VOTE || opcode == OP_MATCH || opcode == OP_REDUX;
}

void flow_step(FlowTracker *tracker, const Warp *warp, const Op *op)
{
    const Instruction *instruction = op->instruction;
    Opcode opcode = instruction->form.opcode;
    if (exchanges_values(opcode))
        return;
    WarpFlow *registers = registers_of(tracker, warp);
    gboolean computes = instruction->n_results > 0 && !opcode_is_access(opcode);
    WarpFlow n_data, flows = join_sources(registers, instruction, &n_data);
    copy_lanes(&tracker->operands, &flows, warp->mask);
    if (computes)
        FOR_LANES (lane)
            flows.lanes[lane] =
                n_data.lanes[lane] > 1 ? lengthen(flows.lanes[lane]) : flows.lanes[lane];
    set_results(registers, instruction, warp->mask, &flows);
}

static Flow load(FlowTracker *tracker, const Access *access, guint lane)
{
    Flow joined = access->region->space == SPACE_GLOBAL ? FLOW_DATA : 0;
    for (guint done = 0, count; done < access->size; done += count) {
        count = access->size - done;
        const Flow *flows = flows_at(tracker, access_bytes(access, lane) + done, &count);
        for (guint i = 0; i < count; i++)
            joined = join(joined, flows[i]);
    }
    return joined;
}

static void store(FlowTracker *tracker, const Access *access, guint lane, Flow flow)
{
    if (access->region->space == SPACE_SHARED && (flow & FLOW_DATA))
        flow |= FLOW_SHARED;
    for (guint done = 0, count; done < access->size; done += count) {
        count = access->size - done;
        Flow *flows = flows_at(tracker, access_bytes(access, lane) + done, &count);
        for (guint i = 0; i < count; i++)
            flows[i] = flow;
    }
}

void flow_access(FlowTracker *tracker, const Warp *warp, const Access *access,
                 Flow written[WARP_SIZE])
{
    const Instruction *instruction = access->op->instruction;
    WarpFlow *registers = registers_of(tracker, warp);
    gboolean is_copy = opcode_copies_memory(instruction->form.opcode);
    FOR_LANES_IN (lane, access->lanes) {
        Flow own = tracker->operands.lanes[lane];
        if (access->kind == ACCESS_WRITE) {
            written[lane] = is_copy ? tracker->loaded.lanes[lane] : own;
            store(tracker, access, lane, written[lane]);
            continue;
        }
        Flow found = join(own, load(tracker, access, lane));
        tracker->loaded.lanes[lane] = found;
        /* Atomics on one element happen one after another. */
        if (access->kind == ACCESS_ATOMIC) {
            written[lane] = (lengthen(found) & ~FLOW_FLAGS) | (own & FLOW_FLAGS);
            store(tracker, access, lane, lengthen(found));
        }
    }
    if (access->kind != ACCESS_WRITE)
        set_results(registers, instruction, access->lanes, &tracker->loaded);
}

void flow_collective(FlowTracker *tracker, const Warp *warp, const Collective *collective)
{
    if (!exchanges_values(collective->opcode))
        return;
    WarpFlow *registers = registers_of(tracker, warp);
    Flow given[WARP_SIZE] = {0}, all = 0;
    FOR_LANES_IN (lane, collective->lanes) {
        given[lane] = registers[collective->ops[lane]->instruction->sources[0]].lanes[lane];
        all = join(all, given[lane]);
    }
    WarpFlow results = {0};
    gboolean shuffles = collective->opcode == OP_SHFL;
    FOR_LANES_IN (lane, collective->lanes) {
        Flow flow = shuffles ? given[collective->from[lane]] : lengthen(all);
        if (shuffles ? collective->from[lane] != lane : collective->lanes != 1u << lane)
            flow |= FLOW_WARP;
        results.lanes[lane] = flow;
        set_results(registers, collective->ops[lane]->instruction, 1u << lane, &results);
    }
}
