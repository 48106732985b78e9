#include "formats/savefile.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

enum { MOST_LINKS = 40, START_BYTES = 4096, PIECE_BYTES = 65536 };

static gboolean fail_to_write(const char *path, GError **error)
{
    return fail(error, ERROR_INPUT, "cannot write %s: %s", path, g_strerror(errno));
}

/* Unlike realpath(), this also follows a link to a file that is not there yet. */
static char *follow_links(const char *path)
{
    char *target = g_strdup(path);
    for (int hop = 0; hop < MOST_LINKS; hop++) {
        g_autofree char *next = g_file_read_link(target, NULL);
        if (next == NULL)
            break;
        g_autofree char *folder = g_path_get_dirname(target);
        g_free(target);
        target = g_path_is_absolute(next) ? g_strdup(next) : g_build_filename(folder, next, NULL);
    }
    return target;
}

static gboolean flush_to_disk(FILE *file)
{
    return fflush(file) == 0 && !ferror(file) && fsync(fileno(file)) == 0;
}

/* Copies instead of renaming, because a rename would leave the file's hard links with the old
 * contents. */
static gboolean copy_over(FILE *draft, const char *target)
{
    FILE *file = fopen(target, "r+be");
    if (file == NULL)
        return FALSE;
    char piece[PIECE_BYTES];
    rewind(draft);
    while (!feof(draft) && !ferror(draft))
        fwrite(piece, 1, fread(piece, 1, sizeof piece, draft), file);
    gboolean copied =
        !ferror(draft) && flush_to_disk(file) && ftruncate(fileno(file), ftello(file)) == 0;
    return (fclose(file) == 0) & copied;
}

/* `old` is NULL for a new file. */
static gboolean put_in_place(FILE *draft, const char *name, const char *target,
                             const struct stat *old)
{
    if (!flush_to_disk(draft))
        return FALSE;
    if (old != NULL && (old->st_nlink > 1 || fchown(fileno(draft), old->st_uid, old->st_gid) != 0 ||
                        fchmod(fileno(draft), old->st_mode & ALLPERMS) != 0))
        return copy_over(draft, target) && unlink(name) == 0;
    return rename(name, target) == 0;
}

gboolean savefile_write_with(const char *path, FileWriter *write, gconstpointer data,
                             GError **error)
{
    struct stat old;
    gboolean exists = stat(path, &old) == 0;
    if (!exists && errno != ENOENT)
        return fail_to_write(path, error);
    if (exists && !S_ISREG(old.st_mode))
        return fail(error, ERROR_INPUT, "cannot write %s: it is not a regular file", path);
    /* Check the mode too, so that even root does not overwrite a read-only file. */
    if (exists && ((old.st_mode & 0222) == 0 || access(path, W_OK) != 0))
        return fail(error, ERROR_INPUT, "cannot write %s: it is read-only", path);
    g_autofree char *target = follow_links(path);
    g_autofree char *name = g_strconcat(target, ".XXXXXX", NULL);
    int descriptor = g_mkstemp_full(name, O_RDWR | O_CLOEXEC, exists ? 0600 : 0666);
    if (descriptor < 0)
        return fail_to_write(path, error);
    FILE *draft = fdopen(descriptor, "w+b");
    gboolean saved = draft != NULL ? write(draft, data, error) &&
                                         (put_in_place(draft, name, target, exists ? &old : NULL) ||
                                          fail_to_write(path, error))
                                   : fail_to_write(path, error);
    if (draft != NULL)
        fclose(draft);
    else
        close(descriptor);
    if (!saved)
        unlink(name);
    return saved;
}

static gboolean write_bytes(FILE *file, gconstpointer data, G_GNUC_UNUSED GError **error)
{
    const GString *bytes = data;
    fwrite(bytes->str, 1, bytes->len, file);
    return TRUE;
}

gboolean savefile_write(const char *path, const void *bytes, gsize length, GError **error)
{
    return savefile_write_with(path, write_bytes, &(GString){(char *)bytes, length}, error);
}

gboolean savefile_refuse(const char *path, const char *kind, GError **error)
{
    return fail(error, ERROR_INPUT,
                "%s exists and is not %s, so it is left as it is; give another name, or delete it "
                "first",
                path, kind);
}

gboolean savefile_check_kind(const char *path, const char *pattern, const char *kind,
                             GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return TRUE;
    FILE *file = fopen(path, "rbe");
    if (file == NULL)
        return fail_to_write(path, error);
    char start[START_BYTES];
    gsize length = fread(start, 1, sizeof start, file);
    fclose(file);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
    return length == 0 || g_regex_match_full(regex, start, (gssize)length, 0, 0, NULL, NULL) ||
           savefile_refuse(path, kind, error);
}

gboolean svg_file_check(const char *path, GError **error)
{
    return savefile_check_kind(path, "<svg xmlns=[^>]* font-family=\"sans-serif\">\\s<rect ",
                               "a picture that cudalearn drew", error);
}
