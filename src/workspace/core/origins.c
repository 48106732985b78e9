/* The expressions that variables were last given, kept for `export`. One is only a lead: its names
 * may have changed since, and its statement may have failed. */
#include "workspace/core/state.h"

void remember_origin(Workspace *workspace, const char *name, Scanner rest)
{
    g_autoptr(Expr) origin = expr_new(EXPR_LIST, rest.token.place);
    Expr *sides = expr_new(EXPR_LIST, rest.token.place);
    expr_add(origin, sides);
    while (scanner_accept(&rest, "[")) {
        if (!scanner_at(&rest, "]") && !expr_add(sides, parse_expression(&rest, NULL)))
            return;
        scanner_accept(&rest, "]");
    }
    if (scanner_accept(&rest, "("))
        expr_add(origin, parse_list(&rest, ")", NULL));
    else if (scanner_accept(&rest, "=") || scanner_at(&rest, "{"))
        expr_add(origin, parse_expression(&rest, NULL));

    /* An assignment leaves an array its sides. */
    const Expr *earlier = origin_of(workspace, name);
    if (earlier != NULL && sides->parts->len == 0) {
        origin->parts->pdata[0] = earlier->parts->pdata[0];
        earlier->parts->pdata[0] = sides;
    }
    g_hash_table_insert(workspace->now.origins, (gpointer)g_intern_string(name),
                        g_steal_pointer(&origin));
}

const Expr *origin_of(const Workspace *workspace, const char *name)
{
    return g_hash_table_lookup(workspace->now.origins, name);
}
