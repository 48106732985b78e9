#include "base/pages.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 64, SMALLEST_MAPPING = 256 * 1024 };

void *pages_new(gsize bytes)
{
    if (bytes < SMALLEST_MAPPING) {
        gsize padded = (bytes / ALIGNMENT + 1) * ALIGNMENT;
        void *piece = aligned_alloc(ALIGNMENT, padded);
        return piece != NULL ? memset(piece, 0, padded) : NULL;
    }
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
    else if (pages != NULL)
        munmap(pages, bytes);
}
