/* Calls a host reference in a process of its own, and puts its failures into words. */
#include <signal.h>
#include <string.h>

#include "base/channel.h"
#include "base/child.h"
#include "base/error.h"
#include "base/paths.h"
#include "base/quota.h"
#include "base/words.h"
#include "compile/reference-library.h"
#include "compile/reference-memo.h"
#include "compile/reference-protocol.h"

/* Only one end of an array can touch a guard page. A call with at most this much data runs twice,
 * so that each end is guarded once. */
enum { SMALL_CALL_BYTES = 256 * 1024 };

enum { GRACE_SECONDS = 10, NEAR_NULL = 1 << 20 };

typedef struct {
    HostLibrary *library;
    const Prototype *prototype;
    GPtrArray *arrays;   /* each array once, even if it is passed as several arguments */
    GPtrArray *writable; /* the arrays that are passed as a pointer to non-const */
    GVariant *arguments;
} Call;

static void call_clear(Call *call)
{
    g_ptr_array_unref(call->arrays);
    g_ptr_array_unref(call->writable);
    g_clear_pointer(&call->arguments, g_variant_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Call, call_clear)

#define CONVERT(type, argument)                                               \
    ((argument)->kind == HOST_FLOATING   ? (type)(argument)->real             \
     : (argument)->kind == HOST_UNSIGNED ? (type)(guint64)(argument)->integer \
                                         : (type)(argument)->integer)

/* Converts the number as C does, into the low bytes of the result. A float that is too large for
 * any integer saturates. */
static guint64 convert(const HostParameter *parameter, const HostArgument *argument)
{
    union {
        guint64 bits;
        float single;
        double real;
    } value = {0};
    if (parameter->kind == CTYPE_BOOL)
        value.bits = CONVERT(double, argument) != 0;
    else if (parameter->element == ELEMENT_FLOAT)
        value.single = CONVERT(float, argument);
    else if (parameter->element == ELEMENT_DOUBLE)
        value.real = CONVERT(double, argument);
    else if (argument->kind != HOST_FLOATING)
        value.bits = (guint64)argument->integer;
    else if (argument->real < 0)
        value.bits = (guint64)(gint64)MAX(argument->real, -0x1p63);
    else if (argument->real > 0)
        value.bits = argument->real < 0x1p64 ? (guint64)argument->real : G_MAXUINT64;
    return value.bits;
}

static GVariant *describe_argument(Call *call, const HostParameter *parameter,
                                   const HostArgument *argument)
{
    if (parameter->kind != CTYPE_POINTER)
        return g_variant_new(HOST_ARGUMENT, parameter->element, convert(parameter, argument), 0);
    Array *array = argument->kind == HOST_POINTER ? argument->array : NULL;
    if (array == NULL)
        return g_variant_new(HOST_ARGUMENT, ELEMENT_ULLONG, (guint64)0, 0);
    guint index = call->arrays->len;
    if (!g_ptr_array_find(call->arrays, array, &index))
        g_ptr_array_add(call->arrays, array);
    if (!parameter->read_only)
        g_ptr_array_add(call->writable, array);
    guint64 offset = (guint64)argument->offset * element_size(array->type);
    return g_variant_new(HOST_ARGUMENT, HOST_AN_ARRAY, offset, index);
}

static void describe_arguments(Call *call, const HostArgument *arguments)
{
    GVariantBuilder list;
    g_variant_builder_init(&list, G_VARIANT_TYPE("a" HOST_ARGUMENT));
    const GArray *parameters = call->prototype->parameters;
    for (guint i = 0; i < parameters->len; i++)
        g_variant_builder_add_value(
            &list,
            describe_argument(call, &g_array_index(parameters, HostParameter, i), &arguments[i]));
    call->arguments = g_variant_ref_sink(g_variant_builder_end(&list));
}

static gboolean send_call(const Call *call, Channel *channel, gboolean at_start, GError **error)
{
    GVariantBuilder arrays;
    g_variant_builder_init(&arrays, G_VARIANT_TYPE("a" HOST_ARRAY));
    for (guint i = 0; i < call->arrays->len; i++) {
        const Array *array = call->arrays->pdata[i];
        g_variant_builder_add(&arrays, HOST_ARRAY, (guint64)array->bytes,
                              g_ptr_array_find(call->writable, array, NULL));
    }
    GVariant *image = g_variant_new_from_bytes(G_VARIANT_TYPE("ay"), call->prototype->image, TRUE);
    GVariant *request = g_variant_new("(@ay^aydba" HOST_ARRAY "@a" HOST_ARGUMENT ")", image,
                                      call->prototype->symbol, quota_reference_seconds(), at_start,
                                      &arrays, call->arguments);
    gboolean sent = channel_send(channel, request, error);
    for (guint i = 0; sent && i < call->arrays->len; i++) {
        const Array *array = call->arrays->pdata[i];
        sent = channel_write(channel, array->data, array->bytes, error);
    }
    return sent;
}

static Place locate(const Call *call, const HostReport *report)
{
    g_autoptr(HostDebug) info = host_debug_open(call->prototype->image);
    for (guint i = 0; i < MIN(report->n_frames, HOST_FRAMES); i++) {
        Place place;
        const char *name = host_debug_locate(info, report->frames[i], &place.line, &place.column);
        const UnitFile *file = name != NULL ? unit_find(call->library->unit, name) : NULL;
        if (file != NULL && place.line > 0) {
            place.file = file->name;
            return place;
        }
    }
    return (Place){0};
}

static char *describe_access(const Array *array, gint64 offset)
{
    gint64 size = (gint64)element_size(array->type);
    gint64 index = (offset < 0 ? offset - (size - 1) : offset) / size;
    if (index >= 0 && (gsize)index < array->count)
        return g_strdup_printf("wrote to %s[%" G_GINT64_FORMAT "] through a pointer to const",
                               array->name, index);
    return g_strdup_printf("used %s[%" G_GINT64_FORMAT "], but %s has %zu element%s", array->name,
                           index, array->name, array->count, plural(array->count));
}

static char *describe_failure(const Call *call, const HostReport *report)
{
    if (report->outcome == HOST_NOT_FOUND)
        return g_strdup("cannot be called from outside its file; remove `inline`");
    if (report->array >= 0 && (guint)report->array < call->arrays->len)
        return describe_access(call->arrays->pdata[report->array], report->offset);
    switch (report->signal) {
    case SIGALRM:
        return g_strdup_printf("was still running after %g seconds; if it is only slow, raise "
                               "CUDALEARN_REFERENCE_SECONDS",
                               quota_reference_seconds());
    case SIGFPE:
        return g_strdup("divided an integer by zero");
    case SIGABRT:
        return g_strdup(call->library->language == HOST_C
                            ? "failed an assert, or called abort"
                            : "failed an assert, called abort, or threw an exception");
    case SIGSEGV:
        if (report->offset >= 0 && report->offset < NEAR_NULL)
            return g_strdup("used a null pointer");
        return g_strdup("crashed on a bad pointer, or ran out of stack");
    default:
        return g_strdup_printf("crashed (%s)", g_strsignal(report->signal));
    }
}

static gboolean receive_changes(const Call *call, Channel *channel, GPtrArray *changed,
                                GError **error)
{
    for (guint i = 0; i < call->arrays->len; i++) {
        const Array *array = call->arrays->pdata[i];
        if (!g_ptr_array_find(call->writable, array, NULL))
            continue;
        g_autoptr(Array) after = array_copy(array, error);
        if (after == NULL || !channel_read(channel, after->data, after->bytes, error))
            return FALSE;
        if (memcmp(after->data, array->data, array->bytes) != 0) {
            array_infer_defined(after);
            g_ptr_array_add(changed, g_steal_pointer(&after));
        }
    }
    return TRUE;
}

static gboolean exchange_call(const Call *call, Channel *channel, gboolean at_start,
                              GPtrArray *changed, GError **error)
{
    if (!send_call(call, channel, at_start, error))
        return FALSE;
    HostReport report;
    channel_allow(channel, quota_reference_seconds() + GRACE_SECONDS);
    if (!channel_read(channel, &report, sizeof report, error))
        return FALSE;
    if (report.outcome == HOST_RETURNED)
        return changed == NULL || receive_changes(call, channel, changed, error);
    g_autofree char *what = describe_failure(call, &report);
    return fail_at(error, ERROR_INPUT, locate(call, &report), "the reference %s %s",
                   call->prototype->name, what);
}

/* If `changed` and `output` are NULL, it only checks for a failure. */
static gboolean run(const Call *call, gboolean at_start, GPtrArray *changed, GString *output,
                    GError **error)
{
    g_autofree char *program = paths_helper("cudalearn-host");
    g_autoptr(Child) child = child_start((const char *[]){program, NULL}, NULL, NULL, error);
    if (child == NULL)
        return FALSE;
    g_autoptr(GError) cause = NULL;
    gboolean returned = exchange_call(call, &child->channel, at_start, changed, &cause);
    if (output != NULL)
        child_read_log(child, output);
    if (returned)
        return TRUE;
    if (cause->domain != CHANNEL_ERROR) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }
    g_autofree char *end = child_describe_end(child);
    return fail(error, ERROR_INPUT, "the reference %s did not return (%s)", call->prototype->name,
                cause->code == CHANNEL_TIMED_OUT ? cause->message : end);
}

static gsize bytes_of_arrays(const Call *call)
{
    gsize bytes = 0;
    for (guint i = 0; i < call->arrays->len; i++)
        bytes += ((const Array *)call->arrays->pdata[i])->bytes;
    return bytes;
}

static gboolean run_guarded(const Call *call, GPtrArray *changed, GString *output, GError **error)
{
    gsize bytes = bytes_of_arrays(call);
    /* Guard the start first, because only that run gives the line of a write just before an
     * array. */
    return (bytes == 0 || bytes > SMALL_CALL_BYTES || run(call, TRUE, NULL, NULL, error)) &&
           run(call, FALSE, changed, output, error);
}

static GBytes *identify(const Call *call)
{
    GVariantBuilder arrays;
    g_variant_builder_init(&arrays, G_VARIANT_TYPE("aay"));
    for (guint i = 0; i < call->arrays->len; i++) {
        const Array *array = call->arrays->pdata[i];
        g_variant_builder_add_value(&arrays, variant_from_bytes(array->data, array->bytes));
    }
    GVariant *image = g_variant_new_from_bytes(G_VARIANT_TYPE("ay"), call->prototype->image, TRUE);
    g_autoptr(GVariant) whole = g_variant_ref_sink(
        g_variant_new("(@ay^ayaay@*)", image, call->prototype->symbol, &arrays, call->arguments));
    return g_variant_get_data_as_bytes(whole);
}

/* Packs what the call printed and the new bytes of each array. An unchanged array gets no bytes. */
static GVariant *pack_result(const Call *call, const GPtrArray *changed, const char *printed)
{
    GVariantBuilder arrays;
    g_variant_builder_init(&arrays, G_VARIANT_TYPE("aay"));
    for (guint i = 0, next = 0; i < call->arrays->len; i++) {
        const Array *after = next < changed->len ? changed->pdata[next] : NULL;
        gboolean is_changed =
            after != NULL && after->address == ((const Array *)call->arrays->pdata[i])->address;
        g_variant_builder_add_value(&arrays, is_changed
                                                 ? variant_from_bytes(after->data, after->bytes)
                                                 : variant_from_bytes("", 0));
        next += is_changed;
    }
    return g_variant_new("(^ayaay)", printed, &arrays);
}

static gboolean unpack_result(const Call *call, GVariant *result, GPtrArray *changed,
                              GString *output, GError **error)
{
    const char *printed;
    g_autoptr(GVariant) arrays = NULL;
    g_variant_get(result, "(^&ay@aay)", &printed, &arrays);
    g_string_append(output, printed);
    for (guint i = 0; i < call->arrays->len; i++) {
        g_autoptr(GVariant) bytes = g_variant_get_child_value(arrays, i);
        if (g_variant_get_size(bytes) == 0)
            continue;
        Array *after = array_copy(call->arrays->pdata[i], error);
        if (after == NULL)
            return FALSE;
        g_variant_store(bytes, after->data);
        array_infer_defined(after);
        g_ptr_array_add(changed, after);
    }
    return TRUE;
}

static gboolean run_or_reuse(const Call *call, GPtrArray *changed, GString *output, GError **error)
{
    if (output == NULL || !reference_memo_takes(bytes_of_arrays(call)))
        return run_guarded(call, changed, output, error);
    g_autoptr(GBytes) identity = identify(call);
    GVariant *known = reference_memo_recall(identity);
    if (known != NULL)
        return unpack_result(call, known, changed, output, error);
    gsize earlier = output->len;
    if (!run_guarded(call, changed, output, error))
        return FALSE;
    reference_memo_keep(identity, pack_result(call, changed, output->str + earlier));
    return TRUE;
}

GPtrArray *host_library_call(HostLibrary *library, const char *function,
                             const HostArgument *arguments, guint n_arguments, GString *output,
                             GError **error)
{
    g_auto(Call) call = {.library = library,
                         .prototype =
                             host_library_match(library, function, arguments, n_arguments, error),
                         .arrays = g_ptr_array_new(),
                         .writable = g_ptr_array_new()};
    if (call.prototype == NULL)
        return NULL;
    describe_arguments(&call, arguments);
    g_autoptr(GPtrArray) changed = g_ptr_array_new_with_free_func((GDestroyNotify)array_unref);
    return run_or_reuse(&call, changed, output, error) ? g_steal_pointer(&changed) : NULL;
}
