#include "workspace/speed/versions.h"

#include <string.h>

#include "base/words.h"

enum { MOST_VERSIONS = 32 };

struct Versions {
    GPtrArray *all; /* Version */
    guint64 counters[COUNTER_COUNT];
};

static void version_free(Version *version)
{
    g_free(version->arrays);
    g_free(version->sizes);
    g_free(version->outputs);
    g_free(version);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Version, version_free)

Versions *versions_new(void)
{
    Versions *versions = g_new0(Versions, 1);
    versions->all = g_ptr_array_new_with_free_func((GDestroyNotify)version_free);
    return versions;
}

void versions_free(Versions *versions)
{
    g_ptr_array_unref(versions->all);
    g_free(versions);
}

/* `chosen` may be NULL, for all. */
static char *describe_arrays(const GPtrArray *arrays, GHashTable *chosen, gboolean has_names)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < arrays->len; i++) {
        const Array *array = arrays->pdata[i];
        if (chosen == NULL || g_hash_table_contains(chosen, array))
            g_ptr_array_add(texts,
                            g_strdup_printf("%s[%zu]", has_names ? array->name : "", array->count));
    }
    g_ptr_array_sort(texts, compare_names);
    g_ptr_array_add(texts, NULL);
    return g_strjoinv(" ", (char **)texts->pdata);
}

static Version *version_new(const TrialEstimate *estimate)
{
    const EstimateEvent *event = &estimate->event;
    const Estimate *longest = estimate_longest(event);
    Version *version = g_new0(Version, 1);
    ProfileSummary *summary = &version->summary;
    *version = (Version){.is_profiled = estimate->profile != NULL,
                         .point = {longest->member, event->n_launches, estimate->file},
                         .model = g_intern_string(event->model.name),
                         .arrays = describe_arrays(estimate->arrays, NULL, TRUE),
                         .sizes = describe_arrays(estimate->arrays, NULL, FALSE),
                         .outputs = describe_arrays(estimate->arrays, estimate->written, TRUE)};
    summary->member = event->launches[event->n_launches - 1].member;
    summary->member.seconds = version->point.member.seconds = estimate_seconds(event);
    summary->is_mostly_overhead = longest->bound == BOUND_LAUNCH;
    for (const Estimate *each = event->launches; each < event->launches + event->n_launches;
         each++) {
        summary->spilled_bytes = MAX(summary->spilled_bytes, each->spilled_bytes);
        version->point.dram_bytes += each->dram_bytes;
        for (Precision precision = 0; precision < PRECISION_COUNT; precision++)
            version->point.flops[precision] += each->flops[precision];
    }
    if (estimate->profile != NULL)
        memcpy(summary->totals, estimate->profile->totals, sizeof summary->totals);
    return version;
}

static gboolean is_same_launch(const Version *one, const Version *other)
{
    const GroupMember *a = &one->point.member, *b = &other->point.member;
    return one->model == other->model && a->kernel == b->kernel && a->seconds == b->seconds &&
           memcmp(&a->grid, &b->grid, sizeof a->grid) == 0 &&
           memcmp(&a->block, &b->block, sizeof a->block) == 0 &&
           one->point.file == other->point.file && g_str_equal(one->arrays, other->arrays);
}

const Version *add_version(Workspace *workspace, const TrialEstimate *estimate)
{
    GPtrArray *all = workspace->versions->all;
    Version *version = version_new(estimate);
    for (guint i = all->len; i-- > 0;) {
        const Version *earlier = all->pdata[i];
        if (!is_same_launch(earlier, version))
            continue;
        if (version->is_profiled) {
            g_ptr_array_remove_index(all, i);
        } else {
            version_free(version);
            version = g_ptr_array_steal_index(all, i);
        }
    }
    if (all->len == MOST_VERSIONS)
        g_ptr_array_remove_index(all, 0);
    g_ptr_array_add(all, version);
    return version;
}

/* One version of a sum may make its additions with atomics, and another without. */
static gboolean only_moves_data(const guint64 *totals)
{
    return totals[COUNTER_FLOPS] + totals[COUNTER_GLOBAL_ATOMIC_REQUESTS] +
               totals[COUNTER_SHARED_ATOMIC_REQUESTS] ==
           0;
}

static gboolean is_same_job(const Version *one, const Version *other)
{
    if (one->summary.member.kernel == other->summary.member.kernel)
        return g_str_equal(one->sizes, other->sizes);
    return one->outputs[0] != '\0' && g_str_equal(one->arrays, other->arrays) &&
           g_str_equal(one->outputs, other->outputs) &&
           only_moves_data(one->summary.totals) == only_moves_data(other->summary.totals);
}

gboolean find_related_profile(const Workspace *workspace, const TrialEstimate *estimate,
                              ProfileSummary *summary)
{
    g_autoptr(Version) now = version_new(estimate);
    const GPtrArray *all = workspace->versions->all;
    for (guint i = all->len; i-- > 0;) {
        const Version *earlier = all->pdata[i];
        if (earlier->is_profiled && earlier->model == now->model && is_same_job(earlier, now)) {
            *summary = earlier->summary;
            return TRUE;
        }
    }
    return FALSE;
}

const GPtrArray *all_versions(const Workspace *workspace)
{
    return workspace->versions->all;
}

void forget_versions(Workspace *workspace)
{
    g_ptr_array_set_size(workspace->versions->all, 0);
}

void publish_counters(Workspace *workspace, const guint64 *totals)
{
    Versions *versions = workspace->versions;
    memcpy(versions->counters, totals, sizeof versions->counters);
    workspace->scope->counters = versions->counters;
}
