#include "workspace/pictures/save.h"

#include <string.h>

#include "base/paths.h"
#include "formats/savefile.h"
#include "view/view.h"
#include "workspace/launch/picking.h"

struct LastPictures {
    GData *arguments; /* a command that draws -> the arguments that it last had */
};

LastPictures *last_pictures_new(void)
{
    LastPictures *last = g_new0(LastPictures, 1);
    return last;
}

void last_pictures_free(LastPictures *last)
{
    g_datalist_clear(&last->arguments);
    g_free(last);
}

void remember_picture(Workspace *workspace, const char *command, const Invocation *call)
{
    char *text = g_strdup(call->text);
    g_datalist_set_data_full(&workspace->last_pictures->arguments, command, text, g_free);
}

/* A scanner at the last word of the arguments. */
static Scanner find_last_word(const Invocation *call)
{
    Scanner last = scan_arguments(call);
    for (Scanner next = last; next.token.kind != LEX_END; scanner_advance(&next))
        if (next.token.text != next.taken || next.token.kind == LEX_STRING)
            last = next;
    return last;
}

gboolean saves_picture(const Invocation *call)
{
    Scanner scanner = find_last_word(call);
    g_autofree char *word = parse_word(&scanner, "a file", NULL);
    return word != NULL && path_has_ending(word, ".svg");
}

/* Keeps the last picture as SVG, and lets every other event through. */
typedef struct {
    Sink sink;
    Sink *next;
    char *svg;
} SvgSink;

static void keep_svg(Sink *sink, const Event *event)
{
    SvgSink *svg_sink = (SvgSink *)sink;
    char *svg = picture_to_svg(event);
    if (svg != NULL) {
        g_free(svg_sink->svg);
        svg_sink->svg = svg;
    } else {
        sink_emit(svg_sink->next, event);
    }
}

/* save: command arguments file */
gboolean save_picture(Workspace *workspace, const Invocation *call, GError **error)
{
    Scanner scanner = scan_arguments(call), file = find_last_word(call);
    g_autofree char *name = scanner_text(&scanner);
    const Command *command = command_table_find(workspace->commands, name);
    if (command == NULL || !command->draws)
        return fail(error, ERROR_INPUT,
                    "an .svg file holds a picture; say which, as in save map \"x.svg\" or "
                    "save image m \"x.svg\"");
    scanner_advance(&scanner);
    g_autofree char *given =
        g_strndup(scanner.token.text, (gsize)MAX(file.token.text - scanner.token.text, 0));
    const char *earlier = g_datalist_get_data(&workspace->last_pictures->arguments, name);
    g_autofree char *arguments = g_strdup(*given == '\0' && earlier ? earlier : g_strchomp(given));
    g_autofree char *word = parse_word(&file, "a file", error);
    g_autofree char *path = resolve_path(call->folder, word);

    SvgSink svg_sink = {{keep_svg}};
    svg_sink.next = workspace_set_sink(workspace, &svg_sink.sink);
    gboolean drawn = run_with_pick(
        workspace, command, &(Invocation){arguments, scanner.token.place, call->folder}, error);
    workspace_set_sink(workspace, svg_sink.next);
    g_autofree char *svg = svg_sink.svg;
    if (!drawn)
        return FALSE;
    if (svg == NULL)
        return fail(error, ERROR_INPUT, "`%s` had no picture to draw", name);
    if (!svg_file_check(path, error) || !savefile_write(path, svg, strlen(svg), error))
        return FALSE;
    if (is_typed_in(call->place))
        sink_note(workspace->sink, "Saved the picture to %s.", path);
    return TRUE;
}
