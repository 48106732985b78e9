/* The state of lowering one copy of a function: turning its PTX statements into instructions in a
 * graph. Each inlined call has its own Lowering. */
#pragma once

#include "ptx/graph.h"

enum { MAX_LOCAL_BYTES = 512 * 1024 }; /* of a thread */

/* What one of the function's symbols stands for in this copy. */
typedef struct {
    ValueId value;     /* a register, or a parameter that is kept in one */
    BasicBlock *block; /* a label */
    ValueId base;      /* a parameter or local that is in memory, at base + offset */
    guint64 offset;
    const PtxSymbol *depot; /* a register that holds the address of this block of locals */
    guint first_local;      /* a block of locals: its named variables, among the code's */
    guint n_locals;
} Binding;

typedef struct Lowering Lowering;
struct Lowering {
    Linker *linker;
    Graph *graph;
    PtxFunction *function;
    const Lowering *caller;
    Binding *bindings;
    BasicBlock *block;     /* being filled */
    BasicBlock *return_to; /* NULL unless it is inlined */
    Place call_place, place;
    gsize frame_top; /* local memory below this is taken */
    /* The feature that the current statement needs, if it is known to be unsupported. */
    const char *unsupported;
    const SourceNote *note;        /* for the instructions of the current statement */
    const PtxStatement *statement; /* the current one; NULL before the first */
};

/* operands.c. The functions that return a value return NO_VALUE for an operand that does not
 * fit. */
Instruction *lowering_emit(Lowering *lowering, Instruction *instruction);
ValueId lowering_add(Lowering *lowering, ValueId base, guint64 offset);
ValueId lowering_source(Lowering *lowering, const PtxOperand *operand, PtxType type);
Width lowering_natural_width(const PtxOperand *operand);

/* The value for an instruction to write. It emits any conversion, so emit the instruction first. */
ValueId lowering_result(Lowering *lowering, const PtxOperand *operand, PtxType type);

/* Emits `result = source`, where the source is read as `type` and fitted to the result's width. */
Instruction *lowering_convert(Lowering *lowering, ValueId result, ValueId source, PtxType type);

/* Fills in the base, index and offset of a load, store or atomic. */
gboolean lowering_access(Lowering *lowering, const PtxOperand *address, Instruction *access);

/* A generic address in one value. */
ValueId lowering_address(Lowering *lowering, const PtxOperand *address, gboolean is_shared);

/* storage.c */
gsize lowering_reserve(Lowering *lowering, gsize bytes, gsize alignment);
void lowering_place_local(Lowering *lowering, const PtxSymbol *depot);

/* The address of a byte in a block of locals, relative to the routine's frame. */
guint64 lowering_local_address(const Lowering *lowering, const PtxSymbol *depot, guint64 offset);

/* A shared address, or 0 when there is no room for the variable. */
guint32 linker_shared_address(Linker *linker, const PtxSymbol *variable, Place use);

/* The type of a variable that PTX has a symbol for, or NULL. `near` is a place that uses it. */
const CType *symbol_type(PtxModule *module, const PtxSymbol *variable, Place near, Arena *arena);

/* subscripts.c: emits the checks that go before a statement. */
void lowering_check_subscripts(Lowering *lowering, const PtxStatement *statement);

/* statement.c: any statement that does not change the flow of control. */
gboolean lower_operation(Lowering *lowering, const PtxStatement *statement);

/* grid-barrier.c: a statement for which grid_barrier_opcode() gave `opcode`. */
gboolean lower_grid_barrier(Lowering *lowering, const PtxStatement *statement, Opcode opcode);

/* textures.c: a statement of CLASS_TEXTURE. */
gboolean lower_texture_instruction(Lowering *lowering, const PtxStatement *statement);

/* device-runtime.c. `arguments` has a PtxSymbol for the result and for each parameter. */
gboolean lower_runtime_call(Lowering *lowering, const PtxFunction *callee,
                            const GPtrArray *arguments);

/* stack.c: `stack_bytes` for a call of `callee` from the current statement; 0 unless it recurses.
 */
guint32 lowering_stack_bytes(const Lowering *lowering, const PtxFunction *callee);

/* casts.c: `cast_type` for the current statement; TYPE_NONE unless it is such a cast. */
PtxType lowering_cast_type(const Lowering *lowering);

/* barriers.c: whether the current statement is the jump of a `return` statement. */
gboolean lowering_is_at_return(const Lowering *lowering);

/* scopes.c: in a -G build, marks where the variables of a learner's function start to exist. In
 * other cases declarations_new() returns NULL, which the other functions accept. */
typedef struct Declarations Declarations;
Declarations *declarations_new(Lowering *lowering);
void declarations_free(Declarations *declarations);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Declarations, declarations_free)

/* After each label, and before each other statement. */
void declarations_reach(Declarations *declarations, const PtxStatement *statement);

/* After the last statement. */
void declarations_finish(Declarations *declarations);

/* locals.c: under LINK_NAMED, follows the source's variables through a function's statements. In
 * other cases, and for a header's function, locals_new() returns NULL, which the other functions
 * accept. */
typedef struct Locals Locals;
Locals *locals_new(Lowering *lowering);
void locals_free(Locals *locals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Locals, locals_free)

/* Before each statement is lowered. */
void locals_reach(Locals *locals, guint statement);
