/* An instruction has 16 bytes. Its lowest 9 bits are the operation, and the next 3 say which of its
 * operands are registers. This was checked against the disassembler for sm_90. */
#include "compile/machine-code.h"

#include <string.h>

enum { INSTRUCTION_BYTES = 16, OPCODE_MASK = 0xfff, OPERATION_MASK = 0x1ff, FORM_SHIFT = 9 };
enum { LOAD_LOCAL = 0x983, STORE_LOCAL = 0x387, JUMP = 0x947, FIRST_WITH_SPLIT_DISTANCE = 90 };
enum { FMUL = 0x20, FADD = 0x21, FFMA = 0x23, ONLY_REGISTERS = 1 };

/* The even and the odd registers are two banks, which each deliver one register in a cycle. An
 * instruction has three cycles to read its operands. An operand that is marked for reuse stays in
 * a cache for the next instruction that has the same register in the same position. */
enum { REGISTER_BANKS = 2, READ_CYCLES = 3, POSITIONS = 3, REUSE_SHIFT = 58, ZERO_REGISTER = 255 };

typedef struct {
    guint64 low, high;
} Encoded;

typedef struct {
    int backlog[REGISTER_BANKS];           /* reads that are still to be done */
    int cached[POSITIONS][REGISTER_BANKS]; /* a register plus one, or 0 */
} RegisterFile;

static Encoded instruction_at(const guint8 *text, gsize index)
{
    Encoded instruction;
    memcpy(&instruction, text + index * INSTRUCTION_BYTES, sizeof instruction);
    return instruction;
}

/* In instructions, from the next one. */
static gint64 jump_distance(guint64 bits, int architecture)
{
    gint64 high = (gint32)(bits >> 32 & ~3U);
    return (architecture < FIRST_WITH_SPLIT_DISTANCE
                ? high
                : high * 256 + (gint64)(bits >> 16 & 0xff) * 4) /
           INSTRUCTION_BYTES;
}

static gboolean is_fp32(Encoded instruction)
{
    guint operation = instruction.low & OPERATION_MASK;
    return operation == FMUL || operation == FADD || operation == FFMA;
}

/* Returns the cycles by which it delays the next instruction. */
static int read_operands(RegisterFile *file, Encoded instruction)
{
    gboolean has_three = (instruction.low & OPERATION_MASK) == FFMA;
    gboolean has_second = (instruction.low & OPCODE_MASK) >> FORM_SHIFT == ONLY_REGISTERS;
    const int registers[POSITIONS] = {(guint8)(instruction.low >> 24),
                                      has_second ? (guint8)(instruction.low >> 32) : ZERO_REGISTER,
                                      has_three ? (guint8)instruction.high : ZERO_REGISTER};
    guint reuse = instruction.high >> REUSE_SHIFT & 7;
    /* Of two register operands, the second may have either of the other flags. */
    if (!has_three || !has_second)
        reuse |= reuse > 1 ? 6 : 0;
    for (int k = 0; k < POSITIONS; k++) {
        int number = registers[k], *cached = &file->cached[k][number % REGISTER_BANKS];
        if (number == ZERO_REGISTER)
            continue;
        gboolean repeats = (k > 0 && number == registers[0]) || (k > 1 && number == registers[1]);
        file->backlog[number % REGISTER_BANKS] += *cached != number + 1 && !repeats;
        *cached = reuse >> k & 1 ? number + 1 : 0;
    }
    return MAX(MAX(file->backlog[0], file->backlog[1]) - READ_CYCLES, 0);
}

MachineCode machine_code_study(const guint8 *text, gsize length, int architecture)
{
    gsize count = length / INSTRUCTION_BYTES;
    g_autofree guint8 *is_in_loop = g_malloc(count);
    gint64 loop_start = G_MAXINT64; /* the earliest target of a jump from here on */
    for (gsize i = count; i-- > 0;) {
        guint64 bits = instruction_at(text, i).low;
        if ((bits & OPCODE_MASK) == JUMP)
            loop_start = MIN(loop_start, (gint64)i + 1 + jump_distance(bits, architecture));
        is_in_loop[i] = (gint64)i >= loop_start;
    }
    MachineCode code = {0};
    RegisterFile file = {0};
    guint fp32[2] = {0};
    for (gsize i = 0; i < count; i++) {
        Encoded instruction = instruction_at(text, i);
        guint part = is_in_loop[i];
        code.local.loads[part] += (instruction.low & OPCODE_MASK) == LOAD_LOCAL;
        code.local.stores[part] += (instruction.low & OPCODE_MASK) == STORE_LOCAL;
        int stall = is_fp32(instruction) ? read_operands(&file, instruction) : 0;
        fp32[part] += is_fp32(instruction);
        code.register_stalls[part] += stall;
        for (int bank = 0; bank < REGISTER_BANKS; bank++)
            file.backlog[bank] = MAX(file.backlog[bank] - stall - 1, 0);
    }
    for (int part = 0; part < 2; part++)
        code.register_stalls[part] /= MAX(fp32[part], 1);
    return code;
}
