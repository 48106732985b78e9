#include "config.h"

#include <locale.h>

#include "base/busy.h"
#include "cli/options.h"
#include "cli/shell-words.h"
#include "cli/signals.h"
#include "gpu/link.h"
#include "grade/worker.h"
#include "view/view.h"

static Sink *open_view(const Options *options)
{
    if (options->grading.format != NULL)
        return report_sink_new(options->grading.format, stdout, stderr);
    if (options->json)
        return json_sink_new(stdout);
    return text_sink_new(
        &(TextOptions){.out = stdout, .errors = stderr, .colour = view_wants_colour(stdout)});
}

static Status say(const Options *options, Sink *view, const char *text)
{
    if (options->json)
        sink_note(view, "%s", text);
    else
        fputs(text, stdout);
    return STATUS_OK;
}

static Status run(char **argv)
{
    g_auto(Options) options = {0};
    g_autoptr(GError) error = NULL;
    gboolean understood = options_parse(&options, argv, &error);
    g_autoptr(Sink) view = open_view(&options);
    if (!understood) {
        sink_error(view, error);
        return STATUS_BAD_INPUT;
    }
    if (options.help) {
        g_autofree char *help = options_help(&options);
        return say(&options, view, help);
    }
    if (options.version)
        return say(&options, view, PACKAGE_STRING "\n");
    return options.subcommand->run(&options, view);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    /* Characters follow the user's locale. Numbers never do: they are C's. */
    setlocale(LC_CTYPE, "");
    if (g_strcmp0(argv[1], COMPLETE_OPTION) == 0) {
        shell_words_print(argv + 2);
        return STATUS_OK;
    }
    if (g_strcmp0(argv[1], WORKER_OPTION) == 0)
        return worker_main();
    if (g_strcmp0(argv[1], LINK_SERVE_OPTION) == 0)
        return link_serve();
    signals_install();
    busy_enable();
    Status status = run(argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fputs("error: the output could not be written\n", stderr);
        status = STATUS_UNSUPPORTED;
    }
    signals_finish();
    return (int)status;
}
