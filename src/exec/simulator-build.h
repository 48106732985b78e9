/* What nvcc is told in order to build a program for the simulator. */
#pragma once

#include <glib.h>

/* These add strings to the command. The first keeps the -G PTX as plain text, and links the
 * program with the replacement library. */
void simulator_add_options(GPtrArray *command);

/* This has the host code report its loads and stores; see runtime/host/hooks.c. */
void simulator_add_hooks(GPtrArray *command);

/* It saves two useless calls in each function, but only gcc 11 and later know it. */
#define FEWER_HOOKS_PARAMETER "tsan-instrument-func-entry-exit"

/* A header to include before each .cu file, which tells the runtime of a floating-point value that
 * is given to a memset. It overloads those functions, so a program that passes one to a template
 * compiles only without it. */
extern const char simulator_prelude[];

/* With -rdc=true, nvcc's generated code registers its kernels through a function that the device
 * linker would make. This text replaces crt/host_runtime.h, and defines that function. */
extern const char simulator_registration[];
