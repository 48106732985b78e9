/* What a profile means: its estimate, its worst problems in words, and how it differs from the
 * profile of a related launch. */
#include <math.h>

#include "view/speed/speed.h"

enum { MOST_CHANGES = 4, MOST_LINES = 3, NO_COUNTER = COUNTER_COUNT };

static double rounded(double value)
{
    return round(value * 10) / 10;
}

static char *describe_remedy(Remedy remedy, const Bottleneck *problem)
{
    char *text = suggestion_text(
        &(Suggestion){remedy, problem->place, problem->actual, problem->ideal}, BOUND_LAUNCH);
    text[0] = g_ascii_tolower(text[0]);
    return text;
}

static char *describe(const Bottleneck *problem)
{
    double actual = rounded(problem->actual), ideal = rounded(problem->ideal);
    switch (problem->kind) {
    case BOTTLENECK_SCATTERED_LOADS:
    case BOTTLENECK_SCATTERED_STORES: {
        gboolean loads = problem->kind == BOTTLENECK_SCATTERED_LOADS;
        return g_strdup_printf("a warp's %s touches %g sectors of 32 bytes where %g would do. Have "
                               "neighbouring threads %s neighbouring elements.",
                               loads ? "load" : "store", actual, ideal, loads ? "read" : "write");
    }
    case BOTTLENECK_BANK_CONFLICTS:
        return g_strdup_printf("lanes queue at a bank of shared memory, so a request takes %g "
                               "passes, not %g. Use neighbouring words, or pad each row by %s.",
                               actual, ideal, problem->has_vectors ? "16 bytes" : "one");
    case BOTTLENECK_CONTENTION:
        return g_strdup_printf("%g lanes of a warp send an atomic to one address, and take turns. "
                               "Combine their values first, or spread them over more addresses.",
                               actual);
    case BOTTLENECK_HOT_ATOMIC: {
        g_autofree char *time = seconds_text(problem->seconds);
        return g_strdup_printf("its atomics go to one place in memory, where they run one after "
                               "another for %s. Combine the values of each block first.",
                               time);
    }
    case BOTTLENECK_DOUBLES:
        return g_strdup("it converts floats to doubles, which are slower. A constant such as 0.5 "
                        "is a double: write 0.5f, and call float functions such as powf.");
    case BOTTLENECK_SPILLS:
        return describe_remedy(REMEDY_SPILLS, problem);
    case BOTTLENECK_LOCAL_MEMORY:
        return describe_remedy(REMEDY_LOCAL, problem);
    case BOTTLENECK_FEW_BLOCKS:
        return g_strdup_printf("too few blocks: the GPU can run %.0f at once, and the grid has "
                               "%.0f. Divide the work among more threads.",
                               ideal, actual);
    case BOTTLENECK_UNEVEN_BLOCKS:
        return describe_remedy(REMEDY_WHOLE_WAVES, problem);
    case BOTTLENECK_LOW_OCCUPANCY:
        return describe_remedy(REMEDY_OCCUPANCY, problem);
    case BOTTLENECK_DIVERGENCE:
        return g_strdup_printf("it runs with %g of a warp's 32 lanes, and the rest wait. Send "
                               "neighbouring threads the same way at each branch and loop.",
                               actual);
    default:
        return g_strdup_printf("these blocks fill only %g of a warp's 32 lanes, and the rest never "
                               "work. Make the block a multiple of 32 threads.",
                               actual);
    }
}

/* Each is the sum of up to two counters. */
static const struct {
    const char *name;
    int first, second;
} measures[] = {
    {"sectors", COUNTER_GLOBAL_LOAD_SECTORS, COUNTER_GLOBAL_STORE_SECTORS},
    {"bank conflicts", COUNTER_BANK_CONFLICTS, NO_COUNTER},
    {"global atomics", COUNTER_GLOBAL_ATOMIC_REQUESTS, NO_COUNTER},
    {"global requests", COUNTER_GLOBAL_LOAD_REQUESTS, COUNTER_GLOBAL_STORE_REQUESTS},
    {"instructions", COUNTER_INSTRUCTIONS, NO_COUNTER},
    {"shared requests", COUNTER_SHARED_LOAD_REQUESTS, COUNTER_SHARED_STORE_REQUESTS},
    {"shared atomics", COUNTER_SHARED_ATOMIC_REQUESTS, NO_COUNTER},
    {"barriers", COUNTER_BARRIERS, NO_COUNTER},
    {"split branches", COUNTER_DIVERGENT_BRANCHES, NO_COUNTER},
};

static guint64 measure(gsize index, const guint64 *counts)
{
    int second = measures[index].second;
    return counts[measures[index].first] + (second != NO_COUNTER ? counts[second] : 0);
}

static void text_change(Terminal *terminal, const ProfileSummary *previous,
                        const ProfileSummary *now)
{
    g_autofree char *launch = member_text(&previous->member);
    g_autoptr(GString) text = g_string_new(NULL);
    const guint64 *totals = now->totals;
    guint shown = 0;
    if (!previous->is_mostly_overhead || !now->is_mostly_overhead) {
        g_autofree char *from = seconds_text(previous->member.seconds);
        g_autofree char *to = seconds_text(now->member.seconds);
        g_string_append_printf(text, " estimate %s -> %s", from, to);
        shown++;
    }
    if (previous->spilled_bytes != now->spilled_bytes)
        g_string_append_printf(text, "%s spilled bytes %u -> %u", shown++ > 0 ? "," : "",
                               previous->spilled_bytes, now->spilled_bytes);
    guint most = shown + MOST_CHANGES;
    for (gsize i = 0; i < G_N_ELEMENTS(measures) && shown < most; i++) {
        guint64 before = measure(i, previous->totals), after = measure(i, totals);
        double ratio = (double)MAX(before, after) / (double)MAX(MIN(before, after), 1);
        if (before == after || (ratio < 1.01 && MIN(before, after) > 0))
            continue;
        g_autofree char *from = count_text(before), *to = count_text(after);
        g_string_append_printf(text, "%s %s %s -> %s", shown++ > 0 ? "," : "", measures[i].name,
                               from, to);
        if (MIN(before, after) > 0 && ratio >= 2)
            g_string_append_printf(text, " (%.1fx %s)", ratio, after < before ? "fewer" : "more");
        else if (MIN(before, after) > 0)
            g_string_append_printf(text, " (%+.0f%%)", 100 * ((double)after / (double)before - 1));
    }
    g_string_append(text, shown > 0 ? "." : " no count has changed by 1%.");
    g_autofree char *label = g_strdup_printf("Since %s:", launch);
    terminal_flow(terminal, STYLE_BOLD, 2, label);
    terminal_paragraph(terminal, STYLE_PLAIN, 2, text->str);
}

static void text_estimated_time(Terminal *terminal, const ProfileReview *review)
{
    double seconds = review->summary.member.seconds;
    g_autofree char *time = seconds_text(seconds), *model = model_text(&review->estimate->model);
    g_autofree char *bound = bound_text(estimate_longest(review->estimate));
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, " %s (%s). Limit: %s.", time, model, bound);
    guint n_lines = 0;
    while (n_lines < MIN(review->line_costs->len, MOST_LINES) &&
           g_array_index(review->line_costs, LineCost, n_lines).seconds >= 0.1 * seconds)
        n_lines++;
    for (guint i = 0; i < n_lines && n_lines > 1 && !review->summary.is_mostly_overhead; i++)
        g_string_append_printf(text, "%s %d%s", i == 0 ? " Costliest lines:" : "",
                               g_array_index(review->line_costs, LineCost, i).place.line,
                               i + 1 < n_lines ? "," : ".");
    terminal_flow(terminal, STYLE_BOLD, 2, "Estimate:");
    terminal_paragraph(terminal, STYLE_PLAIN, 2, text->str);
}

/* The same launch again has nothing to compare. */
static gboolean has_changed(const ProfileReview *review)
{
    const ProfileSummary *previous = review->previous, *now = &review->summary;
    return previous != NULL && (previous->member.seconds != now->member.seconds ||
                                memcmp(previous->totals, now->totals, sizeof now->totals) != 0);
}

void text_review(Terminal *terminal, const ProfileReview *review)
{
    text_estimated_time(terminal, review);
    for (const Bottleneck *each = review->worst; each < review->worst + review->n_worst; each++) {
        g_autofree char *message = describe(each);
        if (each->place.line > 0)
            terminal_print(terminal, STYLE_WARNING, "Line %d: ", each->place.line);
        else
            terminal_print(terminal, STYLE_WARNING, "Launch: ");
        terminal_paragraph(terminal, STYLE_PLAIN, 2, message);
    }
    if (review->n_worst == 0 && !review->summary.is_mostly_overhead) {
        g_autofree char *advice = suggestion_text(&(Suggestion){REMEDY_OF_BOUND},
                                                  estimate_longest(review->estimate)->bound);
        terminal_print(terminal, STYLE_BOLD, "Try: ");
        terminal_paragraph(terminal, STYLE_PLAIN, 2, advice);
    }
    if (has_changed(review))
        text_change(terminal, review->previous, &review->summary);
}

void set_review(json_t *object, const ProfileReview *review)
{
    static const char *const names[] = {
#define X(id, name) name,
        BOTTLENECKS(X)
#undef X
    };
    json_t *list = add_array(object, "bottlenecks");
    for (const Bottleneck *each = review->worst; each < review->worst + review->n_worst; each++) {
        json_t *entry = append_object(list);
        g_autofree char *message = describe(each);
        set_text(entry, "kind", names[each->kind]);
        set_place(entry, each->place);
        json_object_set_new(entry, "actual", encode_real(each->actual));
        json_object_set_new(entry, "ideal", encode_real(each->ideal));
        set_real(entry, "seconds", each->seconds);
        set_text(entry, "message", message);
    }
    encode_estimate(add_object(object, "estimate"), review->estimate);
    set_boolean(object, "sampled", review->is_sampled);
    if (review->previous == NULL)
        return;
    json_t *previous = add_object(object, "previous");
    set_member(previous, &review->previous->member);
    set_real(previous, "estimated_seconds", review->previous->member.seconds);
    set_integer(previous, "spilled_bytes", review->previous->spilled_bytes);
    set_counters(add_object(previous, "counters"), review->previous->totals);
}
