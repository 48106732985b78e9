/* A line on standard error that tells what is taking so long. It appears once work has gone on for
 * a second without output, and is gone again before anything else is printed.
 *
 *     BUSY busy = busy_begin("compiling %s", name);
 */
#pragma once

#include <glib.h>
#include <stdio.h>

/* Until this is called, and unless standard error is a terminal, the rest does nothing. */
void busy_enable(void);

typedef struct {
    gboolean is_counted;
    char *outer; /* the label that it replaced */
} Busy;

/* Declares a variable that exists only for its cleanup function. */
#define BUSY G_GNUC_UNUSED g_auto(Busy)

Busy busy_begin(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Shows no label itself, but makes the pieces of work inside it count as one wait. */
Busy busy_begin_group(void);
void busy_end(Busy *busy);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Busy, busy_end)

/* Reports the progress of the innermost work. Any thread may call it, and it is cheap. */
void busy_report(guint64 done, guint64 total);

/* For a process that draws no line itself: each later report goes to this function instead. */
void busy_forward_reports(void (*receive)(guint64 done, guint64 total));

/* Draws a progress bar at once, which stays in place of any other work's label. A NULL `label`
 * erases it. */
void busy_draw_bar(const char *label, guint done, guint total);

/* Erases the line, and restarts the delay of one second. Call it before printing. */
void busy_wipe(void);

/* The same, unless what is printed to `file` goes to a disk. */
void busy_wipe_for(FILE *file);
