#include "cli/prompt-completion.h"

#include <string.h>

/* Where the last statement of `line` starts. */
static const char *last_statement(const char *line)
{
    const char *start = line;
    for (const char *each = line; *each != '\0'; each++)
        if (*each == ';' || *each == '\n')
            start = each + 1;
    return start + strspn(start, " \t{");
}

static const Command *find_command(Session *session, const char *word)
{
    const Command *command = command_table_find(workspace_commands(session->workspace), word);
    return command != NULL && command->run != NULL ? command : NULL;
}

/* The command whose arguments are being typed; NULL when there is none. */
static const Command *command_of(Session *session, const char *statement)
{
    gsize length = strcspn(statement, " \t");
    g_autofree char *word = g_strndup(statement, length);
    return statement[length] != '\0' ? find_command(session, word) : NULL;
}

static void add_lessons(Session *session, GPtrArray *names)
{
    const Course *course = tutor_course(session->tutor, NULL);
    for (guint i = 0; course != NULL && i < course->entries->len; i++)
        g_ptr_array_add(names, g_strdup(((const CourseEntry *)course->entries->pdata[i])->id));
}

static void add_fixed_words(const Command *command, const char *statement, GPtrArray *names)
{
    g_auto(GStrv) typed = split_words(statement), lists = g_strsplit(command->words, "|", 2);
    const char *list = lists[g_strv_length(typed) > 1];
    g_auto(GStrv) words = split_words(list != NULL ? list : "");
    for (guint i = 0; words[i] != NULL; i++)
        g_ptr_array_add(names, g_strdup(words[i]));
}

GPtrArray *complete_candidates(Session *session, const char *before)
{
    const char *statement = last_statement(before);
    const Command *command = command_of(session, statement);
    Completion kinds = *statement == '\0' ? COMPLETE_COMMANDS | COMPLETE_KERNELS
                       : command == NULL  ? COMPLETE_ARRAYS | COMPLETE_NUMBERS
                                          : command->completes;
    if (strchr(statement, '(') != NULL || strchr(statement, '<') != NULL)
        kinds = COMPLETE_ARRAYS | COMPLETE_NUMBERS;

    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) known = workspace_names(session->workspace, kinds);
    for (guint i = 0; i < known->len; i++)
        g_ptr_array_add(names, g_strdup(known->pdata[i]));
    /* These types have names that are hard to type. */
    for (ElementType type = ELEMENT_BF16; *statement == '\0' && type <= ELEMENT_E5M2; type++)
        g_ptr_array_add(names, g_strdup(element_name(type)));
    if (kinds & COMPLETE_LESSONS)
        add_lessons(session, names);
    if (command != NULL && command->words != NULL)
        add_fixed_words(command, statement, names);
    return names;
}

gboolean complete_takes_space(Session *session, const char *before, const char *word)
{
    const char *statement = last_statement(before);
    const Command *command = *statement == '\0' ? find_command(session, word) : NULL;
    if (command != NULL)
        return !command->bare;
    command = command_of(session, statement);
    g_auto(GStrv) typed = split_words(statement);
    return command != NULL && command->words != NULL && strchr(command->words, '|') != NULL &&
           g_strv_length(typed) == 1;
}

gssize complete_missing_quote(Session *session, const char *line)
{
    const char *statement = last_statement(line);
    const Command *command = command_of(session, statement);
    if (command == NULL || (command->completes & COMPLETE_PATHS) == 0 ||
        strchr(statement, '"') != NULL)
        return -1;
    const char *word = statement + strlen(statement);
    while (!g_ascii_isspace(word[-1]))
        word--;
    /* A command that takes names as well, as `save` does, takes them first. */
    g_autofree char *earlier = g_strndup(statement, word - statement);
    g_auto(GStrv) words = split_words(earlier);
    gboolean first = g_strv_length(words) == 1;
    return first && command->completes != COMPLETE_PATHS ? -1 : word - line;
}
