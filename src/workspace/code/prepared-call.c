#include "workspace/code/prepared-call.h"

#include <string.h>

#include "base/call-failure.h"
#include "base/quota.h"
#include "lang/constants.h"
#include "workspace/code/call-files.h"
#include "workspace/code/symbols.h"
#include "workspace/core/settings.h"
#include "workspace/values/arguments.h"
#include "workspace/values/pointers.h"

/* The C++ compiler checks the arguments against the parameters. So each argument becomes text, and
 * only its numbers and addresses are passed when the program runs. */
typedef struct {
    PreparedCall *prepared;
    const Scope *scope;
    const Unit *unit;
} CallWriter;

static guint add_value(const CallWriter *writer, guint64 bytes)
{
    GArray *values = writer->prepared->arguments.values;
    g_array_append_val(values, bytes);
    return values->len - 1;
}

static void add_reachable(const CallWriter *writer, Array *array)
{
    GPtrArray *arrays = writer->prepared->arguments.arrays;
    if (g_ptr_array_find(arrays, array, NULL))
        return;
    g_ptr_array_add(arrays, array_ref(array));
    if (scope_find_array(writer->scope, array->name) == array)
        g_ptr_array_add(writer->prepared->passed, array);
    const GPtrArray *variables = writer->scope->variables;
    for (guint p = 0; array->pointers != NULL && p < array->pointers->len; p++) {
        guint64 address;
        memcpy(&address, array->data + g_array_index(array->pointers, gsize, p), sizeof address);
        for (guint i = 0; i < variables->len; i++) {
            Array *other = ((const Variable *)variables->pdata[i])->array;
            if (other != NULL && array_owns_address(other, address))
                add_reachable(writer, other);
        }
    }
}

static void write_address(const CallWriter *writer, Pointer pointer)
{
    Array *array = pointer.array;
    guint index =
        add_value(writer, array->address + (guint64)pointer.offset * element_size(array->type));
    g_array_append_val(writer->prepared->arguments.pointers, index);
    call_text_add_pointer(&writer->prepared->text, array->type, index);
    add_reachable(writer, array);
}

static gboolean write_pointer(const CallWriter *writer, const Expr *expr, GError **error)
{
    CallText *text = &writer->prepared->text;
    Pointer pointer;
    if (!evaluate_pointer(writer->scope, expr, &pointer, error))
        return FALSE;
    if (expr->kind == EXPR_RECAST) {
        g_autofree char *cast = g_strdup_printf("(%s *)(void *)", expr->name);
        call_text_add(text, cast);
    }
    if (pointer.array == NULL)
        call_text_add(text, "nullptr");
    else
        write_address(writer, pointer);
    return TRUE;
}

static gboolean write_argument(const CallWriter *writer, const Expr *expr, GError **error);

static gboolean write_list(const CallWriter *writer, const Expr *list, const char *open,
                           const char *close, GError **error)
{
    call_text_add(&writer->prepared->text, open);
    for (guint i = 0; i < list->parts->len; i++) {
        call_text_add(&writer->prepared->text, i > 0 ? ", " : "");
        if (!write_argument(writer, expr_part(list, i), error))
            return FALSE;
    }
    call_text_add(&writer->prepared->text, close);
    return TRUE;
}

static void write_string(CallText *text, const char *string)
{
    g_autofree char *escaped = g_strescape(string, NULL);
    g_autofree char *literal = g_strdup_printf("(char *)\"%s\"", escaped);
    call_text_add(text, literal);
}

static void write_dim3(const CallWriter *writer, Dim3 size)
{
    const guint32 sides[] = {size.x, size.y, size.z};
    for (gsize i = 0; i < G_N_ELEMENTS(sides); i++) {
        call_text_add(&writer->prepared->text, i == 0 ? "dim3(" : ", ");
        call_text_add_number(&writer->prepared->text, ELEMENT_UINT, add_value(writer, sides[i]));
    }
    call_text_add(&writer->prepared->text, ")");
}

/* A name or a call that only the file knows, such as an enumerator or a struct's constructor. */
static gboolean belongs_to_file(const CallWriter *writer, const Expr *expr)
{
    if ((expr->kind != EXPR_NAME && expr->kind != EXPR_CALL) ||
        scope_find(writer->prepared->workspace->scope, expr->name) != NULL)
        return FALSE;
    const char *colon = strrchr(expr->name, ':');
    return g_str_has_prefix(expr->name, "make_") || g_str_has_prefix(expr->name, "cuda") ||
           g_str_equal(expr->name, "dim3") ||
           unit_mentions(writer->unit, colon != NULL ? colon + 1 : expr->name);
}

static gboolean write_of_file(const CallWriter *writer, const Expr *expr, GError **error)
{
    call_text_add(&writer->prepared->text, expr->name);
    if (expr->kind == EXPR_NAME)
        return TRUE;
    gboolean is_function = g_str_has_prefix(expr->name, "make_") || g_str_equal(expr->name, "dim3");
    return write_list(writer, expr, is_function ? "(" : "{", is_function ? ")" : "}", error);
}

static gboolean write_number(const CallWriter *writer, const Expr *expr, GError **error)
{
    g_autoptr(GError) cause = NULL;
    Scalar value;
    if (!evaluate(writer->scope, expr, &value, &cause)) {
        if (belongs_to_file(writer, expr))
            return write_of_file(writer, expr, error);
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }
    if (element_is_narrow(value.type))
        value = scalar_convert(value, ELEMENT_FLOAT);
    call_text_add_number(&writer->prepared->text, value.type, add_value(writer, value.bytes));
    return TRUE;
}

static gboolean write_argument(const CallWriter *writer, const Expr *expr, GError **error)
{
    const Variable *variable =
        expr->kind == EXPR_NAME ? scope_find(writer->scope, expr->name) : NULL;
    if (expr->kind == EXPR_LIST)
        return write_list(writer, expr, "{", "}", error);
    if (is_one_struct(writer->scope, expr)) {
        g_autoptr(Expr) fields = expand_struct(writer->scope, expr, error);
        return fields != NULL && write_argument(writer, fields, error);
    }
    if (is_pointer(writer->scope, expr))
        return write_pointer(writer, expr, error);
    /* A literal 0 can also be a null pointer or the default stream. */
    if (is_zero(expr))
        call_text_add(&writer->prepared->text, "0");
    else if (expr->kind == EXPR_STRING)
        write_string(&writer->prepared->text, expr->name);
    else if (variable != NULL && variable->kind == VARIABLE_DIM3)
        write_dim3(writer, variable->size);
    else if (expr->kind == EXPR_NAME && belongs_to_file(writer, expr))
        return write_of_file(writer, expr, error);
    else
        return write_number(writer, expr, error);
    return TRUE;
}

/* The variables that `symbol` has set get those values first. */
static gboolean write_symbols(const CallWriter *writer, const LoadedFile *loaded, GError **error)
{
    const GPtrArray *variables =
        loaded->module != NULL ? device_module_variables(loaded->module) : NULL;
    for (guint i = 0; variables != NULL && i < variables->len; i++) {
        const ModuleVariable *variable = variables->pdata[i];
        if (!g_hash_table_contains(loaded->assigned, variable->name))
            continue;
        g_autoptr(Array) storage =
            array_copy(device_module_storage(loaded->module, variable), error);
        if (storage == NULL)
            return FALSE;
        g_clear_pointer(&storage->symbol, g_free);
        g_free(storage->name);
        storage->name = g_strconcat("first value of ", variable->name, NULL);
        g_autofree char *start = g_strdup_printf("(void)cudaMemcpyToSymbol(%s, ", variable->name);
        g_autofree char *end = g_strdup_printf(", %zu, 0, cudaMemcpyDefault), ", storage->bytes);
        call_text_add(&writer->prepared->text, start);
        write_address(writer, (Pointer){storage});
        call_text_add(&writer->prepared->text, end);
    }
    return TRUE;
}

static void list_files(PreparedCall *prepared, const GPtrArray *files)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new(), flags = g_strv_builder_new();
    for (guint i = 0; i < files->len; i++) {
        const LoadedFile *loaded = files->pdata[i];
        g_strv_builder_add(paths, loaded->path);
        for (char **flag = loaded->flags; flag != NULL && *flag != NULL; flag++)
            g_strv_builder_add(flags, *flag);
    }
    prepared->files = g_strv_builder_end(paths);
    prepared->flags = g_strv_builder_end(flags);
}

/* A lesson's folder is not the learner's to write in. */
static char *choose_folder(const Workspace *workspace, Place place)
{
    if (is_typed_in(place))
        return g_strdup(".");
    return place.file != NULL && lesson_folder(workspace) == NULL ? g_path_get_dirname(place.file)
                                                                  : NULL;
}

PreparedCall *prepare_call(Workspace *workspace, const LaunchSyntax *syntax, GError **error)
{
    g_autoptr(Unit) unit = NULL;
    g_autoptr(GPtrArray) files = choose_call_files(workspace, syntax, &unit, error);
    if (files == NULL)
        return NULL;
    g_autoptr(PreparedCall) prepared = g_new(PreparedCall, 1);
    *prepared =
        (PreparedCall){workspace,
                       g_intern_string(syntax->kernel),
                       .folder = choose_folder(workspace, syntax->place),
                       .text = call_text_new(),
                       .arguments = {g_ptr_array_new_with_free_func((GDestroyNotify)array_unref),
                                     g_array_new(FALSE, FALSE, sizeof(guint64)),
                                     g_array_new(FALSE, FALSE, sizeof(guint))},
                       .passed = g_ptr_array_new()};
    list_files(prepared, files);
    const LoadedFile *first = files->pdata[0];
    g_autoptr(Scope) constants = constants_of_source(unit->cxx);
    Scope scope = *workspace->scope;
    scope.outer = constants;
    CallWriter writer = {prepared, &scope, unit};
    if (!write_symbols(&writer, first, error))
        return NULL;
    call_text_add(&prepared->text, syntax->kernel);
    if (!write_list(&writer, syntax->arguments, "(", ")", error))
        return NULL;
    set_current_path(workspace, first->path);
    return g_steal_pointer(&prepared);
}

void prepared_call_free(PreparedCall *prepared)
{
    g_strfreev(prepared->files);
    g_strfreev(prepared->flags);
    g_free(prepared->folder);
    call_text_clear(&prepared->text);
    g_ptr_array_unref(prepared->arguments.arrays);
    g_array_unref(prepared->arguments.values);
    g_array_unref(prepared->arguments.pointers);
    g_ptr_array_unref(prepared->passed);
    for (gsize i = 0; i < G_N_ELEMENTS(prepared->programs); i++)
        g_clear_pointer(&prepared->programs[i], executable_free);
    g_free(prepared);
}

gboolean call_is_for_gpu(const Workspace *workspace, const LaunchOptions *options)
{
    return !device_for_programs(workspace->device)->simulated && !options->other_side &&
           options->schedule == 0;
}

static Executable *build(const PreparedCall *prepared, CallSetup setup, GError **error)
{
    const Workspace *workspace = prepared->workspace;
    Harness harness = call_harness(&prepared->text, setup.on_gpu);
    Recipe recipe = {.files = (const char *const *)prepared->files,
                     .flags = (const char *const *)prepared->flags,
                     .gpu = setup.on_gpu ? device_for_programs(workspace->device) : NULL,
                     .sources = workspace->sources,
                     .harness = &harness};
    Executable *program = executable_build(&recipe, setup.sink, error);
    g_free(harness.before);
    g_free(harness.after);
    return program;
}

/* The launches and the findings are reported together, at the end. */
typedef struct {
    Sink sink;
    Sink *next;
} RemarkSink;

static void forward_remarks(Sink *sink, const Event *event)
{
    if (event->kind == EVENT_note || event->kind == EVENT_warning)
        sink_emit(((RemarkSink *)sink)->next, event);
}

static double host_seconds(const LaunchOptions *options)
{
    return options->timeout > 0 ? options->timeout : quota_reference_seconds();
}

gboolean prepared_call_run(PreparedCall *prepared, const LaunchOptions *options, CallSetup setup,
                           HostCall *call, GError **error)
{
    Executable **program = &prepared->programs[setup.on_gpu];
    if (*program == NULL && (*program = build(prepared, setup, error)) == NULL)
        return error_set_call_failure(error, CALL_FAILURE_BUILD);
    CallArguments arguments = prepared->arguments;
    arguments.timed = options->timed;
    RunOptions run = {.capture = TRUE,
                      .seconds = setup.seconds,
                      .unchecked = !options->checks,
                      .budget = options->budget,
                      .experiment = {.schedule = options->schedule,
                                     .timeline = setup.is_timed,
                                     .rough_times = setup.sink == NULL && !setup.is_timed},
                      .model = settings_model(prepared->workspace, NULL),
                      .host_seconds = host_seconds(options),
                      .folder = prepared->folder,
                      .data_files = data_files(prepared->workspace)};
    RemarkSink remarks = {{.emit = forward_remarks}, setup.sink};
    return host_call_run(*program, &arguments, &run, &remarks.sink, call, error);
}

/* The last line that it printed often says why it gave up. */
static char *last_words(const GString *output)
{
    g_autofree char *text = g_strchomp(g_strdup(output->str));
    const char *line = strrchr(text, '\n');
    return *text == '\0'
               ? g_strdup("")
               : g_strdup_printf(". Its last line was: %.200s", line != NULL ? line + 1 : text);
}

static gboolean describe_end(const PreparedCall *prepared, const HostCall *call,
                             const LaunchOptions *options, GError **error)
{
    const Execution *execution = call->execution;
    const char *name = prepared->function;
    g_autofree char *words = last_words(call->result->output);
    if (execution->timed_out)
        return fail(error, ERROR_INPUT,
                    "%s did not return within %g seconds%s, so it may be in an endless loop; `set "
                    "timeout` changes that limit",
                    name, host_seconds(options), execution->on_gpu ? "" : " of host code");
    if (execution->crash != NULL)
        return fail_at(error, ERROR_INPUT, execution->crash_place,
                       "%s did not return, because %s%s", name, execution->crash_reason, words);
    if (!call->outcome.has_returned)
        return fail(error, ERROR_INPUT, "%s did not return: it ended the program with status %d%s",
                    name, execution->own_status, words);
    if (call->freed != NULL)
        return fail(error, ERROR_INPUT,
                    "%s freed %s, which belongs to its caller; cudaFree and cudaDeviceReset are "
                    "only for memory that the function itself allocates",
                    name, call->freed);
    return fail(error, ERROR_INPUT, "%s left the device with an error%s%s", name,
                execution->on_gpu ? ": " : "", execution->on_gpu ? call->outcome.error : "");
}

gboolean call_check_end(const PreparedCall *prepared, const HostCall *call,
                        const LaunchOptions *options, GError **error)
{
    if (!call->result->cut_short)
        return TRUE;
    describe_end(prepared, call, options, error);
    return error_set_call_failure(error, call->execution->timed_out ? CALL_FAILURE_HANG
                                                                    : CALL_FAILURE_CRASH);
}
