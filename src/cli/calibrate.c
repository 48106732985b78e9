/* cudalearn calibrate. */
#include "calibrate/calibrate.h"

#include <string.h>

#include "base/interrupt.h"
#include "cli/session.h"
#include "cli/subcommands.h"
#include "exec/copy-rates.h"
#include "formats/savefile.h"

static gboolean write_model(const Options *options, Sink *view, GError **error)
{
    const char *path = options->model_output;
    if (path == NULL)
        return fail(error, ERROR_INPUT,
                    "name the file to write, as in `cudalearn calibrate -o lab.gpu`");
    if (!savefile_check_kind(path, GPU_MODEL_HEADING, "a GPU's model", error))
        return FALSE;
    g_autoptr(Session) session = session_open(options, view, error);
    g_autoptr(GpuModel) model = session != NULL ? calibrate_gpu(session->device, error) : NULL;
    if (model == NULL)
        return FALSE;
    const DeviceProperties *local = device_for_programs(session->device);
    g_autoptr(GError) why_not = NULL;
    if (local->simulated || !measure_copy_rates(local, model, &why_not))
        sink_note(view,
                  "Copies to and from the host were not measured, so they get the default "
                  "model's times: %s.",
                  why_not != NULL ? why_not->message : "a whole program cannot use --gpu-via");
    if (!interrupt_check(error))
        return FALSE;
    g_autofree char *text = gpu_model_format(model);
    if (!savefile_write(path, text, strlen(text), error))
        return FALSE;
    sink_note(view, "Wrote the model of %s. To use it: set model \"%s\"", model->device.name, path);
    return TRUE;
}

Status subcommand_calibrate(const Options *options, Sink *view)
{
    g_autoptr(GError) error = NULL;
    return write_model(options, view, &error) ? STATUS_OK : report_error(view, error);
}
