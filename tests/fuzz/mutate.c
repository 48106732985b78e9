/* Changes of single bytes seldom get past a lexer, so most of these work on whole words. */
#include <string.h>

#include "targets.h"

enum { LONGEST_PIECE = 24 };

typedef struct {
    gsize start, length;
} Piece;

static gsize below(GRand *random, gsize end)
{
    return (gsize)g_rand_int_range(random, 0, (gint32)end);
}

/* The run around a random byte that has none of `ends`. */
static Piece pick(GRand *random, const GString *text, const char *ends)
{
    gsize start = below(random, text->len);
    while (start > 0 && strchr(ends, text->str[start - 1]) == NULL)
        start--;
    return (Piece){start, strcspn(text->str + start, ends)};
}

static void replace(GString *text, Piece old, const char *from, gsize length)
{
    g_autofree char *copy = g_strndup(from, length);
    g_string_erase(text, (gssize)old.start, (gssize)old.length);
    g_string_insert(text, (gssize)old.start, copy);
}

static void put_edge_number(GRand *random, GString *text)
{
    static const char *const edges[] = {"0",
                                        "-1",
                                        "1",
                                        "3",
                                        "64",
                                        "256",
                                        "65536",
                                        "2147483647",
                                        "2147483648",
                                        "4294967295",
                                        "4294967296",
                                        "9223372036854775807",
                                        "18446744073709551615"};
    const char *edge = edges[below(random, G_N_ELEMENTS(edges))];
    gsize start = below(random, text->len);
    start += strcspn(text->str + start, "0123456789");
    replace(text, (Piece){start, strspn(text->str + start, "0123456789")}, edge, strlen(edge));
}

void fuzz_mutate(GRand *random, GString *text)
{
    static const char *const ends[] = {" \t\n,;()[]{}", " \t\n,;()[]{}.", " \t\n,;", "\n"};
    if (text->len == 0)
        return;
    const char *end = ends[below(random, G_N_ELEMENTS(ends))];
    Piece one = pick(random, text, end), other = pick(random, text, end);
    gsize at = below(random, text->len);
    switch (below(random, 8)) {
    case 0:
        text->str[at] = (char)below(random, 256);
        break;
    case 1:
        replace(text, (Piece){at, below(random, MIN(text->len - at, LONGEST_PIECE))}, "", 0);
        break;
    case 2:
        replace(text, one, "", 0);
        break;
    case 3:
        replace(text, (Piece){one.start, 0}, text->str + other.start, other.length + 1);
        break;
    case 4:
        put_edge_number(random, text);
        break;
    default:
        replace(text, one, text->str + other.start, other.length);
    }
}
