/* Up to three tries, each slower than the one before and able to take more:
 *
 *   1. NVRTC, on the file as it stands.
 *   2. NVRTC, with host code and host headers blanked, and a replacement for the C library's
 * headers. This is repeated for as long as its errors show more of the file to be the host's.
 *   3. nvcc, on the file as it stands, unless it needs PyTorch's headers.
 */
#include "compile/cuda-compilers.h"

#include <string.h>

#include "base/error.h"
#include "base/paths.h"
#include "compile/device-text.h"
#include "compile/diagnostics.h"
#include "compile/nvrtc-pool.h"
#include "compile/pytorch.h"
#include "compile/toolkit.h"
#include "compile/unit-text.h"

#define INSTANCE_VARIABLE "cudalearn_instance"

/* The architecture that the simulator implements. Its own instructions, such as wgmma, need the
 * suffix `a`. */
enum { SIMULATED_ARCHITECTURE = 90 };

enum { MOST_RETRIES = 4 };

char *cuda_replacement_header(void)
{
    return paths_data("headers/c-library.h");
}

G_GNUC_PRINTF(2, 3) static void add_option(GStrvBuilder *options, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *option = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_strv_builder_add(options, option);
}

static void add_target_options(GStrvBuilder *options, const Unit *unit, const BuildTarget *target)
{
    if (target->kind == BUILD_GPU) {
        add_option(options, "-arch=sm_%d%s", target->architecture,
                   target->architecture == SIMULATED_ARCHITECTURE ? "a" : "");
    } else {
        add_option(options, "-arch=compute_%da", SIMULATED_ARCHITECTURE);
        g_strv_builder_add(options, target->kind == BUILD_DEBUG ? "-G" : "-lineinfo");
    }
    if (target->is_relocatable)
        g_strv_builder_add(options, "-rdc=true");
    gboolean has_standard = FALSE;
    for (guint i = 0; i < unit->flags->len; i++)
        has_standard |= strstr(unit->flags->pdata[i], "-std=c++") != NULL;
    if (!has_standard)
        g_strv_builder_add(options, "-std=c++17");
}

static void add_pytorch_options(GStrvBuilder *options, const Unit *unit)
{
    g_auto(GStrv) macros = pytorch_optional_parts(unit);
    for (char **macro = macros; *macro != NULL; macro++)
        add_option(options, "-D%s", *macro);
    g_autofree char *replacement = pytorch_replacement_header();
    add_option(options, "--pre-include=%s", replacement);
}

static GStrv nvrtc_options(const CudaSource *source, const BuildTarget *target,
                           gboolean with_replacement)
{
    const Unit *unit = source->unit;
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    add_target_options(options, unit, target);
    for (guint i = 0; i < unit->flags->len; i++)
        g_strv_builder_add(options, unit->flags->pdata[i]);
    g_autofree char *replacements = paths_data("headers");
    add_option(options, "-I%s", replacements);
    g_strv_builder_add(options, "--device-int128");
    add_option(options, "-I%s", toolkit_find(NULL)->include);
    add_option(options, "-I%s/cccl", toolkit_find(NULL)->include);
    if (source->outline->uses_pytorch) {
        add_pytorch_options(options, unit);
    } else if (with_replacement) {
        g_autofree char *replacement = cuda_replacement_header();
        add_option(options, "--pre-include=%s", replacement);
    }
    return g_strv_builder_end(options);
}

/* The file's text, where each #include of the learner's names its header by number. NVRTC gets
 * those from memory, as it cannot read a byte-order mark, and there it goes by spelling alone. */
static char *text_for_nvrtc(const CudaSource *source, guint index, const GPtrArray *blanked)
{
    const UnitFile *file = source->unit->files->pdata[index];
    g_autoptr(GString) text = g_string_new(blanked != NULL ? blanked->pdata[index] : file->text);
    for (guint i = file->includes->len; i-- > 0;) {
        const Include *include = &g_array_index(file->includes, Include, i);
        guint number;
        if (!g_ptr_array_find(source->unit->files, include->file, &number))
            continue;
        g_autoptr(GString) directive = g_string_new(NULL);
        g_string_printf(directive, "#include \"cudalearn-%u.h\"", number);
        for (gsize at = 0; at < include->length; at++)
            if (text->str[include->offset + at] == '\n')
                g_string_append_c(directive, '\n');
        g_string_erase(text, (gssize)include->offset, (gssize)include->length);
        g_string_insert(text, (gssize)include->offset, directive->str);
    }
    return index > 0 ? unit_file_labelled(file, text->str) : g_strdup(text->str);
}

/* `blanked` has the texts to compile, or is NULL to compile the files unchanged. */
static Compilation *run_nvrtc(const CudaSource *source, const BuildTarget *target,
                              const GPtrArray *blanked, GError **error)
{
    guint n_files = source->unit->files->len;
    g_auto(GStrv) names = g_new0(char *, n_files + 1), texts = g_new0(char *, n_files + 1);
    for (guint i = 0; i < n_files; i++) {
        names[i] = g_strdup_printf("cudalearn-%u.h", i);
        texts[i] = text_for_nvrtc(source, i, blanked);
    }
    g_auto(GStrv) options = nvrtc_options(source, target, blanked != NULL);
    const GString *includes = source->outline->device_includes;
    gboolean uses_toolkit = includes->len > 0;
    /* A precompiled header would not see a change in one of the learner's. */
    gboolean precompile =
        uses_toolkit && n_files == 1 && !source->unit->opaque && !target->is_relocatable;
    NvrtcJob job = {.source = texts[0],
                    .header_names = (const char *const *)names + 1,
                    .headers = (const char *const *)texts + 1,
                    .options = (const char *const *)options,
                    .instance = target->instance,
                    .minimal = blanked == NULL && !uses_toolkit && !target->is_relocatable,
                    .precompiled = precompile ? includes->str : NULL};
    return nvrtc_pool_compile(source->unit, &job, error);
}

static Compilation *run_nvcc(const Unit *unit, const BuildTarget *target, const char *product,
                             const char *name, const char *text, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, toolkit_find(NULL)->nvcc);
    g_strv_builder_add(builder, product);
    if (target->is_relocatable && g_str_equal(product, "-cubin"))
        g_strv_builder_add(builder, "-dlink");
    g_strv_builder_add(builder, "--extended-lambda");
    g_strv_builder_add(builder, "--expt-relaxed-constexpr");
    g_strv_builder_add(builder, "--allow-unsupported-compiler");
    g_strv_builder_add(builder, "--Wno-deprecated-gpu-targets");
    add_target_options(builder, unit, target);
    g_auto(GStrv) options = g_strv_builder_end(builder);
    return compiler_run(unit, (const char *const *)options, name, text, error);
}

/* nvcc has no name expressions, so a variable takes the instance's address. */
static char *nvcc_text(const Unit *unit, const char *instance)
{
    g_autofree char *text = unit_text(unit);
    if (instance == NULL)
        return g_steal_pointer(&text);
    return g_strdup_printf("%s\n#line 1 \"the launch\"\n"
                           "__device__ void *" INSTANCE_VARIABLE " = (void *)%s;\n",
                           text, instance);
}

static char *find_instance(const char *ptx)
{
    static const char marker[] = INSTANCE_VARIABLE " = ";
    const char *found = strstr(ptx, marker);
    const char *symbol = found != NULL ? found + strlen(marker) : "";
    return g_strndup(symbol, strcspn(symbol, ";"));
}

/* Takes the PTX and the instance of `compiled`. */
static Compilation *assemble(const Unit *unit, const BuildTarget *target, Compilation *compiled,
                             GError **error)
{
    Compilation *assembled =
        run_nvcc(unit, target, "-cubin", "cudalearn.ptx", compiled->ptx, error);
    if (assembled != NULL) {
        assembled->ptx = g_steal_pointer(&compiled->ptx);
        assembled->instance = g_steal_pointer(&compiled->instance);
    }
    return assembled;
}

Compilation *nvcc_whole_file(const Unit *unit, const BuildTarget *target, GError **error)
{
    g_autofree char *text = nvcc_text(unit, target->instance);
    g_autoptr(Compilation) result = run_nvcc(unit, target, "-ptx", "cudalearn.cu", text, error);
    if (result == NULL || !result->succeeded)
        return g_steal_pointer(&result);
    g_autoptr(GBytes) ptx = g_steal_pointer(&result->binary);
    result->ptx = g_strndup(g_bytes_get_data(ptx, NULL), g_bytes_get_size(ptx));
    result->instance = find_instance(result->ptx);
    return target->kind == BUILD_GPU ? assemble(unit, target, result, error)
                                     : g_steal_pointer(&result);
}

static gboolean has_blanks(const CudaSource *source)
{
    return source->outline->host_code->len > 0 || source->outline->has_host_includes;
}

static gboolean mentions_host_code(const char *log)
{
    return strstr(log, "JIT mode") != NULL;
}

static gboolean lacks_a_name(const char *log)
{
    return strstr(log, "is undefined") != NULL || strstr(log, "must be a class or namespace") ||
           strstr(log, "must be a namespace name") != NULL;
}

/* If every try fails, this returns the last one whose first error was not caused by the
 * blanking. */
static Compilation *run_nvrtc_blanked(const CudaSource *source, const BuildTarget *target,
                                      GError **error)
{
    g_autoptr(GPtrArray) texts = device_text_copy(source->outline);
    g_autoptr(Compilation) best = run_nvrtc(source, target, texts, error);
    g_autofree char *log = best != NULL && !best->succeeded ? g_strdup(best->log) : NULL;
    for (int retry = 0; retry < MOST_RETRIES && log != NULL &&
                        device_text_blank_errors(source->unit, source->outline, texts, log);
         retry++) {
        g_autoptr(Compilation) next = run_nvrtc(source, target, texts, error);
        if (next == NULL || next->succeeded)
            return g_steal_pointer(&next);
        g_free(log);
        log = g_strdup(next->log);
        if (diagnostics_repeat(source->unit, next->log, best->log)) {
            compilation_free(best);
            best = g_steal_pointer(&next);
        }
    }
    return g_steal_pointer(&best);
}

static Compilation *try_nvrtc(const CudaSource *source, const BuildTarget *target, GError **error)
{
    if (!source->outline->has_host_includes) {
        g_autoptr(Compilation) first = run_nvrtc(source, target, NULL, error);
        if (first == NULL || first->succeeded ||
            !(has_blanks(source) || lacks_a_name(first->log) || mentions_host_code(first->log)))
            return g_steal_pointer(&first);
    }
    return run_nvrtc_blanked(source, target, error);
}

/* NVRTC 12.4 fails like this on the -G build of some correct files. */
static gboolean has_internal_error(const char *log)
{
    return strstr(log, "Broken module found") != NULL;
}

static gboolean nvcc_may_do_better(const CudaSource *source, const BuildTarget *target,
                                   const char *log)
{
    return toolkit_find(NULL)->nvcc != NULL && !source->outline->uses_pytorch &&
           (target->is_relocatable || has_blanks(source) || mentions_host_code(log) ||
            has_internal_error(log) ||
            (source->outline->device_includes->len > 0 &&
             strstr(log, "catastrophic error") != NULL));
}

/* Prefers nvcc's errors, because nvcc knows more, such as which functions are host functions. Its
 * errors in host code are ignored, because `load` does not run that code. */
static void fail_with_best_error(const CudaSource *source, const char *nvrtc_log,
                                 const char *nvcc_log, GError **error)
{
    g_autoptr(GPtrArray) diagnostics = diagnostics_parse(source->unit, nvcc_log);
    for (guint i = 0; i < diagnostics->len; i++) {
        const Diagnostic *each = diagnostics->pdata[i];
        if (each->is_error && device_text_holds(source->unit, source->outline, each->place)) {
            fail_at(error, ERROR_INPUT, each->place, "%s", each->message);
            return;
        }
    }
    gboolean prefers_nvcc = mentions_host_code(nvrtc_log) && nvcc_log[0] != '\0';
    diagnostics_fail(source->unit, prefers_nvcc ? nvcc_log : nvrtc_log, error);
    if (error == NULL || !mentions_host_code((*error)->message))
        return;
    Place place = error_place(*error);
    g_clear_error(error);
    if (source->outline->uses_pytorch) {
        fail_at(error, ERROR_INPUT, place,
                "this is host code, which cannot be compiled without PyTorch; if kernels use it, "
                "mark it __device__");
    } else {
        fail_at(error, ERROR_INPUT, place,
                "this is host code, which needs nvcc, and the toolkit in %s has none; if kernels "
                "use it, mark it __device__",
                toolkit_find(NULL)->root);
    }
}

/* NVRTC cannot link a CUBIN with the device's runtime library. */
static Compilation *link_with_nvcc(const Unit *unit, const BuildTarget *target,
                                   Compilation *compiled, GError **error)
{
    if (toolkit_find(NULL)->nvcc == NULL) {
        fail(error, ERROR_UNSUPPORTED,
             "a launch from a kernel needs nvcc on a GPU, and the toolkit in %s has none; use "
             "--backend sim",
             toolkit_find(NULL)->root);
        return NULL;
    }
    g_autoptr(Compilation) linked = assemble(unit, target, compiled, error);
    if (linked != NULL && !linked->succeeded) {
        diagnostics_fail(unit, linked->log, error);
        return NULL;
    }
    return g_steal_pointer(&linked);
}

Compilation *cuda_compile(const CudaSource *source, const BuildTarget *target, GError **error)
{
    g_autoptr(Compilation) quick = try_nvrtc(source, target, error);
    if (quick == NULL ||
        (quick->succeeded && !(target->is_relocatable && target->kind == BUILD_GPU)))
        return g_steal_pointer(&quick);
    if (quick->succeeded)
        return link_with_nvcc(source->unit, target, quick, error);
    if (!target->is_relocatable && diagnostics_need_relocatable_code(quick->log))
        return cuda_compile(
            source, &(BuildTarget){target->kind, target->architecture, target->instance, TRUE},
            error);
    if (strstr(quick->log, "invalid value for --gpu-architecture") != NULL) {
        fail(error, ERROR_UNSUPPORTED,
             "the CUDA Toolkit in %s cannot compile for this GPU (sm_%d); use --backend sim",
             toolkit_find(NULL)->root, target->architecture);
        return NULL;
    }
    g_autoptr(Compilation) slow = NULL;
    if (nvcc_may_do_better(source, target, quick->log)) {
        slow = nvcc_whole_file(source->unit, target, error);
        if (slow == NULL || slow->succeeded)
            return g_steal_pointer(&slow);
    }
    fail_with_best_error(source, quick->log, slow != NULL ? slow->log : "", error);
    return NULL;
}
