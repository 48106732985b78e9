/* Looks up the files and the arguments of a `call`, and runs it. */
#pragma once

#include "exec/call-source.h"
#include "exec/host-call.h"
#include "workspace/core/handler.h"

typedef struct PreparedCall {
    Workspace *workspace;
    const char *function; /* interned */
    GStrv files, flags;
    char *folder; /* where it runs; NULL for a temporary one */
    CallText text;
    CallArguments arguments;
    GPtrArray *passed;       /* Array: those that it is given a pointer to */
    Executable *programs[2]; /* for the simulator and for the GPU; each is NULL until it runs */
} PreparedCall;

/* Runs nothing, but makes the function's file the current one. */
PreparedCall *prepare_call(Workspace *workspace, const LaunchSyntax *syntax, GError **error);
void prepared_call_free(PreparedCall *prepared);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PreparedCall, prepared_call_free)

/* Whether a call with these options gives its values from the GPU. */
gboolean call_is_for_gpu(const Workspace *workspace, const LaunchOptions *options);

typedef struct {
    gboolean on_gpu;
    double seconds;    /* for all of it; 0: any time */
    Sink *sink;        /* gets the notes and the warnings; may be NULL */
    gboolean is_timed; /* the execution gets a timeline */
} CallSetup;

/* A crash or an endless loop is no error here: see call_check_end(). */
gboolean prepared_call_run(PreparedCall *prepared, const LaunchOptions *options, CallSetup setup,
                           HostCall *call, GError **error);

/* Fails with ERROR_INPUT, and says what happened, if the call was cut short. */
gboolean call_check_end(const PreparedCall *prepared, const HostCall *call,
                        const LaunchOptions *options, GError **error);
