#include "runtime/core/progress.h"

#include <string.h>

#include "base/busy.h"

enum { PERIOD = G_USEC_PER_SEC / 4, MOST_SIZES = 3 };

/* The launches of one kernel from one line. */
typedef struct {
    const char *kernel, *file;
    gint64 line;
    guint64 n_launches;
    gint64 microseconds;
} LineTotal;

/* Only one launch runs at a time, and its reports have no room for a pointer to this. */
static struct {
    const Work *work; /* NULL between launches */
    const Kernel *kernel;
    const Launch *launch;
    LineTotal *line;
    gint64 began;
    gboolean is_shown;

    GHashTable *lines;         /* LineTotal */
    gint64 earlier, last_sent; /* in the simulator's time: before this stretch, and of a message */
} now;

/* The arguments that may be sizes, as in "n = 4096, steps = 100". */
static char *list_sizes(void)
{
    const KernelSignature *signature = now.kernel->signature;
    GString *list = g_string_new(NULL);
    for (guint i = 0, count = 0; i < signature->n_parameters && count < MOST_SIZES; i++) {
        const CField *parameter = &signature->parameters[i];
        const CType *type = parameter->type;
        guint64 value = 0;
        if (type->kind == CTYPE_NUMBER && !element_is_floating(type->element))
            memcpy(&value, now.launch->parameters->data + parameter->offset,
                   MIN(type->size, sizeof value));
        if (value > 1 && value <= G_MAXINT && now.kernel->author == AUTHOR_LEARNER)
            g_string_append_printf(list, "%s%s = %" G_GUINT64_FORMAT, count++ > 0 ? ", " : "",
                                   parameter->name, value);
    }
    return g_string_free(list, FALSE);
}

static double in_seconds(gint64 microseconds)
{
    return (double)microseconds / G_USEC_PER_SEC;
}

static void send_progress(gboolean is_running, guint64 blocks_done, gint64 spent)
{
    Progress progress = {is_running,
                         blocks_done,
                         now.line->n_launches,
                         in_seconds(spent),
                         in_seconds(now.line->microseconds + spent),
                         in_seconds(now.earlier + spent)};
    g_autofree char *sizes = list_sizes();
    send_data(now.work->runtime,
              (Message){MESSAGE_PROGRESS, now.work->name, now.work->place, sizes,
                        .grid = now.launch->grid, .block = now.launch->block},
              &progress, sizeof progress);
    now.last_sent = now.earlier + spent;
    now.is_shown = is_running;
}

/* A grid that the kernel has launched has another total. */
static void receive_report(guint64 done, guint64 total)
{
    gint64 spent = now.work != NULL ? g_get_monotonic_time() - now.began : 0;
    if (spent >= PERIOD && now.earlier + spent - now.last_sent >= PERIOD)
        send_progress(TRUE, total == dim3_volume(now.launch->grid) ? done : 0, spent);
}

static guint line_hash(gconstpointer line)
{
    return g_direct_hash(((const LineTotal *)line)->kernel) +
           (guint)((const LineTotal *)line)->line;
}

static gboolean line_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, G_STRUCT_OFFSET(LineTotal, n_launches)) == 0;
}

void progress_begin(const Work *work, const Kernel *kernel, const Launch *launch)
{
    if (now.lines == NULL) {
        now.lines = g_hash_table_new(line_hash, line_equal);
        busy_forward_reports(receive_report);
    }
    LineTotal line = {work->name, work->place.file, work->place.line};
    now.line = g_hash_table_lookup(now.lines, &line);
    if (now.line == NULL)
        g_hash_table_add(now.lines, now.line = g_memdup2(&line, sizeof line));
    now.line->n_launches += !work->has_waited;
    now.work = work;
    now.kernel = kernel;
    now.launch = launch;
    now.began = g_get_monotonic_time();
}

void progress_end(void)
{
    gint64 spent = g_get_monotonic_time() - now.began;
    if (now.is_shown || now.earlier + spent - now.last_sent >= PERIOD)
        send_progress(FALSE, dim3_volume(now.launch->grid), spent);
    now.line->microseconds += spent;
    now.earlier += spent;
    now.work = NULL;
}
