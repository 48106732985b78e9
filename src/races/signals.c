#include "races/signals.h"

#include <string.h>

#include "sim/eval.h"
#include "sim/memory.h"

/* The place of a flag, a counter or a lock; never 0. */
typedef guint64 Word;

typedef enum { FENCED_FOR_GRID, FENCED_FOR_BLOCK, UNFENCED } Fencing;

typedef struct LockState {
    Word lock; /* the last that it took */
    Fencing fencing;
    Word awaited; /* the flag of its last wait, unless it has tested an atomic since */
} LockState;

typedef struct {
    guint64 value;
    guint64 barrier; /* the block's last, when the value was first seen */
    guint32 lanes[WARP_SIZE];
} SeenValue;

typedef struct {
    Word word;
    guint64 value, site;
} Turn;

struct GridSignals {
    GHashTable *released; /* Word -> Knowledge */
    GHashTable *unfenced; /* thread and clock -> its LockState, if it made accesses then */
    GHashTable *turns;    /* Turn -> mark */
};

static guint hash_turn(gconstpointer key)
{
    const Turn *turn = key;
    return (guint)(turn->word * 31 + turn->value * 1009 + turn->site);
}

static gboolean same_turn(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(Turn)) == 0;
}

GridSignals *grid_signals_new(void)
{
    GridSignals *grid = g_new(GridSignals, 1);
    *grid = (GridSignals){g_hash_table_new(NULL, NULL),
                          g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free),
                          g_hash_table_new_full(hash_turn, same_turn, g_free, NULL)};
    return grid;
}

void grid_signals_free(GridSignals *grid)
{
    g_hash_table_unref(grid->released);
    g_hash_table_unref(grid->unfenced);
    g_hash_table_unref(grid->turns);
    g_free(grid);
}

void signals_clear(Signals *signals)
{
    g_clear_pointer(&signals->released, g_hash_table_unref);
    g_clear_pointer(&signals->seen, g_hash_table_unref);
    g_clear_pointer(&signals->lock_states, g_free);
}

void signals_start(Signals *signals, GridSignals *grid, Ordering *ordering)
{
    signals_clear(signals);
    *signals = (Signals){grid, ordering};
}

static Word word_at(const Access *access, guint lane)
{
    return ((Word)access->region->index + 1) << 32 | access->offsets[lane];
}

static guint64 value_at(const Access *access, guint lane)
{
    guint64 value = 0;
    access_read(access, lane, &value, MIN(access->size, sizeof value));
    return value;
}

static LockState *lock_state_of(Signals *signals, guint32 thread)
{
    if (signals->lock_states == NULL)
        signals->lock_states = g_new0(LockState, signals->ordering->n_threads);
    return &signals->lock_states[thread];
}

static void set_fencing(Signals *signals, LockState *state, Fencing fencing)
{
    signals->n_unfenced += (fencing != FENCED_FOR_GRID) - (state->fencing != FENCED_FOR_GRID);
    state->fencing = fencing;
}

static gboolean acquires(const Form *form)
{
    return form_has(form, MOD_ACQUIRE) || form_has(form, MOD_ACQ_REL) ||
           (form->opcode == OP_MBARRIER_TEST && !form_has(form, MOD_RELAXED));
}

static gboolean releases(const Form *form)
{
    gboolean arrives =
        opcode_class(form->opcode) == CLASS_MBARRIER || opcode_is_transfer(form->opcode);
    return form_has(form, MOD_RELEASE) || form_has(form, MOD_ACQ_REL) ||
           (arrives && (form->opcode == OP_ST_ASYNC || !form_has(form, MOD_RELAXED)));
}

void signals_fence(Signals *signals, const Warp *warp, const Form *form)
{
    gboolean within_block = !form_has(form, MOD_GPU) && !form_has(form, MOD_CLUSTER);
    if (!form_has(form, MOD_RELEASE)) {
        ordering_acquire(signals->ordering, warp, warp->mask, within_block);
        FOR_LANES_IN (lane, signals->n_unfenced > 0 ? warp->mask : 0) {
            LockState *state = lock_state_of(signals, warp_thread(warp, lane));
            set_fencing(signals, state,
                        MIN(state->fencing, within_block ? FENCED_FOR_BLOCK : FENCED_FOR_GRID));
        }
    }
    if (form_has(form, MOD_ACQUIRE))
        signals->ordering->warps[warp->index].clock++;
    else
        ordering_release(signals->ordering, warp, warp->mask, within_block);
}

/* Flags of a byte or two share their word's entry. */
static Knowledge released_at(GHashTable *table, Word word)
{
    return table != NULL ? GPOINTER_TO_SIZE(g_hash_table_lookup(table, GSIZE_TO_POINTER(word / 4)))
                         : 0;
}

static void release_at(Signals *signals, GHashTable *table, Word word, Knowledge there,
                       const Knowledge *own, guint level)
{
    KnowledgeStore *store = signals->ordering->store;
    Knowledge news = knowledge_join(store, signals->ordering->common.at[level], own[level]);
    if (news != 0)
        g_hash_table_insert(table, GSIZE_TO_POINTER(word / 4),
                            GSIZE_TO_POINTER(knowledge_join(store, there, news)));
}

/* A word holds what was released to the grid, and apart from that what each block released to
 * itself. An atomic for the block alone touches only the second. */
static void pass_knowledge(Signals *signals, Signals *owner, const Warp *warp, const Access *access,
                           const Traits *traits)
{
    Ordering *ordering = signals->ordering;
    const Instruction *instruction = access->op->instruction;
    gboolean writes = access->kind != ACCESS_READ, reads = instruction->n_results > 0;
    gboolean is_near = traits->within_block || access->region->space == SPACE_SHARED;
    GHashTable *grid = is_near ? NULL : signals->grid->released;
    if (writes && releases(&instruction->form))
        ordering_release(ordering, warp, access->lanes, is_near);
    gboolean has_news =
        writes && (ordering->threads != NULL || ordering->common.at[LEVEL_RELEASED_TO_BLOCK] != 0);
    if (has_news && owner->released == NULL)
        owner->released = g_hash_table_new(NULL, NULL);
    if (!has_news &&
        (!reads || (owner->released == NULL && (grid == NULL || g_hash_table_size(grid) == 0))))
        return;

    guint level = acquires(&instruction->form) ? LEVEL_ACQUIRED : traits->handover;
    FOR_LANES_IN (lane, access->lanes) {
        Knowledge *own = ordering_thread(ordering, warp_thread(warp, lane))->at;
        Word word = word_at(access, lane);
        Knowledge near = released_at(owner->released, word), far = released_at(grid, word);
        if (reads) {
            own[level] = knowledge_join(ordering->store, own[level],
                                        knowledge_join(ordering->store, far, near));
            own[LEVEL_NEAR] = knowledge_join(ordering->store, own[LEVEL_NEAR], near);
        }
        if (has_news)
            release_at(signals, owner->released, word, near, own, LEVEL_RELEASED_TO_BLOCK);
        if (has_news && grid != NULL)
            release_at(signals, grid, word, far, own, LEVEL_RELEASED_TO_GRID);
    }
}

static void note_seen_value(Signals *signals, const Warp *warp, const Access *access, guint lane)
{
    if (signals->seen == NULL)
        signals->seen = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Word word = word_at(access, lane);
    SeenValue *seen = g_hash_table_lookup(signals->seen, GSIZE_TO_POINTER(word));
    if (seen == NULL || seen->value != value_at(access, lane)) {
        seen = g_new(SeenValue, 1);
        *seen = (SeenValue){value_at(access, lane), signals->ordering->barrier};
        g_hash_table_insert(signals->seen, GSIZE_TO_POINTER(word), seen);
    }
    seen->lanes[warp->index] |= 1u << lane;
    lock_state_of(signals, warp_thread(warp, lane))->awaited = word;
}

/* Of the lanes that try one lock the first wins, unless the schedule shuffles them. */
static gboolean wins_lock(const Warp *warp, const Access *access, guint lane)
{
    guint32 rivals = warp->run->settings.schedule != 0 ? ~(1u << lane) : (1u << lane) - 1;
    FOR_LANES_IN (other, access->lanes & rivals)
        if (access->offsets[other] == access->offsets[lane])
            return FALSE;
    return value_at(access, lane) == (source_get(warp, access->op, SOURCE_DATA, lane) &
                                      type_mask(access->op->instruction->form.types[0]));
}

static void take_lock(Signals *signals, const Warp *warp, const Access *access, guint lane)
{
    const Form *form = &access->op->instruction->form;
    LockState *state = lock_state_of(signals, warp_thread(warp, lane));
    state->lock = word_at(access, lane);
    set_fencing(signals, state,
                !acquires(form)           ? UNFENCED
                : form_has(form, MOD_CTA) ? FENCED_FOR_BLOCK
                                          : FENCED_FOR_GRID);
    signals->ordering->warps[warp->index].clock++;
}

void signals_communicate(Signals *signals, Signals *owner, const Warp *warp, const Access *access,
                         const Traits *traits)
{
    pass_knowledge(signals, owner, warp, access, traits);
    gboolean takes = traits->is_fenced;
    if (!takes && !traits->waits && signals->lock_states == NULL)
        return;
    FOR_LANES_IN (lane, access->lanes) {
        LockState *state = lock_state_of(signals, warp_thread(warp, lane));
        if (traits->sees_earlier)
            state->awaited = 0;
        if (traits->waits) {
            note_seen_value(signals, warp, access, lane);
        } else if (takes && wins_lock(warp, access, lane)) {
            take_lock(signals, warp, access, lane);
        } else if (access->kind != ACCESS_READ && state->lock == word_at(access, lane) &&
                   state->fencing != FENCED_FOR_GRID) {
            set_fencing(signals, state, FENCED_FOR_GRID);
            signals->ordering->warps[warp->index].clock++;
        }
    }
}

static guint64 moment_of(guint32 thread, guint64 clock)
{
    return (guint64)thread * 0x9e3779b97f4a7c15u + clock;
}

void signals_note_unfenced(Signals *signals, const Warp *warp, const Access *access)
{
    const Ordering *ordering = signals->ordering;
    FOR_LANES_IN (lane, access->lanes) {
        const LockState *state = lock_state_of(signals, warp_thread(warp, lane));
        guint64 moment = moment_of(ordering->first_thread + warp_thread(warp, lane),
                                   ordering->warps[warp->index].clock);
        if (state->fencing != FENCED_FOR_GRID && state->lock != word_at(access, lane) &&
            !g_hash_table_contains(signals->grid->unfenced, &moment))
            g_hash_table_insert(signals->grid->unfenced, g_memdup2(&moment, sizeof moment),
                                g_memdup2(state, sizeof *state));
    }
}

gboolean signals_has_seen(const Signals *signals, guint32 self, const Access *access)
{
    guint lane = self % WARP_SIZE;
    const SeenValue *seen =
        signals->seen != NULL
            ? g_hash_table_lookup(signals->seen, GSIZE_TO_POINTER(word_at(access, lane)))
            : NULL;
    return seen != NULL && seen->value == value_at(access, lane) &&
           (seen->barrier < signals->ordering->barrier ||
            seen->lanes[self / WARP_SIZE] >> lane & 1);
}

guint64 signals_take_turn(Signals *signals, guint32 self, const Access *access, guint site,
                          guint64 mark)
{
    Turn turn = {word_at(access, self % WARP_SIZE), value_at(access, self % WARP_SIZE), site};
    if (signals->lock_states == NULL || signals->lock_states[self].awaited != turn.word ||
        !signals_has_seen(signals, self, access))
        return 0;
    /* Each block has its own shared memory. */
    if (access->region->space == SPACE_SHARED)
        turn.site |= ((guint64)signals->ordering->first_thread + 1) << 16;
    guint64 before = GPOINTER_TO_SIZE(g_hash_table_lookup(signals->grid->turns, &turn));
    g_hash_table_insert(signals->grid->turns, g_memdup2(&turn, sizeof turn),
                        GSIZE_TO_POINTER(mark));
    return before;
}

/* The two could have taken their lock in the other order, and then the earlier thread's missing
 * fence would have mattered. */
static gboolean held_lock_unfenced(const Signals *signals, guint32 self, guint32 thread,
                                   guint64 clock)
{
    guint64 moment = moment_of(thread, clock);
    const LockState *earlier =
        signals->lock_states != NULL ? g_hash_table_lookup(signals->grid->unfenced, &moment) : NULL;
    gboolean in_own_block = thread - signals->ordering->first_thread < signals->ordering->n_threads;
    return earlier != NULL && earlier->lock == signals->lock_states[self].lock &&
           (earlier->fencing == UNFENCED || !in_own_block);
}

Conflict signals_order(Signals *signals, guint32 self, gboolean is_strong, guint32 thread,
                       guint64 clock)
{
    static const struct {
        guint level;
        Conflict plain, strong;
    } ways[] = {{LEVEL_ACQUIRED, CONFLICT_NONE, CONFLICT_NONE},
                {HANDOVER_TICKET, CONFLICT_NO_FENCE_AFTER_TICKET, CONFLICT_NONE},
                {HANDOVER_FLAG, CONFLICT_NO_FENCE_AFTER_FLAG, CONFLICT_NONE},
                {HANDOVER_LOCK, CONFLICT_NO_FENCE_AFTER_LOCK, CONFLICT_NO_FENCE_AFTER_LOCK}};
    gboolean is_forgotten = FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(ways); i++) {
        Answer answer = ordering_knows(signals->ordering, ways[i].level, self, thread, clock);
        is_forgotten |= answer == ANSWER_FORGOTTEN;
        if (answer != ANSWER_YES)
            continue;
        Conflict conflict = is_strong ? ways[i].strong : ways[i].plain;
        if (conflict == CONFLICT_NONE)
            return held_lock_unfenced(signals, self, thread, clock) ? CONFLICT_EARLIER_HOLDER
                                                                    : CONFLICT_NONE;
        return is_forgotten ? CONFLICT_UNKNOWN : conflict;
    }
    return is_forgotten ? CONFLICT_UNKNOWN : CONFLICT_UNORDERED;
}
