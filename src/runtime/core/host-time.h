/* The processor time that a thread has spent in long stretches of the program's own code, between
 * its calls of the runtime. Short stretches are left out, so that a program which only times the
 * GPU prints the same figures on every machine. */
#pragma once

/* Nothing is measured before this is called. */
void host_time_start(void);

/* They may be nested. */
void host_time_enter_runtime(void);
void host_time_leave_runtime(void);

double host_time_seconds(void);
