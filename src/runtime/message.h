/* What passes between cudalearn and the replacement library inside a learner's program: the
 * settings, once, in the environment; and then the runtime's messages, over a socket. */
#pragma once

#include "base/channel.h"
#include "findings/finding.h"
#include "runtime/record.h"

#define SETTINGS_VARIABLE "CUDALEARN_RUNTIME"

enum { MOST_DEVICES = 16 };

/* A variable of the code that has a faster curand_init; see exec/curand-header.h. */
#define CURAND_TABLE "cudalearn_subsequences"

typedef struct {
    int socket;
    int reply_file;     /* a file in memory, for the answer to MESSAGE_REQUEST */
    char **sources;     /* the files that were compiled, as real paths */
    char **headers;     /* the learner's own */
    char **flags;       /* the -D, -U and -I that they were compiled with */
    char **unset_uses;  /* "LINE COLUMN VARIABLE REAL-PATH"; see ptx_module_note_unset_use() */
    char *real_runtime; /* NVIDIA's library, which is asked for the texts of errors */
    gboolean checks;
    gboolean in_step;            /* every message waits to be shown */
    gboolean per_thread_streams; /* as nvcc --default-stream per-thread */
    gboolean is_rehearsal;       /* see rehearsal.h */
    guint threads;
    guint64 budget; /* see SimulationOptions */
    Experiment experiment;
    guint n_devices;          /* from 1 to MOST_DEVICES */
    char *model, *model_name; /* the text of a GPU's model; both "" if no time is needed */
} RuntimeSettings;

/* The caller frees it. */
char *settings_encode(const RuntimeSettings *settings);
gboolean settings_decode(const char *text, RuntimeSettings *settings);

typedef enum {
    MESSAGE_CALL,     /* the program has made a call */
    MESSAGE_REFUSAL,  /* one that failed with `code`, which is negated if it is a library's status
                         and so cannot be fetched later; `text` says why */
    MESSAGE_NOTICE,   /* with the call `name`, the program has fetched the error `code`, or its text
                       */
    MESSAGE_FINDINGS, /* they came to light after the call `name` had returned */
    MESSAGE_LAUNCH,   /* the kernel `name` has run and printed `text`; `code` is its number in the
                         history */
    MESSAGE_NOTE,
    MESSAGE_LAST_NOTE, /* it is shown at the end, where it cannot break a line of the output */
    MESSAGE_PROGRESS,  /* of the kernel `name`: `data` is a Progress, and `text` lists its sizes */
    MESSAGE_REQUEST,   /* for the optimised device code of the source with the index `code` */
    MESSAGE_REQUEST_FOR_CHECKS, /* the same, with the faster curand_init of the -G build */
    MESSAGE_CRASH,              /* for no reason that a finding gives */
    MESSAGE_UNSUPPORTED,        /* the simulator cannot go on */

    /* For the record that an experiment asks for. */
    MESSAGE_FACTS,     /* a call has returned: `data` is its CallFacts, and `text` its kernel */
    MESSAGE_COUNTERS,  /* `data` has those of the launch that was call number `code` */
    MESSAGE_INJECTED,  /* the failure, with the error `code`, has happened */
    MESSAGE_LEFTOVERS, /* `data` */
    MESSAGE_TIMED,     /* work with the name `name` has run; `data` is its TimedWork */
    MESSAGE_HISTORY,   /* see history-entry.h */
} MessageKind;

/* How a long run is going. The seconds are those that the simulator has spent on kernels. */
typedef struct {
    gboolean is_running; /* the launch; if not, the program may be about to print */
    guint64 blocks_done;
    guint64 n_launches; /* of this kernel from this line, with this one */
    double launch_seconds, line_seconds, all_seconds;
} Progress;

typedef struct {
    MessageKind kind;
    const char *name; /* interned */
    Place place;
    char *text; /* may be NULL */
    int code;
    guint64 bytes; /* of a launch: its dynamic shared memory */
    Dim3 grid, block;
    double seconds;
    gboolean cut_short;
    gboolean awaits_answer; /* one byte, once it has been shown */
    GPtrArray *findings;    /* may be NULL when it is sent */
    GBytes *data;           /* likewise */
} Message;

/* Copies the message's data to `to`; FALSE unless it has just that many bytes. */
gboolean message_read_data(const Message *message, void *to, gsize bytes);

gboolean message_send(Channel *channel, const Message *message, GError **error);
Message *message_receive(Channel *channel, GError **error);
void message_free(Message *message);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Message, message_free)
