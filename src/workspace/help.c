/* `help` and `explain`. */
#include "base/paths.h"
#include "base/suggest.h"
#include "base/textfile.h"
#include "workspace/state.h"

HANDLER(help)
{
    Workspace *workspace = data;
    const GPtrArray *rows = command_table_rows(workspace->commands);
    g_autoptr(GArray) topics = g_array_new(FALSE, FALSE, sizeof(HelpTopic));
    for (guint i = 0; i < rows->len; i++) {
        const Command *row = rows->pdata[i];
        if (*call->text == '\0' || g_ascii_strcasecmp(call->text, row->help.name) == 0)
            g_array_append_val(topics, row->help);
    }
    if (topics->len > 0) {
        emit_help(workspace->sink, &(HelpEvent){(const HelpTopic *)topics->data, topics->len});
        return TRUE;
    }
    g_autoptr(GPtrArray) names = workspace_names(workspace, COMPLETE_TOPICS);
    g_autofree char *hint = suggest(call->text, names);
    return fail_at(error, ERROR_INPUT, call->place, "there is no help on `%s`%s", call->text,
                   *hint != '\0' ? hint : "; `help` lists the topics");
}

static gboolean show_page(Workspace *workspace, const char *kind, GError **error)
{
    g_autofree char *relative = g_strdup_printf("explain/%s.md", kind),
                    *path = paths_data(relative);
    g_autofree char *text = textfile_read(path, LARGEST_SOURCE, error);
    if (text != NULL)
        emit_page(workspace->sink, &(PageEvent){kind, text});
    return text != NULL;
}

HANDLER(explain)
{
    Workspace *workspace = data;
    const LaunchEvent *last = workspace->now.last;
    if (*call->text == '\0' && last != NULL && last->result->findings->len > 0)
        return show_page(
            workspace, finding_kind_name(((const Finding *)last->result->findings->pdata[0])->kind),
            error);
    g_autoptr(GPtrArray) kinds = workspace_names(workspace, COMPLETE_FINDINGS);
    g_autofree char *kind = g_strdelimit(g_ascii_strdown(call->text, -1), " _", '-');
    if (g_ptr_array_find_with_equal_func(kinds, kind, g_str_equal, NULL))
        return show_page(workspace, kind, error);
    g_autofree char *hint = suggest(kind, kinds);
    g_ptr_array_add(kinds, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)kinds->pdata);
    if (*kind == '\0') {
        sink_note(workspace->sink, "`explain KIND` tells of one of these: %s.", list);
        return TRUE;
    }
    return fail_at(error, ERROR_INPUT, call->place, "there is no kind of finding `%s`%s%s",
                   call->text, *hint != '\0' ? hint : "; the kinds are ",
                   *hint != '\0' ? "" : list);
}
