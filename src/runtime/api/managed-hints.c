/* Advice about managed memory, and prefetches. The simulator has one memory, so there is nothing to
 * move. It only keeps the hints for the program to read back. */
#include "runtime/api/entry.h"
#include "runtime/core/capture.h"

enum { PAGE_BYTES = 4096 };

/* A location is a device's number, cudaCpuDeviceId or cudaInvalidDeviceId. The fields count from
 * the last of those, so that all zero means no hints. */
typedef struct {
    guint8 is_read_mostly, preferred, prefetched;
    guint32 accessed_by; /* a bit for each location */
} PageHints;

typedef struct {
    PageHints *first, *end;
} Pages;

static guint8 pack(int location)
{
    return (guint8)(location - cudaInvalidDeviceId);
}

static int unpack(guint packed)
{
    return (int)packed + cudaInvalidDeviceId;
}

static cudaError_t find_pages(Call *call, const void *pointer, gsize bytes, Pages *pages)
{
    Allocation *allocation = allocation_near(call->runtime, GPOINTER_TO_SIZE(pointer));
    gsize offset = allocation != NULL ? GPOINTER_TO_SIZE(pointer) - allocation->address : 0;
    *pages = (Pages){0};
    if (allocation == NULL || allocation->is_freed || allocation->kind != MEMORY_MANAGED ||
        offset > allocation->bytes || bytes > allocation->bytes - offset)
        return call_refuse(call, cudaErrorInvalidValue,
                           "these %zu bytes are not all managed memory", bytes);
    if (allocation->page_hints == NULL)
        allocation->page_hints = g_new0(PageHints, allocation->bytes / PAGE_BYTES + 1);
    PageHints *all = allocation->page_hints;
    *pages =
        (Pages){all + offset / PAGE_BYTES, all + (offset + bytes + PAGE_BYTES - 1) / PAGE_BYTES};
    return cudaSuccess;
}

static gboolean exists(Runtime *runtime, int location)
{
    return location == cudaCpuDeviceId || context_find(runtime, location) != NULL;
}

static cudaError_t prefetch(Call *call, Stream *stream, const void *pointer, gsize bytes,
                            int location)
{
    Pages pages;
    TRY(capture_forbid(call, stream));
    TRY(find_pages(call, pointer, bytes, &pages));
    if (location != cudaCpuDeviceId && call_find_device(call, location) == NULL)
        return cudaErrorInvalidDevice;
    for (PageHints *page = pages.first; page < pages.end; page++)
        page->prefetched = pack(location);
    return cudaSuccess;
}

static cudaError_t advise(Call *call, const void *pointer, gsize bytes,
                          enum cudaMemoryAdvise advice, int location)
{
    Pages pages;
    TRY(find_pages(call, pointer, bytes, &pages));
    gboolean has_location =
        advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
    if (advice < cudaMemAdviseSetReadMostly || advice > cudaMemAdviseUnsetAccessedBy ||
        (has_location && !exists(call->runtime, location)))
        return call_refuse(call, cudaErrorInvalidValue, "there is no such advice or location");
    for (PageHints *page = pages.first; page < pages.end; page++) {
        if (advice <= cudaMemAdviseUnsetReadMostly)
            page->is_read_mostly = advice == cudaMemAdviseSetReadMostly;
        else if (advice <= cudaMemAdviseUnsetPreferredLocation)
            page->preferred = has_location ? pack(location) : 0;
        else if (advice == cudaMemAdviseSetAccessedBy)
            page->accessed_by |= 1u << pack(location);
        else
            page->accessed_by &= ~(1u << pack(location));
    }
    return cudaSuccess;
}

#if CUDART_VERSION >= 13000
static int to_location(struct cudaMemLocation location)
{
    return location.type == cudaMemLocationTypeDevice    ? location.id
           : location.type == cudaMemLocationTypeInvalid ? cudaInvalidDeviceId
                                                         : cudaCpuDeviceId;
}

cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t bytes, struct cudaMemLocation location,
                                 unsigned flags G_GNUC_UNUSED, cudaStream_t handle)
{
    ENTER_STREAM(handle);
    return prefetch(&call, stream, pointer, bytes, to_location(location));
}

cudaError_t cudaMemAdvise(const void *pointer, size_t bytes, enum cudaMemoryAdvise advice,
                          struct cudaMemLocation location)
{
    ENTER();
    return advise(&call, pointer, bytes, advice, to_location(location));
}
#else
cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t bytes, int device, cudaStream_t handle)
{
    ENTER_STREAM(handle);
    return prefetch(&call, stream, pointer, bytes, device);
}

cudaError_t cudaMemAdvise(const void *pointer, size_t bytes, enum cudaMemoryAdvise advice,
                          int device)
{
    ENTER();
    return advise(&call, pointer, bytes, advice, device);
}
#endif

cudaError_t cudaStreamAttachMemAsync(cudaStream_t handle, void *pointer, size_t bytes,
                                     unsigned flags G_GNUC_UNUSED)
{
    ENTER_STREAM(handle);
    TRY(capture_forbid(&call, stream));
    return find_pages(&call, pointer, bytes, &(Pages){0});
}

/* The hints that all of the pages have. */
static PageHints find_common(Pages pages)
{
    PageHints common = pages.first < pages.end ? *pages.first : (PageHints){0};
    for (const PageHints *page = pages.first; page < pages.end; page++) {
        common.is_read_mostly &= page->is_read_mostly;
        common.preferred = page->preferred == common.preferred ? common.preferred : 0;
        common.prefetched = page->prefetched == common.prefetched ? common.prefetched : 0;
        common.accessed_by &= page->accessed_by;
    }
    return common;
}

static void list_locations(int *list, gsize count, guint32 locations)
{
    for (gsize i = 0; i < count; i++, locations &= locations - 1)
        list[i] = unpack(locations != 0 ? (guint)__builtin_ctz(locations) : 0);
}

/* As cudaMemLocationType. */
static int type_of(guint packed)
{
    enum { NOWHERE, DEVICE, HOST };
    return packed == 0 ? NOWHERE : unpack(packed) == cudaCpuDeviceId ? HOST : DEVICE;
}

static cudaError_t read_hint(Call *call, int *answer, gsize answer_bytes,
                             enum cudaMemRangeAttribute attribute, Pages pages)
{
    PageHints hints = find_common(pages);
    gboolean is_list = attribute == cudaMemRangeAttributeAccessedBy;
    /* In the order of cudaMemRangeAttribute, from 1. */
    const int values[] = {
        hints.is_read_mostly,      unpack(hints.preferred),  0,
        unpack(hints.prefetched),  type_of(hints.preferred), unpack(hints.preferred),
        type_of(hints.prefetched), unpack(hints.prefetched)};
    if (answer == NULL || (gsize)attribute - 1 >= G_N_ELEMENTS(values) || answer_bytes == 0 ||
        (is_list ? answer_bytes % sizeof *answer != 0 : answer_bytes != sizeof *answer))
        return call_refuse(call, cudaErrorInvalidValue, "there is no such attribute of that size");
    if (is_list)
        list_locations(answer, answer_bytes / sizeof *answer, hints.accessed_by);
    else
        *answer = values[attribute - 1];
    return cudaSuccess;
}

cudaError_t cudaMemRangeGetAttribute(void *answer, size_t answer_bytes,
                                     enum cudaMemRangeAttribute attribute, const void *pointer,
                                     size_t bytes)
{
    ENTER();
    Pages pages;
    TRY(find_pages(&call, pointer, bytes, &pages));
    return read_hint(&call, answer, answer_bytes, attribute, pages);
}

cudaError_t cudaMemRangeGetAttributes(void **answers, size_t *answer_bytes,
                                      enum cudaMemRangeAttribute *attributes, size_t count,
                                      const void *pointer, size_t bytes)
{
    ENTER();
    Pages pages;
    if (answers == NULL || answer_bytes == NULL || attributes == NULL)
        return call_refuse_null(&call);
    TRY(find_pages(&call, pointer, bytes, &pages));
    for (gsize i = 0; i < count; i++)
        TRY(read_hint(&call, answers[i], answer_bytes[i], attributes[i], pages));
    return cudaSuccess;
}
