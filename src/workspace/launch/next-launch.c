#include "workspace/launch/next-launch.h"

#include <string.h>

#include "formats/textfile.h"
#include "workspace/code/launch-list.h"
#include "workspace/code/loaded-files.h"
#include "workspace/code/prepared-launch.h"

struct NextLaunch {
    GPtrArray *launches; /* LaunchSyntax; may be NULL */
    Overrides overrides;
    const char *file;      /* where their kernel came from; may be NULL */
    char *line;            /* the `// launch:` line that this file had then; may be NULL */
    gboolean is_from_line; /* and not typed */
};

NextLaunch *next_launch_new(void)
{
    NextLaunch *next = g_new0(NextLaunch, 1);
    return next;
}

void next_launch_free(NextLaunch *next)
{
    g_clear_pointer(&next->launches, g_ptr_array_unref);
    g_free(next->line);
    g_free(next);
}

GPtrArray *next_launches(const Workspace *workspace)
{
    return workspace->next_launch->launches;
}

const Overrides *next_launch_overrides(const Workspace *workspace)
{
    return &workspace->next_launch->overrides;
}

/* What follows the colon, if `line` is a launch line; otherwise NULL. */
static const char *after_marker(const char *line)
{
    line += strspn(line, " \t");
    if (!g_str_has_prefix(line, "//"))
        return NULL;
    line += strspn(line, "/ \t");
    if (g_ascii_strncasecmp(line, "launch", strlen("launch")) != 0)
        return NULL;
    /* "// Launch: one thread for each element" is only a comment. */
    gboolean meant = g_str_has_prefix(line, "launch") || strstr(line, "<<") != NULL;
    line += strlen("launch");
    line += strspn(line, " \t");
    return meant && *line == ':' ? line + 1 + strspn(line + 1, " \t") : NULL;
}

gboolean workspace_read_launch_line(Workspace *workspace, const char *path, char **launch,
                                    Place *place, GError **error)
{
    *launch = NULL;
    g_autofree char *text = textfile_read(path, LARGEST_SOURCE, error);
    if (text == NULL)
        return FALSE;
    source_store_add(workspace->sources, path, text);
    const char *found = NULL;
    Place here = {g_intern_string(path), 0, 0};
    for (char *rest = text; rest != NULL;) {
        const char *line = strsep(&rest, "\n"), *start = after_marker(line);
        here.line++;
        if (start != NULL && found != NULL)
            return fail_at(error, ERROR_INPUT, here,
                           "a file may have only one `// launch:` line, and line %d is one already",
                           place->line);
        if (start != NULL) {
            found = start;
            *place = (Place){here.file, here.line, (int)(start - line) + 1};
        }
    }
    if (found == NULL)
        return TRUE;
    g_autoptr(GPtrArray) launches = parse_launches(found, *place, FALSE, error);
    if (launches == NULL) {
        g_prefix_error(error, "a `// launch:` line holds one launch and nothing else: ");
        return FALSE;
    }
    *launch = g_strchomp(g_strdup(found));
    return TRUE;
}

/* Records the `// launch:` line of the current file, so that a later edit of it is noticed. */
static void record_launch_line(Workspace *workspace)
{
    NextLaunch *next = workspace->next_launch;
    Place place = {0};
    g_clear_pointer(&next->line, g_free);
    next->is_from_line = FALSE;
    next->file = current_file_on_disk(workspace);
    if (next->file != NULL &&
        !workspace_read_launch_line(workspace, next->file, &next->line, &place, NULL))
        next->file = NULL;
}

void set_next_launches(Workspace *workspace, GPtrArray *launches)
{
    NextLaunch *next = workspace->next_launch;
    g_clear_pointer(&next->launches, g_ptr_array_unref);
    next->launches = launches;
    next->overrides = (Overrides){0};
    record_launch_line(workspace);
}

/* A launch line belongs to its own file's kernel. Whether a file that was loaded since has a line
 * for a kernel of the same name, as another version of it does. */
static gboolean has_newer_version(Workspace *workspace)
{
    const NextLaunch *next = workspace->next_launch;
    const char *path = current_file_on_disk(workspace);
    g_autofree char *line = NULL;
    Place place = {0};
    if (!next->is_from_line || path == NULL || path == next->file ||
        !workspace_read_launch_line(workspace, path, &line, &place, NULL) || line == NULL)
        return FALSE;
    size_t length = strcspn(line, "< \t");
    return length == strcspn(next->line, "< \t") && strncmp(line, next->line, length) == 0;
}

gboolean require_next_launch(Workspace *workspace, const char *verb, GError **error)
{
    NextLaunch *next = workspace->next_launch;
    const char *path = next->launches == NULL || has_newer_version(workspace)
                           ? current_file_on_disk(workspace)
                           : next->file;
    g_autofree char *line = NULL;
    Place place = {0};
    if (path != NULL && !workspace_read_launch_line(workspace, path, &line, &place, error))
        return FALSE;
    if (line == NULL && next->launches == NULL)
        return fail(error, ERROR_INPUT,
                    "there is no launch to %s yet; make one as in add<<<4, 256>>>(a, n)", verb);
    next->file = path;
    if (line == NULL || (next->launches != NULL && g_strcmp0(line, next->line) == 0))
        return refresh_launches(workspace, &next->launches, error);
    if (next->launches != NULL) {
        sink_note(workspace->sink, "The file's launch line has changed: %s", line);
        next->overrides = (Overrides){0};
        g_ptr_array_unref(next->launches);
    }
    next->launches = parse_launches(line, place, FALSE, NULL);
    next->is_from_line = TRUE;
    g_free(next->line);
    next->line = g_steal_pointer(&line);
    return TRUE;
}

gboolean workspace_offer_launch(Workspace *workspace, const char *text, Place origin,
                                GError **error)
{
    NextLaunch *next = workspace->next_launch;
    record_launch_line(workspace);
    if (next->file == NULL || next->line != NULL)
        return TRUE;
    g_clear_pointer(&next->launches, g_ptr_array_unref);
    /* The file may not compile yet, so a loop is unrolled only by require_next_launch. */
    next->launches = parse_launches(text, origin, TRUE, error);
    return next->launches != NULL;
}

static gboolean override(Workspace *workspace, const Invocation *call, gboolean *has, Dim3 *size,
                         GError **error)
{
    Scanner scanner = scan_arguments(call);
    const GPtrArray *launches = next_launches(workspace);
    if (launches != NULL && is_host_call(launches->pdata[0]))
        return fail(
            error, ERROR_INPUT,
            "%s chooses the sizes of its own launches; `sweep` tries others for one of them",
            ((const LaunchSyntax *)launches->pdata[0])->kernel);
    if (scanner.token.kind == LEX_END)
        return parse_fail(&scanner, "a size, such as 8 or 4, 2", error);
    g_autoptr(Expr) sides = parse_list(&scanner, NULL, error);
    Dim3 value;
    if (sides == NULL || !evaluate_dim3(workspace->scope, sides, &value, error))
        return FALSE;
    *has = TRUE;
    *size = value;
    return TRUE;
}

COMMAND(grid)
{
    Overrides *overrides = &((Workspace *)data)->next_launch->overrides;
    return override(data, call, &overrides->has_grid, &overrides->grid, error);
}

COMMAND(block)
{
    Overrides *overrides = &((Workspace *)data)->next_launch->overrides;
    return override(data, call, &overrides->has_block, &overrides->block, error);
}
