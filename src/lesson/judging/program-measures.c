#include "lesson/judging/program-measures.h"

#include <string.h>

#include "lang/scanner.h"
#include "lesson/judging/condition.h"
#include "workspace/exec/exec.h"

#define LAUNCHES_OF "launches_of_"

#define PROGRAM_MEASURES(X) \
    X(own_launches)         \
    X(library_launches)     \
    X(managed_launches)     \
    X(overlapping_launches) \
    X(max_launch_threads)   \
    X(own_allocations)      \
    X(library_allocations)  \
    X(own_copies)           \
    X(library_copies)       \
    X(bytes_to_device)      \
    X(bytes_to_host)        \
    X(cross_stream_waits)   \
    X(host_waits)           \
    X(host_leaks)           \
    X(freed_by_reset)

typedef struct {
#define X(name) guint64 name;
    PROGRAM_MEASURES(X)
#undef X
    guint64 counters[COUNTER_COUNT];
    gboolean is_waiting; /* the host has queued no work since it last waited */
} Totals;

static void add_launch(Totals *totals, const RecordedCall *call)
{
    const CallFacts *facts = &call->facts;
    totals->own_launches += facts->author == AUTHOR_LEARNER;
    totals->library_launches += facts->author != AUTHOR_LEARNER;
    totals->managed_launches += facts->uses_managed != FALSE;
    totals->overlapping_launches += facts->overlaps >> ACTION_LAUNCH & 1;
    totals->max_launch_threads =
        MAX(totals->max_launch_threads, dim3_volume(facts->grid) * dim3_volume(facts->block));
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        totals->counters[counter] += call->counters[counter];
}

static void add_call(Totals *totals, const RecordedCall *call)
{
    const CallFacts *facts = &call->facts;
    if (facts->action == ACTION_LAUNCH) {
        add_launch(totals, call);
    } else if (facts->action == ACTION_ALLOCATION) {
        ++*(facts->by_library ? &totals->library_allocations : &totals->own_allocations);
    } else if (facts->action == ACTION_COPY) {
        ++*(facts->by_library ? &totals->library_copies : &totals->own_copies);
        totals->bytes_to_device += facts->direction == COPY_TO_DEVICE ? facts->bytes : 0;
        totals->bytes_to_host += facts->direction == COPY_TO_HOST ? facts->bytes : 0;
    }
    totals->cross_stream_waits += g_str_equal(call->function, "cudaStreamWaitEvent") &&
                                  facts->awaited_stream != facts->stream;
    /* A loop that polls, or a wait for each stream in turn, is one wait. */
    totals->is_waiting &= facts->action == ACTION_NONE;
    totals->host_waits += facts->host_waits && !totals->is_waiting;
    totals->is_waiting |= facts->host_waits != FALSE;
}

static guint64 count_launches_of(const RunRecord *record, const char *part)
{
    g_autofree char *wanted = g_ascii_strdown(part, -1);
    guint64 count = 0;
    for (guint i = 0; i < record->calls->len; i++) {
        const RecordedCall *call = &g_array_index(record->calls, RecordedCall, i);
        g_autofree char *name = call->kernel != NULL ? g_ascii_strdown(call->kernel, -1) : NULL;
        count += name != NULL && strstr(name, wanted) != NULL;
    }
    return count;
}

typedef guint CountCalls(const Workspace *workspace, const RunRecord *record, const char *function);

static guint count_in_timeline(const Workspace *workspace, const RunRecord *record G_GNUC_UNUSED,
                               const char *function)
{
    return workspace_count_calls(workspace, function);
}

static guint count_in_record(const Workspace *workspace G_GNUC_UNUSED, const RunRecord *record,
                             const char *function)
{
    guint count = 0;
    for (guint i = 0; i < record->calls->len; i++)
        count += g_str_equal(g_array_index(record->calls, RecordedCall, i).function, function);
    return count;
}

/* Defines the names that contain the name of a CUDA function or a kernel, such as launches_of_add.
 */
static void define_counts(Workspace *workspace, const RunRecord *record, CountCalls *count,
                          const Condition *condition)
{
    Scanner scanner = scanner_start(condition->subject.text, condition->subject.place, FALSE);
    for (; scanner.token.kind != LEX_END; scanner_advance(&scanner)) {
        g_autofree char *name = scanner_text(&scanner);
        if (g_str_has_prefix(name, "cuda"))
            workspace_define(workspace, name, (int)count(workspace, record, name));
        else if (g_str_has_prefix(name, LAUNCHES_OF))
            condition_define(workspace, name,
                             count_launches_of(record, name + strlen(LAUNCHES_OF)));
        else if (g_str_equal(name, "launches"))
            workspace_define(workspace, name, (int)count(workspace, record, "cudaLaunchKernel"));
    }
}

static Totals define_totals(Workspace *workspace, const RunRecord *record,
                            const Condition *condition)
{
    Totals totals = {.host_leaks = record->leftovers.host_blocks,
                     .freed_by_reset = record->leftovers.freed_by_reset};
    for (guint i = 0; i < record->calls->len; i++)
        add_call(&totals, &g_array_index(record->calls, RecordedCall, i));
#define X(name)                           \
    if (condition_uses(condition, #name)) \
        condition_define(workspace, #name, totals.name);
    PROGRAM_MEASURES(X)
#undef X
    return totals;
}

void program_define_measures(Workspace *workspace, const Condition *condition)
{
    const RunRecord *record = workspace_program_record(workspace);
    Totals totals = define_totals(workspace, record, condition);
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (condition_uses(condition, counter_name(counter)))
            condition_define(workspace, counter_name(counter), totals.counters[counter]);
    define_counts(workspace, record, count_in_timeline, condition);
}

void call_define_measures(Workspace *workspace, const RunRecord *record, const Condition *condition)
{
    define_totals(workspace, record, condition);
    define_counts(workspace, record, count_in_record, condition);
}
