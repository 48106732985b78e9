/* The blocks of an exercise hold settings, "name: value", and statements, one to a line. */
#include "lesson/format/exercise.h"

#include <math.h>
#include <string.h>

#include "lang/scanner.h"
#include "lesson/format/reason.h"

static void condition_free(gpointer data)
{
    Condition *condition = data;
    passage_clear(&condition->subject);
    g_free(condition->message);
    g_free(condition);
}

gboolean condition_uses(const Condition *condition, const char *name)
{
    if (condition->kind != CONDITION_EXPRESSION)
        return FALSE;
    Scanner scanner = scanner_start(condition->subject.text, condition->subject.place, FALSE);
    while (scanner.token.kind != LEX_END && !scanner_at(&scanner, name))
        scanner_advance(&scanner);
    return scanner.token.kind != LEX_END;
}

static void tier_free(gpointer data)
{
    condition_free(((Tier *)data)->condition);
    g_free(data);
}

gboolean rules_are_timed(const Rules *rules)
{
    for (guint i = 0; i < rules->conditions->len; i++)
        if (condition_uses(rules->conditions->pdata[i], ESTIMATED_US))
            return TRUE;
    return rules->tiers->len > 0;
}

double rules_most_points(const Rules *rules)
{
    double points = rules->points;
    for (guint i = 0; i < rules->tiers->len; i++)
        points += ((const Tier *)rules->tiers->pdata[i])->points;
    return points;
}

static Rules *rules_new(void)
{
    Rules *rules = g_new0(Rules, 1);
    rules->conditions = g_ptr_array_new_with_free_func(condition_free);
    rules->tiers = g_ptr_array_new_with_free_func(tier_free);
    rules->data = passages_new();
    rules->prints = passages_new();
    rules->points = 1;
    return rules;
}

static void rules_free(gpointer data)
{
    Rules *rules = data;
    passage_clear(&rules->launch);
    passage_clear(&rules->arguments);
    passage_clear(&rules->input);
    g_ptr_array_unref(rules->conditions);
    g_ptr_array_unref(rules->tiers);
    g_ptr_array_unref(rules->data);
    g_ptr_array_unref(rules->prints);
    g_free(rules);
}

static void test_case_free(gpointer data)
{
    TestCase *test = data;
    g_free(test->name);
    passage_clear(&test->statements);
    g_free(test);
}

static void mistake_free(gpointer data)
{
    WrongAnswer *mistake = data;
    g_free(mistake->file);
    g_free(mistake->reason);
    g_free(mistake->says);
    g_free(mistake);
}

Exercise *exercise_new(void)
{
    Exercise *exercise = g_new0(Exercise, 1);
    exercise->rules = rules_new();
    exercise->files = passages_new();
    exercise->provided = passages_new();
    exercise->setup = passages_new();
    exercise->symbols = passages_new();
    exercise->outputs = passages_new();
    exercise->cases = g_ptr_array_new_with_free_func(test_case_free);
    exercise->case_rules = g_ptr_array_new_with_free_func(rules_free);
    exercise->hints = passages_new();
    exercise->mistakes = g_ptr_array_new_with_free_func(mistake_free);
    return exercise;
}

void exercise_free(Exercise *exercise)
{
    rules_free(exercise->rules);
    g_free(exercise->host);
    g_ptr_array_unref(exercise->files);
    g_ptr_array_unref(exercise->provided);
    g_ptr_array_unref(exercise->setup);
    g_ptr_array_unref(exercise->symbols);
    g_ptr_array_unref(exercise->outputs);
    g_ptr_array_unref(exercise->cases);
    g_ptr_array_unref(exercise->case_rules);
    g_ptr_array_unref(exercise->hints);
    g_ptr_array_unref(exercise->mistakes);
    g_free(exercise);
}

/* One line that sets something. */
typedef struct {
    Exercise *exercise;
    Rules *rules;
    const char *value;
    Place place; /* of the value */
} Setting;

static gboolean refuse(const Setting *setting, const char *expected, GError **error)
{
    return fail_at(error, ERROR_INPUT, setting->place, "expected %s, but found `%s`", expected,
                   setting->value);
}

/* The index of the value among `words`, or -1. */
static int choose(const Setting *setting, const char *const *words)
{
    for (int i = 0; words[i] != NULL; i++)
        if (g_ascii_strcasecmp(setting->value, words[i]) == 0)
            return i;
    return -1;
}

static gboolean set_launch(const Setting *setting, GError **error)
{
    if (setting->rules->launch.text != NULL)
        return fail_at(
            error, ERROR_INPUT, setting->place,
            "expected one `launch:` or `call:` in a block; put several launches inside { }");
    if (strstr(setting->value, "<<<") == NULL)
        return refuse(setting, "a launch such as add<<<1, n>>>(a, n)", error);
    setting->rules->launch = (Passage){g_strdup(setting->value), setting->place};
    return TRUE;
}

#define CALL "call "

static gboolean set_call(const Setting *setting, GError **error)
{
    if (setting->rules->launch.text != NULL)
        return fail_at(error, ERROR_INPUT, setting->place,
                       "expected one `launch:` or `call:` in a block");
    if (strchr(setting->value, '(') == NULL || strstr(setting->value, "<<<") != NULL)
        return refuse(setting, "a call of a host function, such as solve(a, n)", error);
    Place place = setting->place;
    place.column -= (int)strlen(CALL);
    setting->rules->launch = (Passage){g_strconcat(CALL, setting->value, NULL), place};
    setting->rules->is_call = setting->exercise->is_function = TRUE;
    return TRUE;
}

/* Paths with commas between them. Each may be in quotes. */
static gboolean add_paths(GPtrArray *paths, const Setting *setting, const char *pattern,
                          const char *expected, GError **error)
{
    g_auto(GStrv) items = g_strsplit(setting->value, ",", -1);
    for (guint i = 0; items[i] != NULL; i++) {
        const char *path = g_strstrip(g_strdelimit(items[i], "\"", ' '));
        if (!g_regex_match_simple(pattern, path, 0, 0))
            return refuse(setting, expected, error);
        passages_add(paths, path, setting->place);
    }
    return TRUE;
}

static gboolean set_files(const Setting *setting, GError **error)
{
    return add_paths(setting->exercise->files, setting, "^\\w[\\w.-]*\\.cu$",
                     "names of .cu files, with commas between them", error);
}

static gboolean set_provided(const Setting *setting, GError **error)
{
    return add_paths(setting->exercise->provided, setting, "^\\S+\\.cu$",
                     "paths of .cu files, with commas between them", error);
}

static gboolean set_data(const Setting *setting, GError **error)
{
    return add_paths(setting->rules->data, setting, ".", "paths of files, with commas between them",
                     error);
}

static gboolean set_launch_line(const Setting *setting, GError **error)
{
    if (setting->rules != setting->exercise->rules) {
        setting->rules->ignores_launch_line = TRUE;
        return choose(setting, (const char *[]){"ignored", NULL}) == 0 ||
               refuse(setting, "`ignored` in a `cases` block", error);
    }
    int choice = choose(setting, (const char *[]){"allowed", "required", "refused", NULL});
    if (choice < 0)
        return refuse(setting, "allowed, required or refused", error);
    setting->exercise->launch_line = (LaunchLine)choice;
    return TRUE;
}

static gboolean set_outputs(const Setting *setting, GError **error G_GNUC_UNUSED)
{
    g_autofree char *list = g_strdelimit(g_strdup(setting->value), ",", ' ');
    g_auto(GStrv) names = split_words(list);
    for (guint i = 0; names[i] != NULL; i++)
        passages_add(setting->exercise->outputs, names[i], setting->place);
    return TRUE;
}

/* CONDITION // words. Returns NULL if the text is not a condition. */
static Condition *read_condition(const char *text, Place place)
{
    g_auto(GStrv) halves = g_strsplit(text, "//", 2);
    g_auto(GStrv) words = split_words(halves[0]);
    g_autofree char *first =
        g_strdelimit(g_ascii_strdown(words[0] != NULL ? words[0] : "", -1), "_", '-');
    ConditionKind kind = g_str_equal(first, REASON_ONE_WRITER)    ? CONDITION_ONE_WRITER
                         : g_str_equal(first, REASON_SHARED_WORK) ? CONDITION_SHARED_WORK
                                                                  : CONDITION_EXPRESSION;
    if (words[0] == NULL || (kind != CONDITION_EXPRESSION && g_strv_length(words) != 2))
        return NULL;
    Condition *condition = g_new(Condition, 1);
    const char *subject = kind == CONDITION_EXPRESSION ? g_strchomp(halves[0]) : words[1];
    *condition = (Condition){kind,
                             {g_strdup(subject), place},
                             halves[1] != NULL ? g_strdup(g_strstrip(halves[1])) : NULL};
    return condition;
}

static gboolean set_require(const Setting *setting, GError **error)
{
    Condition *condition = read_condition(setting->value, setting->place);
    if (condition == NULL)
        return refuse(setting, "one-writer ARRAY, shared-work ARRAY or an expression", error);
    g_ptr_array_add(setting->rules->conditions, condition);
    if (setting->rules == setting->exercise->rules && condition_uses(condition, ESTIMATED_US))
        return fail_at(error, ERROR_INPUT, setting->place,
                       "expected this condition in a `cases` block, because a target time is for "
                       "one size");
    return TRUE;
}

/* NAME [+POINTS] if EXPRESSION */
static gboolean set_tier(const Setting *setting, GError **error)
{
    g_autoptr(GRegex) form =
        g_regex_new("^([^\\s+]+)(?:\\s*\\+\\s*(\\d{1,9}(?:\\.\\d+)?))?\\s+if\\b\\s*(.+)$",
                    G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    if (g_regex_match(form, setting->value, 0, &match))
        g_match_info_fetch_pos(match, 3, &start, NULL);
    Place place = {setting->place.file, setting->place.line, setting->place.column + start};
    Condition *condition = start > 0 ? read_condition(setting->value + start, place) : NULL;
    if (condition == NULL)
        return refuse(setting, "a tier such as `gold +2 if " ESTIMATED_US " <= 20`", error);
    g_autofree char *name = g_match_info_fetch(match, 1), *points = g_match_info_fetch(match, 2);
    GPtrArray *tiers = setting->rules->tiers;
    Tier *tier = g_new(Tier, 1);
    *tier = (Tier){g_intern_string(name), g_ascii_strtod(points, NULL), condition};
    g_ptr_array_add(tiers, tier);
    for (guint i = 0; i + 1 < tiers->len; i++)
        if (((Tier *)tiers->pdata[i])->name == tier->name)
            return fail_at(error, ERROR_INPUT, setting->place,
                           "expected one tier with the name `%s` in this block", name);
    return TRUE;
}

static gboolean set_prints(const Setting *setting, GError **error G_GNUC_UNUSED)
{
    passages_add(setting->rules->prints, setting->value, setting->place);
    return TRUE;
}

static gboolean set_points(const Setting *setting, GError **error)
{
    char *end;
    setting->rules->points = g_ascii_strtod(setting->value, &end);
    if (*end != '\0' || !isfinite(setting->rules->points) || setting->rules->points < 0)
        return refuse(setting, "a number of points, such as 2 or 0.5", error);
    return TRUE;
}

static gboolean set_hidden(const Setting *setting, GError **error)
{
    int choice = choose(setting, (const char *[]){"no", "yes", NULL});
    if (choice < 0)
        return refuse(setting, "yes or no", error);
    setting->rules->hidden = choice;
    return TRUE;
}

static gboolean set_answer(const Setting *setting, GError **error)
{
    Exercise *exercise = setting->exercise;
    g_auto(GStrv) words = split_words(setting->value);
    gboolean is_library = g_strv_length(words) == 3 && g_str_equal(words[0], "library") &&
                          g_str_equal(words[1], "for");
    int choice = choose(setting, (const char *[]){"kernel", "program", NULL});
    if (choice < 0 && !is_library)
        return refuse(setting, "kernel, program or `library for FILE`", error);
    exercise->is_program = choice != 0;
    g_free(exercise->host);
    exercise->host = is_library ? g_strdup(words[2]) : NULL;
    return TRUE;
}

static gboolean set_once(Passage *passage, const Setting *setting, GError **error)
{
    if (passage->text != NULL)
        return fail_at(error, ERROR_INPUT, setting->place,
                       "expected this setting once in a block, but it is at line %d too",
                       passage->place.line);
    *passage = (Passage){g_strdup(setting->value), setting->place};
    return TRUE;
}

static gboolean set_arguments(const Setting *setting, GError **error)
{
    return set_once(&setting->rules->arguments, setting, error);
}

static gboolean set_input(const Setting *setting, GError **error)
{
    return set_once(&setting->rules->input, setting, error);
}

static gboolean set_ends(const Setting *setting, GError **error)
{
    int choice = choose(setting, (const char *[]){"success", "failure", NULL});
    if (choice < 0)
        return refuse(setting, "success or failure", error);
    setting->rules->must_fail = choice;
    return TRUE;
}

static gboolean set_fault(const Setting *setting, GError **error)
{
    int choice = choose(
        setting, (const char *[]){"allocation", "copy", "launch", "kernel", "no-results", NULL});
    if (choice < 0)
        return refuse(setting, "allocation, copy, launch, kernel or no-results", error);
    setting->rules->fault = (Injection)(INJECT_ALLOCATION + choice);
    return TRUE;
}

typedef enum { IN_EXERCISE = 1, IN_CASES = 2 } Scope;

static const struct {
    const char *name;
    Scope scope;
    gboolean (*set)(const Setting *setting, GError **error);
} settings[] = {
    {"launch", IN_EXERCISE | IN_CASES, set_launch},
    {"launch-line", IN_EXERCISE | IN_CASES, set_launch_line},
    {"outputs", IN_EXERCISE, set_outputs},
    {"require", IN_EXERCISE | IN_CASES, set_require},
    {"prints", IN_EXERCISE | IN_CASES, set_prints},
    {"points", IN_CASES, set_points},
    {"hidden", IN_CASES, set_hidden},
    {"answer", IN_EXERCISE, set_answer},
    {"arguments", IN_EXERCISE | IN_CASES, set_arguments},
    {"input", IN_EXERCISE | IN_CASES, set_input},
    {"ends", IN_CASES, set_ends},
    {"fault", IN_CASES, set_fault},
    {"tier", IN_CASES, set_tier},
    {"call", IN_EXERCISE | IN_CASES, set_call},
    {"files", IN_EXERCISE, set_files},
    {"provided", IN_EXERCISE, set_provided},
    {"data", IN_EXERCISE | IN_CASES, set_data},
};

/* The length of the name with which a setting starts; 0 for a statement. A setting with no colon
 * counts too. Otherwise `hidden yes` would be read as a case, and its block would not be hidden. */
static gsize setting_name_length(const char *line)
{
    gsize length = strspn(line, G_CSET_a_2_z G_CSET_A_2_Z "-_");
    const char *next = line + length + strspn(line + length, " \t");
    if (next[0] == ':' && next[1] != ':')
        return length;
    gboolean starts_value = *next == '\0' || (next > line + length && g_ascii_isalnum(*next));
    for (gsize i = 0; starts_value && i < G_N_ELEMENTS(settings); i++)
        if (strlen(settings[i].name) == length &&
            g_ascii_strncasecmp(line, settings[i].name, length) == 0)
            return length;
    return 0;
}

static gboolean read_setting(Exercise *exercise, Rules *rules, const Passage *line, GError **error)
{
    Scope scope = rules == exercise->rules ? IN_EXERCISE : IN_CASES;
    gsize length = setting_name_length(line->text);
    g_autofree char *name = g_ascii_strdown(line->text, (gssize)length);
    length += strspn(line->text + length, " \t");
    if (line->text[length] != ':')
        return fail_at(error, ERROR_INPUT, line->place, "expected a colon after `%s`", name);
    length += 1 + strspn(line->text + length + 1, " \t");
    Setting setting = {exercise, rules, line->text + length, line->place};
    setting.place.column += (int)length;
    if (*setting.value == '\0')
        return fail_at(error, ERROR_INPUT, setting.place, "expected a value after `%s:`", name);

    g_autoptr(GString) known = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(settings); i++) {
        if ((settings[i].scope & scope) == 0)
            continue;
        if (g_str_equal(name, settings[i].name))
            return settings[i].set(&setting, error);
        g_string_append_printf(known, "%s, ", settings[i].name);
    }
    return fail_at(error, ERROR_INPUT, line->place, "expected %sor a statement, but found `%s:`",
                   known->str, name);
}

gboolean exercise_read_exercise(Exercise *exercise, const Passage *block, GError **error)
{
    if (exercise->place.file != NULL)
        return fail_at(error, ERROR_INPUT, block->place,
                       "expected one `exercise` block, but there is another at line %d",
                       exercise->place.line);
    exercise->place = block->place;
    g_autoptr(GPtrArray) lines = passage_lines(block);
    for (guint i = 0; i < lines->len; i++) {
        const Passage *line = lines->pdata[i];
        if (setting_name_length(line->text) == 0)
            passages_add(g_str_has_prefix(line->text, "symbol ") ? exercise->symbols
                                                                 : exercise->setup,
                         line->text, line->place);
        else if (!read_setting(exercise, exercise->rules, line, error))
            return FALSE;
    }
    return TRUE;
}

/* A case is called what its comment says, or else "rows = 3, cols = 5" after its statements. */
static char *name_case(const char *line)
{
    const char *comment = strstr(line, "//");
    if (comment != NULL)
        return g_strstrip(g_strdup(comment + 2));
    g_autoptr(GRegex) type = g_regex_new(
        "\\b((unsigned|char|short|int|long|half|float|double)\\s+)+|;\\s*$", 0, 0, NULL);
    g_autofree char *bare = g_regex_replace_literal(type, line, -1, 0, "", 0, NULL);
    return g_strdelimit(g_steal_pointer(&bare), ";", ',');
}

static int compare_timed_last(gconstpointer first, gconstpointer second)
{
    const TestCase *a = *(TestCase *const *)first, *b = *(TestCase *const *)second;
    return rules_are_timed(a->rules) - rules_are_timed(b->rules);
}

gboolean exercise_read_cases(Exercise *exercise, const Passage *block, GError **error)
{
    Rules *rules = rules_new();
    g_ptr_array_add(exercise->case_rules, rules);
    guint earlier = exercise->cases->len;
    g_autoptr(GPtrArray) lines = passage_lines(block);
    for (guint i = 0; i < lines->len; i++) {
        const Passage *line = lines->pdata[i];
        if (setting_name_length(line->text) == 0) {
            TestCase *test = g_new(TestCase, 1);
            *test = (TestCase){name_case(line->text), {g_strdup(line->text), line->place}, rules};
            g_ptr_array_add(exercise->cases, test);
        } else if (!read_setting(exercise, rules, line, error)) {
            return FALSE;
        }
    }
    if (exercise->cases->len == earlier)
        return fail_at(error, ERROR_INPUT, block->place, "expected a case, such as `int n = 33`");
    g_ptr_array_sort(exercise->cases, compare_timed_last);
    return TRUE;
}

gboolean exercise_read_hint(Exercise *exercise, const Passage *block, GError **error G_GNUC_UNUSED)
{
    passages_add(exercise->hints, block->text, block->place);
    return TRUE;
}

/* FILE: REASON "words" */
static gboolean read_mistake(Exercise *exercise, const Passage *line, GError **error)
{
    g_autoptr(GRegex) form = g_regex_new("^([^:]+?)\\s*:\\s*(\\S+)(?:\\s+\"(.+)\")?$", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, line->text, 0, &match))
        return fail_at(error, ERROR_INPUT, line->place,
                       "expected a file and why it fails, such as: "
                       "mistakes/no-guard.cu: out-of-bounds \"words of the verdict\"");
    WrongAnswer *mistake = g_new(WrongAnswer, 1);
    *mistake = (WrongAnswer){
        g_match_info_fetch(match, 1), g_match_info_fetch(match, 2),
        g_match_info_get_match_count(match) > 3 ? g_match_info_fetch(match, 3) : NULL, line->place};
    g_ptr_array_add(exercise->mistakes, mistake);
    return reason_check_for_answer(mistake->reason, line->place, error);
}

gboolean exercise_read_mistakes(Exercise *exercise, const Passage *block, GError **error)
{
    g_autoptr(GPtrArray) lines = passage_lines(block);
    for (guint i = 0; i < lines->len; i++)
        if (!read_mistake(exercise, lines->pdata[i], error))
            return FALSE;
    return TRUE;
}

const TestCase *exercise_visible_case(const Exercise *exercise)
{
    for (guint i = 0; i < exercise->cases->len; i++) {
        const TestCase *test = exercise->cases->pdata[i];
        if (!test->rules->hidden)
            return test;
    }
    return NULL;
}

const Passage *exercise_launch(const Exercise *exercise, const TestCase *test)
{
    return test->rules->launch.text != NULL ? &test->rules->launch : &exercise->rules->launch;
}

GPtrArray *exercise_requirements(const Exercise *exercise, const TestCase *test)
{
    GPtrArray *conditions = g_ptr_array_new();
    if (!rules_are_timed(test->rules))
        g_ptr_array_extend(conditions, exercise->rules->conditions, NULL, NULL);
    g_ptr_array_extend(conditions, test->rules->conditions, NULL, NULL);
    return conditions;
}

GPtrArray *exercise_conditions(const Exercise *exercise, const TestCase *test)
{
    GPtrArray *conditions = exercise_requirements(exercise, test);
    for (guint i = 0; i < test->rules->tiers->len; i++)
        g_ptr_array_add(conditions, ((Tier *)test->rules->tiers->pdata[i])->condition);
    return conditions;
}
