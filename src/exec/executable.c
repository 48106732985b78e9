#include "exec/executable.h"

#include <string.h>
#include <unistd.h>

#include "base/busy.h"
#include "base/error.h"
#include "base/paths.h"
#include "compile/unit.h"
#include "config.h"
#include "exec/target.h"

static Unit *read_source(Executable *executable, const char *name, SourceStore *sources,
                         GError **error)
{
    Unit *unit =
        unit_read(name, NULL, (const char **)executable->flags.headers->pdata, sources, error);
    if (unit == NULL)
        return NULL;
    g_ptr_array_add(executable->units, unit);
    if (!g_regex_match_simple("\\.(cu|c|cc|cpp|cxx)$", name, G_REGEX_RAW | G_REGEX_CASELESS, 0)) {
        fail(error, ERROR_INPUT,
             "%s is not a source file: its name must end in .cu, .cpp, .cc, .cxx or .c. "
             "Do not list headers, and the program's own arguments go after --",
             name);
        return NULL;
    }
    /* The compiler would write it into the PTX as it stands, and then fail to read that. */
    if (strpbrk(unit_main(unit)->path, "\"\n") != NULL) {
        fail(error, ERROR_UNSUPPORTED,
             "nvcc cannot build %s, because its path has a double quote or a line break", name);
        return NULL;
    }
    return unit;
}

/* A file in `folder` that is named after a source. */
static char *name_output(const char *folder, const char *format, const char *source)
{
    g_autofree char *stem = g_path_get_basename(source);
    *strrchr(stem, '.') = '\0';
    g_autofree char *name = g_strdup_printf(format, stem[0] != '\0' ? stem : "program");
    return g_build_filename(folder, name, NULL);
}

/* A name from -o gets a folder of its own, so that it cannot be that of another file. */
static char *name_program(const Executable *executable, const char *source)
{
    if (executable->flags.program_name == NULL)
        return name_output(executable->folder, "%s", source);
    g_autofree char *folder = g_build_filename(executable->folder, "named", NULL);
    g_mkdir_with_parents(folder, 0700);
    return g_build_filename(folder, executable->flags.program_name, NULL);
}

/* Under the name that the linker looks for, and the one that the loader does. */
static gboolean provide_stand_in(const char *folder, GError **error)
{
    g_autofree char *library = paths_helper(REPLACEMENT_RUNTIME);
    g_autofree char *linked = g_build_filename(folder, REPLACEMENT_RUNTIME, NULL);
    g_autofree char *loaded = g_build_filename(folder, REPLACEMENT_RUNTIME "." CUDA_MAJOR, NULL);
    if (!g_file_test(library, G_FILE_TEST_EXISTS))
        return fail(error, ERROR_UNSUPPORTED, "a part of cudalearn is missing: %s", library);
    return (symlink(library, linked) == 0 && symlink(library, loaded) == 0) ||
           fail(error, ERROR_UNSUPPORTED, "cannot make a link in %s", folder);
}

static gboolean make_file(Executable *executable, const Target *target, const char *path,
                          Sink *progress, GError **error)
{
    g_autoptr(GBytes) made = target_make(target, progress, error);
    static const char reader[] = "cudaEventElapsedTime";
    executable->reads_times |=
        made != NULL && memmem(g_bytes_get_data(made, NULL), g_bytes_get_size(made), reader,
                               strlen(reader)) != NULL;
    return made != NULL && target_write_file(path, g_bytes_get_data(made, NULL),
                                             (gssize)g_bytes_get_size(made), error);
}

static gboolean make_all(Executable *executable, const Recipe *recipe, Sink *progress,
                         GError **error)
{
    g_autoptr(GPtrArray) units = g_ptr_array_new();
    for (const char *const *file = recipe->files; *file != NULL; file++) {
        Unit *unit = read_source(executable, *file, recipe->sources, error);
        if (unit == NULL)
            return FALSE;
        g_ptr_array_add(units, unit);
    }
    executable->n_own_units = units->len;
    executable->path = name_program(executable, recipe->files[0]);
    Target target = {TARGET_PROGRAM,     recipe->gpu, &executable->flags,
                     executable->folder, units,       executable->unset_uses};
    target.harness = recipe->harness;
    if (!make_file(executable, &target, executable->path, progress, error))
        return FALSE;
    target.harness = NULL;

    /* The simulator's build has no machine code, so the resources come from another. */
    target.kind = TARGET_DEVICE_CODE;
    if (executable->flags.shows_resources && recipe->gpu == NULL)
        target_show_resources(&target, progress);

    target.kind = TARGET_LIBRARY;
    for (const char *const *file = recipe->libraries; file != NULL && *file != NULL; file++) {
        g_ptr_array_set_size(units, 1);
        units->pdata[0] = read_source(executable, *file, recipe->sources, error);
        if (units->pdata[0] == NULL)
            return FALSE;
        g_autofree char *path = name_output(executable->folder, "lib%s.so", *file);
        if (!make_file(executable, &target, path, progress, error))
            return FALSE;
    }
    return TRUE;
}

Executable *executable_build(const Recipe *recipe, Sink *progress, GError **error)
{
    BUSY busy = busy_begin("building the program");
    g_autoptr(Executable) executable = g_atomic_rc_box_new(Executable);
    *executable = (Executable){.on_gpu = recipe->gpu != NULL,
                               .unset_uses = g_ptr_array_new_with_free_func(g_free),
                               .units = g_ptr_array_new_with_free_func((GDestroyNotify)unit_free)};
    if (recipe->harness != NULL)
        executable->harness =
            (Harness){g_strdup(recipe->harness->before), g_strdup(recipe->harness->after)};
    if (!nvcc_flags_parse(&executable->flags, recipe->flags, executable->on_gpu, error) ||
        (executable->folder = target_folder_new(error)) == NULL ||
        (!executable->on_gpu && !provide_stand_in(executable->folder, error)) ||
        !make_all(executable, recipe, progress, error))
        return NULL;
    g_ptr_array_add(executable->unset_uses, NULL);
    return g_steal_pointer(&executable);
}

GBytes *executable_build_device_code(const Executable *executable, guint source,
                                     gboolean for_checks, GError **error)
{
    g_autoptr(GPtrArray) units = g_ptr_array_new();
    gboolean is_joined = executable->flags.separate && source < executable->n_own_units;
    for (guint i = 0; i < executable->units->len; i++) {
        Unit *unit = executable->units->pdata[i];
        if (i == source || (is_joined && i < executable->n_own_units &&
                            path_has_ending(unit_main(unit)->name, ".cu")))
            g_ptr_array_add(units, unit);
    }
    /* Not the executable's folder, in which the running program can write. */
    g_autoptr(Scratch) folder = target_folder_new(error);
    /* The call may be all that instantiates a template's kernels. */
    gboolean has_harness =
        executable->harness.before != NULL && units->pdata[0] == executable->units->pdata[0];
    Target target = {TARGET_DEVICE_CODE,
                     NULL,
                     &executable->flags,
                     folder,
                     units,
                     .harness = has_harness ? &executable->harness : NULL,
                     .is_for_checks = for_checks};
    return folder != NULL ? target_make(&target, NULL, error) : NULL;
}

static void executable_clear(gpointer data)
{
    Executable *executable = data;
    g_clear_pointer(&executable->folder, scratch_free);
    g_free(executable->path);
    nvcc_flags_clear(&executable->flags);
    g_ptr_array_unref(executable->units);
    g_ptr_array_unref(executable->unset_uses);
    g_free(executable->harness.before);
    g_free(executable->harness.after);
}

Executable *executable_ref(const Executable *executable)
{
    return g_atomic_rc_box_acquire((Executable *)executable);
}

void executable_free(Executable *executable)
{
    g_atomic_rc_box_release_full(executable, executable_clear);
}
