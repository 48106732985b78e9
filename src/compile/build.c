#include "compile/build.h"

#include <string.h>

#include "base/error.h"
#include "compile/cache.h"
#include "compile/confinement.h"
#include "compile/cuda-compilers.h"
#include "compile/diagnostics.h"
#include "compile/pytorch.h"
#include "compile/toolkit.h"
#include "ptx/names.h"

/* PTX, the instance's symbol, the log, the CUBIN. */
#define ENTRY "(ayayayay)"
#define ENTRY_FORMAT "(^ay^ay^ay@ay)"

/* Change this when the same source would give a different cache entry, for example with new
 * options. */
#define RECIPE "cuda 3"

CudaSource *cuda_source_read(const char *path, const char *text, const char *const *flags,
                             SourceStore *sources, GError **error)
{
    static const char *const known_flags[] = {
        "-std=",      "-use_fast_math", "-fmad=",         "-ftz=",
        "-prec-div=", "-prec-sqrt=",    "-maxrregcount=", NULL};
    g_autoptr(Unit) unit = unit_read(path, text, flags, sources, error);
    if (unit == NULL || !unit_check_flags(unit, known_flags, error))
        return NULL;
    CudaSource *source = g_new(CudaSource, 1);
    source->outline = outline_read(unit);
    source->unit = g_steal_pointer(&unit);
    return source;
}

void cuda_source_free(CudaSource *source)
{
    unit_free(source->unit);
    outline_free(source->outline);
    g_free(source);
}

static GChecksum *make_key(const Toolkit *toolkit, const Unit *unit, const BuildTarget *target)
{
    GChecksum *key = unit_key(unit);
    g_autofree char *replacement = cuda_replacement_header();
    g_autofree char *recipe = g_strdup_printf(RECIPE " %d %d", target->kind, target->architecture);
    cache_key_add(key, recipe);
    confinement_mark_key(key);
    cache_key_add(key, target->instance);
    cache_key_add_version(key, toolkit->nvrtc);
    cache_key_add_version(key, toolkit->nvcc);
    cache_key_add_version(key, replacement);
    g_autofree char *pytorch = pytorch_replacement_header();
    cache_key_add_version(key, pytorch);
    return key;
}

/* The compilers put absolute paths in .file lines; these become the names that the learner used. */
static char *with_learners_names(const Unit *unit, const char *ptx)
{
    GString *renamed = g_string_new(NULL);
    for (const char *line; (line = strstr(ptx, "\n\t.file\t")) != NULL;) {
        const char *start = line + 1 + strcspn(line + 1, "\"\n"), *end = start;
        if (*start == '"')
            for (end = ++start; *end != '"' && *end != '\0';)
                end += end[0] == '\\' && end[1] != '\0' ? 2 : 1;
        g_autofree char *escaped = g_strndup(start, (gsize)(end - start));
        g_autofree char *path = g_strcompress(escaped);
        const UnitFile *file = unit_find(unit, path);
        g_autofree char *name = file != NULL ? g_strescape(file->name, NULL) : NULL;
        g_string_append_len(renamed, ptx, start - ptx);
        g_string_append(renamed, name != NULL ? name : escaped);
        ptx = end;
    }
    return g_string_free(g_string_append(renamed, ptx), FALSE);
}

static GVariant *compile_entry(const CudaSource *source, const BuildTarget *target, GError **error)
{
    g_autoptr(Compilation) made = cuda_compile(source, target, error);
    if (made == NULL)
        return NULL;
    g_autofree char *ptx = with_learners_names(source->unit, made->ptx);
    gsize bytes = 0;
    const void *cubin = made->binary != NULL ? g_bytes_get_data(made->binary, &bytes) : NULL;
    return g_variant_ref_sink(g_variant_new(ENTRY_FORMAT, ptx, made->instance, made->log,
                                            variant_from_bytes(cubin, bytes)));
}

static gboolean is_in_unit(const char *name, void *unit)
{
    const GPtrArray *files = ((const Unit *)unit)->files;
    for (guint i = 0; i < files->len; i++)
        if (strcmp(((const UnitFile *)files->pdata[i])->name, name) == 0)
            return TRUE;
    return FALSE;
}

static void attach_source(const Build *build, Unit *unit)
{
    ptx_module_set_source(build->module, unit->cxx);
    ptx_module_choose_own_files(build->module, is_in_unit, unit);
    g_autoptr(GPtrArray) diagnostics = diagnostics_parse(unit, build->log);
    for (guint i = 0; i < diagnostics->len; i++) {
        const Diagnostic *each = diagnostics->pdata[i];
        g_autofree char *variable = diagnostic_unset_variable(each);
        if (variable != NULL)
            ptx_module_note_unset_use(build->module, each->place, variable);
    }
}

Build *build_make(const CudaSource *source, const BuildTarget *target, GError **error)
{
    const Toolkit *toolkit = toolkit_find(error);
    if (toolkit == NULL)
        return NULL;
    g_autoptr(GChecksum) key = make_key(toolkit, source->unit, target);
    g_autoptr(GVariant) entry = cache_fetch(key, ENTRY);
    if (entry == NULL) {
        entry = compile_entry(source, target, error);
        if (entry == NULL)
            return NULL;
        unit_cache(source->unit, key, entry);
    }
    g_autoptr(Build) build = g_new0(Build, 1);
    g_autofree char *ptx = NULL;
    g_autoptr(GVariant) cubin = NULL;
    g_variant_get(entry, ENTRY_FORMAT, &ptx, &build->instance, &build->log, &cubin);
    build->cubin = g_bytes_new(g_variant_get_data(cubin), g_variant_get_size(cubin));
    build->module = ptx_module_parse(ptx, unit_main(source->unit)->name, error);
    if (build->module == NULL)
        return NULL;
    attach_source(build, source->unit);
    return g_steal_pointer(&build);
}

void build_free(Build *build)
{
    g_clear_pointer(&build->module, ptx_module_unref);
    g_bytes_unref(build->cubin);
    g_free(build->instance);
    g_free(build->log);
    g_free(build);
}

/* Skips a part such as 42_GLOBAL__N__7e8fc5f2_4_a_cu_f209e3c6_12216, if one starts at `c`. */
static const char *past_unstable_part(const char *c)
{
    if (!g_ascii_isdigit(*c))
        return c;
    char *part;
    guint64 length = g_ascii_strtoull(c, &part, 10);
    gboolean unstable =
        g_str_has_prefix(part, "_GLOBAL__N_") || g_str_has_prefix(part, "_INTERNAL_");
    return unstable && length <= strlen(part) ? part + length : c;
}

gboolean build_symbols_match(const char *a, const char *b)
{
    a = symbol_without_file_mark(a);
    b = symbol_without_file_mark(b);
    while (TRUE) {
        const char *after_a = past_unstable_part(a), *after_b = past_unstable_part(b);
        if (after_a != a && after_b != b) {
            a = after_a;
            b = after_b;
        } else if (*a != *b || *a == '\0') {
            return *a == *b;
        } else {
            a++;
            b++;
        }
    }
}
