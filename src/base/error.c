#include "base/error.h"

typedef struct {
    Place place;
} CudalearnErrorPrivate;

static void cudalearn_error_private_init(CudalearnErrorPrivate *details)
{
    details->place = (Place){0};
}

static void cudalearn_error_private_copy(const CudalearnErrorPrivate *from,
                                         CudalearnErrorPrivate *to)
{
    *to = *from;
}

static void cudalearn_error_private_clear(CudalearnErrorPrivate *details G_GNUC_UNUSED)
{
}

G_DEFINE_EXTENDED_ERROR(CudalearnError, cudalearn_error)

gboolean fail(GError **error, ErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(CUDALEARN_ERROR, (int)code, format, arguments));
    va_end(arguments);
    return FALSE;
}

gboolean fail_at(GError **error, ErrorCode code, Place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(CUDALEARN_ERROR, (int)code, format, arguments));
    va_end(arguments);
    error_locate(error, place);
    return FALSE;
}

void error_locate(GError **error, Place place)
{
    if (error == NULL || *error == NULL)
        return;
    if ((*error)->domain != CUDALEARN_ERROR) {
        g_autoptr(GError) foreign = g_steal_pointer(error);
        *error = g_error_new_literal(CUDALEARN_ERROR, ERROR_INPUT, foreign->message);
    }
    if (error_place(*error).file == NULL)
        cudalearn_error_get_private(*error)->place = place;
}

Place error_place(const GError *error)
{
    if (error->domain != CUDALEARN_ERROR)
        return (Place){0};
    return cudalearn_error_get_private(error)->place;
}
