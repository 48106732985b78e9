#include "runtime/core/context.h"

G_STATIC_ASSERT(MOST_DEVICES <= 8 * sizeof(DeviceSet));

static const DevicePreferences default_preferences = {.limits = {
                                                          [LIMIT_STACK] = 1024,
                                                          [LIMIT_PRINTF] = 8650752,
                                                          [LIMIT_HEAP] = 8 << 20,
                                                          [LIMIT_PENDING_LAUNCHES] = 2048,
                                                          [LIMIT_L2_FETCH] = 64,
                                                      }};

static _Thread_local int current;

Context *contexts_new(guint count)
{
    Context *contexts = g_new(Context, count);
    for (guint i = 0; i < count; i++)
        contexts[i] = (Context){(int)i, default_preferences};
    return contexts;
}

Context *context_current(Runtime *runtime)
{
    return &runtime->contexts[current];
}

Context *context_switch(Runtime *runtime, const Context *context)
{
    Context *before = context_current(runtime);
    current = context->number;
    return before;
}

Context *context_find(Runtime *runtime, int number)
{
    return (guint)number < runtime->settings.n_devices ? &runtime->contexts[number] : NULL;
}

void context_reset(Runtime *runtime, Context *context)
{
    context->preferences = default_preferences;
    context->peers = 0;
    for (guint i = 0; i < runtime->settings.n_devices; i++)
        runtime->contexts[i].peers &= ~context_bit(context);
}

gboolean contexts_have_failed(Runtime *runtime)
{
    for (guint i = 0; i < runtime->settings.n_devices; i++)
        if (runtime->contexts[i].sticky_error != CALL_SUCCESS)
            return TRUE;
    return FALSE;
}
