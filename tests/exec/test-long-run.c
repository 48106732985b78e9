#include <string.h>

#include "exec/long-run.h"

typedef struct {
    Sink sink;
    GString *notes;
} NoteSink;

static void keep_note(Sink *sink, const Event *event)
{
    g_string_append(((NoteSink *)sink)->notes, ((const NoteEvent *)event->data)->message);
}

/* The note that this progress gives, or "". */
static char *note_for(LongRun *run, const char *sizes, Progress progress)
{
    NoteSink sink = {{.emit = keep_note}, g_string_new(NULL)};
    g_autoptr(GBytes) data = g_bytes_new(&progress, sizeof progress);
    Message message = {MESSAGE_PROGRESS,    "multiply",          {"a.cu", 40}, (char *)sizes,
                       .grid = {10, 10, 1}, .block = {32, 1, 1}, .data = data};
    long_run_update(run, &message, &sink.sink);
    return g_string_free(sink.notes, FALSE);
}

static void test_one_launch(void)
{
    LongRun run = {0};
    g_autofree char *early = note_for(&run, "n = 4096", (Progress){TRUE, 18, 1, 9, 9, 9});
    g_autofree char *first = note_for(&run, "n = 4096", (Progress){TRUE, 20, 1, 10, 10, 10});
    g_autofree char *between = note_for(&run, "n = 4096", (Progress){TRUE, 40, 1, 20, 20, 20});
    g_autofree char *second = note_for(&run, "n = 4096", (Progress){TRUE, 60, 1, 30, 30, 30});
    g_assert_cmpstr(early, ==, "");
    g_assert_cmpstr(
        first, ==,
        "multiply at a.cu:40 has run for 10 s. This launch has finished 20 of its 100 "
        "blocks, and needs about 40 s more. The simulator is far slower than a GPU. For "
        "a shorter run, reduce the size of the problem (n = 4096).");
    g_assert_cmpstr(between, ==, "");
    g_assert_nonnull(strstr(second, "needs about 20 s more"));
}

static void test_many_launches(void)
{
    LongRun run = {0};
    g_autofree char *minor = note_for(&run, "", (Progress){FALSE, 100, 5000, 0.001, 1, 10});
    g_autofree char *major = note_for(&run, "", (Progress){FALSE, 100, 5000, 0.002, 9, 10});
    g_assert_cmpstr(minor, ==, "");
    g_assert_cmpstr(
        major, ==,
        "multiply at a.cu:40 has been launched 5000 times, in 9 s. The simulator is far "
        "slower than a GPU. For a shorter run, reduce the number of launches, or the "
        "number of threads (3200) or the work of each.");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/long-run/one-launch", test_one_launch);
    g_test_add_func("/long-run/many-launches", test_many_launches);
    return g_test_run();
}
