/* The words that start a declaration or a type: `static const unsigned int`. */
#include "cxx/syntax.h"

static gboolean read_qualifier(Range *range, Specifiers *specifiers)
{
    static const struct {
        const char *words;
        guint flag;
    } qualifiers[] = {
        {"const constexpr consteval", IS_CONST},
        {"static", IS_STATIC},
        {"extern", IS_EXTERN},
        {"typedef", IS_TYPEDEF},
        {"__restrict__ __restrict", IS_RESTRICT},
        {"virtual", IS_VIRTUAL},
        {"__shared__", IS_SHARED},
        {"__global__", IS_KERNEL},
        {"__device__", IS_DEVICE},
        {"__host__", IS_HOST},
        {"volatile inline register mutable explicit friend typename __forceinline__ "
         "__constant__ __managed__ "
         "__noinline__ __inline__ __grid_constant__",
         0},
    };
    if (range_at(*range, "[") && range->at->partner > 0 && token_is(range->at + 1, "[")) {
        range_skip(range);
        return TRUE;
    }
    if (range->at < range->end && range->at->kind == CXX_LITERAL &&
        token_is(range->at - 1, "extern")) {
        range->at++;
        return TRUE;
    }
    if (!range_at_word(*range))
        return FALSE;
    gboolean aligns = cxx_is_any(range->at, "alignas __align__");
    if (aligns || cxx_is_any(range->at, "__attribute__ __launch_bounds__ __cluster_dims__ "
                                        "C10_LAUNCH_BOUNDS_1 C10_LAUNCH_BOUNDS_2 "
                                        "__maxnreg__ __declspec _Pragma")) {
        /* An attribute may pack or align. */
        specifiers->flags |= token_is(range->at++, "__attribute__") ? IS_IRREGULAR : 0;
        Range inside = range_skip(range);
        specifiers->alignment = aligns ? inside : specifiers->alignment;
        return TRUE;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(qualifiers); i++) {
        if (cxx_is_any(range->at, qualifiers[i].words)) {
            specifiers->flags |= qualifiers[i].flag;
            range->at++;
            return TRUE;
        }
    }
    return FALSE;
}

void cxx_read_qualifiers(Range *range, Specifiers *specifiers)
{
    while (read_qualifier(range, specifiers))
        continue;
}

const Token *cxx_skip_name(Range *range)
{
    const Token *last = NULL;
    range_accept(range, "::");
    do {
        range_accept(range, "template");
        if (!range_at_word(*range) || token_is(range->at, "operator"))
            break;
        last = range->at++;
        cxx_skip_angles(range);
    } while (range_accept(range, "::"));
    return last;
}

static gboolean read_basic_word(Range *range, Specifiers *specifiers)
{
    const Token *word = range->at;
    if (!cxx_is_any(word, "int signed unsigned char short long float double bool void auto"))
        return FALSE;
    if (!cxx_is_any(word, "int signed unsigned"))
        specifiers->basic = word->text;
    else if (specifiers->basic == NULL)
        specifiers->basic = "int";
    specifiers->flags |= token_is(word, "unsigned") ? IS_UNSIGNED : 0;
    /* An unknown word before it is a macro of some header's, or is misspelt. */
    specifiers->name = (Range){0};
    range->at++;
    return TRUE;
}

/* `range` is after struct, class, union or enum. */
static gboolean has_body(Range range)
{
    range_accept(&range, "class");
    range_accept(&range, "struct");
    cxx_read_qualifiers(&range, &(Specifiers){0});
    cxx_skip_name(&range);
    range_accept(&range, "final");
    return range_at(range, "{") || range_at(range, ":");
}

void cxx_read_specifiers(Range *range, Specifiers *specifiers)
{
    for (cxx_read_qualifiers(range, specifiers); range_at_word(*range) || range_at(*range, "::");
         cxx_read_qualifiers(range, specifiers)) {
        if (read_basic_word(range, specifiers))
            continue;
        if (specifiers_have_type(specifiers) ||
            cxx_is_any(range->at, "return delete new goto throw sizeof operator"))
            return;
        if (cxx_is_any(range->at, "struct class union enum")) {
            if (has_body((Range){range->at + 1, range->end}))
                return;
            range->at++;
            continue;
        }
        const Token *start = range->at;
        cxx_skip_name(range);
        if (token_is(start, "decltype"))
            range_skip(range);
        specifiers->name = (Range){start, range->at};
    }
}
