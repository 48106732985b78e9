/* Tells the words of CUDA C++, or the lines of a diff, apart by their style. */
#pragma once

#include "view/draw/terminal.h"

/* Prints `code` with each line that is not empty at column `indent`. `language` is the tag of a
 * fenced block. One that is not known gets a single style. */
void highlight_print(Terminal *terminal, const char *language, const char *code, int indent);
