/* Ctrl-C only raises a flag. Long work polls it and stops at a safe point. */
#pragma once

#include <glib.h>

/* Safe in a signal handler. */
void interrupt_request(void);
void interrupt_clear(void);
gboolean interrupt_pending(void);

/* FALSE, with ERROR_INTERRUPTED, when an interrupt is pending. */
gboolean interrupt_check(GError **error);
