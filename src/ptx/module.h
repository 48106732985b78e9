/* A PTX module, as the higher layers see it: its kernels and variables, with their C++ types. */
#pragma once

#include "base/access.h"
#include "base/array.h"
#include "base/ctype.h"
#include "base/geometry.h"
#include "base/source.h"

typedef struct CxxSource CxxSource;
typedef struct PtxModule PtxModule;

/* What a kernel's source says about its clusters. */
typedef struct {
    Dim3 size;           /* from __cluster_dims__; all zero if it gives none */
    gboolean is_needed;  /* it cannot run without a size */
    guint32 most_blocks; /* from __launch_bounds__; 0 for any number */
} ClusterRule;

typedef struct {
    const char *symbol; /* in the PTX */
    const char *name;   /* in the source: "scale<float>", "Device::step" */
    Place place;
    const CField *parameters; /* offsets are into the launch's argument bytes */
    guint n_parameters;
    gsize parameter_bytes;
    gsize shared_bytes;  /* static shared memory, that of the functions it calls included */
    guint32 max_threads; /* from __launch_bounds__; 0 when it has none */
    ClusterRule cluster;
    gboolean syncs_grid;      /* it calls grid.sync() */
    gboolean uses_warpgroups; /* so it must be compiled for sm_90a */
    gboolean calls_runtime;   /* it launches kernels, or calls another function of the runtime */
} KernelSignature;

/* A __device__, __constant__ or __managed__ variable of the source. */
typedef struct {
    const char *symbol;
    const char *name; /* "Device::view" */
    MemorySpace space;
    const CType *type;
} ModuleVariable;

/* Reads a module's outline; a function's body is parsed when a launch first needs it. Names and
 * types come from the debug information of a -G build; without it, types are CTYPE_OPAQUE.
 * `main_file` is the learner's file as the compiler was given it. Counted by reference; all that
 * a module hands out lives as long as it does. */
PtxModule *ptx_module_parse(const char *text, const char *main_file, GError **error);
PtxModule *ptx_module_ref(PtxModule *module);
void ptx_module_unref(PtxModule *module);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtxModule, ptx_module_unref)

/* Sets the source that it was compiled from, which has information that the PTX lacks. It takes a
 * reference. */
void ptx_module_set_source(PtxModule *module, CxxSource *source);

/* Call these two before any other query of the module. The first chooses which files besides the
 * main one are the learner's, so that a mistake in one is reported there and not at its caller. */
void ptx_module_choose_own_files(PtxModule *module,
                                 gboolean (*is_own)(const char *file, void *data), void *data);

/* The compiler warned that `variable` is used at `place` before anything has set it. Even under -G
 * it may have put a constant there, and the PTX then shows nothing of the mistake. */
void ptx_module_note_unset_use(PtxModule *module, Place place, const char *variable);

/* KernelSignature, in the order of the text. */
const GPtrArray *ptx_module_kernels(PtxModule *module);

/* ModuleVariable. Those that the compiler made, or whose initial value holds an address, are left
 * out: each back end keeps its own. */
const GPtrArray *ptx_module_variables(PtxModule *module);

/* A new array that holds the variable's initial value. */
Array *ptx_module_instantiate(PtxModule *module, const ModuleVariable *variable, GError **error);
