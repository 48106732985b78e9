#include "targets.h"

#include <sys/mman.h>
#include <unistd.h>

const char *fuzz_file(const void *bytes, gsize length)
{
    static int descriptor;
    static char *path;
    if (path == NULL) {
        descriptor = memfd_create("fuzz", MFD_CLOEXEC);
        path = g_strdup_printf("/proc/self/fd/%d", descriptor);
    }
    g_assert_cmpint(ftruncate(descriptor, (off_t)length), ==, 0);
    g_assert_cmpint(pwrite(descriptor, bytes, length, 0), ==, (gssize)length);
    return path;
}

FILE *fuzz_drain(void)
{
    static FILE *drain;
    if (drain == NULL)
        drain = fopen("/dev/null", "we");
    return drain;
}

void assert_result_or_error(gboolean has_result, const GError *error)
{
    g_assert_true(has_result == (error == NULL));
    g_assert_true(has_result || (error->domain == CUDALEARN_ERROR && error->message[0] != '\0'));
}
