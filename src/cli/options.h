/* Parses the command line: cudalearn [SUBCOMMAND] [ARGUMENT or OPTION ...]
 * To add an option, add a field here and a row in option-table.c. */
#pragma once

#include "device/device.h"
#include "events/event.h"
#include "view/view.h"

#define DEFAULT_PAUSE_SECONDS 3

typedef struct Subcommand Subcommand;

typedef struct {
    GStrv flags; /* for nvcc */
    GStrv libraries;
    GStrv arguments; /* for the program */
    char *report;
    char *model, *svg; /* may be NULL */
    gboolean timeline, profile, debug, unchecked;
    guint64 budget;  /* 0: the default */
    guint n_devices; /* 0 unless it is given */
} ExecOptions;

typedef struct {
    gboolean automatic;
    double pause; /* in seconds */
} PresentOptions;

typedef struct {
    char *output; /* may be NULL */
    gboolean solutions;
} HandoutOptions;

/* The options of `check`, `verify` and `pack`. */
typedef struct {
    const ReportFormat *format; /* NULL for text or JSON */
    guint64 seed;
    gboolean has_seed, allow_unsandboxed, one_student;
    char *source;
} GradingOptions;

typedef struct {
    const Subcommand *subcommand;
    GStrv arguments;
    Backend backend;
    char *gpu_via; /* NULL: this machine's GPU */
    gboolean json;
    guint threads;                 /* 0: one for each core */
    gboolean threads_were_reduced; /* --threads asked for more than the simulator's limit */
    char *course;                  /* NULL: the built-in one */
    char *model_output;            /* for `calibrate`; may be NULL */
    gboolean help, version;
    ExecOptions exec;
    PresentOptions present;
    HandoutOptions handout;
    GradingOptions grading;
} Options;

/* Fills in `options`, which the caller must clear even after an error. The format is set even when
 * something else is wrong, so that the error can be reported in that format. */
gboolean options_parse(Options *options, char **argv, GError **error);
void options_clear(Options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

/* How many words, from the first, make one option with its value; 0 if the first is no option. */
guint options_length(char **words);

/* The folder of the course to use, or NULL for the built-in course. `given` is the value of
 * --course, and may be NULL. The caller frees the result. */
char *options_choose_course(const char *given);
