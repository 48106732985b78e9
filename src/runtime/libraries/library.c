#include "runtime/libraries/library.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "findings/words.h"
#include "runtime/core/context.h"
#include "runtime/core/host-heap.h"

typedef struct {
    const HandleKind *kind;
    void *object;
} Handle;

struct Libraries {
    GHashTable *handles; /* a number -> Handle */
    gsize last_handle;
    GHashTable *loaded; /* SystemLibrary -> what dlopen gave */
};

static Libraries *libraries_of(Runtime *runtime)
{
    if (runtime->libraries == NULL) {
        runtime->libraries = g_new(Libraries, 1);
        *runtime->libraries = (Libraries){g_hash_table_new_full(NULL, NULL, NULL, g_free), 0,
                                          g_hash_table_new(NULL, NULL)};
    }
    return runtime->libraries;
}

static LibraryStatus refuse(Call *call, LibraryStatus status, char *text, GPtrArray *findings)
{
    send_message(call->runtime, &(Message){MESSAGE_REFUSAL, call->function, call_place(call), text,
                                           -MAX(status, 1), .findings = findings});
    call->facts.status = CALL_INVALID_VALUE;
    return status;
}

LibraryStatus library_refuse(Call *call, LibraryStatus status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return refuse(call, status, text, NULL);
}

LibraryStatus library_refuse_with(Call *call, LibraryStatus status, Finding *finding)
{
    g_autofree char *text = finding_message(finding);
    g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func(g_free);
    finding->advice_details = finding->details;
    g_ptr_array_add(findings, finding);
    return refuse(call, status, text, findings);
}

LibraryStatus library_refuse_value(Call *call, LibraryStatus status, const char *parameter,
                                   gint64 value, const char *rule)
{
    return library_refuse_with(
        call, status,
        call_finding(call, CAUSE_ARGUMENT_REFUSED, (Details){{value}, {NULL, parameter, rule}}));
}

LibraryStatus library_refuse_null(Call *call, LibraryStatus status, const char *parameter)
{
    return library_refuse_with(
        call, status,
        call_finding(call, CAUSE_OPERAND_IS_NULL, (Details){.names = {NULL, parameter}}));
}

gsize handle_add(Call *call, const HandleKind *kind, void *object)
{
    Libraries *libraries = libraries_of(call->runtime);
    g_hash_table_insert(libraries->handles, GSIZE_TO_POINTER(++libraries->last_handle),
                        g_memdup2(&(Handle){kind, object}, sizeof(Handle)));
    return libraries->last_handle;
}

void *handle_find(Call *call, const HandleKind *kind, gsize handle)
{
    const Handle *found =
        g_hash_table_lookup(libraries_of(call->runtime)->handles, GSIZE_TO_POINTER(handle));
    if (found != NULL && found->kind == kind)
        return found->object;
    library_refuse_with(call, kind->if_invalid,
                        call_finding(call, CAUSE_NO_SUCH_HANDLE,
                                     (Details){.names = {NULL, kind->noun, kind->maker}}));
    return NULL;
}

void handle_remove(Call *call, gsize handle, gboolean waits)
{
    GHashTable *handles = libraries_of(call->runtime)->handles;
    g_free(((Handle *)g_hash_table_lookup(handles, GSIZE_TO_POINTER(handle)))->object);
    g_hash_table_remove(handles, GSIZE_TO_POINTER(handle));
    if (waits)
        queue_wait_for_device(call->runtime, context_current(call->runtime));
}

const char *library_name_array(Runtime *runtime, const void *pointer)
{
    const Allocation *allocation = allocation_near(runtime, GPOINTER_TO_SIZE(pointer));
    return allocation != NULL ? allocation->name : "the host";
}

/* The libraries are not built with --default-stream per-thread. */
Stream *library_stream(Call *call, cudaStream_t handle)
{
    Stream *stream;
    return call_admit(call) == CALL_SUCCESS &&
                   stream_find(call, handle != NULL ? handle : cudaStreamLegacy, &stream) ==
                       cudaSuccess
               ? stream
               : NULL;
}

/* It costs a search of the stack, which a scalar is not worth. */
static void check_host_size(Call *call, guint64 address, gsize bytes, gboolean writes)
{
    HostBuffer buffer;
    if (bytes <= 2 * sizeof(double) || !host_buffer_find(call->runtime, address, &buffer) ||
        bytes <= buffer.address + buffer.bytes - address)
        return;
    Details details = {{(gint64)bytes, (gint64)buffer.bytes, (gint64)(address - buffer.address)}};
    Finding *finding = call_finding(
        call, address != buffer.address ? CAUSE_COPY_TOO_LONG_FROM : CAUSE_COPY_TOO_LONG, details);
    finding->first.access = writes ? ACCESS_WRITE : ACCESS_READ;
    finding->advice = ADVICE_COUNT_ELEMENTS;
    finding->spot.name = buffer.name != NULL ? buffer.name : "the host's array";
    finding->allocated = buffer.place;
    send_finding(call->runtime, call->function, finding);
    stop_program();
}

void library_use_on_host(Call *call, const char *parameter, const void *pointer, gsize bytes,
                         gboolean writes, Advice if_on_device)
{
    const Allocation *allocation = allocation_near(call->runtime, GPOINTER_TO_SIZE(pointer));
    if (allocation == NULL || allocation->kind != MEMORY_DEVICE) {
        check_host_size(call, GPOINTER_TO_SIZE(pointer), bytes, writes);
        watch_access(pointer, bytes, writes ? HOST_STORES : HOST_CONSUMES,
                     __builtin_return_address(0));
        return;
    }
    Finding *finding =
        call_finding(call, CAUSE_HOST_OPERAND_ON_DEVICE, (Details){.names = {NULL, parameter}});
    finding->advice = if_on_device;
    send_finding(call->runtime, call->function, allocation_describe(allocation, finding));
    stop_program();
}

/* With threads, OpenBLAS's rounding would depend on the number of cores. The queue would also take
 * them for the program's own, which may yet set a kernel's flag. */
static void *open_without_threads(const char *file)
{
    static const char variable[] = "OPENBLAS_NUM_THREADS";
    g_autofree char *before = g_strdup(g_getenv(variable));
    setenv(variable, "1", TRUE);
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    if (before != NULL)
        setenv(variable, before, TRUE);
    else
        unsetenv(variable);
    return library;
}

void *system_library_find(Runtime *runtime, const SystemLibrary *library, const char *symbol,
                          const char *function, Place place)
{
    GHashTable *loaded = libraries_of(runtime)->loaded;
    void *handle = g_hash_table_lookup(loaded, library);
    for (const char *const *file = library->files; handle == NULL && *file != NULL; file++)
        if ((handle = open_without_threads(*file)) != NULL)
            g_hash_table_insert(loaded, (gpointer)library, handle);
    void *found = handle != NULL ? dlsym(handle, symbol) : NULL;
    if (found == NULL)
        stop_unsupported(runtime, place, "on the simulator, %s needs %s", function, library->what);
    return found;
}

gboolean library_get_property(const int version[3], int property, int *value)
{
    if (value == NULL || property < MAJOR_VERSION || property > PATCH_LEVEL)
        return FALSE;
    *value = version[property];
    return TRUE;
}
