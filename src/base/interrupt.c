#include "base/interrupt.h"

#include <stdatomic.h>

#include "base/error.h"

static atomic_bool pending;

void interrupt_request(void)
{
    atomic_store(&pending, TRUE);
}

void interrupt_clear(void)
{
    atomic_store(&pending, FALSE);
}

gboolean interrupt_pending(void)
{
    return atomic_load_explicit(&pending, memory_order_relaxed);
}

gboolean interrupt_check(GError **error)
{
    return !interrupt_pending() || fail(error, ERROR_INTERRUPTED, "interrupted");
}
