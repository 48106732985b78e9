#include "exec/checked-run.h"

#include "base/error.h"
#include "base/interrupt.h"

/* How long the checks may delay a run on the GPU. */
#define CHECKING_SECONDS 10.0

Execution *run_once(const Recipe *recipe, const RunOptions *options, Sink *sink, GError **error)
{
    g_autoptr(Executable) executable = executable_build(recipe, sink, error);
    return executable != NULL ? executable_run(executable, options, sink, error) : NULL;
}

static Execution *run_on_simulator(const Executable *executable, const Execution *rehearsal,
                                   const RunOptions *options, Sink *sink, GError **error)
{
    Execution *execution = executable_run(executable, options, sink, error);
    if (execution == NULL)
        return NULL;
    const char *way = options->capture ? "After `set checks off`" : "With --backend gpu";
    execution->note = g_strdup_printf(
        rehearsal->is_unrepeatable
            ? "This ran on the simulator, for the checks: it reads the keyboard or does something "
              "else that cannot be done twice. %s, it goes to the GPU."
            : "This ran on the simulator, which finds mistakes that a GPU does not report. %s, it "
              "goes to the GPU.",
        way);
    return execution;
}

static char *describe_checks(const Execution *rehearsal, const GError *refusal)
{
    if (rehearsal == NULL)
        return g_strconcat("The checks did not run: ", refusal->message, NULL);
    const char *why = rehearsal->timed_out         ? "the simulator takes too long"
                      : rehearsal->is_unrepeatable ? "the program went on to something that cannot "
                                                     "be done twice, such as reading the keyboard"
                      : rehearsal->refusal != NULL ? rehearsal->refusal
                                                   : rehearsal->crash;
    return why != NULL ? g_strdup_printf("The checks were cut short: %s.", why) : NULL;
}

Execution *run_checked(const Recipe *recipe, const RunOptions *options, Sink *sink, GError **error)
{
    Recipe simulated = *recipe;
    simulated.gpu = NULL;
    RunOptions quiet = *options;
    quiet.is_rehearsal = TRUE;
    quiet.in_step = FALSE;
    quiet.seconds = CHECKING_SECONDS;
    g_autoptr(GError) refusal = NULL;
    g_autoptr(Executable) checker = executable_build(&simulated, sink, &refusal);
    g_autoptr(Execution) rehearsal =
        checker != NULL ? executable_run(checker, &quiet, sink, &refusal) : NULL;
    if (!interrupt_check(error))
        return NULL;
    if (rehearsal != NULL && rehearsal->needs_simulator)
        return run_on_simulator(checker, rehearsal, options, sink, error);

    /* The first build has shown the compiler's warnings. */
    g_autoptr(Executable) executable =
        executable_build(recipe, checker == NULL ? sink : NULL, error);
    Execution *execution =
        executable != NULL ? executable_run(executable, options, sink, error) : NULL;
    if (execution == NULL)
        return NULL;
    execution->note = describe_checks(rehearsal, refusal);
    if (rehearsal != NULL && execution->note == NULL)
        execution->history = g_steal_pointer(&rehearsal->history);
    while (rehearsal != NULL && rehearsal->findings->len > 0)
        g_ptr_array_add(execution->findings, g_ptr_array_steal_index(rehearsal->findings, 0));
    if (findings_have_mistake(execution->findings))
        execution->status = STATUS_FAILED;
    return execution;
}
