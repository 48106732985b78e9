#include "lesson/judging/case-launch.h"

#include <string.h>

#include "lang/loops.h"
#include "lang/parser.h"

/* LaunchSyntax, whose columns count from the start of the text. NULL for a bad launch, which is
 * reported when it runs, and for a loop, which is the exercise's own. */
static GPtrArray *parse(const Passage *launch)
{
    g_autoptr(GPtrArray) launches =
        launch->text != NULL
            ? parse_launches(launch->text, (Place){launch->place.file, 1, 1}, TRUE, NULL)
            : NULL;
    return launches != NULL && !has_loop(launches) ? g_steal_pointer(&launches) : NULL;
}

static const LaunchSyntax *launch_at(const GPtrArray *launches, guint index)
{
    return launches->pdata[index];
}

/* "scale" for "Device::scale<float>". The caller frees it. */
static char *bare_name(const LaunchSyntax *launch)
{
    g_autofree char *name = g_strndup(launch->kernel, strcspn(launch->kernel, "<"));
    const char *colon = strrchr(name, ':');
    return g_strdup(colon != NULL ? colon + 1 : name);
}

/* How often `launch` launches the kernel `name`, and where it last does. */
static guint count_launches(const Passage *launch, const char *name, guint *index)
{
    g_autoptr(GPtrArray) launches = parse(launch);
    guint count = 0;
    for (guint i = 0; launches != NULL && i < launches->len; i++) {
        g_autofree char *each = bare_name(launch_at(launches, i));
        if (g_str_equal(each, name)) {
            count++;
            *index = i;
        }
    }
    return count;
}

/* An answer may give its kernel a name of its own. Its line then stands for the exercise's kernel.
 */
static char *replaced_kernel(const Exercise *exercise, const LaunchSyntax *own)
{
    g_autofree char *name = bare_name(own);
    guint index;
    for (guint i = 0; i < exercise->cases->len; i++)
        if (count_launches(exercise_launch(exercise, exercise->cases->pdata[i]), name, &index) > 0)
            return g_steal_pointer(&name);
    g_autoptr(GPtrArray) usual = parse(exercise->rules->launch.text != NULL
                                           ? &exercise->rules->launch
                                           : exercise_launch(exercise, exercise->cases->pdata[0]));
    return usual != NULL && usual->len == 1 ? bare_name(launch_at(usual, 0))
                                            : g_steal_pointer(&name);
}

char *case_launch_text(const Exercise *exercise, const TestCase *test, const Passage *own)
{
    const Passage *lesson = exercise_launch(exercise, test);
    g_autoptr(GPtrArray) owns = parse(own), launches = parse(lesson);
    if (owns == NULL || launches == NULL || test->rules->ignores_launch_line)
        return g_strdup(lesson->text);
    g_autofree char *kernel = replaced_kernel(exercise, launch_at(owns, 0));
    guint index = 0;
    if (count_launches(lesson, kernel, &index) != 1)
        return g_strdup(lesson->text);
    if (launches->len == 1)
        return NULL;
    const char *rest = index + 1 < launches->len
                           ? lesson->text + launch_at(launches, index + 1)->place.column - 1
                           : "}";
    return g_strdup_printf("%.*s%s\n%s", launch_at(launches, index)->place.column - 1, lesson->text,
                           own->text, rest);
}
