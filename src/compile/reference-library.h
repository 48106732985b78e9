/* The fields of a HostLibrary, shared by the code that loads one and the code that calls it. */
#pragma once

#include "compile/reference-prototypes.h"
#include "compile/reference.h"
#include "compile/unit.h"

typedef enum { HOST_C, HOST_CPP, HOST_CUDA } HostLanguage;

/* A C file is compiled when it is loaded. C++ is compiled for each call that has new types. */
struct HostLibrary {
    const Unit *unit;
    Unit *own_unit; /* the same, or NULL if a module owns it */
    HostLanguage language;
    GPtrArray *prototypes; /* Prototype: the functions of a C file */
    GHashTable *wrappers;  /* the text that was compiled -> Prototype */
    GPtrArray *names;      /* see host_library_functions; NULL until they are asked for */
};

/* The code to call, with a parameter for each of the arguments, if they fit the function. */
const Prototype *host_library_match(HostLibrary *library, const char *function,
                                    const HostArgument *arguments, guint n_arguments,
                                    GError **error);
