#include "base/pages.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 64, SMALLEST_MAPPING = 256 * 1024 };

/* The system's fresh pages cost more to fault in than a small launch takes, and launches ask for
 * the same sizes again and again. So the last few mappings are kept, if they were small and well
 * used. */
enum { N_SPARES = 4, LARGEST_SPARE = 8 << 20, N_SAMPLES = 16 };

static GMutex spares_lock;
static struct {
    void *pages;
    gsize bytes;
} spares[N_SPARES];

static void *take_spare(gsize bytes)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&spares_lock);
    for (guint i = 0; i < N_SPARES; i++)
        if (spares[i].pages != NULL && spares[i].bytes == bytes)
            return g_steal_pointer(&spares[i].pages);
    return NULL;
}

static gboolean is_well_used(const guint64 *words, gsize bytes)
{
    guint n_used = 0;
    for (gsize i = 0; i < N_SAMPLES; i++)
        n_used += words[bytes / sizeof *words / N_SAMPLES * i] != 0;
    return n_used >= N_SAMPLES / 2;
}

/* It takes the first free place, or else that of the oldest. */
static void keep_spare(void *pages, gsize bytes)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&spares_lock);
    guint place = 0;
    while (place < N_SPARES - 1 && spares[place].pages != NULL)
        place++;
    if (spares[place].pages != NULL)
        munmap(spares[place].pages, spares[place].bytes);
    memmove(spares + 1, spares, place * sizeof *spares);
    spares[0].pages = pages;
    spares[0].bytes = bytes;
}

void *pages_new(gsize bytes)
{
    if (bytes < SMALLEST_MAPPING) {
        gsize padded = (bytes / ALIGNMENT + 1) * ALIGNMENT;
        void *piece = aligned_alloc(ALIGNMENT, padded);
        return piece != NULL ? memset(piece, 0, padded) : NULL;
    }
    void *spare = take_spare(bytes);
    if (spare != NULL)
        return memset(spare, 0, bytes);
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    /* Faulting in 4 KiB at a time would take longer than most kernels do. */
    madvise(pages, bytes, MADV_HUGEPAGE);
    return pages;
}

void pages_free(void *pages, gsize bytes)
{
    if (bytes < SMALLEST_MAPPING)
        free(pages);
    else if (pages != NULL && bytes <= LARGEST_SPARE && is_well_used(pages, bytes))
        keep_spare(pages, bytes);
    else if (pages != NULL)
        munmap(pages, bytes);
}

void *sparse_pages_new(gsize bytes)
{
    if (bytes < SMALLEST_MAPPING)
        return pages_new(bytes);
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    madvise(pages, bytes, MADV_NOHUGEPAGE);
    return pages;
}

void sparse_pages_free(void *pages, gsize bytes)
{
    if (bytes < SMALLEST_MAPPING)
        free(pages);
    else if (pages != NULL)
        munmap(pages, bytes);
}
