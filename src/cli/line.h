/* Reading what the user types, through readline. It has one terminal, so this state is global. */
#pragma once

#include "cli/session.h"

/* Loads the history, and completes names from `session`. Prompts and echoes go to `out`. */
void line_open(Session *session, FILE *out);
void line_close(void);

typedef enum { LINE_READ, LINE_CANCELLED, LINE_END } LineStatus;

/* Adds a line and its ending to the statement in `text`; a paste may be several. Ctrl-C cancels it.
 */
LineStatus line_read(GString *text);

/* Adds a whole statement to the history, and to its file at once. */
void line_remember(const char *statement);
