/* A call of a library, such as cuBLAS, as work in a stream. The host computes its results, and its
 * reads and writes are checked as those of a kernel are, when it runs. */
#pragma once

#include "runtime/core/operand.h"
#include "runtime/core/queue.h"

/* The units of a GPU that would do the arithmetic. */
typedef enum {
    UNITS_FP32,
    UNITS_FP64,
    UNITS_TENSOR_FP64,
    UNITS_TENSOR_TF32,
    UNITS_TENSOR_FP16
} ArithmeticUnits;

typedef struct Operation Operation;
typedef struct OperationRun OperationRun;

struct Operation {
    Work work;

    /* A graph runs an operation many times, so this must not change it. */
    void (*compute)(const Operation *operation, OperationRun *run);

    double flops;
    ArithmeticUnits units;

    /* The bytes that decide its results, apart from its operands. With none, it is never skipped.
     */
    const void *arguments;
    gsize argument_bytes;
};

/* `size` is that of a struct that starts with an Operation. */
void *operation_new(Call *call, Stream *stream, gsize size,
                    void (*compute)(const Operation *operation, OperationRun *run));

/* Says before it is queued what it may use. If that cannot be known, set `work.may_use_any`. */
void operation_declare(Operation *operation, const Operand *operand);

/* Takes the operation, and gives its serial. `summary` is for the timeline. */
guint64 operation_queue(Call *call, Operation *operation, const char *summary);

/* The rest is for `compute`. */

/* Checks the operand, and gives the memory to compute with; an operand that is not all inside its
 * allocation gets a padded copy. NULL if the operation has failed, which includes the device. */
void *operation_open(OperationRun *run, const Operand *operand);

/* Whether the outputs hold the results already, from an earlier operation. Then `compute` must
 * still open its operands, for the checks, but must leave them as they are. */
gboolean operation_is_repeat(const OperationRun *run);

/* The operands that are open have been read and written. The end of `compute` implies this. */
void operation_close_all(OperationRun *run);

/* For two open operands of one run each, or with runs of one element: the elements of `to` count as
 * written only where those of `from` do. With `reversed`, the first goes to the last. */
void operation_copy_written(OperationRun *run, const Operand *to, const Operand *from,
                            gboolean reversed);

/* Reports a race if the two open operands share an element. */
void operation_check_overlap(OperationRun *run, const Operand *output, const Operand *other,
                             FindingCause cause);
