/* Places in the learner's files, and the text that stood there when it was last read. */
#pragma once

#include <glib.h>

typedef struct {
    const char *file; /* interned (g_intern_string); NULL when the place is unknown */
    int line;         /* from 1; 0 when unknown */
    int column;       /* from 1, in bytes; 0 when unknown */
} Place;

static inline gboolean same_line(Place a, Place b)
{
    return a.file == b.file && a.line == b.line;
}

/* Records what `file` held when it was compiled or parsed. It need not exist on disk. */
void source_remember(const char *file, const char *text);

void source_forget_all(void);

/* The text last remembered for `file`, or NULL. The caller frees it. */
char *source_text(const char *file);

/* The line at `place` without its line ending, or NULL. The caller frees it. */
char *source_line(Place place);
