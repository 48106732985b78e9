/* Which accesses of other threads a thread knows to be finished, through fences and atomics.
 *
 * Vector clocks would be copied at every lock and every atomic, in time that grows with the grid.
 * Here a join is one new node of a graph, and the cost is paid only by a question, which searches
 * from the newest facts back and usually ends at once.
 *
 * The store keeps only its newest nodes. It notices when a question needed an older one, and the
 * launch can then be checked again with a larger store. */
#pragma once

#include <glib.h>

/* A node of the graph. 0 means that nothing is known. */
typedef guint64 Knowledge;
typedef struct KnowledgeStore KnowledgeStore;

typedef enum { GROUP_THREAD, GROUP_WARP, GROUP_BLOCK, GROUP_TIMELINE } Group;

/* All that a group, named by its first thread, did before `clock`. For a timeline (see
 * in-flight.h), `first_thread` is its number, and its first `clock` steps are over. */
typedef struct {
    guint32 first_thread;
    Group group;
    guint64 clock;
} Fact;

enum { KNOWLEDGE_NODE_BYTES = 32 };

/* `n_nodes` is a power of two. */
KnowledgeStore *knowledge_store_new(gsize n_nodes);
void knowledge_store_free(KnowledgeStore *store);

Knowledge knowledge_add(KnowledgeStore *store, Knowledge known, Fact fact);
Knowledge knowledge_join(KnowledgeStore *store, Knowledge older, Knowledge newer);

typedef enum { ANSWER_NO, ANSWER_YES, ANSWER_FORGOTTEN } Answer;

/* The store keeps this many searches. A question continues search `which` from where it stopped,
 * if the question is about the same pair. The last search visits nodes strictly from the newest
 * back, which suits a pipeline: there every fact is recent, but each path leads through all of the
 * past. */
enum { KNOWLEDGE_SEARCHES = 5, SEARCH_NEWEST_FIRST = KNOWLEDGE_SEARCHES - 1 };

/* Whether either of a pair holds any of the facts, or a later one about the same group. */
Answer knowledge_covers(KnowledgeStore *store, guint which, const Knowledge pair[2],
                        const Fact *facts, guint n_facts);
