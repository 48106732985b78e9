#include "exec/copy-rates.h"

#include "base/paths.h"
#include "exec/checked-run.h"

#define MOST_SECONDS 60.0

gboolean measure_copy_rates(const DeviceProperties *gpu, GpuModel *model, GError **error)
{
    g_autofree char *path = paths_data("models/copies.cu");
    g_autoptr(Execution) execution =
        run_once(&(Recipe){.files = (const char *[]){path, NULL}, .gpu = gpu},
                 &(RunOptions){.capture = TRUE, .seconds = MOST_SECONDS}, NULL, error);
    if (execution == NULL)
        return FALSE;
    char *text = execution->output->str;
    double latency = g_ascii_strtod(text, &text), pinned = g_ascii_strtod(text, &text);
    double pageable = g_ascii_strtod(text, &text), cycles = model->clock_mhz * 1e6;
    if (execution->status != 0 || !(latency > 0 && latency < 1) || !(pinned > 0 && pinned < 1e14) ||
        !(pageable > 0 && pageable < 1e14))
        return fail(error, ERROR_UNSUPPORTED, "the program that measures them failed");
    model->copy_latency = latency * cycles;
    model->pinned_copy_bytes = pinned / cycles;
    model->pageable_copy_bytes = pageable / cycles;
    return TRUE;
}
