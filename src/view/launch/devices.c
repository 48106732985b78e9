/* The properties of each device. */
#include "view/render.h"

/* Where the values end. The long labels have short values, so they can share columns. */
enum { FIRST_EDGE = 48, SECOND_EDGE = 79 };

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

static const char *const labels[] = {"compute capability", "memory",
#define X(field, label) label,
                                     LIMITS(X)
#undef X
                                         "largest block",
                                     "largest grid"};

static char *describe_sides(Dim3 size)
{
    return g_strdup_printf("%u x %u x %u", size.x, size.y, size.z);
}

/* Its name, then a value for each label. The caller frees them. */
static GPtrArray *describe_device(const DevicesEvent *event, guint index)
{
    const DeviceProperties *device = &event->devices[index];
    guint in_use = 0;
    while (in_use < event->n_devices && g_strcmp0(event->devices[in_use].name, event->in_use) != 0)
        in_use++;
    g_autofree char *number = g_strdup_printf("GPU %u: ", index);
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(texts, g_strconcat(device->simulated ? "" : number, device->name,
                                       index == in_use ? ", in use" : "", NULL));
    g_ptr_array_add(texts, g_strdup_printf("%d.%d", device->major, device->minor));
    g_ptr_array_add(texts,
                    g_strdup_printf("%" G_GUINT64_FORMAT " MiB", device->memory_bytes >> 20));
#define X(field, label) g_ptr_array_add(texts, g_strdup_printf("%u", device->field));
    LIMITS(X)
#undef X
    g_ptr_array_add(texts, describe_sides(device->max_block));
    g_ptr_array_add(texts, describe_sides(device->max_grid));
    return texts;
}

static void text_value(Terminal *terminal, const GPtrArray *texts, guint row, int edge)
{
    const char *text = texts->pdata[row];
    terminal_move_to(terminal,
                     MAX(edge - text_width(text), terminal->column > 0 ? terminal->column + 2 : 0));
    terminal_print(terminal, row == 0 ? STYLE_BOLD : STYLE_PLAIN, "%s", text);
}

/* Two to a table, so that a GPU and the simulator fit one screen. */
void text_devices(Terminal *terminal, const DevicesEvent *event)
{
    guint abreast = terminal->width > SECOND_EDGE ? 2 : 1;
    for (guint i = 0; i < event->n_devices; i += abreast) {
        g_autoptr(GPtrArray) first = describe_device(event, i);
        g_autoptr(GPtrArray) second =
            abreast > 1 && i + 1 < event->n_devices ? describe_device(event, i + 1) : NULL;
        for (guint row = 0; row < first->len; row++) {
            terminal_print(terminal, STYLE_PLAIN, "%s", row > 0 ? labels[row - 1] : "");
            text_value(terminal, first, row, FIRST_EDGE);
            if (second != NULL)
                text_value(terminal, second, row, SECOND_EDGE);
            terminal_end_line(terminal);
        }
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
