/* A lesson's exercise: how an answer is launched, on which cases, and what must hold.
 * docs/teacher/lesson-format.md describes the blocks that say so. */
#pragma once

#include "lesson/format/document.h"

typedef enum { CONDITION_ONE_WRITER, CONDITION_SHARED_WORK, CONDITION_EXPRESSION } ConditionKind;

typedef struct {
    ConditionKind kind;
    Passage subject; /* an array's name, or the expression */
    char *message;   /* the expression in the lesson's words; may be NULL */
} Condition;

/* Two conditions on host code, which are read as expressions with just this text. */
#define NO_LEAK "no-leak"
#define DEVICE_COMPUTES "device-computes"

/* Whether it is an expression with `name` in it. */
gboolean condition_uses(const Condition *condition, const char *name);

/* A level of speed that earns more points. An answer that misses it still passes. */
typedef struct {
    const char *name; /* interned */
    double points;
    Condition *condition;
} Tier;

/* What the simulator makes go wrong, to see how a whole program copes. */
typedef enum {
    INJECT_NOTHING,
    INJECT_ALLOCATION, /* each of these three kinds of call returns an error in turn */
    INJECT_COPY,
    INJECT_LAUNCH,
    INJECT_KERNEL,     /* each kernel in turn fails while it runs */
    INJECT_NO_RESULTS, /* no kernel does anything, and no call says so */
} Injection;

/* What an `exercise` block demands of every case, or a `cases` block of its own. */
typedef struct {
    Passage launch;        /* a launch, a group, or a `call` statement */
    GPtrArray *data;       /* Passage: paths of the files that host code can open */
    GPtrArray *conditions; /* Condition */
    GPtrArray *tiers;      /* Tier, the easiest first */
    GPtrArray *prints;     /* Passage: lines that the kernel must print */
    double points;         /* for each case */
    gboolean is_call;      /* `launch` is a `call` statement */
    gboolean hidden;
    gboolean ignores_launch_line; /* its cases are launched as the lesson says */
    Passage arguments, input;     /* of a whole program */
    gboolean must_fail;           /* it is to end with a status other than 0 */
    Injection fault;
} Rules;

/* Whether its cases are timed: it has tiers, or a condition on the estimated time. */
gboolean rules_are_timed(const Rules *rules);

/* The most that one of its cases earns, with every tier. */
double rules_most_points(const Rules *rules);

typedef struct {
    char *name; /* "n = 33" */
    Passage statements;
    const Rules *rules; /* of its block */
} TestCase;

typedef struct {
    char *file; /* relative to the lesson's folder of kernels */
    char *reason;
    char *says; /* words that the verdict must hold; may be NULL */
    Place place;
} WrongAnswer;

typedef enum { LAUNCH_LINE_ALLOWED, LAUNCH_LINE_REQUIRED, LAUNCH_LINE_REFUSED } LaunchLine;

typedef struct {
    Place place; /* of the `exercise` block; zero until that has been read */
    Rules *rules;
    LaunchLine launch_line;
    gboolean is_program;   /* the answer is a whole program, or a library for `host` */
    char *host;            /* among the lesson's sources; may be NULL */
    gboolean is_function;  /* the answer is a host function, which `call:` runs */
    GPtrArray *files;      /* Passage: the names of the answer's other .cu files */
    GPtrArray *provided;   /* Passage: the lesson's sources that are linked with the answer */
    GPtrArray *setup;      /* Passage: statements that run after a case's own */
    GPtrArray *symbols;    /* Passage: `symbol` statements, which need the answer loaded */
    GPtrArray *outputs;    /* Passage: names of the arrays that an answer may change */
    GPtrArray *cases;      /* TestCase; the timed ones are last */
    GPtrArray *case_rules; /* Rules of each `cases` block */
    GPtrArray *hints;      /* Passage, in Markdown */
    GPtrArray *mistakes;   /* WrongAnswer; the starter is one of them */
} Exercise;

Exercise *exercise_new(void);
void exercise_free(Exercise *exercise);

/* Each reads the body of the block of that name. */
gboolean exercise_read_exercise(Exercise *exercise, const Passage *block, GError **error);
gboolean exercise_read_cases(Exercise *exercise, const Passage *block, GError **error);
gboolean exercise_read_hint(Exercise *exercise, const Passage *block, GError **error);
gboolean exercise_read_mistakes(Exercise *exercise, const Passage *block, GError **error);

/* Fails if something that judging needs is missing. `place` is blamed when no block can be. */
gboolean exercise_check_complete(const Exercise *exercise, Place place, GError **error);

/* Whether judging runs the answer's host code, which needs nvcc and a sandbox. */
static inline gboolean exercise_runs_host_code(const Exercise *exercise)
{
    return exercise->is_program || exercise->is_function;
}

/* The lesson's own launch for a case. */
const Passage *exercise_launch(const Exercise *exercise, const TestCase *test);

/* The `require:` lines that apply to a case: a timed case has only those of its own block.
 * exercise_conditions adds the conditions of its tiers. The caller frees the array (Condition). */
GPtrArray *exercise_requirements(const Exercise *exercise, const TestCase *test);
GPtrArray *exercise_conditions(const Exercise *exercise, const TestCase *test);

/* The first case that is not hidden, or NULL. */
const TestCase *exercise_visible_case(const Exercise *exercise);
