/* Turns expressions into the bytes of C++ values, and checks them against their types. */
#pragma once

#include "workspace/core/handler.h"

typedef struct {
    const CType *type;
    const Expr *expr;
} StoredValue;

/* Where values of C++ types are stored: a launch's argument bytes, or a module's variable. */
typedef struct {
    const Scope *scope;
    Array *bytes;
    GPtrArray *passed; /* gets each Array that a stored pointer points to, once; may be NULL */
    GHashTable *given; /* gets the innermost StoredValue for each offset; may be NULL */
} ValueStore;

gboolean store_value(const ValueStore *store, const CField *field, const Expr *expr,
                     GError **error);

/* Copies as cudaMemcpyToSymbol does: a shorter array fills the start. `expr` named the array. */
gboolean store_copy(const ValueStore *store, const CField *field, const Array *array,
                    const Expr *expr, GError **error);

/* {1, 2}, or a call that reads like a constructor's: make_float2(1, 2), dim3(1, 2), View{a, 5}. */
gboolean is_aggregate(const CType *type, const Expr *expr);

/* Whether `expr` is one of the learner's structs: `view` or `points[3]`. */
gboolean is_one_struct(const Scope *scope, const Expr *expr);

/* Such a struct as a flat list of its fields, for host code. Any other expression is copied. */
Expr *expand_struct(const Scope *scope, const Expr *expr, GError **error);

/* The kernel's argument bytes. */
Array *bind_arguments(const Scope *scope, const KernelSignature *kernel, const LaunchSyntax *launch,
                      GPtrArray *passed, GError **error);

/* The type of an array's elements, however many axes it has. Any other type is returned as it is.
 */
const CType *innermost_type(const CType *type);
gboolean type_holds_pointer(const CType *type);

/* Such as "add(const float *a, int n)". The caller frees it. */
char *describe_kernel(const KernelSignature *kernel);
