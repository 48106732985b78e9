/* What a program calls in place of a function that we lack; see exec/missing-calls.h. */
#include "runtime/libraries/library.h"

/* The queued work runs first, so that its findings are reported. */
EXPORTED_AS(void, cudalearnRefuseCall, , const char *message)
{
    ENTER_ALWAYS();
    queue_wait_for_all(call.runtime);
    stop_unsupported(call.runtime, call_place(&call), "%s", message);
}
