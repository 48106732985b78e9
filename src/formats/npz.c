/* NumPy's .npz: a zip archive with an .npy file for each array. */
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <string.h>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/paths.h"
#include "formats/datafile.h"
#include "formats/savefile.h"

#define ENDING ".npy"
enum { PIECE_BYTES = 1 << 16, MOST_LISTED = 12 };

typedef struct archive ZipReader, ZipWriter;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZipReader, archive_read_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZipWriter, archive_write_free)

static gboolean fail_for_zip(struct archive *zip, const char *verb, const char *path,
                             GError **error)
{
    const char *reason = archive_error_string(zip);
    g_autofree char *line = g_strdup(reason != NULL ? reason : "it is damaged");
    return interrupt_check(error) &&
           fail(error, ERROR_INPUT, "cannot %s %s: %s", verb, path, g_strchomp(line));
}

static ZipReader *open_zip(const char *path, GError **error)
{
    g_autoptr(ZipReader) zip = archive_read_new();
    archive_read_support_format_zip_seekable(zip);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        fail(error, ERROR_INPUT, "cannot read %s: %s", path,
             g_file_test(path, G_FILE_TEST_EXISTS) ? "it is not a regular file"
                                                   : g_strerror(ENOENT));
    else if (archive_read_open_filename(zip, path, PIECE_BYTES) != ARCHIVE_OK)
        fail(error, ERROR_INPUT,
             "%s is not an .npz file, or it is cut short; numpy.savez writes one", path);
    else
        return g_steal_pointer(&zip);
    return NULL;
}

/* Moves to the next file. *entry is NULL at the end. */
static gboolean next_entry(ZipReader *zip, const char *path, struct archive_entry **entry,
                           GError **error)
{
    int status = archive_read_next_header(zip, entry);
    if (status == ARCHIVE_EOF)
        *entry = NULL;
    return status >= ARCHIVE_WARN || fail_for_zip(zip, "read", path, error);
}

/* The name that NumPy gives the array, or NULL if the entry is not one. The caller frees it. */
static char *member_name(struct archive_entry *entry)
{
    const char *name = archive_entry_pathname(entry);
    return name != NULL && path_has_ending(name, ENDING) && !g_str_has_prefix(name, "__MACOSX/")
               ? g_strndup(name, strlen(name) - strlen(ENDING))
               : NULL;
}

static GPtrArray *list_members(const char *path, GError **error)
{
    g_autoptr(ZipReader) zip = open_zip(path, error);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (struct archive_entry *entry; zip != NULL && next_entry(zip, path, &entry, error);) {
        if (entry == NULL)
            return g_steal_pointer(&names);
        char *name = member_name(entry);
        if (name != NULL)
            g_ptr_array_add(names, name);
    }
    return NULL;
}

static const char *choose_member(const DataRequest *request, GPtrArray *names, GError **error)
{
    const char *wanted = request->member != NULL ? request->member : request->form->name;
    if (g_ptr_array_find_with_equal_func(names, wanted, g_str_equal, NULL))
        return wanted;
    if (request->member == NULL && names->len == 1)
        return names->pdata[0];
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < MIN(names->len, MOST_LISTED); i++)
        g_string_append_printf(list, "%s\"%.60s\"", i > 0 ? ", " : "", (char *)names->pdata[i]);
    if (names->len > MOST_LISTED)
        g_string_append_printf(list, " and %u more", names->len - MOST_LISTED);
    if (names->len == 0)
        fail(error, ERROR_INPUT, "%s holds no arrays", request->path);
    else if (request->member != NULL)
        fail(error, ERROR_INPUT, "%s has no array \"%s\"; it has %s", request->path, wanted,
             list->str);
    else
        fail(error, ERROR_INPUT, "%s has the arrays %s; choose one, as in file(\"%s\", \"%.60s\")",
             request->path, list->str, request->path, (char *)names->pdata[0]);
    return NULL;
}

static ssize_t read_piece(void *zip, char *bytes, size_t size)
{
    la_ssize_t length = archive_read_data(zip, bytes, size);
    return MAX(length, -1);
}

static Array *read_member(ZipReader *zip, DataRequest *request, const char *name, GError **error)
{
    FILE *file = fopencookie(zip, "r", (cookie_io_functions_t){.read = read_piece});
    g_autofree char *label = g_strdup_printf("\"%s\" in %s", name, request->path);
    if (file == NULL) {
        fail(error, ERROR_UNSUPPORTED, "there is not enough memory to read %s", label);
        return NULL;
    }
    g_autoptr(Array) array = npy_read(file, label, request, error);
    /* The checksum is tested when a read reaches the end. */
    if (array != NULL)
        (void)fgetc(file);
    if (ferror(file)) {
        g_clear_error(error);
        g_clear_pointer(&array, array_unref);
        fail_for_zip(zip, "read", label, error);
    }
    fclose(file);
    return g_steal_pointer(&array);
}

Array *npz_load(DataRequest *request, GError **error)
{
    g_autoptr(GPtrArray) names = list_members(request->path, error);
    const char *wanted = names != NULL ? choose_member(request, names, error) : NULL;
    g_autoptr(ZipReader) zip = wanted != NULL ? open_zip(request->path, error) : NULL;
    for (struct archive_entry *entry;
         zip != NULL && next_entry(zip, request->path, &entry, error);) {
        if (entry == NULL) {
            fail(error, ERROR_INPUT, "%s changed while it was being read", request->path);
            break;
        }
        g_autofree char *name = member_name(entry);
        if (g_strcmp0(name, wanted) == 0)
            return read_member(zip, request, name, error);
    }
    return NULL;
}

static ssize_t write_piece(void *zip, const char *bytes, size_t size)
{
    la_ssize_t length = interrupt_pending() ? 0 : archive_write_data(zip, bytes, size);
    return MAX(length, 0);
}

static gboolean write_member(ZipWriter *zip, const Array *array)
{
    g_autofree char *name = g_strconcat(array->name, ENDING, NULL);
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    int status = archive_write_header(zip, entry);
    archive_entry_free(entry);
    FILE *file = status == ARCHIVE_OK
                     ? fopencookie(zip, "w", (cookie_io_functions_t){.write = write_piece})
                     : NULL;
    if (file == NULL)
        return FALSE;
    npy_write(file, array);
    gboolean written = !ferror(file);
    return fclose(file) == 0 && written;
}

typedef struct {
    const char *path;
    const GPtrArray *arrays;
} Contents;

static gboolean is_replaced(const Contents *contents, struct archive_entry *entry)
{
    g_autofree char *name = member_name(entry);
    for (guint i = 0; i < contents->arrays->len; i++)
        if (g_strcmp0(name, ((const Array *)contents->arrays->pdata[i])->name) == 0)
            return TRUE;
    return FALSE;
}

static gboolean copy_entry(ZipReader *old, ZipWriter *zip, struct archive_entry *entry,
                           const char *path, GError **error)
{
    char piece[PIECE_BYTES];
    if (archive_write_header(zip, entry) < ARCHIVE_WARN)
        return fail_for_zip(zip, "write", path, error);
    for (ssize_t length; (length = read_piece(old, piece, sizeof piece)) != 0;) {
        if (length < 0)
            return fail_for_zip(old, "read", path, error);
        if (write_piece(zip, piece, (size_t)length) != length)
            return fail_for_zip(zip, "write", path, error);
    }
    return TRUE;
}

static gboolean keep_others(ZipWriter *zip, const Contents *contents, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(contents->path, FALSE, NULL);
    if (file == NULL ? !g_file_test(contents->path, G_FILE_TEST_EXISTS)
                     : g_mapped_file_get_length(file) == 0)
        return TRUE;
    g_autoptr(ZipReader) old = open_zip(contents->path, error);
    for (struct archive_entry *entry;
         old != NULL && next_entry(old, contents->path, &entry, error);) {
        if (entry == NULL)
            return TRUE;
        if (!is_replaced(contents, entry) && !copy_entry(old, zip, entry, contents->path, error))
            break;
    }
    return FALSE;
}

/* The fastest level of compression: floats hardly shrink, and runs of zeros shrink at any level. */
static gboolean write_zip(FILE *file, gconstpointer data, GError **error)
{
    const Contents *contents = data;
    g_autoptr(ZipWriter) zip = archive_write_new();
    archive_write_set_format_zip(zip);
    archive_write_set_options(zip, "zip:compression-level=1");
    archive_write_set_bytes_in_last_block(zip, 1);
    if (archive_write_open_FILE(zip, file) != ARCHIVE_OK)
        return fail_for_zip(zip, "write", contents->path, error);
    if (!keep_others(zip, contents, error))
        return FALSE;
    for (guint i = 0; i < contents->arrays->len; i++)
        if (!write_member(zip, contents->arrays->pdata[i]))
            return fail_for_zip(zip, "write", contents->path, error);
    return archive_write_close(zip) == ARCHIVE_OK ||
           fail_for_zip(zip, "write", contents->path, error);
}

gboolean npz_save(const char *path, const GPtrArray *arrays, GError **error)
{
    return savefile_check_kind(path, "PK", "a NumPy archive", error) &&
           savefile_write_with(path, write_zip, &(Contents){path, arrays}, error);
}
