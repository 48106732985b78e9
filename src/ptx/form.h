/* An instruction's mnemonic, decoded: its opcode, types and modifiers. */
#pragma once

#include <glib.h>

typedef enum {
    OP_UNKNOWN,
#define LANE_OP(id, ...) OP_##id,
#define WARP_OP(id, ...) OP_##id,
#include "ptx/opcodes.def"
    OPCODE_COUNT
} Opcode;

/* id, name, bits. Signed types stand together, and floating-point ones last. */
/* clang-format off */
#define PTX_TYPES(X) \
    X(PRED, pred, 1) X(B1, b1, 1) X(B8, b8, 8) X(B16, b16, 16) X(B32, b32, 32) X(B64, b64, 64) \
    X(U2, u2, 2) X(U4, u4, 4) X(U8, u8, 8) X(U16, u16, 16) X(U32, u32, 32) X(U64, u64, 64) \
    X(U16X2, u16x2, 32) \
    X(S2, s2, 2) X(S4, s4, 4) X(S8, s8, 8) X(S16, s16, 16) X(S32, s32, 32) X(S64, s64, 64) \
    X(S16X2, s16x2, 32) \
    X(F16, f16, 16) X(F16X2, f16x2, 32) X(BF16, bf16, 16) X(BF16X2, bf16x2, 32) \
    X(E4M3, e4m3, 8) X(E4M3X2, e4m3x2, 16) X(E5M2, e5m2, 8) X(E5M2X2, e5m2x2, 16) \
    X(TF32, tf32, 32) X(F32, f32, 32) X(F64, f64, 64)
/* clang-format on */

typedef enum {
    TYPE_NONE,
#define X(id, name, bits) TYPE_##id,
    PTX_TYPES(X)
#undef X
        TYPE_COUNT
} PtxType;

/* A bit for each PtxType. */
typedef guint64 TypeSet;
#define TYPE_SET(id) ((TypeSet)1 << TYPE_##id)
G_STATIC_ASSERT(TYPE_COUNT <= 8 * sizeof(TypeSet));

/* Alternatives are adjacent, for form_pick(), and no group of them crosses bit 64. MOD_HINT is any
 * modifier that has no effect here, such as a cache hint. */
/* clang-format off */
#define PTX_MODIFIERS(X) \
    X(EQ, eq) X(NE, ne) X(LT, lt) X(LE, le) X(GT, gt) X(GE, ge) X(LO, lo) X(LS, ls) X(HI, hi) \
    X(HS, hs) X(EQU, equ) X(NEU, neu) X(LTU, ltu) X(LEU, leu) X(GTU, gtu) X(GEU, geu) \
    X(NUM, num) X(UNORDERED, nan) \
    X(RN, rn) X(RZ, rz) X(RM, rm) X(RP, rp) X(RNA, rna) X(RNI, rni) X(RZI, rzi) X(RMI, rmi) \
    X(RPI, rpi) \
    X(AND, and) X(OR, or) X(XOR, xor) X(ADD, add) X(INC, inc) X(DEC, dec) X(MIN, min) \
    X(MAX, max) X(CAS, cas) X(EXCH, exch) X(POPC, popc) \
    X(GLOBAL, global) X(SHARED, shared) X(LOCAL, local) X(CONST, const) X(PARAM, param) \
    X(UP, up) X(DOWN, down) X(BFLY, bfly) X(IDX, idx) X(ALL, all) X(ANY, any) X(UNI, uni) \
    X(BALLOT, ballot) \
    X(F4E, f4e) X(B4E, b4e) X(RC8, rc8) X(ECL, ecl) X(ECR, ecr) X(RC16, rc16) \
    X(FINITE, finite) X(INFINITE, infinite) X(NUMBER, number) X(NOTANUMBER, notanumber) \
    X(NORMAL, normal) X(SUBNORMAL, subnormal) \
    X(FTZ, ftz) X(SAT, sat) X(SATFINITE, satfinite) X(RELU, relu) X(KEEP_NAN, NaN) \
    X(XORSIGN, xorsign) X(ABS, abs) X(APPROX, approx) X(FULL, full) X(CC, cc) \
    X(RELAXED, relaxed) X(ACQUIRE, acquire) X(RELEASE, release) X(ACQ_REL, acq_rel) X(SC, sc) \
    X(VOLATILE, volatile) X(CTA, cta) X(GPU, gpu) \
    X(TO, to) X(V2, v2) X(V4, v4) X(V8, v8) X(L, l) X(R, r) X(CLAMP, clamp) X(WRAP, wrap) \
    X(SHIFTAMT, shiftamt) \
    X(SHAPE, shape) X(ROW, row) X(COL, col) X(X1, x1) X(X2, x2) X(X4, x4) X(TRANS, trans) \
    X(NOINC, noinc) X(PARITY, parity) X(EXPECT_TX, expect_tx) X(COMPLETE_TX, complete_tx) \
    X(DIMENSIONS, dimensions) X(LAYERED, layered) X(CUBE, cube) X(ZERO, zero) X(TRAP, trap) \
    X(G, g) X(B, b) X(A, a) X(TEXTURE, texture) \
    X(CLUSTER, cluster) X(ANY_BLOCK, shared::cluster) X(MULTICAST, multicast::cluster) \
    X(BULK_GROUP, bulk_group) X(READ, read) X(ASYNC, async) \
    X(NC, nc) X(HINT, hint)
/* clang-format on */

typedef enum {
    MOD_NONE,
#define X(id, name) MOD_##id,
    PTX_MODIFIERS(X)
#undef X
        MODIFIER_COUNT
} Modifier;

enum { FORM_MAX_TYPES = 4 };

typedef struct {
    guint64 modifiers[2];
    Opcode opcode;
    guint8 types[FORM_MAX_TYPES]; /* PtxType, in the order written */
    guint16 m, n, k;              /* a matrix instruction's shape; `n` of .2d and its like */
    guint8 column_major;          /* bit 0: its first layout is .col; bit 1: its second */
} Form;

/* What sort of thing an instruction does, and the Effect of that. */
#define OPCODE_CLASSES(X)                                                                          \
    X(COMPUTE, PURE)     /* each lane's results come from its sources */                           \
    X(HINT, PURE)        /* it does nothing here */                                                \
    X(DIVISION, ACTS)    /* as COMPUTE, but an integer's divisor may be zero */                    \
    X(ACCESS, ACTS)      /* a load, a store or an atomic */                                        \
    X(FENCE, ACTS)       /* it orders accesses */                                                  \
    X(COPY, ACTS)        /* it starts asynchronous copies, or waits for them */                    \
    X(MBARRIER, WAITS)   /* it uses a barrier that is an object in shared memory */                \
    X(CONTROL, ACTS)     /* it jumps, returns, or ends the thread */                               \
    X(CALL, WAITS)       /* of a function that was not inlined */                                  \
    X(TIMING, ACTS)      /* it depends on when the thread runs, or changes that */                 \
    X(BARRIER, WAITS)    /* of the block */                                                        \
    X(COLLECTIVE, WAITS) /* a warp primitive: its last source is a mask of lanes */                \
    X(MATRIX, WAITS)     /* a whole warp works on a tile */                                        \
    X(WARPGROUP, WAITS)  /* four warps work together */                                            \
    X(CLUSTER, WAITS)    /* the barrier of a cluster */                                            \
    X(GRID, WAITS)       /* the barrier of the whole grid */                                       \
    X(TEXTURE, ACTS)     /* it reads a texture, or finds a place in a surface */                   \
    X(RUNTIME, ACTS)     /* a function of the CUDA runtime, called by a kernel */                  \
    X(CHECK, ACTS)       /* added by the linker: it tests a subscript */                           \
    X(OUTPUT, ACTS)      /* printf and assert */                                                   \
    X(SET_CHECK, ACTS)   /* added by the linker: it copies a variable, and tests that it is set */ \
    X(MARKER, ACTS)      /* added by the linker: it marks a position in the source */              \
    X(HEAP, ACTS)        /* malloc and free */

typedef enum {
#define X(id, effect) CLASS_##id,
    OPCODE_CLASSES(X)
#undef X
} OpcodeClass;

typedef enum {
    EFFECT_PURE, /* it may be dropped if its results are unused, or be run ahead of time */
    EFFECT_ACTS,
    EFFECT_WAITS, /* other lanes of the warp may run before it is over */
} Effect;

/* FALSE for a mnemonic, type or modifier that the table lacks. */
gboolean form_decode(const char *mnemonic, Form *form);

/* The operand letters of opcodes.def. */
const char *opcode_operands(Opcode opcode);
Effect opcode_effect(Opcode opcode);

static inline OpcodeClass opcode_class(Opcode opcode)
{
    static const guint8 classes[OPCODE_COUNT] = {
        [OP_UNKNOWN] = CLASS_CONTROL,
#define LANE_OP(id, ...) [OP_##id] = CLASS_COMPUTE,
#define WARP_OP(id, mnemonic, operands, types, modifiers, class, handler) [OP_##id] = CLASS_##class,
#include "ptx/opcodes.def"
    };
    return classes[opcode];
}

/* Whether its results are a function of its sources, and it changes nothing else. */
static inline gboolean opcode_only_computes(Opcode opcode)
{
    return opcode_effect(opcode) == EFFECT_PURE || opcode_class(opcode) == CLASS_DIVISION ||
           opcode_class(opcode) == CLASS_SET_CHECK;
}

/* Whether it is an asynchronous copy or product that a Transfer describes; see sim/observer.h. */
static inline gboolean opcode_is_transfer(Opcode opcode)
{
    return opcode == OP_CP_BULK || opcode == OP_CP_TENSOR || opcode == OP_ST_ASYNC ||
           opcode == OP_WGMMA;
}

static inline gboolean opcode_copies_memory(Opcode opcode)
{
    return opcode == OP_CP_ASYNC || opcode == OP_CP_BULK || opcode == OP_CP_TENSOR;
}

/* TYPE_NONE unless `name`, which has no dot, is a type. */
PtxType type_named(const char *name);

static inline guint type_bits(PtxType type)
{
    static const guint8 widths[] = {0,
#define X(id, name, bits) bits,
                                    PTX_TYPES(X)
#undef X
    };
    return widths[type];
}

static inline gboolean type_is_signed(PtxType type)
{
    return type >= TYPE_S2 && type <= TYPE_S16X2;
}

static inline gboolean type_is_float(PtxType type)
{
    return type >= TYPE_F16;
}

static inline gboolean form_has(const Form *form, Modifier modifier)
{
    return (form->modifiers[modifier / 64] >> modifier % 64 & 1) != 0;
}

static inline void form_add(Form *form, Modifier modifier)
{
    form->modifiers[modifier / 64] |= (guint64)1 << modifier % 64;
}

/* Which of the alternatives from `first` to `last` the form has; MOD_NONE if none. */
static inline Modifier form_pick(const Form *form, Modifier first, Modifier last)
{
    guint64 present = form->modifiers[first / 64] >> first % 64 & ((2ull << (last - first)) - 1);
    return present != 0 ? first + __builtin_ctzll(present) : MOD_NONE;
}

static inline guint form_vector_length(const Form *form)
{
    Modifier vector = form_pick(form, MOD_V2, MOD_V8);
    return vector == MOD_NONE ? 1 : 2u << (vector - MOD_V2);
}
