/* `export` writes what `run` would do as CUDA C++: a program, a library, or a PyTorch operator.
 *
 * The text grows in sections. Spelling an expression declares the variables that it needs, so
 * a section holds only what the launch uses, and each thing before its first use. Strings that
 * these functions give belong to the Export. */
#pragma once

#include "workspace/code/loaded-files.h"
#include "workspace/core/handler.h"

/* An array as the exported code has it. */
typedef struct {
    const Array *array;
    const char *host;     /* a vector; in a library, a parameter */
    const char *pointer;  /* to its first element */
    const char *bytes;    /* its size */
    const char *device;   /* NULL while no kernel gets it */
    const char *expected; /* NULL while it has no copy for the reference */
    const char *sides[ARRAY_MAX_RANK];
    gboolean writable; /* by a kernel */
} Buffer;

typedef enum {
    HELPER_CHECK,
    HELPER_RETURN_IF_FAILED,
    HELPER_FREE_AT_RETURN,
    HELPER_BYTES,
    HELPER_FETCH,
    HELPER_RANDOM_BITS,
    HELPER_RANDOM_INTEGER,
    HELPER_RANDOM_REAL,
    HELPER_RANDOM_NORMAL,
    HELPER_FIELD,
    HELPER_ANY_POINTER,
    HELPER_NUDGED,
    HELPER_WIDEN,
    HELPER_COMPARE,
    HELPER_SHOW,
    HELPER_ACCESSOR,
    HELPER_TENSOR_MAP,
    HELPER_CHECK_TENSOR,
    HELPER_CHECK_SHAPE,
    HELPER_COUNT,
} Helper;

typedef struct {
    Workspace *workspace;
    Scope scope;              /* the workspace's, with the constants of a kernel's file around it */
    gboolean is_library;      /* also an operator: its caller gives the arrays and numbers */
    gboolean is_operator;     /* its arrays are tensors, which are on the device already */
    const char *stream;       /* the name of an operator's stream */
    gboolean uses_warpgroups; /* see KernelSignature */
    GStringChunk *strings;
    GError *error; /* the first error; the work continues, but its text is discarded */

    GHashTable *words;     /* interned: each in the kernels' text, and each name given out */
    GHashTable *reserved;  /* interned: those that a local variable must not have */
    GHashTable *numbers;   /* a variable's name -> its name in the code */
    GHashTable *declaring; /* the names of the variables whose formulas are being spelled */
    GHashTable *types;     /* see cxx_named_types */
    GPtrArray *buffers;    /* Buffer */
    GPtrArray *parameters; /* of a library: Variable, its numbers */
    const char *helpers[HELPER_COUNT]; /* the name of each that is used */
    gboolean uses_type[ELEMENT_TYPE_COUNT];

    GString *kernels, *reference; /* outside the function */
    GString *data, *expected, *upload, *launches, *download, *report;
} Export;

/* names.c */
const char *export_text(Export *export, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds a line of the function's body. */
void export_line(GString *section, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A name for a new local variable, as near to `prefix` and `name` as is free. */
const char *export_local(Export *export, const char *prefix, const char *name);

/* A free name for something outside the function. */
const char *export_global(Export *export, const char *name);
void export_reserve(Export *export, const char *name);

/* Adds `call` inside the macro that checks its status. */
void export_checked(Export *export, GString *section, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* helpers.c */
const char *export_helper(Export *export, Helper helper);
void export_define_helpers(Export *export, GString *out);

/* expression.c */

/* The counter of a sum, and its name in the code. */
typedef struct CounterName {
    const char *name, *local;
    ElementType type;
    const struct CounterName *outer;
} CounterName;

/* Where an expression is used. The values of `i` and rand() depend on this. */
typedef struct {
    const char *name; /* of what gets the value */
    ElementType type;
    const Array *target; /* whose elements it makes; NULL for one value */
    gboolean on_device;  /* arrays are read there, since a kernel may have changed them */
    guint random_uses;
    gboolean used_subscript[ARRAY_MAX_RANK]; /* col, row and plane */
    const CounterName *counter;              /* the innermost; may be NULL */
} Context;

enum { BINDS_LOOSELY = 0, BINDS_AS_SUM = 9, BINDS_AS_PRODUCT = 10, BINDS_TIGHTLY = 11 };

/* A bool is held as an unsigned char, because std::vector<bool> packs its bits. */
const char *export_type(Export *export, ElementType type);
const char *export_literal(Export *export, Scalar value);

/* The result is in brackets unless its operator has at least the precedence `binding`. */
const char *export_expression(Export *export, Context *context, const Expr *expr, int binding);

/* As a value for the context's type, and as an integer. */
const char *export_value(Export *export, Context *context, const Expr *expr);
const char *export_integer(Export *export, Context *context, const Expr *expr, int binding);
const char *export_dim3(Export *export, Context *context, const Expr *expr);

/* How far into `array` the pointer `expr` is, as " + 4"; or "". */
const char *export_offset(Export *export, Context *context, const Expr *expr);

/* data.c */

/* The name of a number or a dim3. */
const char *export_number(Export *export, const Variable *variable);

/* Fills in `buffer`, and returns it. `origin` is as origin_of gives it, and may be NULL. */
Buffer *export_buffer(Export *export, const Array *array, const Expr *origin, Buffer *buffer);

/* The same for an array of the workspace, once. */
Buffer *export_array(Export *export, const Array *array);
Buffer *export_find_buffer(const Export *export, const Array *array);

/* The product of its sizes. */
const char *export_count(Export *export, const Buffer *buffer);

/* The name of its copy on the device. */
const char *export_on_device(Export *export, Buffer *buffer);

/* Declares the vector `name`, of the buffer's shape, and gives it the elements of `values`:
 * through `formula` (which may be NULL) if that makes them. Returns whether it used the formula. */
gboolean export_vector(Export *export, GString *section, const char *name, const Buffer *buffer,
                       const Array *values, const Expr *formula);

/* fields.c */

/* A vector with the field that `array` is a copy of, taken from the words in `vector`. */
const char *export_field(Export *export, const char *vector, const Array *array);
gboolean export_uses_structs(const Export *export, const Expr *expr);

/* launch-arguments.c */

/* Sets each variable of the file that has been assigned, or no longer has its first value. */
void export_symbols(Export *export, const LoadedFile *loaded);
void export_launch(Export *export, const LaunchSyntax *syntax, const KernelSignature *kernel,
                   gboolean overloaded);

/* comparison.c */

/* Copies back the arrays that a kernel may have written. */
void export_download(Export *export);

/* Adds the reference and the comparison to a program. Returns a note for the learner, or NULL. */
const char *export_comparison(Export *export);

/* files.c */

/* The headers, helpers and kernels; and the function's body, in its braces. */
void export_add_prelude(Export *export, GString *out);
void export_add_body(const Export *export, GString *out);

/* The whole text of each file. The caller frees it. */
char *export_program_text(Export *export, const char *name, const char *flags);
char *export_library_text(Export *export, const char *name, const char *flags);
char *export_header_text(Export *export, const char *name);

/* torch.c */

/* The text of the Python file, which the caller frees. *call shows how to call the operator. */
char *export_operator_text(Export *export, const char *name, const char *flags, const char **call);
