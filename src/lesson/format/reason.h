/* Why a launch, an answer or a lesson failed. The names are stable: lesson files and scripts hold
 * them. Each kind of finding is a reason too. */
#pragma once

#include "events/event.h"

#define REASON_COMPILE "compile"
#define REASON_LAUNCH "launch"
#define REASON_MISMATCH "mismatch"
#define REASON_INPUT_CHANGED "input-changed"
#define REASON_OUTPUT "output"
#define REASON_ONE_WRITER "one-writer"
#define REASON_SHARED_WORK "shared-work"
#define REASON_CONDITION "condition"
#define REASON_SLOW "slow"

/* Of a whole program. */
#define REASON_STATUS "status"
#define REASON_CRASH "crash"

/* Only under `cudalearn check`. */
#define REASON_MISSING "missing"
#define REASON_INCLUDE "include"
#define REASON_LIMIT "limit"

/* Of a lesson's step: a statement was refused. */
#define REASON_ERROR "error"

/* Each checks that `name` is a reason for which a step, or an answer, can fail. The error lists the
 * valid reasons. */
gboolean reason_check_for_step(const char *name, Place place, GError **error);
gboolean reason_check_for_answer(const char *name, Place place, GError **error);

gboolean reason_is_finding(const char *name);

/* The kind of its first finding, or REASON_MISMATCH, or NULL when all is well. */
const char *reason_of_launch(const LaunchEvent *launch);

/* The kind of the program's first finding, another reason for its failure, or NULL. */
const char *reason_of_program(const ProgramEvent *program);
