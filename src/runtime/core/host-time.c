#include "runtime/core/host-time.h"

#include <stdbool.h>
#include <time.h>

static const double shortest_seconds = 2e-3;

static _Thread_local struct {
    bool is_measuring;
    unsigned depth;
    double left_at, total;
} thread;

static double thread_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

void host_time_start(void)
{
    thread.is_measuring = true;
}

void host_time_enter_runtime(void)
{
    if (thread.depth++ > 0 || !thread.is_measuring)
        return;
    double stretch = thread_seconds() - thread.left_at;
    if (stretch >= shortest_seconds)
        thread.total += stretch;
}

void host_time_leave_runtime(void)
{
    if (--thread.depth == 0 && thread.is_measuring)
        thread.left_at = thread_seconds();
}

double host_time_seconds(void)
{
    return thread.total;
}
