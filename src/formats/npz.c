/* NumPy's .npz: a zip archive with an .npy file for each array. */
#include <errno.h>
#include <string.h>
#include <zip.h>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/paths.h"
#include "formats/datafile.h"
#include "formats/savefile.h"

#define ENDING ".npy"
enum { PIECE_BYTES = 1 << 16, MOST_LISTED = 12 };

/* Floats hardly shrink, and runs of zeros shrink at any level. */
enum { FASTEST_COMPRESSION = 1 };

/* 1 January 1980, the first date that a zip file can hold, so that one script gives one file. */
enum { FIRST_DOS_DATE = 1 << 5 | 1 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_t, zip_discard)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, zip_fclose)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_source_t, zip_source_free)

static gboolean fail_for_zip(const char *verb, const char *path, const char *reason, GError **error)
{
    return interrupt_check(error) &&
           fail(error, ERROR_INPUT, "cannot %s %s: %s", verb, path, reason);
}

static gboolean fail_as_damaged(const char *path, GError **error)
{
    return fail(error, ERROR_INPUT,
                "%s is not an .npz file, or it is cut short; numpy.savez writes one", path);
}

static zip_t *open_zip(const char *path, GError **error)
{
    int code = ZIP_ER_OK;
    zip_t *zip = zip_open(path, ZIP_RDONLY, &code);
    if (code == ZIP_ER_NOENT || code == ZIP_ER_OPEN)
        fail_for_zip("read", path, g_strerror(code == ZIP_ER_NOENT ? ENOENT : errno), error);
    else if (zip == NULL)
        fail_as_damaged(path, error);
    return zip;
}

/* The name that NumPy gives the array, or NULL if the entry is not one. The caller frees it. */
static char *member_name(zip_t *zip, zip_uint64_t index)
{
    const char *name = zip_get_name(zip, index, 0);
    return name != NULL && path_has_ending(name, ENDING) && !g_str_has_prefix(name, "__MACOSX/")
               ? g_strndup(name, strlen(name) - strlen(ENDING))
               : NULL;
}

static gboolean choose_member(zip_t *zip, const DataRequest *request, zip_uint64_t *chosen,
                              GError **error)
{
    const char *wanted = request->member != NULL ? request->member : request->form->name;
    g_autoptr(GString) list = g_string_new(NULL);
    guint count = 0;
    for (zip_uint64_t index = 0; index < (zip_uint64_t)zip_get_num_entries(zip, 0); index++) {
        g_autofree char *name = member_name(zip, index);
        if (name == NULL)
            continue;
        *chosen = index;
        if (g_str_equal(name, wanted))
            return TRUE;
        if (count++ < MOST_LISTED)
            g_string_append_printf(list, "%s\"%s\"", count > 1 ? ", " : "", name);
    }
    if (count > MOST_LISTED)
        g_string_append_printf(list, " and %u more", count - MOST_LISTED);
    if (count == 0)
        return fail(error, ERROR_INPUT, "%s holds no arrays", request->path);
    if (request->member != NULL)
        return fail(error, ERROR_INPUT, "%s has no array \"%s\"; it has %s", request->path, wanted,
                    list->str);
    return count == 1 ||
           fail(error, ERROR_INPUT, "%s has the arrays %s; choose one, as in file(\"%s\", %.*s)",
                request->path, list->str, request->path, (int)strcspn(list->str, ","), list->str);
}

static ssize_t read_piece(void *member, char *bytes, size_t size)
{
    return zip_fread(member, bytes, size);
}

Array *npz_load(DataRequest *request, GError **error)
{
    g_autoptr(zip_t) zip = open_zip(request->path, error);
    zip_uint64_t index = 0;
    if (zip == NULL || !choose_member(zip, request, &index, error))
        return NULL;
    g_autofree char *name = member_name(zip, index);
    g_autofree char *label = g_strdup_printf("\"%s\" in %s", name, request->path);
    g_autoptr(zip_file_t) member = zip_fopen_index(zip, index, 0);
    FILE *file = member != NULL
                     ? fopencookie(member, "r", (cookie_io_functions_t){.read = read_piece})
                     : NULL;
    if (file == NULL) {
        fail_for_zip("read", label, zip_strerror(zip), error);
        return NULL;
    }
    g_autoptr(Array) array = npy_read(file, label, request, error);
    /* The checksum is tested when a read reaches the end. */
    if (array != NULL)
        (void)fgetc(file);
    if (ferror(file)) {
        g_clear_error(error);
        g_clear_pointer(&array, array_unref);
        fail_for_zip("read", label, zip_file_strerror(member), error);
    }
    fclose(file);
    return g_steal_pointer(&array);
}

static gboolean add_member(zip_t *zip, const Array *array)
{
    char *bytes = NULL;
    size_t length = 0;
    FILE *file = open_memstream(&bytes, &length);
    if (file == NULL)
        return FALSE;
    npy_write(file, array);
    gboolean is_complete = !ferror(file);
    is_complete &= fclose(file) == 0;
    zip_source_t *source = is_complete ? zip_source_buffer(zip, bytes, length, TRUE) : NULL;
    if (source == NULL) {
        free(bytes);
        return FALSE;
    }
    g_autofree char *name = g_strconcat(array->name, ENDING, NULL);
    zip_int64_t index = zip_file_add(zip, name, source, ZIP_FL_OVERWRITE);
    if (index < 0)
        zip_source_free(source);
    return index >= 0 &&
           zip_set_file_compression(zip, (zip_uint64_t)index, ZIP_CM_DEFLATE,
                                    FASTEST_COMPRESSION) == 0 &&
           zip_file_set_dostime(zip, (zip_uint64_t)index, 0, FIRST_DOS_DATE, 0) == 0;
}

static int is_cancelled(G_GNUC_UNUSED zip_t *zip, G_GNUC_UNUSED void *state)
{
    return interrupt_pending();
}

static gboolean add_members(zip_source_t *archive, const char *path, const GPtrArray *arrays,
                            GError **error)
{
    g_autoptr(zip_t) zip = zip_open_from_source(archive, 0, NULL);
    if (zip == NULL)
        return fail_as_damaged(path, error);
    zip_source_keep(archive);
    zip_register_cancel_callback_with_state(zip, is_cancelled, NULL, NULL);
    for (guint i = 0; i < arrays->len; i++)
        if (!add_member(zip, arrays->pdata[i]))
            return fail_for_zip("write", path, g_strerror(ENOMEM), error);
    if (zip_close(zip) != 0)
        return fail_for_zip("write", path, zip_strerror(zip), error);
    zip = NULL;
    return TRUE;
}

static gboolean write_archive(FILE *file, gconstpointer data, GError **error)
{
    zip_source_t *archive = (zip_source_t *)data;
    char piece[PIECE_BYTES];
    zip_int64_t length = zip_source_open(archive);
    while (length >= 0 && (length = zip_source_read(archive, piece, sizeof piece)) > 0)
        fwrite(piece, 1, (size_t)length, file);
    zip_source_close(archive);
    return length == 0 || fail(error, ERROR_UNSUPPORTED, "the archive could not be made");
}

/* The archive is changed in memory, so that the file is replaced as safely as any other. */
gboolean npz_save(const char *path, const GPtrArray *arrays, GError **error)
{
    if (!savefile_check_kind(path, "PK", "a NumPy archive", error))
        return FALSE;
    gboolean exists = g_file_test(path, G_FILE_TEST_IS_REGULAR);
    g_autoptr(GMappedFile) old = exists ? g_mapped_file_new(path, FALSE, error) : NULL;
    if (exists && old == NULL)
        return FALSE;
    g_autoptr(zip_source_t) archive =
        zip_source_buffer_create(exists ? g_mapped_file_get_contents(old) : NULL,
                                 exists ? g_mapped_file_get_length(old) : 0, FALSE, NULL);
    if (archive == NULL)
        return fail_for_zip("write", path, g_strerror(ENOMEM), error);
    return add_members(archive, path, arrays, error) &&
           savefile_write_with(path, write_archive, archive, error);
}
