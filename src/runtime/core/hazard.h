/* Finds the missing synchronise: two uses of one byte in no fixed order, unless both read it, both
 * are atomic, or both write the same value.
 *
 * The host, and work that has run, leave a Use on the allocation while other work is queued. That
 * work is compared with them when it has run, since only then is it known what a kernel uses. */
#pragma once

#include "runtime/core/use.h"

Hazards *hazards_new(void);

/* Whether the work may have to be compared with anything on that allocation. */
gboolean hazard_is_possible(const Work *work, const Allocation *allocation);

/* Compares all that the work did with what others did before, adds each Finding to `findings`, and
 * keeps the uses for the work that is still queued. */
void hazards_check(const Work *work, const GPtrArray *uses, GPtrArray *findings);

/* The same, and sends the findings to cudalearn. */
void hazards_check_and_report(const Work *work, const GPtrArray *uses);

/* For work that allocates or frees in the order of its stream. */
void hazard_check_lifetime(const Work *work, Allocation *allocation, UseKind kind);

/* Where the host's instruction at `code` is to enter the bytes that it touches until more work is
 * issued or run; NULL if no queued work can conflict with them. The caller may take a reference. */
Use *hazard_host_use(Runtime *runtime, Allocation *allocation, const void *code);

/* The call frees the allocation without waiting for the queued work. */
void hazard_note_free(Call *call, Allocation *allocation);

/* If older work that has yet to run may write the byte, the finding for `work`'s reading it. */
Finding *hazard_explain_unwritten(const Work *work, Allocation *allocation, gsize offset);

/* Whether, since the last such question, the host has read a few places again and again. It may
 * then be waiting for a flag, which is a way to synchronise: with `excuse`, those reads no longer
 * count. */
gboolean hazards_find_polling(Runtime *runtime, gboolean excuse);

void hazards_forget_old(Runtime *runtime);
