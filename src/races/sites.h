/* What the race checker knows of each line's accesses before the launch. */
#pragma once

#include "ptx/dependence.h"

/* What an access is for. Two accesses that nothing orders are a race unless their roles are meant
 * to meet. */
typedef enum {
    ROLE_DATA,   /* plain or volatile */
    ROLE_GUESS,  /* a load whose value cannot matter, because an atomic decides in the end */
    ROLE_SIGNAL, /* a volatile store, which may set a flag */
    ROLE_POLL,   /* it reads a flag */
    ROLE_ATOMIC, /* also the volatile store that gives back a lock */
} Role;

static inline gboolean roles_may_meet(Role a, Role b)
{
    Role low = MIN(a, b), high = MAX(a, b);
    return low == ROLE_SIGNAL ? high == ROLE_POLL : low != ROLE_DATA && high >= ROLE_POLL;
}

/* The ways in which a thread learns that its turn has come. Each needs other fences. */
typedef enum { HANDOVER_TICKET, HANDOVER_FLAG, HANDOVER_LOCK, HANDOVER_COUNT } Handover;

typedef struct {
    Role role;
    Handover handover;
    Strength strength;
    guint commutes_as;       /* the same for atomics whose order cannot show; 0 for any other */
    gboolean waits;          /* a poll in a loop that does nothing else */
    gboolean sees_earlier;   /* an atomic that tests for one value, as the last arrival does */
    gboolean is_fenced;      /* a lock in a kernel that has fences */
    gboolean within_block;   /* it is atomic for the threads of its own block alone */
    gboolean within_cluster; /* the same for its own cluster */
    gboolean is_read_only;   /* a load through the read-only cache, such as __ldg */
    gboolean is_texture;     /* that, or a store, for a texture or a surface */
    gboolean is_exchanged;   /* a load whose value a shuffle or a vote has to wait for */
    gboolean is_only_tested; /* a load whose value goes into nothing but branches */
} Traits;

/* The accesses of one line that have the same traits. */
typedef struct {
    Traits traits;
    const Instruction *instruction; /* the first */
} Site;

typedef struct {
    const KernelCode *code;
    Dependence *dependence;
    GArray *sites;           /* the first is not used */
    guint16 *site_of;        /* for each instruction */
    guint16 *atomic_site_of; /* for a bulk copy: that of its reduction, and of its mbarrier */
    gboolean has_transfers;
} SiteTable;

SiteTable *site_table_new(const KernelCode *code);
void site_table_free(SiteTable *table);
