#include <string.h>

#include "probe/stepper-state.h"
#include "sim/memory.h"

static const WarpNotes *warp_notes(const PausedWarp *paused)
{
    return &paused->notes->warps[paused->warp->index];
}

static guint32 lanes_at_barrier(const Warp *warp, const Instruction *barrier)
{
    guint32 lanes = 0;
    for (guint i = 0; i < warp->at_barrier.count; i++)
        if (warp->at_barrier.paths[i].op->instruction == barrier)
            lanes |= warp->at_barrier.paths[i].lanes;
    return lanes != 0 ? lanes : warp->live;
}

void paused_warp_describe(const PausedWarp *paused, StopEvent *event)
{
    const Warp *warp = paused->warp;
    const WarpNotes *notes = warp_notes(paused);
    event->who = (ThreadId){paused->member, warp->block->index, warp_thread(warp, 0)};
    event->lanes = lanes_that_exist(warp->run->launch->block, warp->index);
    event->state = notes->last == NULL    ? WARP_UNSTARTED
                   : warp->live == 0      ? WARP_DONE
                   : paused->is_running   ? WARP_RUNNING
                   : notes->is_at_barrier ? WARP_AT_BARRIER
                                          : WARP_PAUSED;
    event->active = event->state == WARP_UNSTARTED    ? event->lanes
                    : event->state == WARP_AT_BARRIER ? lanes_at_barrier(warp, notes->last)
                                                      : notes->lanes & warp->live;
    if (notes->last == NULL)
        return;
    event->place = paused->inspected->locate(paused->inspected, notes->last->place);
    event->place.column = 0;
    event->function = notes->last->note->activation->function;
}

static const VariableValues *values_of(const PausedWarp *paused, const SourceVariable *variable)
{
    const WarpNotes *notes = warp_notes(paused);
    guint index = variable_slot(paused->warp->run->code, variable, notes->depth);
    return notes->variables != NULL && index < notes->variables->len
               ? notes->variables->pdata[index]
               : NULL;
}

GPtrArray *paused_warp_names(const PausedWarp *paused)
{
    const WarpNotes *notes = warp_notes(paused);
    GPtrArray *names = g_ptr_array_new();
    const SourceNote *note = notes->last != NULL ? notes->last->note : NULL;
    for (guint i = 0; note != NULL && i < note->activation->n_variables; i++) {
        const SourceVariable *variable = &note->activation->variables[i];
        const VariableValues *values = values_of(paused, variable);
        gboolean is_kernel_parameter =
            variable->is_parameter && note->activation->depth + notes->depth == 0;
        gboolean is_declared =
            values != NULL && values->by_address == 0
                ? variable->first_set <= note->statement
                : variable->place.line < notes->last->place.line || variable->is_parameter;
        if (variable_is_in_scope(variable, note) && !is_kernel_parameter && is_declared &&
            !g_ptr_array_find_with_equal_func(names, variable->name, g_str_equal, NULL))
            g_ptr_array_add(names, (char *)variable->name);
    }
    return names;
}

static gboolean find_variable(const PausedWarp *paused, const char *name, guint lane,
                              TypedValue *value)
{
    const Instruction *last = warp_notes(paused)->last;
    for (guint i = last != NULL ? last->note->activation->n_variables : 0; i-- > 0;) {
        const SourceVariable *variable = &last->note->activation->variables[i];
        if (!variable_is_in_scope(variable, last->note) || strcmp(variable->name, name) != 0)
            continue;
        const VariableValues *values = values_of(paused, variable);
        *value = (TypedValue){variable->type,
                              values == NULL || !(values->known >> lane & 1) ||
                                  last->note->statement < variable->first_set,
                              .is_private = TRUE};
        if (!value->is_unset) {
            value->in_memory = (values->by_address >> lane & 1) != 0;
            value->bits = values->bits[lane];
        }
        return TRUE;
    }
    return FALSE;
}

static const RegionInfo *region_info_of(PausedWarp *paused, const Region *region)
{
    const RegionInfo *known = g_hash_table_lookup(paused->region_infos, region);
    if (known != NULL)
        return known;
    const Instruction *access =
        region->space == SPACE_SHARED ? paused->notes->accesses[region->index] : NULL;
    guint32 size = access != NULL ? type_bits(access->form.types[0]) / 8 : sizeof(int);
    RegionInfo *region_info =
        (RegionInfo *)region_info_new(paused->arena, paused->warp->run, region, size);
    gboolean is_final = region_info->is_typed || access != NULL;
    if (!region_info->is_typed)
        region_info->element =
            access != NULL ? region_info_access_type(region_info, access, size) : ELEMENT_INT;
    if (is_final)
        g_hash_table_insert(paused->region_infos, (gpointer)region, region_info);
    return region_info;
}

static const CType *array_of(PausedWarp *paused, const CType *target, gsize length)
{
    CType type = {CTYPE_ARRAY, "an array", target->size * length, .target = target,
                  .length = length};
    return arena_copy(paused->arena, &type, sizeof type);
}

/* The array type of a region that has no declared type. A struct element becomes an array of
 * numbers. */
static const CType *type_of_region_info(PausedWarp *paused, const RegionInfo *region_info)
{
    CType number = {CTYPE_NUMBER, element_name(region_info->element),
                    element_size(region_info->element), .element = region_info->element};
    const CType *type = arena_copy(paused->arena, &number, sizeof number);
    if (region_info->shape.element_bytes > number.size)
        type = array_of(paused, type, region_info->shape.element_bytes / number.size);
    for (int axis = region_info->shape.rank; axis-- > 0;)
        type = array_of(paused, type, region_info->shape.sides[axis]);
    return type;
}

gboolean paused_warp_find(PausedWarp *paused, const char *name, guint lane, TypedValue *value)
{
    const GPtrArray *regions = paused->warp->run->regions;
    if (find_variable(paused, name, lane, value))
        return TRUE;
    for (guint i = 0; i < regions->len; i++) {
        const Region *region = regions->pdata[i];
        if (region->space == SPACE_LOCAL || g_strcmp0(region->name, name) != 0)
            continue;
        const CType *type = g_hash_table_lookup(paused->types, region);
        if (type == NULL) {
            type = region->variable != NULL && region->variable->type != NULL &&
                           !region->variable->is_dynamic
                       ? region->variable->type
                       : type_of_region_info(paused, region_info_of(paused, region));
            if (g_hash_table_contains(paused->region_infos, region))
                g_hash_table_insert(paused->types, (gpointer)region, (gpointer)type);
        }
        *value = (TypedValue){type, .in_memory = TRUE,
                              .bits = region->array != NULL ? region->array->address
                                                            : SHARED_BASE + shared_address(i)};
        return TRUE;
    }
    return FALSE;
}

static NamedValueKind load(const PausedWarp *paused, guint lane, guint64 address, gsize size,
                           guint64 *bits)
{
    Target target = memory_target(paused->warp, address);
    const Region *region = target.region;
    guint64 offset = address - target.start;
    *bits = 0;
    if (region == NULL || region->is_freed || offset > region->bytes ||
        region->bytes - offset < size)
        return READING_OUTSIDE;
    memcpy(bits, target.data + (gsize)lane * target.stride + offset, size);
    gboolean is_unset =
        region->space == SPACE_SHARED
            ? !paused->notes->is_written[region->offset + offset] && !region->variable->is_cleared
            : region->array != NULL &&
                  array_still_unset(region->array, offset / element_size(region->array->type));
    return is_unset ? READING_UNSET : READING_NUMBER;
}

const char *paused_warp_name_pointer(PausedWarp *paused, guint64 address)
{
    Target target = memory_target(paused->warp, address);
    const RegionInfo *region_info =
        target.region != NULL ? region_info_of(paused, target.region) : NULL;
    if (region_info == NULL || region_info->name == NULL)
        return address == 0 ? "NULL" : "a pointer";
    g_autofree char *text = g_strconcat(
        "&", region_info_element(paused->arena, region_info, (gint64)(address - target.start)),
        NULL);
    return arena_strdup(paused->arena, text);
}

NamedValue paused_warp_read(PausedWarp *paused, guint lane, TypedValue value)
{
    gboolean is_pointer = value.type->kind == CTYPE_POINTER;
    ElementType type = is_pointer ? ELEMENT_ULLONG : value.type->element;
    NamedValue reading = {.kind = value.is_unset ? READING_UNSET : READING_NUMBER};
    if (!value.is_unset && value.in_memory)
        reading.kind = load(paused, lane, value.bits, element_size(type), &value.bits);
    reading.value = scalar_from(type, &value.bits);
    if (is_pointer && reading.kind == READING_NUMBER)
        reading.kind = READING_POINTER;
    return reading;
}
