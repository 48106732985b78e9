#include "cli/option-table.h"

#include <math.h>
#include <string.h>

#include "cli/subcommands.h"
#include "runtime/message.h"
#include "simulation/simulation.h"

const Subcommand subcommand_table[] = {
    {.arguments = "[LESSON or FILE.cu]",
     .most = 1,
     .offers = {OFFER_LESSONS | OFFER_FILES},
     .summary = "open the prompt, in your next lesson",
     .details = "Learn CUDA by running kernels, on a GPU or on the built-in simulator.",
     .run = subcommand_prompt},
    {.name = "run",
     .arguments = "SCRIPT",
     .least = 1,
     .most = 1,
     .offers = {OFFER_FILES},
     .summary = "run a script; - is standard input",
     .details = "Runs a file of the same statements that you type at the prompt. If SCRIPT is -, "
                "it reads standard input. It continues after a mismatch or a finding, and stops "
                "at an error.",
     .run = subcommand_run},
    {.name = "lessons",
     .summary = "list the course",
     .details = "Lists the lessons of the course, and marks those that you have done.",
     .run = subcommand_lessons},
    {.name = "verify",
     .arguments = "[LESSON or FOLDER ...]",
     .most = ANY_NUMBER,
     .offers = {OFFER_LESSONS | OFFER_FOLDERS, OFFER_LESSONS | OFFER_FOLDERS},
     .summary = "test that lessons work",
     .details = "Tests lessons. Each step must run and show what its text says. The solution must "
                "pass, and the starter and the mistakes must fail as the lesson states. A LESSON "
                "is an id or a Markdown file, and a FOLDER is a course. With no argument, it "
                "tests the whole course.",
     .run = subcommand_verify},
    {.name = "check",
     .arguments = "LESSON FILE...",
     .least = 2,
     .most = ANY_NUMBER,
     .offers = {OFFER_LESSONS, OFFER_FILES},
     .summary = "judge answers to a lesson's exercise",
     .details = "Judges each FILE as an answer to the lesson's exercise. Any problem in a file, "
                "such as a compile error, makes that answer fail. A FILE may be a folder with a "
                "subfolder for each student. An answer cannot read files outside its submission.",
     .run = subcommand_check},
    {.name = "watch",
     .arguments = "[LESSON [FILE]]",
     .most = 2,
     .offers = {OFFER_LESSONS, OFFER_FILES},
     .summary = "judge your answer each time you save it",
     .details = "Judges your answer, or FILE, each time you save it, until you press Ctrl-C. With "
                "no LESSON, it follows the lesson that you have open at a prompt.",
     .run = subcommand_watch},
    {.name = "present",
     .arguments = "LESSON",
     .least = 1,
     .most = 1,
     .offers = {OFFER_LESSONS},
     .summary = "show a lesson to a class, as slides",
     .details = "Shows a lesson one screen at a time, and hides each answer until you go on. Space "
                "goes on, b goes back, p opens the prompt, and ? lists the keys.",
     .run = subcommand_present},
    {.name = "handout",
     .arguments = "LESSON",
     .least = 1,
     .most = 1,
     .offers = {OFFER_LESSONS},
     .summary = "write a lesson as one HTML page",
     .details = "Runs a lesson, and writes its text, outputs and pictures as one HTML page that "
                "needs no other file.",
     .run = subcommand_handout},
    {.name = "new",
     .arguments = "NAME",
     .least = 1,
     .most = 1,
     .summary = "start a lesson of your own",
     .details =
         "Makes a small lesson that passes `verify`, for you to rewrite. The lesson is added "
         "to the course that --course names, or to the course in the current folder. If "
         "there is neither, it starts a course in a new folder called NAME.",
     .run = subcommand_new},
    {.name = "pack",
     .form = "student",
     .arguments = "FOLDER",
     .least = 1,
     .most = 1,
     .offers = {OFFER_FOLDERS},
     .summary = "make a copy of a course for students",
     .details = "Copies the course to FOLDER, without its solutions, mistakes, hidden cases and "
                "notes.",
     .run = subcommand_pack_student},
    {.name = "pack",
     .form = "gradescope",
     .arguments = "LESSON FILE.zip",
     .least = 2,
     .most = 2,
     .offers = {OFFER_LESSONS, OFFER_FILES},
     .summary = "make an autograder for Gradescope",
     .details = "Makes a Gradescope autograder for the lesson's exercise.",
     .run = subcommand_pack_gradescope},
    {.name = "explain",
     .arguments = "[TOPIC...]",
     .most = ANY_NUMBER,
     .offers = {OFFER_TOPICS},
     .summary = "explain a term or a kind of finding",
     .details = "Explains a kind of finding with a wrong and a right example, or defines a term of "
                "the course, such as warp or bank conflict. With no TOPIC, it lists the kinds of "
                "finding. The topic terms lists the terms.",
     .run = subcommand_explain},
    {.name = "exec",
     .arguments = "FILE... [-- ARGS]",
     .least = 1,
     .most = ANY_NUMBER,
     .offers = {OFFER_FILES, OFFER_FILES},
     .summary = "build and run a whole program",
     .details = "Builds a whole CUDA program with nvcc, and runs it with ARGS. The simulator "
                "reports the program's mistakes on standard error. After any finding except a "
                "leak, the exit status is 1. Otherwise it is the program's own status.",
     .run = subcommand_exec},
    {.name = "devices",
     .summary = "show each GPU, and the simulator",
     .details = "Shows the size and the limits of each GPU, and of the simulator.",
     .run = subcommand_devices},
    {.name = "calibrate",
     .summary = "measure this GPU, for `estimate`",
     .details = "Measures this machine's GPU with micro-benchmarks, and writes its model to the "
                "file that -o names. After `set model \"FILE\"`, `estimate` gives times for that "
                "GPU on any machine. Nothing else should use the GPU meanwhile.",
     .run = subcommand_calibrate},
    {.name = "doctor",
     .summary = "say what is installed and what is missing",
     .details = "Lists what cudalearn found on this machine, and says how to get what is missing.",
     .run = subcommand_doctor},
};

const gsize subcommand_count = G_N_ELEMENTS(subcommand_table);

const char exit_status_help[] =
    "0 for success; 1 for a mismatch, a finding, or a failed lesson or answer; 2 for bad input, a "
    "compile error or a refused launch; 3 if cudalearn cannot do what you asked.";

#define READER(name)                                                                   \
    gboolean name(const OptionRow *row G_GNUC_UNUSED, const char *value G_GNUC_UNUSED, \
                  Options *options G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)

static READER(read_switch)
{
    G_STRUCT_MEMBER(gboolean, options, row->field) = TRUE;
    return TRUE;
}

static READER(read_text)
{
    char **text = G_STRUCT_MEMBER_P(options, row->field);
    g_free(*text);
    *text = g_strdup(value);
    return TRUE;
}

static READER(read_backend)
{
    options->backend = g_str_equal(value, "gpu")   ? BACKEND_GPU
                       : g_str_equal(value, "sim") ? BACKEND_SIM
                                                   : BACKEND_AUTO;
    return TRUE;
}

static READER(read_format)
{
    options->json = g_str_equal(value, "json");
    options->grading.format = report_format_find(value);
    return TRUE;
}

/* Too many threads are no error, because the results do not depend on their number. */
static READER(read_threads)
{
    guint64 threads;
    if (!g_ascii_string_to_unsigned(value, 10, 1, G_MAXUINT64, &threads, NULL))
        return fail(error, ERROR_INPUT, "--threads is a number from 1 to %d, not `%s`",
                    SIMULATION_MAX_WORKERS, value);
    options->threads = (guint)MIN(threads, SIMULATION_MAX_WORKERS);
    options->threads_were_reduced = threads > options->threads;
    return TRUE;
}

static READER(read_seed)
{
    options->grading.has_seed = TRUE;
    return g_ascii_string_to_unsigned(value, 10, 0, G_MAXUINT64, &options->grading.seed, NULL) ||
           fail(error, ERROR_INPUT, "--seed is a whole number of 0 or more, not `%s`", value);
}

static READER(read_pause)
{
    char *end;
    double seconds = options->present.pause = g_ascii_strtod(value, &end);
    return (end != value && *end == '\0' && seconds >= 0 && isfinite(seconds)) ||
           fail(error, ERROR_INPUT, "--pause is a number of seconds, such as 2.5, not `%s`", value);
}

static READER(read_library)
{
    GStrv *libraries = &options->exec.libraries;
    guint count = *libraries != NULL ? g_strv_length(*libraries) : 0;
    *libraries = g_renew(char *, *libraries, count + 2);
    (*libraries)[count] = g_strdup(value);
    (*libraries)[count + 1] = NULL;
    return TRUE;
}

static READER(read_budget)
{
    return g_ascii_string_to_unsigned(value, 10, 0, G_MAXINT64, &options->exec.budget, NULL) ||
           fail(error, ERROR_INPUT, "--budget is a whole number of instructions, not `%s`", value);
}

static READER(read_devices)
{
    guint64 count;
    if (!g_ascii_string_to_unsigned(value, 10, 1, MOST_DEVICES, &count, NULL))
        return fail(error, ERROR_INPUT, "--devices is a whole number from 1 to %d, not `%s`",
                    MOST_DEVICES, value);
    options->exec.n_devices = (guint)count;
    return TRUE;
}

#define SWITCH(member) .read = read_switch, .field = G_STRUCT_OFFSET(Options, member)
#define TEXT(member) .read = read_text, .field = G_STRUCT_OFFSET(Options, member)

const OptionRow option_table[] = {
    {"backend", .choices = "auto|gpu|sim",
     .help = "where kernels run; auto uses a GPU if there is one", .read = read_backend},
    {"gpu-via", .value = "COMMAND", .help = "use another machine's GPU, as with 'ssh host'",
     TEXT(gpu_via)},
    {"format", .choices = "text|json", .help = "json writes one event per line, and nothing else",
     .read = read_format},
    {"threads", .value = "N", .help = "the simulator's threads; by default one for each core",
     .read = read_threads},
    {"course", .value = "FOLDER",
     .help = "the course to use; by default the one that the current folder is in, or else the "
             "built-in one",
     .offers = OFFER_FOLDERS, TEXT(course)},
    {"help", 'h', .help = "show this help, or the help of a subcommand", SWITCH(help)},
    {"version", .help = "show the version", SWITCH(version)},

    {"format", .choices = "tap|junit|csv|gradescope", .subcommands = "check|verify",
     .help = "write a report for another tool", .read = read_format},
    {"seed", .value = "N", .subcommands = "check|verify",
     .help = "use other numbers for rand() in the exercise's cases", .read = read_seed},
    {"one-student", .subcommands = "check",
     .help = "treat each folder as one student's, even if it has subfolders",
     SWITCH(grading.one_student)},
    {"allow-unsandboxed", .subcommands = "check",
     .help = "run whole programs even where bubblewrap does not work",
     SWITCH(grading.allow_unsandboxed)},

    {"seed", .value = "N", .subcommands = "pack",
     .help = "the seed of the autograder's data; by default a random one", .read = read_seed},
    {"source", .value = "FOLDER", .subcommands = "pack",
     .help = "the source code of cudalearn for the autograder, which an installed cudalearn does "
             "not have",
     .offers = OFFER_FOLDERS, TEXT(grading.source)},
    {"allow-unsandboxed", .subcommands = "pack",
     .help = "required for an autograder whose answers are whole programs",
     SWITCH(grading.allow_unsandboxed)},

    {"auto", .subcommands = "present",
     .help = "play the slides without keys; into a pipe, write them all at once",
     SWITCH(present.automatic)},
    {"pause", .value = "SECONDS", .subcommands = "present",
     .help = "how long --auto shows each screen; by default " G_STRINGIFY(DEFAULT_PAUSE_SECONDS),
     .read = read_pause},

    {"output", 'o', .value = "FILE", .subcommands = "handout",
     .help = "where to write it; by default the lesson's id with .html", .offers = OFFER_FILES,
     TEXT(handout.output)},
    {"solutions", .subcommands = "handout", .help = "add the exercise's hints and solution",
     SWITCH(handout.solutions)},

    {"output", 'o', .value = "FILE", .subcommands = "calibrate", .help = "where to write the model",
     .offers = OFFER_FILES, TEXT(model_output)},

    {.is_nvcc = TRUE,
     .choices = "-I|-D|-std|-O|-l",
     .subcommands = "exec",
     .help = "the same as for nvcc"},
    {"timeline", .subcommands = "exec",
     .help = "show the allocations, copies and launches in order", SWITCH(exec.timeline)},
    {"profile", .subcommands = "exec",
     .help = "end with the estimated time of each kernel and copy", SWITCH(exec.profile)},
    {"svg", .value = "FILE.svg", .subcommands = "exec",
     .help = "the same, and draw the timeline of the streams", .offers = OFFER_FILES,
     TEXT(exec.svg)},
    {"model", .value = "NAME", .subcommands = "exec",
     .help = "the GPU for estimates: h100, h200, or a file from calibrate", .offers = OFFER_FILES,
     TEXT(exec.model)},
    {"debug", .subcommands = "exec",
     .help = "open the prompt at the first finding, or else at the end", SWITCH(exec.debug)},
    {"report", .value = "FILE", .subcommands = "exec",
     .help = "write every event to FILE, as JSON lines", .offers = OFFER_FILES, TEXT(exec.report)},
    {"library", .value = "FILE.cu", .subcommands = "exec",
     .help = "also build libFILE.so, for the program to dlopen", .offers = OFFER_FILES,
     .read = read_library},
    {"no-checks", .subcommands = "exec",
     .help = "run faster, and do not look for races or reads of uninitialized memory",
     SWITCH(exec.unchecked)},
    {"budget", .value = "N", .subcommands = "exec",
     .help = "how many instructions a block may run before it is reported as a hang",
     .read = read_budget},
    {"devices", .value = "N", .subcommands = "exec", .help = "run on N simulated GPUs",
     .read = read_devices},
};

const gsize option_count = G_N_ELEMENTS(option_table);

const Subcommand *subcommand_find(const char *name, const char *form)
{
    const Subcommand *found = subcommand_table;
    FOR_SUBCOMMANDS (row)
        if (g_strcmp0(row->name, name) == 0 &&
            (found->name == NULL || g_strcmp0(row->form, form) == 0))
            found = row;
    return found;
}

GPtrArray *subcommand_names(void)
{
    GPtrArray *names = g_ptr_array_new();
    FOR_SUBCOMMANDS (row)
        if (row->name != NULL && subcommand_find(row->name, NULL) == row)
            g_ptr_array_add(names, (gpointer)row->name);
    return names;
}

char *subcommand_usage(const Subcommand *subcommand)
{
    const char *parts[] = {subcommand->name, subcommand->form, subcommand->arguments};
    GString *usage = g_string_new(NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i] != NULL)
            g_string_append_printf(usage, usage->len > 0 ? " %s" : "%s", parts[i]);
    return g_string_free(usage, FALSE);
}

GStrv split_alternatives(const char *list)
{
    return g_strsplit(list != NULL ? list : "", "|", -1);
}

gboolean option_is_named(const OptionRow *option, const char *word)
{
    if (g_str_has_prefix(word, "--"))
        return g_strcmp0(word + 2, option->name) == 0;
    return strlen(word) == 2 && word[0] == '-' && word[1] == option->letter;
}

gboolean option_belongs_to(const OptionRow *option, const Subcommand *subcommand)
{
    g_auto(GStrv) names = split_alternatives(option->subcommands);
    return subcommand->name != NULL &&
           g_strv_contains((const char *const *)names, subcommand->name);
}

gboolean option_applies(const OptionRow *option, const Subcommand *subcommand)
{
    return option->subcommands == NULL || option_belongs_to(option, subcommand);
}

gboolean option_takes_value(const OptionRow *option)
{
    return option->value != NULL || option->choices != NULL;
}

char *option_usage(const OptionRow *option)
{
    GString *usage = g_string_new(NULL);
    if (option->is_nvcc) {
        g_string_printf(usage, "%s ...", option->choices);
        g_string_replace(usage, "|", ", ", 0);
        return g_string_free(usage, FALSE);
    }
    if (option->letter != 0)
        g_string_printf(usage, "-%c, ", option->letter);
    g_string_append_printf(usage, "--%s", option->name);
    if (option_takes_value(option))
        g_string_append_printf(usage, " %s",
                               option->value != NULL ? option->value : option->choices);
    return g_string_free(usage, FALSE);
}
