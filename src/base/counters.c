#include "base/counters.h"

const char *counter_name(Counter counter)
{
    static const char *const names[] = {
#define X(id, name) name,
        COUNTERS(X)
#undef X
    };
    return names[counter];
}

void profile_free(Profile *profile)
{
    g_array_unref(profile->lines);
    g_free(profile);
}
