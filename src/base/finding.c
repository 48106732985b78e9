#include "base/finding.h"

void finding_free(Finding *finding)
{
    g_free(finding->title);
    g_free(finding->message);
    g_free(finding->advice);
    g_free(finding->variable);
    g_free(finding);
}

const char *finding_kind_name(FindingKind kind)
{
    static const char *const names[] = {
#define X(id, name) name,
        FINDING_KINDS(X)
#undef X
    };
    return names[kind];
}

const char *memory_space_name(MemorySpace space)
{
    static const char *const names[] = {NULL, "global", "shared", "local", "constant"};
    return names[space];
}

gboolean findings_have_hang(const GPtrArray *findings)
{
    for (guint i = 0; i < findings->len; i++)
        if (((const Finding *)findings->pdata[i])->kind == FINDING_HANG)
            return TRUE;
    return FALSE;
}
