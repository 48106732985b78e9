/* The result of one answer on one case, in a form that can pass between processes. */
#pragma once

#include "base/channel.h"
#include "lesson/judging/verdict.h"

typedef struct {
    Verdict verdict; /* without its launch, program or estimate; its reason is interned */
    char *evidence;  /* the launch or program, as text; may be NULL */
    char *details;   /* the same as JSON; may be NULL */
    gboolean is_last;
    GError *tool_error; /* a problem in cudalearn or the lesson; the other fields are then unused */
} GradedCase;

void graded_case_free(GradedCase *graded);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GradedCase, graded_case_free)

gboolean graded_case_send(Channel *channel, const GradedCase *graded, GError **error);
GradedCase *graded_case_receive(Channel *channel, GError **error);
