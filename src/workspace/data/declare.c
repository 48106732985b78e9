#include "workspace/data/declare.h"

#include "base/record.h"
#include "formats/datafile.h"
#include "workspace/code/loaded-files.h"
#include "workspace/code/struct-types.h"
#include "workspace/code/symbols.h"
#include "workspace/code/typed-code.h"
#include "workspace/values/initialise.h"
#include "workspace/values/origins.h"

/* shape: {"[" [expression] "]"}. A size that is left out is 0. Structs take one axis themselves. */
static gboolean read_shape(const Scope *scope, Scanner *scanner, Array *form, GError **error)
{
    const RecordType *record = form->record;
    int most = ARRAY_MAX_RANK - (record != NULL ? MAX(record->deepest, 1) : 0);
    for (; scanner_at(scanner, "["); form->rank++) {
        if (form->rank == most)
            return fail_at(error, ERROR_INPUT, scanner->token.place,
                           "an array%s has at most %d axes",
                           record != NULL ? " of these structs" : "", most);
        scanner_advance(scanner);
        if (scanner_accept(scanner, "]"))
            continue;
        g_autoptr(Expr) expr = parse_expression(scanner, error);
        gint64 size;
        if (expr == NULL ||
            !evaluate_integer(scope, expr, "an array's size", 1, G_MAXINT64, &size, error) ||
            !parse_sign(scanner, "]", error))
            return FALSE;
        form->shape[form->rank] = (gsize)size;
    }
    if (record != NULL)
        form->shape[form->rank++] = record->type->size / element_size(record->word);
    return TRUE;
}

static void warn_of_stale_pointers(Workspace *workspace, const Array *replaced)
{
    for (guint i = 0; replaced != NULL && i < loaded_files(workspace)->len; i++) {
        DeviceModule *module = ((const LoadedFile *)loaded_files(workspace)->pdata[i])->module;
        const char *holder = module != NULL ? variable_pointing_to(module, replaced) : NULL;
        if (holder != NULL)
            sink_note(workspace->sink,
                      "%s points to the old %s, which is gone, so it needs a new `symbol`.", holder,
                      replaced->name);
    }
}

static gboolean declare(Workspace *workspace, const Array *form, const Expr *value,
                        const char *folder, GError **error)
{
    Variable variable = {.kind = VARIABLE_NUMBER};
    gboolean is_file = value != NULL && expr_calls(value, "file");
    if (form->type == TYPE_OF_FILE && !is_file)
        return fail(error, ERROR_INPUT,
                    "`auto` takes its type from a file, as in auto %s = file(\"data.npy\"); "
                    "otherwise name the type",
                    form->name);
    if (form->rank > 0 || is_file) {
        g_autoptr(Array) array = array_from_initialiser(workspace, form, value, folder, error);
        if (array == NULL)
            return FALSE;
        if (form->rank == 0 && array->count == 1)
            variable.number = array_get(array, 0);
        else
            variable = (Variable){VARIABLE_ARRAY, .array = g_steal_pointer(&array)};
    } else if (value == NULL) {
        const char *type = element_name(form->type);
        return fail(error, ERROR_INPUT,
                    "give %s a value, as in `%s %s = 1`; for a kernel's result, declare an array: "
                    "`%s %s[1]`",
                    form->name, type, form->name, type, form->name);
    } else if (!evaluate_for(workspace->scope, value, form->name, form->type, &variable.number,
                             error)) {
        return FALSE;
    }
    warn_of_stale_pointers(workspace, workspace_array(workspace, form->name));
    scope_define(workspace->scope, form->name, variable);
    return TRUE;
}

static gboolean at_declarator_end(const Scanner *scanner, GError **error)
{
    return scanner_at(scanner, ",") || parse_end(scanner, error);
}

/* declarator: name shape ["=" expression | list]. `form` has only the type. */
static gboolean run_declarator(Workspace *workspace, Scanner *scanner, Array form,
                               gboolean is_const, const char *folder, GError **error)
{
    Place place = scanner->token.place;
    if (scanner_at(scanner, "*"))
        return fail_at(error, ERROR_INPUT, scanner->token.place,
                       "declare an array, as in `%s a[100]`; a kernel gets a pointer to it",
                       form.type != TYPE_OF_FILE ? array_type_name(&form) : "float");
    g_autofree char *name = parse_name(scanner, "a name", error);
    form.name = name;
    if (name != NULL)
        remember_origin(workspace, name, *scanner);
    if (name == NULL || !read_shape(workspace->scope, scanner, &form, error))
        return FALSE;
    g_autoptr(Expr) value = NULL;
    if ((scanner_accept(scanner, "=") || (form.rank > 0 && scanner_at(scanner, "{"))) &&
        (value = parse_expression(scanner, error)) == NULL)
        return FALSE;
    return at_declarator_end(scanner, error) && declare(workspace, &form, value, folder, error) &&
           (!is_const || workspace_array(workspace, name) != NULL ||
            share_with_code(workspace, scope_find(workspace->scope, name), place, error));
}

/* dim3 declarator: name ("(" list | "=" expression | "{" list) */
static gboolean run_dim3_declarator(Workspace *workspace, Scanner *scanner, GError **error)
{
    Scope *scope = workspace->scope;
    g_autofree char *name = parse_name(scanner, "a name", error);
    if (name == NULL)
        return FALSE;
    remember_origin(workspace, name, *scanner);
    g_autoptr(Expr) value = !scanner_accept(scanner, "=") && scanner_accept(scanner, "(")
                                ? parse_list(scanner, ")", error)
                                : parse_expression(scanner, error);
    Variable variable = {.kind = VARIABLE_DIM3};
    if (value == NULL || !at_declarator_end(scanner, error) ||
        !evaluate_dim3(scope, value, &variable.size, error))
        return FALSE;
    scope_define(scope, name, variable);
    return TRUE;
}

/* Sets the type of `form`, and gives it a reference to a record if that is a struct. */
static gboolean read_type(Workspace *workspace, Scanner *scanner, Array *form, GError **error)
{
    form->type = TYPE_OF_FILE;
    if (scanner_accept(scanner, "auto"))
        return TRUE;
    scanner_accept(scanner, "struct");
    Scanner ahead = *scanner;
    g_autofree char *name = at_type(scanner) ? NULL : parse_name(&ahead, "", NULL);
    g_auto(Arena) arena = {0};
    const CType *type = name != NULL ? find_named_type(workspace, name, &arena) : NULL;
    if (type == NULL)
        return parse_type(scanner, &form->type, error);
    *scanner = ahead;
    form->record = type->kind == CTYPE_STRUCT ? record_new(type, error) : NULL;
    form->type = form->record != NULL ? form->record->word : type->element;
    return type->kind != CTYPE_STRUCT || form->record != NULL;
}

gboolean declares_named_type(Workspace *workspace, const Invocation *call)
{
    Scanner scanner = scan_arguments(call);
    g_autofree char *name = parse_name(&scanner, "", NULL);
    g_auto(Arena) arena = {0};
    return name != NULL && scope_find(workspace->scope, name) == NULL &&
           (scanner.token.kind == LEX_NAME || scanner_at(&scanner, "*")) &&
           (g_str_equal(name, "auto") || find_named_type(workspace, name, &arena) != NULL);
}

/* A single dim3 is a size, and only an array of them has structs. */
static gboolean at_array_name(Scanner scanner)
{
    scanner_advance(&scanner);
    return scanner_at(&scanner, "[");
}

gboolean run_declaration(Workspace *workspace, const Invocation *call, GError **error)
{
    Scanner scanner = scan_arguments(call);
    gboolean is_const = scanner_accept(&scanner, "const"), is_dim3 = scanner_at(&scanner, "dim3");
    Array form = {0};
    if (!read_type(workspace, &scanner, &form, error))
        return FALSE;
    G_GNUC_UNUSED g_autoptr(RecordType) record = form.record;
    is_const |= scanner_accept(&scanner, "const");
    do {
        if (is_dim3 && !at_array_name(scanner)
                ? !run_dim3_declarator(workspace, &scanner, error)
                : !run_declarator(workspace, &scanner, form, is_const, call->folder, error))
            return FALSE;
    } while (scanner_accept(&scanner, ","));
    return TRUE;
}
