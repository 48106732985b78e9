/* A function that makes one call of a reference, for the calls that libffi cannot make itself.
 *
 * The wrapper takes each array as a `void *` and each number as 64 bits. The compiler does the
 * rest: it chooses among overloads, instantiates templates, and passes structs by value. */
#pragma once

#include "compile/reference-prototypes.h"
#include "compile/reference.h"
#include "compile/unit.h"

#define WRAPPER_NAME "cudalearn_reference"

/* The whole text to compile, for a function of a C++ or CUDA file. */
char *wrapper_for_cpp(const Unit *unit, gboolean is_cuda, const char *function,
                      const HostArgument *arguments, guint n_arguments);

/* The same for a C function, which may be static or take structs. */
char *wrapper_for_c(const Unit *unit, const Prototype *prototype, const HostArgument *arguments,
                    guint n_arguments);

/* The wrapper's parameter for that argument. */
HostParameter wrapper_parameter(const HostArgument *argument, gboolean is_read_only);

/* Whether a struct that is passed by value ends at this argument, or it is a whole argument itself.
 * *depth starts at 0, and keeps the number of open braces. */
gboolean ends_parameter(const HostArgument *argument, guint *depth);
