/* Checks that the settings of an exercise fit together, once all its blocks have been read. */
#include "events/event.h"
#include "lesson/format/exercise.h"

/* The writers of an element are known only within one launch or group. */
static gboolean check_function_conditions(const Exercise *exercise, const TestCase *test,
                                          GError **error)
{
    g_autoptr(GPtrArray) conditions = exercise_conditions(exercise, test);
    for (guint i = 0; exercise->is_function && i < conditions->len; i++) {
        const Condition *condition = conditions->pdata[i];
        if (condition->kind != CONDITION_EXPRESSION ||
            g_str_equal(condition->subject.text, DEVICE_COMPUTES))
            return fail_at(error, ERROR_INPUT, condition->subject.place,
                           "expected " NO_LEAK
                           " or an expression, since the answer is a host function; use a measure "
                           "such as max_thread_writes or bytes_to_host");
    }
    return TRUE;
}

/* Refuses a setting for the other kind of answer, which would otherwise be ignored with no message.
 */
static gboolean check_kind(const Exercise *exercise, const Rules *rules, GError **error)
{
    if (exercise->is_program && rules->launch.text != NULL)
        return fail_at(error, ERROR_INPUT, rules->launch.place,
                       "expected no `launch:` or `call:`, since a whole program makes its own");
    if (exercise->is_function && rules->launch.text != NULL && !rules->is_call)
        return fail_at(error, ERROR_INPUT, rules->launch.place,
                       "expected `call:`, since the exercise has one elsewhere");
    if (exercise->is_function && exercise->launch_line != LAUNCH_LINE_ALLOWED)
        return fail_at(error, ERROR_INPUT, exercise->place,
                       "expected no `launch-line:`, since a host function makes its own launches");
    if (!exercise->is_function && exercise->files->len + exercise->provided->len > 0)
        return fail_at(error, ERROR_INPUT, exercise->place,
                       "expected `call:` in this block, since it has `files:` or `provided:`");
    if (!exercise_runs_host_code(exercise) && rules->data->len > 0)
        return fail_at(
            error, ERROR_INPUT, ((const Passage *)rules->data->pdata[0])->place,
            "expected `call:` or `answer: program`, because a kernel cannot open a file");
    if (exercise->is_program && rules_are_timed(rules))
        return fail_at(error, ERROR_INPUT, exercise->place,
                       "expected no `tier:` or `" ESTIMATED_US "`, since the answer is a whole "
                       "program");
    if (!exercise->is_program && (rules->arguments.text != NULL || rules->input.text != NULL ||
                                  rules->must_fail || rules->fault != INJECT_NOTHING))
        return fail_at(error, ERROR_INPUT, exercise->place,
                       "expected `answer: program` in this block, since the exercise has "
                       "`arguments:`, `input:`, `ends:` or `fault:`");
    return TRUE;
}

gboolean exercise_check_complete(const Exercise *exercise, Place place, GError **error)
{
    if (exercise->place.file == NULL)
        return fail_at(error, ERROR_INPUT, place,
                       "expected an `exercise` block, since the lesson has this one");
    if (exercise->cases->len == 0)
        return fail_at(error, ERROR_INPUT, exercise->place,
                       "expected a `cases` block for this exercise");
    const TestCase *first = exercise->cases->pdata[0];
    if (rules_are_timed(first->rules))
        return fail_at(error, ERROR_INPUT, first->statements.place,
                       "expected another `cases` block with no target or tier, because the "
                       "checkers do not run in a timed case");
    for (guint i = 0; i < exercise->cases->len; i++) {
        const TestCase *test = exercise->cases->pdata[i];
        if (!check_kind(exercise, exercise->rules, error) ||
            !check_kind(exercise, test->rules, error) ||
            !check_function_conditions(exercise, test, error))
            return FALSE;
        if (!exercise->is_program && exercise_launch(exercise, test)->text == NULL &&
            exercise->launch_line != LAUNCH_LINE_REQUIRED)
            return fail_at(error, ERROR_INPUT, exercise->place,
                           "expected `launch:`, `call:` or `launch-line: required` in this block");
        if (test->rules->ignores_launch_line && exercise_launch(exercise, test)->text == NULL)
            return fail_at(
                error, ERROR_INPUT, test->statements.place,
                "expected a `launch:` for this case, since it has `launch-line: ignored`");
        if (exercise->outputs->len + exercise->rules->prints->len + test->rules->prints->len == 0)
            return fail_at(error, ERROR_INPUT, exercise->place,
                           "expected `outputs:` or `prints:` in this block");
    }
    return TRUE;
}
