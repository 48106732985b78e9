/* One call of a cuBLAS routine. A row of blas-routines.def names its parameters, and two functions:
 * one gives the shapes of its arrays, and the other computes. All else is the same for every row.
 *
 *     blas-arguments.c   reads the arguments, and refuses wrong ones
 *     blas-shapes.c      says which elements each routine reads and writes
 *     blas-work.c        queues the call, and later opens its arrays for each item of the batch
 *     blas-compute.c     computes one item, with the host's BLAS where that has the routine
 */
#pragma once

#include "runtime/libraries/numbers.h"

/* NVIDIA's numbers. */
enum {
    BLAS_NOT_INITIALIZED = 1,
    BLAS_INVALID_VALUE = 7,
    BLAS_MAPPING_ERROR = 11,
    BLAS_EXECUTION_FAILED = 13,
    BLAS_INTERNAL_ERROR = 14,
    BLAS_NOT_SUPPORTED = 15,
};
enum { OP_N, OP_T, OP_C };
enum { FILL_LOWER, FILL_UPPER };
enum { COMPUTE_TYPE_OF_ROUTINE = -1 }; /* for a routine that has no such parameter */
enum { SIDE_LEFT, SIDE_RIGHT };
enum { MATH_TENSOR_OP = 1, MATH_TF32 = 3, MATH_KEEPS_PRECISION = 16 };

typedef struct {
    cudaStream_t stream;
    int pointer_mode; /* 1 if scalars are in device memory */
    int math_mode, atomics_mode, multiprocessors;
    gboolean takes_host_arrays; /* it is cuBLASXt's, whose calls also wait */
} BlasHandle;

extern const HandleKind blas_handle_kind;

/* The parameters that are pointers. From SLOT_ALPHA on, they follow the handle's pointer mode. */
typedef enum {
    SLOT_A,
    SLOT_B,
    SLOT_C,
    SLOT_X,
    SLOT_Y,
    SLOT_ALPHA,
    SLOT_BETA,
    SLOT_FIRST, /* these four are the scalars of a rotation */
    SLOT_SECOND,
    SLOT_COSINE,
    SLOT_SINE,
    SLOT_RESULT,
    SLOT_COUNT
} Slot;

typedef enum {
    ROLE_READ,
    ROLE_TIMES_ALPHA, /* it is read unless alpha is 0 */
    ROLE_TIMES_BETA,
    ROLE_COPIED,
    ROLE_WRITTEN,
    ROLE_UPDATED,
    ROLE_ADDED_TO, /* it is written, and read unless beta is 0 */
    ROLE_SCALED,   /* it is written, and read unless alpha is 0 */
} Role;

typedef struct {
    const char *name; /* NULL if the routine has no such parameter */
    void *pointer;
    const NumberType *type;
    gboolean is_table; /* it points to a pointer for each item of the batch */
    gint64 stride;     /* or else they lie this far apart */
    const char *step_name;
    gint64 step; /* the leading dimension or the increment */

    /* Its shape, as it is stored. A vector has one row. */
    Role role;
    gboolean is_vector;
    gint64 rows, columns;
    OperandPart part;
    gint64 above, below;
    gboolean is_band_stored; /* each diagonal is a row */
    gboolean may_be_output;  /* the routine can work in place */

    gboolean is_on_host;
    double copy[5]; /* the bytes of a scalar on the host, as they were at the call */
} BlasArray;

typedef struct BlasCall BlasCall;
typedef struct BlasItem BlasItem;

typedef struct {
    const char *name;
    cudaDataType type;
    const char *stem; /* the BLAS's name for it, less the letter of the type */
    const char *parameters;
    void (*shape)(BlasCall *call);
    void (*compute)(BlasItem *item);
    gboolean is_wide; /* its sizes have 64 bits */
} BlasRoutine;

struct BlasCall {
    const BlasRoutine *routine;
    gint64 transa, transb, uplo, diag, side;
    gint64 m, n, k, kl, ku, batch;
    gint64 compute_type, algorithm; /* of the Ex routines */
    gboolean may_round_inputs;      /* for the tensor cores */
    gint64 epilogue;                /* these two are cublasLtMatmul's */
    gboolean is_output_by_rows;
    BlasArray arrays[SLOT_COUNT];

    /* From the shape. */
    double multiply_adds;
    gboolean checks_only_lda; /* NVIDIA's gemv returns success for other wrong arguments */
    gboolean checks_null, checks_in_place; /* it refuses these, so no kernel fails */
    gboolean has_result_anywhere; /* the result may be in device memory in either pointer mode */
    gboolean needs_increments;    /* they must not be 0 */
    int *info;                    /* on the host, to be set to 0; or NULL */
};

/* What a routine computes with. `data` is NULL for an array that alpha or beta makes unused. */
struct BlasItem {
    const BlasCall *call;
    const Work *work;
    OperationRun *run;
    Number alpha, beta;
    void *data[SLOT_COUNT];
    Operand operands[SLOT_COUNT];
};

typedef enum {
    KIND_CHOICE,
    KIND_SIZE,
    KIND_ARRAY,
    KIND_STEP,
    KIND_TABLE,
    KIND_STRIDE,
    KIND_TYPE,
    KIND_BATCH,
    KIND_OPTION,
} ParameterKind;

typedef struct {
    const char *name;
    ParameterKind kind;
    gsize place;         /* a Slot; or for a choice, a size or an option, its offset in BlasCall */
    const char *letters; /* of a choice: the BLAS's for each value */
} BlasParameter;

/* Gives the next one of a routine's `parameters`; NULL after the last. */
const BlasParameter *blas_next_parameter(const char **cursor);

static inline gint64 blas_value(const BlasCall *blas, const BlasParameter *parameter)
{
    return G_STRUCT_MEMBER(gint64, blas, parameter->place);
}

/* Gives the call its shape. A call that is refused gets an empty batch, since its status may be 0.
 */
LibraryStatus blas_check(Call *call, BlasCall *blas);

/* Fills `blas` from the arguments after the handle, and checks it. */
LibraryStatus blas_read_arguments(Call *call, const BlasRoutine *routine, va_list *arguments,
                                  BlasCall *blas);

/* Gives the scalars of an Ex routine their types, or refuses the combination. */
LibraryStatus blas_check_types(Call *call, BlasCall *blas);

/* Queues the call, and waits for it if it has a result on the host. */
LibraryStatus blas_queue(Call *call, const BlasHandle *handle, const BlasCall *given);

static inline gboolean role_writes(Role role)
{
    return role >= ROLE_WRITTEN;
}
