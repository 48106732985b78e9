/* The work that streams hold. None of it runs until something waits for it, and then only what
 * that wait covers, in the order in which it was issued. A kernel that waits for a flag is the
 * exception: it stops there, and any other work, or the host, may go on until the flag changes. */
#pragma once

#include "runtime/core/span.h"

Queue *queue_new(void);

/* No work waits while this many later pieces are issued. A GPU's queue fills up too. */
enum { QUEUE_DEPTH = 256 };

/* What a program has set on a stream or a kernel's node, by the attribute's number. They are hints
 * about speed, which the simulator only keeps for the program to read back. */
enum { N_ATTRIBUTES = 20, ATTRIBUTE_BYTES = 64 };
typedef struct {
    guint8 values[N_ATTRIBUTES][ATTRIBUTE_BYTES];
} Attributes;

typedef struct Capture Capture;

typedef struct {
    gboolean is_non_blocking;
    int priority;
    guint number; /* for the timeline; 0 is the default stream */
    gboolean is_legacy;
    gboolean is_unordered; /* its work follows only what it awaits, as a graph's nodes do */
    Context *context;
    Attributes *attributes; /* may be NULL */
    Capture *capture;       /* NULL unless it is being captured; see capture.h */
    GPtrArray *last_nodes;  /* GraphNode: those on which its next captured work depends */
    GPtrArray *collected;   /* see node_task_begin() */
    guint64 asked_about;    /* the newest work that a query found unfinished */
    char suffix[sizeof " captured in stream 4294967295 on device 99"]; /* for the timeline; may be
                                                                          "" */
} Stream;

/* They have the numbers of cudaGraphNodeType. */
typedef enum {
    NODE_KERNEL,
    NODE_COPY,
    NODE_MEMSET,
    NODE_HOST,
    NODE_CHILD,
    NODE_EMPTY,
    NODE_WAIT,
    NODE_RECORD,
    NODE_ALLOCATE = 10,
    NODE_FREE,
} NodeKind;

/* The launch of a graph that work is part of; all zero if there is none. */
typedef struct {
    guint64 serial;
    gboolean is_captured;           /* see Graph */
    const struct GraphOrder *order; /* NULL unless the graph is large; it ends with the launch */
    guint step, n_steps;
} GraphRun;

/* Work may become a node of a graph, and each launch of that queues a shallow copy. So `run` must
 * leave alone all that the work points to, and must free what it has made. */
typedef struct Work Work;
struct Work {
    Runtime *runtime;
    const char *name;     /* "cudaMemcpyAsync", or the kernel's; interned or static */
    gboolean wakes_host;  /* the host may wait for it by means of its own */
    gboolean may_use_any; /* allocation, whatever `spans` says */
    gboolean follows_all; /* earlier work, in any stream */
    gboolean is_staged;   /* a cudaMemcpy that has returned, but has not arrived */
    DeviceSet joins;      /* it is in order with all earlier and later work on these devices */
    Stream *stream;
    GArray *spans;             /* Span: what it uses, or for a kernel may use */
    void (*run)(Work *work);   /* NULL if it only marks a point in its stream */
    void (*enter)(Work *work); /* may be NULL; called once it has its serial */
    void (*clear)(Work *work); /* may be NULL; called once, whether it has run or not */
    NodeKind node_kind;        /* unless it is a copy or a memset */
    GraphRun graph_run;

    /* `run` sets this if it cannot finish until memory changes, and is then called again. If it
     * then makes no progress, it sets `is_stuck` too. It must finish once the queue has set
     * `must_end`. */
    gboolean is_blocked, is_stuck, must_end;

    /* The queue's own. */
    gsize size;
    Work *original;      /* of a copy; otherwise NULL */
    GArray *awaited;     /* serials; may be NULL */
    gboolean has_waited; /* it has been blocked */
    gint64 stuck_since, last_tried;
    Action action;
    Place place;
    guint64 serial;
    double start, end;           /* see clock.h; `end` stays 0 for work that takes no time */
    guint8 follows[QUEUE_DEPTH]; /* whether it must follow the work that many serials earlier */
};

/* `size` is that of a struct that starts with a Work. */
void *work_new(Call *call, Stream *stream, gsize size, void (*run)(Work *work));
Work *work_copy(Work *original);
void work_unref(Work *work);
void work_use(Work *work, Span span);

/* Makes it follow the work with that serial, in any stream. */
void work_await(Work *work, guint64 serial);
gboolean work_follows(const Work *work, guint64 serial);

/* Takes the work, and gives its serial. The call's facts say which action it is. Work that
 * becomes a node of a graph has the serial 0. */
guint64 queue_add(Call *call, Work *work);

/* The same for a copy of such a node's work. */
guint64 queue_enter(Call *call, Work *work);

/* NULL once it has run. */
Work *queue_find(Runtime *runtime, guint64 serial);

/* Work, the oldest first. */
const GPtrArray *queue_pending(Runtime *runtime);
guint64 queue_next_serial(Runtime *runtime);

/* The serial of the newest work that a wait for the stream would cover; 0 if there is none. */
guint64 queue_last_of(Runtime *runtime, const Stream *stream);

/* As queue_wait, but for a call that does not block: the work stays queued if it is blocked. */
CallStatus queue_try(Runtime *runtime, guint64 serial);

/* These give the status of the work's device afterwards. */
CallStatus queue_wait(Runtime *runtime, guint64 serial);
CallStatus queue_wait_for_stream(Runtime *runtime, const Stream *stream);
CallStatus queue_wait_for_device(Runtime *runtime, const Context *context);

/* Waits for the work that may use the allocation, as freeing it does. */
CallStatus queue_wait_for_users(Runtime *runtime, const Allocation *allocation);

/* On all devices. It gives the current device's status. */
CallStatus queue_wait_for_all(Runtime *runtime);

/* The program is ending. What it never waited for is run now, so that its findings are reported. */
void queue_abandon(Runtime *runtime);
gboolean queue_is_abandoned(Runtime *runtime);

/* The host may now be waiting, without a call, for what is queued: run it if nothing else does. */
void queue_run_when_idle(Runtime *runtime);
