#include "lang/reduction.h"

#include <math.h>
#include <string.h>

#include "base/arena.h"
#include "base/interrupt.h"

enum { MOST_REMEMBERED = 1 << 18 };

typedef union {
    guint64 bits;
    gint64 integer;
    double real;
} Total;

/* The terms from the first index up to `next`, which is not included, have given `total`. */
typedef struct {
    Total total;
    gint64 next;
    guint n_words;
    guint64 key[]; /* the first index, and the value of each import */
} Partial;

/* A value from outside the range. Each term gets that of the element that it belongs to. */
typedef struct {
    Node *outside, *inside;
} Import;

/* What one element needs: the terms from `next` up to `end`, added to `partial`. */
typedef struct {
    Partial *partial;
    int element;
    gboolean restarts;
    gint64 next, end;
    int n_packed; /* its terms in the current chunk */
} Job;

struct Reduction {
    Node *counter, *term;
    GArray *imports;
    GHashTable *partials;
    Arena arena; /* of the partials */
    Partial *wanted, *latest;
};

static guint partial_hash(gconstpointer pointer)
{
    const Partial *partial = pointer;
    guint64 hash = 0;
    for (guint i = 0; i < partial->n_words; i++)
        hash = (hash ^ hash >> 32 ^ partial->key[i] ^ partial->key[i] >> 32) * 0x9e3779b97f4a7c15u;
    return (guint)(hash >> 32);
}

static gboolean partial_equal(gconstpointer a, gconstpointer b)
{
    const Partial *one = a, *other = b;
    return memcmp(one->key, other->key, one->n_words * sizeof *one->key) == 0;
}

static gsize partial_bytes(const Reduction *reduction)
{
    return sizeof(Partial) + (reduction->imports->len + 1) * sizeof(guint64);
}

static gboolean can_fail(const Node *node)
{
    gboolean divides = node->kind == NODE_OPERATOR && !element_is_floating(node->type) &&
                       (node->op == OPERATOR_DIVIDE || node->op == OPERATOR_REMAINDER);
    if (node->kind == NODE_ELEMENT || node->kind == NODE_REDUCTION ||
        (divides && node->inputs[1]->varies))
        return TRUE;
    for (int i = 0; i < node->n_inputs; i++)
        if (can_fail(node->inputs[i]))
            return TRUE;
    return FALSE;
}

/* Replaces the largest parts of *slot that do not use the counter with imports. A part that is not
 * always computed, such as an arm of ?:, stays inside if computing it could fail. */
static void import_parts(Reduction *reduction, Node **slot, gboolean is_guarded, GPtrArray *nodes)
{
    Node *node = *slot;
    if (!node->varies)
        return;
    if (!(node->counters & reduction->counter->counters) && !(is_guarded && can_fail(node))) {
        Import import = {node, node_new(NODE_SUPPLIED, node->type, node->place, nodes)};
        g_array_append_val(reduction->imports, import);
        *slot = import.inside;
        return;
    }
    for (int i = 0; i < node->n_inputs; i++)
        import_parts(reduction, &node->inputs[i],
                     is_guarded || (node->kind == NODE_CHOICE && i > 0), nodes);
    for (guint i = 0; node->reduction != NULL && i < node->reduction->imports->len; i++)
        import_parts(reduction, &g_array_index(node->reduction->imports, Import, i).outside, TRUE,
                     nodes);
}

void reduction_attach(Node *node, Node *counter, Node *term, GPtrArray *nodes)
{
    Reduction *reduction = node->reduction = g_new(Reduction, 1);
    *reduction = (Reduction){counter, term, g_array_new(FALSE, FALSE, sizeof(Import)),
                             g_hash_table_new(partial_hash, partial_equal)};
    node->counters |= term->counters & ~counter->counters;
    import_parts(reduction, &reduction->term, FALSE, nodes);
    node->varies |= reduction->imports->len > 0;
    reduction->wanted = g_malloc0(partial_bytes(reduction));
    reduction->wanted->n_words = reduction->imports->len + 1;
}

void reduction_free(Reduction *reduction)
{
    g_array_unref(reduction->imports);
    g_hash_table_unref(reduction->partials);
    arena_clear(&reduction->arena);
    g_free(reduction->wanted);
    g_free(reduction);
}

/* The result for an empty range. */
static Total identity(const Node *node)
{
    if (node->op == OPERATOR_ADD)
        return (Total){0};
    Total total = {.real = node->op == OPERATOR_MINIMUM ? INFINITY : -INFINITY};
    if (!element_is_floating(node->type))
        total.integer =
            scalar_to_integer(scalar_convert(scalar_from(ELEMENT_DOUBLE, &total), node->grain));
    return total;
}

static guint64 value_bits(const Node *node, int element)
{
    return scalar_from(node->type, node->values.bytes + (gsize)element * element_size(node->type))
        .bytes;
}

static Job plan_job(const Node *node, int element)
{
    Reduction *reduction = node->reduction;
    gint64 start = node->inputs[0]->values.longs[element];
    gint64 last = MIN(node->inputs[1]->values.longs[element], G_MAXINT64 - 1);
    Job job = {.element = element, .next = start, .end = last + 1, .restarts = TRUE};
    Partial *wanted = reduction->wanted;
    wanted->key[0] = (guint64)start;
    for (guint i = 0; i < reduction->imports->len; i++)
        wanted->key[i + 1] =
            value_bits(g_array_index(reduction->imports, Import, i).outside, element);
    job.partial = reduction->latest != NULL && partial_equal(reduction->latest, wanted)
                      ? reduction->latest
                      : g_hash_table_lookup(reduction->partials, wanted);
    if (job.partial == NULL) {
        job.partial = arena_copy(&reduction->arena, wanted, partial_bytes(reduction));
        g_hash_table_add(reduction->partials, job.partial);
    } else if (job.partial->next <= job.end) {
        job.next = job.partial->next;
        job.restarts = FALSE;
    }
    job.partial->next = job.end;
    reduction->latest = job.partial;
    return job;
}

static void repeat_value(Node *to, int first, int count, guint64 bits)
{
    gsize size = element_size(to->type);
    if (size == 8)
        for (int k = first; k < first + count; k++)
            to->values.bits[k] = bits;
    else
        for (int k = first; k < first + count; k++)
            if (size == 4)
                to->values.words[k] = (guint32)bits;
            else
                memcpy(to->values.bytes + (gsize)k * size, &bits, size);
}

/* Puts as many of the job's terms as fit into the chunk, which has `used` terms so far. */
static void pack_terms(Reduction *reduction, Job *job, int used)
{
    job->n_packed = (int)MIN((guint64)job->end - (guint64)job->next, (guint64)(CHUNK - used));
    for (int k = 0; k < job->n_packed; k++)
        reduction->counter->values.longs[used + k] = job->next + k;
    for (guint i = 0; job->n_packed > 0 && i < reduction->imports->len; i++)
        repeat_value(g_array_index(reduction->imports, Import, i).inside, used, job->n_packed,
                     job->partial->key[i + 1]);
    job->next += job->n_packed;
}

static Total add_terms(const Node *node, Total total, int first, int count)
{
    const Chunk *terms = &node->reduction->term->values;
    gboolean wants_least = node->op == OPERATOR_MINIMUM;
    for (int k = first; k < first + count; k++) {
        Total term = {terms->bits[k]};
        gboolean is_less = node->type == ELEMENT_DOUBLE  ? term.real < total.real
                           : node->type == ELEMENT_LLONG ? term.integer < total.integer
                                                         : term.bits < total.bits;
        if (node->op == OPERATOR_ADD && node->type == ELEMENT_DOUBLE)
            total.real += term.real;
        else if (node->op == OPERATOR_ADD)
            total.bits += term.bits;
        else if (is_less == wants_least && (node->type != ELEMENT_DOUBLE || !isnan(term.real)))
            total = term;
    }
    return total;
}

/* Jobs may share a partial result, so they are finished in the order in which they were planned. */
static gboolean run_jobs(Node *node, Job *jobs, int n_jobs, GError **error)
{
    Total empty = identity(node);
    gint32 wanted[CHUNK];
    for (int done = 0; done < n_jobs;) {
        int used = 0, packed = done;
        for (; packed < n_jobs && used < CHUNK; used += jobs[packed++].n_packed)
            pack_terms(node->reduction, &jobs[packed], used);
        want_first(wanted, (gsize)used);
        if (used > 0 &&
            !(node_run(node->reduction->term, 0, wanted, error) && interrupt_check(error)))
            return FALSE;
        used = 0;
        for (Job *job = jobs + done; job < jobs + packed; used += job++->n_packed) {
            Total *total = &job->partial->total;
            *total = add_terms(node, job->restarts ? empty : *total, used, job->n_packed);
            job->restarts = FALSE;
            node->values.bits[job->element] = total->bits;
            done += job->next == job->end;
        }
    }
    return TRUE;
}

gboolean reduction_run(Node *node, gsize first, const gint32 *wanted, GError **error)
{
    Reduction *reduction = node->reduction;
    gint32 has_terms[CHUNK], any = 0;
    for (int k = 0; k < CHUNK; k++) {
        has_terms[k] =
            wanted[k] && node->inputs[0]->values.longs[k] <= node->inputs[1]->values.longs[k];
        any |= has_terms[k];
    }
    for (guint i = 0; any && i < reduction->imports->len; i++)
        if (!node_run(g_array_index(reduction->imports, Import, i).outside, first, has_terms,
                      error))
            return FALSE;
    if (g_hash_table_size(reduction->partials) > MOST_REMEMBERED) {
        g_hash_table_remove_all(reduction->partials);
        arena_clear(&reduction->arena);
        reduction->latest = NULL;
    }
    Job jobs[CHUNK];
    int n_jobs = 0;
    repeat_value(node, 0, CHUNK, identity(node).bits);
    for (int k = 0; k < CHUNK; k++)
        if (has_terms[k])
            jobs[n_jobs++] = plan_job(node, k);
    return run_jobs(node, jobs, n_jobs, error);
}
