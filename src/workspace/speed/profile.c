/* `profile`: a launch, with its counters and its estimate. Those come from runs of their own, which
 * take only a sample of a large launch's blocks. */
#include "base/interrupt.h"
#include "workspace/core/settings.h"
#include "workspace/exec/timeline.h"
#include "workspace/launch/launching.h"
#include "workspace/launch/picking.h"
#include "workspace/speed/review.h"
#include "workspace/speed/versions.h"

/* `launch` has no profile of its own. */
static void report_profile(Workspace *workspace, const LaunchEvent *launch,
                           const TrialEstimate *estimate)
{
    ProfileSummary previous;
    g_autoptr(GArray) line_costs = merge_line_costs(&estimate->event);
    ProfileReview review = {
        .estimate = &estimate->event,
        .line_costs = line_costs,
        .previous = find_related_profile(workspace, estimate, &previous) ? &previous : NULL,
        .is_sampled = estimate->is_sampled};
    review.summary = add_version(workspace, estimate)->summary;
    find_bottlenecks(&review, estimate->profile);
    publish_counters(workspace, estimate->profile->totals);
    LaunchResult result = *launch->result;
    LaunchEvent event = *launch;
    result.profile = estimate->profile;
    event.result = &result;
    event.review = &review;
    report_launch(workspace, &event);
}

static void report_sample(Workspace *workspace, const TrialEstimate *estimate)
{
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(GroupMember));
    for (guint i = 0; i < estimate->event.n_launches; i++) {
        GroupMember member = estimate->event.launches[i].member;
        member.seconds = 0;
        g_array_append_val(members, member);
    }
    g_autoptr(LaunchResult) result = launch_result_new();
    result->cut_short = TRUE;
    result->note = g_strdup("This launch is too large to run quickly, so only a sample ran. No "
                            "array changed, and nothing was checked. `profile all` runs it all.");
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(GString) nothing = g_string_new(NULL);
    report_profile(workspace,
                   &(LaunchEvent){.members = members,
                                  .result = result,
                                  .inputs = none,
                                  .outputs = none,
                                  .host_output = nothing},
                   estimate);
}

/* A kernel may have the name `all`. */
static Counting read_counting(Scanner *scanner)
{
    Scanner after = *scanner;
    if (!scanner_accept(&after, "all") || (after.token.kind != LEX_END && *after.token.text == '<'))
        return COUNT_SAMPLE;
    *scanner = after;
    return COUNT_ALL;
}

COMMAND(profile)
{
    Workspace *workspace = data;
    Scanner scanner = scan_arguments(call);
    Counting counting = read_counting(&scanner);
    const char *text = g_str_equal(scanner.token.text, "run") ? "" : scanner.token.text;
    Place place = scanner.token.place;
    if (*text == '\0' && listed_program(workspace) != NULL)
        return show_timeline(workspace, FALSE, error);

    /* Without an estimate, the launch shows the cause, and counts for itself. */
    g_auto(TrialEstimate) estimate = {0};
    gboolean is_estimated = estimate_text(workspace, text, place, counting, &estimate, NULL);
    if (!interrupt_check(error))
        return FALSE;
    if (is_estimated && counting == COUNT_SAMPLE && is_too_large_to_check(&estimate) &&
        device_properties(workspace->device)->simulated) {
        if (*text != '\0' && !choose_launches(workspace, text, place, error))
            return FALSE;
        report_sample(workspace, &estimate);
        return TRUE;
    }
    LaunchOptions options = settings_launch_options(workspace);
    options.profile = !is_estimated;
    if (*text != '\0' ? !launch_silently(workspace, text, place, &options, error)
                      : !relaunch(workspace, &options, error))
        return FALSE;
    const LaunchEvent *launch = workspace_last_launch(workspace);
    if (is_estimated && !launch->result->cut_short)
        report_profile(workspace, launch, &estimate);
    else
        report_launch(workspace, launch);
    return TRUE;
}
