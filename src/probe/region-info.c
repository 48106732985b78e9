#include "probe/region-info.h"

#include <string.h>

#include "base/record.h"
#include "base/words.h"
#include "findings/words.h"
#include "observe/shape.h"

static const char *keep(Arena *arena, char *text)
{
    g_autofree char *owned = text;
    return arena_strdup(arena, owned);
}

static gboolean find_element_type(const Region *region, RegionInfo *region_info)
{
    const CType *type = region->variable != NULL ? region->variable->type : NULL;
    while (type != NULL && type->kind == CTYPE_ARRAY)
        type = type->target;
    if (type == NULL)
        return FALSE;
    region_info->element = type->element;
    region_info->record = type->kind == CTYPE_STRUCT ? type : NULL;
    return type->kind == CTYPE_NUMBER || type->kind == CTYPE_BOOL;
}

const RegionInfo *region_info_new(Arena *arena, const Run *run, const Region *region,
                                  guint32 access_size)
{
    RegionInfo *region_info = arena_new(arena, RegionInfo, 1);
    Array *array = region->array;
    *region_info = (RegionInfo){.space = region->space, .bytes = region->bytes};
    if (region->name != NULL && array != run->launch->parameters)
        region_info->name = keep(arena, g_strdup(region->name));
    if (array == NULL || region->is_heap) {
        region_info->is_typed = find_element_type(region, region_info);
        region_info->shape = region_shape(
            run, region,
            region_info->is_typed ? (guint32)element_size(region_info->element) : access_size);
        return region_info;
    }
    region_info->array = array;
    region_info->is_typed = array->record == NULL || array->record->is_uniform;
    region_info->element = array->type;
    region_info->shape = (Shape){element_size(array->type), array->rank, {0}};
    memcpy(region_info->shape.sides, array->shape, sizeof array->shape);
    return region_info;
}

const char *region_info_element(Arena *arena, const RegionInfo *region_info, gint64 offset)
{
    const Array *array = region_info->array;
    if (array != NULL && array->record != NULL && (guint64)offset < array->bytes)
        return keep(arena,
                    array_describe_element(array, (gsize)offset / element_size(array->type)));
    gint64 size = (gint64)region_info->shape.element_bytes, within = (offset % size + size) % size;
    g_autofree char *element =
        name_element(region_info->name != NULL ? region_info->name : "memory", &region_info->shape,
                     (offset - within) / size, 1);
    for (guint i = 0; region_info->record != NULL && i < region_info->record->n_fields; i++)
        if ((gint64)region_info->record->fields[i].offset == within)
            return keep(arena,
                        g_strconcat(element, ".", region_info->record->fields[i].name, NULL));
    return keep(arena, within == 0
                           ? g_strdup(element)
                           : g_strdup_printf("%s at byte %" G_GINT64_FORMAT, element, within));
}

const char *region_info_extent(Arena *arena, const RegionInfo *region_info)
{
    gsize count = region_info->bytes / region_info->shape.element_bytes;
    return keep(arena, g_strdup_printf("%s has %zu element%s",
                                       region_info->name != NULL ? region_info->name : "it", count,
                                       plural(count)));
}

gboolean region_info_find(const RegionInfo *region_info, const gint64 *subscripts, guint count,
                          guint32 *offset, GError **error)
{
    const Shape *shape = &region_info->shape;
    gint64 total = (gint64)(region_info->bytes / shape->element_bytes), index = 0;
    if (count != (guint)shape->rank && count != 1 && (count != 0 || total != 1))
        return fail(error, ERROR_INPUT, "name one element of %s, as in %s%.*s", region_info->name,
                    region_info->name, 3 * shape->rank, "[0][0][0][0][0][0]");
    for (guint axis = 0; axis < count; axis++) {
        gint64 side = count == 1 ? total : (gint64)shape->sides[axis];
        if (subscripts[axis] < 0 || subscripts[axis] >= side)
            return fail(error, ERROR_INPUT,
                        "an index of %s must be from 0 to %" G_GINT64_FORMAT
                        ", not %" G_GINT64_FORMAT,
                        region_info->name, side - 1, subscripts[axis]);
        index = index * side + subscripts[axis];
    }
    *offset = (guint32)((gsize)index * shape->element_bytes);
    return TRUE;
}

ElementType region_info_access_type(const RegionInfo *region_info, const Instruction *instruction,
                                    guint32 size)
{
    PtxType type = instruction->form.types[0];
    guint32 part = opcode_is_access(instruction->form.opcode) ? type_bits(type) / 8
                   : region_info->is_typed ? MIN(size, (guint32)element_size(region_info->element))
                                           : MIN(size, 4);
    if (opcode_is_access(instruction->form.opcode) && (type == TYPE_F32 || type == TYPE_F64))
        return type == TYPE_F32 ? ELEMENT_FLOAT : ELEMENT_DOUBLE;
    if (region_info->is_typed && element_size(region_info->element) == part)
        return region_info->element;
    return part == 1   ? ELEMENT_CHAR
           : part == 2 ? ELEMENT_SHORT
           : part == 4 ? ELEMENT_INT
                       : ELEMENT_LLONG;
}

const char *atomic_name(const Instruction *instruction)
{
    static const char *const names[] = {"atomicAnd", "atomicOr",  "atomicXor", "atomicAdd",
                                        "atomicInc", "atomicDec", "atomicMin", "atomicMax",
                                        "atomicCAS", "atomicExch"};
    if (instruction->form.opcode != OP_ATOM && instruction->form.opcode != OP_RED)
        return NULL;
    return names[MAX(form_pick(&instruction->form, MOD_AND, MOD_EXCH), MOD_AND) - MOD_AND];
}
