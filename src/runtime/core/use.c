#include "runtime/core/use.h"

#include <string.h>

#include "base/undo-log.h"

Use *use_new(Allocation *allocation, UseKind kind, const Work *work)
{
    Use *use = g_atomic_rc_box_new0(Use);
    use->allocation = allocation;
    use->kind = kind;
    if (work != NULL) {
        use->name = work->name;
        use->place = work->place;
        use->serial = work->serial;
        use->graph_run = work->graph_run;
        use->is_staged = work->is_staged;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(use->bytes); i++)
        use->bytes[i].bytes = allocation->bytes;
    use->polled.bytes = allocation->bytes;
    if (kind != USE_ACCESSES)
        byteset_add(&use->bytes[TOUCH_WRITE], 0, allocation->bytes);
    return use;
}

Use *use_ref(Use *use)
{
    return g_atomic_rc_box_acquire(use);
}

static void use_clear(gpointer pointer)
{
    Use *use = pointer;
    if (use->source != NULL) {
        use_unref(use->source);
        return;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(use->bytes); i++)
        byteset_clear(&use->bytes[i]);
    byteset_clear(&use->polled);
}

void use_unref(Use *use)
{
    g_atomic_rc_box_release_full(use, use_clear);
}

GPtrArray *uses_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)use_unref);
}

Use *use_of_span(const Span *span, const Work *work)
{
    Use *use = use_new(span->allocation, USE_ACCESSES, work);
    for (gsize row = 0; row < span->rows; row++)
        byteset_add(&use->bytes[span->writes ? TOUCH_WRITE : TOUCH_READ],
                    span_row_offset(span, row), span->width);
    return use;
}

Use *use_repeat(Use *earlier, Allocation *allocation, const Work *work)
{
    Use *use = use_new(allocation, USE_ACCESSES, work);
    use->source = use_ref(earlier);
    memcpy(use->bytes, earlier->bytes, sizeof use->bytes);
    use->polled = earlier->polled;
    return use;
}

gboolean use_has_kept_value(const Use *use, gsize offset)
{
    if (use->undo_log != NULL)
        return undo_log_old_byte(use->undo_log, offset) == use->allocation->data[offset];
    return use->old != NULL && use->old[offset - use->old_start] == use->allocation->data[offset];
}

gboolean use_is_empty(const Use *use)
{
    for (gsize i = 0; i < G_N_ELEMENTS(use->bytes); i++)
        if (!byteset_is_empty(&use->bytes[i]))
            return FALSE;
    return TRUE;
}
