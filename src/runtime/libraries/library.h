/* What the replacements for cuBLAS, cuRAND and cuFFT share. This folder declares their functions
 * itself, so cudalearn builds where NVIDIA's libraries and their headers are not installed. */
#pragma once

#include <library_types.h>

#include "runtime/api/entry.h"
#include "runtime/core/operation.h"

/* Each library has numbers of its own for its errors, and 0 for success. */
typedef int LibraryStatus;

/* Starts the definition of a library's function. Its symbol is `name` with `suffix`. */
#define EXPORTED_AS(type, name, suffix, ...)                                              \
    __attribute__((visibility("default"))) type name(__VA_ARGS__) __asm__(#name #suffix); \
    type name(__VA_ARGS__)
#define EXPORTED(name, ...) EXPORTED_AS(LibraryStatus, name, , __VA_ARGS__)

/* These return `status`. The program gets it only from the call, not from cudaGetLastError. The
 * second takes the finding. */
LibraryStatus library_refuse(Call *call, LibraryStatus status, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
LibraryStatus library_refuse_with(Call *call, LibraryStatus status, Finding *finding);

/* `rule` continues "it must be". */
LibraryStatus library_refuse_value(Call *call, LibraryStatus status, const char *parameter,
                                   gint64 value, const char *rule);
LibraryStatus library_refuse_null(Call *call, LibraryStatus status, const char *parameter);

typedef struct {
    const char *noun, *maker; /* "cuBLAS handle", "cublasCreate" */
    LibraryStatus if_invalid;
} HandleKind;

/* A handle is a small number, which is never given out again. The object is freed with g_free. */
gsize handle_add(Call *call, const HandleKind *kind, void *object);

/* NULL after refusing the call. */
void *handle_find(Call *call, const HandleKind *kind, gsize handle);

/* A real library waits for the device if it has device memory to free. */
void handle_remove(Call *call, gsize handle, gboolean waits);

/* For the timeline. */
const char *library_name_array(Runtime *runtime, const void *pointer);

/* The stream for a call's work. NULL if the call must fail, because the stream is not valid or the
 * device has failed. */
Stream *library_stream(Call *call, cudaStream_t handle);

/* The library's host code reads or writes the program's memory. If that is device memory, it ends
 * the program as the crash would. */
void library_use_on_host(Call *call, const char *parameter, const void *pointer, gsize bytes,
                         gboolean writes, Advice if_on_device);

/* Loads the first of `files` that is installed, and finds the symbol in it. If there is none, it
 * ends the program with a message that the call needs `what`. */
typedef struct {
    const char *files[5];
    const char *what;
} SystemLibrary;
void *system_library_find(Runtime *runtime, const SystemLibrary *library, const char *symbol,
                          const char *function, Place place);

/* For cublasGetProperty and the like. FALSE if there is no such property. */
gboolean library_get_property(const int version[3], int property, int *value);
