#include "base/textfile.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/interrupt.h"

static gboolean read_all(FILE *file, const char *name, gsize limit, GString *text, GError **error)
{
    char piece[65536];
    struct stat status;
    gboolean too_large = fstat(fileno(file), &status) == 0 && (gsize)status.st_size > limit;
    while (!feof(file) && !ferror(file) && !interrupt_pending() && !too_large) {
        g_string_append_len(text, piece, (gssize)fread(piece, 1, sizeof piece, file));
        too_large = text->len > limit;
    }
    if (!interrupt_check(error))
        return FALSE;
    if (ferror(file))
        return fail(error, ERROR_INPUT, "cannot read %s: %s", name, g_strerror(errno));
    if (too_large)
        return fail(error, ERROR_INPUT, "%s is too large: the limit is %zu MiB", name, limit >> 20);
    if (memchr(text->str, '\0', text->len) != NULL)
        return fail(error, ERROR_INPUT, "%s is not UTF-8 text; if it is UTF-16, save it as UTF-8",
                    name);
    return TRUE;
}

static void tidy(char *text)
{
    char *out = text;
    for (const char *in = g_str_has_prefix(text, "\xef\xbb\xbf") ? text + 3 : text; *in != '\0';
         in++) {
        if (in[0] != '\r')
            *out++ = *in;
        else if (in[1] != '\n')
            *out++ = '\n';
    }
    *out = '\0';
}

char *textfile_read(const char *path, gsize limit, GError **error)
{
    FILE *file = path != NULL ? fopen(path, "rbe") : stdin;
    if (file == NULL) {
        fail(error, ERROR_INPUT, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    GString *text = g_string_new(NULL);
    gboolean read = read_all(file, path != NULL ? path : "standard input", limit, text, error);
    if (path != NULL)
        fclose(file);
    if (read)
        tidy(text->str);
    return g_string_free(text, !read);
}

gboolean file_check_readable(const char *path, GError **error)
{
    if (access(path, R_OK) != 0)
        return fail(error, ERROR_INPUT, "cannot read %s: %s", path, g_strerror(errno));
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
           fail(error, ERROR_INPUT, "%s is not a file", path);
}
