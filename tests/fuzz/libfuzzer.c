/* libFuzzer's way in. FUZZ_TARGET names the target. */
#include "targets.h"

int LLVMFuzzerTestOneInput(const guint8 *bytes, gsize length);

static FuzzTarget *find_target(const char *wanted)
{
#define X(name)                        \
    if (g_strcmp0(wanted, #name) == 0) \
        return fuzz_##name;
    FUZZ_TARGETS(X)
#undef X
    g_error("FUZZ_TARGET names no target");
}

int LLVMFuzzerTestOneInput(const guint8 *bytes, gsize length)
{
    find_target(g_getenv("FUZZ_TARGET"))(bytes, length);
    return 0;
}
