#include "ptx/debug.h"

#include <dwarf.h>
#include <string.h>

#include "ptx/dwarf.h"
#include "ptx/names.h"

enum { MAX_TYPE_DEPTH = 200 };

struct DebugInfo {
    Arena *arena;
    GHashTable *functions;    /* symbol -> DwarfEntry */
    GHashTable *variables_at; /* symbol -> GPtrArray of the DwarfEntry of each variable in it */
    GHashTable *locals;       /* symbol -> GArray of CField */
    GHashTable *types;        /* DwarfEntry -> CType */
    GHashTable *inlined;      /* label -> GArray of InlinedCall */
    int depth;
};

/* Returns the entry that has the name and type. An entry may leave those to its origin. */
static const DwarfEntry *described_by(const DwarfEntry *entry)
{
    return entry->name == NULL && entry->origin != NULL ? entry->origin : entry;
}

static void index_entry(DebugInfo *debug, DwarfEntry *entry)
{
    const DwarfEntry *described = described_by(entry);
    const char *symbol =
        described->linkage_name != NULL ? described->linkage_name : described->name;
    if (entry->tag == DW_TAG_subprogram && symbol != NULL && !entry->is_declaration)
        g_hash_table_insert(debug->functions, (char *)symbol, entry);
    if (entry->symbol == NULL)
        return;
    GPtrArray *variables_at = g_hash_table_lookup(debug->variables_at, entry->symbol);
    if (variables_at == NULL) {
        variables_at = g_ptr_array_new();
        g_hash_table_insert(debug->variables_at, (char *)entry->symbol, variables_at);
    }
    g_ptr_array_add(variables_at, entry);
}

static void index_inlined_call(PtxModule *module, const DwarfEntry *entry)
{
    if (entry->tag != DW_TAG_inlined_subroutine || entry->first_label == NULL ||
        entry->end_label == NULL)
        return;
    GArray *calls = g_hash_table_lookup(module->debug->inlined, entry->first_label);
    if (calls == NULL) {
        calls = g_array_new(FALSE, FALSE, sizeof(InlinedCall));
        g_hash_table_insert(module->debug->inlined, (char *)entry->first_label, calls);
    }
    InlinedCall call = {{g_hash_table_lookup(module->files, GSIZE_TO_POINTER(entry->file)),
                         (int)(entry->line & G_MAXINT), (int)(entry->column & G_MAXINT)},
                        entry->end_label};
    g_array_append_val(calls, call);
}

static DebugInfo *debug_of(PtxModule *module)
{
    if (module->debug != NULL)
        return module->debug;
    DebugInfo *debug = module->debug = g_new0(DebugInfo, 1);
    debug->arena = &module->arena;
    debug->functions = g_hash_table_new(g_str_hash, g_str_equal);
    debug->variables_at =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    debug->locals =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    debug->inlined =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    debug->types = g_hash_table_new(NULL, NULL);
    if (module->debug_abbrev != NULL && module->debug_info != NULL) {
        g_autoptr(GPtrArray) entries =
            dwarf_read(&module->arena, module->debug_abbrev, module->debug_info, module->debug_loc);
        for (guint i = 0; i < entries->len; i++) {
            index_entry(debug, entries->pdata[i]);
            index_inlined_call(module, entries->pdata[i]);
        }
    }
    return debug;
}

void debug_info_free(DebugInfo *debug)
{
    g_hash_table_unref(debug->functions);
    g_hash_table_unref(debug->variables_at);
    g_hash_table_unref(debug->locals);
    g_hash_table_unref(debug->inlined);
    g_hash_table_unref(debug->types);
    g_free(debug);
}

static const char *join(DebugInfo *debug, const char *first, const char *second)
{
    g_autofree char *text = g_strconcat(first, second, NULL);
    return arena_strdup(debug->arena, text);
}

static const CType *type_of(DebugInfo *debug, const DwarfEntry *entry);

static void describe_number(const DwarfEntry *entry, CType *type)
{
    gboolean floating = entry->encoding == DW_ATE_float;
    gboolean is_signed = entry->encoding != DW_ATE_unsigned &&
                         entry->encoding != DW_ATE_unsigned_char && entry->encoding != DW_ATE_UTF;
    if (entry->encoding == DW_ATE_boolean) {
        type->kind = CTYPE_BOOL;
        type->element = ELEMENT_BOOL;
    } else if (element_plain(type->size, floating, is_signed, &type->element)) {
        type->kind = CTYPE_NUMBER;
    }
    if (type->kind == CTYPE_NUMBER && g_str_equal(type->name, element_name(ELEMENT_SCHAR)))
        type->element = ELEMENT_SCHAR;
}

static void describe_array(DebugInfo *debug, const DwarfEntry *range, const CType *element,
                           CType *type)
{
    const CType *target = element;
    g_autoptr(GString) bounds = g_string_new(NULL);
    for (const DwarfEntry *each = range; each != NULL; each = each->next)
        g_string_append_printf(bounds, "[%" G_GUINT64_FORMAT "]", each->count);
    if (range->next != NULL) {
        CType *inner = arena_new(debug->arena, CType, 1);
        describe_array(debug, range->next, element, inner);
        target = inner;
    }
    *type = (CType){.kind = CTYPE_ARRAY,
                    .name = join(debug, element->name, bounds->str),
                    .size = range->count * target->size,
                    .is_const = element->is_const,
                    .target = target,
                    .length = range->count};
}

/* CUDA 12 gives a type in a namespace by its mangled name, and CUDA 13 by its last part. */
static const char *type_name(DebugInfo *debug, const DwarfEntry *entry)
{
    if (entry->name == NULL || !g_str_has_prefix(entry->name, "_Z"))
        return entry->name != NULL ? entry->name : "struct";
    g_autofree char *whole = source_name(entry->name);
    const char *last = g_strrstr_len(whole, (gssize)strcspn(whole, "<"), "::");
    return join(debug, "", last != NULL ? last + 2 : whole);
}

static void describe_struct(DebugInfo *debug, const DwarfEntry *entry, CType *type)
{
    ElementType narrow;
    if (element_of_struct(type->name, &narrow) && type->size == element_size(narrow)) {
        *type = (CType){CTYPE_NUMBER, element_name(narrow), type->size, .element = narrow};
        return;
    }
    type->kind = CTYPE_STRUCT;
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(CField));
    for (const DwarfEntry *member = entry->children; member != NULL; member = member->next) {
        if ((member->tag != DW_TAG_member && member->tag != DW_TAG_inheritance) ||
            member->is_declaration)
            continue;
        CField field = {member->name != NULL ? member->name : "", type_of(debug, member->type),
                        member->offset};
        if (member->tag == DW_TAG_member && !g_str_has_prefix(field.name, "__b_")) {
            g_array_append_val(fields, field);
            continue;
        }
        for (guint i = 0; i < field.type->n_fields; i++) {
            CField inherited = field.type->fields[i];
            inherited.offset += field.offset;
            g_array_append_val(fields, inherited);
        }
    }
    type->fields = arena_copy(debug->arena, fields->data, fields->len * sizeof(CField));
    type->n_fields = fields->len;
}

/* PyTorch's 16-bit types are structs that keep their bits in `x`. */
static void describe_pytorch_number(CType *type)
{
    if (type->size != 2 || type->n_fields != 1 || strcmp(type->fields[0].name, "x") != 0)
        return;
    if (strcmp(type->name, "Half") == 0)
        *type = (CType){CTYPE_NUMBER, "at::Half", 2, .element = ELEMENT_HALF};
    else if (strcmp(type->name, "BFloat16") == 0)
        *type = (CType){CTYPE_NUMBER, "at::BFloat16", 2, .element = ELEMENT_BF16};
}

static void describe_pointer(DebugInfo *debug, const DwarfEntry *entry, CType *type)
{
    type->kind = CTYPE_POINTER;
    type->size = sizeof(guint64);
    type->name = "pointer"; /* for a struct that points to itself, while it is being read */
    type->target = type_of(debug, entry->type);
    const char *mark = entry->tag == DW_TAG_pointer_type ? " *" : " &";
    type->name = join(debug, type->target->name, mark + g_str_has_suffix(type->target->name, "*"));
}

static void describe(DebugInfo *debug, const DwarfEntry *entry, CType *type)
{
    switch (entry->tag) {
    case DW_TAG_unspecified_type:
        type->kind = CTYPE_VOID;
        break;
    case DW_TAG_base_type:
    case DW_TAG_enumeration_type:
        describe_number(entry, type);
        break;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        describe_pointer(debug, entry, type);
        break;
    case DW_TAG_array_type:
        if (entry->children != NULL)
            describe_array(debug, entry->children, type_of(debug, entry->type), type);
        break;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        describe_struct(debug, entry, type);
        describe_pytorch_number(type);
        break;
    case DW_TAG_const_type:
        *type = *type_of(debug, entry->type);
        if (!type->is_const && type->kind != CTYPE_POINTER)
            type->name = join(debug, "const ", type->name);
        type->is_const = TRUE;
        break;
    case DW_TAG_typedef:
    case DW_TAG_volatile_type:
    case DW_TAG_restrict_type:
        *type = *type_of(debug, entry->type);
        /* "T" would tell the learner less than "float" does. */
        if (entry->name != NULL && (type->kind == CTYPE_STRUCT || type->kind == CTYPE_OPAQUE))
            type->name = entry->name;
        break;
    default:
        break;
    }
}

static const CType *type_of(DebugInfo *debug, const DwarfEntry *entry)
{
    static const CType void_type = {.kind = CTYPE_VOID, .name = "void"};
    if (entry == NULL || debug->depth > MAX_TYPE_DEPTH)
        return &void_type;
    CType *type = g_hash_table_lookup(debug->types, entry);
    if (type != NULL)
        return type;
    type = arena_new(debug->arena, CType, 1);
    *type = (CType){.name = type_name(debug, entry), .size = entry->byte_size};
    g_hash_table_insert(debug->types, (gpointer)entry, type);
    debug->depth++;
    describe(debug, entry, type);
    debug->depth--;
    return type;
}

static CField field_of(DebugInfo *debug, const DwarfEntry *entry)
{
    const DwarfEntry *described = described_by(entry);
    return (CField){described->name, type_of(debug, described->type), entry->offset};
}

GArray *debug_parameters(PtxModule *module, const char *function)
{
    DebugInfo *debug = debug_of(module);
    GArray *parameters = g_array_new(FALSE, FALSE, sizeof(CField));
    const DwarfEntry *entry = g_hash_table_lookup(debug->functions, function);
    for (entry = entry != NULL ? entry->children : NULL; entry != NULL; entry = entry->next) {
        if (entry->tag == DW_TAG_formal_parameter) {
            CField parameter = field_of(debug, entry);
            g_array_append_val(parameters, parameter);
        }
    }
    return parameters;
}

Place debug_function_place(PtxModule *module, const char *function)
{
    const DwarfEntry *entry = g_hash_table_lookup(debug_of(module)->functions, function);
    if (entry == NULL)
        return (Place){0};
    entry = described_by(entry);
    return (Place){g_hash_table_lookup(module->files, GSIZE_TO_POINTER(entry->file)),
                   (int)entry->line, 0};
}

const GArray *debug_inlined_calls(PtxModule *module, const char *label)
{
    return g_hash_table_lookup(debug_of(module)->inlined, label);
}

const CType *debug_variable_type(PtxModule *module, const char *symbol)
{
    DebugInfo *debug = debug_of(module);
    const GPtrArray *variables_at = g_hash_table_lookup(debug->variables_at, symbol);
    return variables_at != NULL ? field_of(debug, variables_at->pdata[0]).type : NULL;
}

const GArray *debug_locals(PtxModule *module, const char *depot)
{
    DebugInfo *debug = debug_of(module);
    const GPtrArray *variables_at = g_hash_table_lookup(debug->variables_at, depot);
    GArray *locals = g_hash_table_lookup(debug->locals, depot);
    if (locals != NULL || variables_at == NULL)
        return locals;
    locals = g_array_new(FALSE, FALSE, sizeof(CField));
    for (guint i = 0; i < variables_at->len; i++) {
        CField local = field_of(debug, variables_at->pdata[i]);
        g_array_append_val(locals, local);
    }
    g_hash_table_insert(debug->locals, (char *)depot, locals);
    return locals;
}

static void add_variables(PtxModule *module, const DwarfEntry *scope, const DwarfEntry *around,
                          int depth, GArray *variables)
{
    for (const DwarfEntry *entry = scope->children; entry != NULL; entry = entry->next) {
        const DwarfEntry *described = described_by(entry);
        if (entry->tag == DW_TAG_lexical_block || entry->tag == DW_TAG_inlined_subroutine) {
            if (depth < MAX_TYPE_DEPTH)
                add_variables(module, entry, entry->first_label != NULL ? entry : around, depth + 1,
                              variables);
        } else if ((entry->tag == DW_TAG_variable || entry->tag == DW_TAG_formal_parameter) &&
                   described->name != NULL) {
            DebugVariable variable = {
                field_of(module->debug, entry),
                {g_hash_table_lookup(module->files, GSIZE_TO_POINTER(described->file)),
                 (int)described->line, 0},
                entry->tag == DW_TAG_formal_parameter,
                around->first_label,
                around->end_label,
                entry->locations,
                described->type};
            g_array_append_val(variables, variable);
        }
    }
}

GArray *debug_declared_variables(PtxModule *module, const char *function)
{
    GArray *variables = g_array_new(FALSE, FALSE, sizeof(DebugVariable));
    const DwarfEntry *entry = g_hash_table_lookup(debug_of(module)->functions, function);
    if (entry != NULL)
        add_variables(module, entry, entry, 0, variables);
    return variables;
}

GArray *debug_variables(PtxModule *module, const char *function)
{
    GArray *variables = debug_declared_variables(module, function);
    for (guint i = variables->len; i-- > 0;)
        if (g_array_index(variables, DebugVariable, i).locations == NULL)
            g_array_remove_index(variables, i);
    return variables;
}

static void mark_value_bytes(DebugInfo *debug, const DwarfEntry *type, guint8 *is_value, gsize room,
                             int depth)
{
    gsize size = MIN(type_of(debug, type)->size, room);
    if (type == NULL || depth > MAX_TYPE_DEPTH)
        return;
    switch (type->tag) {
    case DW_TAG_const_type:
    case DW_TAG_typedef:
    case DW_TAG_volatile_type:
    case DW_TAG_restrict_type:
        mark_value_bytes(debug, type->type, is_value, size, depth + 1);
        break;
    case DW_TAG_array_type: {
        gsize each = type_of(debug, type->type)->size;
        mark_value_bytes(debug, type->type, is_value, size, depth + 1);
        for (gsize at = each; each > 0 && at < size; at++)
            is_value[at] = is_value[at - each];
        break;
    }
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        for (const DwarfEntry *member = type->children; member != NULL; member = member->next)
            if ((member->tag == DW_TAG_member || member->tag == DW_TAG_inheritance) &&
                !member->is_declaration && !member->is_bit_field && member->offset < size)
                mark_value_bytes(debug, member->type, is_value + member->offset,
                                 size - member->offset, depth + 1);
        break;
    default:
        memset(is_value, TRUE, size);
    }
}

void debug_mark_value_bytes(PtxModule *module, const DebugVariable *variable, guint8 *is_value)
{
    mark_value_bytes(debug_of(module), variable->type, is_value, variable->field.type->size, 0);
}
