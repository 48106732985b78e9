/* A model's file has a `name = value` on each line, and comments after `#`. */
#include "estimate/model.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/paths.h"
#include "base/words.h"
#include "formats/textfile.h"

#define ENDING ".gpu"

enum { MOST_FILE_BYTES = 1 << 16, COMMENT_COLUMN = 40 };

typedef enum { FIELD_COUNT, FIELD_REAL, FIELD_OPTIONAL } FieldKind;

typedef struct {
    const char *name;
    FieldKind kind;
    gsize offset;
    double least, most;
    const char *meaning;
} Field;

#define FROM_DRIVER(name, least, most) \
    {#name, FIELD_COUNT, offsetof(GpuModel, device.name), least, most, NULL},
#define MEASURED(name, member, meaning) \
    {name, FIELD_REAL, offsetof(GpuModel, member), 0, 1e10, meaning},

#define OPTIONAL(name, meaning) \
    {#name, FIELD_OPTIONAL, offsetof(GpuModel, name), 1e-3, 1e10, meaning},

/* clang-format off */
static const Field fields[] = {
    {"typical_error", FIELD_OPTIONAL, offsetof(GpuModel, typical_error), 0, 100,
     "the median, on kernels that were timed on this GPU"},
    FROM_DRIVER(major, 1, 99)
    FROM_DRIVER(minor, 0, 9)
    FROM_DRIVER(multiprocessors, 1, 4096)
    FROM_DRIVER(warp_size, 32, 32)
    FROM_DRIVER(threads_per_block, 32, 1024)
    FROM_DRIVER(threads_per_multiprocessor, 32, 8192)
    FROM_DRIVER(blocks_per_multiprocessor, 1, 256)
    FROM_DRIVER(shared_bytes_per_block, 1, 1 << 24)
    FROM_DRIVER(shared_bytes_per_block_opt_in, 1, 1 << 24)
    FROM_DRIVER(shared_bytes_per_multiprocessor, 1, 1 << 24)
    FROM_DRIVER(registers_per_block, 1, 1 << 24)
    FROM_DRIVER(registers_per_multiprocessor, 1, 1 << 24)
#define NUMBER(name, meaning) MEASURED(#name, name, meaning)
#define HOPPER_NUMBER(name, meaning) \
    {#name, FIELD_OPTIONAL, offsetof(GpuModel, name), 0, 1e10, meaning},
#include "estimate/model.def"
    OPTIONAL(copy_latency, "a copy of a few bytes of pinned memory, to or from the host")
    OPTIONAL(pinned_copy_bytes, "what a large one moves in a cycle")
    OPTIONAL(pageable_copy_bytes, "the same for pageable memory")
#define X(id, name) \
    MEASURED(#name "_latency", latency[ARITHMETIC_##id], NULL) \
    MEASURED(#name "_interval", interval[ARITHMETIC_##id], NULL)
    ARITHMETIC(X)
#undef X
};
/* clang-format on */

void gpu_model_free(GpuModel *model)
{
    g_free(model->name);
    g_free(model);
}

static gboolean set_field(GpuModel *model, const Field *field, const char *text, GError **error)
{
    char *end;
    double value = g_ascii_strtod(text, &end);
    /* The model divides by the clock and by amounts of bytes. */
    gboolean is_divisor =
        g_str_has_suffix(field->name, "_bytes") || g_str_has_suffix(field->name, "_mhz");
    double least = is_divisor && field->least == 0 ? 1 : field->least;
    if (end == text || *end != '\0' || !(value >= least && value <= field->most) ||
        (field->kind == FIELD_COUNT && value != floor(value)))
        return fail(error, ERROR_INPUT, "%s must be a %s from %.0f to %.0f, not `%s`", field->name,
                    field->kind == FIELD_COUNT ? "whole number" : "number", least, field->most,
                    text);
    if (field->kind == FIELD_COUNT)
        G_STRUCT_MEMBER(guint32, model, field->offset) = (guint32)value;
    else
        G_STRUCT_MEMBER(double, model, field->offset) = value;
    return TRUE;
}

static gboolean read_line(GpuModel *model, char *line, gboolean *is_set, GError **error)
{
    line[strcspn(line, "#")] = '\0';
    if (*g_strstrip(line) == '\0')
        return TRUE;
    g_auto(GStrv) sides = g_strsplit(line, "=", 2);
    if (sides[1] == NULL)
        return fail(error, ERROR_INPUT, "a line of a GPU's model is `name = value`");
    const char *name = g_strstrip(sides[0]), *value = g_strstrip(sides[1]);
    if (g_ascii_strcasecmp(name, "gpu") == 0) {
        g_strlcpy(model->device.name, value, sizeof model->device.name);
        return TRUE;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (g_ascii_strcasecmp(name, fields[i].name) == 0) {
            is_set[i] = TRUE;
            return set_field(model, &fields[i], value, error);
        }
    }
    return fail(error, ERROR_INPUT, "a GPU's model has nothing named `%s`", name);
}

GpuModel *gpu_model_read(const char *path, const char *name, GError **error)
{
    g_autofree char *text = textfile_read(path, MOST_FILE_BYTES, error);
    return text != NULL ? gpu_model_parse(text, name, error) : NULL;
}

GpuModel *gpu_model_parse(const char *text, const char *name, GError **error)
{
    g_autoptr(GpuModel) model = g_new0(GpuModel, 1);
    model->name = g_strdup(name);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    gboolean is_set[G_N_ELEMENTS(fields)] = {0};
    for (guint i = 0; lines[i] != NULL; i++) {
        if (!read_line(model, lines[i], is_set, error)) {
            g_prefix_error(error, "%s:%u: ", name, i + 1);
            return NULL;
        }
    }
    const char *missing = *model->device.name == '\0' ? "gpu" : NULL;
    for (gsize i = 0; missing == NULL && i < G_N_ELEMENTS(fields); i++)
        missing = is_set[i] || fields[i].kind == FIELD_OPTIONAL ? NULL : fields[i].name;
    if (missing == NULL)
        return g_steal_pointer(&model);
    fail(error, ERROR_INPUT, "%s does not give `%s`; `cudalearn calibrate` writes a complete model",
         name, missing);
    return NULL;
}

static GStrv list_models(const char *folder)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *file; dir != NULL && (file = g_dir_read_name(dir)) != NULL;)
        if (g_str_has_suffix(file, ENDING))
            g_ptr_array_add(names, g_strndup(file, strlen(file) - strlen(ENDING)));
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}

GpuModel *gpu_model_open(const char *name, GError **error)
{
    g_autofree char *folder = paths_data("models");
    g_autofree char *default_path = g_build_filename(folder, "default", NULL);
    g_autofree char *wanted = name != NULL ? g_ascii_strdown(name, -1)
                                           : textfile_read(default_path, MOST_FILE_BYTES, error);
    if (wanted == NULL)
        return NULL;
    g_auto(GStrv) names = list_models(folder);
    if (!g_strv_contains((const char *const *)names, g_strstrip(wanted))) {
        g_autofree char *list = g_strjoinv(", ", names);
        fail(error, ERROR_INPUT,
             "there is no model `%s`; choose %s, or a \"FILE\" from `cudalearn calibrate`", wanted,
             list);
        return NULL;
    }
    g_autofree char *path = g_strconcat(folder, "/", wanted, ENDING, NULL);
    return gpu_model_read(path, wanted, error);
}

GpuModel *gpu_model_complete(const GpuModel *model, GError **error)
{
    g_autoptr(GpuModel) usual = gpu_model_open(NULL, error);
    if (usual == NULL)
        return NULL;
    GpuModel *copy = g_memdup2(model, sizeof *model);
    copy->name = g_strdup(model->name);
    if (copy->typical_error == 0)
        copy->typical_error = usual->typical_error;
    if (copy->copy_latency == 0 || copy->pinned_copy_bytes == 0 || copy->pageable_copy_bytes == 0) {
        double faster = copy->clock_mhz / usual->clock_mhz;
        copy->copy_latency = usual->copy_latency * faster;
        copy->pinned_copy_bytes = usual->pinned_copy_bytes / faster;
        copy->pageable_copy_bytes = usual->pageable_copy_bytes / faster;
    }
    return copy;
}

char *gpu_model_format(const GpuModel *model)
{
    GString *text = g_string_new(GPU_MODEL_HEADING ", written by `cudalearn calibrate`.\n"
                                                   "# Times are in cycles. An interval is the time "
                                                   "between two operations at full rate.\n");
    g_string_append_printf(text, "gpu = %s\n", model->device.name);
    for (const Field *field = fields; field < fields + G_N_ELEMENTS(fields); field++) {
        double value = field->kind == FIELD_COUNT ? G_STRUCT_MEMBER(guint32, model, field->offset)
                                                  : G_STRUCT_MEMBER(double, model, field->offset);
        if (field->kind == FIELD_OPTIONAL && value == 0)
            continue;
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        g_ascii_formatd(number, sizeof number, value >= 1000 ? "%.0f" : "%.4g", value);
        g_autofree char *line = g_strdup_printf("%s = %s", field->name, number);
        if (field->meaning != NULL)
            g_string_append_printf(text, "%-*s # %s\n", COMMENT_COLUMN, line, field->meaning);
        else
            g_string_append_printf(text, "%s\n", line);
    }
    return g_string_free(text, FALSE);
}

double gpu_model_bandwidth(const GpuModel *model)
{
    return model->dram_read_bytes * model->clock_mhz * 1e6;
}

double gpu_model_product_interval(const GpuModel *model)
{
    return model->wgmma_interval > 0 ? model->wgmma_interval : model->interval[ARITHMETIC_TENSOR];
}

double gpu_model_peak_flops(const GpuModel *model, Precision precision)
{
    /* One operation of a warp: a multiply-add in each lane, on a pair of halves, or of matrices. */
    static const struct {
        Arithmetic arithmetic;
        double flops;
    } units[PRECISION_COUNT] = {
        [PRECISION_FP32] = {ARITHMETIC_FP32, 2 * 32},
        [PRECISION_FP64] = {ARITHMETIC_FP64, 2 * 32},
        [PRECISION_FP16] = {ARITHMETIC_FP16, 2 * 2 * 32},
        [PRECISION_TENSOR] = {ARITHMETIC_TENSOR, 2 * 16 * 16 * 16},
    };
    double interval = precision == PRECISION_TENSOR ? gpu_model_product_interval(model)
                                                    : model->interval[units[precision].arithmetic];
    return units[precision].flops / interval * SCHEDULERS * model->device.multiprocessors *
           model->clock_mhz * 1e6;
}
