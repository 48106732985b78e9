#include "gpu/fault.h"

#include <string.h>

static const struct {
    FindingKind kind;
    const char *title, *advice;
} faults[] = {
    [GPU_BAD_ADDRESS] = {FINDING_INVALID_POINTER, "bad address",
                         "Look for an index far outside its array, or a null pointer."},
    [GPU_MISALIGNED] = {FINDING_MISALIGNED, "misaligned access",
                        "An address must be a multiple of the size of what is read or written."},
    [GPU_STACK_OVERFLOW] = {FINDING_OUT_OF_BOUNDS, "stack overflow",
                            "Look for deep recursion, or an index outside a local array."},
    [GPU_ASSERT] = {FINDING_ASSERT, "failed assert", NULL},
    [GPU_TRAP] = {FINDING_ASSERT, "trap",
                  "A kernel traps at __trap(), and where the compiler saw that it must go wrong."},
    [GPU_TIMED_OUT] =
        {FINDING_HANG, "time-out",
         "Look for a loop that never ends, or a barrier that some threads never reach."},
};

static guint32 number(const GMatchInfo *match, int group)
{
    g_autofree char *digits = g_match_info_fetch(match, group);
    return (guint32)g_ascii_strtoull(digits, NULL, 10);
}

/* The driver writes a line for each thread that failed, in no fixed order. */
static char *read_assert(Finding *finding, const char *lines)
{
    g_autoptr(GRegex) pattern =
        g_regex_new("^(.+?):(\\d+): .*block: \\[(\\d+),(\\d+),(\\d+)\\], "
                    "thread: \\[(\\d+),(\\d+),(\\d+)\\] Assertion `(.*)` failed",
                    G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, lines, 0, &match))
        return g_strdup("an assert failed on the GPU");
    g_autofree char *file = g_match_info_fetch(match, 1);
    g_autofree char *source = source_text(file);
    if (source != NULL)
        finding->place = (Place){g_intern_string(file), (int)number(match, 2), 0};
    g_autofree char *condition = g_match_info_fetch(match, 9);
    g_autofree char *valid = g_utf8_make_valid(condition, -1);
    return g_strdup_printf(
        "assert(%s) failed on the GPU, in thread (%u, %u, %u) of block (%u, %u, %u)", valid,
        number(match, 6), number(match, 7), number(match, 8), number(match, 3), number(match, 4),
        number(match, 5));
}

Finding *fault_describe(GpuOutcome outcome, const char *detail, const GpuProgram *program)
{
    Finding *finding = g_new0(Finding, 1);
    finding->kind = faults[outcome].kind;
    finding->place = program->place;
    finding->title = g_strdup(faults[outcome].title);
    finding->advice = g_strdup(faults[outcome].advice);
    if (outcome == GPU_ASSERT)
        finding->message = read_assert(finding, detail);
    else if (detail[0] == '\0')
        finding->message = g_strdup_printf(
            "the kernel was still running on the GPU after %g seconds", program->timeout);
    else
        finding->message = g_strdup_printf("the GPU stopped this kernel: %s", detail);
    return finding;
}
