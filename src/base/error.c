#include "base/error.h"

#include "base/call-failure.h"

typedef struct {
    Place place;
    SourceStore *sources;
    gboolean is_too_large;
    CallFailure call_failure;
} CudalearnErrorPrivate;

static void cudalearn_error_private_init(CudalearnErrorPrivate *details)
{
    *details = (CudalearnErrorPrivate){0};
}

static void cudalearn_error_private_copy(const CudalearnErrorPrivate *from,
                                         CudalearnErrorPrivate *to)
{
    *to = *from;
    source_store_ref(to->sources);
}

static void cudalearn_error_private_clear(CudalearnErrorPrivate *details)
{
    source_store_unref(details->sources);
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

gboolean fail_too_large(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    GError *made = g_error_new_valist(CUDALEARN_ERROR, ERROR_UNSUPPORTED, format, arguments);
    va_end(arguments);
    cudalearn_error_get_private(made)->is_too_large = TRUE;
    g_propagate_error(error, made);
    return FALSE;
}

gboolean error_is_too_large(const GError *error)
{
    return error != NULL && error->domain == CUDALEARN_ERROR &&
           cudalearn_error_get_private(error)->is_too_large;
}

gboolean error_set_call_failure(GError **error, CallFailure failure)
{
    if (error != NULL && g_error_matches(*error, CUDALEARN_ERROR, ERROR_INPUT))
        cudalearn_error_get_private(*error)->call_failure = failure;
    return FALSE;
}

CallFailure error_call_failure(const GError *error)
{
    return error != NULL && error->domain == CUDALEARN_ERROR
               ? cudalearn_error_get_private(error)->call_failure
               : CALL_FAILURE_NONE;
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

void error_attach_sources(GError **error, SourceStore *sources)
{
    if (error != NULL && *error != NULL && (*error)->domain == CUDALEARN_ERROR &&
        error_sources(*error) == NULL)
        cudalearn_error_get_private(*error)->sources = source_store_ref(sources);
}

SourceStore *error_sources(const GError *error)
{
    return error->domain == CUDALEARN_ERROR ? cudalearn_error_get_private(error)->sources : NULL;
}
