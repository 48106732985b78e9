/* The properties of each device. */
#include "view/render.h"

enum { VALUE_COLUMN = 40 };

#define LIMITS(X)                                                            \
    X(multiprocessors, "multiprocessors")                                    \
    X(warp_size, "threads in a warp")                                        \
    X(threads_per_block, "threads in a block")                               \
    X(threads_per_multiprocessor, "threads on a multiprocessor")             \
    X(blocks_per_multiprocessor, "blocks on a multiprocessor")               \
    X(shared_bytes_per_block, "shared bytes for a block")                    \
    X(shared_bytes_per_block_opt_in, "shared bytes for a block, on request") \
    X(shared_bytes_per_multiprocessor, "shared bytes on a multiprocessor")   \
    X(constant_bytes, "constant bytes")                                      \
    X(registers_per_block, "registers for a block")                          \
    X(registers_per_multiprocessor, "registers on a multiprocessor")

static G_GNUC_PRINTF(3, 4) void text_row(Terminal *terminal, const char *label, const char *format,
                                         ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *value = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    terminal_print(terminal, STYLE_PLAIN, "  %-*s%s\n", VALUE_COLUMN - 2, label, value);
}

static void text_device(Terminal *terminal, const DeviceProperties *device)
{
    text_row(terminal, "compute capability", "%d.%d", device->major, device->minor);
    text_row(terminal, "memory", "%" G_GUINT64_FORMAT " MiB", device->memory_bytes >> 20);
#define X(field, label) text_row(terminal, label, "%u", device->field);
    LIMITS(X)
#undef X
    text_row(terminal, "largest block", "%u x %u x %u", device->max_block.x, device->max_block.y,
             device->max_block.z);
    text_row(terminal, "largest grid", "%u x %u x %u", device->max_grid.x, device->max_grid.y,
             device->max_grid.z);
}

void text_devices(Terminal *terminal, const DevicesEvent *event)
{
    gboolean marked = FALSE;
    for (guint i = 0; i < event->n_devices; i++) {
        const DeviceProperties *device = &event->devices[i];
        gboolean in_use = !marked && g_strcmp0(device->name, event->in_use) == 0;
        marked |= in_use;
        if (!device->simulated)
            terminal_print(terminal, STYLE_BOLD, "GPU %u: ", i);
        terminal_print(terminal, STYLE_BOLD, "%s", device->name);
        terminal_print(terminal, STYLE_PLAIN, "%s\n", in_use ? ", in use" : "");
        text_device(terminal, device);
    }
}

void encode_devices(json_t *object, const DevicesEvent *event)
{
    set_text(object, "in_use", event->in_use);
    json_t *devices = add_array(object, "devices");
    for (guint i = 0; i < event->n_devices; i++) {
        const DeviceProperties *device = &event->devices[i];
        json_t *entry = append_object(devices);
        set_text(entry, "name", device->name);
        set_text(entry, "backend", device->simulated ? "sim" : "gpu");
        json_object_set_new(entry, "compute_capability",
                            json_pack("[ii]", device->major, device->minor));
        set_count(entry, "memory_bytes", device->memory_bytes);
#define X(field, label) set_integer(entry, #field, device->field);
        LIMITS(X)
#undef X
        json_object_set_new(entry, "max_block", encode_dim3(device->max_block));
        json_object_set_new(entry, "max_grid", encode_dim3(device->max_grid));
    }
}
