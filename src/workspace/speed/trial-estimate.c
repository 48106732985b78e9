/* A member of a group runs in full only if the time of a later one can depend on what it writes. */
#include "workspace/speed/trial-estimate.h"

#include "base/interrupt.h"
#include "device/estimate.h"
#include "probe/workload.h"
#include "workspace/code/typed-code.h"
#include "workspace/core/settings.h"

/* Instructions, counted once for a warp. */
static const double most_counted = 1 << 23, most_checked = 1 << 27;

typedef struct {
    Trial *trial;
    const GpuModel *model;
    LaunchOptions options;
    guint n_run;                /* the first members, which have run in full */
    GHashTable *data_dependent; /* the kernels whose estimates have said so */
} Estimator;

static gboolean require_no_finding(const Workspace *workspace, const PreparedLaunch *prepared,
                                   const LaunchResult *result, GError **error)
{
    g_autofree char *finding = describe_first_finding(workspace, result);
    return finding == NULL ||
           fail(error, ERROR_INPUT,
                "%s has a mistake (%s), so it has no estimate; launch it to see more",
                prepared->kernel->name, finding);
}

static gboolean run_members_before(Estimator *self, guint index, GError **error)
{
    for (; self->n_run < index; self->n_run++) {
        g_autoptr(PreparedLaunch) prepared = trial_prepare(self->trial, self->n_run, error);
        const LaunchResult *result =
            prepared != NULL ? trial_launch(self->trial, prepared, &self->options, error) : NULL;
        if (result == NULL || !require_no_finding(self->trial->workspace, prepared, result, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean has_subscript(const Expr *expr)
{
    gboolean found = expr->kind == EXPR_INDEX;
    for (guint i = 0; !found && expr->parts != NULL && i < expr->parts->len; i++)
        found = has_subscript(expr_part(expr, i));
    return found;
}

static gboolean estimate_prepared(const Estimator *self, const PreparedLaunch *prepared,
                                  Estimate *estimate, GError **error)
{
    Workspace *workspace = self->trial->workspace;
    estimate_clear(estimate);
    *estimate = (Estimate){.member = member_of_launch(prepared)};
    g_autoptr(LaunchResult) sampled =
        device_estimate(workspace->device, prepared->module, &prepared->launch, &self->options,
                        self->model, estimate, error);
    if (sampled == NULL || !require_no_finding(workspace, prepared, sampled, error))
        return FALSE;
    for (guint i = 0; i < estimate->lines->len; i++) {
        LineCost *line = &g_array_index(estimate->lines, LineCost, i);
        line->place = typed_origin(workspace, line->place);
    }
    for (guint i = 0; i < estimate->n_suggestions; i++)
        estimate->suggestions[i].place = typed_origin(workspace, estimate->suggestions[i].place);
    return TRUE;
}

static PreparedLaunch *estimate_member(Estimator *self, guint index, Estimate *estimate,
                                       GError **error)
{
    const LaunchSyntax *syntax = self->trial->launches->pdata[index];
    if ((has_subscript(syntax->configuration) || has_subscript(syntax->arguments)) &&
        !run_members_before(self, index, error))
        return NULL;
    g_autoptr(PreparedLaunch) prepared = trial_prepare(self->trial, index, error);
    if (prepared == NULL)
        return NULL;
    if (self->n_run < index && !g_hash_table_contains(self->data_dependent, prepared->kernel) &&
        estimate_prepared(self, prepared, estimate, NULL) && !estimate->depends_on_data)
        return g_steal_pointer(&prepared);
    if (!interrupt_check(error) || !run_members_before(self, index, error) ||
        !estimate_prepared(self, prepared, estimate, error))
        return NULL;
    if (estimate->depends_on_data)
        g_hash_table_add(self->data_dependent, (gpointer)prepared->kernel);
    return g_steal_pointer(&prepared);
}

static gboolean count_member(const Estimator *self, const PreparedLaunch *prepared,
                             const Estimate *estimate, Counting counting, TrialEstimate *result,
                             GError **error)
{
    Workspace *workspace = self->trial->workspace;
    double affordable = most_counted * sample_share(self->options.group_size);
    double blocks = (double)dim3_volume(prepared->launch.grid);
    if (counting == COUNT_SAMPLE && estimate->instructions > affordable)
        blocks = MAX(blocks * affordable / 2 / estimate->instructions, 1);
    g_auto(WorkloadProbe) probe = workload_probe((guint64)blocks);
    g_autoptr(LaunchResult) counted =
        device_replay(workspace->device, prepared->module, &prepared->launch, &self->options,
                      &probe.probe, error);
    if (counted == NULL)
        return FALSE;
    launch_result_rewind(counted);
    if (!require_no_finding(workspace, prepared, counted, error))
        return FALSE;
    for (guint i = 0; i < counted->profile->lines->len; i++) {
        LineCounters *line = &g_array_index(counted->profile->lines, LineCounters, i);
        line->place = typed_origin(workspace, line->place);
    }
    for (guint i = 0; i < counted->changes->len; i++)
        g_hash_table_add(result->written, ((const Change *)counted->changes->pdata[i])->array);
    result->is_sampled |= probe.workload.sampled;
    if (result->profile == NULL)
        result->profile = g_steal_pointer(&counted->profile);
    else
        profile_merge(result->profile, counted->profile);
    return TRUE;
}

static gboolean estimate_members(Estimator *self, Counting counting, TrialEstimate *result,
                                 GError **error)
{
    for (guint i = 0; i < result->estimates->len; i++) {
        Estimate *estimate = &g_array_index(result->estimates, Estimate, i);
        g_autoptr(PreparedLaunch) prepared = estimate_member(self, i, estimate, error);
        if (prepared == NULL || (counting != COUNT_NOTHING &&
                                 !count_member(self, prepared, estimate, counting, result, error)))
            return FALSE;
        result->file = typed_origin(self->trial->workspace, prepared->kernel->place).file;
        for (guint k = 0; k < prepared->passed->len; k++)
            if (!g_ptr_array_find(result->arrays, prepared->passed->pdata[k], NULL))
                g_ptr_array_add(result->arrays, array_ref(prepared->passed->pdata[k]));
    }
    return TRUE;
}

/* A model that nobody has compared with its GPU gets the error of the default one. */
gboolean label_model(const GpuModel *model, ModelLabel *label, GError **error)
{
    g_autoptr(GpuModel) usual = model->typical_error == 0 ? gpu_model_open(NULL, error) : NULL;
    *label = (ModelLabel){model->name, model->device.name,
                          (usual != NULL ? usual : model)->typical_error, model->typical_error > 0};
    return model->typical_error > 0 || usual != NULL;
}

gboolean estimate_trial(Trial *trial, const GpuModel *model, Counting counting,
                        TrialEstimate *result, GError **error)
{
    guint count = trial->launches->len;
    *result = (TrialEstimate){.estimates = g_array_new(FALSE, TRUE, sizeof(Estimate)),
                              .arrays = g_ptr_array_new_with_free_func((GDestroyNotify)array_unref),
                              .written = g_hash_table_new(NULL, NULL)};
    g_array_set_clear_func(result->estimates, (GDestroyNotify)estimate_clear);
    g_array_set_size(result->estimates, count);
    result->event.launches = (const Estimate *)result->estimates->data;
    result->event.n_launches = count;
    g_autoptr(GHashTable) data_dependent = g_hash_table_new(NULL, NULL);
    Estimator self = {trial,
                      model,
                      {.other_side = TRUE,
                       .budget = settings_launch_options(trial->workspace).budget,
                       .group_size = count},
                      .n_run = trial->cursor != NULL ? count : 0,
                      .data_dependent = data_dependent};
    gboolean is_done = label_model(model, &result->event.model, error) &&
                       estimate_members(&self, counting, result, error);
    trial_undo(trial);
    return is_done;
}

gboolean estimate_text(Workspace *workspace, const char *text, Place place, Counting counting,
                       TrialEstimate *result, GError **error)
{
    const GpuModel *model = settings_model(workspace, error);
    g_auto(Trial) trial = {0};
    return model != NULL && trial_begin(&trial, workspace, text, place, error) &&
           estimate_trial(&trial, model, counting, result, error);
}

void trial_estimate_clear(TrialEstimate *result)
{
    g_clear_pointer(&result->estimates, g_array_unref);
    g_clear_pointer(&result->arrays, g_ptr_array_unref);
    g_clear_pointer(&result->written, g_hash_table_unref);
    g_clear_pointer(&result->profile, profile_free);
}

gboolean is_too_large_to_check(const TrialEstimate *result)
{
    double instructions = 0;
    for (guint i = 0; i < result->event.n_launches; i++)
        instructions += result->event.launches[i].instructions;
    return instructions > most_checked;
}
