#include "runtime/core/pools.h"

/* An H200 reserves this much at a time. */
enum { CHUNK_BYTES = 32 << 20 };

Pool *pool_new(Runtime *runtime, Context *context)
{
    Pool *pool = g_new(Pool, 1);
    *pool = (Pool){context, context_bit(context), .reuse_policies = {TRUE, TRUE, TRUE}};
    g_hash_table_add(runtime->pools, pool);
    return pool;
}

void pool_destroy(Runtime *runtime, Pool *pool)
{
    g_hash_table_remove(runtime->pools, pool);
    if (pool->context->current_pool == pool)
        pool->context->current_pool = NULL;
}

Pool *pool_find(Call *call, const void *handle)
{
    Pool *pool = g_hash_table_lookup(call->runtime->pools, handle);
    if (pool == NULL)
        call_refuse(call, CALL_INVALID_VALUE, "the pool was never created, or has been destroyed");
    return pool;
}

Pool *pool_default(Runtime *runtime, Context *context)
{
    if (context->default_pool == NULL)
        context->default_pool = pool_new(runtime, context);
    return context->default_pool;
}

Pool *pool_current(Runtime *runtime, Context *context)
{
    return context->current_pool != NULL ? context->current_pool : pool_default(runtime, context);
}

Pool *pool_of_graphs(Runtime *runtime, Context *context)
{
    if (context->graph_pool == NULL) {
        context->graph_pool = pool_new(runtime, context);
        context->graph_pool->release_threshold = G_MAXUINT64;
    }
    return context->graph_pool;
}

static guint64 in_chunks(guint64 bytes)
{
    return (bytes + CHUNK_BYTES - 1) / CHUNK_BYTES * CHUNK_BYTES;
}

gboolean pool_has_room(const Pool *pool, gsize bytes)
{
    return pool->most_bytes == 0 || bytes <= in_chunks(pool->most_bytes) - pool->used.now;
}

static void set_figure(PoolFigure *figure, guint64 bytes)
{
    *figure = (PoolFigure){bytes, MAX(figure->most, bytes)};
}

void pool_take(Pool *pool, gsize bytes)
{
    set_figure(&pool->used, pool->used.now + bytes);
    set_figure(&pool->reserved, MAX(pool->reserved.now, in_chunks(pool->used.now)));
}

void pool_give_back(Pool *pool, gsize bytes)
{
    pool->used.now -= bytes;
}

void pool_trim(Pool *pool, guint64 kept_bytes)
{
    pool->reserved.now = in_chunks(MAX(pool->used.now, MIN(kept_bytes, pool->reserved.now)));
}

static void trim_to_threshold(gpointer pool, gpointer unused G_GNUC_UNUSED,
                              gpointer data G_GNUC_UNUSED)
{
    pool_trim(pool, ((const Pool *)pool)->release_threshold);
}

void pools_note_synchronise(Runtime *runtime)
{
    g_hash_table_foreach(runtime->pools, trim_to_threshold, NULL);
}
