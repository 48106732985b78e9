#include "runtime/core/lineage.h"

typedef struct {
    const char *file;
    const Context *context;
    gint64 line;
    guint64 bytes;
} Source;

struct Lineages {
    GHashTable *vacant; /* by the GBytes of a Source: a GTree of Lineage, by first address */
};

Lineages *lineages_new(void)
{
    Lineages *lineages = g_new(Lineages, 1);
    lineages->vacant =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    return lineages;
}

static GTree *find_vacant(Lineages *lineages, const Allocation *allocation)
{
    Source source = {allocation->made.file, allocation->context, allocation->made.line,
                     allocation->bytes};
    g_autoptr(GBytes) key = g_bytes_new(&source, sizeof source);
    GTree *vacant = g_hash_table_lookup(lineages->vacant, key);
    if (vacant == NULL) {
        vacant = g_tree_new_with_data(compare_addresses, NULL);
        g_hash_table_insert(lineages->vacant, g_steal_pointer(&key), vacant);
    }
    return vacant;
}

/* It takes the oldest, so the order in which the program frees does not matter. */
void lineage_enter(Runtime *runtime, Allocation *allocation)
{
    GTree *vacant = find_vacant(runtime->lineages, allocation);
    GTreeNode *oldest = g_tree_node_first(vacant);
    if (oldest != NULL) {
        allocation->lineage = g_tree_node_value(oldest);
        g_tree_remove(vacant, g_tree_node_key(oldest));
    } else {
        Lineage first = {allocation->address, .vacant = vacant};
        allocation->lineage = g_memdup2(&first, sizeof first);
    }
    allocation->lineage->live = allocation;
}

void lineage_leave(Allocation *allocation)
{
    Lineage *lineage = allocation->lineage;
    if (lineage == NULL || lineage->live != allocation)
        return;
    lineage->live = NULL;
    g_tree_insert(lineage->vacant, GSIZE_TO_POINTER(lineage->first_address), lineage);
}
