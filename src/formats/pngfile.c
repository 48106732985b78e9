#include "formats/pngfile.h"

#include <errno.h>
#include <png.h>
#include <string.h>

#include "base/convert.h"
#include "base/error.h"
#include "base/paths.h"

enum { RGBA = 4, ALPHA = 3, SAMPLE_BYTES = 2, PIXEL_BYTES = RGBA * SAMPLE_BYTES, WHITE = 255 };

gboolean is_png_name(const char *path)
{
    return path_has_ending(path, ".png");
}

/* Any picture is read as 16-bit RGBA. libpng's simplified reader would not do: it changes the
 * values of a file that states a gamma. */
typedef struct {
    const char *path;
    GError **error;
    gsize height, width;
    gboolean is_deep; /* the file has 16 bits in each sample */
    guint8 *samples;
} Reader;

static void on_error(png_structp png, png_const_charp message)
{
    Reader *reader = png_get_error_ptr(png);
    fail(reader->error, ERROR_INPUT, "cannot read %s as a PNG picture: %s", reader->path,
         feof(png_get_io_ptr(png)) ? "it ends too soon" : message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png G_GNUC_UNUSED, png_const_charp message G_GNUC_UNUSED)
{
}

static gboolean decode(Reader *reader, png_structp png, png_infop info)
{
    if (setjmp(png_jmpbuf(png)) != 0)
        return FALSE;
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png, info);
    reader->height = png_get_image_height(png, info);
    reader->width = png_get_image_width(png, info);
    if (reader->height * reader->width > PNG_MOST_PIXELS)
        return fail(reader->error, ERROR_INPUT, "%s has %zu x %zu pixels, and the limit is %d",
                    reader->path, reader->width, reader->height, PNG_MOST_PIXELS);
    reader->is_deep = png_get_bit_depth(png, info) == 16;
    png_set_expand_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, G_MAXUINT16, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    reader->samples = g_try_malloc0_n(reader->height * reader->width, PIXEL_BYTES);
    if (reader->samples == NULL)
        png_error(png, "there is not enough memory");
    for (int pass = 0; pass < passes; pass++)
        for (gsize row = 0; row < reader->height; row++)
            png_read_row(png, reader->samples + row * reader->width * PIXEL_BYTES, NULL);
    return TRUE;
}

static gboolean read_samples(Reader *reader)
{
    FILE *file = fopen(reader->path, "rbe");
    if (file == NULL)
        return fail(reader->error, ERROR_INPUT, "cannot read %s: %s", reader->path,
                    g_strerror(errno));
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, reader, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    gboolean decoded = decode(reader, png, info);
    png_destroy_read_struct(&png, &info, NULL);
    fclose(file);
    return decoded;
}

static guint sample_at(const Reader *reader, gsize pixel, gsize channel)
{
    const guint8 *bytes = reader->samples + pixel * PIXEL_BYTES + channel * SAMPLE_BYTES;
    return (guint)bytes[0] << 8 | bytes[1];
}

static gsize fewest_channels(const Reader *reader)
{
    gsize channels = 1;
    for (gsize pixel = 0; pixel < reader->height * reader->width; pixel++) {
        guint red = sample_at(reader, pixel, 0);
        if (sample_at(reader, pixel, ALPHA) != G_MAXUINT16)
            return RGBA;
        if (sample_at(reader, pixel, 1) != red || sample_at(reader, pixel, 2) != red)
            channels = 3;
    }
    return channels;
}

/* Floats get values up to 255 whatever the file's depth, because they lose no precision that way.
 * Integers that are wider than a byte get a 16-bit file's own values. */
static gboolean fill_array(Array *array, const Reader *reader, GError **error)
{
    gsize channels = array_channels(array), size = element_size(array->type);
    gboolean is_floating = element_is_floating(array->type);
    double step = reader->is_deep && !is_floating && size > 1 ? 1 : G_MAXUINT16 / (double)WHITE;
    double largest = size == 1 && element_is_signed(array->type) ? G_MAXINT8
                     : array->type == ELEMENT_SHORT              ? G_MAXINT16
                                                                 : G_MAXUINT16;
    double reals[PATCH_RUN];
    for (gsize first = 0; first < array->count; first += PATCH_RUN) {
        gsize count = MIN(array->count - first, PATCH_RUN);
        for (gsize i = 0; i < count; i++) {
            guint sample = sample_at(reader, (first + i) / channels, (first + i) % channels);
            reals[i] = sample / step;
            if (is_floating || (reals[i] <= largest && reals[i] == floor(reals[i])))
                continue;
            if (reader->is_deep)
                return fail(error, ERROR_INPUT,
                            "%s is a 16-bit picture, and its value %u does not fit an element of "
                            "type %s; use unsigned short or float",
                            reader->path, sample, element_name(array->type));
            return fail(error, ERROR_INPUT,
                        "%s holds the value %.0f, which does not fit a char; use unsigned char",
                        reader->path, reals[i]);
        }
        convert_elements(array->type, array->data + first * size, ELEMENT_DOUBLE, reals, count);
    }
    return TRUE;
}

Array *pngfile_load(const char *path, const char *name, ElementType type, gsize channels,
                    GError **error)
{
    Reader reader = {path, error};
    gboolean decoded = read_samples(&reader);
    g_autofree guint8 *samples = reader.samples;
    if (!decoded || samples == NULL)
        return NULL;
    gsize fewest = fewest_channels(&reader);
    gsize shape[] = {reader.height, reader.width, MAX(channels, fewest)};
    g_autoptr(Array) array = array_new(name, type, shape[2] > 1 ? 3 : 2, shape, error);
    return array != NULL && fill_array(array, &reader, error) ? g_steal_pointer(&array) : NULL;
}

Interval pngfile_span(const Array *array)
{
    Interval span = EMPTY_INTERVAL;
    span_take(&span, array, 0, array->count);
    if (span.low >= 0 && span.high <= WHITE)
        return (Interval){
            0, element_is_floating(array->type) && span.high > 0 && span.high <= 1 ? 1 : WHITE};
    return span;
}

GBytes *pngfile_from_array(const Array *array, GError **error)
{
    gsize channels = array_channels(array);
    if (array->rank != (channels > 1 ? 3 : 2)) {
        g_autofree char *declaration = array_describe(array);
        fail(error, ERROR_INPUT,
             "a picture is [HEIGHT][WIDTH], or [HEIGHT][WIDTH][3] in colour, and this is %s",
             declaration);
        return NULL;
    }
    Interval span = pngfile_span(array);
    g_autofree guint8 *pixels = g_malloc(array->count);
    double reals[PATCH_RUN];
    for (gsize first = 0; first < array->count; first += PATCH_RUN) {
        gsize count = MIN(array->count - first, PATCH_RUN);
        array_read_reals(array, first, count, reals);
        for (gsize i = 0; i < count; i++)
            pixels[first + i] = (guint8)lround(span_share(span, reals[i]) * WHITE);
    }
    return pngfile_from_pixels(pixels, array->shape[0], array->shape[1], channels, error);
}

GBytes *pngfile_from_pixels(const guint8 *pixels, gsize height, gsize width, gsize channels,
                            GError **error)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)width,
                       .height = (png_uint_32)height,
                       .format = channels == 1   ? PNG_FORMAT_GRAY
                                 : channels == 3 ? PNG_FORMAT_RGB
                                                 : PNG_FORMAT_RGBA};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    g_autofree guint8 *bytes = g_malloc(size);
    if (png_image_write_to_memory(&image, bytes, &size, FALSE, pixels, 0, NULL))
        return g_bytes_new_take(g_steal_pointer(&bytes), size);
    fail(error, ERROR_INPUT, "cannot make a PNG picture of %zu x %zu pixels: %s", width, height,
         image.message);
    return NULL;
}
