#include "runtime/window.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/pages.h"

enum { N_WINDOWS = 1 << (47 - ARRAY_WINDOW_BITS), HOST_ADDRESS_BITS = 48, SPARE_BYTES = 256 };

static atomic_bool is_used[N_WINDOWS];
static GQueue vacant; /* those never used come first, so that a stale pointer is known for long */
static guint n_taken;

static guint window_of(const void *address)
{
    return (guint)(GPOINTER_TO_SIZE(address) >> ARRAY_WINDOW_BITS);
}

/* The host's own memory must not be taken for a stray index into an array. */
static void list_windows(void)
{
    const guint hosts[] = {0, window_of(sbrk(0)), window_of(&vacant),
                           window_of(__builtin_frame_address(0))};
    for (guint window = 0; window < N_WINDOWS; window++) {
        gboolean is_near = FALSE;
        for (gsize i = 0; i < G_N_ELEMENTS(hosts); i++)
            is_near |= window + 1 >= hosts[i] && window <= hosts[i] + 1;
        if (!is_near)
            g_queue_push_tail(&vacant, GUINT_TO_POINTER(window));
    }
}

/* The simulator reads whole vectors, also at an array's end. */
static gsize mapped_bytes(const Array *array)
{
    return array->bytes + SPARE_BYTES;
}

static guint64 map_for_host(int file, gsize bytes)
{
    while (!g_queue_is_empty(&vacant)) {
        gsize window = GPOINTER_TO_UINT(g_queue_pop_head(&vacant));
        void *wanted = GSIZE_TO_POINTER((2 * window + 1) << (ARRAY_WINDOW_BITS - 1));
        void *got = mmap(wanted, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        if (got == wanted) {
            is_used[window] = TRUE;
            n_taken++;
            return GPOINTER_TO_SIZE(got);
        }
        if (got != MAP_FAILED)
            munmap(got, bytes);
    }
    return 0;
}

gboolean window_enter(Array *array, gboolean keep)
{
    if (n_taken == 0 && g_queue_is_empty(&vacant))
        list_windows();
    int file = memfd_create("cuda", MFD_CLOEXEC);
    if (file < 0)
        return FALSE;
    guint8 *data =
        ftruncate(file, (off_t)mapped_bytes(array)) == 0
            ? mmap(NULL, mapped_bytes(array), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
            : MAP_FAILED;
    guint64 address = data != MAP_FAILED ? map_for_host(file, array->bytes) : 0;
    close(file);
    if (address == 0) {
        if (data != MAP_FAILED)
            munmap(data, mapped_bytes(array));
        return FALSE;
    }
    if (keep)
        memcpy(data, array->data, array->bytes);
    pages_free(array->data, array->bytes);
    array->data = data;
    array->address = address;
    return TRUE;
}

void window_leave(Array *array)
{
    void *host_view = GSIZE_TO_POINTER(array->address);
    munmap(host_view, array->bytes);
    munmap(array->data, mapped_bytes(array));
    array->data = NULL;
    g_queue_push_tail(&vacant, GUINT_TO_POINTER(window_of(host_view)));
    n_taken--;
}

gboolean windows_are_scarce(void)
{
    return n_taken > vacant.length;
}

gboolean window_is_ours(guint64 address)
{
    guint64 window = address >> ARRAY_WINDOW_BITS;
    return window < N_WINDOWS ? is_used[window] : address >> HOST_ADDRESS_BITS != 0;
}
