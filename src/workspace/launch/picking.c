#include "workspace/launch/picking.h"

#include "workspace/code/loaded-files.h"
#include "workspace/compare/reference.h"
#include "workspace/launch/last-launch.h"
#include "workspace/launch/picked-launch.h"

struct Picking {
    const char *subject; /* see LaunchesEvent */
    gboolean is_program;
    gboolean has_failed;    /* the program could not be built or started */
    History *history;       /* NULL for typed launches, and for what ran only on a GPU */
    guint number;           /* of the picked launch; 0 if none is */
    gboolean was_asked_for; /* by `pick`, and not by a finding */
    PickedLaunch *picked;   /* NULL until a command needs it */
    Reference *released;    /* what it was compared with before release_pick; or NULL */
    gboolean is_in_place;
    PickInPlace entered; /* its number is 0 unless a command is looking at the picked launch */
};

Picking *picking_new(void)
{
    return g_new0(Picking, 1);
}

static void picking_clear(Picking *picking)
{
    g_clear_pointer(&picking->picked, picked_launch_free);
    g_clear_pointer(&picking->released, reference_free);
    g_clear_pointer(&picking->history, history_unref);
    *picking = (Picking){0};
}

void picking_free(Picking *picking)
{
    picking_clear(picking);
    g_free(picking);
}

/* Takes `picked`, which may be NULL. The stepper closes, since its launch is another. */
static void set_pick(Workspace *workspace, guint number, PickedLaunch *picked)
{
    Picking *picking = workspace->picking;
    if (picking->picked != NULL || picked != NULL)
        renew_last_launch(workspace);
    g_clear_pointer(&picking->picked, picked_launch_free);
    g_clear_pointer(&picking->released, reference_free);
    picking->picked = picked;
    picking->number = number;
}

static void set_subject(Workspace *workspace, const char *subject, History *history)
{
    Picking *picking = workspace->picking;
    set_pick(workspace, 0, NULL);
    picking_clear(picking);
    picking->subject = subject;
    picking->history = history != NULL ? history_ref(history) : NULL;
    const GArray *launches = history != NULL ? history_launches(history) : NULL;
    for (guint i = 0; launches != NULL && picking->number == 0 && i < launches->len; i++)
        if (g_array_index(launches, ListedLaunch, i).finding != NULL)
            picking->number = i + 1;
}

void list_last_launch(Workspace *workspace, History *history)
{
    if (!workspace->picking->is_in_place)
        set_subject(workspace, workspace_last_launch(workspace)->function, history);
}

void list_program(Workspace *workspace, const char *file, History *history)
{
    set_subject(workspace, g_intern_string(file), history);
    workspace->picking->is_program = TRUE;
}

void list_failed_program(Workspace *workspace, const char *file)
{
    list_program(workspace, file, NULL);
    workspace->picking->has_failed = TRUE;
}

/* A `load` makes a kernel's file the current one again. */
static gboolean is_about_program(const Workspace *workspace)
{
    return workspace->picking->is_program && current_path(workspace) == NULL;
}

History *listed_program(const Workspace *workspace)
{
    const Picking *picking = workspace->picking;
    return is_about_program(workspace) && !picking->is_in_place ? picking->history : NULL;
}

void announce_finding_pick(const Workspace *workspace)
{
    const Picking *picking = workspace->picking;
    if (picking->number == 0 || picking->was_asked_for || picking->is_in_place)
        return;
    const GArray *launches = history_launches(picking->history);
    if (launches->len > 1)
        sink_note(workspace->sink, "Launch %u of %u (%s) is picked for `why`, `map` and `debug`.",
                  picking->number, launches->len,
                  g_array_index(launches, ListedLaunch, picking->number - 1).member.kernel);
}

/* ListedLaunch. The caller releases it. */
static GArray *list_launches(const Workspace *workspace, GError **error)
{
    const Picking *picking = workspace->picking;
    if (picking->history != NULL)
        return g_array_ref((GArray *)history_launches(picking->history));
    if (picking->has_failed) {
        g_autofree char *file = g_path_get_basename(picking->subject);
        fail(error, ERROR_INPUT, "%s did not run, so it has no launches; `run` tries it again",
             file);
        return NULL;
    }
    if (picking->subject != NULL) {
        fail(error, ERROR_UNSUPPORTED,
             "%s ran only on the GPU, and only the simulator records launches; type `set checks "
             "on` and `run`, or start cudalearn with --backend sim",
             picking->subject);
        return NULL;
    }
    if (!require_last_launch(workspace, error))
        return NULL;
    const GArray *members = workspace_last_launch(workspace)->members;
    GArray *launches = g_array_new(FALSE, FALSE, sizeof(ListedLaunch));
    for (guint i = 0; i < members->len; i++) {
        ListedLaunch launch = {
            g_array_index(members, GroupMember, i),
            ((const PreparedLaunch *)last_launch_members(workspace)->pdata[i])->place};
        g_array_append_val(launches, launch);
    }
    return launches;
}

static gboolean read_number(const Workspace *workspace, Scanner *scanner, guint least, guint most,
                            guint *number, GError **error)
{
    if (most == 0)
        return fail(error, ERROR_INPUT, "%s launched no kernel", workspace->picking->subject);
    g_autoptr(Expr) expr = parse_expression(scanner, error);
    gint64 value;
    if (expr == NULL || !evaluate_integer(workspace->scope, expr, "the launch's number", least,
                                          most, &value, error))
        return FALSE;
    *number = (guint)value;
    return TRUE;
}

static void note_edit(const Workspace *workspace)
{
    const History *history = workspace->picking->history;
    const char *file = history != NULL ? history_edited_file(history) : NULL;
    if (file != NULL)
        sink_note(
            workspace->sink,
            "%s has changed since it ran, and this is about the old code. `run` runs the new.",
            file);
}

COMMAND(launches)
{
    Workspace *workspace = data;
    const Picking *picking = workspace->picking;
    g_autoptr(GArray) launches = list_launches(workspace, error);
    if (launches == NULL)
        return FALSE;
    LaunchesEvent event = {picking->subject, (const ListedLaunch *)launches->data, launches->len,
                           .picked = picking->number,
                           .is_cut = picking->history != NULL && history_is_cut(picking->history)};
    Scanner scanner = scan_arguments(call);
    if (scanner.token.kind != LEX_END &&
        !read_number(workspace, &scanner, 1, launches->len, &event.first, error))
        return FALSE;
    event.last = event.first;
    if ((scanner_accept(&scanner, "..") &&
         !read_number(workspace, &scanner, event.first, G_MAXINT, &event.last, error)) ||
        !parse_end(&scanner, error))
        return FALSE;
    event.last = MIN(event.last, launches->len);
    emit_launches(workspace->sink, &event);
    note_edit(workspace);
    return TRUE;
}

static gboolean pick(Workspace *workspace, guint number, GError **error)
{
    Picking *picking = workspace->picking;
    picking->is_in_place = TRUE;
    PickedLaunch *picked = picked_launch_new(workspace, picking->history, number - 1, error);
    picking->is_in_place = FALSE;
    if (picked != NULL)
        set_pick(workspace, number, picked);
    return picked != NULL;
}

/* Runs the launch if no command has needed it yet, or if it was released. */
static gboolean require_picked(Workspace *workspace, guint number, GError **error)
{
    Picking *picking = workspace->picking;
    if (picking->picked != NULL)
        return TRUE;
    Reference *reference = g_steal_pointer(&picking->released);
    if (!pick(workspace, number, error)) {
        picking->released = reference;
        return FALSE;
    }
    if (reference == NULL)
        return TRUE;
    picking->is_in_place = TRUE;
    gboolean has_run =
        picked_launch_restore_reference(workspace, picking->picked, reference, error);
    picking->is_in_place = FALSE;
    return has_run;
}

static gboolean pick_and_show(Workspace *workspace, const GArray *launches, guint number,
                              GError **error)
{
    Picking *picking = workspace->picking;
    if (!pick(workspace, number, error))
        return FALSE;
    picking->was_asked_for = TRUE;
    g_auto(Arena) arena = {0};
    g_autoptr(GArray) arguments = picked_launch_arguments(picking->picked, &arena);
    emit_pick(workspace->sink,
              &(PickEvent){number, launches->len,
                           &g_array_index(launches, ListedLaunch, number - 1),
                           (const PickedArgument *)arguments->data, arguments->len});
    if (picked_launch_names_note(picking->picked) != NULL)
        sink_note(workspace->sink, "%s", picked_launch_names_note(picking->picked));
    note_edit(workspace);
    return TRUE;
}

COMMAND(pick)
{
    Workspace *workspace = data;
    Picking *picking = workspace->picking;
    g_autoptr(GArray) launches = list_launches(workspace, error);
    Scanner scanner = scan_arguments(call);
    if (launches == NULL)
        return FALSE;
    if (scanner_accept(&scanner, "all") || scanner_accept(&scanner, "off")) {
        set_pick(workspace, 0, NULL);
        return parse_end(&scanner, error);
    }
    guint number = picking->number;
    if (scanner.token.kind == LEX_END && number == 0)
        return parse_fail(&scanner, "a number that `launches` lists, or `all`", error);
    if (scanner_accept(&scanner, "last") && launches->len > 0)
        number = launches->len;
    else if ((scanner.token.kind != LEX_END || launches->len == 0) &&
             !read_number(workspace, &scanner, 1, launches->len, &number, error))
        return FALSE;
    return parse_end(&scanner, error) && pick_and_show(workspace, launches, number, error);
}

gboolean pick_likeliest(Workspace *workspace, GError **error)
{
    const Picking *picking = workspace->picking;
    const GArray *launches = history_launches(picking->history);
    return launches->len == 0 ||
           pick_and_show(workspace, launches,
                         picking->number != 0 ? picking->number : launches->len, error);
}

static gboolean has_own_launch(const Invocation *call)
{
    for (Scanner scanner = scan_arguments(call); scanner.token.kind != LEX_END;
         scanner_advance(&scanner))
        if (scanner_at(&scanner, "<<<") || at_host_call(&scanner))
            return TRUE;
    return FALSE;
}

/* Whether it names one of the arrays or numbers of the prompt. */
static gboolean uses_own_values(const Workspace *workspace, const Invocation *call)
{
    gboolean has_own = FALSE;
    for (Scanner scanner = scan_arguments(call); scanner.token.kind != LEX_END && !has_own;
         scanner_advance(&scanner)) {
        g_autofree char *word = scanner_text(&scanner);
        has_own = scanner.token.kind == LEX_NAME && scope_find(workspace->scope, word) != NULL;
    }
    return has_own;
}

static gboolean has_name(const Invocation *call)
{
    for (Scanner scanner = scan_arguments(call); scanner.token.kind != LEX_END;
         scanner_advance(&scanner))
        if (scanner.token.kind == LEX_NAME)
            return TRUE;
    return FALSE;
}

/* The launch that the command is about, or 0 if it is about the workspace as it is. */
static gboolean choose_launch(const Workspace *workspace, const Command *command,
                              const Invocation *call, guint *number, GError **error)
{
    const Picking *picking = workspace->picking;
    *number = 0;
    if (picking->is_in_place || command->looks == LOOKS_AT_NOTHING || has_own_launch(call) ||
        (picking->is_program && !is_about_program(workspace) && !picking->was_asked_for))
        return TRUE;
    /* The results that a call has left in the prompt's arrays stay in view after a finding. */
    if (command->looks == LOOKS_AT_VALUES && !picking->was_asked_for &&
        (!has_name(call) || uses_own_values(workspace, call)))
        return TRUE;
    *number = picking->number;
    if (*number != 0 || picking->history == NULL)
        return TRUE;
    guint count = history_launches(picking->history)->len;
    gboolean needs_one = command->looks == LOOKS_AT_ONE_LAUNCH ||
                         (picking->is_program && command->looks != LOOKS_AT_TIMES);
    if (needs_one && count == 1)
        *number = 1;
    if (!needs_one || count == 1 || command->looks == LOOKS_AT_VALUES ||
        command->looks == LOOKS_AT_STEP)
        return TRUE;
    if (count == 0)
        return fail(error, ERROR_INPUT, "%s launched no kernel", picking->subject);
    return fail(error, ERROR_INPUT,
                "`%s` looks at one launch, and there were %u; `launches` lists them, and `pick 1` "
                "chooses the first",
                command->help.name, count);
}

gboolean run_with_pick(Workspace *workspace, const Command *command, const Invocation *call,
                       GError **error)
{
    Picking *picking = workspace->picking;
    guint number;
    if (!choose_launch(workspace, command, call, &number, error))
        return FALSE;
    if (number == 0) {
        if (command->looks == LOOKS_AT_TIMES && listed_program(workspace) != NULL &&
            !has_own_launch(call))
            note_edit(workspace);
        return command->run(command->data, call, error);
    }
    const LaunchEvent *whole = picking->is_program ? NULL : workspace_last_launch(workspace);
    if (!require_picked(workspace, number, error) ||
        !picked_launch_enter(workspace, picking->picked, error))
        return FALSE;
    picking->is_in_place = TRUE;
    picking->entered = (PickInPlace){number, picking->was_asked_for, picking->history, whole};
    gboolean has_run = command->run(command->data, call, error);
    picking->is_in_place = FALSE;
    leave_pick(workspace);
    if (has_run && command->looks != LOOKS_AT_VALUES && command->looks != LOOKS_AT_STEP)
        note_edit(workspace);
    return has_run;
}

PickInPlace pick_in_place(const Workspace *workspace)
{
    return workspace->picking->entered;
}

void leave_pick(Workspace *workspace)
{
    Picking *picking = workspace->picking;
    if (picking->entered.number != 0)
        picked_launch_leave(workspace, picking->picked);
    picking->entered = (PickInPlace){0};
}

void release_pick(Workspace *workspace)
{
    Picking *picking = workspace->picking;
    leave_pick(workspace);
    Reference *reference = picking->picked != NULL ? picked_launch_take_reference(picking->picked)
                                                   : g_steal_pointer(&picking->released);
    set_pick(workspace, picking->number, NULL);
    picking->released = reference;
}

/* Whether a statement that says what to compare is about one of the listed launches. Its first
 * array decides, and one that nobody has is looked for in the launch. In a call or a group, the
 * prompt's own arrays stay the prompt's, since the next launch must be compared with them. */
static gboolean compares_a_pick(const Workspace *workspace, const Invocation *call)
{
    const Picking *picking = workspace->picking;
    const PickedLaunch *picked = picking->was_asked_for ? picking->picked : NULL;
    if (*call->text == '\0' || g_str_equal(call->text, "off"))
        return picked != NULL && picked_launch_has_reference(picked);
    for (Scanner scanner = scan_arguments(call); scanner.token.kind != LEX_END;
         scanner_advance(&scanner)) {
        g_autofree char *word = scanner_text(&scanner);
        gboolean is_prompts = scope_find_array(workspace->scope, word) != NULL;
        if (picked != NULL && picked_launch_has_array(picked, word) &&
            (picking->is_program || !is_prompts))
            return TRUE;
        if (is_prompts)
            return FALSE;
    }
    return picked != NULL || listed_program(workspace) != NULL ||
           (!picking->is_program && picking->number != 0);
}

gboolean run_comparison(Workspace *workspace, const Command *command, const Invocation *call,
                        GError **error)
{
    const Picking *picking = workspace->picking;
    if (picking->was_asked_for && picking->number != 0 &&
        !require_picked(workspace, picking->number, error))
        return FALSE;
    if (!compares_a_pick(workspace, call))
        return command->run(workspace, call, error);
    Command on_launch = *command;
    on_launch.looks = LOOKS_AT_ONE_LAUNCH;
    on_launch.data = workspace;
    if (!run_with_pick(workspace, &on_launch, call, error))
        return FALSE;
    workspace->picking->was_asked_for = TRUE;
    return TRUE;
}
