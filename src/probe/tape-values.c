/* From the bytes on a tape to numbers with names. */
#include <string.h>

#include "probe/tape.h"
#include "ptx/locals.h"

Reading access_reading(Arena *arena, const Moment *moment, guint lane, guint32 skip)
{
    const Cargo *cargo = moment->cargo;
    ElementType type = area_access_type(cargo->area, moment->instruction, cargo->size);
    gboolean is_unset = cargo->kind == ACCESS_READ && (cargo->unset >> lane & 1);
    return (Reading){area_element(arena, cargo->area, cargo->offsets[lane] + skip),
                     cargo->is_refused ? READING_OUTSIDE
                     : is_unset        ? READING_UNSET
                                       : READING_NUMBER,
                     scalar_from(type, cargo->bytes + (gsize)lane * cargo->size + skip)};
}

Reading variable_reading(Arena *arena, const Moment *moment, guint lane)
{
    const SourceVariable *variable = instruction_assigns(moment->instruction);
    const Cargo *cargo = moment->cargo;
    const guint8 *bytes = cargo->bytes + (gsize)lane * cargo->size;
    if (variable->type->kind != CTYPE_POINTER)
        return (Reading){variable->name, READING_NUMBER,
                         scalar_from(variable->type->element, bytes)};
    Reading reading = {variable->name, READING_POINTER, scalar_from(ELEMENT_ULLONG, bytes)};
    g_autofree char *text =
        cargo->unset >> lane & 1 || cargo->area->name == NULL
            ? g_strdup(reading.value.bytes == 0 ? "NULL" : "a pointer")
            : g_strconcat("&", area_element(arena, cargo->area, cargo->offsets[lane]), NULL);
    reading.text = arena_string(arena, text, strlen(text));
    return reading;
}

/* A shuffle moves bits, so only what made them tells whether they are a float. */
static gboolean holds_float(const Program *program, const Instruction *user, ValueId id)
{
    for (const Instruction *at = user; at-- > program_instruction(program, 0);) {
        if (at->n_results == 0 || at->results[0] != id)
            continue;
        if (at->form.types[0] == TYPE_F32)
            return TRUE;
        if (at->form.opcode != OP_MOV && at->form.opcode != OP_SHFL)
            return FALSE;
        id = at->sources[0];
    }
    return FALSE;
}

Reading shuffle_reading(Arena *arena, const Tape *tape, const Moment *moment, guint lane)
{
    const Cargo *cargo = moment->cargo;
    const Instruction *shuffle = moment->instruction;
    char name[16];
    int length = g_snprintf(name, sizeof name, "lane %d", (int)cargo->offsets[lane]);
    ElementType type =
        holds_float(tape->program, shuffle, shuffle->sources[0]) ? ELEMENT_FLOAT : ELEMENT_INT;
    return (Reading){arena_string(arena, name, (gsize)length),
                     cargo->unset >> lane & 1 ? READING_UNSET : READING_NUMBER,
                     scalar_from(type, cargo->bytes + (gsize)lane * cargo->size)};
}
