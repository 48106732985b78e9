/* Tokens -> trees, by recursive descent. Each function starts at the scanner's token and leaves it
 * after what it read. An error has the place of the token that is wrong. */
#pragma once

#include "base/error.h"
#include "lang/scanner.h"
#include "lang/syntax.h"

enum { DEEPEST_NESTING = 200 };

#define ASSIGNMENT_SIGNS "= += -= *= /= %= &= |= ^= <<= >>= ++ --"

/* Fails with "expected `what`, not" the token. */
gboolean parse_fail(const Scanner *scanner, const char *what, GError **error);
gboolean parse_sign(Scanner *scanner, const char *sign, GError **error);
gboolean parse_end(const Scanner *scanner, GError **error);

/* A name, with any namespaces. `what` is for the message. The caller frees it. */
char *parse_name(Scanner *scanner, const char *what, GError **error);

/* The same with any fields, which touch it: "p.corner.x". */
char *parse_field_name(Scanner *scanner, const char *what, GError **error);

/* A path or a flag: all up to the next space, without the quotes in it. The caller frees it. */
char *parse_word(Scanner *scanner, const char *what, GError **error);

/* Whether the token can start the name of an element type. */
gboolean at_type(const Scanner *scanner);
gboolean parse_type(Scanner *scanner, ElementType *type, GError **error);

/* A number, a character or a string. */
Expr *parse_literal(Scanner *scanner, GError **error);

/* An expression, or a list in braces. */
Expr *parse_expression(Scanner *scanner, GError **error);

/* Expressions with commas between them, as a list, up to and including `closer`; NULL is the end.
 */
Expr *parse_list(Scanner *scanner, const char *closer, GError **error);

/* The scanner is at one of ASSIGNMENT_SIGNS after `target`. For `n += 2`, this gives `n + 2`. */
Expr *parse_assigned_value(Scanner *scanner, const Expr *target, GError **error);

/* All of `text`, as one expression. */
Expr *parse_whole_expression(const char *text, Place place, GError **error);

/* Whether `call` and a name follow. */
gboolean at_host_call(const Scanner *scanner);

/* LaunchSyntax for all of `text`: one launch, one `call` or, if `group` allows it, several in
 * braces, or loops. Only unroll_loops() makes a list with loops fit to launch. */
GPtrArray *parse_launches(const char *text, Place place, gboolean group, GError **error);
