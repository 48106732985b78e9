/* One call of the runtime: its lock, its status, and the messages that it sends to cudalearn. */
#pragma once

#include "runtime/core/context.h"

/* One lock covers all of the runtime. A thread may take it again while it holds it. */
typedef struct {
    Runtime *runtime;
    const char *function;
    Place place;           /* see call_place() */
    gboolean is_for_graph; /* its work becomes a node, and does not run yet */

    /* For the record; see record.h. */
    guint number; /* 0 for a call that it leaves out */
    const char *kernel;
    CallFacts facts;
} Call;

Call call_begin(Runtime *runtime, const char *function);
void call_end(Call *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Call, call_end)

/* Gives the error that the call must return at once: that of a failed kernel, or an experiment's.
 */
CallStatus call_admit(Call *call);

/* Returns the status from the function, unless it is success. */
#define TRY(status)                  \
    do {                             \
        CallStatus tried = (status); \
        if (tried != CALL_SUCCESS)   \
            return tried;            \
    } while (0)

/* The learner's line that made the call. */
Place call_place(Call *call);

/* Gives the call its line in the timeline. */
void call_record(Call *call, guint64 bytes, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* These return `code`, and make an error the thread's last. The second takes the finding. */
CallStatus call_refuse(Call *call, CallStatus code, const char *format, ...) G_GNUC_PRINTF(3, 4);
CallStatus call_refuse_with(Call *call, CallStatus code, Finding *finding);

/* For a call that fails only because of a mistake that has been reported. */
CallStatus call_refuse_quietly(Call *call, CallStatus code);

/* For a call that was given NULL as the place for its answer. */
CallStatus call_refuse_null(Call *call);

/* The last error of this thread, as cudaGetLastError gives it. */
CallStatus call_last_error(void);
void call_clear_last_error(void);
void call_restore_last_error(CallStatus status);

/* The current device's sticky error: after a kernel has failed there, every call returns it. */
CallStatus runtime_error(Runtime *runtime);
void runtime_set_error(Runtime *runtime, CallStatus code);

/* For a reset. It clears the last error, but does not bring a failed device back. */
void runtime_forget_error(Runtime *runtime);

/* The sticky error, which becomes the thread's last error too. */
CallStatus runtime_status(Runtime *runtime);
CallStatus context_status(const Context *context);

/* Refuses the call, and gives NULL, if there is no device with that number. */
Context *call_find_device(Call *call, int number);

Finding *finding_with(FindingCause cause, Place place, Details details);

/* A finding at the call's line, whose first name is the call's function. */
Finding *call_finding(Call *call, FindingCause cause, Details details);

/* Lets the program's other threads make calls for a moment. */
void call_pause(Runtime *runtime);

/* Takes the finding. */
void send_finding(Runtime *runtime, const char *function, Finding *finding);
void send_note(Runtime *runtime, const char *text);
void send_data(Runtime *runtime, Message message, const void *data, gsize bytes);
void send_message(Runtime *runtime, Message *message);

/* End the program: after a finding that it cannot survive, and for what the simulator lacks. */
G_NORETURN void stop_program(void);
G_NORETURN void stop_unsupported(Runtime *runtime, Place place, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
