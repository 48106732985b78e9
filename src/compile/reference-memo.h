/* The results of reference calls, for a process that makes the same calls for many answers. */
#pragma once

#include <glib.h>

/* Until this is called, nothing is kept. */
void reference_memo_enable(void);

/* Whether a call whose arrays hold `bytes` may be kept. */
gboolean reference_memo_takes(gsize bytes);

/* `call` is all that the result depends on. NULL if it is not known; the memory owns it. */
GVariant *reference_memo_recall(GBytes *call);

/* Takes `result`, if it is floating. Once the memory is full, it keeps no more. */
void reference_memo_keep(GBytes *call, GVariant *result);
