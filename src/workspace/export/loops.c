/* A loop's body is spelled from the launches of its first iteration. Unrolling put numbers in the
 * place of the loop's variables there, but those numbers kept their names. */
#include "workspace/export/loops.h"

#include "workspace/values/pointers.h"

/* The key in export->numbers. No variable has such a name. */
static gpointer key_of(const char *name)
{
    g_autofree char *key = g_strconcat("for ", name, NULL);
    return (gpointer)g_intern_string(key);
}

const char *export_loop_variable(const Export *export, const Expr *number)
{
    return number->name != NULL ? g_hash_table_lookup(export->numbers, key_of(number->name)) : NULL;
}

/* The first launch that `written` made; NULL if it made none. */
static const ResolvedLaunch *find_member(const GArray *members, const LaunchSyntax *written)
{
    for (guint i = 0; i < members->len; i++) {
        const ResolvedLaunch *member = &g_array_index(members, ResolvedLaunch, i);
        if (member->syntax->place.line == written->place.line &&
            member->syntax->place.column == written->place.column)
            return member;
    }
    return NULL;
}

static gboolean uses_loop_variable(const Expr *expr)
{
    gboolean uses = expr->kind == EXPR_NUMBER && expr->name != NULL;
    for (guint i = 0; !uses && i < expr->parts->len; i++)
        uses = uses_loop_variable(expr_part(expr, i));
    return uses;
}

/* A place in an array of structs is spelled as a number, which cannot follow a loop's variable. */
static gboolean needs_unrolling(const Export *export, const Expr *list)
{
    for (guint i = 0; i < list->parts->len; i++)
        if (export_uses_structs(export, expr_part(list, i)) &&
            uses_loop_variable(expr_part(list, i)))
            return TRUE;
    return FALSE;
}

static gboolean can_keep_loops(const Export *export, const GArray *members,
                               const GPtrArray *written)
{
    for (guint i = 0; i < written->len; i++) {
        const LaunchSyntax *each = written->pdata[i];
        const ResolvedLaunch *member = each->loop == NULL ? find_member(members, each) : NULL;
        if (each->loop != NULL
                ? !can_keep_loops(export, members, each->loop->body)
                : member == NULL || needs_unrolling(export, member->syntax->arguments) ||
                      needs_unrolling(export, member->syntax->configuration))
            return FALSE;
    }
    return TRUE;
}

/* Indents the launches' lines from byte `start` on. */
static void indent_from(Export *export, gsize start)
{
    g_auto(GStrv) lines = g_strsplit(export->launches->str + start, "\n", -1);
    g_string_truncate(export->launches, start);
    for (char **line = lines; *line != NULL && **line != '\0'; line++)
        export_line(export->launches, "%s", *line);
}

static const char *spell_test(Export *export, const Expr *choice)
{
    return export_expression(export, &(Context){"", ELEMENT_INT, .on_device = TRUE},
                             expr_part(choice, 0), BINDS_LOOSELY);
}

/* The first ?: between two pointers; NULL if there is none. */
static const Expr *find_choice(const Export *export, const Expr *expr)
{
    const Expr *found = expr->kind == EXPR_CHOICE && is_pointer(&export->scope, expr) ? expr : NULL;
    for (guint i = 0; found == NULL && i < expr->parts->len; i++)
        found = find_choice(export, expr_part(expr, i));
    return found;
}

/* Replaces each choice of pointers that has this test with one of its arms. */
static void take_arms(Export *export, Expr *expr, const char *test, guint arm)
{
    for (guint i = 0; i < expr->parts->len; i++) {
        Expr *part = expr->parts->pdata[i];
        take_arms(export, part, test, arm);
        if (find_choice(export, part) == part && g_str_equal(spell_test(export, part), test)) {
            expr->parts->pdata[i] = expr_copy(expr_part(part, arm));
            expr_free(part);
        }
    }
}

/* A choice between two arrays becomes a choice between two launches. */
static void export_choosing(Export *export, const ResolvedLaunch *member,
                            const LaunchSyntax *syntax)
{
    const Expr *choice = find_choice(export, syntax->arguments);
    if (choice == NULL) {
        export_launch(export, syntax, member->kernel, member->overloaded);
        return;
    }
    const char *test = spell_test(export, choice);
    export_line(export->launches, "if (%s) {", test);
    for (guint arm = 1; arm <= 2; arm++) {
        g_autoptr(Expr) arguments = expr_copy(syntax->arguments);
        LaunchSyntax chosen = *syntax;
        gsize start = export->launches->len;
        take_arms(export, arguments, test, arm);
        chosen.arguments = arguments;
        export_choosing(export, member, &chosen);
        indent_from(export, start);
        export_line(export->launches, arm == 1 ? "} else {" : "}");
    }
}

/* `open` has the loops around `expr`, the innermost first. */
static const char *spell_in_loops(Export *export, const GSList *open, const Expr *expr)
{
    g_autoptr(Expr) bound = expr_copy(expr);
    for (; open != NULL; open = open->next) {
        const LoopSyntax *loop = open->data;
        for (guint i = 0; i < loop->start->parts->len; i++)
            expr_bind(bound, expr_part(loop->start, i)->name, EXPR_NUMBER, (Scalar){loop->type, 0});
    }
    return export_expression(export, &(Context){"", ELEMENT_INT}, bound, BINDS_LOOSELY);
}

static const char *spell_updates(Export *export, const GSList *open, const Expr *updates,
                                 gboolean declares)
{
    const char *text = "";
    for (guint i = 0; i < updates->parts->len; i++) {
        const Expr *update = expr_part(updates, i);
        const char *value = spell_in_loops(export, open, expr_part(update, 0));
        if (declares)
            g_hash_table_insert(export->numbers, key_of(update->name),
                                (gpointer)export_local(export, "", update->name));
        text = export_text(export, "%s%s%s = %s", text, i > 0 ? ", " : "",
                           (const char *)g_hash_table_lookup(export->numbers, key_of(update->name)),
                           value);
    }
    return text;
}

static void export_written(Export *export, const GArray *members, const GPtrArray *written,
                           GSList *open);

static void export_loop(Export *export, const GArray *members, const LoopSyntax *loop,
                        GSList *outer)
{
    GSList open = {(gpointer)loop, outer};
    const Expr *variables = loop->start;
    g_autofree gpointer *hidden = g_new(gpointer, variables->parts->len);
    for (guint i = 0; i < variables->parts->len; i++)
        hidden[i] = g_hash_table_lookup(export->numbers, key_of(expr_part(variables, i)->name));
    const char *start = spell_updates(export, &open, variables, TRUE);
    const char *test = spell_in_loops(export, &open, loop->test);
    export_line(export->launches, "for (%s %s; %s; %s) {", export_type(export, loop->type), start,
                test, spell_updates(export, &open, loop->step, FALSE));
    gsize body = export->launches->len;
    export_written(export, members, loop->body, &open);
    indent_from(export, body);
    export_line(export->launches, "}");
    for (guint i = 0; i < variables->parts->len; i++)
        g_hash_table_insert(export->numbers, key_of(expr_part(variables, i)->name), hidden[i]);
}

static void export_written(Export *export, const GArray *members, const GPtrArray *written,
                           GSList *open)
{
    for (guint i = 0; i < written->len; i++) {
        const LaunchSyntax *each = written->pdata[i];
        if (each->loop != NULL)
            export_loop(export, members, each->loop, open);
        else
            export_choosing(export, find_member(members, each), find_member(members, each)->syntax);
    }
}

void export_members(Export *export, const GArray *members)
{
    const GPtrArray *written = g_array_index(members, ResolvedLaunch, 0).syntax->rolled;
    if (written != NULL && can_keep_loops(export, members, written)) {
        export_written(export, members, written, NULL);
        return;
    }
    if (written != NULL && export->is_library)
        fail(export->error == NULL ? &export->error : NULL, ERROR_UNSUPPORTED,
             "this loop can be exported only as a program, with its launches written out: it steps "
             "through an array of structs, or one of its launches never runs");
    for (guint i = 0; i < members->len; i++) {
        const ResolvedLaunch *member = &g_array_index(members, ResolvedLaunch, i);
        export_choosing(export, member, member->syntax);
    }
}
