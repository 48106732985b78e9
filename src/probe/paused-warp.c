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

guint paused_warp_member(const PausedWarp *paused)
{
    return paused->member;
}

GArray *paused_warp_callers(const PausedWarp *paused)
{
    const WarpNotes *notes = warp_notes(paused);
    GArray *callers = g_array_new(FALSE, FALSE, sizeof(Caller));
    guint depth = notes->last != NULL ? notes->depth + notes->last->note->activation->depth : 0;
    for (guint level = depth; level-- > 0 && depth - level <= KEPT_CALLS;) {
        const Instruction *call = notes->calls[level % KEPT_CALLS];
        if (call == NULL)
            continue;
        Caller caller = {call->note->activation->function,
                         paused->inspected->locate(paused->inspected, call->place)};
        caller.place.column = 0;
        g_array_append_val(callers, caller);
    }
    return callers;
}

GPtrArray *paused_warp_names(const PausedWarp *paused, gboolean only_parameters)
{
    const WarpNotes *notes = warp_notes(paused);
    GPtrArray *names = g_ptr_array_new();
    const SourceNote *note = notes->last != NULL ? notes->last->note : NULL;
    for (guint i = 0; note != NULL && i < note->activation->n_variables; i++) {
        const SourceVariable *variable = &note->activation->variables[i];
        const VariableValues *values = values_of(paused, variable);
        if (variable->place.file == NULL)
            continue;
        gboolean is_kernel_parameter =
            variable->is_parameter && note->activation->depth + notes->depth == 0;
        gboolean is_declared =
            values != NULL && values->by_address == 0
                ? variable->first_set <= note->statement
                : variable->place.line < notes->last->place.line || variable->is_parameter;
        if (variable_is_in_scope(variable, note) &&
            (only_parameters ? variable->is_parameter : !is_kernel_parameter) && is_declared &&
            !g_ptr_array_find_with_equal_func(names, variable->name, g_str_equal, NULL))
            g_ptr_array_add(names, (char *)variable->name);
    }
    return names;
}

static gboolean find_variable(const PausedWarp *paused, const char *name, WarpValue *value)
{
    const Instruction *last = warp_notes(paused)->last;
    for (guint i = last != NULL ? last->note->activation->n_variables : 0; i-- > 0;) {
        const SourceVariable *variable = &last->note->activation->variables[i];
        if (*variable->name != *name || !variable_is_in_scope(variable, last->note) ||
            strcmp(variable->name, name) != 0)
            continue;
        const VariableValues *values = values_of(paused, variable);
        if (values == NULL || last->note->statement < variable->first_set) {
            *value = (WarpValue){variable->type, ALL_LANES};
            return TRUE;
        }
        value->type = variable->type;
        value->unset = ~values->known;
        value->outside = 0;
        value->in_memory = values->by_address;
        memcpy(value->bits, values->bits, sizeof value->bits);
        return TRUE;
    }
    return FALSE;
}

gboolean paused_warp_built_in(const PausedWarp *paused, const char *name, const char *axis,
                              guint64 values[WARP_LANES])
{
    if (*axis < 'x' || *axis > 'z' || axis[1] != '\0')
        return FALSE;
    const Warp *warp = paused->warp;
    const Launch *launch = warp->run->launch;
    gboolean is_thread = strcmp(name, "threadIdx") == 0;
    Dim3 value;
    if (is_thread)
        value = dim3_position(launch->block, warp_thread(warp, 0));
    else if (strcmp(name, "blockIdx") == 0)
        value = dim3_position(launch->grid, warp->block->index);
    else if (strcmp(name, "blockDim") == 0)
        value = launch->block;
    else if (strcmp(name, "gridDim") == 0)
        value = launch->grid;
    else
        return FALSE;
    FOR_LANES (lane) {
        values[lane] = *axis == 'x' ? value.x : *axis == 'y' ? value.y : value.z;
        if (is_thread && ++value.x == launch->block.x)
            value = value.y + 1 < launch->block.y ? (Dim3){0, value.y + 1, value.z}
                                                  : (Dim3){0, 0, value.z + 1};
    }
    return TRUE;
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

gboolean paused_warp_find(PausedWarp *paused, const char *name, WarpValue *value)
{
    const GPtrArray *regions = paused->warp->run->regions;
    if (find_variable(paused, name, value))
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
        *value = (WarpValue){type, .in_memory = ALL_LANES};
        FOR_LANES (lane)
            value->bits[lane] =
                region->array != NULL ? region->array->address : region->shared_start;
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

/* As in "&a[4]". */
static const char *name_pointer(PausedWarp *paused, guint64 address)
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

void paused_warp_load(const PausedWarp *paused, WarpValue *value)
{
    FOR_LANES_IN (lane, value->in_memory & ~value->unset & ~value->outside) {
        NamedValueKind kind = load(paused, lane, value->bits[lane],
                                   element_size(warp_value_element(value)), &value->bits[lane]);
        value->unset |= (guint32)(kind == READING_UNSET) << lane;
        value->outside |= (guint32)(kind == READING_OUTSIDE) << lane;
    }
    value->in_memory = 0;
}

NamedValue paused_warp_reading(PausedWarp *paused, const WarpValue *value, guint lane)
{
    NamedValue reading = {.kind = value->outside >> lane & 1           ? READING_OUTSIDE
                                  : value->unset >> lane & 1           ? READING_UNSET
                                  : value->type->kind == CTYPE_POINTER ? READING_POINTER
                                                                       : READING_NUMBER,
                          .value = scalar_from(warp_value_element(value), &value->bits[lane])};
    if (reading.kind == READING_POINTER)
        reading.text = name_pointer(paused, reading.value.bytes);
    return reading;
}
