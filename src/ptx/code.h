/* A kernel, linked and ready to run.
 *
 * Calls are inlined, except for recursion and function pointers. No instruction has a guard, and
 * each operand has exactly the width that its instruction expects. The basic blocks are ordered so
 * that every loop is contiguous and ends in its only backward jump, and all other jumps go forward.
 * So if a warp always runs the lanes that are furthest behind, its lanes join as early as
 * possible. */
#pragma once

#include "ptx/address.h"
#include "ptx/syntax.h"

enum { WARP_SIZE = 32, REGISTER_BYTES = WARP_SIZE * 4 };

typedef guint32 ValueId;
enum { NO_VALUE = 0 };

/* Narrower values are held in 32 bits, whose upper bits mean nothing. */
typedef enum { WIDTH_PREDICATE, WIDTH_32, WIDTH_64 } Width;

/* clang-format off */
#define SPECIALS(X) \
    X(TID_X, "%tid.x") X(TID_Y, "%tid.y") X(TID_Z, "%tid.z") \
    X(LANE, "%laneid") X(WARP, "%warpid") \
    X(LANES_EQ, "%lanemask_eq") X(LANES_LT, "%lanemask_lt") X(LANES_LE, "%lanemask_le") \
    X(LANES_GT, "%lanemask_gt") X(LANES_GE, "%lanemask_ge") \
    X(NTID_X, "%ntid.x") X(NTID_Y, "%ntid.y") X(NTID_Z, "%ntid.z") \
    X(NCTAID_X, "%nctaid.x") X(NCTAID_Y, "%nctaid.y") X(NCTAID_Z, "%nctaid.z") \
    X(NSMID, "%nsmid") X(NWARPID, "%nwarpid") \
    X(DYNAMIC_SHARED, "%dynamic_smem_size") X(TOTAL_SHARED, "%total_smem_size") \
    X(GRID_WORKSPACE, "%envreg1") \
    X(NCLUSTERID_X, "%nclusterid.x") X(NCLUSTERID_Y, "%nclusterid.y") \
    X(NCLUSTERID_Z, "%nclusterid.z") \
    X(CLUSTER_NCTAID_X, "%cluster_nctaid.x") X(CLUSTER_NCTAID_Y, "%cluster_nctaid.y") \
    X(CLUSTER_NCTAID_Z, "%cluster_nctaid.z") \
    X(CLUSTER_NCTARANK, "%cluster_nctarank") X(IS_EXPLICIT_CLUSTER, "%is_explicit_cluster") \
    X(CTAID_X, "%ctaid.x") X(CTAID_Y, "%ctaid.y") X(CTAID_Z, "%ctaid.z") \
    X(CLUSTERID_X, "%clusterid.x") X(CLUSTERID_Y, "%clusterid.y") X(CLUSTERID_Z, "%clusterid.z") \
    X(CLUSTER_CTAID_X, "%cluster_ctaid.x") X(CLUSTER_CTAID_Y, "%cluster_ctaid.y") \
    X(CLUSTER_CTAID_Z, "%cluster_ctaid.z") \
    X(CLUSTER_CTARANK, "%cluster_ctarank") X(SMID, "%smid")
/* clang-format on */

typedef enum {
#define X(id, name) SPECIAL_##id,
    SPECIALS(X)
#undef X
        SPECIAL_COUNT,
    FIRST_UNIFORM_SPECIAL = SPECIAL_NTID_X,
    FIRST_BLOCK_SPECIAL = SPECIAL_CTAID_X,
} Special;

typedef enum {
    VALUE_REGISTER,
    VALUE_ARGUMENT, /* set by the call that enters a routine */
    VALUE_BLOCK,    /* a Special that is set for each block */
    /* The rest are set once, when a warp's registers are made. */
    VALUE_SPECIAL,   /* `bits` is the Special */
    VALUE_CONSTANT,  /* `bits` */
    VALUE_PARAMETER, /* the `type` at offset `bits` of the launch's arguments */
    VALUE_ADDRESS,   /* of the variable `symbol`, or of the launch's arguments if that is NULL */
    VALUE_DERIVED,   /* computed from these by the prologue */
} ValueKind;

typedef struct {
    ValueKind kind;
    Width width;
    PtxType type;
    guint64 bits;
    const PtxSymbol *symbol;
    guint32 offset; /* in a warp's registers */
    gboolean is_used;
    gboolean is_uniform; /* the same in every lane */
    gboolean is_scratch; /* dead before other lanes run, so any lane of it may be overwritten */
    guint64 origins;     /* a bit for each pointer among the fixed values that it may come from */
    gboolean is_stored_through; /* a guess: the kernel writes where it points */
} Value;

typedef enum { STRENGTH_PLAIN, STRENGTH_VOLATILE, STRENGTH_ATOMIC } Strength;

typedef struct SourceNote SourceNote;

/* A load, store or atomic has the sources base, index, data..., and its address is
 * base + (index << shift) + offset. Its index may be NO_VALUE. Any other address is one source. */
enum { SOURCE_BASE, SOURCE_INDEX, SOURCE_DATA };

typedef struct {
    Form form;
    ValueId *results, *sources;
    guint8 n_results, n_sources;
    guint8 shift;
    gboolean signed_index;
    gint64 offset;
    Strength strength;
    guint32 *targets; /* instructions; a conditional branch has the taken one first */
    guint32 n_targets;
    gboolean polls;       /* it jumps back in a loop that may be waiting for another thread */
    gboolean is_in_ptx;   /* FALSE for an instruction that the linker added */
    gboolean is_learners; /* its own line is in the learner's files, not in a library header */
    gboolean has_no_line; /* the compiler generated it, like the loop that copies a struct */
    gboolean is_fused;    /* a multiply-add that the PTX writes as a sum of an earlier product */
    gboolean may_diverge; /* a barrier that threads may reach from different places */
    gboolean ends_kernel; /* an exit at the kernel's last brace */
    /* For a learner's cast from floating point: the integer type in the source. */
    PtxType cast_type;
    guint32 counted_loop;   /* a backward jump or a barrier: its innermost CountedLoop, plus one */
    guint32 stack_bytes;    /* a recursive call: the least stack that its callers use on a GPU */
    guint32 local;          /* OP_DECLARE: the local variable that becomes uninitialized */
    const char *variable;   /* OP_CHECK_SET and OP_NEVER_SET: its name, if that is known */
    Place place;            /* in the learner's files */
    const SourceNote *note; /* under LINK_NAMED; see ptx/locals.h */
    const Subscript *subscript; /* what an OP_SUBSCRIPT checks */
    const PtxSymbol *through;   /* the extern __shared__ array that an access names; may be NULL */
} Instruction;

/* The kernel, or a function that is not inlined. The sources of a call are the function's address
 * and the address of its results and parameters, which stay in the caller's local memory. */
typedef struct {
    guint64 address;
    guint32 entry;
    ValueId arguments, frame;
    GArray *saved; /* a ValueId for each of its registers that a nested call must preserve */
    guint32 registers_start, registers_end;
} Routine;

/* A shared or local variable. */
typedef struct {
    const char *name;  /* NULL for memory that the source does not name */
    const CType *type; /* may be NULL */
    guint32 offset, bytes, alignment;
    gboolean is_dynamic;  /* extern __shared__: the launch gives its size */
    gboolean is_cleared;  /* it starts as zeros, not as garbage */
    gboolean has_aliases; /* several extern __shared__ arrays name this memory */
    const guint8
        *is_value; /* for a local with an OP_DECLARE: for each byte, TRUE unless it is padding */
    guint32 device_address; /* in a GPU's shared memory, where that matters; see shared-layout.c */
} Variable;

/* The address of a shared variable. It has the same low bits as on a GPU, but is always aligned
 * for the widest access. */
static inline guint32 shared_variable_address(const Variable *variable, guint index)
{
    return shared_address(index) + variable->device_address / 16 * 16;
}

typedef struct {
    guint32 first, last; /* instruction indexes; `last` is the backward jump */
} LoopRange;

/* A loop in which threads could come to one barrier in different iterations. */
typedef struct {
    guint32 first, last; /* instructions */
    guint32 outer;       /* the CountedLoop around it, plus one */
} CountedLoop;

typedef struct {
    Arena arena;
    PtxModule *module;
    Place place;
    GArray *values;        /* Value */
    GArray *prologue;      /* Instruction */
    GArray *instructions;  /* Instruction */
    GArray *routines;      /* Routine; the kernel is first */
    GArray *shared;        /* Variable */
    GArray *locals;        /* Variable; the first is a whole frame */
    GArray *counted_loops; /* CountedLoop, in the order of their ends */
    Dim3 cluster;          /* from __cluster_dims__; all zero if it has none */
    guint32 shared_bytes;  /* static */
    guint32 frame_bytes;   /* each thread's local memory, for each call that is under way */
    guint32 register_bytes;
    guint32 state_start, state_end; /* the registers that are neither fixed nor scratch */
    guint n_named;                  /* SourceVariables */
    gboolean uses_heap, is_recursive, calls_runtime;
    gboolean is_for_one_block; /* it relies on the block size that it was linked for */
} KernelCode;

typedef enum {
    LINK_TIDY,  /* copies, dead code and address arithmetic are folded away */
    LINK_PLAIN, /* every instruction stays, so that it can be counted */
    LINK_NAMED, /* as LINK_PLAIN, with notes that identify the source's variables */
} LinkStyle;

/* Fails with ERROR_UNSUPPORTED, at the learner's line, for an instruction or function that is not
 * supported. `block` is the block size of the launch, or NULL. */
KernelCode *code_link(PtxModule *module, const char *kernel, LinkStyle style, const Dim3 *block,
                      GError **error);
void code_free(KernelCode *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KernelCode, code_free)

gboolean code_has_opcode(const KernelCode *code, Opcode opcode);

/* Whether one statement loads or stores two neighbouring places, outside local memory. */
gboolean code_moves_pieces(const KernelCode *code);

static inline Value *code_value(const KernelCode *code, ValueId id)
{
    return &g_array_index(code->values, Value, id);
}

static inline Instruction *code_instruction(const KernelCode *code, guint index)
{
    return &g_array_index(code->instructions, Instruction, index);
}

/* The earliest instruction that a jump can go to. For a backward jump, that starts the loop. */
static inline guint32 jump_first_target(const Instruction *jump)
{
    return MIN(jump->targets[0], jump->targets[jump->n_targets - 1]);
}

static inline Width type_width(PtxType type)
{
    return type == TYPE_PRED ? WIDTH_PREDICATE : type_bits(type) == 64 ? WIDTH_64 : WIDTH_32;
}

static inline gboolean value_may_be_pointer(const Value *value)
{
    return value->width == WIDTH_64 &&
           (value->kind == VALUE_PARAMETER || value->kind == VALUE_ADDRESS);
}

/* Whether its results depend only on its sources, in this lane or in other lanes. */
static inline gboolean opcode_passes_values(Opcode opcode)
{
    return opcode_only_computes(opcode) || opcode == OP_BAR_RED ||
           opcode_class(opcode) == CLASS_COLLECTIVE;
}

static inline gboolean opcode_writes_memory(Opcode opcode)
{
    return (opcode_class(opcode) == CLASS_ACCESS && opcode != OP_LD) || opcode == OP_WMMA_STORE;
}

static inline gboolean opcode_is_access(Opcode opcode)
{
    return opcode_class(opcode) == CLASS_ACCESS;
}
