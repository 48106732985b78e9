/* What NVIDIA's assembler makes of each PTX instruction. A GPU does not run PTX: the assembler
 * removes copies, fuses instructions, merges loads, replaces short branches by predicates, unrolls
 * loops, and expands divisions. This predicts those changes. */
#pragma once

#include "estimate/model.h"
#include "ptx/code.h"

typedef enum {
    ACTION_NOTHING,    /* it only passes values on, and takes `extra` issue slots */
    ACTION_ARITHMETIC, /* `repeat` operations of `arithmetic` */
    /* The trace has a request for each of these five. See phases.h for the last three. */
    ACTION_MEMORY,
    ACTION_TRANSFER, /* a bulk copy, which may also be a signal */
    ACTION_SIGNAL,
    ACTION_AWAIT_PHASE,
    ACTION_SIGNAL_AND_AWAIT,
    ACTION_PRODUCT, /* a wgmma: `repeat` parts on the tensor core */
    ACTION_BRANCH,
    ACTION_BARRIER,
    ACTION_FENCE,
    ACTION_COMMIT_GROUP,
    ACTION_AWAIT_GROUPS,
    ACTION_SPILL_LOAD,
    ACTION_SPILL_STORE,
} Action;

static inline gboolean action_has_request(Action action)
{
    return action >= ACTION_MEMORY && action <= ACTION_SIGNAL_AND_AWAIT;
}

/* The kinds of asynchronous work that a warp commits in groups. */
typedef enum { GROUP_OF_COPIES, GROUP_OF_BULK_COPIES, GROUP_OF_PRODUCTS, GROUP_KINDS } GroupKind;

typedef struct {
    Action action;
    Arithmetic arithmetic;
    float repeat;
    float stall;           /* cycles for which its operands keep the next instruction waiting */
    guint16 extra;         /* simple instructions that come with it */
    guint8 moves;          /* more of them, which it does not wait for */
    guint8 merged_bytes;   /* the first of several shared loads that become one: their total size */
    guint8 pending_groups; /* ACTION_AWAIT_GROUPS: the groups that it does not wait for */
    guint8 group_kind;     /* of that, and of ACTION_COMMIT_GROUP */
    float passes;          /* ACTION_PRODUCT: the warp's share of the reading of shared memory */
    guint32 merged_into;   /* one of the other loads: the first one's index, plus one */
    gboolean is_in_loop;
    guint32 position;       /* among the instructions for which that is the same */
    gboolean is_predicated; /* a branch that the assembler removes */
    gboolean is_loop_step;  /* it adds a constant to a counter or a pointer of an unrolled loop */
    gboolean is_irregular;  /* its address comes from loaded data or from a hash */
    gboolean is_varying;    /* its address may differ between lanes */
    gboolean is_near;       /* it accesses shared or constant memory */
    gboolean is_aggregated; /* an atomic whose lanes are added up first */
    guint32 unrolled_end;   /* it starts a loop that is unrolled: the backward jump, plus one */
} Assembled;

enum { UNROLL_FACTOR = 4 };

typedef struct {
    guint32 first, last; /* the instructions that mention it */
    guint32 n_reads, n_writes;
    guint32 writer;         /* the last instruction that writes it */
    ValueId whole;          /* if it is only the low half of a shared address: that address */
    guint32 n_narrow_reads; /* those that need only its low half */
    guint8 zero_bits;       /* how many of its lowest bits are known to be 0 */
    gboolean is_varying;    /* the lanes of a warp may differ */
    gboolean is_irregular;
} ValueFacts;

typedef struct {
    const KernelCode *code;
    guint32 count;           /* the code's instructions, and then those of its prologue */
    Assembled *instructions; /* that many */
    ValueFacts *values;
    guint32 lengths[2]; /* of the code outside every loop, and inside one */
    guint32 n_inputs;   /* parameters and special registers, which each warp reads at its start */
} Assembly;

Assembly *assembly_new(const KernelCode *code);
void assembly_free(Assembly *assembly);

static inline const Instruction *assembly_source(const Assembly *assembly, guint32 index)
{
    const KernelCode *code = assembly->code;
    return index < code->instructions->len
               ? code_instruction(code, index)
               : &g_array_index(code->prologue, Instruction, index - code->instructions->len);
}

/* A source of an instruction, without the linker's cut of a shared address. */
static inline ValueId assembly_operand(const Assembly *assembly, const Instruction *instruction,
                                       guint position)
{
    ValueId id = instruction->sources[position];
    return assembly->values[id].whole != NO_VALUE ? assembly->values[id].whole : id;
}

/* Whether a branch or an address may depend on a value from memory. */
gboolean assembly_depends_on_data(const Assembly *assembly);

/* selection.c: one instruction, without regard to its neighbours. */
Assembled assembly_select(const Assembly *assembly, const Instruction *instruction);

/* The issue slots that it takes. */
double assembled_slots(const Assembled *assembled);
