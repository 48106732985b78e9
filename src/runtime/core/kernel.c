#include "runtime/core/kernel.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "runtime/core/clock.h"
#include "runtime/core/coroutine.h"
#include "runtime/core/experiment.h"
#include "runtime/core/footprint.h"
#include "runtime/core/hazard.h"
#include "runtime/core/history.h"
#include "runtime/core/progress.h"
#include "runtime/core/repeats.h"
#include "runtime/core/results.h"
#include "runtime/core/site.h"
#include "runtime/core/texture-objects.h"
#include "runtime/core/written.h"

/* Pointers to other allocations are looked for only in a small one: a struct, or a table of rows.
 */
enum { LARGEST_SEARCHED = 1 << 14, MOST_REACHED = 1024 };

typedef struct {
    Work work;
    const Kernel *kernel;
    Launch launch;
    guint number; /* among the launches, from 1 */
    guint call_number;
    guint history_number;
    GPtrArray *reached;  /* Allocation, those that are freed too */
    GPtrArray *tables;   /* Array: the `textures` of this launch and of its copies */
    void **arguments;    /* see KernelCall */
    char *host_argument; /* the first that points to the host's own memory; or NULL */

    /* While it runs. */
    LaunchOptions options;
    Footprint footprint;
    GBytes *key;          /* see repeats.h */
    Coroutine *coroutine; /* if it may wait for a flag */
    guint64 polled_hash;  /* of the flags, when it last stopped */
    LaunchResult *result;
    GError *error;
} KernelWork;

static guint64 read_pointer(const guint8 *bytes)
{
    guint64 pointer;
    memcpy(&pointer, bytes, sizeof pointer);
    return pointer;
}

static void reach(KernelWork *self, Allocation *allocation, gboolean may_write)
{
    if (!g_ptr_array_find(self->reached, allocation, NULL)) {
        g_ptr_array_add(self->reached, allocation);
        allocation->was_in_launch = TRUE;
        work_use(&self->work, span_of_bytes(allocation, 0, allocation->bytes, may_write));
    }
    for (guint i = 0; may_write && i < self->work.spans->len; i++) {
        Span *span = &g_array_index(self->work.spans, Span, i);
        span->writes |= span->allocation == allocation;
    }
}

static void reach_texture(void *self, Allocation *allocation, gboolean may_write)
{
    reach(self, allocation, may_write);
}

static void search_bytes(KernelWork *self, const guint8 *bytes, gsize length)
{
    Runtime *runtime = self->work.runtime;
    for (gsize at = 0; at + sizeof(guint64) <= length && self->reached->len < MOST_REACHED;
         at += sizeof(guint64)) {
        guint64 address = read_pointer(bytes + at);
        Allocation *allocation =
            is_cuda_address(runtime, address) ? allocation_near(runtime, address) : NULL;
        if (allocation != NULL && !g_ptr_array_find(self->reached, allocation, NULL))
            reach(self, allocation, TRUE);
    }
}

static void follow_pointer(KernelWork *self, guint8 *bytes, const CType *target, const char *name)
{
    Runtime *runtime = self->work.runtime;
    guint64 address = read_pointer(bytes);
    Allocation *allocation = allocation_near(runtime, address);
    if (allocation == NULL) {
        if (address != 0 && !is_cuda_address(runtime, address) && self->host_argument == NULL)
            self->host_argument = g_strdup(name);
        return;
    }
    if (allocation->kind == MEMORY_REGISTERED && !is_cuda_address(runtime, address)) {
        address += allocation->array->address - allocation->address;
        memcpy(bytes, &address, sizeof address);
    }
    allocation_set_element(allocation, target,
                           self->kernel->author == AUTHOR_LEARNER ? name : NULL);
    reach(self, allocation, !target->is_const);
}

static void follow_argument(KernelWork *self, guint8 *bytes, const CType *type, const char *name)
{
    if (type->kind == CTYPE_POINTER)
        follow_pointer(self, bytes, type->target, name);
    for (guint i = 0; type->kind == CTYPE_STRUCT && i < type->n_fields; i++) {
        const CField *field = &type->fields[i];
        g_autofree char *member = g_strconcat(name, ".", field->name, NULL);
        if (field->offset + field->type->size <= type->size)
            follow_argument(self, bytes + field->offset, field->type, member);
    }
}

/* Guesses which allocations the kernel uses, for messages, warnings and its first attempt. It may
 * still use any. */
static void find_reach(KernelWork *self)
{
    const KernelSignature *signature = self->kernel->signature;
    const Array *parameters = self->launch.parameters;
    for (guint i = 0; i < signature->n_parameters; i++) {
        const CField *parameter = &signature->parameters[i];
        follow_argument(self, parameters->data + parameter->offset, parameter->type,
                        parameter->name);
    }
    search_bytes(self, parameters->data, parameters->bytes);
    g_autoptr(GPtrArray) variables = g_ptr_array_new();
    registry_list_variables(self->kernel->module, variables);
    for (guint i = 0; i < variables->len; i++)
        reach(self, variables->pdata[i], TRUE);
    for (guint i = 0; i < self->reached->len; i++) {
        const Allocation *allocation = self->reached->pdata[i];
        const CType *type = allocation->type;
        if (allocation->array != NULL && allocation->bytes <= LARGEST_SEARCHED &&
            (type == NULL || type->kind != CTYPE_NUMBER))
            search_bytes(self, allocation->data, allocation->bytes);
    }
    /* A handle is a small number, which may be anywhere. */
    texture_objects_visit_memory(self->work.runtime, reach_texture, self);
}

/* The simulator knows only that the pointer points into no array. The host knows why. */
static void explain_pointer(const KernelWork *self, Finding *finding)
{
    const Context *context = self->work.stream->context;
    const Allocation *freed = NULL, *foreign = NULL;
    for (guint i = self->reached->len + 1; i-- > 0;) {
        const Allocation *allocation =
            i > 0 ? self->reached->pdata[i - 1]
                  : allocation_near(self->work.runtime, self->footprint.stray_address);
        if (allocation == NULL)
            continue;
        if (allocation->array == NULL)
            freed = allocation;
        else if (!allocation_is_visible_to(allocation, context))
            foreign = allocation;
    }
    finding->other = self->work.place;
    if (finding->cause == CAUSE_NULL_POINTER) {
        finding->advice = ADVICE_ALLOCATE_FIRST;
    } else if (self->host_argument != NULL) {
        finding_set_cause(finding, CAUSE_HOST_POINTER_IN_KERNEL);
        finding->details.names[0] = g_intern_string(self->host_argument);
    } else if (freed != NULL) {
        finding_set_cause(finding, CAUSE_LAUNCH_USES_FREED);
        finding->details.numbers[0] = freed->freed.line;
        allocation_describe(freed, finding);
    } else if (foreign != NULL) {
        finding_set_cause(finding, CAUSE_MEMORY_OF_OTHER_DEVICE);
        finding->details = finding->advice_details =
            (Details){{foreign->context->number, context->number}};
        allocation_describe(foreign, finding);
    }
}

static void explain(const KernelWork *self, Finding *finding)
{
    Runtime *runtime = self->work.runtime;
    if (finding->cause == CAUSE_NULL_POINTER || finding->cause == CAUSE_WILD_POINTER)
        explain_pointer(self, finding);
    if (finding->cause == CAUSE_NO_SUCH_OBJECT)
        texture_objects_explain(runtime, &self->launch, finding);
    /* Inside a library's kernel, such as Thrust's, the learner's line is that of the call. */
    if (finding->place.line == 0 || !site_is_learners(runtime, finding->place.file))
        finding->place = self->work.place;
    if (finding->advice == ADVICE_SET_BUDGET)
        finding->advice = ADVICE_BUDGET_OPTION;
    Allocation *allocation =
        finding->spot.address != 0 ? allocation_near(runtime, finding->spot.address) : NULL;
    if (allocation == NULL || finding->spot.space != SPACE_GLOBAL)
        return;
    allocation_describe(allocation, finding);
    if (finding->cause != CAUSE_UNWRITTEN_MEMORY)
        return;
    finding->advice = ADVICE_FILL_ALLOCATION;
    written_advise(allocation, finding);
    g_autoptr(Finding) cause =
        hazard_explain_unwritten(&self->work, allocation, (gsize)finding->spot.offset);
    if (cause != NULL)
        *finding = *cause;
}

/* A GPU rarely notices a small overrun, so the program goes on after one, as it would there. */
static CallStatus error_for(const LaunchResult *result)
{
    for (guint i = 0; i < result->findings->len; i++) {
        const Finding *finding = result->findings->pdata[i];
        if (finding->cause == CAUSE_FOREIGN_HANDLE)
            continue;
        if (finding->cause == CAUSE_PRIVATE_POINTER_TO_CHILD)
            return CALL_INVALID_ADDRESS_SPACE;
        if (finding->kind == FINDING_INVALID_POINTER || finding->cause == CAUSE_OUTSIDE_SURFACE ||
            finding->cause == CAUSE_STACK_OVERFLOW || finding->cause == CAUSE_STACK_FULL)
            return CALL_ILLEGAL_ADDRESS;
        if (finding->kind == FINDING_MISALIGNED)
            return CALL_MISALIGNED_ADDRESS;
        if (finding->kind == FINDING_ASSERT)
            return finding->cause == CAUSE_TRAP ? CALL_LAUNCH_FAILURE : CALL_ASSERT;
    }
    return result->cut_short ? CALL_LAUNCH_FAILURE : CALL_SUCCESS;
}

static void deliver_output(const KernelWork *self, LaunchResult *result)
{
    Runtime *runtime = self->work.runtime;
    if (!queue_is_abandoned(runtime))
        fwrite(result->output->str, 1, result->output->len, stdout);
    else if (result->output->len > 0)
        g_ptr_array_add(result->findings, finding_with(CAUSE_KERNEL_OUTPUT_LOST, self->work.place,
                                                       (Details){.names = {self->work.name}}));
    if (result->note != NULL)
        send_note(runtime, result->note);
}

static void simulate(void *data)
{
    KernelWork *self = data;
    self->result = device_launch(self->work.runtime->device, self->kernel->module->code,
                                 &self->launch, &self->options, &self->error);
    if (self->result != NULL)
        repeats_note_launch(&self->footprint, self->key, self->result);
}

static gboolean wait_for_host(void *data)
{
    KernelWork *self = data;
    if (!self->work.must_end) {
        self->polled_hash = footprint_hash_polled(&self->footprint);
        coroutine_yield(self->coroutine);
    }
    return !self->work.must_end;
}

static DeviceLimits find_limits(Runtime *runtime)
{
    const gsize *limits = context_current(runtime)->preferences.limits;
    return (DeviceLimits){limits[LIMIT_STACK], limits[LIMIT_HEAP], limits[LIMIT_PRINTF],
                          limits[LIMIT_PENDING_LAUNCHES]};
}

static void start(KernelWork *self)
{
    Runtime *runtime = self->work.runtime;
    ProgramModule *module = self->kernel->module;
    self->options = (LaunchOptions){.checks = runtime->settings.checks,
                                    .profile = runtime->settings.experiment.profile,
                                    .schedule = runtime->settings.experiment.schedule,
                                    .budget = runtime->settings.budget,
                                    .limits = find_limits(runtime)};
    clock_time_launch(&self->work, self->kernel, &self->launch, self->reached);
    self->history_number = history_begin_launch(&self->work, self->kernel, &self->launch,
                                                self->options.limits, self->reached);
    gboolean may_poll = device_launch_may_poll(module->code, &self->launch);
    registry_make_variables(module);
    g_autoptr(GPtrArray) variables = g_ptr_array_new();
    registry_list_variables(module, variables);
    footprint_init(&self->footprint, &self->work, may_poll, self->reached, variables);
    self->launch.arrays = self->footprint.arrays;
    self->options.probe = &self->footprint.probe;
    self->options.may_log_writes = !may_poll;
    self->key = repeat_key(self->kernel, &self->launch, self->options.limits);
    self->result = repeats_skip(&self->footprint, self->key);
    if (self->result != NULL)
        return;
    if (!may_poll) {
        simulate(self);
        return;
    }
    self->options.wait_for_host = wait_for_host;
    self->options.host = self;
    self->coroutine = coroutine_new(simulate, self);
}

/* Gives whether the kernel has ended. */
static gboolean resume(KernelWork *self)
{
    Work *work = &self->work;
    work->is_stuck = work->has_waited && !work->must_end &&
                     self->polled_hash == footprint_hash_polled(&self->footprint);
    work->is_blocked = work->is_stuck || !coroutine_resume(self->coroutine);
    /* It has written memory, but has not yet said which. */
    if (work->is_blocked)
        repeats_forget(work->runtime);
    return !work->is_blocked;
}

static void finish(KernelWork *self, LaunchResult *result)
{
    Runtime *runtime = self->work.runtime;
    const Work *work = &self->work;
    const Launch *launch = &self->launch;
    if (runtime_error(runtime) == CALL_SUCCESS)
        runtime_set_error(runtime, error_for(result));
    context_current(runtime)->preferences.has_used_heap |=
        result->hidden.heap != NULL && result->hidden.heap->len > 0;
    context_current(runtime)->preferences.has_printed |= result->output->len > 0;
    g_ptr_array_extend_and_steal(result->findings, g_steal_pointer(&result->warnings));
    result->warnings = g_ptr_array_new();
    for (guint i = 0; i < result->findings->len; i++)
        explain(self, result->findings->pdata[i]);
    footprint_check(&self->footprint, result);
    for (guint i = 0; i < self->reached->len; i++) {
        Allocation *allocation = self->reached->pdata[i];
        results_note_launch(work, allocation,
                            self->kernel->author == AUTHOR_LEARNER
                                ? launch_result_find_change(result, allocation->array)
                                : NULL);
    }
    deliver_output(self, result);
    history_end_launch(work, self->history_number, result);
    experiment_send_counters(runtime, self->call_number, result->profile);
    send_message(runtime, &(Message){MESSAGE_LAUNCH, work->name, work->place, result->output->str,
                                     (int)self->history_number, .bytes = launch->shared_bytes,
                                     .grid = launch->grid, .block = launch->block,
                                     .seconds = result->seconds, .cut_short = result->cut_short,
                                     .findings = result->findings});
    if (findings_have_hang(result->findings))
        stop_program();
}

static void run_kernel(Work *work)
{
    Runtime *runtime = work->runtime;
    KernelWork *self = (KernelWork *)work;
    if (!work->has_waited && (runtime_error(runtime) != CALL_SUCCESS ||
                              !experiment_lets_kernel_run(runtime, self->number)))
        return;
    progress_begin(work, self->kernel, &self->launch);
    if (!work->has_waited)
        start(self);
    gboolean has_ended = self->coroutine == NULL || resume(self);
    progress_end();
    if (!has_ended)
        return;
    if (self->result == NULL) {
        Place place = error_place(self->error);
        stop_unsupported(runtime, site_is_learners(runtime, place.file) ? place : work->place, "%s",
                         self->error->message);
    }
    finish(self, self->result);
    footprint_clear(&self->footprint);
    g_bytes_unref(self->key);
    launch_result_free(self->result);
}

/* A graph's node sees the objects that exist when the graph is launched. */
static void take_textures(Work *work)
{
    KernelWork *self = (KernelWork *)work;
    g_autoptr(Array) table = texture_objects_table(work->runtime);
    GPtrArray *tables = self->tables;
    if (table != NULL && (tables->len == 0 || tables->pdata[tables->len - 1] != table))
        g_ptr_array_add(tables, array_ref(table));
    self->launch.textures = table;
}

static void clear_kernel(Work *work)
{
    KernelWork *self = (KernelWork *)work;
    array_unref((Array *)self->launch.parameters);
    g_ptr_array_unref(self->tables);
    g_ptr_array_unref(self->reached);
    g_free(self->host_argument);
    g_free(self->arguments);
}

/* The arguments are copied now. */
Work *kernel_work_new(Call *call, Stream *stream, const Kernel *kernel, Launch launch,
                      void *const *arguments)
{
    Runtime *runtime = call->runtime;
    const KernelSignature *signature = kernel->signature;
    g_autoptr(GError) error = NULL;
    Array *parameters =
        array_new("the arguments", ELEMENT_UCHAR, 1, &signature->parameter_bytes, &error);
    if (parameters == NULL)
        stop_unsupported(runtime, call_place(call), "%s", error->message);
    for (guint i = 0; i < signature->n_parameters; i++)
        memcpy(parameters->data + signature->parameters[i].offset, arguments[i],
               signature->parameters[i].type->size);

    KernelWork *self = work_new(call, stream, sizeof *self, run_kernel);
    self->work.name = kernel->name;
    self->number = ++runtime->n_launches;
    self->call_number = call->number;
    self->work.may_use_any = TRUE;
    self->work.clear = clear_kernel;
    self->kernel = kernel;
    self->launch = launch;
    self->launch.parameters = parameters;
    self->work.enter = take_textures;
    self->tables = g_ptr_array_new_with_free_func((GDestroyNotify)array_unref);
    self->arguments = g_new(void *, signature->n_parameters);
    for (guint i = 0; i < signature->n_parameters; i++)
        self->arguments[i] = parameters->data + signature->parameters[i].offset;
    self->reached = g_ptr_array_new();
    find_reach(self);
    for (guint i = 0; i < self->reached->len; i++)
        call->facts.uses_managed |= ((Allocation *)self->reached->pdata[i])->kind == MEMORY_MANAGED;
    return &self->work;
}

KernelCall kernel_call_of_work(const Work *work)
{
    const KernelWork *self = (const KernelWork *)work;
    return work->run == run_kernel ? (KernelCall){self->kernel, &self->launch, self->arguments}
                                   : (KernelCall){0};
}
