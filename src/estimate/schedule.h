/* The order in which a warp issues its instructions. A GPU issues them in order, so the assembler
 * rearranges each stretch of code that has no jump: it starts loads early and interleaves
 * independent work, as far as its registers allow. A schedule is one such stretch. */
#pragma once

#include "estimate/sample.h"
#include "events/estimate.h"

/* A slot holds the time at which a value is ready. The first slots are the kernel's ValueIds, and
 * the rest are the results of the operations of the schedule that is running. */
typedef struct {
    Assembled assembled;
    float issue_slots;
    guint32 instruction;
    guint32 request; /* if it has one: among those of its schedule, in the order of the trace */
    guint32 result;  /* a slot */
    guint32 first_source, n_sources; /* in its schedule's `sources` */
} Operation;

/* A value that later schedules read. */
typedef struct {
    guint32 value, result;
} LiveOut;

typedef struct {
    GArray *operations; /* Operation */
    GArray *sources;    /* guint32 slots */
    GArray *outputs;    /* LiveOut */
    guint32 n_requests;
    guint32 first, end; /* its first instruction, and the one after its last */
} Schedule;

/* What the real assembler reports. */
typedef struct {
    guint32 registers;
    guint32 spilled_bytes;
    LocalAccesses spills;
} RegisterUse;

/* `runs` follow each other in a trace. `is_unrolled`: they are several iterations of one loop. */
Schedule *schedule_new(const Assembly *assembly, const GpuModel *model, const RegisterUse *use,
                       const InstructionRun *runs, guint n_runs, gboolean is_unrolled);
void schedule_free(Schedule *schedule);

/* ordering.c: sorts the operations, which are in the order of the PTX. `after` lists, for each
 * operation, the earlier ones that it may not pass (a GArray of guint32, or NULL). `words` gives
 * the registers that each slot takes, and `is_kept` whether it outlives the schedule. */
void schedule_order(Schedule *schedule, const GpuModel *model, guint32 n_values,
                    GArray *const *after, const guint8 *words, const guint8 *is_kept,
                    guint registers);

/* stretches.c: divides traces into schedules, and keeps each distinct one. */
typedef struct Schedules Schedules;

Schedules *schedules_new(const Assembly *assembly, const GpuModel *model, const RegisterUse *use);
void schedules_free(Schedules *schedules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Schedules, schedules_free)

/* Fills in the trace's `schedules`, unless that has been done. */
void schedules_divide(Schedules *schedules, WarpTrace *trace);

/* How many slots a warp needs for the schedules so far. */
guint32 schedules_slots(const Schedules *schedules);
