/* A mistake that a checker saw, in the learner's own names. */
#pragma once

#include "base/geometry.h"
#include "base/source.h"

#define FINDING_KINDS(X)                        \
    X(OUT_OF_BOUNDS, "out-of-bounds")           \
    X(MISALIGNED, "misaligned")                 \
    X(INVALID_POINTER, "invalid-pointer")       \
    X(UNINITIALIZED_READ, "uninitialized-read") \
    X(RACE, "race")                             \
    X(BARRIER_DIVERGENCE, "barrier-divergence") \
    X(WARP_MASK, "warp-mask")                   \
    X(ASSERT, "assert")                         \
    X(DIVIDE_BY_ZERO, "divide-by-zero")         \
    X(HANG, "hang")                             \
    X(COPY_SIZE, "copy-size")                   \
    X(COPY_DIRECTION, "copy-direction")         \
    X(DOUBLE_FREE, "double-free")               \
    X(USE_AFTER_FREE, "use-after-free")         \
    X(LEAK, "leak")                             \
    X(INVALID_LAUNCH, "invalid-launch")         \
    X(MISSING_SYNC, "missing-sync")

typedef enum {
#define X(id, name) FINDING_##id,
    FINDING_KINDS(X)
#undef X
        FINDING_KIND_COUNT
} FindingKind;

typedef enum { SPACE_NONE, SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL, SPACE_CONSTANT } MemorySpace;

/* Why an access went through an invalid pointer, where a whole program can say more. */
typedef enum { STRAY_OTHER, STRAY_NULL, STRAY_NOWHERE } Stray;

typedef struct {
    FindingKind kind;
    MemorySpace space;
    Place place;
    Place other;     /* the other side of a race, or the other barrier; all zero when none */
    Place allocated; /* in a whole program, the host line that made `variable`; or all zero */
    char *title;     /* "out-of-bounds read" */
    char *
        message; /* "thread 4 of block 3 read a[100], but a has 100 elements (28 threads in all)" */
    char *advice;       /* the idea that is missing; may be NULL */
    char *variable;     /* "a"; NULL when no variable is involved */
    gint64 index;       /* the flat index into `variable` */
    guint64 threads;    /* how many threads did it; 0 when that, `block` and `thread` are unknown */
    Dim3 block, thread; /* the first of them */
    Stray stray;
} Finding;

void finding_free(Finding *finding);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Finding, finding_free)

gboolean findings_have_hang(const GPtrArray *findings);

const char *finding_kind_name(FindingKind kind);

/* NULL for SPACE_NONE. */
const char *memory_space_name(MemorySpace space);
