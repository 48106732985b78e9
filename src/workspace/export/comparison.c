/* What an exported program does with its results: compares them with the reference, or shows them.
 */
#include <string.h>

#include "base/child.h"
#include "base/quota.h"
#include "base/scratch.h"
#include "workspace/code/loaded-files.h"
#include "workspace/compare/computation.h"
#include "workspace/compare/reference.h"
#include "workspace/compare/tolerance.h"
#include "workspace/core/settings.h"
#include "workspace/export/export.h"
#include "workspace/export/source.h"
#include "workspace/launch/last-launch.h"
#include "workspace/values/arguments.h"
#include "workspace/values/pointers.h"

void export_download(Export *export)
{
    for (guint i = 0; i < export->buffers->len; i++) {
        const Buffer *buffer = export->buffers->pdata[i];
        if (buffer->writable)
            export_checked(export, export->download,
                           "cudaMemcpy(%s, %s, %s, cudaMemcpyDeviceToHost)", buffer->pointer,
                           buffer->device, buffer->bytes);
    }
    for (guint i = 0; i < export->buffers->len && !export->is_library; i++) {
        const Buffer *buffer = export->buffers->pdata[i];
        if (buffer->device != NULL)
            export_checked(export, export->download, "cudaFree(%s)", buffer->device);
    }
}

static const char *name_expected(Export *export, Buffer *buffer)
{
    return buffer->expected = export_local(export, "expected_", buffer->array->name);
}

static void copy_for_reference(Export *export, Buffer *buffer)
{
    if (buffer->expected == NULL)
        export_line(export->expected, "std::vector<%s> %s = %s;",
                    export_type(export, buffer->array->type), name_expected(export, buffer),
                    buffer->host);
}

static gboolean is_cpp(const char *text)
{
    g_autoptr(Scratch) folder = scratch_new(NULL);
    g_autofree char *path = g_build_filename(folder != NULL ? folder : "", "reference.cc", NULL);
    if (folder == NULL || !g_file_set_contents(path, text, -1, NULL))
        return FALSE;
    g_autoptr(Child) compiler =
        child_start((const char *[]){"cc", "-fsyntax-only", "-w", path, NULL}, NULL, NULL, NULL);
    if (compiler == NULL)
        return FALSE;
    g_autoptr(GString) log = g_string_new(NULL);
    channel_allow(&compiler->channel, quota_compile_seconds());
    return child_wait(compiler, log, NULL) && compiler->status == 0;
}

/* The reference's file as C++. With `any_pointer`, that type takes the place of C's void *. */
static char *adapt_file(Export *export, const LoadedFile *loaded, const char *space,
                        const char *any_pointer)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (!paste_in_namespace(text, loaded->path, loaded->flags, space, NULL))
        return NULL;
    const char *opening = export_text(export, "namespace %s {\n", space);
    g_autoptr(GString) defines = g_string_new(opening), undefines = g_string_new(NULL);
    static const char *const words[] = {"restrict", "malloc", "calloc", "realloc"};
    for (gsize i = 0; i < (any_pointer != NULL ? G_N_ELEMENTS(words) : 1); i++) {
        if (!g_regex_match_simple(export_text(export, "\\b%s\\b", words[i]), text->str, G_REGEX_RAW,
                                  0))
            continue;
        if (i == 0)
            g_string_append(defines, "#define restrict __restrict__\n");
        else
            g_string_append_printf(defines, "#define %s(...) (%s{%s(__VA_ARGS__)})\n", words[i],
                                   any_pointer, words[i]);
        g_string_append_printf(undefines, "#undef %s\n", words[i]);
    }
    g_string_replace(text, opening, defines->str, 1);
    return g_strconcat(text->str, undefines->str, NULL);
}

static const Array *array_in(const Export *export, const Expr *argument)
{
    Pointer pointer = {0};
    if (is_pointer(&export->scope, argument))
        evaluate_pointer(&export->scope, argument, &pointer, NULL);
    return pointer.array;
}

/* C is not quite C++, and only a compiler can tell whether this file and this call are both. */
static gboolean works_as_cpp(Export *export, const LoadedFile *loaded, const Expr *call,
                             gboolean loosely)
{
    g_autofree char *file = adapt_file(export, loaded, "reference", loosely ? "AnyPointer" : NULL);
    if (file == NULL)
        return FALSE;
    g_autoptr(GString) text = g_string_new(
        "#include <stdlib.h>\n"
        "struct AnyPointer { void *p; template <typename T> operator T *() const; };\n");
    g_string_append_printf(text, "%svoid call() { reference::%s(", file, call->name);
    for (guint i = 0; i < call->parts->len; i++) {
        const Array *array = array_in(export, expr_part(call, i));
        g_string_append(text, i > 0 ? ", " : "");
        if (array == NULL)
            g_string_append(text, "{}");
        else if (loosely)
            g_string_append(text, "AnyPointer{}");
        else
            g_string_append_printf(text, "(%s *)0", export_type(export, array->type));
    }
    g_string_append(text, "); }\n");
    return is_cpp(text->str);
}

static const char *spell_argument(Export *export, const Expr *argument, const HostResult *host,
                                  const char *any_pointer)
{
    Context context = {"", ELEMENT_INT};
    const Array *array = array_in(export, argument);
    if (array == NULL)
        return is_pointer(&export->scope, argument)
                   ? "nullptr"
                   : export_expression(export, &context, argument, BINDS_LOOSELY);
    Buffer *buffer = export_array(export, array);
    if (buffer->writable || find_copy(host->arrays, array) != NULL)
        copy_for_reference(export, buffer);
    const char *pointer = export_text(export, "%s.data()%s",
                                      buffer->expected != NULL ? buffer->expected : buffer->host,
                                      export_offset(export, &context, argument));
    return any_pointer != NULL ? export_text(export, "%s{%s}", any_pointer, pointer) : pointer;
}

/* FALSE, with nothing added, if the reference cannot be part of a C++ file. */
static gboolean call_reference(Export *export, const Expr *call, const HostResult *host)
{
    const LoadedFile *loaded = find_reference_file(export->workspace, call->name, NULL);
    if (!loaded->is_host)
        return FALSE;
    for (guint i = 0; i < call->parts->len; i++)
        if (is_struct_value(expr_part(call, i)) ||
            is_one_struct(&export->scope, expr_part(call, i)))
            return FALSE;
    gboolean loosely = !works_as_cpp(export, loaded, call, FALSE);
    if (loosely && !works_as_cpp(export, loaded, call, TRUE))
        return FALSE;
    const char *any_pointer = loosely ? export_helper(export, HELPER_ANY_POINTER) : NULL;
    const char *space = export_global(export, "reference");
    g_autofree char *file = adapt_file(export, loaded, space, any_pointer);
    g_string_append_printf(export->reference, "%s\n", file != NULL ? file : "");
    g_autoptr(GString) arguments = g_string_new(NULL);
    for (guint i = 0; i < call->parts->len; i++)
        g_string_append_printf(arguments, "%s%s", i > 0 ? ", " : "",
                               spell_argument(export, expr_part(call, i), host, any_pointer));
    export_line(export->expected, "%s::%s(%s);", space, call->name, arguments->str);
    return TRUE;
}

/* Each array that the host changed, by its `expect` formula or else by its values. Returns whether
 * they all got formulas. */
static gboolean state_results(Export *export, const HostResult *host)
{
    gboolean has_formulas = TRUE;
    for (guint i = 0; i < host->arrays->len; i++) {
        const Array *values = host->arrays->pdata[i];
        Buffer *buffer = export_array(export, workspace_array(export->workspace, values->name));
        has_formulas &=
            export_vector(export, export->expected, name_expected(export, buffer), buffer, values,
                          expected_formula(export->workspace, values->name));
    }
    return has_formulas;
}

static gboolean is_ignored(const Export *export, const Buffer *buffer)
{
    return array_is_ignored(export->workspace, buffer->array);
}

static const char *spell_real(Export *export, double value)
{
    return export_literal(export, scalar_from(ELEMENT_DOUBLE, &value));
}

/* How the last launch was compared in this array; NULL if it was not. */
static const Tolerance *last_tolerance(const Export *export, const Array *array)
{
    const LaunchEvent *last = workspace_last_launch(export->workspace);
    for (guint i = 0; last != NULL && last->comparison != NULL && i < last->outputs->len; i++)
        if (arrays_correspond(((const Output *)last->outputs->pdata[i])->device, array))
            return &((const Output *)last->outputs->pdata[i])->tolerance;
    return NULL;
}

/* Repeats `reference`, the lines that make the expected values, on slightly changed inputs, just as
 * allow_for_rounding() does. Returns the name of the vector of bounds. */
static const char *measure_rounding(Export *export, const Buffer *buffer, RoundingPlan plan,
                                    const GPtrArray *inputs, const char *reference)
{
    GString *out = export->expected;
    const char *bounds = export_local(export, "rounding_", buffer->array->name);
    const char *usual = export_local(export, "usual_", buffer->array->name);
    const char *round = export_local(export, "", "attempt");
    export_line(out, "// Allow more rounding error where %s is sensitive to its inputs.",
                buffer->array->name);
    export_line(out, "std::vector<double> %s(%s.size());", bounds, buffer->host);
    export_line(out, "for (int %s = 0; %s < %d; %s++) {", round, round, PERTURBATION_ROUNDS, round);
    export_line(out, "    const auto &%s = %s;", usual, buffer->expected);
    for (guint i = 0; i < inputs->len; i++) {
        const Buffer *input = export_find_buffer(export, inputs->pdata[i]);
        if (input == NULL)
            continue;
        const char *copy = export_local(export, "nudged_", input->array->name);
        export_line(out, "    auto %s = %s(%s, %" G_GUINT64_FORMAT "u, %s, %zu, %s);", copy,
                    export_helper(export, HELPER_NUDGED), input->host,
                    perturbation_seed(input->array), round, plan.stretch,
                    spell_real(export, plan.step));
        export_line(out, "    auto &%s = %s;", input->host, copy);
    }
    g_auto(GStrv) lines = g_strsplit(reference, "\n", -1);
    for (char **line = lines; **line != '\0'; line++)
        export_line(out, "%s", *line);
    export_line(out, "    %s(%s, %s, %s, %s, %s);", export_helper(export, HELPER_WIDEN), bounds,
                usual, buffer->expected, spell_real(export, plan.gain),
                spell_real(export, plan.most));
    export_line(out, "}");
    return bounds;
}

static const char *list_rounding(Export *export, const Buffer *buffer, const double *rounding)
{
    const Array *form = buffer->array;
    g_autoptr(Array) values = array_new(form->name, ELEMENT_DOUBLE, form->rank, form->shape,
                                        export->error == NULL ? &export->error : NULL);
    const char *bounds = export_local(export, "rounding_", array_whole(form)->name);
    if (values != NULL) {
        memcpy(values->data, rounding, values->bytes);
        export_vector(export, export->expected, bounds, buffer, values, NULL);
    }
    return bounds;
}

/* The arguments that give the comparison of `buffer` its tolerance. `reference` is NULL if the
 * program holds only the results of the reference. */
static const char *spell_tolerance(Export *export, const Buffer *buffer, const HostResult *host,
                                   const char *reference)
{
    Workspace *workspace = export->workspace;
    const Array *array = buffer->array, *expected = find_copy(host->arrays, array);
    const Tolerance *last = last_tolerance(export, array);
    Tolerance tolerance = tolerance_for_values(workspace, expected != NULL ? expected : array);
    Computation source = computation_of_reference(workspace);
    g_autoptr(GPtrArray) inputs = perturbed_arrays(&source);
    const char *bounds = NULL;
    RoundingPlan plan;
    /* Inputs that are structs cannot be nudged, and the tolerance of fp8 depends on the results. */
    gboolean can_measure = reference != NULL && inputs->len > 0 && !element_is_fp8(array->type);
    for (guint i = 0; i < inputs->len; i++)
        can_measure &= ((const Array *)inputs->pdata[i])->field == NULL;
    if (expected != NULL && can_measure && export->error == NULL &&
        plan_rounding(&source, last_launch_members(workspace), array, expected, &plan,
                      &export->error)) {
        tolerance.relative = plan.relative;
        if (plan.gain > 0)
            bounds = measure_rounding(export, buffer, plan, inputs, reference);
    } else if (last != NULL && !settings_has_tolerance(workspace)) {
        tolerance.relative = last->relative;
        tolerance.absolute = last->absolute;
        if (last->rounding != NULL)
            bounds = list_rounding(export, buffer, last->rounding);
    }
    return export_text(export, ", %s, %s%s%s", spell_real(export, tolerance.relative),
                       spell_real(export, tolerance.absolute), bounds != NULL ? ", " : "",
                       bounds != NULL ? bounds : "");
}

/* The program starts from the arrays as earlier launches left them. */
static void alter_stale(Export *export, const Buffer *buffer)
{
    const Array *array = buffer->array;
    const Tolerance *last = last_tolerance(export, array);
    if (last == NULL || last->stale == NULL)
        return;
    const char *other = element_is_floating(array->type)
                            ? export_text(export, "%s(isnan((double)%s[i]) ? 0.0f : NAN)",
                                          export_type(export, array->type), buffer->host)
                            : export_text(export, "~%s[i]", buffer->host);
    export_line(export->expected,
                "// What an earlier launch left in %s must not count as a result.", array->name);
    for (gsize first = 0, end; first < array->count; first = end + 1) {
        for (end = first; end < array->count && last->stale[end];)
            end++;
        if (end > first)
            export_line(export->expected, "for (size_t i = %zu; i < %zu; i++) %s[i] = %s;", first,
                        end, buffer->host, other);
    }
}

static void compare_fields(Export *export, const Buffer *buffer, const HostResult *host,
                           const char *wrong)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new_with_free_func((GDestroyNotify)array_unref);
    array_list_fields(buffer->array, fields, export->error == NULL ? &export->error : NULL);
    for (guint i = 0; i < fields->len; i++) {
        const Array *array = fields->pdata[i];
        Buffer field = {array};
        for (int axis = 0; axis < array->rank; axis++)
            field.sides[axis] = export_text(export, "%zu", array->shape[axis]);
        if (array_is_ignored(export->workspace, array) ||
            array->field->declared->kind == CTYPE_POINTER)
            continue;
        export_line(export->report, "%s += %s(\"%s\", %s, %s%s);", wrong,
                    export_helper(export, HELPER_COMPARE), array->name,
                    export_field(export, buffer->host, array),
                    export_field(export, buffer->expected, array),
                    element_is_floating(array->type) ? spell_tolerance(export, &field, host, NULL)
                                                     : "");
    }
}

static void compare_results(Export *export, const HostResult *host, gboolean has_code)
{
    const char *reference = has_code ? export_text(export, "%s", export->expected->str) : NULL;
    const char *wrong = export_local(export, "", "mismatches");
    export_line(export->report, "size_t %s = 0;", wrong);
    for (guint i = 0; i < export->buffers->len; i++) {
        Buffer *buffer = export->buffers->pdata[i];
        if ((!buffer->writable && buffer->expected == NULL) || is_ignored(export, buffer))
            continue;
        copy_for_reference(export, buffer);
        if (buffer->array->record != NULL) {
            compare_fields(export, buffer, host, wrong);
            continue;
        }
        const char *bounds = element_is_floating(buffer->array->type)
                                 ? spell_tolerance(export, buffer, host, reference)
                                 : "";
        export_line(export->report, "%s += %s(\"%s\", %s, %s%s);", wrong,
                    export_helper(export, HELPER_COMPARE), buffer->array->name, buffer->host,
                    buffer->expected, bounds);
    }
    for (guint i = 0; i < export->buffers->len; i++)
        alter_stale(export, export->buffers->pdata[i]);
    export_line(export->report, "puts(%s == 0 ? \"PASS\" : \"FAIL\");", wrong);
    export_line(export->report, "return %s == 0 ? 0 : 1;", wrong);
}

static void show_results(Export *export)
{
    for (guint i = 0; i < export->buffers->len; i++) {
        const Buffer *buffer = export->buffers->pdata[i];
        if (buffer->writable && !is_ignored(export, buffer))
            export_line(export->report, "%s(\"%s\", %s);", export_helper(export, HELPER_SHOW),
                        buffer->array->name, buffer->host);
    }
    export_line(export->report, "return 0;");
}

const char *export_comparison(Export *export)
{
    g_auto(HostResult) host = {0};
    if (export->error != NULL || !run_reference(export->workspace, &host, &export->error))
        return NULL;
    if (host.arrays == NULL) {
        show_results(export);
        return NULL;
    }
    const Expr *call = reference_call(export->workspace);
    gboolean called = call != NULL && call_reference(export, call, &host);
    compare_results(export, &host, called || state_results(export, &host));
    if (call == NULL || called)
        return NULL;
    return export_text(export,
                       "%s cannot be copied into this C++ file, so the program contains its "
                       "results instead of its code.",
                       call->name);
}
