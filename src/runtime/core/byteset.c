#include "runtime/core/byteset.h"

enum { WORD_BITS = 64, CHUNK_WORDS = 512, CHUNK_BYTES = CHUNK_WORDS * WORD_BITS };

/* The bounds are rounded, so that threads seldom write them. */
enum { BOUNDS_STEP = 512 };

/* Its address marks every chunk that holds all of its bytes. */
static guint64 full_chunk;

static gsize count_chunks(const ByteSet *set)
{
    return (set->bytes + CHUNK_BYTES - 1) / CHUNK_BYTES;
}

static gsize start_of(const ByteSet *set)
{
    return set->bytes - set->from_start;
}

void byteset_clear(ByteSet *set)
{
    for (gsize i = start_of(set) / CHUNK_BYTES; i * CHUNK_BYTES < set->end; i++)
        if (set->chunks[i] != &full_chunk)
            g_free(set->chunks[i]);
    g_free(set->chunks);
    *set = (ByteSet){set->bytes};
}

/* What `*slot` holds, once this thread or another has filled it with zeros. */
static void *provide(void *slot, gsize bytes)
{
    void *found = __atomic_load_n((void **)slot, __ATOMIC_ACQUIRE);
    if (G_LIKELY(found != NULL))
        return found;
    void *made = g_malloc0(bytes);
    if (__atomic_compare_exchange_n((void **)slot, &found, made, FALSE, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE))
        return made;
    g_free(made);
    return found;
}

static gboolean add_to_chunk(guint64 *words, gsize start, gsize end)
{
    gboolean is_new = FALSE;
    for (gsize count; start < end; start += count) {
        count = MIN(end - start, WORD_BITS - start % WORD_BITS);
        guint64 *word = &words[start / WORD_BITS];
        guint64 bits = G_MAXUINT64 >> (WORD_BITS - count) << start % WORD_BITS;
        if ((bits & ~__atomic_load_n(word, __ATOMIC_RELAXED)) != 0) {
            __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
            is_new = TRUE;
        }
    }
    return is_new;
}

static void raise_to(gsize *value, gsize least)
{
    gsize found = __atomic_load_n(value, __ATOMIC_RELAXED);
    while (found < least && !__atomic_compare_exchange_n(value, &found, least, TRUE,
                                                         __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

gboolean byteset_add(ByteSet *set, gsize start, gsize count)
{
    guint64 **chunks = provide(&set->chunks, count_chunks(set) * sizeof *chunks);
    gsize chunk_words = MIN(set->bytes / WORD_BITS + 1, CHUNK_WORDS);
    gboolean is_new = FALSE;
    raise_to(&set->from_start, set->bytes - start / BOUNDS_STEP * BOUNDS_STEP);
    raise_to(&set->end, MIN(set->bytes, ((start + count) / BOUNDS_STEP + 1) * BOUNDS_STEP));
    for (gsize end = start + count; start < end; start += count) {
        guint64 **slot = &chunks[start / CHUNK_BYTES];
        gsize within = start % CHUNK_BYTES;
        count = MIN(end - start, CHUNK_BYTES - within);
        is_new |= count == CHUNK_BYTES &&
                  __atomic_compare_exchange_n(slot, &(guint64 *){NULL}, &full_chunk, FALSE,
                                              __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
        guint64 *words = provide(slot, chunk_words * sizeof *words);
        is_new |= words != &full_chunk && add_to_chunk(words, within, within + count);
    }
    return is_new;
}

static guint64 word_at(const guint64 *chunk, gsize at)
{
    return chunk == &full_chunk ? G_MAXUINT64 : chunk[at % CHUNK_BYTES / WORD_BITS];
}

gboolean byteset_has(const ByteSet *set, gsize at)
{
    const guint64 *chunk = set->chunks != NULL ? set->chunks[at / CHUNK_BYTES] : NULL;
    return chunk != NULL && (word_at(chunk, at) >> at % WORD_BITS & 1);
}

gsize byteset_run_length(const ByteSet *set, gsize at)
{
    gsize end = at;
    while (end < set->bytes && byteset_has(set, end))
        end += word_at(set->chunks[end / CHUNK_BYTES], end) == G_MAXUINT64
                   ? WORD_BITS - end % WORD_BITS
                   : 1;
    return end - at;
}

gboolean byteset_find_common(const ByteSet *a, const ByteSet *b, gsize *at)
{
    gsize end = MIN(a->end, b->end);
    *at = MAX(*at, MAX(start_of(a), start_of(b)));
    while (*at < end) {
        const guint64 *left = a->chunks[*at / CHUNK_BYTES], *right = b->chunks[*at / CHUNK_BYTES];
        if (left == NULL || right == NULL) {
            *at += CHUNK_BYTES - *at % CHUNK_BYTES;
            continue;
        }
        guint64 common = (word_at(left, *at) & word_at(right, *at)) >> *at % WORD_BITS;
        *at += common != 0 ? (gsize)__builtin_ctzll(common) : WORD_BITS - *at % WORD_BITS;
        if (common != 0)
            return TRUE;
    }
    return FALSE;
}
