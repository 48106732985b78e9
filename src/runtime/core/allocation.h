/* The memory that the runtime has given out. A record outlives its memory, to explain a stale
 * pointer. */
#pragma once

#include "base/ctype.h"
#include "runtime/core/call.h"
#include "runtime/core/host-mapping.h"

Allocations *allocations_new(void);

typedef struct Lineage Lineage;
typedef struct Results Results;
typedef struct Snapshot Snapshot;
typedef struct Allocation Allocation;
struct Allocation {
    MemoryKind kind;
    char *name;
    gboolean is_nameless; /* until a kernel's parameter names it */
    gboolean is_variable; /* __device__, __constant__ or __managed__ */
    gboolean is_cuda_array;
    Pool *pool;           /* NULL unless it is stream-ordered */
    gboolean is_of_graph; /* a node allocates it, at the same address in each launch */
    gboolean has_free_node;
    guint64 late_release;   /* the serial of the work that releases it after a cudaFree; or 0 */
    gboolean was_in_launch; /* a kernel's arguments have led to it */
    guint64 address;        /* as the program knows it */
    gsize bytes;
    gsize pitch, width; /* of its rows; 0 unless it is pitched */
    guint flags;        /* those of cudaHostAlloc */
    Context *context;   /* the device that was current when it was made */
    Array *array;       /* NULL once it has been released */
    guint8 *data;
    const CType *type; /* that of its elements, as far as it is known; may be NULL */
    Place made, freed;
    gboolean is_freed;  /* by the program; a stream may release it later */
    Place empty_memset; /* where a memset of it set 0 bytes; or all zero */
    GPtrArray *uses;    /* see hazard.h */
    void *page_hints;   /* see api/managed-hints.c */
    Lineage *lineage;   /* may be NULL; see lineage.h */
    Snapshot *snapshot; /* see snapshot.h */
    guint live_index;   /* see allocations_live() */
    Results *results;   /* see results.h */
    Runtime *runtime;
};

/* `holder` is where the program will keep the pointer. NULL if a GPU would have no room. */
Allocation *allocation_new(Call *call, MemoryKind kind, gsize bytes, void *const *holder);
Allocation *allocation_for_variable(Runtime *runtime, Array *array, MemoryKind kind);

/* Takes `array`, which becomes device memory. */
Allocation *allocation_adopt(Runtime *runtime, Array *array);
Allocation *allocation_register(Call *call, void *start, gsize bytes);
void allocation_release(Runtime *runtime, Allocation *allocation);

/* Gives a graph's allocation new memory at its old address, unless it has some. */
void allocation_renew(Runtime *runtime, Allocation *allocation);

/* For the program, from now on. Queued work may go on using it until it is released. */
void allocation_set_freed(Allocation *allocation, gboolean is_freed);

/* The allocation that holds `address`, or whose address window holds it; NULL for other memory. */
Allocation *allocation_near(Runtime *runtime, guint64 address);

/* Each Allocation that has not been released, the oldest first. */
const GPtrArray *allocations_live(Runtime *runtime);

/* Whether that device's kernels may use it. */
gboolean allocation_is_visible_to(const Allocation *allocation, const Context *context);

static inline gboolean allocation_is_mapped(const Allocation *allocation)
{
    return allocation->kind == MEMORY_MANAGED || allocation->kind == MEMORY_PINNED;
}

/* "device memory" */
const char *allocation_kind_name(const Allocation *allocation);

/* Records the element type and the name that a kernel's parameter gives it. `name` may be NULL. */
void allocation_set_element(Allocation *allocation, const CType *element, const char *name);

/* Whether that byte lies between two pitched rows. */
static inline gboolean allocation_is_padding(const Allocation *allocation, gsize offset)
{
    return allocation->pitch != 0 && offset % allocation->pitch >= allocation->width;
}

/* These name the allocation in the finding, and return the finding. The second also names the
 * element at that byte. */
Finding *allocation_describe(const Allocation *allocation, Finding *finding);
Finding *allocation_describe_at(const Allocation *allocation, gint64 offset, Finding *finding);

/* For a GTree whose keys are addresses. */
int compare_addresses(gconstpointer a, gconstpointer b, gpointer unused);
GTreeNode *tree_find_floor(GTree *tree, guint64 address);
