/* gdb's short forms. Arrays are often called `b` or `c`, so a word is a command only where the rest
 * of the statement fits that command. */
#include <string.h>

#include "workspace/debugging/stepper.h"

typedef enum { TAKES_NOTHING, TAKES_COUNT, TAKES_PLACE, TAKES_EXPRESSION } Takes;

static gboolean fits(Takes takes, Scanner rest)
{
    LexemeKind kind = rest.token.kind;
    gboolean is_apart = rest.token.text != rest.taken;
    switch (takes) {
    case TAKES_COUNT:
        return kind == LEX_END || kind == LEX_NUMBER;
    case TAKES_PLACE:
        return kind == LEX_END || kind == LEX_NUMBER || kind == LEX_NAME;
    case TAKES_EXPRESSION:
        /* `p -x` prints, and `p - x` subtracts. */
        return kind != LEX_SIGN ||
               (is_apart && (scanner_at_any(&rest, "( ! ~") ||
                             (scanner_at_any(&rest, "* & -") && rest.next[0] != ' ')));
    default:
        return kind == LEX_END;
    }
}

const char *stepper_full_word(const Workspace *workspace, const char *word, Scanner rest)
{
    static const struct {
        const char *word, *command;
        Takes takes;
    } forms[] = {{"n", "next", TAKES_COUNT},
                 {"s", "step", TAKES_COUNT},
                 {"c", "continue", TAKES_NOTHING},
                 {"cont", "continue", TAKES_NOTHING},
                 {"p", "print", TAKES_EXPRESSION},
                 {"b", "break", TAKES_PLACE},
                 {"d", "delete", TAKES_COUNT},
                 {"u", "until", TAKES_COUNT},
                 {"fin", "finish", TAKES_NOTHING},
                 {"bt", "backtrace", TAKES_NOTHING},
                 {"where", "backtrace", TAKES_NOTHING},
                 {"i", "info", TAKES_PLACE},
                 {"l", "focus", TAKES_NOTHING},
                 {"list", "focus", TAKES_NOTHING},
                 {"advance", "until", TAKES_COUNT}};
    if (!stepper_is_open(workspace))
        return g_str_equal(word, "b") && rest.token.kind == LEX_NUMBER ? "break" : word;
    for (gsize i = 0; i < G_N_ELEMENTS(forms); i++)
        if (g_str_equal(word, forms[i].word) && fits(forms[i].takes, rest))
            return forms[i].command;
    return word;
}
