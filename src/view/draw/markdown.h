/* Markdown, drawn as terminal text. */
#pragma once

#include "view/draw/terminal.h"

/* Prints `text`, wrapped to the terminal, with an empty line between blocks. HTML is left out. */
void markdown_print(Terminal *terminal, const char *text);
