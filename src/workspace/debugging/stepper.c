#include "workspace/debugging/stepper.h"

#include <string.h>

#include "workspace/data/show.h"
#include "workspace/debugging/debugging.h"
#include "workspace/launch/last-launch.h"

typedef struct {
    int line;
    char *file;      /* with no folder; NULL for any */
    Expr *condition; /* may be NULL */
    char *text;      /* "7 if i == 3" */
} Breakpoint;

/* An expression that is printed. */
typedef struct {
    Expr *expr;
    char *label;
} Printed;

/* What a stop lists. */
typedef enum { SHOWS_USUAL, SHOWS_CALLERS, SHOWS_LOCALS, SHOWS_PARAMETERS, SHOWS_NOTHING } Shows;

struct Stepper {
    GArray *trail;          /* Cursor: each place where it has stopped, the latest last */
    GPtrArray *breakpoints; /* Breakpoint */
    guint64 launch_serial;  /* of the launch that `trail` belongs to */
    GPtrArray *displayed;   /* Printed */
    const char *last_move;
};

/* One command's replay. */
typedef struct {
    StepRequest request;
    Workspace *workspace;
    StopReason reason; /* to give for a plain step */
    Shows shows;
    GPtrArray *printed; /* Printed */
    WarpEvaluator evaluator;
    GError *error;
} StepperTask;

static void breakpoint_free(gpointer pointer)
{
    Breakpoint *breakpoint = pointer;
    g_clear_pointer(&breakpoint->condition, expr_free);
    g_free(breakpoint->file);
    g_free(breakpoint->text);
    g_free(breakpoint);
}

static void printed_free(gpointer pointer)
{
    Printed *printed = pointer;
    expr_free(printed->expr);
    g_free(printed->label);
    g_free(printed);
}

Stepper *stepper_new(void)
{
    Stepper *stepper = g_new(Stepper, 1);
    *stepper = (Stepper){g_array_new(FALSE, FALSE, sizeof(Cursor)),
                         g_ptr_array_new_with_free_func(breakpoint_free),
                         .displayed = g_ptr_array_new_with_free_func(printed_free)};
    return stepper;
}

void stepper_free(Stepper *stepper)
{
    g_array_unref(stepper->trail);
    g_ptr_array_unref(stepper->breakpoints);
    g_ptr_array_unref(stepper->displayed);
    g_free(stepper);
}

gboolean stepper_is_open(const Workspace *workspace)
{
    const Stepper *stepper = workspace->stepper;
    return stepper->trail->len > 0 && stepper->launch_serial == last_launch_serial(workspace);
}

const char *stepper_last_move(const Workspace *workspace)
{
    return stepper_is_open(workspace) ? workspace->stepper->last_move : NULL;
}

/* Closes the stepper. Its breakpoints stay. */
static void clear_trail(Workspace *workspace)
{
    g_array_set_size(workspace->stepper->trail, 0);
    workspace->stepper->last_move = NULL;
    workspace->stepper->launch_serial = last_launch_serial(workspace);
}

static Cursor *current_cursor(const Workspace *workspace, GError **error)
{
    GArray *trail = workspace->stepper->trail;
    if (stepper_is_open(workspace))
        return &g_array_index(trail, Cursor, trail->len - 1);
    fail(error, ERROR_INPUT, "the stepper is not open; `debug` opens it on the last launch");
    return NULL;
}

static gboolean is_at(const Breakpoint *breakpoint, Place place)
{
    if (breakpoint->line != place.line || breakpoint->file == NULL)
        return breakpoint->line == place.line;
    const char *slash = strrchr(place.file, '/');
    return g_str_equal(slash != NULL ? slash + 1 : place.file, breakpoint->file);
}

static guint32 breaks(StepRequest *request, PausedWarp *paused, Place place, guint32 lanes)
{
    StepperTask *task = (StepperTask *)request;
    const GPtrArray *breakpoints = task->workspace->stepper->breakpoints;
    guint32 hit = 0;
    task->evaluator.paused = paused;
    for (guint i = 0; i < breakpoints->len; i++) {
        const Breakpoint *breakpoint = breakpoints->pdata[i];
        guint32 holding = is_at(breakpoint, place) ? lanes : 0;
        if (holding != 0 && breakpoint->condition != NULL &&
            !lanes_where_true(&task->evaluator, breakpoint->condition, &holding, &task->error))
            return lanes;
        hit |= holding;
    }
    return hit;
}

/* What `display` asked for comes last, and is left out where it has no meaning. */
static void list_variables(StepperTask *task, PausedWarp *paused, GArray *events)
{
    g_autoptr(GPtrArray) names = paused_warp_names(paused, task->shows == SHOWS_PARAMETERS);
    for (guint i = 0; i < names->len; i++) {
        g_autoptr(Expr) name = expr_new(EXPR_NAME, (Place){0});
        name->name = g_strdup(names->pdata[i]);
        lanes_evaluate(&task->evaluator, name, name->name, task->shows == SHOWS_LOCALS, events,
                       NULL);
    }
    const GPtrArray *displayed = task->workspace->stepper->displayed;
    for (guint i = 0;
         task->shows != SHOWS_LOCALS && task->shows != SHOWS_PARAMETERS && i < displayed->len;
         i++) {
        const Printed *each = displayed->pdata[i];
        for (guint k = events->len; k-- > 0;)
            if (g_str_equal(g_array_index(events, LanesEvent, k).name, each->label))
                g_array_remove_index(events, k);
        lanes_evaluate(&task->evaluator, each->expr, each->label, TRUE, events, NULL);
    }
}

static void set_focus(GArray *events, const Cursor *cursor)
{
    for (guint i = 0; i < events->len; i++)
        g_array_index(events, LanesEvent, i).focus = cursor->lane;
}

static void show_stop(StepRequest *request, PausedWarp *paused, const Cursor *cursor)
{
    StepperTask *task = (StepperTask *)request;
    if (task->error != NULL || (task->shows == SHOWS_NOTHING && cursor->reason == STOP_STEP))
        return;
    task->evaluator.paused = paused;
    g_autoptr(GArray) variables = g_array_new(FALSE, FALSE, sizeof(LanesEvent));
    if (task->shows != SHOWS_CALLERS)
        list_variables(task, paused, variables);
    g_autoptr(GArray) callers = paused_warp_callers(paused);
    set_focus(variables, cursor);
    StopEvent event = {workspace_last_launch(task->workspace)->members,
                       cursor->reason == STOP_STEP ? task->reason : cursor->reason,
                       .is_thread = cursor->lane >= 0,
                       .finding = cursor->reason == STOP_FINDING ? cursor->finding : NULL,
                       .variables = (const LanesEvent *)variables->data,
                       .n_variables = variables->len,
                       .is_whole = task->shows == SHOWS_LOCALS || task->shows == SHOWS_PARAMETERS,
                       .callers = (const Caller *)callers->data,
                       .n_callers = task->shows == SHOWS_CALLERS ? callers->len : 0};
    paused_warp_describe(paused, &event);
    event.who.thread += (guint32)MAX(cursor->lane, 0);
    emit_stop(task->workspace->sink, &event);
}

static gboolean run_task(StepperTask *task, Cursor *cursor, GError **error)
{
    InspectedLaunch subject;
    if (task->workspace->stepper->breakpoints->len > 0)
        task->request.breaks = breaks;
    g_auto(Arena) arena = {0};
    task->evaluator = (WarpEvaluator){task->workspace, .arena = &arena};
    gboolean ran = inspect_last_launch(task->workspace, &subject, error) &&
                   stepping_run(&subject, cursor, &task->request, error);
    warp_evaluator_clear(&task->evaluator);
    task->evaluator.arena = NULL;
    if (task->error != NULL)
        g_propagate_error(ran ? error : NULL, task->error);
    return ran && task->error == NULL;
}

static void emit_end(Workspace *workspace)
{
    emit_stop(workspace->sink, &(StopEvent){workspace_last_launch(workspace)->members, STOP_END});
}

/* Runs from `cursor` to the goal, and makes that the current position. */
static gboolean move_with(StepperTask task, Cursor cursor, GError **error)
{
    Workspace *workspace = task.workspace;
    if (!run_task(&task, &cursor, error))
        return FALSE;
    if (cursor.reason == STOP_END && task.request.goal == GOAL_BARRIER)
        return fail(error, ERROR_INPUT, "this block reaches no further barrier");
    if (cursor.reason == STOP_END && task.reason != STOP_STEP)
        return fail(error, ERROR_INPUT, "that block runs no line: the launch ends before it");
    if (cursor.reason == STOP_END)
        emit_end(workspace);
    g_array_append_val(workspace->stepper->trail, cursor);
    return TRUE;
}

static gboolean move(Workspace *workspace, Cursor cursor, Goal goal, StopReason reason,
                     GError **error)
{
    return move_with((StepperTask){{goal, .arrive = show_stop}, workspace, reason}, cursor, error);
}

static gboolean close_stepper(Workspace *workspace)
{
    clear_trail(workspace);
    sink_note(workspace->sink, "The stepper is closed.");
    return TRUE;
}

/* Moves `count` times, and shows only the last stop. A breakpoint or a finding ends that early. */
static gboolean advance(Workspace *workspace, const char *word, StepRequest request, gint64 count,
                        GError **error)
{
    const Cursor *cursor = current_cursor(workspace, error);
    if (cursor == NULL || cursor->reason == STOP_END)
        return cursor != NULL && close_stepper(workspace);
    workspace->stepper->last_move = word;
    request.arrive = show_stop;
    do {
        StepperTask task = {request, workspace, STOP_STEP, count > 1 ? SHOWS_NOTHING : SHOWS_USUAL};
        if (!move_with(task, *cursor, error))
            return FALSE;
        cursor = current_cursor(workspace, NULL);
    } while (--count > 0 && cursor->reason == STOP_STEP);
    return TRUE;
}

/* *number keeps its value if the command has no argument. */
static gboolean read_number(const Workspace *workspace, const Invocation *call, const char *what,
                            gint64 most, gint64 *number, GError **error)
{
    if (*call->text == '\0')
        return TRUE;
    g_autoptr(Expr) expr = parse_whole_expression(call->text, call->place, error);
    return expr != NULL && evaluate_integer(workspace->scope, expr, what, 1, most, number, error);
}

static gboolean take_steps(Workspace *workspace, const Invocation *call, Goal goal, GError **error)
{
    enum { MOST_STEPS = 1000 };
    gint64 count = 1;
    return read_number(workspace, call, "the number of steps", MOST_STEPS, &count, error) &&
           advance(workspace, goal == GOAL_STEP ? "step" : "next", (StepRequest){goal}, count,
                   error);
}

/* Runs `task` where the stepper is. */
static gboolean look(StepperTask task, GError **error)
{
    const Cursor *now = current_cursor(task.workspace, error);
    if (now == NULL)
        return FALSE;
    if (now->reason == STOP_END)
        return fail(error, ERROR_INPUT,
                    "the launch has ended; `back` returns into it, and `show` has its results");
    Cursor cursor = *now;
    if (task.shows != SHOWS_USUAL)
        cursor.reason = STOP_FOCUS;
    return run_task(&task, &cursor, error);
}

static gboolean show_here(Workspace *workspace, Shows shows, GError **error)
{
    return look((StepperTask){{GOAL_STAY, .arrive = show_stop}, workspace, STOP_STEP, shows},
                error);
}

COMMAND(debug)
{
    Workspace *workspace = data;
    if (g_str_equal(call->text, "off"))
        return close_stepper(workspace);
    Scanner scanner = scan_arguments(call);
    ThreadChoice choice = {0};
    if (!require_last_launch(workspace, error) ||
        !parse_thread_choice(workspace, &scanner, "thread warp block launch", &choice, error))
        return FALSE;
    ThreadId who = choice.who;
    clear_trail(workspace);
    return move(workspace,
                (Cursor){who.member, who.block, 0, who.thread / 32,
                         choice.has_thread ? (int)who.thread % 32 : -1},
                GOAL_STEP, STOP_START, error);
}

COMMAND(step)
{
    return take_steps(data, call, GOAL_STEP, error);
}

COMMAND(next)
{
    return take_steps(data, call, GOAL_NEXT, error);
}

COMMAND(continue)
{
    return advance(data, "continue", (StepRequest){GOAL_CONTINUE}, 1, error);
}

COMMAND(barrier)
{
    return advance(data, "barrier", (StepRequest){GOAL_BARRIER}, 1, error);
}

static void require_caller(StepRequest *request, PausedWarp *paused,
                           const Cursor *cursor G_GNUC_UNUSED)
{
    g_autoptr(GArray) callers = paused_warp_callers(paused);
    if (callers->len == 0)
        fail(&((StepperTask *)request)->error, ERROR_INPUT,
             "this is the kernel itself, which has no caller; `continue` runs on");
}

COMMAND(finish)
{
    return look((StepperTask){{GOAL_STAY, .arrive = require_caller}, data}, error) &&
           advance(data, "finish", (StepRequest){GOAL_FINISH}, 1, error);
}

COMMAND(backtrace)
{
    return show_here(data, SHOWS_CALLERS, error);
}

COMMAND(back)
{
    Workspace *workspace = data;
    GArray *trail = workspace->stepper->trail;
    if (trail->len < 2)
        return fail(error, ERROR_INPUT,
                    "this is where the stepper started; after `debug off`, `back` moves in the "
                    "lesson again");
    Cursor cursor = g_array_index(trail, Cursor, trail->len - 2);
    StepperTask task = {{GOAL_STAY, .arrive = show_stop}, workspace, STOP_STEP};
    if (cursor.reason == STOP_END)
        emit_end(workspace);
    else if (!run_task(&task, &cursor, error))
        return FALSE;
    g_array_set_size(trail, trail->len - 1);
    workspace->stepper->last_move = "back";
    return TRUE;
}

COMMAND(focus)
{
    Workspace *workspace = data;
    const Cursor *now = current_cursor(workspace, error);
    if (now == NULL)
        return FALSE;
    Scanner scanner = scan_arguments(call);
    ThreadChoice choice = {.who = {now->member, now->block}};
    if (!parse_thread_choice(workspace, &scanner, "thread warp block launch", &choice, error))
        return FALSE;
    ThreadId who = choice.who;
    gboolean stays =
        now->reason != STOP_END && who.member == now->member && who.block == now->block;
    Cursor cursor = {who.member,
                     who.block,
                     stays ? now->tick : 0,
                     who.thread / 32,
                     choice.has_thread ? (int)who.thread % 32 : -1,
                     STOP_FOCUS,
                     stays ? now->finding : NULL};
    if (stays && *call->text == '\0') {
        StepperTask task = {{GOAL_STAY, .arrive = show_stop}, workspace, STOP_STEP};
        cursor = *now;
        return run_task(&task, &cursor, error);
    }
    return move(workspace, cursor, stays ? GOAL_STAY : GOAL_STEP, STOP_FOCUS, error);
}

static void list_breakpoints(Workspace *workspace)
{
    const GPtrArray *breakpoints = workspace->stepper->breakpoints;
    g_autoptr(GString) text = g_string_new(breakpoints->len == 0 ? "There are no breakpoints" : "");
    for (guint i = 0; i < breakpoints->len; i++)
        g_string_append_printf(text, i == 0 ? "`continue` stops at line %s" : ", and at line %s",
                               ((const Breakpoint *)breakpoints->pdata[i])->text);
    sink_note(workspace->sink, "%s.", text->str);
}

static void remove_breakpoints(Stepper *stepper, gint64 line)
{
    for (guint i = stepper->breakpoints->len; i-- > 0;)
        if (line == 0 || ((const Breakpoint *)stepper->breakpoints->pdata[i])->line == line)
            g_ptr_array_remove_index(stepper->breakpoints, i);
}

/* `name` is a file's, a function's, or NULL. *line may be 0 for a function. */
static gboolean find_line(Workspace *workspace, const char *name, int *line, GError **error)
{
    InspectedLaunch subject;
    int found;
    if (!inspect_last_launch(workspace, &subject, error) ||
        !stepping_find_line(&subject, name, *line, &found, error))
        return FALSE;
    if (found == 0 && *line == 0)
        return fail(error, ERROR_INPUT,
                    "the last launch has no function `%s`; give a line, as in `break 7 if i == 3`",
                    name);
    if (found == 0)
        return fail(error, ERROR_INPUT, "the last launch has no code at or after line %d%s%s",
                    *line, name != NULL ? " of " : "", name != NULL ? name : "");
    if (*line != 0 && found != *line)
        return fail(error, ERROR_INPUT,
                    "the last launch has no code on line %d; the next is on line %d", *line, found);
    *line = found;
    return TRUE;
}

COMMAND(until)
{
    gint64 wanted = 0;
    if (!read_number(data, call, "the line", G_MAXINT, &wanted, error))
        return FALSE;
    int line = (int)wanted;
    return (line == 0 || find_line(data, NULL, &line, error)) &&
           advance(data, line == 0 ? "until" : NULL, (StepRequest){GOAL_UNTIL, .line = line}, 1,
                   error);
}

/* place: LINE | FILE ":" LINE | FUNCTION */
static gboolean read_place(Workspace *workspace, Scanner *scanner, Breakpoint *breakpoint,
                           GError **error)
{
    const char *start = scanner->token.text;
    g_autofree char *word = g_strndup(start, strcspn(start, " \t"));
    const char *colon = strrchr(word, ':');
    gboolean has_file = colon != NULL && g_ascii_isdigit(colon[1]);
    const char *stop = has_file                          ? start + (colon - word) + 1
                       : scanner->token.kind == LEX_NAME ? start + strlen(word)
                                                         : start;
    while (scanner->token.kind != LEX_END && scanner->token.text < stop)
        scanner_advance(scanner);
    if (stop != start && !has_file)
        return find_line(workspace, word, &breakpoint->line, error);
    if (scanner->token.kind != LEX_NUMBER)
        return parse_fail(scanner, "a line, as in `break 7 if i == 3`", error);
    gint64 line;
    g_autoptr(Expr) number = parse_literal(scanner, error);
    if (number == NULL ||
        !evaluate_integer(workspace->scope, number, "the line", 1, G_MAXINT, &line, error))
        return FALSE;
    breakpoint->line = (int)line;
    if (has_file) {
        word[colon - word] = '\0';
        breakpoint->file = g_path_get_basename(word);
    }
    return scanner_at(scanner, "off") ||
           find_line(workspace, breakpoint->file, &breakpoint->line, error);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Breakpoint, breakpoint_free)

/* break [off | place [off | if EXPR]] */
COMMAND(break)
{
    Workspace *workspace = data;
    Scanner scanner = scan_arguments(call);
    scanner.has_pointers = TRUE;
    g_autoptr(Breakpoint) breakpoint = g_new0(Breakpoint, 1);
    if (scanner.token.kind != LEX_END && !scanner_at(&scanner, "off") &&
        !read_place(workspace, &scanner, breakpoint, error))
        return FALSE;
    const char *rest = scanner.token.text;
    gboolean removes = scanner_accept(&scanner, "off");
    if ((!removes && scanner_accept(&scanner, "if") &&
         (breakpoint->condition = parse_expression(&scanner, error)) == NULL) ||
        !parse_end(&scanner, error))
        return FALSE;
    if (removes || breakpoint->line != 0)
        remove_breakpoints(workspace->stepper, breakpoint->line);
    if (!removes && breakpoint->line != 0) {
        breakpoint->text =
            g_strdup_printf("%d%s%s", breakpoint->line, *rest != '\0' ? " " : "", rest);
        g_ptr_array_add(workspace->stepper->breakpoints, g_steal_pointer(&breakpoint));
    }
    list_breakpoints(workspace);
    return TRUE;
}

COMMAND(delete)
{
    Workspace *workspace = data;
    gint64 line = 0;
    guint before = workspace->stepper->breakpoints->len;
    if (!read_number(workspace, call, "the line", G_MAXINT, &line, error))
        return FALSE;
    remove_breakpoints(workspace->stepper, line);
    if (line != 0 && workspace->stepper->breakpoints->len == before)
        return fail(error, ERROR_INPUT,
                    "line %d has no breakpoint; `delete` takes a line, and `break` lists them",
                    (int)line);
    list_breakpoints(workspace);
    return TRUE;
}

static gboolean print_one(StepperTask *task, const Cursor *cursor, const Printed *printed)
{
    Workspace *workspace = task->workspace;
    g_autoptr(Expr) part = NULL;
    g_autoptr(Array) array = lanes_snapshot(&task->evaluator, (guint)MAX(cursor->lane, 0),
                                            printed->expr, &part, &task->error);
    if (array != NULL || task->error != NULL)
        return array != NULL && show_part(workspace, array, part, &task->error);
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(LanesEvent));
    if (!lanes_evaluate(&task->evaluator, printed->expr, printed->label, TRUE, events,
                        &task->error))
        return FALSE;
    set_focus(events, cursor);
    for (guint i = 0; i < events->len; i++)
        emit_lanes(workspace->sink, &g_array_index(events, LanesEvent, i));
    return events->len > 0 || fail_at(&task->error, ERROR_INPUT, printed->expr->place,
                                      "%s holds no number that can be shown", printed->label);
}

static void print_all(StepRequest *request, PausedWarp *paused, const Cursor *cursor)
{
    StepperTask *task = (StepperTask *)request;
    task->evaluator.paused = paused;
    for (guint i = 0; i < task->printed->len && print_one(task, cursor, task->printed->pdata[i]);
         i++) {
    }
}

/* Prints the command's expressions, and returns them as Printed. */
static GPtrArray *print_list(Workspace *workspace, const Invocation *call, GError **error)
{
    if (current_cursor(workspace, error) == NULL)
        return NULL;
    g_autoptr(GPtrArray) printed = g_ptr_array_new_with_free_func(printed_free);
    Scanner scanner = scan_arguments(call);
    for (scanner.has_pointers = TRUE; scanner.token.kind != LEX_END;
         scanner_accept(&scanner, ",")) {
        const char *start = scanner.token.text;
        Printed each = {parse_expression(&scanner, error)};
        if (each.expr == NULL)
            return NULL;
        each.label = g_strndup(start, (gsize)(scanner.taken - start));
        g_ptr_array_add(printed, g_memdup2(&each, sizeof each));
        if (!scanner_at(&scanner, ",") && !parse_end(&scanner, error))
            return NULL;
    }
    StepperTask task = {{GOAL_STAY, .arrive = printed->len > 0 ? print_all : show_stop},
                        workspace,
                        STOP_STEP,
                        .printed = printed};
    return look(task, error) ? g_steal_pointer(&printed) : NULL;
}

COMMAND(print)
{
    if (!stepper_is_open(data) && *call->text != '\0' && command_show(data, call, NULL))
        return TRUE;
    g_autoptr(GPtrArray) printed = print_list(data, call, error);
    return printed != NULL;
}

COMMAND(display)
{
    GPtrArray *printed = print_list(data, call, error);
    if (printed != NULL)
        g_ptr_array_extend_and_steal(((Workspace *)data)->stepper->displayed, printed);
    return printed != NULL;
}

static void list_displayed(Workspace *workspace)
{
    const GPtrArray *displayed = workspace->stepper->displayed;
    g_autoptr(GString) text = g_string_new(
        displayed->len == 0 ? "Each stop shows only the variables" : "Each stop also shows ");
    for (guint i = 0; i < displayed->len; i++)
        g_string_append_printf(text, "%s`%s`", i > 0 ? ", " : "",
                               ((const Printed *)displayed->pdata[i])->label);
    sink_note(workspace->sink, "%s.", text->str);
}

COMMAND(undisplay)
{
    GPtrArray *displayed = ((Workspace *)data)->stepper->displayed;
    for (guint i = displayed->len; i-- > 0;)
        if (*call->text == '\0' ||
            g_str_equal(((const Printed *)displayed->pdata[i])->label, call->text))
            g_ptr_array_remove_index(displayed, i);
    list_displayed(data);
    return TRUE;
}

COMMAND(info)
{
    const char *word = *call->text != '\0' ? call->text : "?";
    if (g_str_has_prefix("locals", word) || g_str_has_prefix("args", word))
        return show_here(data, *word == 'l' ? SHOWS_LOCALS : SHOWS_PARAMETERS, error);
    if (g_str_has_prefix("breakpoints", word))
        list_breakpoints(data);
    else if (g_str_has_prefix("display", word))
        list_displayed(data);
    else
        return fail(error, ERROR_INPUT, "`info` takes locals, args, breakpoints or display");
    return TRUE;
}
