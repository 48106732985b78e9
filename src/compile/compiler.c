#include "compile/compiler.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/quota.h"
#include "base/scratch.h"
#include "base/words.h"
#include "compile/confinement.h"

void compilation_free(Compilation *compilation)
{
    g_free(compilation->log);
    g_clear_pointer(&compilation->binary, g_bytes_unref);
    g_free(compilation->ptx);
    g_free(compilation->instance);
    g_free(compilation);
}

void compiler_explain_failure(const Unit *unit, Child *compiler, const GError *cause,
                              GError **error)
{
    static const char advice[] = "look for a template or a macro that expands without end";
    const char *name = unit_main(unit)->name;
    g_autofree char *end = child_describe_end(compiler);
    if (cause->domain != CHANNEL_ERROR)
        g_propagate_error(error, g_error_copy(cause));
    else if (cause->code == CHANNEL_TIMED_OUT)
        fail(error, ERROR_INPUT, "compiling %s took more than %g seconds; %s", name,
             quota_compile_seconds(), advice);
    else if (WIFSIGNALED(compiler->status) && WTERMSIG(compiler->status) == SIGKILL &&
             confinement_is_on())
        fail(error, ERROR_UNSUPPORTED, "the compiler was killed; the machine may be out of memory");
    else
        fail(error, ERROR_INPUT, "the compiler crashed on %s, or needed more than %d GiB (%s); %s",
             name, (int)(COMPILER_MEMORY_BYTES >> 30), end, advice);
}

/* The compiler gets a copy of the source, so it needs the original's folder to find headers. nvcc
 * passes its arguments to a shell, so a folder name with special characters is given through a
 * link. */
static char *folder_of_headers(const Unit *unit, const char *scratch)
{
    g_autofree char *beside = g_path_get_dirname(unit_main(unit)->name);
    if (strpbrk(beside, "$`\\\"\n,") == NULL)
        return g_steal_pointer(&beside);
    g_autofree char *absolute = g_path_get_dirname(unit_main(unit)->path);
    g_autofree char *link = g_build_filename(scratch, "beside", NULL);
    return g_strdup(symlink(absolute, link) == 0 ? link : scratch);
}

/* `confined` holds the unit, or is NULL. */
static Child *start(const Unit *unit, const GPtrArray *confined, const char *const *options,
                    const char *scratch, const char *input, const char *output, GError **error)
{
    g_autofree char *beside = folder_of_headers(unit, scratch);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    strv_builder_add_all(command, options);
    g_strv_builder_add(command, "-I");
    g_strv_builder_add(command, beside);
    g_strv_builder_add(command, "-o");
    g_strv_builder_add(command, output);
    g_strv_builder_add(command, input);
    for (guint i = 0; i < unit->flags->len; i++)
        g_strv_builder_add(command, unit->flags->pdata[i]);
    g_auto(GStrv) argv = g_strv_builder_end(command);

    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
    environment = g_environ_setenv(environment, "TMPDIR", scratch, TRUE);
    const char *const *words = (const char *const *)argv;
    Child *child = confined != NULL ? confinement_start(words, unit->folder, environment, confined,
                                                        scratch, error)
                                    : child_start(words, unit->folder, environment, error);
    if (child != NULL) {
        process_limit_memory(child->pid, COMPILER_MEMORY_BYTES);
        channel_allow(&child->channel, quota_compile_seconds());
    }
    return child;
}

Compilation *compiler_run(const Unit *unit, const char *const *options, const char *source,
                          const char *text, GError **error)
{
    g_autoptr(Scratch) scratch = scratch_new(error);
    if (scratch == NULL)
        return NULL;
    g_autofree char *input = g_build_filename(scratch, source, NULL);
    g_autofree char *output = g_build_filename(scratch, "cudalearn-output", NULL);
    g_autoptr(GError) cause = NULL;
    if (!g_file_set_contents_full(input, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, &cause)) {
        fail(error, ERROR_UNSUPPORTED, "%s", cause->message);
        return NULL;
    }
    /* A .c or .cc file is a host reference, which is the lesson's own and needs no confinement. */
    gboolean is_reference = g_str_has_suffix(source, ".c") || g_str_has_suffix(source, ".cc");
    g_autoptr(GPtrArray) confined = is_reference ? NULL : g_ptr_array_new();
    if (confined != NULL)
        g_ptr_array_add(confined, (gpointer)unit);
    g_autoptr(Child) child = start(unit, confined, options, scratch, input, output, error);
    if (child == NULL)
        return NULL;
    g_autoptr(GString) log = g_string_new(NULL);
    if (!child_wait(child, log, &cause)) {
        compiler_explain_failure(unit, child, cause, error);
        return NULL;
    }
    if (confined != NULL && !confinement_audit(child, confined, scratch, log, error))
        return NULL;
    Compilation *compilation = g_new0(Compilation, 1);
    compilation->log = g_strdup(log->str);
    char *binary;
    gsize bytes;
    compilation->succeeded =
        child->status == 0 && g_file_get_contents(output, &binary, &bytes, NULL);
    if (compilation->succeeded)
        compilation->binary = g_bytes_new_take(binary, bytes);
    return compilation;
}
