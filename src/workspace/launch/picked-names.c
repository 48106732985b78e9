#include "workspace/launch/picked-names.h"

#include <string.h>

#include "base/record.h"
#include "lang/inner-pointers.h"
#include "workspace/values/arguments.h"

/* A number or a pointer among a launch's arguments. */
typedef struct {
    const char *name; /* "n", or "image.data" in a struct; interned */
    const CType *type;
    gboolean is_field;
    Scalar number;
    guint64 address;
    Array *array; /* that the pointer is in; or NULL */
} Argument;

enum { MOST_ELEMENTS = 8 };

/* It goes before the host's name for an array, if a parameter of that name is something else. */
#define CALLER "caller_"

static Array *find_owner(const PreparedLaunch *prepared, guint64 address)
{
    for (guint i = 0; address != 0 && i < prepared->launch.arrays->len; i++)
        if (array_owns_address(prepared->launch.arrays->pdata[i], address))
            return prepared->launch.arrays->pdata[i];
    return NULL;
}

static void add_argument(GArray *arguments, const PreparedLaunch *prepared, const char *name,
                         const CType *type, gsize offset, gboolean is_field)
{
    const Array *bytes = prepared->launch.parameters;
    Argument argument = {g_intern_string(name), type, is_field};
    if (offset + type->size > bytes->bytes)
        return;
    for (guint i = 0; type->kind == CTYPE_STRUCT && i < type->n_fields; i++) {
        g_autofree char *field = g_strconcat(name, ".", type->fields[i].name, NULL);
        add_argument(arguments, prepared, field, type->fields[i].type,
                     offset + type->fields[i].offset, TRUE);
    }
    for (gsize i = 0; type->kind == CTYPE_ARRAY && i < MIN(type->length, MOST_ELEMENTS); i++) {
        g_autofree char *element = g_strdup_printf("%s[%zu]", name, i);
        add_argument(arguments, prepared, element, type->target, offset + i * type->target->size,
                     TRUE);
    }
    if (type->kind == CTYPE_POINTER) {
        memcpy(&argument.address, bytes->data + offset, sizeof argument.address);
        argument.array = find_owner(prepared, argument.address);
    } else if (type->kind == CTYPE_NUMBER || type->kind == CTYPE_BOOL) {
        argument.number = scalar_from(type->element, bytes->data + offset);
    } else {
        return;
    }
    g_array_append_val(arguments, argument);
}

static char *parameter_name(const PreparedLaunch *prepared, guint index)
{
    const char *name = prepared->kernel->parameters[index].name;
    return name != NULL && *name != '\0' ? g_strdup(name)
                                         : g_strdup_printf("argument%u", index + 1);
}

static GArray *list_arguments(const PreparedLaunch *prepared)
{
    GArray *arguments = g_array_new(FALSE, FALSE, sizeof(Argument));
    for (guint i = 0; i < prepared->kernel->n_parameters; i++) {
        const CField *parameter = &prepared->kernel->parameters[i];
        g_autofree char *name = parameter_name(prepared, i);
        add_argument(arguments, prepared, name, parameter->type, parameter->offset, FALSE);
    }
    return arguments;
}

static gboolean points_to_start(const Argument *argument)
{
    return argument->array != NULL && argument->address == argument->array->address;
}

/* "A_elements" for "A.elements". */
static char *make_identifier(const char *text)
{
    GString *name = g_string_new(g_ascii_isdigit(*text) ? "_" : NULL);
    for (const char *c = text; *c != '\0'; c++) {
        if (g_ascii_isalnum(*c) || *c == '_')
            g_string_append_c(name, *c);
        else if (name->len > 0 && name->str[name->len - 1] != '_')
            g_string_append_c(name, '_');
    }
    if (name->len > 1 && name->str[name->len - 1] == '_' && !g_str_has_suffix(text, "_"))
        g_string_truncate(name, name->len - 1);
    return g_string_free(name, FALSE);
}

static gboolean is_other_parameter(const Array *array, const char *name, const GArray *arguments)
{
    for (guint i = 0; i < arguments->len; i++) {
        const Argument *argument = &g_array_index(arguments, Argument, i);
        gsize length = strcspn(argument->name, ".[");
        if (strlen(name) == length && strncmp(argument->name, name, length) == 0 &&
            (argument->is_field || argument->array != array || !points_to_start(argument)))
            return TRUE;
    }
    return FALSE;
}

/* A parameter's name can mean nothing but that parameter. */
static gboolean is_free_for(const Array *array, const char *name, const Scope *own,
                            const GArray *arguments)
{
    return *name != '\0' && scope_find(own, name) == NULL &&
           !is_other_parameter(array, name, arguments);
}

/* An array never takes the name of a parameter in place of the host's, because the host may have
 * another array of that name. A parameter names only one that the host has no plain name for. */
static char *choose_name(const Array *array, const Scope *own, const GArray *arguments)
{
    g_autofree char *hosts = make_identifier(array->name);
    for (guint i = 0; !g_str_equal(hosts, array->name) && i < arguments->len; i++) {
        const Argument *argument = &g_array_index(arguments, Argument, i);
        g_autofree char *name = make_identifier(argument->name);
        if (argument->array == array && points_to_start(argument) &&
            is_free_for(array, name, own, arguments))
            return g_steal_pointer(&name);
    }
    g_autofree char *stem =
        g_strconcat(is_other_parameter(array, hosts, arguments) ? CALLER : "", hosts, NULL);
    char *name = g_strdup(stem);
    for (guint number = 2; !is_free_for(array, name, own, arguments); number++) {
        g_free(name);
        name = g_strdup_printf("%s_%u", stem, number);
    }
    return name;
}

/* The runtime knows the type of an array of numbers. This gives structs theirs. */
static void give_structs(Array *array, const CType *target)
{
    target = innermost_type(target);
    if (target->kind != CTYPE_STRUCT || array->record != NULL || array->rank != 1 ||
        array->symbol != NULL || target->size == 0 || array->bytes % target->size != 0)
        return;
    RecordType *record = record_new(target, NULL);
    if (record == NULL)
        return;
    array->record = record;
    array->record_bytes = target->size;
    array->type = record->word;
    array->rank = 2;
    array->shape[0] = array->bytes / target->size;
    array->shape[1] = target->size / element_size(record->word);
    array->count = array->bytes / element_size(record->word);
}

static void define_array(Scope *own, Array *array, const GArray *arguments)
{
    if (scope_find_array(own, array->name) == array)
        return;
    char *name = choose_name(array, own, arguments);
    g_free(array->name);
    array->name = name;
    scope_define(own, name, (Variable){VARIABLE_ARRAY, .array = array_ref(array)});
}

/* The headers of Thrust and libcu++ define dozens of empty variables. */
static gboolean is_librarys(const Array *variable)
{
    return g_regex_match_simple("^(thrust|cub|cuda)::", variable->name, G_REGEX_RAW, 0);
}

static gboolean is_the_prompts(const Scope *prompt, const Array *array)
{
    const Array *declared = scope_find_array(prompt, array->name);
    return declared != NULL && declared->address == array->address;
}

/* The kernel's own arrays get the first choice of names. */
static void define_program_arrays(Scope *own, const Scope *prompt, const PreparedLaunch *prepared,
                                  const GArray *arguments)
{
    for (guint i = 0; i < arguments->len; i++) {
        const Argument *argument = &g_array_index(arguments, Argument, i);
        if (argument->array == NULL)
            continue;
        if (!is_the_prompts(prompt, argument->array))
            give_structs(argument->array, argument->type->target);
        define_array(own, argument->array, arguments);
    }
    for (guint i = 0; i < prepared->passed->len; i++)
        define_array(own, prepared->passed->pdata[i], arguments);
    for (guint i = prepared->launch.arrays->len; i-- > 0;) {
        Array *array = prepared->launch.arrays->pdata[i];
        if (array->symbol == NULL)
            define_array(own, array, arguments);
        else if (!is_librarys(array) && is_free_for(array, array->name, own, arguments))
            scope_define(own, array->name, (Variable){VARIABLE_ARRAY, .array = array_ref(array)});
    }
}

static void define_struct(Scope *parameters, const char *name, const CType *type,
                          const guint8 *bytes)
{
    g_autoptr(RecordType) record = record_new(type, NULL);
    Array *value = record != NULL
                       ? array_new(name, record->word, 1,
                                   &(gsize){type->size / element_size(record->word)}, NULL)
                       : NULL;
    if (value == NULL)
        return;
    array_take_structure(value, &(Array){.record = record});
    memcpy(value->data, bytes, value->bytes);
    scope_define(parameters, name, (Variable){VARIABLE_ARRAY, .array = value});
}

/* A pointer to no array is a number. */
static void define_pointer(Scope *parameters, const Argument *argument)
{
    Array *array = argument->array;
    const CType *target = innermost_type(argument->type->target);
    if (array != NULL)
        scope_define(
            parameters, argument->name,
            inner_pointer_new(array, (gint64)(argument->address - array->address),
                              target->kind == CTYPE_NUMBER ? target->element : array->type));
    else if (!argument->is_field)
        scope_define(parameters, argument->name,
                     (Variable){VARIABLE_NUMBER, .number = {ELEMENT_ULLONG, argument->address}});
}

static void define_parameters(Scope *parameters, const PreparedLaunch *prepared,
                              const GArray *arguments)
{
    const Array *bytes = prepared->launch.parameters;
    for (guint i = 0; i < prepared->kernel->n_parameters; i++) {
        const CField *parameter = &prepared->kernel->parameters[i];
        g_autofree char *name = parameter_name(prepared, i);
        if (parameter->type->kind == CTYPE_STRUCT &&
            parameter->offset + parameter->type->size <= bytes->bytes)
            define_struct(parameters, name, parameter->type, bytes->data + parameter->offset);
    }
    for (guint i = 0; i < arguments->len; i++) {
        const Argument *argument = &g_array_index(arguments, Argument, i);
        if (argument->type->kind == CTYPE_POINTER)
            define_pointer(parameters, argument);
        else if (!argument->is_field)
            scope_define(parameters, argument->name,
                         (Variable){VARIABLE_NUMBER, .number = argument->number});
    }
}

/* `before` has the names that the launch's arrays had at first. */
static char *describe_renaming(const PreparedLaunch *prepared, const GPtrArray *before)
{
    enum { MOST_NAMED = 4 };
    GString *text = g_string_new(NULL);
    guint count = 0;
    for (guint i = 0; i < before->len; i++) {
        const Array *array = prepared->launch.arrays->pdata[i];
        const char *hosts = before->pdata[i];
        if (g_str_has_prefix(array->name, CALLER) &&
            g_str_equal(array->name + strlen(CALLER), hosts) && count++ < MOST_NAMED)
            g_string_append_printf(
                text, "%s`%s` is the kernel's parameter, and the host code's %s is `%s`.",
                count > 1 ? " " : "", hosts, hosts, array->name);
    }
    return g_string_free(text, count == 0);
}

/* A group's arrays are the prompt's, so they keep their names, and may hide parameters. */
static char *describe_hiding(const Scope *own, const GArray *arguments)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < arguments->len; i++) {
        const Argument *argument = &g_array_index(arguments, Argument, i);
        const Array *array = scope_find_array(own, argument->name);
        if (array != NULL && is_other_parameter(array, argument->name, arguments))
            g_string_append_printf(text, "%s`%s` still means your array %s, and not the parameter.",
                                   text->len > 0 ? " " : "", argument->name, argument->name);
    }
    return g_string_free(text, text->len == 0);
}

PickedNames picked_names_new(const Scope *prompt, const PreparedLaunch *prepared,
                             gboolean is_recorded)
{
    PickedNames names = {scope_new(), scope_new()};
    g_autoptr(GArray) arguments = list_arguments(prepared);
    g_autoptr(GPtrArray) before = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < prepared->launch.arrays->len; i++) {
        Array *array = prepared->launch.arrays->pdata[i];
        g_ptr_array_add(before, g_strdup(array->name));
        if (!is_recorded)
            scope_define(names.own, array->name,
                         (Variable){VARIABLE_ARRAY, .array = array_ref(array)});
    }
    if (is_recorded)
        define_program_arrays(names.own, prompt, prepared, arguments);
    define_parameters(names.parameters, prepared, arguments);
    names.note =
        is_recorded ? describe_renaming(prepared, before) : describe_hiding(names.own, arguments);
    names.own->outer = names.parameters;
    return names;
}

void picked_names_clear(PickedNames *names)
{
    g_clear_pointer(&names->own, scope_free);
    g_clear_pointer(&names->note, g_free);
    g_clear_pointer(&names->parameters, scope_free);
}

static char *describe_pointer(const Argument *argument)
{
    const Array *array = argument->array;
    if (array == NULL)
        return g_strdup(argument->address == 0 ? "NULL" : "a pointer to no device memory");
    gint64 bytes = (gint64)(argument->address - array->address);
    gint64 size = (gint64)(array->bytes / MAX(array_length(array), 1));
    gboolean is_whole = size > 0 && bytes % size == 0;
    return bytes == 0
               ? g_strdup(array->name)
               : g_strdup_printf("%s %c %" G_GINT64_FORMAT "%s", array->name, bytes < 0 ? '-' : '+',
                                 ABS(is_whole ? bytes / size : bytes), is_whole ? "" : " bytes");
}

GArray *describe_arguments(const PreparedLaunch *prepared, Arena *arena)
{
    g_autoptr(GArray) arguments = list_arguments(prepared);
    GArray *described = g_array_new(FALSE, FALSE, sizeof(PickedArgument));
    for (guint i = 0; i < arguments->len; i++) {
        const Argument *argument = &g_array_index(arguments, Argument, i);
        g_autofree char *value = argument->type->kind == CTYPE_POINTER
                                     ? describe_pointer(argument)
                                     : scalar_format(argument->number, 0);
        g_autofree char *array = argument->array != NULL ? array_describe(argument->array) : NULL;
        PickedArgument each = {argument->name, arena_strdup(arena, value),
                               array != NULL ? arena_strdup(arena, array) : NULL};
        g_array_append_val(described, each);
    }
    return described;
}
