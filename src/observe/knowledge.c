#include "observe/knowledge.h"

#include "base/arena.h"

enum { MAX_NODES = 1 << 23 };

struct Knowledge {
    Knowledge *older, *newer;
    guint64 subject, clock; /* a clock of 0 says nothing */
    guint64 search;         /* the last that came here */
};

struct KnowledgeStore {
    Arena arena;
    guint n_nodes;
    Knowledge *last_join;

    /* The search from `root`, which goes on from where the last question left it. */
    Knowledge *root;
    guint64 search;
    GPtrArray *pending;
    GHashTable *latest; /* subject -> the Knowledge with its greatest clock so far */
};

KnowledgeStore *knowledge_store_new(void)
{
    KnowledgeStore *store = g_new0(KnowledgeStore, 1);
    store->pending = g_ptr_array_new();
    store->latest = g_hash_table_new(NULL, NULL);
    return store;
}

void knowledge_store_free(KnowledgeStore *store)
{
    arena_clear(&store->arena);
    g_ptr_array_unref(store->pending);
    g_hash_table_unref(store->latest);
    g_free(store);
}

static guint64 subject_of(Fact fact)
{
    return (guint64)fact.first_thread * 8 + (guint64)fact.group * 2 + (guint64)fact.within_block;
}

static Knowledge *make(KnowledgeStore *store, Knowledge node)
{
    if (store->n_nodes == MAX_NODES)
        return node.older;
    store->n_nodes++;
    return arena_copy(&store->arena, &node, sizeof node);
}

Knowledge *knowledge_add(KnowledgeStore *store, Knowledge *known, Fact fact)
{
    return fact.clock == 0 ? known
                           : make(store, (Knowledge){known, NULL, subject_of(fact), fact.clock, 0});
}

Knowledge *knowledge_join(KnowledgeStore *store, Knowledge *older, Knowledge *newer)
{
    if (newer == NULL || newer == older || (older != NULL && older->newer == newer))
        return older;
    if (older == NULL || newer->older == older)
        return newer;
    /* The lanes of a warp mostly make the same join. */
    if (store->last_join == NULL || store->last_join->older != older ||
        store->last_join->newer != newer)
        store->last_join = make(store, (Knowledge){older, newer, 0, 0, 0});
    return store->last_join;
}

static void schedule(KnowledgeStore *store, Knowledge *node)
{
    if (node != NULL && node->search != store->search)
        g_ptr_array_add(store->pending, node);
}

static gboolean node_covers(const Knowledge *node, Fact fact)
{
    return node != NULL && node->subject == subject_of(fact) && node->clock >= fact.clock;
}

static void visit(KnowledgeStore *store, Knowledge *node)
{
    node->search = store->search;
    schedule(store, node->older);
    schedule(store, node->newer);
    const Knowledge *latest = g_hash_table_lookup(store->latest, GSIZE_TO_POINTER(node->subject));
    if (node->clock > (latest != NULL ? latest->clock : 0))
        g_hash_table_insert(store->latest, GSIZE_TO_POINTER(node->subject), node);
}

gboolean knowledge_covers(KnowledgeStore *store, Knowledge *known, const Fact *facts, guint n_facts)
{
    if (store->n_nodes == MAX_NODES)
        return TRUE;
    if (known != store->root) {
        store->root = known;
        store->search++;
        g_hash_table_remove_all(store->latest);
        g_ptr_array_set_size(store->pending, 0);
        schedule(store, known);
    }
    for (guint i = 0; i < n_facts; i++)
        if (node_covers(g_hash_table_lookup(store->latest, GSIZE_TO_POINTER(subject_of(facts[i]))),
                        facts[i]))
            return TRUE;
    while (store->pending->len > 0) {
        Knowledge *node = g_ptr_array_steal_index(store->pending, store->pending->len - 1);
        if (node->search == store->search)
            continue;
        visit(store, node);
        for (guint i = 0; i < n_facts; i++)
            if (node_covers(node, facts[i]))
                return TRUE;
    }
    return FALSE;
}
