#include "exec/target.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/child.h"
#include "base/paths.h"
#include "base/quota.h"
#include "compile/cache.h"
#include "compile/compiler.h"
#include "compile/confinement.h"
#include "compile/diagnostics.h"
#include "compile/toolkit.h"
#include "compile/unit-text.h"
#include "exec/curand-header.h"
#include "exec/dependencies.h"
#include "exec/failure.h"
#include "exec/missing-calls.h"
#include "exec/simulator-build.h"

/* A program with Thrust takes nvcc many times as long as a file of kernels takes NVRTC. */
enum { PATIENCE = 5 };

Scratch *target_folder_new(GError **error)
{
    g_autoptr(Scratch) folder = scratch_new(error);
    if (folder == NULL || strpbrk(folder, NVCC_UNSAFE_IN_PATH " ':;&|<>()*?[]=") == NULL)
        return g_steal_pointer(&folder);
    g_autofree char *plain = g_strdup("/tmp/cudalearn-XXXXXX");
    if (g_mkdtemp(plain) == NULL) {
        fail(
            error, ERROR_UNSUPPORTED,
            "nvcc cannot work in %s; set TMPDIR to a folder with no special characters in its name",
            folder);
        return NULL;
    }
    return g_steal_pointer(&plain);
}

static void add(GPtrArray *command, const char *words)
{
    g_auto(GStrv) split = g_strsplit(words, " ", -1);
    for (char **word = split; *word != NULL; word++)
        g_ptr_array_add(command, g_strdup(*word));
}

static gboolean includes(const GPtrArray *units, const char *header)
{
    for (guint u = 0; u < units->len; u++) {
        const GPtrArray *files = ((const Unit *)units->pdata[u])->files;
        for (guint f = 0; f < files->len; f++) {
            const GArray *list = ((const UnitFile *)files->pdata[f])->includes;
            for (guint i = 0; i < list->len; i++)
                if (g_str_equal(g_array_index(list, Include, i).name, header))
                    return TRUE;
        }
    }
    return FALSE;
}

/* A program cannot have two sanitizers. */
static gboolean has_sanitizer(const NvccFlags *flags)
{
    for (guint i = 0; i < flags->passed->len; i++)
        if (strstr(flags->passed->pdata[i], "-fsanitize=") != NULL)
            return TRUE;
    return FALSE;
}

static gboolean is_simulated(const Target *target)
{
    return target->gpu == NULL && target->kind != TARGET_DEVICE_CODE;
}

static gboolean has_curand_header(const Target *target)
{
    g_autofree char *nvidias = g_build_filename(toolkit_find(NULL)->include, CURAND_HEADER, NULL);
    return (is_simulated(target) || target->is_for_checks) &&
           includes(target->units, CURAND_HEADER) && g_file_test(nvidias, G_FILE_TEST_EXISTS);
}

/* The system may not know where the toolkit keeps libraries such as cuBLAS. */
static void add_library_folder(GPtrArray *command)
{
    g_autofree char *folder = g_path_get_dirname(toolkit_find(NULL)->nvrtc);
    if (strpbrk(folder, NVCC_UNSAFE_IN_PATH " ':;&|<>()*?[]=") == NULL)
        g_ptr_array_add(command, g_strconcat("-Xlinker=--enable-new-dtags,-rpath,", folder, NULL));
}

/* All of the command that does not name a temporary file or a source. */
static GPtrArray *start_command(const Target *target, const char *nvcc)
{
    const DeviceProperties *gpu = target->gpu;
    GPtrArray *command = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(command, g_strdup(nvcc));
    if (gpu != NULL && gpu->major == 9 && gpu->minor == 0)
        add(command, "-arch=compute_90a -code=sm_90a");
    else if (gpu != NULL)
        g_ptr_array_add(command, g_strdup_printf("-arch=sm_%d%d", gpu->major, gpu->minor));
    else if (target->kind == TARGET_DEVICE_CODE)
        add(command, "-fatbin -arch=compute_90a -code=sm_90a,compute_90a -lineinfo "
                     "-Xfatbin=-compress=false -w");
    else
        simulator_add_options(command);
    if (is_simulated(target) && !has_sanitizer(target->flags))
        simulator_add_hooks(command);
    if (gpu != NULL)
        add_library_folder(command);
    if (target->kind == TARGET_LIBRARY)
        add(command, "-shared -Xcompiler=-fPIC");
    /* Several of the files may have a main, and none of those runs. */
    if (target->harness != NULL && target->kind == TARGET_PROGRAM)
        add(command, "-Xlinker=--wrap=main,--allow-multiple-definition");
    if (includes(target->units, "omp.h"))
        add(command, "-Xcompiler=-fopenmp");
    if (includes(target->units, "dlfcn.h"))
        add(command, "-ldl");
    for (guint i = 0; i < target->flags->passed->len; i++)
        g_ptr_array_add(command, g_strdup(target->flags->passed->pdata[i]));
    for (guint i = 0; !is_simulated(target) && i < target->flags->optimised->len; i++)
        g_ptr_array_add(command, g_strdup(target->flags->optimised->pdata[i]));
    return command;
}

static GChecksum *make_key(const Target *target, const char *nvcc, const GPtrArray *flags)
{
    g_autoptr(GPtrArray) command = start_command(target, nvcc);
    GChecksum *key = cache_key_new();
    confinement_mark_key(key);
    cache_key_add_version(key, nvcc);
    cache_key_add(key, simulator_prelude);
    cache_key_add(key, has_curand_header(target) ? curand_header_code : NULL);
    if (target->harness != NULL) {
        cache_key_add(key, target->harness->before);
        cache_key_add(key, target->harness->after);
    }
    dependencies_mark_key(key, flags);
    for (guint i = 0; i < flags->len; i++)
        cache_key_add(key, flags->pdata[i]);
    cache_key_add(key, target->flags->separate ? "separate" : "whole");
    for (guint i = 1; i < command->len; i++)
        cache_key_add(key, command->pdata[i]);
    for (guint i = 0; i < target->units->len; i++) {
        const Unit *unit = target->units->pdata[i];
        g_autoptr(GChecksum) own = unit_key(unit);
        cache_key_add(key, g_checksum_get_string(own));
        /* The debug information holds the folder where relative names start. */
        for (guint f = 0; f < unit->files->len; f++)
            cache_key_add(key, ((const UnitFile *)unit->files->pdata[f])->path);
    }
    return key;
}

gboolean target_write_file(const char *path, const char *data, gssize bytes, GError **error)
{
    g_autoptr(GError) cause = NULL;
    return g_file_set_contents_full(path, data, bytes, G_FILE_SET_CONTENTS_NONE, 0700, &cause) ||
           fail(error, ERROR_UNSUPPORTED, "%s", cause->message);
}

/* Takes `name`, and gives the path of the new file in the target's folder; NULL on failure. */
static char *write_own(const Target *target, char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(target->folder, name, NULL);
    g_free(name);
    return target_write_file(path, text, -1, error) ? g_steal_pointer(&path) : NULL;
}

/* As gcc reads a word from a file of options. */
static void append_option(GString *options, const char *flag, const char *value)
{
    g_string_append(options, flag);
    for (const char *c = value; *c != '\0'; c++)
        g_string_append_printf(options, g_ascii_isalnum(*c) ? "%c" : "\\%c", *c);
    g_string_append_c(options, '\n');
}

/* A program's optimised code is built when it is needed, and the file may have changed by then. */
static gboolean needs_copy(const Target *target, guint number)
{
    const Unit *unit = target->units->pdata[number];
    if ((number == 0 && target->harness != NULL) ||
        (target->kind == TARGET_DEVICE_CODE && unit_is_stale(unit)))
        return TRUE;
    const char *path = unit_main(unit)->path;
    return unit_needs_copy(unit) || strpbrk(path, NVCC_UNSAFE_IN_PATH) != NULL ||
           strpbrk(strrchr(path, '.'), G_CSET_A_2_Z) != NULL;
}

/* The path of a copy that nvcc will take. It keeps the file's name and the headers beside it. */
static char *write_copy(const Target *target, guint number, GString *options, GError **error)
{
    const UnitFile *file = unit_main(target->units->pdata[number]);
    g_autofree char *beside = g_path_get_dirname(file->name);
    g_autofree char *own = unit_text(target->units->pdata[number]);
    g_autofree char *text =
        number == 0 && target->harness != NULL
            ? g_strconcat(target->harness->before, own, target->harness->after, NULL)
            : g_strdup(own);
    g_autofree char *ending = g_ascii_strdown(strrchr(file->name, '.'), -1);
    append_option(options, "-iquote", beside);
    return write_own(target, g_strdup_printf("copy-%u%s", number, ending), text, error);
}

/* The simulator does not link PTX, so for -rdc=true the .cu files are compiled as one. */
static gboolean add_sources(const Target *target, GPtrArray *command, GString *options,
                            GError **error)
{
    g_autoptr(GString) joined = g_string_new(NULL);
    for (guint i = 0; i < target->units->len; i++) {
        const UnitFile *file = unit_main(target->units->pdata[i]);
        g_autofree char *copy = NULL;
        if (needs_copy(target, i) && (copy = write_copy(target, i, options, error)) == NULL)
            return FALSE;
        if (target->flags->separate && target->gpu == NULL && target->units->len > 1 &&
            path_has_ending(file->name, ".cu"))
            g_string_append_printf(joined, "#include \"%s\"\n", copy != NULL ? copy : file->path);
        else if (copy != NULL)
            g_ptr_array_add(command, g_steal_pointer(&copy));
        else
            g_ptr_array_add(command, g_strdup(file->name[0] == '-' ? file->path : file->name));
    }
    if (joined->len == 0)
        return TRUE;
    char *path = g_build_filename(target->folder, "joined.cu", NULL);
    g_ptr_array_add(command, path);
    return target_write_file(path, joined->str, -1, error);
}

/* nvcc hands its arguments to a shell, so the paths that a shell would act on go to gcc in a file.
 */
static gboolean add_inputs(const Target *target, GPtrArray *command, gboolean with_extras,
                           GError **error)
{
    g_autoptr(GString) options = g_string_new(NULL);
    for (guint i = 0; i < target->flags->unsafe->len; i++)
        append_option(options, "", target->flags->unsafe->pdata[i]);
    if (!add_sources(target, command, options, error))
        return FALSE;
    if (has_curand_header(target)) {
        g_autofree char *text = curand_header_text();
        g_autofree char *header = write_own(target, g_strdup(CURAND_HEADER), text, error);
        if (header == NULL)
            return FALSE;
        g_ptr_array_insert(command, 1, g_strconcat("-I", target->folder, NULL));
    }
    if (with_extras) {
        g_autofree char *prelude =
            write_own(target, g_strdup("prelude.h"), simulator_prelude, error);
        if (prelude == NULL)
            return FALSE;
        g_ptr_array_add(command, g_strconcat("--pre-include=", prelude, NULL));
        add(command, "-Xcompiler=--param=" FEWER_HOOKS_PARAMETER "=0");
    }
    if (options->len == 0)
        return TRUE;
    g_autofree char *path = write_own(target, g_strdup("options"), options->str, error);
    g_ptr_array_add(command, g_strconcat("-Xcompiler=@", path, NULL));
    return path != NULL;
}

static gboolean make_relocatable(const Target *target, GPtrArray *command, GError **error)
{
    add(command, "-rdc=true");
    if (!is_simulated(target))
        return TRUE;
    g_autofree char *folder = g_build_filename(target->folder, "crt", NULL);
    g_mkdir(folder, 0700);
    g_autofree char *header =
        write_own(target, g_strdup("crt/host_runtime.h"), simulator_registration, error);
    g_ptr_array_add(command, g_strconcat("-Xcompiler=-iquote,", target->folder, NULL));
    return header != NULL;
}

typedef struct {
    gboolean with_extras, is_relocatable;
} BuildMode;

static gboolean run_nvcc(const Target *target, const char *compiler, const char *output,
                         BuildMode mode, GString *log, GError **error)
{
    g_autoptr(GPtrArray) command = start_command(target, compiler);
    if ((mode.is_relocatable && !make_relocatable(target, command, error)) ||
        !add_inputs(target, command, mode.with_extras, error))
        return FALSE;
    if (target->more_source != NULL)
        g_ptr_array_add(command, g_strdup(target->more_source));
    dependencies_request(command, target->folder);
    g_ptr_array_add(command, g_strconcat("-L", target->folder, NULL));
    g_ptr_array_add(command, g_strconcat("--output-file=", output, NULL));
    g_ptr_array_add(command, NULL);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
    environment = g_environ_setenv(environment, "TMPDIR", target->folder, TRUE);
    g_autoptr(Child) nvcc = confinement_start((const char **)command->pdata,
                                              ((const Unit *)target->units->pdata[0])->folder,
                                              environment, target->units, target->folder, error);
    if (nvcc == NULL)
        return FALSE;
    process_limit_memory(nvcc->pid, COMPILER_MEMORY_BYTES);
    channel_allow(&nvcc->channel, PATIENCE * quota_compile_seconds());
    g_autoptr(GError) cause = NULL;
    if (child_wait(nvcc, log, &cause))
        return confinement_audit(nvcc, target->units, target->folder, log, error) &&
               (nvcc->status == 0 ||
                build_fail(target->units, log->str, target->gpu != NULL, error));
    if (g_error_matches(cause, CHANNEL_ERROR, CHANNEL_TIMED_OUT))
        return fail(error, ERROR_INPUT, "building the program took more than %g seconds",
                    PATIENCE * quota_compile_seconds());
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
}

static void show_warnings(const Target *target, const char *log, Sink *progress)
{
    g_autoptr(GHashTable) shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint u = 0; u < target->units->len; u++) {
        g_autoptr(GPtrArray) diagnostics = diagnostics_parse(target->units->pdata[u], log);
        for (guint i = 0; i < diagnostics->len; i++) {
            const Diagnostic *each = diagnostics->pdata[i];
            if (each->place.file != NULL &&
                g_hash_table_add(shown,
                                 g_strdup_printf("%s:%d", each->place.file, each->place.line)))
                emit_warning(progress, &(ProblemEvent){each->place, each->message});
        }
    }
}

/* The assembler's own lines, as nvcc prints them. */
static void show_resources(const Target *target, const char *log, Sink *progress)
{
    if (!target->flags->shows_resources)
        return;
    g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
    for (char **line = lines; *line != NULL; line++)
        if (g_str_has_prefix(*line, "ptxas info") || strstr(*line, " bytes stack frame, ") != NULL)
            sink_note(progress, "%s", *line);
}

static void list_unset_uses(const Target *target, const char *log)
{
    for (guint u = 0; target->unset_uses != NULL && u < target->units->len; u++) {
        g_autoptr(GPtrArray) diagnostics = diagnostics_parse(target->units->pdata[u], log);
        for (guint i = 0; i < diagnostics->len; i++) {
            const Diagnostic *each = diagnostics->pdata[i];
            g_autofree char *variable = diagnostic_unset_variable(each);
            g_autofree char *real =
                each->place.file != NULL ? realpath(each->place.file, NULL) : NULL;
            if (variable != NULL && real != NULL)
                g_ptr_array_add(target->unset_uses,
                                g_strdup_printf("%d %d %s %s", each->place.line, each->place.column,
                                                variable, real));
        }
    }
}

static void store(const Target *target, GChecksum *key, GBytes *made, const char *log,
                  const GPtrArray *flags, gint64 began)
{
    GVariant *read = dependencies_collect(target->folder, target->units, flags,
                                          target->kind != TARGET_DEVICE_CODE, began);
    if (read == NULL)
        return;
    g_autoptr(GVariant) entry = g_variant_ref_sink(g_variant_new(
        "(*^ay*)", read, log, g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, made, TRUE)));
    for (guint i = 0; i < target->units->len; i++)
        if (unit_is_stale(target->units->pdata[i]))
            return;
    cache_store(key, entry);
}

static GBytes *fetch(const Target *target, GChecksum *key, const GPtrArray *flags, Sink *progress)
{
    g_autoptr(GVariant) entry = cache_fetch(key, "((aays)ayay)");
    if (entry == NULL)
        return NULL;
    g_autoptr(GVariant) read = NULL, made = NULL;
    const char *log;
    g_variant_get(entry, "(*^&ay*)", &read, &log, &made);
    if (!dependencies_hold(read, flags))
        return NULL;
    show_resources(target, log, progress);
    list_unset_uses(target, log);
    return g_variant_get_data_as_bytes(made);
}

/* The program names calls that the simulator lacks, so it is built again with their refusals. */
static void build_with_refusals(const Target *target, const char *nvcc, const char *output,
                                BuildMode mode, GString *log, GError **error)
{
    g_autofree char *text = missing_calls_define(log->str);
    if (text == NULL)
        return;
    g_clear_error(error);
    g_autofree char *path = write_own(target, g_strdup("missing-calls.c"), text, error);
    if (path == NULL)
        return;
    Target again = *target;
    again.more_source = path;
    run_nvcc(&again, nvcc, output, mode, g_string_truncate(log, 0), error);
    g_autofree char *runtime = paths_helper(REPLACEMENT_RUNTIME);
    dependencies_add_linked(target->folder, runtime);
}

/* If the extras may be what the compiler refuses, it tries again without them. Only kernels that
 * call the runtime get nvcc's own -rdc=true, which leaves unknown functions unreported. */
static GBytes *build(const Target *target, const char *nvcc, GString *log, GError **error)
{
    g_autofree char *output = g_build_filename(target->folder, "nvcc.out", NULL);
    g_autoptr(GError) cause = NULL;
    BuildMode mode = {is_simulated(target)};
    if (!run_nvcc(target, nvcc, output, mode, log, &cause) && target->gpu == NULL &&
        target->flags->separate && diagnostics_need_relocatable_code(log->str)) {
        g_clear_error(&cause);
        mode.is_relocatable = TRUE;
        run_nvcc(target, nvcc, output, mode, g_string_truncate(log, 0), &cause);
    }
    if (cause != NULL && is_simulated(target) &&
        (strstr(log->str, "cudaMemset") != NULL ||
         strstr(log->str, FEWER_HOOKS_PARAMETER) != NULL)) {
        g_clear_error(&cause);
        mode.with_extras = FALSE;
        run_nvcc(target, nvcc, output, mode, g_string_truncate(log, 0), &cause);
    }
    if (cause != NULL && is_simulated(target))
        build_with_refusals(target, nvcc, output, mode, log, &cause);
    char *made;
    gsize bytes;
    if (cause != NULL) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
    if (!g_file_get_contents(output, &made, &bytes, NULL)) {
        fail(error, ERROR_UNSUPPORTED,
             "nvcc made no program; check whether NVCC_APPEND_FLAGS or NVCC_PREPEND_FLAGS is set");
        return NULL;
    }
    g_unlink(output);
    return g_bytes_new_take(made, bytes);
}

GBytes *target_make(const Target *target, Sink *progress, GError **error)
{
    const Toolkit *toolkit = toolkit_find(error);
    if (toolkit == NULL)
        return NULL;
    if (toolkit->nvcc == NULL) {
        fail(error, ERROR_UNSUPPORTED, "a whole program needs nvcc, and the toolkit in %s has none",
             toolkit->root);
        return NULL;
    }
    if (is_simulated(target) && has_sanitizer(target->flags))
        sink_note(progress, "With -fsanitize, the host's own loads and stores are not checked.");
    g_autoptr(GPtrArray) flags = g_ptr_array_new();
    g_ptr_array_extend(flags, target->flags->passed, NULL, NULL);
    g_ptr_array_extend(flags, target->flags->unsafe, NULL, NULL);
    g_autoptr(GChecksum) key = make_key(target, toolkit->nvcc, flags);
    GBytes *made = fetch(target, key, flags, progress);
    if (made != NULL)
        return made;

    g_autofree char *name = g_path_get_basename(unit_main(target->units->pdata[0])->name);
    sink_note(target->kind != TARGET_DEVICE_CODE ? progress : NULL, "Building %s%s with nvcc...",
              name, target->units->len > 1 ? " and the rest" : "");
    gint64 began = g_get_real_time();
    g_autoptr(GString) log = g_string_new(NULL);
    made = build(target, toolkit->nvcc, log, error);
    if (made == NULL)
        return NULL;
    show_warnings(target, log->str, target->flags->is_quiet ? NULL : progress);
    show_resources(target, log->str, progress);
    list_unset_uses(target, log->str);
    store(target, key, made, log->str, flags, began);
    return made;
}

void target_show_resources(const Target *target, Sink *progress)
{
    g_autoptr(GPtrArray) units = g_ptr_array_new();
    Target part = {TARGET_DEVICE_CODE, NULL, target->flags, target->folder, units};
    for (guint i = 0; i < target->units->len; i++) {
        Unit *unit = target->units->pdata[i];
        if (target->flags->all_is_cuda || path_has_ending(unit_main(unit)->name, ".cu"))
            g_ptr_array_add(units, unit);
        if (units->len == 0 || (target->flags->separate && i + 1 < target->units->len))
            continue;
        g_autoptr(GBytes) code = target_make(&part, progress, NULL);
        g_ptr_array_set_size(units, 0);
    }
}
