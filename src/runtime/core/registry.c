#include "runtime/core/registry.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "cxx/source.h"
#include "runtime/core/optimised.h"
#include "runtime/core/site.h"
#include "runtime/fatbin.h"

enum { LONGEST_NAME = 60 };

typedef struct {
    ProgramModule *module;
    const char *symbol;
    void **managed; /* where the host code keeps its address; NULL unless it is __managed__ */
    Allocation *allocation;
} Variable;

struct Registry {
    GPtrArray *modules;
    GHashTable *kernels;   /* an array with one for each device, by the address of the stub */
    GHashTable *variables; /* likewise, by the address of the shadow */
};

Registry *registry_new(void)
{
    Registry *registry = g_new0(Registry, 1);
    registry->modules = g_ptr_array_new();
    registry->kernels = g_hash_table_new(NULL, NULL);
    registry->variables = g_hash_table_new(NULL, NULL);
    return registry;
}

/* The source files that the PTX names. */
static GStrv list_files(const char *text)
{
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    for (const char *at = text; (at = strstr(at, "\n.file")) != NULL;) {
        at += strcspn(at, "\"");
        at += *at != '\0';
        g_autofree char *quoted = g_strndup(at, strcspn(at, "\n"));
        char *end = strrchr(quoted, '"');
        if (end != NULL)
            *end = '\0';
        g_autofree char *path = g_strcompress(quoted);
        g_strv_builder_add(files, path);
    }
    return g_strv_builder_end(files);
}

/* The learner's source file among those that the PTX names. */
static char *find_main_file(Runtime *runtime, const char *text)
{
    g_auto(GStrv) files = list_files(text);
    for (char **path = files; *path != NULL; path++) {
        const char *source = site_find_source(runtime, *path);
        if (source == NULL)
            continue;
        g_autofree char *contents = source_store_text(runtime->texts, source);
        source_store_add(runtime->texts, *path, contents);
        return g_strdup(*path);
    }
    /* All of its kernels are in headers. Only a .cu file can have included those. */
    for (char **source = runtime->settings.sources; *source != NULL; source++)
        if (g_str_has_suffix(*source, ".cu"))
            return g_strdup(*source);
    return g_strdup(runtime->settings.sources[0]);
}

static void note_unset_uses(Runtime *runtime, PtxModule *ptx, const char *text)
{
    g_auto(GStrv) files = list_files(text);
    for (char **path = files; *path != NULL && *runtime->settings.unset_uses != NULL; path++) {
        g_autofree char *real = realpath(*path, NULL);
        for (char **use = runtime->settings.unset_uses; *use != NULL; use++) {
            g_auto(GStrv) parts = g_strsplit(*use, " ", 4);
            if (g_strcmp0(parts[3], real) == 0)
                ptx_module_note_unset_use(ptx,
                                          (Place){g_intern_string(*path),
                                                  (int)g_ascii_strtoll(parts[0], NULL, 10),
                                                  (int)g_ascii_strtoll(parts[1], NULL, 10)},
                                          parts[2]);
        }
    }
}

static gboolean is_learners(const char *file, void *runtime)
{
    return site_is_learners(runtime, file);
}

static CxxSource *read_source(Runtime *runtime, const char *main_file)
{
    CxxSource *source = cxx_source_new((const char *const *)runtime->settings.flags);
    g_autofree char *text = source_store_text(runtime->texts, main_file);
    cxx_source_add_file(source, main_file, text != NULL ? text : "");
    for (char **header = runtime->settings.headers; *header != NULL; header++) {
        g_autofree char *contents = source_store_text(runtime->texts, *header);
        cxx_source_add_file(source, *header, contents != NULL ? contents : "");
    }
    return source;
}

PtxModule *registry_parse(Runtime *runtime, const char *text, const char *main_file, GError **error)
{
    PtxModule *ptx = ptx_module_parse(text, main_file, error);
    if (ptx == NULL)
        return NULL;
    g_autoptr(CxxSource) source = read_source(runtime, main_file);
    ptx_module_set_source(ptx, source);
    ptx_module_choose_own_files(ptx, is_learners, runtime);
    note_unset_uses(runtime, ptx, text);
    return ptx;
}

static DeviceModule *load(ProgramModule *module)
{
    Runtime *runtime = module->runtime;
    if (module->code != NULL)
        return module->code;
    g_autoptr(GError) error = NULL;
    module->main_file = find_main_file(runtime, module->text);
    PtxModule **ptx = &module_on_first_device(module)->ptx;
    if (*ptx == NULL)
        *ptx = registry_parse(runtime, module->text, module->main_file, &error);
    if (*ptx == NULL)
        stop_unsupported(runtime, error_place(error), "%s", error->message);
    module->code =
        device_module_from_ptx(runtime->device, ptx_module_ref(*ptx), optimised_build_find, module);
    return module->code;
}

guint registry_source_index(const ProgramModule *module)
{
    char *const *sources = module->runtime->settings.sources;
    const char *source = site_find_source(module->runtime, module->main_file);
    guint index = 0;
    while (sources[index] != NULL && g_strcmp0(sources[index], source) != 0)
        index++;
    return index;
}

static const char *shorten(const char *name)
{
    if (strlen(name) <= LONGEST_NAME)
        return g_intern_string(name);
    g_autofree char *template = g_strndup(name, strcspn(name, "<"));
    const char *last = strrchr(template, ':');
    g_autofree char *brief = g_strconcat(last != NULL ? last + 1 : template,
                                         strchr(name, '<') != NULL ? "<...>" : "", NULL);
    return g_intern_string(brief);
}

/* By its outermost namespace, which a mangled name gives first: _ZN, the length, and the name. */
static KernelAuthor find_author(Runtime *runtime, const KernelSignature *signature)
{
    if (site_is_learners(runtime, signature->place.file))
        return AUTHOR_LEARNER;
    return g_str_has_prefix(signature->symbol, "_ZN6thrust") ? AUTHOR_THRUST
           : g_str_has_prefix(signature->symbol, "_ZN3cub")  ? AUTHOR_CUB
                                                             : AUTHOR_OTHER_LIBRARY;
}

Kernel *registry_find_kernel(Runtime *runtime, const void *stub)
{
    Kernel *kernel = g_hash_table_lookup(runtime->registry->kernels, stub);
    if (kernel == NULL)
        return NULL;
    kernel += context_current(runtime)->number;
    if (kernel->signature != NULL)
        return kernel;
    const GPtrArray *signatures = device_module_kernels(load(kernel->module));
    for (guint i = 0; i < signatures->len; i++)
        if (g_str_equal(((const KernelSignature *)signatures->pdata[i])->symbol, kernel->symbol))
            kernel->signature = signatures->pdata[i];
    if (kernel->signature == NULL)
        return NULL;
    kernel->author = find_author(runtime, kernel->signature);
    kernel->name = shorten(kernel->signature->name);
    return kernel;
}

static Allocation *instantiate(Runtime *runtime, Variable *variable)
{
    if (variable->allocation != NULL)
        return variable->allocation;
    g_autoptr(GError) error = NULL;
    Array *array = device_module_find_variable(load(variable->module), variable->symbol, &error);
    if (array == NULL)
        stop_unsupported(runtime, site_here(runtime), "%s", error->message);
    if (variable->managed != NULL) {
        if (!host_mapping_add(runtime, array, TRUE))
            stop_unsupported(runtime, site_here(runtime),
                             "the simulator has no room for more managed memory");
        *variable->managed = GSIZE_TO_POINTER(array->address);
    }
    variable->allocation = allocation_for_variable(
        runtime, array, variable->managed != NULL ? MEMORY_MANAGED : MEMORY_DEVICE);
    return variable->allocation;
}

Allocation *registry_find_variable(Runtime *runtime, const void *shadow)
{
    Variable *variable = g_hash_table_lookup(runtime->registry->variables, shadow);
    if (variable != NULL)
        return instantiate(runtime, variable + context_current(runtime)->number);
    Allocation *managed = allocation_near(runtime, GPOINTER_TO_SIZE(shadow));
    return managed != NULL && managed->is_variable && managed->kind == MEMORY_MANAGED ? managed
                                                                                      : NULL;
}

void registry_list_variables(const ProgramModule *module, GPtrArray *allocations)
{
    for (guint i = 0; i < module->variables->len; i++) {
        Variable *variable = module->variables->pdata[i];
        if (variable->managed != NULL || variable->allocation != NULL)
            g_ptr_array_add(allocations, instantiate(module->runtime, variable));
    }
}

void registry_make_variables(ProgramModule *module)
{
    for (guint i = 0; i < module->variables->len; i++) {
        Variable *variable = module->variables->pdata[i];
        if (variable->allocation == NULL &&
            device_module_find_variable(module->code, variable->symbol, NULL) != NULL)
            instantiate(module->runtime, variable);
    }
}

/* The host code has been given the addresses of managed variables, so those stay. */
void registry_reset(Runtime *runtime)
{
    for (guint m = 0; m < runtime->registry->modules->len; m++) {
        ProgramModule *module = (ProgramModule *)runtime->registry->modules->pdata[m] +
                                context_current(runtime)->number;
        for (guint i = 0; i < module->variables->len; i++) {
            Variable *variable = module->variables->pdata[i];
            if (variable->managed == NULL && variable->allocation != NULL)
                allocation_release(runtime, g_steal_pointer(&variable->allocation));
        }
        if (module->code != NULL)
            device_module_reset(module->code);
    }
}

ProgramModule *registry_add_module(Runtime *runtime, const void *fatbin)
{
    ProgramModule *modules = g_new(ProgramModule, runtime->settings.n_devices);
    for (guint i = 0; i < runtime->settings.n_devices; i++)
        modules[i] = (ProgramModule){runtime, &runtime->contexts[i], fatbin_ptx(fatbin),
                                     .variables = g_ptr_array_new()};
    g_ptr_array_add(runtime->registry->modules, modules);
    return modules;
}

void registry_add_kernel(ProgramModule *module, const void *stub, const char *symbol)
{
    Runtime *runtime = module->runtime;
    Kernel *kernels = g_new(Kernel, runtime->settings.n_devices);
    for (guint i = 0; i < runtime->settings.n_devices; i++)
        kernels[i] = (Kernel){module + i, symbol, stub};
    g_hash_table_insert(runtime->registry->kernels, (gpointer)stub, kernels);
}

/* Each device has its own copy of a variable, unless it is managed. */
void registry_add_variable(ProgramModule *module, const char *symbol, const void *shadow,
                           void **managed)
{
    Runtime *runtime = module->runtime;
    Variable *variables = g_new(Variable, runtime->settings.n_devices);
    for (guint i = 0; i < runtime->settings.n_devices; i++) {
        variables[i] = (Variable){module + i, symbol, managed};
        g_ptr_array_add(module[i].variables, managed != NULL ? variables : variables + i);
    }
    if (shadow != NULL)
        g_hash_table_insert(runtime->registry->variables, (gpointer)shadow, variables);
}
