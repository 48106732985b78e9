/* A host thread that takes blocks from a run until none is left. */
#pragma once

#include "sim/machine.h"

Worker *worker_new(Run *run, guint index);
void worker_free(Worker *worker);
/* A thread's function; `data` is the Worker. */
gpointer worker_run(gpointer data);
