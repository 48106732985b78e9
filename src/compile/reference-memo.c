#include "compile/reference-memo.h"

enum { LARGEST_CALL_BYTES = 4 << 20, MOST_BYTES = 32 << 20 };

static GHashTable *results;
static gsize bytes_kept;

void reference_memo_enable(void)
{
    results = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                    (GDestroyNotify)g_variant_unref);
}

gboolean reference_memo_takes(gsize bytes)
{
    return results != NULL && bytes <= LARGEST_CALL_BYTES;
}

GVariant *reference_memo_recall(GBytes *call)
{
    return g_hash_table_lookup(results, call);
}

void reference_memo_keep(GBytes *call, GVariant *result)
{
    g_autoptr(GVariant) own = g_variant_ref_sink(result);
    gsize bytes = g_bytes_get_size(call) + g_variant_get_size(own);
    if (bytes_kept + bytes > MOST_BYTES)
        return;
    bytes_kept += bytes;
    g_hash_table_insert(results, g_bytes_ref(call), g_steal_pointer(&own));
}
