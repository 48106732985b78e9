/* A kernel while it is being linked: each routine is a graph of basic blocks. The stages are
 * declared in the order in which they run. */
#pragma once

#include "ptx/code.h"

typedef struct BasicBlock BasicBlock;
struct BasicBlock {
    GPtrArray *instructions; /* the last one jumps, returns or exits */
    GPtrArray *successors, *predecessors;
    guint order;
    guint32 start; /* its first instruction in the finished code */
};

typedef struct {
    PtxFunction *function;
    Place place; /* of the call that first needed it */
    Routine routine;
    GPtrArray *blocks;         /* those that can run; the entry is first */
    GPtrArray *owned;          /* every block that was made */
    GArray *learner_functions; /* LearnerFunction, under -G */
    GPtrArray *returns;        /* the blocks that end in a `return` statement, under -G */
} Graph;

/* One copy of one of the learner's functions, after lowering. */
typedef struct {
    const PtxFunction *function;
    const Instruction *start; /* an OP_DECLARE of no variable, until unset-registers.c removes it */
    ValueId *registers;       /* for each of the function's symbols; NO_VALUE for the others */
    const char **names;       /* of those registers, in the PTX */
} LearnerFunction;

typedef struct {
    KernelCode *code;
    GPtrArray *graphs;
    GHashTable *fixed_values; /* Value -> ValueId, for the kinds that are not registers */
    GHashTable *shared;       /* PtxSymbol -> its index among the shared variables, plus one */
    guint n_instructions;
    gboolean has_indirect_call;
    LinkStyle style;
    const Dim3 *block; /* may be NULL */
    gboolean has_barrier;
    GHashTable *device_addresses; /* PtxSymbol -> its `device_address` */
} Linker;

ValueId linker_register(Linker *linker, Width width);
ValueId linker_fixed(Linker *linker, Value value);
ValueId linker_constant(Linker *linker, Width width, guint64 bits);
Instruction *linker_instruction(Linker *linker, Opcode opcode, PtxType type, guint n_results,
                                guint n_sources);

/* `result = source`, in no block yet. */
Instruction *linker_move(Linker *linker, ValueId result, ValueId source, Place place);

/* The graph of a function that is not inlined. The graph is created if it does not exist. */
Graph *linker_require(Linker *linker, PtxFunction *function, Place place);

BasicBlock *graph_new_block(Graph *graph);
gboolean graph_has_instruction(const Graph *graph, gboolean (*matches)(const Instruction *));

/* Ends `block` with a jump to `target`. */
Instruction *graph_jump(Linker *linker, BasicBlock *block, BasicBlock *target, Place place);

static inline Instruction *block_last(const BasicBlock *block)
{
    return block->instructions->pdata[block->instructions->len - 1];
}

static inline gboolean block_only_jumps(const BasicBlock *block)
{
    return block->instructions->len == 1 && block->successors->len == 1 &&
           block_last(block)->form.opcode == OP_BRA;
}

/* Valid once graph_order() has run. */
gboolean block_starts_loop(const BasicBlock *block);

/* For analyses of what is true on every path. `sets` has `n_words` for each block, and holds the
 * state at the end of the block. This sets the block's own set to the intersection of its
 * predecessors' sets, and returns it. A backward jump adds nothing, so one pass over the blocks is
 * enough. */
guint64 *block_meet_sets(const BasicBlock *block, guint64 *sets, gsize n_words);

/* shared-layout.c: the linker's `device_addresses`. It is empty if the kernel cannot see them. */
GHashTable *lay_out_shared(PtxModule *module, PtxFunction *kernel);

/* lower.c: statements become instructions, and calls are inlined. */
gboolean graph_lower(Linker *linker, Graph *graph, GError **error);

/* barriers.c: an OP_LEAVE stands before each `return` that ends a thread. */
void graph_mark_returns(Linker *linker, Graph *graph);

/* block-order.c: blocks are merged, and put in their final order. */
void graph_order(Linker *linker, Graph *graph, LinkStyle style);

/* definitions.c: gives a byte for each value: whether it may be read before it is written. */
guint8 *graph_find_early_reads(const Linker *linker, const Graph *graph);

/* unset-registers.c: each use of a learner's variable that may hold nothing gets an OP_CHECK_SET.
 */
void graph_check_registers(Linker *linker, Graph *graph);

/* definitions.c: a register that may be read before it is written is set to zero first. Gives a
 * byte for each value: whether it is written once, before every use. */
guint8 *graph_find_stable_values(Linker *linker, Graph *graph);

/* ranges.c: removes each OP_SUBSCRIPT that cannot fail. */
void graph_drop_safe_checks(Linker *linker, Graph *graph, const guint8 *stable);

/* aliases.c: fills in each access's `through`. */
void graph_find_aliases(Linker *linker, Graph *graph);

/* fuse.c: a product and its sum become one multiply-add. TRUE if that took new values. */
gboolean graph_fuse(Linker *linker, Graph *graph, const guint8 *stable);

/* simplify.c */
void graph_simplify(Linker *linker, Graph *graph, const guint8 *stable);

/* unset-memory.c: a local variable that is always set before it is read loses its OP_DECLARE. */
void graph_drop_declarations(Linker *linker, Graph *graph);

/* barriers.c: fills in the code's counted loops. */
void code_count_loops(KernelCode *code);

/* allocate.c: values get their places among a warp's registers. */
void code_allocate_registers(KernelCode *code);

/* memory-use.c: finds polling loops, and the pointers that each address comes from. */
void code_find_memory_use(KernelCode *code);
