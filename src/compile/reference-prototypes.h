/* The functions of a compiled host reference, and its lines, from its debug information. */
#pragma once

#include "base/ctype.h"

typedef struct {
    char *name;
    char *spelling;      /* "const float *" */
    CTypeKind kind;      /* a number, a bool, a pointer or a struct; or else CTYPE_OPAQUE */
    gsize size;          /* of a struct */
    CTypeKind target;    /* of a pointer, past any array types; a struct is CTYPE_STRUCT */
    ElementType element; /* of the number, or of the number pointed to */
    gboolean read_only;  /* it points to const */
} HostParameter;

typedef struct {
    char *name;
    int line;
    GArray *parameters; /* HostParameter */
    gboolean is_variadic;
    gboolean needs_wrapper; /* it is static, takes a half or a struct, or returns a struct */
    GBytes *image;          /* the shared object that has it */
    const char *symbol;     /* its name there */
} Prototype;

Prototype *prototype_new(const char *name, GBytes *image);
void prototype_free(Prototype *prototype);

/* Prototype of each function that the shared object defines and that is not static, in the order of
 * their lines. */
GPtrArray *host_prototypes(GBytes *image);

/* NULL if it has no function of that name. */
Prototype *host_static_prototype(GBytes *image, const char *name);

typedef struct HostDebug HostDebug;

/* NULL when `library` is not an ELF file with debug information. */
HostDebug *host_debug_open(GBytes *library);
void host_debug_free(HostDebug *info);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HostDebug, host_debug_free)

/* The file of the instruction at `offset` in the library, or NULL. It lives as long as `info`. */
const char *host_debug_locate(HostDebug *info, guint64 offset, int *line, int *column);
