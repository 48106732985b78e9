/* The stepper, which `debug` opens on the last launch. Another launch closes it. */
#pragma once

#include "workspace/core/handler.h"

Stepper *stepper_new(void);
void stepper_free(Stepper *stepper);
gboolean stepper_is_open(const Workspace *workspace);

/* The last command that moved the open stepper, which Enter repeats; or NULL. */
const char *stepper_last_move(const Workspace *workspace);

/* The command that `word` stands for, if it is a short form of gdb's; otherwise `word`. `rest` is
 * just after it. */
const char *stepper_full_word(const Workspace *workspace, const char *word, Scanner rest);

COMMAND(debug);
COMMAND(step);
COMMAND(next);
COMMAND(continue);
COMMAND(barrier);
COMMAND(back);
COMMAND(focus);
COMMAND(break);
COMMAND(print);
COMMAND(finish);
COMMAND(until);
COMMAND(backtrace);
COMMAND(info);
COMMAND(display);
COMMAND(undisplay);
COMMAND(delete);
