/* The one table of commands. It feeds parsing, `help`, completion and the reference page. */
#pragma once

#include "events/event.h"

/* What a command's arguments complete to. The flags can be combined. */
typedef enum {
    COMPLETE_COMMANDS = 1 << 0,
    COMPLETE_KERNELS = 1 << 1,
    COMPLETE_ARRAYS = 1 << 2,
    COMPLETE_NUMBERS = 1 << 3,   /* the variables that hold one number */
    COMPLETE_FUNCTIONS = 1 << 4, /* of the host */
    COMPLETE_SYMBOLS = 1 << 5,
    COMPLETE_TOPICS = 1 << 6, /* the rows of this table, also those that are not commands */
    COMPLETE_TERMS = 1 << 7,  /* the kinds of finding, and the terms of the glossary */
    COMPLETE_PATHS = 1 << 8,
    COMPLETE_LESSONS = 1 << 9,
    COMPLETE_CALLABLE = 1 << 10, /* the host functions that `call` can run */
} Completion;

/* What a command looks at. That decides whether it is about the launch that `pick` has chosen. */
typedef enum {
    LOOKS_AT_NOTHING,
    LOOKS_AT_VALUES,
    LOOKS_AT_TIMES,    /* of any number of launches, also a whole program's */
    LOOKS_AT_LAUNCHES, /* the last launch, group or call */
    LOOKS_AT_ONE_LAUNCH,
    LOOKS_AT_STEP, /* the launch that the stepper is in */
} CommandSubject;

/* One use of a command. */
typedef struct {
    const char *text;   /* what follows the command's word, trimmed, with no comment or `;` */
    Place place;        /* where `text` starts */
    const char *folder; /* what a relative path is relative to */
} Invocation;

typedef struct {
    HelpTopic help; /* its name is the command's word */
    /* NULL for a topic of `help` that is no command, such as "launch". An error that has no place
     * gets the statement's. */
    gboolean (*run)(gpointer data, const Invocation *call, GError **error);
    gboolean bare;        /* it takes no arguments: any are refused before `run` is called */
    gboolean draws;       /* it emits a picture, which `save` can keep as SVG */
    Completion completes; /* its arguments */
    /* Fixed words that they also complete to, with spaces between; or NULL. Those after a `|` are
     * for the arguments after the first. */
    const char *words;
    CommandSubject looks;
    gpointer data; /* set by command_table_add */
} Command;

typedef struct CommandTable CommandTable;

CommandTable *command_table_new(void);
void command_table_free(CommandTable *table);

/* Copies the rows, but not their strings. A row replaces an earlier one of the same name.
 * `group` is the word under which `help` lists them, and is no command's name. */
void command_table_add(CommandTable *table, const char *group, const Command *rows, gsize n_rows,
                       gpointer data);

/* NULL when there is none. */
const Command *command_table_find(const CommandTable *table, const char *name);

/* Command, in the order in which they were added. */
const GPtrArray *command_table_rows(const CommandTable *table);
