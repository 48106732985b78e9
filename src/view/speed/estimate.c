/* An estimated time, what bounds it, and what to try. */
#include "view/speed/speed.h"

enum { MOST_LIMITS = 3, MOST_LINES = 3 };

static const struct {
    const char *name, *label;
} bounds[] = {
#define X(id, name, label) {name, label},
    BOUNDS(X)
#undef X
};

static const char *const remedy_names[] = {
#define X(id, name) name,
    REMEDIES(X)
#undef X
};

/* What each bound means, and what helps against it when nothing more specific is known. */
static const struct {
    const char *meaning, *advice;
} words[BOUND_COUNT] = {
    [BOUND_DRAM] =
        {"memory-bound: the bandwidth of DRAM decides the time",
         "Only moving fewer bytes helps: use smaller types, or fuse kernels so that each "
         "array is read once."},
    [BOUND_L2] = {"memory-bound: the traffic to the L2 cache decides the time",
                  "Reuse data inside a block, in shared memory or in registers."},
    [BOUND_L1] =
        {"memory-bound: the number of accesses to the L1 cache decides the time",
         "Keep values in registers, so that each load serves several results. Wider loads, "
         "such as float4, also help."},
    [BOUND_SHARED] = {"bound by shared memory: its accesses and the shuffles decide the time",
                      "Keep values in registers, so that each access serves several results."},
    [BOUND_CONSTANT] = {"bound by constant memory, which serves one address at a time",
                        "Put a table that threads read at different places in shared or global "
                        "memory."},
    [BOUND_ATOMICS] = {"bound by atomics: those on one place run one after another",
                       "Combine values within a warp or a block first, and make one atomic for all "
                       "of them."},
    [BOUND_ISSUE] = {"compute-bound: the number of instructions decides the time",
                     "Run fewer instructions: give each thread more elements, simplify index "
                     "arithmetic, and keep the lanes of a warp on one path."},
    [BOUND_FP32] = {"compute-bound: floating-point arithmetic decides the time",
                    "Only less arithmetic helps, or tensor cores for a matrix product."},
    [BOUND_FP64] = {"compute-bound: double-precision arithmetic decides the time",
                    "Use float where it is precise enough. A constant such as 0.5 is a double, and "
                    "0.5f is a float."},
    [BOUND_INTEGER] =
        {"compute-bound: integer arithmetic and comparisons decide the time",
         "Do less of them. A / or % by a variable takes many instructions, and one by "
         "a constant takes few."},
    [BOUND_SPECIAL] =
        {"compute-bound: divisions, functions and conversions decide the time",
         "Multiply by a reciprocal instead of dividing, and avoid conversions between "
         "int, float and double."},
    [BOUND_TENSOR] = {"compute-bound: the tensor cores decide the time",
                      "Only less arithmetic, or a narrower type, helps."},
    [BOUND_BLOCK_STARTS] = {"bound by how fast the GPU starts blocks: each does too little",
                            "Use larger blocks, or give each thread several elements with a "
                            "grid-stride loop."},
    [BOUND_MEMORY_LATENCY] = {"latency-bound: warps mostly wait for their loads",
                              "Have more bytes on their way at once: load several elements, or a "
                              "float4, in each thread before you use any."},
    [BOUND_DEPENDENCES] =
        {"latency-bound: instructions mostly wait for the results of earlier ones",
         "Give each thread several independent values to work on."},
    [BOUND_BARRIERS] = {"latency-bound: warps mostly wait for each other at barriers",
                        "Do more work between barriers, or use shuffles within a warp."},
    [BOUND_LAUNCH] = {"launch overhead: starting a kernel takes longer than this one runs",
                      "Give the launch more work, or fuse it with its neighbours."},
};

const char *bound_meaning(Bound bound)
{
    return words[bound].meaning;
}

char *suggestion_text(const Suggestion *suggestion, Bound bound)
{
    double actual = suggestion->actual, ideal = suggestion->ideal;
    switch (suggestion->remedy) {
    case REMEDY_COALESCE:
        return g_strdup_printf(
            "Line %d touches %.3g sectors for each request, where %.3g would do. "
            "Make neighbouring threads access neighbouring elements.",
            suggestion->place.line, actual, ideal);
    case REMEDY_BANKS:
        return g_strdup_printf(
            "Line %d has bank conflicts: %.3g passes for each request, where %.3g "
            "would do. Pad the rows, or change which thread takes which element.",
            suggestion->place.line, actual, ideal);
    case REMEDY_SPILLS:
        return g_strdup_printf(
            "Each thread spills %.0f bytes of registers to local memory. Keep fewer "
            "values at once, or relax __launch_bounds__.",
            actual);
    case REMEDY_LOCAL:
        return g_strdup(
            "A thread's own array is in local memory, which is as slow as global memory. "
            "Index it only with constants, or put it in shared memory.");
    case REMEDY_DOUBLES:
        return g_strdup_printf("Line %d converts floats to doubles. A constant such as 0.5 is a "
                               "double: write 0.5f, and call float functions such as powf.",
                               suggestion->place.line);
    case REMEDY_MORE_BLOCKS:
        return g_strdup_printf("The GPU can run %.0f such blocks at once, and the grid has %.0f. "
                               "Divide the work among more threads.",
                               ideal, actual);
    case REMEDY_WHOLE_WAVES:
        return g_strdup_printf(
            "%.0f blocks do not divide evenly among %.0f multiprocessors, so many "
            "are idle at the end. Use a multiple of %.0f, or many more blocks.",
            actual, ideal, ideal);
    case REMEDY_OCCUPANCY:
        return g_strdup_printf(
            "A multiprocessor holds only %.0f of its %.0f warps, which is too few "
            "to hide the waiting. `occupancy` shows why.",
            actual, ideal);
    default:
        return g_strdup(words[bound].advice);
    }
}

const char *bound_name(Bound bound)
{
    return bounds[bound].name;
}

const char *bound_label(Bound bound)
{
    return bounds[bound].label;
}

char *bound_text(const Estimate *estimate)
{
    Bound bound = estimate->bound;
    return bound < BOUND_RESOURCE_COUNT ? g_strdup_printf("%s, %.0f%% in use", bounds[bound].label,
                                                          100 * estimate->busy[bound])
                                        : g_strdup(bounds[bound].label);
}

static double all_flops(const Estimate *estimate)
{
    double flops = 0;
    for (Precision precision = 0; precision < PRECISION_COUNT; precision++)
        flops += estimate->flops[precision];
    return flops;
}

static void text_rates(Terminal *terminal, const Estimate *estimate)
{
    double seconds = estimate->member.seconds;
    g_autofree char *memory = rate_text(estimate->dram_bytes / seconds, "B/s");
    g_autofree char *arithmetic = rate_text(all_flops(estimate) / seconds, "FLOP/s");
    if (estimate->bound != BOUND_LAUNCH)
        text_labelled(terminal, "rates", "%s from and to DRAM%s%s", memory,
                      all_flops(estimate) > 0 ? ", " : "",
                      all_flops(estimate) > 0 ? arithmetic : "");
}

static void text_limits(Terminal *terminal, const Estimate *estimate)
{
    g_autoptr(GString) text = g_string_new(NULL);
    gboolean is_shown[BOUND_RESOURCE_COUNT] = {0};
    for (guint n = 0; n < MOST_LIMITS; n++) {
        Bound busiest = BOUND_RESOURCE_COUNT;
        for (Bound bound = 0; bound < BOUND_RESOURCE_COUNT; bound++)
            if (!is_shown[bound] && (busiest == BOUND_RESOURCE_COUNT ||
                                     estimate->busy[bound] > estimate->busy[busiest]))
                busiest = bound;
        if (estimate->busy[busiest] < 0.01)
            break;
        is_shown[busiest] = TRUE;
        g_string_append_printf(text, "%s%s %.0f%%", n > 0 ? ", " : "", bounds[busiest].label,
                               100 * estimate->busy[busiest]);
    }
    text_labelled(terminal, "GPU in use", "%s",
                  text->len > 0 ? text->str : "under 1% of every part");
}

static void text_lines(Terminal *terminal, const Estimate *estimate)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < MIN(estimate->lines->len, MOST_LINES); i++) {
        const LineCost *line = &g_array_index(estimate->lines, LineCost, i);
        g_autofree char *file =
            g_path_get_basename(line->place.file != NULL ? line->place.file : "");
        double share = line->seconds / estimate->member.seconds;
        if (share >= 0.1)
            g_string_append_printf(text, "%s%s:%d (%.0f%%)", i > 0 ? ", " : "", file,
                                   line->place.line, 100 * share);
    }
    if (text->len > 0 && estimate->bound != BOUND_LAUNCH && estimate->bound != BOUND_BLOCK_STARTS)
        text_labelled(terminal, "mostly at", "%s", text->str);
}

static void text_members(Terminal *terminal, const EstimateEvent *event)
{
    g_autofree GroupMember *members = g_new(GroupMember, event->n_launches);
    g_autofree const char **labels = g_new(const char *, event->n_launches);
    for (guint i = 0; i < event->n_launches; i++) {
        members[i] = event->launches[i].member;
        labels[i] = bounds[event->launches[i].bound].label;
    }
    text_member_times(terminal, members, labels, event->n_launches);
    g_autofree char *longest = member_text(&estimate_longest(event)->member);
    text_labelled(terminal, "longest", "%s", longest);
}

void text_estimate(Terminal *terminal, const EstimateEvent *event)
{
    const Estimate *longest = estimate_longest(event);
    g_autofree char *subject = event->n_launches > 1
                                   ? g_strdup_printf("%u launches", event->n_launches)
                                   : member_text(&longest->member);
    g_autofree char *title = g_strdup_printf("%s on %s, estimated", subject, event->model.gpu_name);
    g_autofree char *model = model_text(&event->model);
    g_autofree char *time = seconds_text(estimate_seconds(event));
    terminal_paragraph(terminal, STYLE_BOLD, 2, title);
    text_labelled(terminal, "estimate", "%s (%s)", time, model);
    if (event->n_launches > 1)
        text_members(terminal, event);
    text_labelled(terminal, "why", "%s", words[longest->bound].meaning);
    text_limits(terminal, longest);
    text_rates(terminal, longest);
    text_lines(terminal, longest);
    for (guint i = 0; i < longest->n_suggestions; i++) {
        g_autofree char *advice = suggestion_text(&longest->suggestions[i], longest->bound);
        text_labelled(terminal, i == 0 ? "try" : "and", "%s", advice);
    }
}

static void set_suggestions(json_t *object, const Estimate *estimate)
{
    json_t *suggestions = add_array(object, "suggestions");
    for (guint i = 0; i < estimate->n_suggestions; i++) {
        const Suggestion *suggestion = &estimate->suggestions[i];
        g_autofree char *message = suggestion_text(suggestion, estimate->bound);
        json_t *entry = append_object(suggestions);
        set_text(entry, "kind", remedy_names[suggestion->remedy]);
        set_place(entry, suggestion->place);
        set_text(entry, "message", message);
        if (suggestion->ideal > 0) {
            set_real(entry, "actual", suggestion->actual);
            set_real(entry, "ideal", suggestion->ideal);
        }
    }
}

static void set_estimate(json_t *object, const Estimate *estimate)
{
    set_member(object, &estimate->member);
    set_real(object, "seconds", estimate->member.seconds);
    set_text(object, "bound", bounds[estimate->bound].name);
    set_text(object, "explanation", words[estimate->bound].meaning);
    json_t *busy = add_object(object, "busy");
    for (Bound bound = 0; bound < BOUND_RESOURCE_COUNT; bound++)
        set_real(busy, bounds[bound].name, estimate->busy[bound]);
    set_real(object, "launch_seconds", estimate->launch_seconds);
    set_count(object, "dram_bytes", (guint64)estimate->dram_bytes);
    set_count(object, "flops", (guint64)all_flops(estimate));
    set_real(object, "gb_per_second", estimate->dram_bytes / estimate->member.seconds / 1e9);
    set_real(object, "gflops", all_flops(estimate) / estimate->member.seconds / 1e9);
    set_real(object, "waves", estimate->waves);
    set_occupancy(add_object(object, "occupancy"), &estimate->occupancy);
    set_integer(object, "spilled_bytes", estimate->spilled_bytes);
    set_count(object, "sampled_blocks", estimate->sampled_blocks);
    json_t *lines = add_array(object, "lines");
    for (guint i = 0; i < estimate->lines->len; i++) {
        const LineCost *line = &g_array_index(estimate->lines, LineCost, i);
        if (line->seconds == 0)
            break;
        json_t *entry = append_object(lines);
        set_place(entry, line->place);
        set_real(entry, "seconds", line->seconds);
    }
    set_suggestions(object, estimate);
}

void encode_estimate(json_t *object, const EstimateEvent *event)
{
    set_estimate(object, estimate_longest(event));
    set_real(object, "seconds", estimate_seconds(event));
    set_model(object, &event->model);
    json_t *group = event->n_launches > 1 ? add_array(object, "launches") : NULL;
    for (guint i = 0; group != NULL && i < event->n_launches; i++)
        set_estimate(append_object(group), &event->launches[i]);
}
