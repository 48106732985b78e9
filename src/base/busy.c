#include "base/busy.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATIENCE = G_USEC_PER_SEC, PERIOD = G_USEC_PER_SEC / 5, USUAL_WIDTH = 80 };

static struct {
    gboolean is_enabled;
    GMutex lock;
    GCond has_work;
    guint depth;
    char *label; /* NULL between the pieces of a group */
    gint64 since;
    int drawn; /* columns */
    gboolean has_bar;
    atomic_uint_fast64_t done, total;
    void (*receive)(guint64 done, guint64 total); /* may be NULL */
} line;

/* Spaces wipe the line on any terminal, even one with no escape sequences. */
static void draw(const char *text)
{
    struct winsize size;
    int width =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : USUAL_WIDTH;
    int length = MIN((int)strlen(text), width - 1);
    if (length > 0 || line.drawn > 0)
        fprintf(stderr, "\r%-*.*s\r", MIN(line.drawn, width - 1), length, text);
    line.drawn = length;
}

static void draw_progress(gint64 waited)
{
    guint64 done = line.done, total = line.total;
    g_autoptr(GString) text = g_string_new(line.label);
    if (total > 1)
        g_string_append_printf(text, ": %d%%",
                               (int)(100 * (double)MIN(done, total) / (double)total));
    g_string_append_printf(text, " (%d s; Ctrl-C stops it)", (int)(waited / G_USEC_PER_SEC));
    draw(text->str);
}

static gpointer keep_drawing(gpointer data)
{
    for (g_mutex_lock(&line.lock); line.is_enabled;) {
        gint64 now = g_get_monotonic_time();
        if (line.label != NULL && !line.has_bar && now - line.since >= PATIENCE)
            draw_progress(now - line.since);
        if (line.depth == 0)
            g_cond_wait(&line.has_work, &line.lock);
        else
            g_cond_wait_until(&line.has_work, &line.lock, now + PERIOD);
    }
    g_mutex_unlock(&line.lock);
    return data;
}

void busy_enable(void)
{
    if (!isatty(STDERR_FILENO))
        return;
    line.is_enabled = TRUE;
    /* Signals must go to the thread that waits for them. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    g_thread_unref(g_thread_new("progress", keep_drawing, NULL));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* Takes `label`. */
static Busy begin(char *label)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&line.lock);
    Busy busy = {TRUE, line.label};
    line.label = label != NULL ? label : g_strdup(busy.outer);
    line.total = 0;
    if (line.depth++ == 0) {
        line.since = g_get_monotonic_time();
        g_cond_signal(&line.has_work);
    }
    return busy;
}

Busy busy_begin(const char *format, ...)
{
    if (!line.is_enabled)
        return (Busy){0};
    va_list arguments;
    va_start(arguments, format);
    char *label = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    for (char *at = label; *at != '\0'; at++)
        *at = g_ascii_isprint(*at) ? *at : '?';
    return begin(label);
}

Busy busy_begin_group(void)
{
    return line.is_enabled ? begin(NULL) : (Busy){0};
}

void busy_end(Busy *busy)
{
    if (!busy->is_counted)
        return;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&line.lock);
    g_free(line.label);
    line.label = busy->outer;
    line.total = 0;
    if (--line.depth > 0)
        return;
    /* Work on several threads ends in any order. */
    g_clear_pointer(&line.label, g_free);
    if (!line.has_bar)
        draw("");
}

void busy_forward_reports(void (*receive)(guint64 done, guint64 total))
{
    line.receive = receive;
}

void busy_report(guint64 done, guint64 total)
{
    if (line.receive != NULL)
        line.receive(done, total);
    if (!line.is_enabled)
        return;
    atomic_store_explicit(&line.done, done, memory_order_relaxed);
    atomic_store_explicit(&line.total, total, memory_order_relaxed);
}

void busy_wipe(void)
{
    if (!line.is_enabled)
        return;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&line.lock);
    draw("");
    line.since = g_get_monotonic_time();
}

void busy_wipe_for(FILE *file)
{
    struct stat status;
    if (line.is_enabled && (fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode)))
        busy_wipe();
}

void busy_draw_bar(const char *label, guint done, guint total)
{
    static const char full[] = "##############################";
    const guint width = sizeof full - 1;
    if (!line.is_enabled)
        return;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&line.lock);
    line.has_bar = label != NULL;
    g_autofree char *text =
        label != NULL ? g_strdup_printf("%s [%-*.*s] %u of %u", label, (int)width,
                                        (int)(width * done / MAX(total, 1)), full, done, total)
                      : g_strdup("");
    draw(text);
}
