/* One kernel launch, and what came of it. Both back ends take and give these. */
#pragma once

#include "base/access.h"
#include "base/counters.h"
#include "base/geometry.h"
#include "base/timing.h"

typedef struct Finding Finding;

typedef struct {
    const char *kernel; /* its name in the PTX */
    Dim3 grid, block;
    guint32 shared_bytes;    /* dynamic shared memory */
    const Array *parameters; /* the argument bytes, laid out as the kernel's signature says */
    GPtrArray *arrays;       /* every Array that it can reach, the module's variables included */

    /* More than the default amount of shared memory needs an opt-in, as cudaFuncSetAttribute. */
    gboolean has_opted_in;
    guint32 opted_in_bytes; /* the most dynamic shared memory that the opt-in allows */

    Dim3 cluster; /* its blocks; all zero for the kernel's own __cluster_dims__, or for none */
    gboolean allows_large_cluster; /* more blocks than every GPU with clusters takes */

    gboolean is_cooperative; /* all of its blocks run at once, so it may call grid.sync() */
    const Array *textures;   /* its TextureObjects, in the order of their handles; may be NULL */
} Launch;

/* What cudaDeviceSetLimit sets. Each is CUDA's default where it is 0. */
typedef struct {
    gsize stack_bytes, heap_bytes, printf_bytes, pending_launches;
} DeviceLimits;

typedef struct {
    guint64 block;    /* flat index in the grid */
    guint32 thread;   /* flat index in the block */
    gboolean several; /* other threads wrote the element too */
} Writer;

/* Who wrote each element of an array. */
typedef struct WriteMap WriteMap;
struct WriteMap {
    /* FALSE when no thread wrote the element. */
    gboolean (*find)(const WriteMap *map, gsize index, Writer *writer);
    void (*free)(WriteMap *map);
};

/* An array that the launch may have changed. `array` holds one version of the values, and the
 * Change keeps the other: exactly one of `before`, `after` and `undo_log` is not NULL. */
typedef struct {
    Array *array;
    Array *before;            /* NULL while the launch is rewound */
    Array *after;             /* NULL unless the launch is rewound */
    struct UndoLog *undo_log; /* only where the launch's options allow it; see undo-log.h */
    WriteMap *writers;        /* NULL unless the checkers ran */
} Change;

void change_free(Change *change);

/* What a launch did to the memory that the simulator alone holds. */
typedef struct {
    GPtrArray *changes;    /* Change: blocks of the heap, and the compiler's variables */
    GPtrArray *heap;       /* Array: the simulator's own list of live blocks */
    GPtrArray *other_heap; /* that list before the launch; while it is rewound, after the launch */
} HiddenChanges;

typedef struct {
    gboolean on_gpu;              /* where the values and the time came from */
    gboolean checked;             /* the checkers ran: an array with no Change had no writer */
    gboolean cut_short;           /* a fault or a hang ended it, so the values mean little */
    gboolean needs_optimised_run; /* see check_optimised() in device/dispatch.c */
    char *note;           /* for the learner, such as why the checkers did not run; may be NULL */
    double seconds;       /* the kernel and its checks */
    GString *output;      /* what the kernel printed; any bytes */
    GPtrArray *findings;  /* Finding, the root cause first */
    GPtrArray *warnings;  /* Finding of the kind FINDING_WARNING */
    GPtrArray *changes;   /* Change */
    Profile *profile;     /* NULL unless asked for */
    Timing timing;        /* all zero unless asked for */
    HiddenChanges hidden; /* all NULL unless the simulator ran it */
} LaunchResult;

LaunchResult *launch_result_new(void);
void launch_result_free(LaunchResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LaunchResult, launch_result_free)

/* Keeps a copy of `array` as it is now, before the launch changes it. */
Change *launch_result_add_change(LaunchResult *result, Array *array, GError **error);

/* The same with an empty undo log, in which the caller must save what it writes. */
Change *launch_result_add_undo_log(LaunchResult *result, Array *array);

/* NULL when the launch left `array` alone. */
Change *launch_result_find_change(const LaunchResult *result, const Array *array);

/* Copies the old values back into every changed array. The launch's values are lost. */
void launch_result_undo(const LaunchResult *result);

/* Gives each changed array its old values, and keeps the launch's values in the Change's `after`.
 * Nothing is copied, so each array's `data` moves. The launch must not be rewound already. */
void launch_result_rewind(const LaunchResult *result);

/* Gives the arrays of a rewound launch their new values again. */
void launch_result_redo(const LaunchResult *result);

/* Makes the hidden changes of `rehearsal`, which is rewound, count as those of `result`. */
void launch_result_take_hidden(LaunchResult *result, LaunchResult *rehearsal);
