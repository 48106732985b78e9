#include "base/datafile.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "base/busy.h"
#include "base/error.h"
#include "base/paths.h"
#include "base/pngfile.h"

typedef enum { FORMAT_NPY, FORMAT_CSV, FORMAT_TXT } Format;

static gboolean find_format(const char *path, Format *format, GError **error)
{
    static const char *const endings[] = {".npy", ".csv", ".txt"};
    for (Format each = FORMAT_NPY; each <= FORMAT_TXT; each++) {
        if (path_has_ending(path, endings[each])) {
            *format = each;
            return TRUE;
        }
    }
    return fail(error, ERROR_INPUT,
                "the name of a data file ends in .npy, .csv, .txt or .png, and %s does not", path);
}

Array *datafile_load(const char *path, const char *name, ElementType type, gsize expected,
                     GError **error)
{
    Format format = FORMAT_NPY;
    if (!find_format(path, &format, error))
        return NULL;
    return format == FORMAT_NPY ? npy_load(path, name, type, error)
                                : csv_load(path, name, type, expected, error);
}

static gboolean fail_to_write(const char *path, GError **error)
{
    return fail(error, ERROR_INPUT, "cannot write %s: %s", path, g_strerror(errno));
}

static gboolean write_array(FILE *file, const char *path, Format format, const Array *array,
                            GError **error)
{
    if (format == FORMAT_NPY)
        npy_write(file, array);
    else if (!csv_write(file, array, format == FORMAT_CSV ? ',' : ' ', error))
        return FALSE;
    return (fflush(file) == 0 && !ferror(file) && fsync(fileno(file)) == 0) ||
           fail_to_write(path, error);
}

gboolean datafile_save_bytes(const char *path, const void *bytes, gsize length, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (g_file_set_contents(path, bytes, (gssize)length, &cause))
        return TRUE;
    /* GLib's message names its draft of the file before it gives the reason. */
    const char *reason = g_strrstr(cause->message, ": ");
    return fail(error, ERROR_INPUT, "cannot write %s: %s", path,
                reason != NULL ? reason + 2 : cause->message);
}

gboolean datafile_save(const char *path, const Array *array, GError **error)
{
    BUSY busy = busy_begin("saving %s", path);
    if (is_png_name(path)) {
        g_autoptr(GBytes) png = pngfile_from_array(array, error);
        return png != NULL &&
               datafile_save_bytes(path, g_bytes_get_data(png, NULL), g_bytes_get_size(png), error);
    }
    Format format = FORMAT_NPY;
    if (!find_format(path, &format, error))
        return FALSE;
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    int descriptor = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return fail_to_write(path, error);
    FILE *file = fdopen(descriptor, "wb");
    gboolean saved = file != NULL ? write_array(file, path, format, array, error) &&
                                        (rename(draft, path) == 0 || fail_to_write(path, error))
                                  : fail_to_write(path, error);
    if (file != NULL)
        fclose(file);
    else
        close(descriptor);
    if (!saved)
        g_unlink(draft);
    return saved;
}
