/* Each thread remembers, for each instruction, the range of memory that it last touched and what
 * is to be done there. So the locks are taken only when an instruction moves to another array. */
#include "runtime/core/watch.h"

#include <errno.h>

#include "runtime/core/garbage.h"
#include "runtime/core/hazard.h"
#include "runtime/core/site.h"

enum { N_CACHED_RANGES = 256 };

typedef struct {
    guint64 start, end;
} AddressRange;

typedef struct {
    const void *code;
    guint64 version;
    AddressRange range;
    Use *use;         /* may be NULL */
    Garbage *garbage; /* may be NULL */
} CachedRange;

typedef struct {
    CachedRange cache[N_CACHED_RANGES];
    gboolean is_busy; /* a signal's handler must not take our locks again */
    const Work *callback;
    GPtrArray *callback_uses;
} ThreadWatch;

guint n_watched;
static _Thread_local ThreadWatch *own __attribute__((tls_model("initial-exec")));

struct HostWatch {
    GMutex lock;     /* not the runtime's lock, which is held for as long as a kernel runs */
    GArray *ranges;  /* AddressRange, of ordinary memory */
    guint64 version; /* see watch_refresh() */
};

HostWatch *host_watch_new(void)
{
    HostWatch *host_watch = g_new0(HostWatch, 1);
    g_mutex_init(&host_watch->lock);
    host_watch->ranges = g_array_new(FALSE, FALSE, sizeof(AddressRange));
    host_watch->version = 1;
    return host_watch;
}

static void cached_range_clear(CachedRange *cached)
{
    g_clear_pointer(&cached->use, use_unref);
    g_clear_pointer(&cached->garbage, garbage_unref);
}

static void thread_watch_free(gpointer watch)
{
    for (guint i = 0; i < N_CACHED_RANGES; i++)
        cached_range_clear(&((ThreadWatch *)watch)->cache[i]);
    own = NULL;
    g_free(watch);
}

static ThreadWatch *thread_watch(void)
{
    static GPrivate key = G_PRIVATE_INIT(thread_watch_free);
    if (G_UNLIKELY(own == NULL))
        g_private_set(&key, own = g_new0(ThreadWatch, 1));
    return own;
}

void watch_refresh(Runtime *runtime)
{
    __atomic_fetch_add(&runtime->host_watch->version, 1, __ATOMIC_RELEASE);
}

guint64 watch_version(Runtime *runtime)
{
    return __atomic_load_n(&runtime->host_watch->version, __ATOMIC_ACQUIRE);
}

void watch_add(Runtime *runtime, guint64 start, gsize bytes)
{
    HostWatch *shared = runtime->host_watch;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shared->lock);
    if (!is_cuda_address(runtime, start))
        g_array_append_vals(shared->ranges, &(AddressRange){start, start + bytes}, 1);
    __atomic_fetch_add(&n_watched, 1, __ATOMIC_RELAXED);
    watch_refresh(runtime);
}

void watch_remove(Runtime *runtime, guint64 start, gsize bytes)
{
    HostWatch *shared = runtime->host_watch;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shared->lock);
    for (guint i = 0; i < shared->ranges->len; i++) {
        AddressRange range = g_array_index(shared->ranges, AddressRange, i);
        if (range.start == start && range.end == start + bytes) {
            g_array_remove_index_fast(shared->ranges, i);
            break;
        }
    }
    if (n_watched > 0)
        __atomic_fetch_sub(&n_watched, 1, __ATOMIC_RELAXED);
    watch_refresh(runtime);
}

void watch_stop(void)
{
    n_watched = 0;
}

void watch_callback(Runtime *runtime, const Work *work, GPtrArray *uses)
{
    thread_watch()->callback = work;
    thread_watch()->callback_uses = uses;
    watch_refresh(runtime);
}

gboolean watch_meets(Runtime *runtime, guint64 start, gsize bytes)
{
    HostWatch *shared = runtime->host_watch;
    if (__atomic_load_n(&n_watched, __ATOMIC_RELAXED) == 0)
        return FALSE;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shared->lock);
    for (guint i = 0; i < shared->ranges->len; i++) {
        AddressRange range = g_array_index(shared->ranges, AddressRange, i);
        if (range.start < start + bytes && start < range.end)
            return TRUE;
    }
    return FALSE;
}

/* Narrows the range around `address` until it is all inside `start` to `end`, or all outside.
 * Gives whether it is inside. */
static gboolean narrow(CachedRange *cached, guint64 address, guint64 start, guint64 end)
{
    const guint64 edges[] = {start, end};
    for (gsize i = 0; i < G_N_ELEMENTS(edges); i++) {
        if (edges[i] <= address)
            cached->range.start = MAX(cached->range.start, edges[i]);
        else
            cached->range.end = MIN(cached->range.end, edges[i]);
    }
    return start <= address && address < end;
}

static gboolean narrow_to_ranges(Runtime *runtime, CachedRange *cached, guint64 address)
{
    HostWatch *shared = runtime->host_watch;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shared->lock);
    gboolean is_inside = FALSE;
    for (guint i = 0; i < shared->ranges->len; i++) {
        AddressRange range = g_array_index(shared->ranges, AddressRange, i);
        is_inside |= narrow(cached, address, range.start, range.end);
    }
    return is_inside;
}

static Use *find_use(Runtime *runtime, const ThreadWatch *watch, Allocation *allocation,
                     const void *code)
{
    if (watch->callback == NULL)
        return hazard_host_use(runtime, allocation, code);
    for (guint i = 0; i < watch->callback_uses->len; i++)
        if (((Use *)watch->callback_uses->pdata[i])->allocation == allocation)
            return watch->callback_uses->pdata[i];
    Use *use = use_new(allocation, USE_ACCESSES, watch->callback);
    g_ptr_array_add(watch->callback_uses, use);
    return use;
}

/* A device pointer or a freed one is left to the fault that follows. */
static void examine(Runtime *runtime, const ThreadWatch *watch, CachedRange *cached,
                    guint64 address)
{
    g_auto(Call) call = call_begin(runtime, "host code");
    Allocation *allocation = allocation_near(runtime, address);
    if (allocation != NULL && allocation->kind != MEMORY_DEVICE && allocation->array != NULL) {
        guint64 start = allocation->address;
        if (narrow(cached, address, start, start + allocation->bytes)) {
            Use *use = find_use(runtime, watch, allocation, cached->code);
            cached->use = use != NULL ? use_ref(use) : NULL;
        } else if (runtime->settings.checks && allocation_is_mapped(allocation)) {
            Finding *finding = finding_new(CAUSE_HOST_OVERRUN, call_place(&call));
            send_finding(runtime, call.function,
                         allocation_describe_at(allocation, (gint64)(address - start), finding));
        }
    }
    const GPtrArray *all = garbage_list(runtime);
    for (guint i = 0; i < all->len; i++) {
        Garbage *garbage = all->pdata[i];
        if (narrow(cached, address, garbage->start, garbage->start + garbage->bytes)) {
            g_clear_pointer(&cached->garbage, garbage_unref);
            cached->garbage = garbage_ref(garbage);
        }
    }
}

G_GNUC_NO_INLINE static void fill_cached_range(Runtime *runtime, ThreadWatch *watch,
                                               CachedRange *cached, guint64 address,
                                               const void *code)
{
    int saved_errno = errno;
    watch->is_busy = TRUE;
    cached_range_clear(cached);
    guint64 within = ((guint64)1 << address_window_bits(address)) - 1;
    *cached = (CachedRange){code, watch_version(runtime), {address & ~within, address | within}};
    cached->range.end += cached->range.end != G_MAXUINT64;
    if (is_cuda_address(runtime, address) || narrow_to_ranges(runtime, cached, address))
        examine(runtime, watch, cached, address);
    watch->is_busy = FALSE;
    errno = saved_errno;
}

static void note_use(Use *use, guint64 address, gsize bytes, HostAccess access)
{
    static const Touch touches[] = {[HOST_LOADS] = TOUCH_READ,
                                    [HOST_STORES] = TOUCH_WRITE,
                                    [HOST_LOADS_ATOMICALLY] = TOUCH_ATOMIC_READ,
                                    [HOST_UPDATES] = TOUCH_ATOMIC_WRITE,
                                    [HOST_COPIES] = TOUCH_READ,
                                    [HOST_CONSUMES] = TOUCH_READ};
    gboolean is_new =
        byteset_add(&use->bytes[touches[access]], address - use->allocation->address, bytes);
    guint64 *count = is_new ? &use->n_new : &use->n_repeats;
    __atomic_store_n(count, __atomic_load_n(count, __ATOMIC_RELAXED) + 1, __ATOMIC_RELAXED);
}

static CachedRange *cached_range_for(ThreadWatch *watch, const void *code)
{
    return &watch->cache[GPOINTER_TO_SIZE(code) / 4 % N_CACHED_RANGES];
}

static gboolean is_known(Runtime *runtime, const CachedRange *cached, guint64 address,
                         const void *code)
{
    return cached->code == code && address >= cached->range.start && address < cached->range.end &&
           cached->version == __atomic_load_n(&runtime->host_watch->version, __ATOMIC_RELAXED);
}

G_GNUC_NO_INLINE static void note_access(Runtime *runtime, guint64 address, gsize bytes,
                                         HostAccess access, const void *code)
{
    ThreadWatch *watch = thread_watch();
    CachedRange *cached = cached_range_for(watch, code);
    /* A size that no buffer has is the function's to refuse. */
    if (watch->is_busy || bytes > G_MAXUINT64 - address || bytes >> ARRAY_WINDOW_BITS != 0)
        return;
    for (gsize count; bytes > 0; address += count, bytes -= count) {
        if (!is_known(runtime, cached, address, code))
            fill_cached_range(runtime, watch, cached, address, code);
        count = MIN(bytes, cached->range.end - address);
        if (cached->use != NULL)
            note_use(cached->use, address, count, access);
        if (cached->garbage != NULL)
            garbage_touch(runtime, cached->garbage, address, count, access);
    }
}

/* Most accesses end here, which is why the rest is a function of its own. */
void watch_access_slowly(Runtime *runtime, guint64 address, gsize bytes, HostAccess access,
                         const void *code)
{
    const CachedRange *cached = own != NULL ? cached_range_for(own, code) : NULL;
    if (cached == NULL || !is_known(runtime, cached, address, code) ||
        bytes > cached->range.end - address || cached->use != NULL || cached->garbage != NULL)
        note_access(runtime, address, bytes, access, code);
}
