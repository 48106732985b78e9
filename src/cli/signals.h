/* Ctrl-C, and the signals that ask the program to end. Each only interrupts the work in hand, so
 * that workers and temporary files are cleaned up in the ordinary way. */
#pragma once

#include <glib.h>

void signals_install(void);

/* Whether SIGTERM or SIGHUP has come. */
gboolean signals_ending(void);

/* Waits until `descriptor` can be read. FALSE when a signal came first. */
gboolean signals_wait_for_input(int descriptor);

/* If a signal ended the work, the program dies of it, as its parent expects. */
void signals_finish(void);
