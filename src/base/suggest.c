#include "base/suggest.h"

#include <string.h>

enum { LONGEST = 64 };

/* Edits from one to the other, ignoring case; swapping two neighbours counts as one. */
static gsize distance(const char *a, const char *b)
{
    gsize n = strlen(a), m = strlen(b), cost[LONGEST + 1][LONGEST + 1];
    if (n > LONGEST || m > LONGEST)
        return G_MAXSIZE;
    for (gsize i = 0; i <= n; i++) {
        for (gsize j = 0; j <= m; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            gsize change = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            cost[i][j] = MIN(cost[i - 1][j - 1] + change, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[n][m];
}

char *suggest(const char *word, const GPtrArray *names)
{
    const char *nearest = NULL;
    gsize least = (strlen(word) + 1) / 3 + 1;
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        gsize edits = distance(word, name);
        if (edits < least && strcmp(word, name) != 0) {
            least = edits;
            nearest = name;
        }
    }
    return nearest != NULL ? g_strdup_printf("; did you mean `%s`?", nearest) : g_strdup("");
}
