/* Runs a built program, and gathers what the replacement library saw it do. */
#pragma once

#include "estimate/model.h"
#include "exec/history.h"
#include "runtime/record.h"

typedef struct {
    const char *const *arguments; /* ends with NULL; may be NULL */
    /* With `capture` it runs apart from the terminal, in a temporary folder: it reads `input`, and
     * its output is kept. Without, it has our folder and our standard streams. */
    gboolean capture;
    const char *input;  /* may be NULL */
    double seconds;     /* it is stopped after this long; 0: never */
    gboolean unchecked; /* no search for races and unwritten memory */
    gboolean in_step;   /* each event is emitted before the program goes on */
    guint threads;      /* the simulator's; 0: one for each core */
    guint64 budget;     /* see SimulationOptions; 0: the default for whole programs */
    guint n_devices;    /* how many the simulator has; 0: one */
    Experiment experiment;
    const GpuModel *model; /* for its times; NULL is the default one */
    /* With a history: it is stopped once it has spent this long outside launches; 0: never. */
    double host_seconds;
    gboolean stops_at_mistake;     /* it is ended at the first finding that sets the status */
    const char *folder;            /* with `capture`, it runs there and not in a temporary one */
    const char *const *data_files; /* copied into the temporary folder; may be NULL */
    int inherited_file;            /* a descriptor that it keeps; or 0 */
    /* It leaves no trace; see runtime/host/rehearsal.h. It emits nothing if it `needs_simulator`.
     */
    gboolean is_rehearsal;
} RunOptions;

typedef struct {
    int status;     /* for `exec`: 1 after a finding other than a leak, or else `own_status` */
    int own_status; /* the program's; 128 + the signal, if one ended it */
    int signal;     /* the one that ended it, or 0 */
    gboolean timed_out;
    char *crash;       /* where and how, if it crashed at something that is no finding; or NULL */
    Place crash_place; /* the first of those alone; all zero if it is not known */
    const char *crash_reason; /* the second alone; interned */
    GString *output, *errors; /* with `capture`; the first megabyte of each */
    GPtrArray *findings;      /* Finding, in order; one of a kind for each line */
    RunRecord record;         /* as far as the experiment asked for it */
    History *history;         /* NULL unless the experiment asked for it, and on a GPU */
    GpuModel *model;          /* NULL unless it needed times */
    GArray *timed;            /* TimedCall, if the experiment asked for a timeline */
    gboolean is_model_tested, is_timeline_cut;
    gboolean on_gpu;
    char *note; /* see checked-run.h; may be NULL */

    /* Of a rehearsal. */
    gboolean is_unrepeatable; /* it was ended before it did what cannot be done twice */
    gboolean needs_simulator; /* the real run should be there too */
    char *refusal;            /* why the simulator gave up, which is then no error; or NULL */
} Execution;

/* Whether any of the findings (Finding) is worse than a leak. */
gboolean findings_have_mistake(const GPtrArray *findings);

/* `sink`, which may be NULL, gets a `call` for each line of the timeline and a `launch` as each
 * kernel runs. It fails with ERROR_UNSUPPORTED if the simulator had to give up on the program. */
Execution *executable_run(const Executable *executable, const RunOptions *options, Sink *sink,
                          GError **error);
/* Its experiment must have asked for a timeline. The event points into the execution. */
TimelineEvent execution_timeline(const Execution *execution, const char *subject,
                                 gboolean shows_lanes);

void execution_free(Execution *execution);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Execution, execution_free)
