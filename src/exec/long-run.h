/* What the learner sees of a program that takes long: a progress line while one launch runs, and
 * now and then a note that says where the time goes and what to reduce. */
#pragma once

#include "base/busy.h"
#include "events/event.h"
#include "runtime/message.h"

/* All zero at the start. */
typedef struct {
    Busy line;
    double noted_seconds; /* the program's time at the last note */
} LongRun;

/* Takes a MESSAGE_PROGRESS. The notes go to `sink`, which may be NULL. */
void long_run_update(LongRun *run, const Message *message, Sink *sink);
void long_run_clear(LongRun *run);
