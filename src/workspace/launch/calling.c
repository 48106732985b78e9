/* With a GPU, the simulator runs the call first, for its checks and its history. The GPU then gives
 * the values, unless the simulator has found a mistake. */
#include "workspace/launch/calling.h"

#include "workspace/code/recorded-launch.h"
#include "workspace/compare/group-result.h"
#include "workspace/core/settings.h"

/* How long the checks may delay a call on the GPU. */
#define CHECKING_SECONDS 10.0

static void add_note(LaunchResult *result, const char *note)
{
    g_autofree char *earlier = result->note;
    result->note = g_strjoin(" ", note, earlier, NULL);
}

/* Memory that a function keeps for its next call is no mistake, so a leak is only a warning. */
static void take_findings(HostCall *call)
{
    GPtrArray *findings = call->execution->findings;
    while (findings->len > 0) {
        Finding *finding = g_ptr_array_steal_index(findings, 0);
        g_ptr_array_add(finding->kind == FINDING_LEAK ? call->result->warnings
                                                      : call->result->findings,
                        finding);
    }
}

static void note_return_value(const PreparedCall *prepared, HostCall *call)
{
    const CallBlock *outcome = &call->outcome;
    g_autofree char *value =
        outcome->returns == RETURNS_INTEGER ? g_strdup_printf("%lld", outcome->integer)
        : outcome->returns == RETURNS_REAL  ? g_strdup_printf("%g", outcome->real)
        : outcome->returns == RETURNS_STATUS && outcome->integer != 0 ? g_strdup(outcome->error)
                                                                      : NULL;
    g_autofree char *note =
        value != NULL ? g_strdup_printf("%s returned %s.", prepared->function, value) : NULL;
    if (note != NULL)
        add_note(call->result, note);
}

/* A call that was cut short is an error, unless a finding says why. */
static gboolean run_once_at(PreparedCall *prepared, const LaunchOptions *options, CallSetup setup,
                            HostCall *call, GError **error)
{
    if (!prepared_call_run(prepared, options, setup, call, error))
        return FALSE;
    take_findings(call);
    note_return_value(prepared, call);
    if (setup.seconds > 0 && call->execution->timed_out)
        return fail(error, ERROR_UNSUPPORTED, "the simulator takes too long");
    return call->result->findings->len > 0 || call_check_end(prepared, call, options, error);
}

static gboolean run_beside_gpu(PreparedCall *prepared, const LaunchOptions *options, HostCall *call,
                               GError **error)
{
    Sink *sink = prepared->workspace->sink;
    g_auto(HostCall) checked = {0};
    g_autoptr(GError) why_not = NULL;
    gboolean was_simulated =
        (options->checks || options->profile) &&
        run_once_at(prepared, options, (CallSetup){FALSE, CHECKING_SECONDS, sink}, &checked,
                    &why_not);
    if (why_not != NULL && !g_error_matches(why_not, CUDALEARN_ERROR, ERROR_UNSUPPORTED)) {
        g_propagate_error(error, g_steal_pointer(&why_not));
        return FALSE;
    }
    if (was_simulated && checked.result->findings->len > 0) {
        add_note(checked.result, "This ran on the simulator, which finds mistakes that a GPU does "
                                 "not report. After `set checks off`, it goes to the GPU.");
        *call = checked;
        checked = (HostCall){0};
        return TRUE;
    }
    if (checked.result != NULL)
        launch_result_undo(checked.result);
    /* The first build has shown the compiler's warnings. */
    if (!run_once_at(prepared, options, (CallSetup){TRUE, 0, was_simulated ? NULL : sink}, call,
                     error))
        return FALSE;
    if (was_simulated) {
        call->execution->history = g_steal_pointer(&checked.execution->history);
        g_ptr_array_extend_and_steal(call->result->warnings, checked.result->warnings);
        checked.result->warnings = g_ptr_array_new();
        call->result->checked = options->checks;
    } else if (why_not != NULL) {
        g_autofree char *note = g_strdup_printf("The checks did not run: %s.", why_not->message);
        add_note(call->result, note);
    }
    return TRUE;
}

static gboolean count_launches(History *history, LaunchResult *result, GError **error)
{
    result->profile = g_new0(Profile, 1);
    result->profile->lines = g_array_new(FALSE, FALSE, sizeof(LineCounters));
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history, FALSE);
    for (guint i = 0; i < history_launches(history)->len; i++) {
        g_autoptr(PreparedLaunch) member = prepare_at_cursor(cursor, i, error);
        g_autoptr(LaunchResult) counted =
            member != NULL ? device_launch(history_device(history), member->module, &member->launch,
                                           &(LaunchOptions){.profile = TRUE}, error)
                           : NULL;
        if (counted == NULL)
            return FALSE;
        profile_merge(result->profile, counted->profile);
        history_cursor_keep_results(cursor);
    }
    return TRUE;
}

static gboolean list_members(const PreparedCall *prepared, History *history, GPtrArray *members,
                             GArray *described, GError **error)
{
    const GArray *launches = history_launches(history);
    for (guint i = 0; i < launches->len; i++) {
        PreparedLaunch *member = prepare_without_memory(history, i, prepared->passed, error);
        if (member == NULL)
            return FALSE;
        g_ptr_array_add(members, member);
        g_array_append_val(described, g_array_index(launches, ListedLaunch, i).member);
    }
    return TRUE;
}

LaunchEvent *launch_call(PreparedCall *prepared, const LaunchOptions *options, GPtrArray *members,
                         History **history, GError **error)
{
    Workspace *workspace = prepared->workspace;
    g_auto(HostResult) host = {0};
    g_auto(HostCall) call = {0};
    if (!run_reference(workspace, &host, error) ||
        !(call_is_for_gpu(workspace, options)
              ? run_beside_gpu(prepared, options, &call, error)
              : run_once_at(prepared, options, (CallSetup){.sink = workspace->sink}, &call, error)))
        return NULL;
    *history = g_steal_pointer(&call.execution->history);
    g_auto(GroupResult) group = group_result_start();
    LaunchResult *result = group.event->result = g_steal_pointer(&call.result);
    group.event->function = prepared->function;
    group.call = prepared;
    g_ptr_array_extend(group.passed, prepared->passed, NULL, NULL);
    gboolean counts = options->profile && !result->cut_short;
    LaunchEvent *event =
        *history == NULL ||
                (list_members(prepared, *history, members, group.event->members, error) &&
                 (!counts || count_launches(*history, result, error)))
            ? group_result_finish(&group, workspace, members, &host, options, error)
            : NULL;
    if (event == NULL)
        launch_result_undo(result);
    return event;
}

History *record_call(Workspace *workspace, const LaunchSyntax *syntax, GError **error)
{
    g_autoptr(PreparedCall) prepared = prepare_call(workspace, syntax, error);
    LaunchOptions options = settings_launch_options(workspace);
    options.checks = FALSE;
    g_auto(HostCall) call = {0};
    if (prepared == NULL || !run_once_at(prepared, &options, (CallSetup){0}, &call, error))
        return NULL;
    launch_result_undo(call.result);
    if (call.result->findings->len == 0)
        return g_steal_pointer(&call.execution->history);
    fail(error, ERROR_INPUT, "%s has a mistake (%s); call it to see more", prepared->function,
         finding_kind_name(((const Finding *)call.result->findings->pdata[0])->kind));
    return NULL;
}

COMMAND(call)
{
    (void)data;
    Scanner scanner = scan_arguments(call);
    return parse_fail(&scanner, "a host function, as in call solve(a, b, n)", error);
}
