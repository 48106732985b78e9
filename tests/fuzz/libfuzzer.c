/* libFuzzer's way in. FUZZ_TARGET names the target. */
#include <string.h>

#include "targets.h"

int LLVMFuzzerTestOneInput(const guint8 *bytes, gsize length);
gsize LLVMFuzzerCustomMutator(guint8 *bytes, gsize length, gsize room, guint seed);
gsize LLVMFuzzerMutate(guint8 *bytes, gsize length, gsize room);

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

/* Half of the changes are libFuzzer's own. */
gsize LLVMFuzzerCustomMutator(guint8 *bytes, gsize length, gsize room, guint seed)
{
    if (seed % 2 == 0)
        return LLVMFuzzerMutate(bytes, length, room);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) text = g_string_new_len((const char *)bytes, (gssize)length);
    fuzz_mutate(random, text);
    length = MIN(text->len, room);
    memcpy(bytes, text->str, length);
    return length;
}
