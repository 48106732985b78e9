/* What a .cu file declares, read without compiling it: its kernel templates and its host code.
 *
 * NVRTC rejects host code, so that is replaced by spaces, which keeps lines and columns. Macros are
 * not expanded. Anything that may be device code stays, as an ambiguous declaration for the
 * compiler to decide. So a wrong guess gives a compile error, and nvcc then gets the original
 * file. */
#pragma once

#include "compile/unit.h"
#include "cxx/tokens.h"

/* A declaration that host code or device code may need: a constant, a type, a `using`, or a method
 * without __device__. */
typedef struct {
    guint file;
    gsize start, end;
} AmbiguousDeclaration;

/* A host function or host variable. */
typedef struct {
    guint file;
    gsize after; /* the end of the token before it */
    gsize start, end;
} HostDeclaration;

/* Anything that is declared outside a function. */
typedef struct {
    guint file;
    gsize start, end;
    CxxToken name; /* of a function; its length is 0 if it is not known */
    gboolean is_function, is_member;
    gboolean is_device_only; /* a kernel, or marked for the device but not for the host */
} OutlineDeclaration;

typedef struct {
    GArray *declarations;           /* OutlineDeclaration; a class comes after its members */
    GArray *ambiguous_declarations; /* AmbiguousDeclaration; a class comes after its methods */
    char **templates;               /* "scale", "Device::fill" */
    GPtrArray *device_texts;    /* for each of the unit's files, its text without the host code */
    GArray *host_code;          /* HostDeclaration: what was blanked, in the order of the text */
    gboolean has_host_includes; /* an #include of a host header was blanked too */
    gboolean uses_pytorch;      /* see pytorch.h */
    GString *device_includes;   /* the toolkit's headers that it includes, such as cuda_fp16.h */
} Outline;

Outline *outline_read(const Unit *unit);
void outline_free(Outline *outline);

/* Turns the code between two offsets into spaces. Directives stay, since later device code may need
 * the macros that they define. */
void outline_blank(char *text, gsize start, gsize end);
