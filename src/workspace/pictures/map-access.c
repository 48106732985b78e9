/* `map sectors LINE` and `map banks LINE`. */
#include "probe/costliest.h"
#include "workspace/code/loaded-files.h"
#include "workspace/code/prepared-launch.h"
#include "workspace/code/typed-code.h"
#include "workspace/launch/last-launch.h"
#include "workspace/pictures/pictures.h"

typedef struct {
    gboolean in_shared;
    gint64 line, block, warp; /* -1 for any */
    const char *name;         /* interned; NULL for any */
    enum { EITHER, READS, WRITES } direction;
} Choice;

/* choice: ("sectors" | "banks") [line] {name | "reads" | "writes" | ("block" | "warp") number} */
static gboolean parse_choice(Workspace *workspace, Scanner *scanner, Choice *choice, GError **error)
{
    *choice = (Choice){scanner_at(scanner, "banks"), -1, -1, -1};
    scanner_advance(scanner);
    if (scanner->token.kind == LEX_NUMBER &&
        !parse_integer(workspace, scanner, "the line", 1, G_MAXINT, &choice->line, error))
        return FALSE;
    while (scanner->token.kind != LEX_END) {
        if (scanner_at_any(scanner, "block warp")) {
            gboolean is_block = scanner_at(scanner, "block");
            scanner_advance(scanner);
            if (!parse_integer(workspace, scanner, is_block ? "the block" : "the warp", 0,
                               G_MAXUINT32, is_block ? &choice->block : &choice->warp, error))
                return FALSE;
        } else if (scanner_at_any(scanner, "reads writes")) {
            choice->direction = scanner_at(scanner, "reads") ? READS : WRITES;
            scanner_advance(scanner);
        } else if (choice->name == NULL && scanner->token.kind == LEX_NAME) {
            g_autofree char *name = scanner_text(scanner);
            const Array *array = workspace_array(workspace, name);
            choice->name = g_intern_string(array != NULL ? array->name : name);
            scanner_advance(scanner);
        } else {
            return parse_fail(scanner, "an array, `reads`, `writes`, `block` or `warp`", error);
        }
    }
    return TRUE;
}

static gboolean is_chosen(const Choice *choice, const WarpAccess *access)
{
    return (choice->line < 0 || access->place.line == choice->line) &&
           (choice->name == NULL || name_matches(access->name, choice->name)) &&
           choice->direction != (access->is_write ? READS : WRITES);
}

static int compare_lines(gconstpointer a, gconstpointer b)
{
    const WarpAccess *one = &((const CostliestAccess *)a)->access;
    const WarpAccess *other = &((const CostliestAccess *)b)->access;
    return one->place.line != other->place.line ? one->place.line - other->place.line
           : one->is_write != other->is_write   ? one->is_write - other->is_write
                                                : g_strcmp0(one->name, other->name);
}

/* `found` is in the order of its lines. */
static gboolean fail_to_find(const Choice *choice, const GArray *found, GError **error)
{
    enum { MOST_NAMED = 8 };
    const char *space = choice->in_shared ? "shared" : "global";
    if (found->len == 0)
        return fail(error, ERROR_INPUT, "%s made no load or store in %s memory",
                    choice->block >= 0 || choice->warp >= 0 ? "that part of the launch"
                                                            : "the launch",
                    space);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < MIN(found->len, MOST_NAMED); i++) {
        const WarpAccess *access = &g_array_index(found, CostliestAccess, i).access;
        g_string_append_printf(list, "%sline %d %s %s", i > 0 ? ", " : "", access->place.line,
                               access->is_write ? "writes" : "reads", access->name);
    }
    return fail(error, ERROR_INPUT, "the optimised kernel has no such access; in %s memory, %s%s",
                space, list->str, found->len > MOST_NAMED ? ", ..." : "");
}

gboolean map_access(Workspace *workspace, Scanner *scanner, GError **error)
{
    Choice choice;
    if (!parse_choice(workspace, scanner, &choice, error))
        return FALSE;
    g_auto(CostProbe) probe = cost_probe_start(choice.in_shared, choice.block, choice.warp);
    if (!replay_last_launch(workspace, &probe.probe, error))
        return FALSE;
    CostliestAccess *found = (CostliestAccess *)probe.found->data, *worst = NULL;
    for (guint i = 0; i < probe.found->len; i++)
        found[i].access.place = typed_origin(workspace, found[i].access.place);
    g_array_sort(probe.found, compare_lines);
    for (guint i = 0; i < probe.found->len; i++)
        if (is_chosen(&choice, &found[i].access) &&
            (worst == NULL || compare_costliest(&found[i], worst) < 0))
            worst = &found[i];
    if (worst == NULL)
        return fail_to_find(&choice, probe.found, error);

    g_autoptr(GArray) accesses = g_array_new(FALSE, FALSE, sizeof(WarpAccess));
    Place place = worst->access.place;
    g_array_append_val(accesses, worst->access);
    for (guint i = 0; i < probe.found->len; i++)
        if (&found[i] != worst && same_line(found[i].access.place, place))
            g_array_append_val(accesses, found[i].access);
    const PreparedLaunch *prepared = last_launch_members(workspace)->pdata[worst->member];
    emit_access(workspace->sink, &(AccessEvent){(const WarpAccess *)accesses->data, accesses->len,
                                                prepared->launch.grid});
    return TRUE;
}
