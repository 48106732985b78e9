/* A system call on a guarded page fails where the program's own code would fault, and so does one
 * on a device pointer. These go through ordinary memory, so that both are seen for what they are.
 */
#include <string.h>

#include "runtime/cudart.h"
#include "runtime/window.h"

/* NOLINTBEGIN(bugprone-reserved-identifier) */
size_t __wrap_fread(void *items, size_t size, size_t count, FILE *file)
{
    if (!window_is_ours(GPOINTER_TO_SIZE(items)) || size == 0 || count == 0)
        return fread(items, size, count, file);
    g_autofree void *copy = g_malloc_n(count, size);
    size_t n_read = fread(copy, size, count, file);
    memcpy(items, copy, n_read * size);
    return n_read;
}

size_t __wrap_fwrite(const void *items, size_t size, size_t count, FILE *file)
{
    if (!window_is_ours(GPOINTER_TO_SIZE(items)) || size == 0 || count == 0)
        return fwrite(items, size, count, file);
    g_autofree void *copy = g_memdup2(items, size * count);
    return fwrite(copy, size, count, file);
}
/* NOLINTEND(bugprone-reserved-identifier) */
