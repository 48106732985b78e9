/* A launch runs up to three times from the same arrays: on the simulator for the checkers, on the
 * simulator for the counters, and on the GPU. The last run gives the values and the time. Those
 * before it are rehearsals: they are undone, and add what they saw to its result. */
#include "base/busy.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "device/internal.h"
#include "device/occupancy.h"
#include "device/pointers.h"
#include "findings/finding.h"

enum { DEFAULT_TIMEOUT_SECONDS = 10 };

/* What the simulator may spend beside a GPU: on checking any launch, and on explaining a fault. */
static const SimulationOptions quick_check = {.checks = TRUE, .limit = 1 << 26};
static const SimulationOptions replay = {.checks = TRUE, .limit = 1 << 29};

/* Enough for one block at a time to use up the simulator's budget, and so to be found hanging. */
static const SimulationOptions hang_check = {.checks = TRUE, .limit = 1 << 28, .threads = 1};

enum {
    FEW_WARPS = 2048,           /* if so few run past the quick check, a hang is likely */
    INSTRUCTIONS_PER_WARP = 16, /* no warp that does anything runs fewer in a -G build */
};

typedef struct {
    Device *device;
    DeviceModule *module;
    const KernelSignature *kernel;
    const Launch *launch;
    const LaunchOptions *options;
    gboolean has_waited_for_host;
} Job;

/* The simulator does not know what the host has allowed a child with cudaFuncSetAttribute. */
static gboolean check_child(const KernelSignature *kernel, const Launch *launch, GError **error)
{
    Launch allowed = *launch;
    allowed.has_opted_in = TRUE;
    allowed.opted_in_bytes = G_MAXUINT32;
    return limits_check(simulation_properties(), kernel, &(GPtrArray){0}, &allowed, &(Refusal){0},
                        error);
}

/* Adds what every simulated run of the job has in common. */
static SimulationOptions complete_options(const Job *job, SimulationOptions options)
{
    if (options.threads == 0)
        options.threads = job->device->threads;
    options.schedule = job->options->schedule;
    options.budget = job->options->budget;
    options.limits = job->options->limits;
    options.may_log_writes = job->options->may_log_writes;
    module_supply_limits(job->module, &options);
    options.check_child = check_child;
    return options;
}

static BuildKind choose_build(const Job *job, const SimulationOptions *options)
{
    if (options->probe != NULL && (!options->probe->is_real || module_is_from_program(job->module)))
        return options->probe->optimised ? BUILD_OPTIMISED : BUILD_DEBUG;
    return options->checks || module_is_live(job->module) ? BUILD_DEBUG : BUILD_OPTIMISED;
}

static LaunchResult *run_build(const Job *job, BuildKind kind, SimulationOptions options,
                               GError **error)
{
    g_auto(BoundLaunch) bound = {0};
    if (!module_bind(job->module, kind, job->launch, &bound, error))
        return NULL;
    options = complete_options(job, options);
    return simulation_run(module_simulation(job->module), bound.build->module, &bound.launch,
                          &options, error);
}

static LaunchResult *simulate(const Job *job, SimulationOptions options, GError **error)
{
    BUSY busy = busy_begin("%s", options.probe != NULL ? "replaying the launch"
                                 : options.checks      ? "simulating and checking the launch"
                                                       : "simulating the launch");
    return run_build(job, choose_build(job, &options), options, error);
}

#define SWAP(a, b)                \
    do {                          \
        __typeof__(a) held = (a); \
        (a) = (b);                \
        (b) = held;               \
    } while (0)

/* Puts the arrays back. Each Change's `after` then holds what the run made of its array. */
static LaunchResult *rehearse(const Job *job, SimulationOptions options, GError **error)
{
    LaunchResult *result = simulate(job, options, error);
    if (result != NULL)
        launch_result_rewind(result);
    return result;
}

/* Takes the findings and, if both runs went to their end, who wrote what. */
static gboolean adopt_checks(LaunchResult *result, LaunchResult *checked, GError **error)
{
    if (checked->findings->len > 0)
        SWAP(result->findings, checked->findings);
    SWAP(result->warnings, checked->warnings);
    /* The simulator's heap stays the same as the GPU's, for the checks of later launches. */
    if (result->on_gpu)
        launch_result_take_hidden(result, checked);
    result->checked = TRUE;
    result->cut_short |= checked->cut_short;
    for (guint i = 0; !result->cut_short && i < checked->changes->len; i++) {
        Change *seen = checked->changes->pdata[i];
        Change *change = launch_result_find_change(result, seen->array);
        if (change == NULL)
            change = launch_result_add_change(result, seen->array, error);
        if (change == NULL) {
            launch_result_undo(result);
            return FALSE;
        }
        SWAP(change->writers, seen->writers);
        SWAP(change->array->defined, seen->after->defined);
    }
    return TRUE;
}

/* Makes a rehearsal count after all. */
static LaunchResult *redo(LaunchResult *rehearsal)
{
    launch_result_redo(rehearsal);
    return rehearsal;
}

static void add_note(LaunchResult *result, const char *note)
{
    g_autofree char *earlier = result->note;
    result->note = g_strjoin("; ", note, earlier, NULL);
}

/* Two mistakes show only in the code that a GPU runs: a -G build may move a misaligned float4 as
 * four floats, and its recursive calls have other frames. So this runs the launch again from the
 * optimised build, and adds the findings to `checked`. The arrays must be as `checked` left them,
 * and stay so. */
static void check_optimised(const Job *job, LaunchResult *checked, guint64 limit)
{
    BUSY busy = busy_begin("simulating the launch");
    launch_result_rewind(checked);
    g_autoptr(LaunchResult) result =
        run_build(job, BUILD_FOR_CHECKS, (SimulationOptions){.limit = limit}, NULL);
    if (result != NULL)
        launch_result_undo(result);
    launch_result_redo(checked);
    /* This run cannot wait for the host, so a hang in it proves nothing about a kernel that may. */
    if (result == NULL ||
        (job->options->wait_for_host != NULL && findings_have_hang(result->findings)))
        return;
    g_ptr_array_extend_and_steal(checked->findings, g_steal_pointer(&result->findings));
    result->findings = g_ptr_array_new();
}

static gboolean wait_for_host(void *data)
{
    Job *job = data;
    job->has_waited_for_host = TRUE;
    return job->options->wait_for_host(job->options->host);
}

/* One run gives the values, the findings and the counters. */
static LaunchResult *simulate_once(Job *job, GError **error)
{
    const LaunchOptions *options = job->options;
    SimulationOptions run = {.checks = options->checks,
                             .profile = options->profile,
                             .probe = options->probe,
                             .wait_for_host = options->wait_for_host != NULL ? wait_for_host : NULL,
                             .host = job};
    LaunchResult *result = simulate(job, run, error);
    /* What the host wrote during the launch cannot be repeated. */
    if (result != NULL && result->needs_optimised_run && !job->has_waited_for_host)
        check_optimised(job, result, 0);
    return result;
}

static LaunchResult *run_on_simulator(Job *job, GError **error)
{
    const LaunchOptions *options = job->options;
    job->device->ran_unchecked = options->profile || !options->checks;
    if (!options->checks || !options->profile || module_is_live(job->module))
        return simulate_once(job, error);
    module_anticipate(job->module, BUILD_OPTIMISED, job->launch);
    g_autoptr(LaunchResult) checked = rehearse(job, (SimulationOptions){.checks = TRUE}, error);
    if (checked == NULL)
        return NULL;
    if (findings_have_hang(checked->findings))
        return redo(g_steal_pointer(&checked));
    g_autoptr(LaunchResult) result = simulate(job, (SimulationOptions){.profile = TRUE}, error);
    if (result == NULL || !adopt_checks(result, checked, error))
        return NULL;
    result->seconds += checked->seconds;
    return g_steal_pointer(&result);
}

static gboolean has_more_warps(const Launch *launch, guint64 warps)
{
    return dim3_volume(launch->grid) > warps / ((dim3_volume(launch->block) + 31) / 32);
}

/* Runs the checkers beside a GPU. When they cannot run, `*checked` stays NULL and `*why_not` says
 * why; that is no error. */
static gboolean try_checks(const Job *job, SimulationOptions options, LaunchResult **checked,
                           char **why_not, GError **error)
{
    g_clear_pointer(why_not, g_free);
    g_autoptr(GError) cause = NULL;
    if (has_more_warps(job->launch, options.limit / INSTRUCTIONS_PER_WARP))
        *why_not = g_strdup("the launch is too large; --backend sim checks any size");
    else if (pointers_lead_into_gpu(job->module))
        *why_not = g_strdup("a variable points to memory that only the GPU has");
    else
        *checked = rehearse(job, options, &cause);
    if (g_error_matches(cause, CUDALEARN_ERROR, ERROR_UNSUPPORTED))
        *why_not = g_strdup(cause->message);
    else if (cause != NULL)
        g_propagate_error(error, g_steal_pointer(&cause));
    return *checked != NULL || *why_not != NULL;
}

static double gpu_timeout(const Job *job)
{
    return job->options->timeout > 0 ? job->options->timeout : DEFAULT_TIMEOUT_SECONDS;
}

static LaunchResult *launch_on_gpu(const Job *job, GError **error)
{
    BUSY busy = busy_begin("running on the GPU");
    g_auto(BoundLaunch) bound = {0};
    if (!module_bind(job->module, BUILD_GPU, job->launch, &bound, error))
        return NULL;
    pointers_list_in_variables(job->module);
    GpuKernel gpu_kernel = {.cubin = bound.build->cubin,
                            .owner = module_serial(job->module),
                            .parameter_bytes = job->kernel->parameter_bytes,
                            .parameters = job->kernel->parameters,
                            .n_parameters = job->kernel->n_parameters,
                            .place = job->kernel->place,
                            .unit = module_unit(job->module),
                            .timeout = gpu_timeout(job),
                            .timed = job->options->timed};
    LaunchResult *result = gpu_run(job->device->gpu, &gpu_kernel, &bound.launch, error);
    for (guint i = 0; result != NULL && i < result->changes->len; i++)
        array_infer_defined(((Change *)result->changes->pdata[i])->array);
    return result;
}

static void explain_gpu_run(const Job *job, LaunchResult *result, const LaunchResult *checked,
                            const char *why_not)
{
    g_autofree char *note = NULL;
    if (findings_have_hang(result->findings))
        note = g_strdup_printf("the GPU was stopped after %g s; `set timeout` changes that",
                               gpu_timeout(job));
    else if (result->cut_short && why_not != NULL)
        note = g_strdup_printf("the simulator could not replay the launch to find the cause: %s",
                               why_not);
    else if (result->cut_short)
        note = g_strdup(checked->findings->len > 0
                            ? "the GPU stopped this kernel, and the simulator found the cause"
                            : "the simulator ran this launch and found nothing wrong");
    else if (why_not != NULL)
        note = g_strdup_printf("the checkers did not run: %s", why_not);
    if (note != NULL)
        add_note(result, note);
}

static LaunchResult *run_on_gpu(const Job *job, GError **error)
{
    g_autoptr(LaunchResult) checked = NULL, counted = NULL;
    g_autofree char *why_not = NULL;
    module_anticipate(job->module, BUILD_GPU, job->launch);
    if (job->options->checks && job->device->backend == BACKEND_AUTO &&
        !try_checks(job, has_more_warps(job->launch, FEW_WARPS) ? quick_check : hang_check,
                    &checked, &why_not, error))
        return NULL;
    if (checked != NULL && findings_have_hang(checked->findings)) {
        add_note(checked, "the kernel hangs on the simulator, so it was not sent to the GPU");
        return redo(g_steal_pointer(&checked));
    }
    if (job->options->profile &&
        (counted = rehearse(job, (SimulationOptions){.profile = TRUE}, error)) == NULL)
        return NULL;

    g_autoptr(LaunchResult) result = launch_on_gpu(job, error);
    if (result == NULL ||
        (result->cut_short && checked == NULL &&
         !try_checks(job, findings_have_hang(result->findings) ? hang_check : replay, &checked,
                     &why_not, error)))
        return NULL;
    if (result->cut_short && !findings_have_hang(result->findings) && checked != NULL &&
        checked->findings->len == 0) {
        check_optimised(job, redo(checked), replay.limit);
        launch_result_rewind(checked);
    }
    explain_gpu_run(job, result, checked, why_not);
    if (counted != NULL)
        SWAP(result->profile, counted->profile);
    return checked == NULL || adopt_checks(result, checked, error) ? g_steal_pointer(&result)
                                                                   : NULL;
}

/* A GPU refuses such a launch by itself. If the assembler cannot be asked, the launch goes ahead.
 */
static gboolean check_registers(const Job *job, Refusal *refusal, GError **error)
{
    g_auto(BoundLaunch) debug = {0};
    Resources resources;
    if (!module_bind(job->module, BUILD_DEBUG, job->launch, &debug, NULL) ||
        !simulation_may_lack_registers(module_simulation(job->module), debug.build->module,
                                       &debug.launch) ||
        !device_module_resources(job->module, job->kernel, &resources, NULL))
        return interrupt_check(error);
    guint32 threads = (guint32)dim3_volume(job->launch->block),
            most = simulation_most_threads(resources.registers);
    if (threads <= most)
        return TRUE;
    *refusal = (Refusal){REFUSAL_LACKS_REGISTERS, most, resources.registers};
    return fail(error, ERROR_INPUT,
                "too many resources requested for launch: each thread of %s needs %u registers, so "
                "a block can have at most %u threads, and this one has %u; use a smaller block, or "
                "give the kernel __launch_bounds__(%u)",
                job->kernel->name, resources.registers, most, threads, threads);
}

/* Each multiprocessor holds at least one block, so a small grid needs no assembler. If that cannot
 * be asked, registers limit nothing. */
static gboolean check_cooperative(const Job *job, const DeviceProperties *device, Refusal *refusal,
                                  GError **error)
{
    if (!launch_is_cooperative(job->module, job->launch) ||
        dim3_volume(job->launch->grid) <= device->multiprocessors)
        return TRUE;
    Occupancy occupancy = {.resources.shared_bytes = (guint32)job->kernel->shared_bytes};
    device_module_resources(job->module, job->kernel, &occupancy.resources, NULL);
    return interrupt_check(error) && fit_blocks(device, job->launch, &occupancy, error) &&
           check_residency(device, job->launch, &occupancy, refusal, error);
}

static gboolean is_for_gpu(const Job *job)
{
    return !module_is_from_program(job->module) && device_gpu(job->device) != NULL &&
           !job->options->other_side && job->options->schedule == 0;
}

/* Finds the job's kernel too. */
static gboolean check_job(Job *job, Refusal *refusal, GError **error)
{
    *refusal = (Refusal){REFUSAL_OVER_LIMIT};
    job->kernel = module_find_kernel(job->module, job->launch->kernel, error);
    gboolean on_gpu = is_for_gpu(job);
    const DeviceProperties *device =
        on_gpu ? device_properties(job->device) : simulation_properties();
    return job->kernel != NULL &&
           limits_check(device, job->kernel, device_module_variables(job->module), job->launch,
                        refusal, error) &&
           (on_gpu || check_registers(job, refusal, error)) &&
           check_cooperative(job, device, refusal, error);
}

gboolean device_check_launch(Device *device, DeviceModule *module, const Launch *launch,
                             const LaunchOptions *options, Refusal *refusal, GError **error)
{
    return check_job(&(Job){device, module, NULL, launch, options}, refusal, error);
}

LaunchResult *device_launch(Device *device, DeviceModule *module, const Launch *launch,
                            const LaunchOptions *options, GError **error)
{
    Job job = {device, module, NULL, launch, options};
    if (!check_job(&job, &(Refusal){0}, error))
        return NULL;
    LaunchResult *result =
        is_for_gpu(&job) ? run_on_gpu(&job, error) : run_on_simulator(&job, error);
    if (result != NULL && !launch->is_cooperative && launch_is_cooperative(module, launch))
        add_note(result, "launched cooperatively, for grid.sync(); a program needs "
                         "cudaLaunchCooperativeKernel for that");
    return result;
}

LaunchResult *device_replay(Device *device, DeviceModule *module, const Launch *launch,
                            const LaunchOptions *options, Probe *probe, GError **error)
{
    Job job = {device, module, NULL, launch, options};
    if (pointers_lead_into_gpu(module)) {
        fail(error, ERROR_UNSUPPORTED,
             "the simulator cannot replay this: a variable points to memory that only the GPU has");
        return NULL;
    }
    return simulate(&job,
                    (SimulationOptions){.checks = probe->checks,
                                        .profile = probe->profile,
                                        .threads = probe->one_thread ? 1 : 0,
                                        .probe = probe},
                    error);
}
