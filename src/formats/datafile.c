#include "formats/datafile.h"

#include "base/busy.h"
#include "base/error.h"
#include "base/paths.h"
#include "formats/pngfile.h"
#include "formats/savefile.h"

typedef struct {
    const char *ending;
    char separator; /* 0 unless it is text */
} Format;

static const Format *find_format(const char *path, GError **error)
{
    static const Format formats[] = {{".npy", 0},   {".npz", 0},    {".png", 0},
                                     {".csv", ','}, {".tsv", '\t'}, {".txt", ' '}};
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
        if (path_has_ending(path, formats[i].ending))
            return &formats[i];
    fail(error, ERROR_INPUT,
         "the name of a data file ends in .npz, .npy, .tsv, .csv, .txt or .png, and %s does not%s",
         path,
         path_has_ending(path, ".pt") || path_has_ending(path, ".pth") ||
                 path_has_ending(path, ".safetensors")
             ? "; save a tensor with numpy.save(\"x.npy\", x.float().cpu().numpy())"
             : "");
    return NULL;
}

gboolean is_datafile_name(const char *path)
{
    return find_format(path, NULL) != NULL;
}

gboolean is_numpy_name(const char *path)
{
    return path_has_ending(path, ".npy") || path_has_ending(path, ".npz");
}

Array *datafile_load(DataRequest *request, GError **error)
{
    const char *path = request->path;
    const Array *form = request->form;
    const Format *format = find_format(path, error);
    if (format == NULL)
        return NULL;
    if (path_has_ending(path, ".npz"))
        return npz_load(request, error);
    if (request->member != NULL)
        fail(error, ERROR_INPUT, "only an .npz file has arrays to choose from, and %s is not one",
             path);
    else if (is_numpy_name(path))
        return npy_load(request, error);
    else if (form->type == TYPE_OF_FILE)
        fail(error, ERROR_INPUT,
             "%s does not say what type its numbers have; declare one, as in float %s[][]", path,
             form->name);
    else if (format->separator != 0)
        return csv_load(path, form, error);
    else
        return pngfile_load(path, form->name, form->type, array_channels(form), error);
    return NULL;
}

typedef struct {
    const Array *array;
    char separator;
} Contents;

static gboolean write_array(FILE *file, gconstpointer data, GError **error)
{
    const Contents *contents = data;
    if (contents->separator != 0)
        return csv_write(file, contents->array, contents->separator, error);
    npy_write(file, contents->array);
    return TRUE;
}

static gboolean save_png(const char *path, const Array *array, GError **error)
{
    g_autoptr(GBytes) png = savefile_check_kind(path, "\\x89PNG", "a PNG picture", error)
                                ? pngfile_from_array(array, error)
                                : NULL;
    return png != NULL &&
           savefile_write(path, g_bytes_get_data(png, NULL), g_bytes_get_size(png), error);
}

gboolean datafile_save(const char *path, const GPtrArray *arrays, GError **error)
{
    BUSY busy = busy_begin("saving %s", path);
    const Format *format = find_format(path, error);
    if (format == NULL)
        return FALSE;
    if (path_has_ending(path, ".npz"))
        return npz_save(path, arrays, error);
    if (arrays->len > 1)
        return fail(
            error, ERROR_INPUT,
            "only an .npz file holds several arrays, or a struct with fields of different types");
    const Array *array = arrays->pdata[0];
    if (is_png_name(path))
        return save_png(path, array, error);
    gboolean may_replace =
        format->separator == 0
            ? savefile_check_kind(path, "\\x93NUMPY", "a NumPy array", error)
            : !csv_holds_words(path) ||
                  savefile_refuse(path, "a table of numbers without other text", error);
    return may_replace &&
           savefile_write_with(path, write_array, &(Contents){array, format->separator}, error);
}
