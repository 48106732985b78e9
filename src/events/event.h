/* Everything that cudalearn reports, as data. A sink turns events into text or JSON.
 *
 * An event borrows what it points to, and lasts only for the call that emits it:
 *
 *     emit_verdict(sink, &(VerdictEvent){.lesson = id, .passed = TRUE});
 *
 * To add a kind, add its struct and a row of EVENTS, then define the two functions that
 * view/render.h declares for that row, in any file of view/. */
#pragma once

#include "base/comparison.h"
#include "base/error.h"
#include "base/properties.h"
#include "events/course.h"
#include "events/debugging.h"
#include "events/estimate.h"
#include "events/picture.h"
#include "events/programs.h"
#include "events/review.h"
#include "events/speed.h"

typedef struct {
    const char *message; /* a paragraph of plain text */
} NoteEvent;

typedef struct {
    Place place;
    const char *message;
} ProblemEvent;

/* The file of a place in what was typed at the prompt. */
#define PROMPT_FILE "<prompt>"

/* Whether it was typed at the prompt. Such a statement confirms what it did; a script is quiet. */
static inline gboolean is_typed_in(Place place)
{
    return g_strcmp0(place.file, PROMPT_FILE) == 0;
}

/* One launch, or the launches of one { ... } taken together. */
struct LaunchEvent {
    GArray *members;             /* GroupMember */
    LaunchResult *result;        /* of all the members; its changes say which arrays were written */
    GPtrArray *inputs;           /* Array: the arguments that neither side changed */
    GPtrArray *outputs;          /* Output: the arrays that either side changed */
    Comparison *comparison;      /* NULL when no reference is set */
    GString *host_output;        /* what the reference printed */
    guint64 schedule;            /* as `set schedule` gave it */
    const ProfileReview *review; /* of the result's profile; may be NULL */
    const char *function;        /* of a `call`, which may have no members; otherwise NULL */
};

/* A whole program's call of the CUDA runtime. */
typedef struct {
    const char *function; /* "cudaMemcpy" */
    Place place;
    const char *summary; /* its line of the timeline; NULL when it has only findings */
    guint64 bytes;       /* allocated, copied or set */
    const GPtrArray *findings;
} CallEvent;

/* A whole program has ended, at the prompt or in a lesson. */
struct ProgramEvent {
    const char *file;
    gboolean on_gpu;
    const GString *output, *errors;
    const GPtrArray *findings;
    int status;
    const char *crash; /* where and how, if no finding explains it; or NULL */
    gboolean timed_out;
    const char *note; /* may be NULL */
};

/* The last launch on both back ends. */
typedef struct {
    const Array *gpu, *simulator;
    const Array *host; /* NULL when no reference is set */
    Tolerance tolerance;
} BackendColumns;

typedef struct {
    const char *gpu_name;
    const BackendColumns *arrays;
    guint n_arrays;
} BackendsEvent;

/* A box of an array's elements: on each axis, `count` indices from `first`. */
typedef struct {
    const Array *array; /* of rank 0 for the value of an expression */
    gsize first[ARRAY_MAX_RANK], count[ARRAY_MAX_RANK];
    gboolean fold; /* text may leave out the middle */
} ShowEvent;

typedef struct {
    const char *name;
    const char *declaration; /* "add(const float *a, int n)", "float a[100]" */
    const char *detail;      /* "add.cu:3", "not initialised"; may be NULL */
} Entry;

typedef struct {
    const Entry *entries;
    guint n_entries;
} ListEvent;

typedef struct {
    const char *file, *text;
} SourceEvent;

typedef struct {
    const DeviceProperties *devices;
    guint n_devices;
    const char *in_use; /* the name of the one that launches run on; may be NULL */
} DevicesEvent;

typedef struct {
    const char *name, *usage, *summary;
    const char *details; /* may be NULL; paragraphs are separated by an empty line */
    const char *example; /* one or more lines */
    const char *group;   /* set by the table of commands */
} HelpTopic;

typedef struct {
    const HelpTopic *topics; /* one in full, a group in brief, or all by name */
    guint n_topics;
} HelpEvent;

typedef struct {
    const char *id;       /* what it is a page of: a lesson's id, or a kind of finding */
    const char *markdown; /* the text */
} PageEvent;

typedef enum { STATUS_OK, STATUS_FAILED, STATUS_BAD_INPUT, STATUS_UNSUPPORTED } Status;

/* A statement at the prompt or in a script has ended, and all its events have been emitted. */
typedef struct {
    Place place;
    Status status;
} DoneEvent;

/* The name is also the "event" field in JSON. */
#define EVENTS(X)              \
    X(note, NoteEvent)         \
    X(warning, ProblemEvent)   \
    X(error, ProblemEvent)     \
    X(done, DoneEvent)         \
    X(launch, LaunchEvent)     \
    X(call, CallEvent)         \
    X(program, ProgramEvent)   \
    PROGRAM_EVENTS(X)          \
    X(backends, BackendsEvent) \
    X(show, ShowEvent)         \
    X(kernels, ListEvent)      \
    X(arrays, ListEvent)       \
    X(source, SourceEvent)     \
    X(devices, DevicesEvent)   \
    SPEED_EVENTS(X)            \
    X(estimate, EstimateEvent) \
    X(help, HelpEvent)         \
    X(page, PageEvent)         \
    PICTURE_EVENTS(X)          \
    DEBUGGING_EVENTS(X)        \
    COURSE_EVENTS(X)

typedef enum {
#define X(name, Type) EVENT_##name,
    EVENTS(X)
#undef X
} EventKind;

typedef struct {
    EventKind kind;
    const void *data;     /* the struct that EVENTS names for that kind */
    SourceStore *sources; /* has the text of the places in `data`; may be NULL */
} Event;

typedef struct Sink Sink;
struct Sink {
    void (*emit)(Sink *sink, const Event *event);
    void (*free)(Sink *sink);
};

void sink_free(Sink *sink);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sink, sink_free)

/* Gives `sources` to each event that has none, and passes the event to `next`. It borrows both. */
typedef struct {
    Sink sink;
    Sink *next;
    SourceStore *sources;
} SourceSink;

SourceSink source_sink_make(Sink *next, SourceStore *sources);

/* A NULL sink drops the event. */
void sink_emit(Sink *sink, const Event *event);

/* emit_note, emit_launch and so on. */
#define X(name, Type) void emit_##name(Sink *sink, const Type *event);
EVENTS(X)
#undef X

void sink_note(Sink *sink, const char *format, ...) G_GNUC_PRINTF(2, 3);
void sink_error(Sink *sink, const GError *error);

/* The exit status that an error stands for. */
Status error_status(const GError *error);
