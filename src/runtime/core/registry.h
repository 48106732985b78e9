/* The kernels and variables that nvcc's generated code registers as the program starts. A file's
 * PTX is read when one of them is first used. */
#pragma once

#include "device/program-module.h"
#include "runtime/core/allocation.h"

Registry *registry_new(void);

/* One source file of the program, on one device. Those for all devices lie side by side. */
typedef struct {
    Runtime *runtime;
    Context *context;
    const char *text;
    PtxModule *ptx;       /* only the first device's has this and `optimised` */
    char *main_file;      /* as the PTX spells it */
    DeviceModule *code;   /* NULL until it is first used */
    GPtrArray *variables; /* the registry's own */
    Build *optimised;     /* NULL until it is asked for; see optimised.h */
    Build *for_checks;    /* the same, if BUILD_FOR_CHECKS is another build */
    gboolean is_being_estimated;
} ProgramModule;

typedef struct {
    ProgramModule *module;
    const char *symbol;
    const void *stub;
    const KernelSignature *signature;
    const char *name; /* short enough for a message; interned */
    KernelAuthor author;
    gboolean has_opted_in; /* see Launch */
    guint32 opted_in_bytes;
    Dim3 cluster; /* the size that cudaFuncSetAttribute has required, or all zero */
    gboolean allows_large_cluster;
    int cluster_policy;
} Kernel;

/* These record what nvcc's generated code registers. `managed` is where the host code keeps the
 * address of a __managed__ variable; any other variable has a `shadow` in the host code. */
ProgramModule *registry_add_module(Runtime *runtime, const void *fatbin);
void registry_add_kernel(ProgramModule *module, const void *stub, const char *symbol);
void registry_add_variable(ProgramModule *module, const char *symbol, const void *shadow,
                           void **managed);

/* As ptx_module_parse(), and tells the module what is known of the learner's source. */
PtxModule *registry_parse(Runtime *runtime, const char *text, const char *main_file,
                          GError **error);

/* The place of its file in RuntimeSettings.sources. The module must have been used. */
guint registry_source_index(const ProgramModule *module);

static inline ProgramModule *module_on_first_device(ProgramModule *module)
{
    return module - module->context->number;
}

/* The current device's, by the address of its stub in the host code; NULL if that is no kernel's.
 */
Kernel *registry_find_kernel(Runtime *runtime, const void *stub);

/* The current device's, by the address of its shadow in the host code; NULL if that is no
 * variable's. */
Allocation *registry_find_variable(Runtime *runtime, const void *shadow);

/* Adds the Allocation of each of the module's variables that the host can use: the __managed__
 * ones, and those that it has asked for. */
void registry_list_variables(const ProgramModule *module, GPtrArray *allocations);

/* Gives each of its other variables an Allocation too. */
void registry_make_variables(ProgramModule *module);

/* After the current device is reset, its variables start again. */
void registry_reset(Runtime *runtime);
