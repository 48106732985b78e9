#include "base/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/interrupt.h"

enum { POLL_MILLISECONDS = 20, SMALLEST_LOAN = 256 * 1024, LARGEST_MESSAGE = 1 << 30 };

G_DEFINE_QUARK(channel_error, channel_error)

static gboolean closed(GError **error)
{
    g_set_error_literal(error, CHANNEL_ERROR, CHANNEL_CLOSED, "the other process has ended");
    return FALSE;
}

void channel_allow(Channel *channel, double seconds)
{
    seconds = MIN(seconds, G_MAXINT);
    channel->deadline = seconds > 0 ? g_get_monotonic_time() + (gint64)(seconds * 1e6) : 0;
}

/* A writer watches `in` too, since that is where it learns that the other side has gone. */
static gboolean wait_until_ready(const Channel *channel, gboolean writing, GError **error)
{
    struct pollfd watched[] = {{.fd = channel->in, .events = writing ? 0 : POLLIN},
                               {.fd = channel->out, .events = POLLOUT}};
    while (interrupt_check(error)) {
        int ready = poll(watched, writing ? 2 : 1, POLL_MILLISECONDS);
        if (ready > 0 && writing && watched[0].revents != 0)
            return closed(error);
        if (ready > 0)
            return TRUE;
        if (channel->deadline != 0 && g_get_monotonic_time() > channel->deadline) {
            g_set_error_literal(error, CHANNEL_ERROR, CHANNEL_TIMED_OUT, "it took too long");
            break;
        }
    }
    return FALSE;
}

static gboolean transmit(Channel *channel, const void *data, gsize bytes, gboolean lend,
                         GError **error)
{
    struct iovec rest = {(void *)data, bytes};
    while (rest.iov_len > 0) {
        if (!wait_until_ready(channel, TRUE, error))
            return FALSE;
        ssize_t done = lend ? vmsplice(channel->out, &rest, 1, SPLICE_F_NONBLOCK)
                            : writev(channel->out, &rest, 1);
        if (done >= 0)
            rest = (struct iovec){(char *)rest.iov_base + done, rest.iov_len - (gsize)done};
        else if (errno == EAGAIN || errno == EINTR)
            continue;
        else if (lend)
            lend = FALSE; /* a socket, or a sandbox that has no vmsplice */
        else
            return closed(error);
    }
    return TRUE;
}

gboolean channel_write(Channel *channel, const void *data, gsize bytes, GError **error)
{
    return transmit(channel, data, bytes, bytes >= SMALLEST_LOAN, error);
}

gboolean channel_read(Channel *channel, void *data, gsize bytes, GError **error)
{
    for (gsize at = 0; at < bytes;) {
        if (!wait_until_ready(channel, FALSE, error))
            return FALSE;
        ssize_t done = read(channel->in, (char *)data + at, bytes - at);
        if (done > 0)
            at += (gsize)done;
        else if (done == 0 || (errno != EAGAIN && errno != EINTR))
            return closed(error);
    }
    return TRUE;
}

gboolean channel_send(Channel *channel, GVariant *message, GError **error)
{
    g_autoptr(GVariant) owned = g_variant_ref_sink(message);
    guint64 size = g_variant_get_size(owned);
    return transmit(channel, &size, sizeof size, FALSE, error) &&
           transmit(channel, g_variant_get_data(owned), size, FALSE, error);
}

GVariant *channel_receive(Channel *channel, const char *type, GError **error)
{
    guint64 size;
    if (!channel_read(channel, &size, sizeof size, error))
        return NULL;
    if (size > LARGEST_MESSAGE) {
        closed(error);
        return NULL;
    }
    void *data = g_malloc(size);
    g_autoptr(GBytes) bytes = g_bytes_new_take(data, size);
    if (!channel_read(channel, data, size, error))
        return NULL;
    return g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(type), bytes, FALSE));
}

static struct {
    int in;
    void (*clean_up)(void);
} served;

static gpointer watch_parent(gpointer unused G_GNUC_UNUSED)
{
    struct pollfd hang_up = {.fd = served.in, .events = POLLRDHUP};
    while (poll(&hang_up, 1, -1) <= 0)
        continue;
    if (served.clean_up != NULL)
        served.clean_up();
    _exit(0);
}

Channel channel_serve(void (*clean_up)(void))
{
    Channel channel = {.in = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3),
                       .out = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)};
    int nothing = open("/dev/null", O_RDONLY);
    dup2(nothing, STDIN_FILENO);
    close(nothing);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    served.in = channel.in;
    served.clean_up = clean_up;
    g_thread_unref(g_thread_new("watch-parent", watch_parent, NULL));
    return channel;
}

GVariant *variant_from_bytes(const void *data, gsize bytes)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, data, bytes, 1);
}
