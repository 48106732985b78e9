/* The learner's C++, read as a compiler would: preprocessed, with its scopes, constants and types.
 *
 * It answers what the compiler's output leaves open. It does not read the toolkit's headers, and it
 * gives up on what it does not understand, so check an answer against the PTX where that can tell.
 * The stages are preprocess.c, declarations.c, and then evaluate.c and types.c on demand. */
#pragma once

#include "base/arena.h"
#include "base/convert.h"
#include "base/ctype.h"
#include "base/source.h"

typedef struct CxxSource CxxSource;

/* `flags` is NULL-terminated, or NULL. Only -D, -U and -I count. Counted by reference. */
CxxSource *cxx_source_new(const char *const *flags);
CxxSource *cxx_source_ref(CxxSource *source);
void cxx_source_unref(CxxSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CxxSource, cxx_source_unref)

/* Each is a whole option: "-I" and "dir" have become "-Idir". */
const char *const *cxx_source_flags(const CxxSource *source);

/* The main file first, then any that it may include. Nothing is read until the first question, and
 * no file may be added after that. */
void cxx_source_add_file(CxxSource *source, const char *name, const char *text);

/* A source of one file with no flags. */
CxxSource *cxx_source_of_text(const char *text);

/* A macro without parameters, or a constant or enumerator outside functions and classes. */
typedef struct {
    const char *name;
    gboolean is_known;
    Scalar value;
    /* If it is not known: its expression, with macros expanded, and any type that it is given. */
    const char *formula;
    gboolean has_type;
} CxxConstant;

/* CxxConstant for each, as they stand at the end of the source. The source owns the array. */
const GArray *cxx_constants(CxxSource *source);

/* Where a void function of that name is declared without __global__. Its line is 0 if none is. */
Place cxx_find_unmarked_kernel(CxxSource *source, const char *name);

typedef struct {
    const char *name; /* interned, with its namespaces */
    gboolean is_static;
    guint n_parameters;
    guint64 const_parameters; /* a bit for each that is const, or that points or refers to const */
} CxxFunction;

/* CxxFunction for each declaration of a function that host code can call, except `main`. */
GArray *cxx_host_functions(CxxSource *source);

/* One template parameter of a kernel. */
typedef struct {
    int parameter; /* the kernel's parameter whose argument has this type; -1 if there is none */
    gboolean has_default;
} CxxDeduction;

/* CxxDeduction for each, in order. It is empty if no such template is found. */
GArray *cxx_kernel_deductions(CxxSource *source, const char *name);

/* Whether the function that starts at that line declares this parameter __restrict__. */
gboolean cxx_parameter_is_restrict(CxxSource *source, Place function, const char *name);

typedef struct {
    char *qualified; /* "geometry::View" */
    gboolean open;   /* a struct that = {} can initialize, and whose fields any code may set */
} CxxNamedType;

/* A plain name, interned -> CxxNamedType, for each type that is defined outside a function. */
GHashTable *cxx_named_types(CxxSource *source);

/* The type of that name outside the functions; NULL if there is none, or its layout is unknown. */
const CType *cxx_type_named(CxxSource *source, const char *name, Arena *arena);

/* The same for a type of the toolkit's, such as float4. */
const CType *cxx_library_type(const char *name, Arena *arena);

/* A __shared__ variable, as the PTX describes it. */
typedef struct {
    const char *name;
    const char *function; /* that declares it, as in "scale<float, 4>"; NULL when not known */
    Place near;           /* a place that uses it */
    gsize bytes;          /* 0 for an extern array */
} CxxSharedVariable;

/* NULL unless a declaration accounts for those bytes. An extern array has the length 0. */
const CType *cxx_shared_type(CxxSource *source, CxxSharedVariable variable, Arena *arena);
