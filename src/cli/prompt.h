#pragma once

#include "cli/session.h"

/* Reads and runs statements from the terminal, until Ctrl-D or `quit`. Ctrl-C stops what is running
 * or being typed. The prompt itself goes to `out`. */
void prompt_run(Session *session, FILE *out);

/* Reads statements from standard input until its end, with a prompt if it is a terminal. */
void prompt_serve(Session *session, const Options *options);
