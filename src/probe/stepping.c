#include "probe/stepping.h"

#include <string.h>

#include "findings/finding.h"
#include "observe/observers.h"
#include "probe/stepper-state.h"

typedef struct {
    Probe probe;
    const InspectedLaunch *inspected;
    StepRequest *request;
    Cursor from, to;
} StepperProbe;

/* Observes one attempt at one launch. */
typedef struct {
    Observer observer;
    StepperProbe *stepper;
    GPtrArray *notes;        /* BlockNotes */
    gboolean is_past_cursor; /* the replay has passed the position where the command started */
    gboolean has_stopped;
    gboolean focus_has_ended;
    guint depth; /* the call depth of the focused warp at the cursor */
    int line;    /* its line there */
    Arena arena;
    GHashTable *region_infos, *types;
} StepObserver;

static void block_notes_free(gpointer pointer)
{
    BlockNotes *notes = pointer;
    for (guint w = 0; w < WARP_SIZE; w++)
        g_clear_pointer(&notes->warps[w].variables, g_ptr_array_unref);
    g_free(notes->is_written);
    g_free(notes->accesses);
    g_free(notes);
}

/* NULL for a block that need not be followed. */
INLINE BlockNotes *notes_of(const StepObserver *self, const Block *block)
{
    BlockNotes *notes = block_notes(self->notes, block, sizeof(BlockNotes));
    return notes->is_followed && !self->has_stopped ? notes : NULL;
}

static gboolean is_cursor_block(const StepObserver *self, const Block *block)
{
    const StepperProbe *stepper = self->stepper;
    return stepper->probe.member == stepper->from.member && block->index == stepper->from.block;
}

static PausedWarp paused_warp_at(StepObserver *self, Warp *warp, const Warp *running)
{
    const StepperProbe *stepper = self->stepper;
    return (PausedWarp){stepper->inspected,
                        stepper->probe.member,
                        warp,
                        warp == running,
                        notes_of(self, warp->block),
                        &self->arena,
                        self->region_infos,
                        self->types};
}

/* If `lane` waits at a barrier while other lanes of its warp still run, makes that barrier the
 * warp's current line. Returns whether it did. */
static gboolean show_barrier_of(WarpNotes *notes, const Warp *warp, int lane)
{
    for (guint i = 0; lane >= 0 && i < warp->at_barrier.count; i++) {
        const Path *path = &warp->at_barrier.paths[i];
        if (path->lanes >> lane & 1 && instruction_marks_line(path->op->instruction)) {
            notes->last = path->op->instruction;
            notes->is_at_barrier = TRUE;
            return TRUE;
        }
    }
    return FALSE;
}

static void stop(StepObserver *self, Warp *warp, const Warp *running, int lane, StopReason reason,
                 const Finding *finding)
{
    StepperProbe *stepper = self->stepper;
    if (show_barrier_of(&notes_of(self, warp->block)->warps[warp->index], warp, lane))
        running = NULL;
    PausedWarp paused = paused_warp_at(self, warp, running);
    stepper->to = (Cursor){stepper->probe.member,
                           warp->block->index,
                           paused.notes->tick,
                           warp->index,
                           lane,
                           reason,
                           finding};
    stepper->request->arrive(stepper->request, &paused, &stepper->to);
    self->has_stopped = TRUE;
    run_stop(warp->run, RUN_SEEN_ENOUGH);
}

static guint call_depth(const WarpNotes *notes)
{
    enum { REAL_CALL = 1000 };
    return notes->last != NULL ? notes->depth * REAL_CALL + notes->last->note->activation->depth
                               : 0;
}

/* Counts one instruction or barrier. Returns FALSE until the replay has passed the cursor. */
INLINE gboolean tick(StepObserver *self, BlockNotes *notes, Block *block, const Warp *running)
{
    const Cursor *from = &self->stepper->from;
    notes->tick++;
    if (self->is_past_cursor)
        return TRUE;
    if (!is_cursor_block(self, block) || notes->tick != from->tick)
        return FALSE;
    self->is_past_cursor = TRUE;
    const WarpNotes *own = &notes->warps[from->warp];
    self->depth = call_depth(own);
    self->line = own->last != NULL ? own->last->place.line : 0;
    if (self->stepper->request->goal == GOAL_STAY)
        stop(self, &block->warps[from->warp], running, from->lane, from->reason, from->finding);
    return FALSE;
}

static void widen(guint64 *restrict bits, const guint32 *restrict words)
{
    FOR_LANES (lane)
        bits[lane] = words[lane];
}

static void record_assignment(WarpNotes *notes, const Warp *warp, const Op *op)
{
    const SourceNote *note = op->instruction->note;
    guint index = variable_slot(warp->run->code, note->assigns, warp->depth);
    if (notes->variables == NULL)
        notes->variables = g_ptr_array_new_with_free_func(g_free);
    if (notes->variables->len <= index)
        g_ptr_array_set_size(notes->variables, (int)index + 1);
    if (notes->variables->pdata[index] == NULL)
        notes->variables->pdata[index] = g_new0(VariableValues, 1);
    VariableValues *values = notes->variables->pdata[index];
    values->known |= warp->mask;
    values->by_address = (values->by_address & ~warp->mask) | (note->by_address ? warp->mask : 0);
    const Value *source = code_value(warp->run->code, op->instruction->sources[0]);
    if (warp->mask != ALL_LANES || source->width == WIDTH_PREDICATE) {
        FOR_LANES_IN (lane, warp->mask)
            values->bits[lane] = source_get(warp, op, 0, lane);
    } else if (source->width == WIDTH_64) {
        memcpy(values->bits, warp->registers + source->offset, sizeof values->bits);
    } else {
        widen(values->bits, (const guint32 *)(warp->registers + source->offset));
    }
}

static void follow_calls(WarpNotes *notes, const Warp *warp, const Instruction *next)
{
    guint from = notes->depth + notes->last->note->activation->depth;
    guint to = warp->depth + next->note->activation->depth;
    for (guint level = from; level < to; level++)
        notes->calls[level % KEPT_CALLS] = level == from ? notes->last : NULL;
    const Instruction *call = notes->calls[to % KEPT_CALLS];
    notes->is_resumed = to < from && call != NULL && call->place.line == next->place.line;
}

/* Updates the warp's position. Returns the lanes for which this instruction starts a line. */
static guint32 advance(WarpNotes *notes, const Warp *warp, const Instruction *instruction)
{
    if (notes->last == NULL || notes->depth != warp->depth ||
        starts_line(notes->first, notes->last, instruction)) {
        if (notes->last != NULL)
            follow_calls(notes, warp, instruction);
        notes->first = instruction;
        notes->seen = 0;
    }
    guint32 arriving = warp->mask & ~notes->seen;
    Opcode opcode = instruction->form.opcode;
    notes->first = MIN(notes->first, instruction);
    notes->last = instruction;
    notes->lanes = warp->mask;
    notes->seen |= warp->mask;
    notes->depth = warp->depth;
    notes->is_at_barrier = opcode == OP_BAR_SYNC || opcode == OP_BAR_RED;
    return arriving;
}

static guint32 lanes_in_focus(const Cursor *cursor)
{
    return cursor->lane >= 0 ? 1u << cursor->lane : ALL_LANES;
}

/* Whether the line that the warp in focus is starting ends a step. */
static gboolean ends_step(const StepObserver *self, const WarpNotes *notes)
{
    const StepRequest *request = self->stepper->request;
    const InspectedLaunch *inspected = self->stepper->inspected;
    if (request->goal == GOAL_STEP || call_depth(notes) < self->depth)
        return TRUE;
    if (call_depth(notes) > self->depth || notes->is_resumed || request->goal == GOAL_FINISH)
        return FALSE;
    return request->goal == GOAL_NEXT ||
           (request->line != 0
                ? inspected->locate(inspected, notes->last->place).line == request->line
                : notes->last->place.line > self->line);
}

static void reach_line(StepObserver *self, Warp *warp, const WarpNotes *notes, guint32 arriving)
{
    StepRequest *request = self->stepper->request;
    const Cursor *from = &self->stepper->from;
    gboolean is_own_block = is_cursor_block(self, warp->block);
    gboolean is_in_focus =
        is_own_block && warp->index == from->warp && (arriving & lanes_in_focus(from)) != 0;
    self->focus_has_ended |=
        is_own_block && (warp->block->warps[from->warp].live & lanes_in_focus(from)) == 0;
    if (request->goal != GOAL_CONTINUE && request->goal != GOAL_BARRIER &&
        request->goal != GOAL_STAY &&
        (self->focus_has_ended || (is_in_focus && ends_step(self, notes)))) {
        stop(self, warp, warp, is_in_focus ? from->lane : -1, STOP_STEP, NULL);
        return;
    }
    if (request->breaks == NULL || notes->is_resumed ||
        (request->goal != GOAL_CONTINUE && !is_in_focus))
        return;
    const InspectedLaunch *inspected = self->stepper->inspected;
    PausedWarp paused = paused_warp_at(self, warp, warp);
    guint32 hit = request->breaks(request, &paused,
                                  inspected->locate(inspected, notes->last->place), arriving);
    if (hit != 0)
        stop(self, warp, warp,
             hit != arriving ? (int)first_lane(hit)
             : is_in_focus   ? from->lane
                             : -1,
             STOP_BREAKPOINT, NULL);
}

static void on_step(Observer *observer, Warp *warp, const Op *op)
{
    StepObserver *self = (StepObserver *)observer;
    BlockNotes *notes = notes_of(self, warp->block);
    if (notes == NULL)
        return;
    WarpNotes *own = &notes->warps[warp->index];
    guint32 arriving =
        instruction_marks_line(op->instruction) ? advance(own, warp, op->instruction) : 0;
    if (tick(self, notes, warp->block, warp) && arriving != 0)
        reach_line(self, warp, own, arriving);
    if (instruction_assigns(op->instruction) != NULL)
        record_assignment(own, warp, op);
}

static void on_barrier(Observer *observer, Block *block, guint32 warps G_GNUC_UNUSED)
{
    StepObserver *self = (StepObserver *)observer;
    const Cursor *from = &self->stepper->from;
    BlockNotes *notes = notes_of(self, block);
    if (notes != NULL && tick(self, notes, block, NULL) && is_cursor_block(self, block) &&
        self->stepper->request->goal == GOAL_BARRIER)
        stop(self, &block->warps[from->warp], NULL, from->lane, STOP_BARRIER, NULL);
}

static void on_access(Observer *observer, Warp *warp, const Access *access)
{
    BlockNotes *notes = notes_of((StepObserver *)observer, warp->block);
    const Region *region = access->region;
    if (notes == NULL || region->space != SPACE_SHARED)
        return;
    if (opcode_is_access(access->op->instruction->form.opcode))
        notes->accesses[region->index] = access->op->instruction;
    FOR_LANES_IN (lane, access->kind != ACCESS_READ ? access->lanes : 0)
        memset(notes->is_written + region->offset + access->offsets[lane], 1, access->size);
}

/* Returns the launch's own finding that matches `seen`. Returns NULL if the launch dropped it as a
 * consequence of another finding. */
static const Finding *as_reported(const InspectedLaunch *inspected, const Finding *seen)
{
    const GPtrArray *findings = inspected->launch->result->findings;
    Place place = inspected->locate(inspected, seen->place);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (finding->kind == seen->kind &&
            (same_line(finding->place, place) || same_line(finding->other, place)))
            return finding;
    }
    return NULL;
}

static void on_finding(Observer *observer, Warp *warp, guint32 lanes, const Finding *seen)
{
    StepObserver *self = (StepObserver *)observer;
    const Cursor *from = &self->stepper->from;
    const BlockNotes *notes = notes_of(self, warp->block);
    if (notes == NULL || !self->is_past_cursor ||
        (from->finding != NULL && is_cursor_block(self, warp->block) && notes->tick == from->tick))
        return;
    const Finding *finding = as_reported(self->stepper->inspected, seen);
    if (finding != NULL)
        stop(self, warp, notes->warps[warp->index].is_at_barrier ? NULL : warp,
             (int)first_lane(lanes), STOP_FINDING, finding);
}

static void on_block_started(Observer *observer, Block *block)
{
    StepObserver *self = (StepObserver *)observer;
    const StepperProbe *stepper = self->stepper;
    const Run *run = block->worker->run;
    BlockNotes *notes = block_notes(self->notes, block, sizeof(BlockNotes));
    gboolean may_stop = stepper->request->goal != GOAL_CONTINUE ||
                        stepper->request->breaks != NULL ||
                        stepper->inspected->launch->result->findings->len > 0;
    self->is_past_cursor |= is_cursor_block(self, block) && stepper->from.tick == 0;
    notes->is_followed =
        is_cursor_block(self, block) || block->is_stepped || (self->is_past_cursor && may_stop);
    if (!notes->is_followed)
        return;
    block->is_stepped = TRUE;
    notes->tick = 0;
    for (guint w = 0; w < run->n_warps; w++) {
        GPtrArray *variables = notes->warps[w].variables;
        notes->warps[w] = (WarpNotes){.variables = variables};
        for (guint i = 0; variables != NULL && i < variables->len; i++)
            if (variables->pdata[i] != NULL)
                ((VariableValues *)variables->pdata[i])->known = 0;
    }
    g_free(notes->is_written);
    notes->is_written = g_malloc0(run->shared_bytes);
    if (notes->accesses == NULL)
        notes->accesses = g_new0(const Instruction *, run->code->shared->len + 1);
}

static void on_block_finished(Observer *observer, Block *block)
{
    StepObserver *self = (StepObserver *)observer;
    if (!is_cursor_block(self, block))
        return;
    self->focus_has_ended = TRUE;
    if (self->stepper->request->goal == GOAL_BARRIER)
        run_stop(block->worker->run, RUN_SEEN_ENOUGH);
}

static void step_observer_free(Observer *observer)
{
    StepObserver *self = (StepObserver *)observer;
    g_ptr_array_unref(self->notes);
    g_hash_table_unref(self->region_infos);
    g_hash_table_unref(self->types);
    arena_clear(&self->arena);
    g_free(self);
}

static void begin(Probe *probe, Run *run)
{
    StepperProbe *stepper = (StepperProbe *)probe;
    if (probe->member < stepper->from.member)
        return;
    StepObserver *self = g_new(StepObserver, 1);
    *self = (StepObserver){{.block_started = on_block_started,
                            .block_finished = on_block_finished,
                            .step = on_step,
                            .access = on_access,
                            .barrier = on_barrier,
                            .finding = on_finding,
                            .free = step_observer_free},
                           stepper,
                           g_ptr_array_new_with_free_func(block_notes_free),
                           .is_past_cursor = probe->member > stepper->from.member,
                           .focus_has_ended = probe->member > stepper->from.member,
                           .region_infos = g_hash_table_new(NULL, NULL),
                           .types = g_hash_table_new(NULL, NULL)};
    g_ptr_array_add(run->observers[0], self);
}

gboolean stepping_run(const InspectedLaunch *inspected, Cursor *cursor, StepRequest *request,
                      GError **error)
{
    const LaunchResult *result = inspected->launch->result;
    StepperProbe stepper = {{.named = TRUE,
                             .one_thread = TRUE,
                             .checks = result->checked && result->findings->len > 0,
                             .begin = begin},
                            inspected,
                            request,
                            *cursor,
                            {.reason = STOP_END}};
    if (!inspected->replay(inspected, &stepper.probe, error))
        return FALSE;
    *cursor = stepper.to;
    return TRUE;
}

typedef struct {
    Probe probe;
    const InspectedLaunch *inspected;
    const char *name;
    int wanted, found;
} LineSearch;

/* A function's name may have namespaces before it and template arguments after it. */
static gboolean has_name(const Instruction *instruction, Place place, const char *name)
{
    const char *function = instruction->note->activation->function;
    g_autofree char *plain = g_strndup(function, strcspn(function, "<")),
                    *ending = g_strconcat("::", name, NULL);
    g_autofree char *file = g_path_get_basename(place.file != NULL ? place.file : "");
    return g_str_equal(plain, name) || g_str_has_suffix(plain, ending) || g_str_equal(file, name);
}

static void search_lines(Probe *probe, Run *run)
{
    LineSearch *search = (LineSearch *)probe;
    for (guint i = 0; i < run->code->instructions->len; i++) {
        const Instruction *instruction = code_instruction(run->code, i);
        Place place = search->inspected->locate(search->inspected, instruction->place);
        int line = place.line;
        if (instruction_marks_line(instruction) && line >= search->wanted &&
            (search->name == NULL || has_name(instruction, place, search->name)) &&
            (search->found == 0 || line < search->found))
            search->found = line;
    }
    run->next_block = run->n_blocks;
}

gboolean stepping_find_line(const InspectedLaunch *inspected, const char *name, int line,
                            int *found, GError **error)
{
    LineSearch search = {
        {.named = TRUE, .one_thread = TRUE, .begin = search_lines}, inspected, name, line, 0};
    gboolean ran = inspected->replay(inspected, &search.probe, error);
    *found = search.found;
    return ran;
}
