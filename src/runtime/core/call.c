#include "runtime/core/call.h"

#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "events/event.h"
#include "findings/words.h"
#include "runtime/core/experiment.h"
#include "runtime/core/host-time.h"
#include "runtime/core/site.h"
#include "runtime/core/timers.h"

static _Thread_local CallStatus last_error;

#define FORMATTED(text, format)                                  \
    va_list arguments;                                           \
    va_start(arguments, format);                                 \
    g_autofree char *text = g_strdup_vprintf(format, arguments); \
    va_end(arguments)

Call call_begin(Runtime *runtime, const char *function)
{
    host_time_enter_runtime();
    g_rec_mutex_lock(&runtime->lock);
    return (Call){runtime, function};
}

CallStatus call_admit(Call *call)
{
    CallStatus injected = experiment_begin_call(call);
    if (injected != CALL_SUCCESS)
        last_error = injected;
    call->facts.status = (int)(injected != CALL_SUCCESS ? injected : runtime_status(call->runtime));
    return (CallStatus)call->facts.status;
}

void call_end(Call *call)
{
    if (call->number != 0)
        timers_note_call(call);
    experiment_end_call(call);
    g_rec_mutex_unlock(&call->runtime->lock);
    host_time_leave_runtime();
}

Place call_place(Call *call)
{
    if (call->place.file == NULL)
        call->place = site_here(call->runtime);
    return call->place;
}

/* A message that must appear in order with the program's own output waits until it is shown. */
void send_message(Runtime *runtime, Message *message)
{
    gboolean is_routine = message->kind == MESSAGE_CALL || message->kind == MESSAGE_LAUNCH ||
                          message->kind == MESSAGE_NOTICE || message->kind >= MESSAGE_FACTS;
    message->awaits_answer = runtime->settings.in_step || !is_routine ||
                             (message->findings != NULL && message->findings->len > 0);
    if (message->awaits_answer && message->kind != MESSAGE_PROGRESS && ftrylockfile(stdout) == 0) {
        fflush(stdout);
        funlockfile(stdout);
    }
    Channel channel = {.in = runtime->settings.socket, .out = runtime->settings.socket};
    if (message_send(&channel, message, NULL) && message->awaits_answer)
        channel_read(&channel, &(char){0}, 1, NULL);
}

void send_data(Runtime *runtime, Message message, const void *data, gsize bytes)
{
    g_autoptr(GBytes) borrowed = g_bytes_new_static(data, bytes);
    message.data = borrowed;
    send_message(runtime, &message);
}

static void send_with_finding(Runtime *runtime, Message message, Finding *finding)
{
    g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(findings, finding);
    message.findings = findings;
    send_message(runtime, &message);
}

void send_finding(Runtime *runtime, const char *function, Finding *finding)
{
    send_with_finding(runtime, (Message){MESSAGE_FINDINGS, function, finding->place}, finding);
}

void send_note(Runtime *runtime, const char *text)
{
    send_message(runtime, &(Message){MESSAGE_NOTE, .text = (char *)text});
}

void call_record(Call *call, guint64 bytes, const char *format, ...)
{
    FORMATTED(text, format);
    call->facts.bytes = bytes;
    send_message(call->runtime,
                 &(Message){MESSAGE_CALL, call->function, call_place(call), text, .bytes = bytes});
}

CallStatus call_refuse(Call *call, CallStatus code, const char *format, ...)
{
    FORMATTED(text, format);
    send_message(call->runtime,
                 &(Message){MESSAGE_REFUSAL, call->function, call_place(call), text, (int)code});
    call->facts.status = (int)code;
    return last_error = code;
}

CallStatus call_refuse_with(Call *call, CallStatus code, Finding *finding)
{
    g_autofree char *text = finding_message(finding);
    send_with_finding(call->runtime,
                      (Message){MESSAGE_REFUSAL, call->function, call_place(call), text, (int)code},
                      finding);
    call->facts.status = (int)code;
    if (code != CALL_NOT_READY)
        last_error = code;
    return code;
}

CallStatus call_refuse_quietly(Call *call, CallStatus code)
{
    call->facts.status = (int)code;
    return last_error = code;
}

CallStatus call_refuse_null(Call *call)
{
    return call_refuse(call, CALL_INVALID_VALUE, "it was given a null pointer for its answer");
}

CallStatus runtime_error(Runtime *runtime)
{
    return context_current(runtime)->sticky_error;
}

void runtime_set_error(Runtime *runtime, CallStatus code)
{
    context_current(runtime)->sticky_error = code;
}

void runtime_forget_error(Runtime *runtime)
{
    if (context_current(runtime)->sticky_error == CALL_SUCCESS)
        return;
    context_current(runtime)->sticky_error = CALL_DEVICES_UNAVAILABLE;
    last_error = CALL_SUCCESS;
}

CallStatus context_status(const Context *context)
{
    if (context->sticky_error != CALL_SUCCESS)
        last_error = context->sticky_error;
    return context->sticky_error;
}

CallStatus runtime_status(Runtime *runtime)
{
    return context_status(context_current(runtime));
}

Context *call_find_device(Call *call, int number)
{
    Context *context = context_find(call->runtime, number);
    guint last = call->runtime->settings.n_devices - 1;
    if (context == NULL && last == 0)
        call_refuse(call, CALL_INVALID_DEVICE, "there is no device %d: the only one is 0", number);
    else if (context == NULL)
        call_refuse(call, CALL_INVALID_DEVICE, "there is no device %d: they are 0 to %u", number,
                    last);
    return context;
}

CallStatus call_last_error(void)
{
    return last_error;
}

void call_restore_last_error(CallStatus status)
{
    last_error = status;
}

void call_clear_last_error(void)
{
    last_error = CALL_SUCCESS;
}

Finding *finding_with(FindingCause cause, Place place, Details details)
{
    Finding *finding = finding_new(cause, place);
    finding->details = details;
    return finding;
}

Finding *call_finding(Call *call, FindingCause cause, Details details)
{
    details.names[0] = call->function;
    return finding_with(cause, call_place(call), details);
}

void call_pause(Runtime *runtime)
{
    g_rec_mutex_unlock(&runtime->lock);
    g_usleep(G_TIME_SPAN_MILLISECOND);
    g_rec_mutex_lock(&runtime->lock);
}

void stop_program(void)
{
    _exit(STATUS_FAILED);
}

void stop_unsupported(Runtime *runtime, Place place, const char *format, ...)
{
    FORMATTED(text, format);
    send_message(runtime, &(Message){MESSAGE_UNSUPPORTED, .place = place, .text = text});
    _exit(STATUS_UNSUPPORTED);
}
