#include "races/knowledge.h"

#include <string.h>

/* A fact on top of `older`, or else the join of `older` and `newer`. */
typedef struct {
    Knowledge older, newer;
    guint64 subject, clock; /* a clock of 0 says nothing */
} Node;

G_STATIC_ASSERT(sizeof(Node) == KNOWLEDGE_NODE_BYTES);

typedef struct {
    Knowledge pair[2];
    guint32 stamp;
    GArray *stamps;  /* for each node: the last search that came to it */
    GArray *pending; /* a stack, or a heap with the newest node on top */
    gboolean is_heap;
    GHashTable *latest; /* subject -> its greatest clock so far */
} Search;

/* The greatest clocks of the facts about a warp and its threads, or about a block. */
typedef struct {
    guint64 made, forgotten;
} ClockBounds;

struct KnowledgeStore {
    GArray *nodes; /* a ring: node n is at n % capacity */
    gsize capacity;
    Knowledge newest, last_join;
    GHashTable *clock_bounds;
    struct {
        guint64 key;
        ClockBounds *bounds;
    } recent[2];
    Search searches[KNOWLEDGE_SEARCHES];
};

KnowledgeStore *knowledge_store_new(gsize n_nodes)
{
    KnowledgeStore *store = g_new0(KnowledgeStore, 1);
    store->capacity = n_nodes;
    return store;
}

/* Most launches never need a node. */
static void prepare(KnowledgeStore *store)
{
    store->nodes = g_array_new(FALSE, TRUE, sizeof(Node));
    store->clock_bounds = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < KNOWLEDGE_SEARCHES; i++)
        store->searches[i] = (Search){.stamps = g_array_new(FALSE, TRUE, sizeof(guint32)),
                                      .pending = g_array_new(FALSE, FALSE, sizeof(Knowledge)),
                                      .is_heap = i == SEARCH_NEWEST_FIRST,
                                      .latest = g_hash_table_new(NULL, NULL)};
}

void knowledge_store_free(KnowledgeStore *store)
{
    for (guint i = 0; store->nodes != NULL && i < KNOWLEDGE_SEARCHES; i++) {
        g_array_unref(store->searches[i].stamps);
        g_array_unref(store->searches[i].pending);
        g_hash_table_unref(store->searches[i].latest);
    }
    g_clear_pointer(&store->nodes, g_array_unref);
    g_clear_pointer(&store->clock_bounds, g_hash_table_unref);
    g_free(store);
}

static guint64 subject_of(Fact fact)
{
    return (guint64)fact.first_thread * 4 + fact.group;
}

/* The lanes of a warp come one after another, so the last answer is kept for each use. */
static ClockBounds *clock_bounds_of(KnowledgeStore *store, guint64 subject, gboolean is_forgetting)
{
    guint64 key = subject / 4 / 32 * 4 + MAX(subject % 4, GROUP_WARP);
    if (store->recent[is_forgetting].key != key) {
        ClockBounds *bounds = g_hash_table_lookup(store->clock_bounds, GSIZE_TO_POINTER(key));
        if (bounds == NULL) {
            bounds = g_new0(ClockBounds, 1);
            g_hash_table_insert(store->clock_bounds, GSIZE_TO_POINTER(key), bounds);
        }
        store->recent[is_forgetting].key = key;
        store->recent[is_forgetting].bounds = bounds;
    }
    return store->recent[is_forgetting].bounds;
}

static guint slot_of(const KnowledgeStore *store, Knowledge known)
{
    return (guint)((known - 1) & (store->capacity - 1));
}

static const Node *node_of(const KnowledgeStore *store, Knowledge known)
{
    static const Node nothing;
    return known == 0 || store->newest - known >= store->capacity
               ? &nothing
               : &g_array_index(store->nodes, Node, slot_of(store, known));
}

static Knowledge make(KnowledgeStore *store, Node node)
{
    if (store->nodes == NULL)
        prepare(store);
    guint slot = slot_of(store, ++store->newest);
    if (slot == store->nodes->len)
        g_array_set_size(store->nodes, MIN(2 * slot + 64, store->capacity));
    Node *place = &g_array_index(store->nodes, Node, slot);
    if (place->clock != 0) {
        ClockBounds *bounds = clock_bounds_of(store, place->subject, TRUE);
        bounds->forgotten = MAX(bounds->forgotten, place->clock);
    }
    *place = node;
    return store->newest;
}

Knowledge knowledge_add(KnowledgeStore *store, Knowledge known, Fact fact)
{
    if (fact.clock == 0)
        return known;
    Knowledge added = make(store, (Node){known, 0, subject_of(fact), fact.clock});
    ClockBounds *bounds = clock_bounds_of(store, subject_of(fact), FALSE);
    bounds->made = MAX(bounds->made, fact.clock);
    return added;
}

Knowledge knowledge_join(KnowledgeStore *store, Knowledge older, Knowledge newer)
{
    if (newer == 0 || newer == older || node_of(store, older)->newer == newer)
        return older;
    if (older == 0 || node_of(store, newer)->older == older)
        return newer;
    /* The lanes of a warp mostly make the same join. */
    const Node *last = node_of(store, store->last_join);
    if (last->older != older || last->newer != newer)
        store->last_join = make(store, (Node){older, newer, 0, 0});
    return store->last_join;
}

static void schedule(Search *search, Knowledge known)
{
    if (known == 0)
        return;
    guint at = search->pending->len;
    Knowledge *pending = (Knowledge *)g_array_append_val(search->pending, known)->data;
    for (; search->is_heap && at > 0 && pending[(at - 1) / 2] < known; at = (at - 1) / 2)
        pending[at] = pending[(at - 1) / 2];
    pending[at] = known;
}

static Knowledge take_next(Search *search)
{
    Knowledge *pending = (Knowledge *)search->pending->data;
    guint count = search->pending->len - 1, at = 0;
    Knowledge last = pending[count], next = search->is_heap ? pending[0] : last;
    for (guint child; search->is_heap && (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && pending[child + 1] > pending[child];
        if (pending[child] <= last)
            break;
        pending[at] = pending[child];
    }
    if (search->is_heap)
        pending[at] = last;
    g_array_set_size(search->pending, count);
    return next;
}

static guint64 latest_clock(const Search *search, guint64 subject)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(search->latest, GSIZE_TO_POINTER(subject)));
}

/* NULL if the search has been there, or the node is forgotten. */
static const Node *visit_next(const KnowledgeStore *store, Search *search)
{
    Knowledge known = take_next(search);
    guint32 *stamp = &g_array_index(search->stamps, guint32, slot_of(store, known));
    if (store->newest - known >= store->capacity || *stamp == search->stamp)
        return NULL;
    *stamp = search->stamp;
    const Node *node = node_of(store, known);
    schedule(search, node->older);
    schedule(search, node->newer);
    if (node->clock != 0 && node->clock > latest_clock(search, node->subject))
        g_hash_table_insert(search->latest, GSIZE_TO_POINTER(node->subject),
                            GSIZE_TO_POINTER(node->clock));
    return node;
}

static void start_search(Search *search, const Knowledge pair[2])
{
    memcpy(search->pair, pair, sizeof search->pair);
    if (++search->stamp == 0) {
        memset(search->stamps->data, 0, search->stamps->len * sizeof(guint32));
        search->stamp = 1;
    }
    g_hash_table_remove_all(search->latest);
    g_array_set_size(search->pending, 0);
    schedule(search, pair[0]);
    schedule(search, pair[1]);
}

static gboolean finds(KnowledgeStore *store, Search *search, const Fact *facts, guint n_facts)
{
    if (search->stamps->len < store->nodes->len)
        g_array_set_size(search->stamps, store->nodes->len);
    for (guint i = 0; i < n_facts; i++)
        if (latest_clock(search, subject_of(facts[i])) >= facts[i].clock)
            return TRUE;
    while (search->pending->len > 0) {
        const Node *node = visit_next(store, search);
        for (guint i = 0; node != NULL && i < n_facts; i++)
            if (node->subject == subject_of(facts[i]) && node->clock >= facts[i].clock)
                return TRUE;
    }
    return FALSE;
}

/* A node is older than all that lead to it, so a fact that is still kept can still be found. */
Answer knowledge_covers(KnowledgeStore *store, guint which, const Knowledge pair[2],
                        const Fact *facts, guint n_facts)
{
    gboolean exists = FALSE, may_be_forgotten = FALSE;
    for (guint i = 0; (pair[0] != 0 || pair[1] != 0) && i < n_facts; i++) {
        const ClockBounds *bounds = clock_bounds_of(store, subject_of(facts[i]), FALSE);
        exists |= bounds->made >= facts[i].clock;
        may_be_forgotten |= bounds->forgotten >= facts[i].clock;
    }
    if (!exists)
        return ANSWER_NO;
    Search *search = &store->searches[which];
    if (memcmp(search->pair, pair, sizeof search->pair) != 0)
        start_search(search, pair);
    if (finds(store, search, facts, n_facts))
        return ANSWER_YES;
    return may_be_forgotten ? ANSWER_FORGOTTEN : ANSWER_NO;
}
