#include "compile/reference-prototypes.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

struct HostDebug {
    char *image;
    Elf *elf;
    Dwarf *dwarf;
    Dwarf_Die unit;
};

HostDebug *host_debug_open(GBytes *library)
{
    g_autoptr(HostDebug) info = g_new0(HostDebug, 1);
    gsize bytes = g_bytes_get_size(library);
    info->image = g_memdup2(g_bytes_get_data(library, NULL), bytes);
    elf_version(EV_CURRENT);
    info->elf = elf_memory(info->image, bytes);
    info->dwarf = info->elf != NULL ? dwarf_begin_elf(info->elf, DWARF_C_READ, NULL) : NULL;
    Dwarf_CU *unit;
    if (info->dwarf == NULL ||
        dwarf_get_units(info->dwarf, NULL, &unit, NULL, NULL, &info->unit, NULL) != 0)
        return NULL;
    return g_steal_pointer(&info);
}

void host_debug_free(HostDebug *info)
{
    dwarf_end(info->dwarf);
    elf_end(info->elf);
    g_free(info->image);
    g_free(info);
}

/* The type that `die` refers to; NULL for void. */
static Dwarf_Die *type_of(Dwarf_Die *die, Dwarf_Die *result)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), result);
}

static char *spell(Dwarf_Die *type)
{
    if (type == NULL)
        return g_strdup("void");
    int tag = dwarf_tag(type);
    const char *name = dwarf_diename(type);
    if (name != NULL)
        return g_strconcat(tag == DW_TAG_structure_type ? "struct "
                           : tag == DW_TAG_union_type   ? "union "
                                                        : "",
                           name, NULL);
    Dwarf_Die inner;
    g_autofree char *rest = spell(type_of(type, &inner));
    gboolean of_pointer = g_str_has_suffix(rest, "*");
    if (tag == DW_TAG_pointer_type)
        return g_strconcat(rest, of_pointer ? "*" : " *", NULL);
    if (tag == DW_TAG_const_type && !of_pointer && !g_str_has_prefix(rest, "const "))
        return g_strconcat("const ", rest, NULL);
    return g_steal_pointer(&rest);
}

/* Skips typedefs, qualifiers, enumerations and array types. NULL for void. */
static Dwarf_Die *peel(Dwarf_Die *type, gboolean *is_const)
{
    for (; type != NULL; type = type_of(type, type)) {
        int tag = dwarf_tag(type);
        *is_const |= tag == DW_TAG_const_type;
        if (tag != DW_TAG_typedef && tag != DW_TAG_const_type && tag != DW_TAG_volatile_type &&
            tag != DW_TAG_restrict_type && tag != DW_TAG_atomic_type && tag != DW_TAG_array_type &&
            tag != DW_TAG_enumeration_type)
            break;
    }
    return type;
}

static CTypeKind classify_number(Dwarf_Die *type, ElementType *element)
{
    Dwarf_Attribute attribute;
    Dwarf_Word encoding = 0;
    dwarf_formudata(dwarf_attr(type, DW_AT_encoding, &attribute), &encoding);
    gboolean floating = encoding == DW_ATE_float;
    gboolean is_signed = floating || encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
    for (*element = 0; encoding != DW_ATE_complex_float && *element < ELEMENT_TYPE_COUNT;
         ++*element)
        if ((int)element_size(*element) == dwarf_bytesize(type) &&
            element_is_floating(*element) == floating && element_is_signed(*element) == is_signed)
            return encoding == DW_ATE_boolean ? CTYPE_BOOL : CTYPE_NUMBER;
    *element = ELEMENT_CHAR;
    return CTYPE_OPAQUE;
}

static CTypeKind classify(Dwarf_Die *type, ElementType *element)
{
    if (type == NULL)
        return CTYPE_VOID;
    switch (dwarf_tag(type)) {
    case DW_TAG_base_type:
        return classify_number(type, element);
    case DW_TAG_pointer_type:
        return CTYPE_POINTER;
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
        return CTYPE_STRUCT;
    default:
        return CTYPE_OPAQUE;
    }
}

static HostParameter read_parameter(Dwarf_Die *die)
{
    Dwarf_Die storage;
    const char *name = dwarf_diename(die);
    HostParameter parameter = {.name = g_strdup(name != NULL ? name : ""),
                               .spelling = spell(type_of(die, &storage))};
    Dwarf_Die *type = peel(type_of(die, &storage), &(gboolean){FALSE});
    parameter.kind = classify(type, &parameter.element);
    if (parameter.kind == CTYPE_POINTER)
        parameter.target =
            classify(peel(type_of(type, &storage), &parameter.read_only), &parameter.element);
    if (parameter.kind == CTYPE_STRUCT)
        parameter.size = (gsize)dwarf_bytesize(type);
    return parameter;
}

static void parameter_clear(gpointer pointer)
{
    HostParameter *parameter = pointer;
    g_free(parameter->name);
    g_free(parameter->spelling);
}

Prototype *prototype_new(const char *name, GBytes *image)
{
    Prototype *prototype = g_new0(Prototype, 1);
    prototype->symbol = prototype->name = g_strdup(name);
    prototype->image = g_bytes_ref(image);
    prototype->parameters = g_array_new(FALSE, FALSE, sizeof(HostParameter));
    g_array_set_clear_func(prototype->parameters, parameter_clear);
    return prototype;
}

void prototype_free(Prototype *prototype)
{
    g_free(prototype->name);
    g_bytes_unref(prototype->image);
    g_array_unref(prototype->parameters);
    g_free(prototype);
}

static Prototype *read_prototype(Dwarf_Die *function, GBytes *image)
{
    Prototype *prototype = prototype_new(dwarf_diename(function), image);
    dwarf_decl_line(function, &prototype->line);
    Dwarf_Die die;
    CTypeKind result =
        classify(peel(type_of(function, &die), &(gboolean){FALSE}), &(ElementType){0});
    prototype->needs_wrapper = result == CTYPE_STRUCT || !dwarf_hasattr(function, DW_AT_external);
    for (int end = dwarf_child(function, &die); end == 0; end = dwarf_siblingof(&die, &die)) {
        if (dwarf_tag(&die) == DW_TAG_unspecified_parameters)
            prototype->is_variadic = TRUE;
        if (dwarf_tag(&die) != DW_TAG_formal_parameter)
            continue;
        HostParameter parameter = read_parameter(&die);
        prototype->needs_wrapper |=
            parameter.kind == CTYPE_STRUCT ||
            (parameter.kind == CTYPE_NUMBER && element_is_narrow(parameter.element));
        g_array_append_val(prototype->parameters, parameter);
    }
    return prototype;
}

static int by_line(gconstpointer a, gconstpointer b)
{
    return (*(Prototype *const *)a)->line - (*(Prototype *const *)b)->line;
}

/* Those with that name; if it is NULL, those that are not static. */
static GPtrArray *read_prototypes(GBytes *image, const char *name)
{
    GPtrArray *prototypes = g_ptr_array_new_with_free_func((GDestroyNotify)prototype_free);
    /* A file that defines nothing has no debug information. */
    g_autoptr(HostDebug) info = host_debug_open(image);
    Dwarf_Die die;
    for (int end = info != NULL ? dwarf_child(&info->unit, &die) : 1; end == 0;
         end = dwarf_siblingof(&die, &die))
        if (dwarf_tag(&die) == DW_TAG_subprogram && dwarf_hasattr(&die, DW_AT_name) &&
            !dwarf_hasattr(&die, DW_AT_declaration) &&
            (name != NULL ? g_str_equal(dwarf_diename(&die), name)
                          : dwarf_hasattr(&die, DW_AT_external)))
            g_ptr_array_add(prototypes, read_prototype(&die, image));
    g_ptr_array_sort(prototypes, by_line);
    return prototypes;
}

GPtrArray *host_prototypes(GBytes *image)
{
    return read_prototypes(image, NULL);
}

Prototype *host_static_prototype(GBytes *image, const char *name)
{
    g_autoptr(GPtrArray) found = read_prototypes(image, name);
    return found->len > 0 ? g_ptr_array_steal_index(found, 0) : NULL;
}

const char *host_debug_locate(HostDebug *info, guint64 offset, int *line, int *column)
{
    Dwarf_Line *row = dwarf_getsrc_die(&info->unit, offset);
    if (row == NULL || dwarf_lineno(row, line) != 0 || dwarf_linecol(row, column) != 0)
        return NULL;
    /* A cached build may have been made in another folder, so the name must not depend on that. */
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(&info->unit, DW_AT_comp_dir, &attribute));
    const char *name = dwarf_linesrc(row, NULL, NULL);
    gsize length = folder != NULL ? strlen(folder) : 0;
    gboolean is_inside =
        name != NULL && length > 0 && g_str_has_prefix(name, folder) && name[length] == '/';
    return is_inside ? name + length + 1 : name;
}
