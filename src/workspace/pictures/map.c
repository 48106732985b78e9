/* `map c` and `map grid`. */
#include "base/record.h"
#include "lang/inner-pointers.h"
#include "probe/marks.h"
#include "workspace/code/prepared-launch.h"
#include "workspace/launch/last-launch.h"
#include "workspace/pictures/pictures.h"
#include "workspace/pictures/save.h"

#define OPTIONS "reads writes by width launch over"

typedef struct {
    ArraySelection selection; /* for a grid, the array under it */
    Expr *grid;               /* `grid`, perhaps with ranges; NULL for a map of an array */
    gboolean has_kind;
    MapKind kind;
    MapUnit unit;
    gint64 launch; /* of a group, from 1; 0 when none was given */
} MapRequest;

static void map_request_clear(MapRequest *request)
{
    selection_clear(&request->selection);
    g_clear_pointer(&request->grid, expr_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MapRequest, map_request_clear)

/* No word is reserved: an array of that name comes first. */
static gboolean at_word(const Workspace *workspace, const Scanner *scanner, const char *words)
{
    g_autofree char *word = scanner_text(scanner);
    return scanner_at_any(scanner, words) && scope_find_array(workspace->scope, word) == NULL;
}

static gboolean parse_unit(Scanner *scanner, MapRequest *request, GError **error)
{
    static const char *const names[] = {"thread threads", "warp warps", "block blocks", "count"};
    for (MapUnit unit = 0; unit <= (request->grid != NULL ? BY_BLOCK : BY_COUNT); unit++) {
        if (scanner_at_any(scanner, names[unit])) {
            request->unit = unit;
            scanner_advance(scanner);
            return TRUE;
        }
    }
    return parse_fail(
        scanner, request->grid != NULL ? "block, warp or thread" : "block, warp, thread or count",
        error);
}

static gboolean parse_option(Workspace *workspace, Scanner *scanner, guint n_members,
                             MapRequest *request, GError **error)
{
    if (scanner_accept(scanner, "by"))
        return parse_unit(scanner, request, error);
    if (scanner_accept(scanner, "width"))
        return parse_integer(workspace, scanner, "the width", 1, G_MAXINT32,
                             &request->selection.width, error);
    if (scanner_accept(scanner, "launch"))
        return parse_integer(workspace, scanner, "the launch's number", 1, n_members,
                             &request->launch, error);
    if (request->grid != NULL)
        return request->selection.expr == NULL && scanner_accept(scanner, "over")
                   ? parse_selection(scanner, &request->selection, error)
                   : parse_fail(scanner, "`by`, `over`, `width` or `launch`", error);
    if (!scanner_at_any(scanner, "reads writes"))
        return parse_fail(scanner, "`reads`, `writes`, `by`, `width` or `launch`", error);
    request->has_kind = TRUE;
    request->kind = scanner_at(scanner, "reads") ? MAP_READS : MAP_WRITES;
    scanner_advance(scanner);
    return TRUE;
}

/* request: ["grid" ranges | selection] {option} */
static gboolean parse_request(Workspace *workspace, Scanner *scanner, guint n_members,
                              MapRequest *request, GError **error)
{
    gboolean is_grid = at_word(workspace, scanner, "grid");
    if (scanner->token.kind != LEX_END && !at_word(workspace, scanner, OPTIONS) &&
        !parse_selection(scanner, &request->selection, error))
        return FALSE;
    if (is_grid) {
        request->grid = g_steal_pointer(&request->selection.expr);
        request->kind = MAP_GRID;
    }
    while (scanner->token.kind != LEX_END)
        if (!parse_option(workspace, scanner, n_members, request, error))
            return FALSE;
    return TRUE;
}

static gboolean check_threads(const GPtrArray *members, GError **error)
{
    for (guint i = 0; i < members->len; i++) {
        const Launch *launch = &((const PreparedLaunch *)members->pdata[i])->launch;
        if (dim3_volume(launch->grid) > MARK_NUMBER / dim3_volume(launch->block))
            return fail(error, ERROR_UNSUPPORTED, "a map is of at most %d threads", MARK_NUMBER);
    }
    return TRUE;
}

/* `map a` shows the reads if the launch only took `a` as input. */
static MapKind likely_kind(const LaunchEvent *last, Array *array)
{
    gboolean is_input = FALSE;
    for (guint i = 0; i < last->inputs->len; i++)
        is_input |= array_whole(last->inputs->pdata[i]) == array_whole(array);
    return is_input && launch_result_find_change(last->result, array_whole(array)) == NULL
               ? MAP_READS
               : MAP_WRITES;
}

/* The threads' marks in a field that is large enough for the data too. The caller frees it. */
static MapMark *lay_over_data(const MapMark *marks, Array *form, const Patch *data)
{
    gsize rows = form->shape[0], columns = form->shape[1];
    form->shape[0] = MAX(rows, data->height);
    form->shape[1] = MAX(columns, data->width);
    form->count = form->shape[0] * form->shape[1];
    MapMark *field = g_new(MapMark, form->count), *next = field;
    for (gsize y = 0; y < form->shape[0]; y++)
        for (gsize x = 0; x < form->shape[1]; x++)
            *next++ = y < rows && x < columns               ? marks[y * columns + x]
                      : y < data->height && x < data->width ? MARK_NO_THREAD | MARK_BUSY
                                                            : MARK_NO_THREAD;
    return field;
}

static gboolean emit_grid(Workspace *workspace, const MapRequest *request, MapEvent event,
                          gboolean is_aligned, GError **error)
{
    const Patch *data = &request->selection.patch;
    gsize columns = (gsize)event.grid.x * event.block.x;
    gsize count = dim3_volume(event.grid) * dim3_volume(event.block), rows = count / columns;
    Array form = {.name = "grid", .rank = 2, .shape = {rows, columns}, .count = count};
    g_autofree MapMark *field = NULL;
    if (is_aligned && MAX(rows, data->height) * MAX(columns, data->width) <= MARK_NUMBER) {
        event.data = data;
        if (data->height > rows || data->width > columns)
            event.marks = field = lay_over_data(event.marks, &form, data);
    }
    form.rank = form.shape[0] > 1 ? 2 : 1;
    event.patch = patch_of(&form);
    if (!zoom_patch(workspace->scope, &event.patch, request->grid, error))
        return FALSE;
    emit_map(workspace->sink, &event);
    return TRUE;
}

static char *make_note(const Workspace *workspace, guint member, guint n_members)
{
    if (n_members > 1)
        return g_strdup_printf("This is launch %u of %u; `launch N` picks another.", member + 1,
                               n_members);
    return workspace_last_launch(workspace)->result->cut_short
               ? g_strdup("The launch did not finish.")
               : NULL;
}

/* The array to watch for `shown`, and the index there of its first element. They differ for a name
 * that points inside an array. */
static Array *find_watched(const Scope *scope, Array *shown, gsize *first, GError **error)
{
    Array *outer = find_outer_array(scope, shown, first);
    if (outer == NULL)
        return array_ref(shown);
    if (shown->field != NULL) {
        *first = *first / outer->record->type->size * shown->field->count;
        return array_copy_field(outer, shown->field, error);
    }
    *first /= element_size(outer->type);
    if (element_size(outer->type) == element_size(shown->type))
        return array_ref(outer);
    fail(error, ERROR_INPUT, "%s points into %s, whose elements have another size; type `map %s`",
         shown->name, outer->name, outer->name);
    return NULL;
}

static gboolean map_marks(Workspace *workspace, Scanner *scanner, const GPtrArray *members,
                          GError **error)
{
    const LaunchEvent *last = workspace_last_launch(workspace);
    g_auto(MapRequest) request = {.unit = BY_BLOCK};
    ArraySelection *selection = &request.selection;
    if (!parse_request(workspace, scanner, members->len, &request, error) ||
        !check_threads(members, error))
        return FALSE;
    gboolean has_array = request.grid == NULL || selection->expr != NULL || last->outputs->len > 0;
    if (has_array && !resolve_selection(workspace, selection, error))
        return FALSE;
    Patch patch = selection->patch;
    gsize first = 0;
    g_autoptr(Array) watched = NULL;
    if (request.grid == NULL) {
        patch.array = watched = find_watched(workspace->scope, selection->array, &first, error);
        if (watched == NULL)
            return FALSE;
        if (!request.has_kind)
            request.kind = likely_kind(last, watched);
    }
    if (request.grid != NULL && request.launch == 0)
        request.launch = members->len;

    g_auto(MarkProbe) probe = {.kind = request.kind,
                               .unit = request.unit,
                               .patch = has_array ? &patch : NULL,
                               .only_member = (gint)request.launch - 1};
    mark_probe_start(&probe);
    if (!replay_last_launch(workspace, &probe.probe, error))
        return FALSE;
    if (probe.result.marks == NULL)
        return fail(error, ERROR_INPUT, "an earlier launch of the group did not finish");
    const PreparedLaunch *prepared = members->pdata[probe.result.member];
    g_autofree char *note = make_note(workspace, probe.result.member, members->len);
    MapEvent event = {
        request.kind,           request.unit,     prepared->kernel->name,     prepared->launch.grid,
        prepared->launch.block, selection->patch, probe.result.marks + first, .note = note};
    if (request.grid != NULL)
        return emit_grid(workspace, &request, event, probe.result.is_aligned, error);
    emit_map(workspace->sink, &event);
    return TRUE;
}

COMMAND(map)
{
    Workspace *workspace = data;
    Scanner scanner = scan_arguments(call);
    const GPtrArray *members = last_launch_members(workspace);
    if (!require_last_launch(workspace, error) ||
        !(at_word(workspace, &scanner, "sectors banks")
              ? map_access(workspace, &scanner, error)
              : map_marks(workspace, &scanner, members, error)))
        return FALSE;
    remember_picture(workspace, "map", call);
    return TRUE;
}
