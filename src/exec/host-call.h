/* Runs a program that was built with call_harness(), on the prompt's arrays. */
#pragma once

#include "exec/execution.h"
#include "runtime/call-block.h"

typedef struct {
    GPtrArray *arrays; /* Array: all that the function can reach */
    GArray *values;    /* guint64: the bytes of each number, and each address */
    GArray *pointers;  /* guint: the index of each address among those */
    gboolean timed;    /* on a GPU, call it many more times to fill in the result's timing */
} CallArguments;

typedef struct {
    Execution *execution;
    CallBlock outcome;
    const char *freed; /* the name of an array that the function has freed; or NULL */
    /* It has the changes, the timing and all that was printed. If the function has not returned,
     * or a kernel has failed, it is cut short and no array has changed. */
    LaunchResult *result;
} HostCall;

/* The options must have `capture`. */
gboolean host_call_run(const Executable *executable, const CallArguments *arguments,
                       const RunOptions *options, Sink *sink, HostCall *call, GError **error);
void host_call_clear(HostCall *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HostCall, host_call_clear)
