#include "lesson/format/reason.h"
#include "findings/finding.h"

gboolean reason_is_finding(const char *name)
{
    for (FindingKind kind = 0; kind < FINDING_KIND_COUNT; kind++)
        if (g_strcmp0(name, finding_kind_name(kind)) == 0)
            return TRUE;
    return FALSE;
}

static gboolean check(const char *name, const char *const *others, Place place, GError **error)
{
    if (g_strv_contains(others, name) || reason_is_finding(name))
        return TRUE;
    g_autofree char *list = g_strjoinv(", ", (char **)others);
    return fail_at(error, ERROR_INPUT, place,
                   "expected %s or a kind of finding such as out-of-bounds, but found `%s`", list,
                   name);
}

gboolean reason_check_for_step(const char *name, Place place, GError **error)
{
    static const char *const reasons[] = {REASON_MISMATCH, REASON_ERROR, REASON_STATUS,
                                          REASON_CRASH, NULL};
    return check(name, reasons, place, error);
}

gboolean reason_check_for_answer(const char *name, Place place, GError **error)
{
    static const char *const reasons[] = {REASON_COMPILE,       REASON_LAUNCH,    REASON_MISMATCH,
                                          REASON_INPUT_CHANGED, REASON_OUTPUT,    REASON_ONE_WRITER,
                                          REASON_SHARED_WORK,   REASON_CONDITION, REASON_SLOW,
                                          REASON_STATUS,        REASON_CRASH,     NULL};
    return check(name, reasons, place, error);
}

const char *reason_of_launch(const LaunchEvent *launch)
{
    const GPtrArray *findings = launch->result->findings;
    if (findings->len > 0)
        return finding_kind_name(((const Finding *)findings->pdata[0])->kind);
    return launch->comparison != NULL && !launch->comparison->passed ? REASON_MISMATCH : NULL;
}

const char *reason_of_program(const ProgramEvent *program)
{
    if (program->findings->len > 0)
        return finding_kind_name(((const Finding *)program->findings->pdata[0])->kind);
    return program->crash != NULL ? REASON_CRASH : program->status != 0 ? REASON_STATUS : NULL;
}
