/* What a thread knows to be over in other threads, through fences and atomics.
 *
 * Vector clocks would be copied at every lock and every atomic, in time that grows with the grid.
 * Here a join is one new node of a graph, and the cost is paid only by a question, which searches
 * from the newest facts back and usually ends at once. */
#pragma once

#include <glib.h>

/* NULL is knowing nothing. */
typedef struct Knowledge Knowledge;
typedef struct KnowledgeStore KnowledgeStore;

typedef enum { GROUP_THREAD, GROUP_WARP, GROUP_BLOCK } Group;

/* All that a group, named by its first thread, did before `clock`. */
typedef struct {
    guint32 first_thread;
    Group group;
    gboolean within_block; /* only threads of the same block may rely on it */
    guint64 clock;
} Fact;

KnowledgeStore *knowledge_store_new(void);
void knowledge_store_free(KnowledgeStore *store);

Knowledge *knowledge_add(KnowledgeStore *store, Knowledge *known, Fact fact);
Knowledge *knowledge_join(KnowledgeStore *store, Knowledge *older, Knowledge *newer);

/* Whether it holds any of the facts, or a later one about the same group. A store that is full has
 * dropped some, and then says yes: silence is better than a false alarm. */
gboolean knowledge_covers(KnowledgeStore *store, Knowledge *known, const Fact *facts,
                          guint n_facts);
