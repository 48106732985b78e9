/* The entry points of blas-routines.def. All of their parameters are integers or pointers, which
 * Linux passes to a variadic function just as it does to any other. */
#include "runtime/libraries/blas-compute.h"
#include "runtime/libraries/blas-shapes.h"

static LibraryStatus call_routine(const BlasRoutine *routine, gsize handle, va_list *arguments)
{
    g_auto(Call) call = call_begin(process_runtime, routine->name);
    const BlasHandle *blas_handle = handle_find(&call, &blas_handle_kind, handle);
    if (blas_handle == NULL)
        return BLAS_NOT_INITIALIZED;
    BlasCall blas;
    LibraryStatus status = blas_read_arguments(&call, routine, arguments, &blas);
    return status != 0 ? status : blas_queue(&call, blas_handle, &blas);
}

#define ENTRY(name, suffix, is_wide, type, stem, shape, compute, parameters)           \
    EXPORTED(name##suffix, gsize handle, ...)                                          \
    {                                                                                  \
        static const BlasRoutine routine = {                                           \
            #name, type, stem, parameters, shape_##shape, compute_##compute, is_wide}; \
        va_list arguments;                                                             \
        va_start(arguments, handle);                                                   \
        LibraryStatus status = call_routine(&routine, handle, &arguments);             \
        va_end(arguments);                                                             \
        return status;                                                                 \
    }

#define ROUTINE(name, suffix, ...)                  \
    ENTRY(cublas##name, suffix, FALSE, __VA_ARGS__) \
    ENTRY(cublas##name, suffix##_64, TRUE, __VA_ARGS__)
#define XT_ROUTINE(name, ...) ENTRY(cublasXt##name, , TRUE, __VA_ARGS__)
#include "runtime/libraries/blas-routines.def"
