/* `sweep`: one launch at many block sizes, grid sizes or values of a variable. */
#include <string.h>

#include "base/interrupt.h"
#include "device/occupancy.h"
#include "workspace/code/prepared-launch.h"
#include "workspace/compare/computation.h"
#include "workspace/compare/reference.h"
#include "workspace/compare/stale.h"
#include "workspace/compare/tolerance.h"
#include "workspace/core/settings.h"
#include "workspace/launch/last-launch.h"
#include "workspace/pictures/save.h"
#include "workspace/speed/trial-estimate.h"

typedef enum { SUBJECT_BLOCK, SUBJECT_GRID, SUBJECT_VARIABLE } SweepSubject;

typedef struct {
    Trial trial;
    SweepSubject subject;
    Variable *variable;
    gboolean keeps_grid;
    gint64 value;          /* of the row that is being measured */
    const GpuModel *model; /* NULL on a GPU */
    GPtrArray *expected;   /* Array: the results of the original launch; NULL if it fails */
    GPtrArray *members;    /* PreparedLaunch: that launch */
    GPtrArray *altered;    /* Array: copies of those whose leftovers were replaced for the rows */
} Sweep;

static void sweep_clear(Sweep *sweep)
{
    if (sweep->altered->len > 0)
        trial_undo(&sweep->trial);
    for (guint i = 0; i < sweep->altered->len; i++) {
        const Array *original = sweep->altered->pdata[i];
        array_assign(workspace_array(sweep->trial.workspace, original->name), original);
    }
    trial_clear(&sweep->trial);
    g_ptr_array_unref(sweep->altered);
    g_ptr_array_unref(sweep->members);
    g_clear_pointer(&sweep->expected, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sweep, sweep_clear)

static gboolean read_value(const Scope *scope, Scanner *scanner, gint64 least, gint64 *value,
                           GError **error)
{
    g_autoptr(Expr) expr = parse_expression(scanner, error);
    return expr != NULL &&
           evaluate_integer(scope, expr, "a value of a sweep", least, G_MAXINT, value, error);
}

/* values: range {"," range}
 * range:  expression [".." expression ["step" expression]] */
static GArray *read_values(const Scope *scope, Scanner *scanner, gint64 least, GError **error)
{
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(gint64));
    do {
        gint64 value, last, step = 0;
        if (!read_value(scope, scanner, least, &value, error))
            return NULL;
        last = value;
        if (scanner_accept(scanner, "..") &&
            (!read_value(scope, scanner, value, &last, error) ||
             (scanner_accept(scanner, "step") && !read_value(scope, scanner, 1, &step, error))))
            return NULL;
        for (; value <= last && values->len <= MOST_SWEEP_VALUES;
             value += step > 0 ? step : MAX(value, 1))
            g_array_append_val(values, value);
    } while (scanner_accept(scanner, ","));
    if (values->len <= MOST_SWEEP_VALUES)
        return g_steal_pointer(&values);
    fail(error, ERROR_INPUT, "a sweep takes at most %d values", MOST_SWEEP_VALUES);
    return NULL;
}

/* Here `block` and `grid` always mean the sizes of the launch, even if a variable has such a name.
 */
static gboolean read_subject(Sweep *sweep, const Scope *scope, const char *name, Place place,
                             GError **error)
{
    sweep->subject = g_str_equal(name, "block")  ? SUBJECT_BLOCK
                     : g_str_equal(name, "grid") ? SUBJECT_GRID
                                                 : SUBJECT_VARIABLE;
    if (sweep->subject != SUBJECT_VARIABLE)
        return TRUE;
    sweep->variable = scope_find(scope, name);
    return (sweep->variable != NULL && sweep->variable->kind == VARIABLE_NUMBER) ||
           fail_at(error, ERROR_INPUT, place,
                   "a sweep varies `block`, `grid` or a number that you have declared, and `%s` is "
                   "none of them",
                   name);
}

static guint32 rescale(guint32 count, guint64 from, guint64 to)
{
    return (guint32)MIN((count * from + to - 1) / to, G_MAXUINT32);
}

/* Unless it is kept, the grid covers as many threads on each axis as before. A block of rows keeps
 * its width. Dynamic shared memory grows with the block, but does not shrink: its size might not
 * depend on the number of threads. */
static gboolean resize_block(Launch *launch, guint32 threads, gboolean keeps_grid, GError **error)
{
    Dim3 old = launch->block, new = {threads, 1, 1};
    if (old.y * old.z > 1 && threads > old.x)
        new = (Dim3){old.x, threads / MAX(old.x, 1), 1};
    if (dim3_volume(new) != threads || dim3_volume(old) == 0)
        return fail(error, ERROR_INPUT, "not a whole number of rows of %u threads", old.x);
    launch->block = new;
    if (!keeps_grid)
        launch->grid =
            (Dim3){rescale(launch->grid.x, old.x, new.x), rescale(launch->grid.y, old.y, new.y),
                   rescale(launch->grid.z, old.z, new.z)};
    launch->shared_bytes =
        MAX(launch->shared_bytes, rescale(launch->shared_bytes, threads, dim3_volume(old)));
    return TRUE;
}

static gboolean resize(Launch *launch, gconstpointer data, GError **error)
{
    const Sweep *sweep = data;
    if (sweep->subject == SUBJECT_GRID)
        launch->grid.x = (guint32)sweep->value;
    return sweep->subject != SUBJECT_BLOCK ||
           resize_block(launch, (guint32)sweep->value, sweep->keeps_grid, error);
}

/* If there is no estimate, the row's own launches show the cause. */
static gboolean estimate_row(Sweep *sweep, SweepRow *row, GError **error)
{
    g_auto(TrialEstimate) estimate = {0};
    if (!estimate_trial(&sweep->trial, sweep->model, COUNT_SAMPLE, &estimate, NULL))
        return interrupt_check(error);
    row->estimated_seconds = estimate_seconds(&estimate.event);
    row->is_only_sampled = is_too_large_to_check(&estimate);
    memcpy(row->totals, estimate.profile->totals, sizeof row->totals);
    return TRUE;
}

static gboolean measure_member(Sweep *sweep, guint index, SweepRow *row, GError **error)
{
    Workspace *workspace = sweep->trial.workspace;
    g_autoptr(PreparedLaunch) prepared = trial_prepare(&sweep->trial, index, error);
    Occupancy occupancy;
    if (prepared == NULL || !device_occupancy(workspace->device, prepared->module,
                                              &prepared->launch, &occupancy, error))
        return FALSE;
    if (occupancy.blocks == 0)
        return fail(error, ERROR_INPUT, "too many threads for a kernel with %u registers in each",
                    occupancy.resources.registers);
    if (index == 0) {
        row->member = member_of_launch(prepared);
        row->occupancy = occupancy;
    }
    if (row->is_only_sampled)
        return TRUE;
    LaunchOptions options = settings_launch_options(workspace);
    options.timed = sweep->model == NULL;
    options.profile = sweep->model != NULL && row->estimated_seconds == 0;
    options.schedule = 0;
    const LaunchResult *result = trial_launch(&sweep->trial, prepared, &options, error);
    if (result == NULL)
        return FALSE;
    if (row->problem == NULL)
        row->problem = describe_first_finding(workspace, result);
    row->measured = !result->cut_short;
    timing_add(&row->timing, &result->timing);
    for (Counter counter = 0; result->profile != NULL && counter < COUNTER_COUNT; counter++)
        row->totals[counter] += result->profile->totals[counter];
    return TRUE;
}

static gboolean is_compared(const Workspace *workspace, const Array *array)
{
    return array->symbol == NULL && !array_is_ignored(workspace, array);
}

static Computation original_launch(const Sweep *sweep)
{
    Workspace *workspace = sweep->trial.workspace;
    LaunchOptions options = settings_launch_options(workspace);
    options.checks = FALSE;
    options.schedule = 0;
    return computation_of_launches(workspace, sweep->members, &options);
}

/* Keeps a copy of each array that the original launch may change. If that launch fails, the rows
 * will fail too.
 */
static gboolean record_expected(Sweep *sweep, GError **error)
{
    Trial *trial = &sweep->trial;
    Computation launches = original_launch(sweep);
    g_autoptr(GHashTable) changed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < trial->launches->len; i++) {
        PreparedLaunch *prepared = trial_prepare(trial, i, error);
        if (prepared == NULL)
            return FALSE;
        g_ptr_array_add(sweep->members, prepared);
        const LaunchResult *result = trial_launch(trial, prepared, &launches.options, error);
        if (result == NULL || result->cut_short)
            return result != NULL;
        for (guint k = 0; k < result->changes->len; k++)
            g_hash_table_add(changed, ((const Change *)result->changes->pdata[k])->array);
    }
    sweep->expected = g_ptr_array_new_with_free_func((GDestroyNotify)array_unref);
    const GPtrArray *variables = trial->workspace->scope->variables;
    for (guint i = 0; i < variables->len; i++) {
        const Array *array = ((const Variable *)variables->pdata[i])->array;
        if (array == NULL || !is_compared(trial->workspace, array) ||
            (!g_hash_table_contains(changed, array) && !computation_may_write(&launches, array)))
            continue;
        Array *copy = array_copy(array, error);
        if (copy == NULL)
            return FALSE;
        g_ptr_array_add(sweep->expected, copy);
    }
    return TRUE;
}

/* Changes the values that an earlier launch left. Otherwise they could make a row pass although it
 * does not write some elements. */
static gboolean alter_outputs(Sweep *sweep, GError **error)
{
    Workspace *workspace = sweep->trial.workspace;
    Computation launches = original_launch(sweep);
    const LaunchResult *latest = sweep->trial.last == NULL ? result_to_undo(workspace) : NULL;
    for (guint i = 0; sweep->expected != NULL && i < sweep->expected->len; i++) {
        Array *original = NULL;
        Array *array = workspace_array(workspace, ((Array *)sweep->expected->pdata[i])->name);
        if (!alter_leftovers(&launches, latest, array, &original, error))
            return FALSE;
        if (original != NULL)
            g_ptr_array_add(sweep->altered, original);
    }
    return TRUE;
}

/* Undoes the row's launches, and gives the row a problem if they made other values. */
static gboolean compare_row(Sweep *sweep, SweepRow *row, GError **error)
{
    Workspace *workspace = sweep->trial.workspace;
    Computation launches = original_launch(sweep);
    g_autoptr(GPtrArray) different = g_ptr_array_new_with_free_func((GDestroyNotify)array_unref);
    for (guint i = 0; sweep->expected != NULL && i < sweep->expected->len; i++) {
        const Array *expected = sweep->expected->pdata[i];
        const Array *array = workspace_array(workspace, expected->name);
        if (count_mismatches(array, expected, tolerance_for_values(workspace, expected)) == 0)
            continue;
        Array *copy = array_copy(array, error);
        if (copy == NULL)
            return FALSE;
        g_ptr_array_add(different, copy);
    }
    trial_undo(&sweep->trial);
    for (guint i = 0; i < different->len && row->problem == NULL; i++) {
        const Array *values = different->pdata[i], *expected = find_copy(sweep->expected, values);
        g_auto(Tolerance) tolerance = tolerance_for_values(workspace, expected);
        if (!allow_for_rounding(&launches, &launches, workspace_array(workspace, values->name),
                                values, expected, &tolerance, error))
            return FALSE;
        if (count_mismatches(values, expected, tolerance) > 0)
            row->problem = g_strdup_printf("different values in %s than the original launch gives",
                                           values->name);
    }
    return TRUE;
}

/* If the launch is refused for one value, that row shows the reason, and the sweep continues. */
static gboolean measure_row(Sweep *sweep, SweepRow *row, GError **error)
{
    Variable *variable = sweep->variable;
    Scalar before = variable != NULL ? variable->number : (Scalar){0};
    if (variable != NULL)
        variable->number = scalar_convert(scalar_from_int((int)row->value), before.type);
    g_autoptr(GError) cause = NULL;
    sweep->value = row->value;
    sweep->trial.adjust = resize;
    sweep->trial.adjust_data = sweep;
    row->measured = sweep->model == NULL || estimate_row(sweep, row, &cause);
    for (guint i = 0; i < sweep->trial.launches->len && row->measured; i++)
        if (!measure_member(sweep, i, row, &cause))
            row->measured = FALSE;
    if (variable != NULL)
        variable->number = before;
    if (row->problem == NULL && cause == NULL)
        return row->is_only_sampled || compare_row(sweep, row, error);
    if (row->problem == NULL)
        row->problem = g_strdup(cause->message);
    trial_undo(&sweep->trial);
    if (cause == NULL || g_error_matches(cause, CUDALEARN_ERROR, ERROR_INPUT))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
}

static void row_clear(gpointer row)
{
    g_free(((SweepRow *)row)->problem);
}

static double seconds_of(const SweepRow *row)
{
    return row->estimated_seconds > 0 ? row->estimated_seconds : row->timing.median;
}

static gboolean report(const Sweep *sweep, const char *subject, const GArray *rows, GError **error)
{
    Workspace *workspace = sweep->trial.workspace;
    SweepEvent event = {subject, sweep->model == NULL, (const SweepRow *)rows->data, rows->len};
    if (sweep->model != NULL && !label_model(sweep->model, &event.model, error))
        return FALSE;
    guint n_wrong = 0;
    for (const SweepRow *row = event.rows; row < event.rows + event.n_rows; row++) {
        n_wrong += row->problem != NULL;
        if (row->problem == NULL && seconds_of(row) > 0 &&
            (event.fastest == NULL || seconds_of(row) < seconds_of(event.fastest)))
            event.fastest = row;
    }
    event.suggests_kept_grid = sweep->subject == SUBJECT_BLOCK && !sweep->keeps_grid &&
                               n_wrong > 1 && n_wrong + 1 >= event.n_rows;
    emit_sweep(workspace->sink, &event);
    chart_sweep(workspace, &event);
    return TRUE;
}

/* A kernel may have the name `keep`. */
static gboolean read_keep(Sweep *sweep, Scanner *scanner, GError **error)
{
    Scanner after = *scanner;
    sweep->keeps_grid = scanner_accept(&after, "keep") && scanner_accept(&after, "grid");
    if (sweep->keeps_grid)
        *scanner = after;
    return !sweep->keeps_grid || sweep->subject == SUBJECT_BLOCK ||
           fail(error, ERROR_INPUT, "`keep grid` goes only with `sweep block`");
}

/* The rows are compared with the original launch, unless that is too large to run. */
static gboolean prepare_comparison(Sweep *sweep, GError **error)
{
    g_auto(TrialEstimate) estimate = {0};
    if (sweep->model != NULL &&
        estimate_trial(&sweep->trial, sweep->model, COUNT_NOTHING, &estimate, NULL) &&
        is_too_large_to_check(&estimate))
        return TRUE;
    if (!record_expected(sweep, error))
        return FALSE;
    trial_undo(&sweep->trial);
    return alter_outputs(sweep, error);
}

COMMAND(sweep)
{
    Workspace *workspace = data;
    const Scope *scope = workspace->scope;
    Scanner scanner = scan_arguments(call);
    g_auto(Sweep) sweep = {.members =
                               g_ptr_array_new_with_free_func((GDestroyNotify)prepared_launch_free),
                           .altered = g_ptr_array_new_with_free_func((GDestroyNotify)array_unref)};
    g_autofree char *subject = parse_name(&scanner, "`block`, `grid` or a number's name", error);
    if (subject == NULL || !read_subject(&sweep, scope, subject, call->place, error))
        return FALSE;
    g_autoptr(GArray) values = read_values(scope, &scanner, sweep.variable == NULL, error);
    if (device_properties(workspace->device)->simulated && values != NULL &&
        (sweep.model = settings_model(workspace, error)) == NULL)
        return FALSE;
    if (values == NULL || !read_keep(&sweep, &scanner, error) ||
        !trial_choose(&sweep.trial, workspace, scanner.token.text, scanner.token.place, error) ||
        !prepare_comparison(&sweep, error))
        return FALSE;
    g_autoptr(GArray) rows = g_array_new(FALSE, TRUE, sizeof(SweepRow));
    g_array_set_clear_func(g_array_set_size(rows, values->len), row_clear);
    for (guint i = 0; i < rows->len; i++) {
        SweepRow *row = &g_array_index(rows, SweepRow, i);
        row->value = g_array_index(values, gint64, i);
        if (!measure_row(&sweep, row, error))
            return FALSE;
    }
    remember_picture(workspace, "sweep", call);
    return report(&sweep, subject, rows, error);
}
