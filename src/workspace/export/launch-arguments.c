/* A launch's arguments and a module's variables in exported code. The workspace lays each value out
 * as it would for a launch, and notes which expression went where. A walk over the value's type
 * then spells each part: by that expression if there is one, or else by its bytes. */
#include <string.h>

#include "cxx/source.h"
#include "workspace/code/loaded-files.h"
#include "workspace/code/prepared-launch.h"
#include "workspace/code/symbols.h"
#include "workspace/core/settings.h"
#include "workspace/export/export.h"
#include "workspace/launch/next-launch.h"
#include "workspace/values/accessors.h"
#include "workspace/values/arguments.h"
#include "workspace/values/origins.h"
#include "workspace/values/tensor-map-argument.h"

/* A value that has been laid out. */
typedef struct {
    Export *export;
    const Array *bytes;
    GHashTable *given;  /* see ValueStore */
    gboolean on_device; /* see Context */
    GString *section;
    const char *raw; /* the bytes that its parts are written into, or NULL if it is set by name */
    gsize start;     /* its offset in `bytes` */
} Layout;

static const Expr *stored_at(const Layout *layout, const CType *type, gsize offset)
{
    const StoredValue *given = g_hash_table_lookup(layout->given, GSIZE_TO_POINTER(offset));
    return given != NULL && given->type == type ? given->expr : NULL;
}

static gboolean qualify(const GMatchInfo *match, GString *result, gpointer types)
{
    g_autofree char *word = g_match_info_fetch(match, 0);
    const CxxNamedType *known = g_hash_table_lookup(types, g_intern_string(word));
    if (!g_regex_match_simple("^(__)?restrict(__)?$", word, 0, 0))
        g_string_append(result, known != NULL ? known->qualified : word);
    return FALSE;
}

static const char *plain_name(Export *export, const char *name)
{
    g_autoptr(GString) plain = g_string_new(name);
    g_string_replace(plain, "(anonymous namespace)::", "", 0);
    return export_text(export, "%s", plain->str);
}

static const char *past_const(const char *name)
{
    return g_str_has_prefix(name, "const ") ? name + strlen("const ") : name;
}

/* The type's name, as a declaration or a cast needs it. */
static const char *type_name(Export *export, const CType *type)
{
    g_autoptr(GRegex) word = g_regex_new("(?<![:\\w])\\w+", G_REGEX_RAW, 0, NULL);
    const char *own =
        plain_name(export, type->kind == CTYPE_POINTER ? type->name : past_const(type->name));
    g_autofree char *name = g_regex_replace_eval(word, own, -1, 0, 0, qualify, export->types, NULL);
    return export_text(export, "%s", g_strstrip(name));
}

static const char *spell_pointer(const Layout *layout, const CType *type, gsize offset,
                                 gboolean exact)
{
    Export *export = layout->export;
    guint64 address;
    memcpy(&address, layout->bytes->data + offset, sizeof address);
    const Array *array = scope_find_address(&export->scope, address);
    if (array == NULL)
        return "nullptr";
    Buffer *buffer = export_array(export, array);
    buffer->writable |= !innermost_type(type->target)->is_const;
    const Expr *expr = stored_at(layout, type, offset);
    gint64 steps = (gint64)(address - array->address) / (gint64)element_size(array->type);
    const char *shift =
        expr != NULL
            ? export_offset(export, &(Context){"", ELEMENT_INT, NULL, layout->on_device}, expr)
        : steps != 0 ? export_text(export, " + %" G_GINT64_FORMAT, steps)
                     : "";
    const char *pointer = export_text(export, "%s%s", export_on_device(export, buffer), shift);
    const char *name = type_name(export, type), *element = export_type(export, array->type);
    /* The debug information does not tell int64_t, which is long on the host, from long long. */
    if (!exact && type->target->kind == CTYPE_NUMBER && type->target->size == sizeof(gint64) &&
        !element_is_floating(type->target->element))
        return export_text(export, "%s{%s}", export_helper(export, HELPER_ANY_POINTER), pointer);
    if (g_str_equal(past_const(name), export_text(export, "%s *", element)))
        return pointer;
    return export_text(export, *shift != '\0' ? "(%s)(%s)" : "(%s)%s", name, pointer);
}

/* An enumeration needs a cast, and so does any number for a kernel with overloads. */
static const char *spell_number(const Layout *layout, const CType *type, gsize offset,
                                gboolean exact)
{
    Export *export = layout->export;
    ElementType element = type->kind == CTYPE_BOOL ? ELEMENT_UCHAR : type->element;
    const Expr *expr = stored_at(layout, type, offset);
    Context context = {"", type->kind == CTYPE_BOOL ? ELEMENT_DOUBLE : element, NULL,
                       layout->on_device};
    const char *name = type_name(export, type);
    Scanner scanner = scanner_start(name, (Place){0}, FALSE);
    gboolean casts = !element_is_narrow(element) &&
                     (exact || (type->kind == CTYPE_NUMBER && !at_type(&scanner)));
    const char *value =
        expr == NULL ? export_literal(export, scalar_from(element, layout->bytes->data + offset))
        : casts      ? export_expression(export, &context, expr, BINDS_TIGHTLY)
                     : export_value(export, &context, expr);
    return casts ? export_text(export, "(%s)%s", name, value) : value;
}

/* NULL unless an array was passed as this packed accessor. */
static const char *spell_accessor(const Layout *layout, const CType *type, gsize offset)
{
    Export *export = layout->export;
    const CType *pointer = type->fields[ACCESSOR_DATA].type;
    const Expr *expr = stored_at(layout, pointer, offset);
    if (expr == NULL ||
        g_hash_table_contains(layout->given,
                              GSIZE_TO_POINTER(offset + type->fields[ACCESSOR_SIZES].offset)))
        return NULL;
    const Array *array = expr->name != NULL ? scope_find_array(&export->scope, expr->name) : NULL;
    if (array == NULL)
        return NULL;
    const char *text = spell_pointer(layout, pointer, offset, TRUE);
    for (int axis = (int)expr->parts->len; axis < array->rank; axis++)
        text = export_text(export, "%s, %s", text, export_array(export, array)->sides[axis]);
    return export_text(export, "%s(%s)", export_helper(export, HELPER_ACCESSOR), text);
}

/* NULL for a value that has to be set part by part. */
static const char *spell_whole(const Layout *layout, const CType *type, gsize offset,
                               gboolean exact)
{
    if (type->kind == CTYPE_POINTER)
        return spell_pointer(layout, type, offset, exact);
    if (accessor_rank(type) > 0)
        return spell_accessor(layout, type, offset);
    if (type->kind == CTYPE_NUMBER || type->kind == CTYPE_BOOL)
        return spell_number(layout, type, offset, exact);
    const Expr *expr = stored_at(layout, type, offset);
    if (expr == NULL || !g_str_has_suffix(type->name, "dim3"))
        return NULL;
    return export_dim3(layout->export, &(Context){"", ELEMENT_INT, NULL, layout->on_device}, expr);
}

/* `place` is its address in the exported code. */
static void encode_tensor_map(const Layout *layout, gsize offset, const char *place)
{
    static const char *const types[] = {"UINT8", "UINT16",  "UINT32",  "INT32",   "UINT64",
                                        "INT64", "FLOAT16", "FLOAT32", "FLOAT64", "BFLOAT16"};
    static const char *const swizzles[] = {"NONE", "32B", "64B", "128B"};
    Export *export = layout->export;
    TensorMap map;
    if (!tensor_map_unpack(layout->bytes->data + offset, &map))
        return;
    Buffer *buffer = export_array(export, scope_find_address(&export->scope, map.address));
    buffer->writable = TRUE;
    g_autoptr(GString) sizes = g_string_new(NULL);
    g_autoptr(GString) box = g_string_new(NULL);
    for (guint axis = 0; axis < map.rank; axis++) {
        g_string_append_printf(sizes, ", cuuint64_t(%s)", buffer->sides[map.rank - 1 - axis]);
        g_string_append_printf(box, ", %u", map.box[axis]);
    }
    export_checked(
        export, layout->section,
        "%s(%s, %s, CU_TENSOR_MAP_DATA_TYPE_%s,\n        {%s}, {%s}, CU_TENSOR_MAP_SWIZZLE_%s)",
        export_helper(export, HELPER_TENSOR_MAP), place, export_on_device(export, buffer),
        types[map.type], sizes->str + 2, box->str + 2, swizzles[map.swizzle]);
}

static gboolean is_all_zero(const guint8 *bytes, gsize size)
{
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static void set_parts(const Layout *layout, const CType *type, gsize offset, const char *path)
{
    Export *export = layout->export;
    const char *value = spell_whole(layout, type, offset, FALSE);
    const Expr *expr = stored_at(layout, type, offset);
    const Array *source = value == NULL && expr != NULL && expr->kind == EXPR_NAME
                              ? scope_find_array(&export->scope, expr->name)
                              : NULL;
    const char *place = layout->raw == NULL
                            ? path
                            : export_text(export, "%s + %zu", layout->raw, offset - layout->start);
    if (is_tensor_map_type(type)) {
        encode_tensor_map(layout, offset,
                          layout->raw == NULL ? export_text(export, "&%s", path) : place);
        return;
    }
    if (value != NULL && layout->raw == NULL)
        export_line(layout->section, "%s = %s;", path, value);
    else if (value != NULL)
        export_line(layout->section, "*(%s%s*)(%s) = %s; // %s",
                    type->kind == CTYPE_POINTER ? "const void *" : type_name(export, type),
                    type->kind == CTYPE_POINTER ? "" : " ", place, value, path);
    if (source != NULL) {
        const Buffer *buffer = export_array(export, source);
        export_line(layout->section, "memcpy(%s, %s, %s);", place, buffer->pointer, buffer->bytes);
    }
    if (value != NULL || source != NULL)
        return;
    for (gsize i = 0; type->kind == CTYPE_ARRAY && i < type->length; i++) {
        gsize at = offset + i * type->target->size;
        if (!is_all_zero(layout->bytes->data + at, type->target->size) ||
            g_hash_table_contains(layout->given, GSIZE_TO_POINTER(at)))
            set_parts(layout, type->target, at, export_text(export, "%s[%zu]", path, i));
    }
    for (guint i = 0; i < type->n_fields; i++) {
        const CField *field = &type->fields[i];
        gboolean named = field->name != NULL && *field->name != '\0';
        set_parts(layout, field->type, offset + field->offset,
                  named ? export_text(export, "%s.%s", path, field->name) : path);
    }
}

/* Whether host code can surely make one with = {} and set its fields. */
static gboolean has_public_fields(Export *export, const CType *type)
{
    type = innermost_type(type);
    if (type->kind != CTYPE_STRUCT || g_str_has_suffix(type->name, "dim3") ||
        is_tensor_map_type(type))
        return TRUE;
    for (guint i = 0; i < type->n_fields; i++)
        if (innermost_type(type->fields[i].type)->is_const ||
            !has_public_fields(export, type->fields[i].type))
            return FALSE;
    const char *spelled = past_const(type->name);
    g_autofree char *name = g_strndup(spelled, strcspn(spelled, "<"));
    const CxxNamedType *known = g_hash_table_lookup(export->types, g_intern_string(name));
    return known != NULL
               ? known->open
               : g_regex_match_simple("^(u?(char|short|int|long|longlong)|float|double)[1-4]$",
                                      name, G_REGEX_RAW, 0);
}

/* Declares a variable of the C++ type `spelled` that holds the value, and returns its name. */
static const char *declare_value(Layout layout, const CField *field, const char *spelled)
{
    Export *export = layout.export;
    const char *name = export_local(export, "", field->name);
    g_autoptr(GString) lines = g_string_new(NULL);
    GString *section = layout.section;
    layout.section = lines;
    layout.start = field->offset;
    const char *whole = spell_whole(&layout, field->type, field->offset, FALSE);
    if (whole != NULL) {
        export_line(section, "%s %s = %s;", spelled, name, whole);
        return name;
    }
    if (has_public_fields(export, field->type)) {
        export_line(lines, "%s %s = {};", spelled, name);
    } else {
        layout.raw = export_local(export, "bytes_of_", name);
        export_line(lines, "// Its fields may be private, so they are set by their offsets.");
        export_line(lines, "alignas(%s) char %s[sizeof(%s)] = {};", spelled, layout.raw, spelled);
        export_line(lines, "auto &%s = *(%s *)%s;", name, spelled, layout.raw);
    }
    set_parts(&layout, field->type, field->offset, name);
    g_string_append(section, lines->str);
    return name;
}

static void copy_to_symbol(Export *export, const char *symbol, const char *from, const char *bytes)
{
    if (export->is_operator)
        export_checked(export, export->upload,
                       "cudaMemcpyToSymbolAsync(%s, %s, %s, 0, cudaMemcpyHostToDevice, %s)", symbol,
                       from, bytes, export->stream);
    else
        export_checked(export, export->upload, "cudaMemcpyToSymbol(%s, %s, %s)", symbol, from,
                       bytes);
}

static void copy_vector(Export *export, const char *symbol, const Buffer *buffer)
{
    copy_to_symbol(export, symbol, buffer->pointer, buffer->bytes);
}

/* `first` is its value before any statement or kernel changed it. */
static void export_symbol(Export *export, const ModuleVariable *variable, const Array *storage,
                          Array *first)
{
    const char *symbol = plain_name(export, variable->name);
    const Expr *origin =
        origin_of(export->workspace, export_text(export, "symbol %s", variable->name));
    const Expr *value = origin_value(origin);
    const Array *source = value != NULL && value->kind == EXPR_NAME
                              ? scope_find_array(&export->scope, value->name)
                              : NULL;
    g_autoptr(GHashTable) given = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    ValueStore store = {&export->scope, first, NULL, given};
    const char *last = strrchr(symbol, ':');
    CField field = {export_text(export, "h_%s", last != NULL ? last + 1 : symbol), variable->type,
                    0};
    gboolean copies = source != NULL && !type_holds_pointer(variable->type);
    gboolean holds = value != NULL &&
                     (copies ? store_copy(&store, &field, source, value, NULL)
                             : store_value(&store, &field, value, NULL)) &&
                     memcmp(first->data, storage->data, storage->bytes) == 0;
    Array form;
    if (holds && copies) {
        copy_vector(export, symbol, export_array(export, source));
    } else if (variable_form(variable, &form) && form.rank > 0) {
        g_autoptr(Array) values = array_new(form.name, form.type, form.rank, form.shape, NULL);
        memcpy(values->data, storage->data, MIN(values->bytes, storage->bytes));
        copy_vector(export, symbol, export_buffer(export, values, origin, &(Buffer){0}));
    } else {
        if (!holds)
            g_hash_table_remove_all(given);
        const char *type =
            variable->type->kind == CTYPE_ARRAY || variable->type->kind == CTYPE_POINTER
                ? export_text(export, "decltype(%s)", symbol)
                : type_name(export, variable->type);
        const char *name =
            declare_value((Layout){export, storage, given, FALSE, export->upload}, &field, type);
        copy_to_symbol(export, symbol, export_text(export, "&%s", name),
                       export_text(export, "sizeof %s", name));
    }
}

void export_symbols(Export *export, const LoadedFile *loaded)
{
    const GPtrArray *variables = device_module_variables(loaded->module);
    for (guint i = 0; i < variables->len; i++) {
        const ModuleVariable *variable = variables->pdata[i];
        const Array *storage = device_module_storage(loaded->module, variable);
        g_autoptr(Array) first = device_module_first_value(loaded->module, variable, NULL);
        if (g_hash_table_contains(loaded->assigned, variable->name) ||
            memcmp(first->data, storage->data, storage->bytes) != 0)
            export_symbol(export, variable, storage, first);
    }
}

static const char *spell_size(Export *export, Context *context, const Expr *expr,
                              gboolean overridden, Dim3 size)
{
    if (!overridden)
        return export_dim3(export, context, expr);
    return size.z > 1   ? export_text(export, "dim3(%u, %u, %u)", size.x, size.y, size.z)
           : size.y > 1 ? export_text(export, "dim3(%u, %u)", size.x, size.y)
                        : export_text(export, "%u", size.x);
}

static const char *spell_configuration(Export *export, const Expr *list, const char *kernel,
                                       gboolean on_device)
{
    const Overrides *chosen = next_launch_overrides(export->workspace);
    Context context = {"", ELEMENT_INT, NULL, on_device};
    const char *grid =
        spell_size(export, &context, expr_part(list, 0), chosen->has_grid, chosen->grid);
    const char *block =
        spell_size(export, &context, expr_part(list, 1), chosen->has_block, chosen->block);
    const char *stream = export->is_operator ? export_text(export, ", %s", export->stream) : "";
    if (list->parts->len < 3)
        return export_text(export, "%s, %s%s%s", grid, block, export->is_operator ? ", 0" : "",
                           stream);
    const char *shared = export_integer(export, &context, expr_part(list, 2), BINDS_LOOSELY);
    if (settings_large_shared(export->workspace))
        export_checked(export, export->launches,
                       "cudaFuncSetAttribute(%s, cudaFuncAttributeMaxDynamicSharedMemorySize, %s)",
                       kernel, shared);
    return export_text(export, "%s, %s, %s%s", grid, block, shared, stream);
}

/* cudaLaunchKernelEx converts the arguments as <<<...>>> does. `cluster` may be all zero. */
static void export_launch_with_attributes(Export *export, const KernelSignature *signature,
                                          Dim3 cluster, const char *configuration,
                                          const char *arguments)
{
    const char *kernel = plain_name(export, signature->name);
    const char *attributes = export_local(export, "", "attributes");
    const char *config = export_local(export, "", "config");
    guint count = 0;
    export_line(export->launches, "cudaLaunchAttribute %s[2] = {};", attributes);
    if (signature->syncs_grid) {
        export_line(export->launches, "%s[0].id = cudaLaunchAttributeCooperative;", attributes);
        export_line(export->launches, "%s[%u].val.cooperative = 1; // for grid.sync()", attributes,
                    count++);
    }
    if (!dim3_is_zero(cluster)) {
        export_line(export->launches, "%s[%u].id = cudaLaunchAttributeClusterDimension;",
                    attributes, count);
        export_line(export->launches, "%s[%u].val.clusterDim = {%u, %u, %u};", attributes, count++,
                    cluster.x, cluster.y, cluster.z);
    }
    export_line(export->launches, "cudaLaunchConfig_t %s = {%s};", config, configuration);
    export_line(export->launches, "%s.attrs = %s;", config, attributes);
    export_line(export->launches, "%s.numAttrs = %u;", config, count);
    export_checked(export, export->launches, "cudaLaunchKernelEx(&%s, %s%s%s)", config, kernel,
                   *arguments != '\0' ? ", " : "", arguments);
}

void export_launch(Export *export, const LaunchSyntax *syntax, const KernelSignature *kernel,
                   gboolean overloaded)
{
    g_autoptr(GHashTable) given = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(Array) bytes = array_new("", ELEMENT_UCHAR, 1, &kernel->parameter_bytes, NULL);
    ValueStore store = {&export->scope, bytes, NULL, given};
    Layout layout = {export, bytes, given, export->launches->len > 0, export->launches};
    const char *name = plain_name(export, kernel->name);
    const char *configuration =
        spell_configuration(export, syntax->configuration, name, layout.on_device);
    g_autoptr(GString) arguments = g_string_new(NULL);
    for (guint i = 0; i < kernel->n_parameters; i++) {
        CField field = kernel->parameters[i];
        store_value(&store, &field, expr_part(syntax->arguments, i), NULL);
        field.name = field.name != NULL && *field.name != '\0' ? field.name : "argument";
        const char *value = spell_whole(&layout, field.type, field.offset, overloaded);
        if (value == NULL)
            value = declare_value(layout, &field, type_name(export, field.type));
        g_string_append_printf(arguments, "%s%s", i > 0 ? ", " : "", value);
    }
    export->uses_warpgroups |= kernel->uses_warpgroups;
    Dim3 cluster =
        dim3_is_zero(kernel->cluster.size) ? settings_cluster(export->workspace) : (Dim3){0};
    if (MAX(dim3_volume(cluster), dim3_volume(kernel->cluster.size)) > PORTABLE_CLUSTER_BLOCKS)
        export_checked(
            export, export->launches,
            "cudaFuncSetAttribute(%s, cudaFuncAttributeNonPortableClusterSizeAllowed, 1)", name);
    if (kernel->syncs_grid || !dim3_is_zero(cluster)) {
        export_launch_with_attributes(export, kernel, cluster, configuration, arguments->str);
        return;
    }
    export_line(export->launches, "%s<<<%s>>>(%s);", name, configuration, arguments->str);
    export_checked(export, export->launches, "cudaGetLastError()");
}
