/* The parsed form of a source, which the stages of this folder share. */
#pragma once

#include <string.h>

#include "cxx/source.h"
#include "cxx/tokens.h"

/* The limit for blocks, includes, macro arguments and expressions. Anything deeper is not
 * parsed. */
enum { DEEPEST_NESTING = 128 };

typedef struct Scope Scope;
typedef struct Declaration Declaration;

/* A token after the preprocessor. A mark is a whole operator, except that >> is two. */
typedef struct {
    const char *text;
    const Scope *scope; /* the scope that contains it */
    guint32 line;       /* for a token from a macro, the line where the macro is used */
    gint32 partner;     /* a bracket: the distance to the matching one; 0 when it has none */
    guint32 file;
    guint8 kind;    /* CxxTokenKind */
    guint8 is_done; /* a macro's name that is not to be expanded again */
} Token;

/* An array of tokens has a CXX_END before its first and after its last. */
typedef struct {
    const Token *at, *end;
} Range;

static inline gboolean token_is(const Token *token, const char *text)
{
    return token->text[0] == text[0] && strcmp(token->text, text) == 0;
}

static inline gboolean range_at(Range range, const char *text)
{
    return range.at < range.end && token_is(range.at, text);
}

static inline gboolean range_accept(Range *range, const char *text)
{
    if (!range_at(*range, text))
        return FALSE;
    range->at++;
    return TRUE;
}

static inline gboolean range_at_word(Range range)
{
    return range.at < range.end && range.at->kind == CXX_WORD;
}

/* Moves past one token, or past a pair of brackets, whose inside it gives. */
static inline Range range_skip(Range *range)
{
    if (range->at >= range->end)
        return *range;
    const Token *open = range->at, *close = MIN(open + MAX(open->partner, 0), range->end - 1);
    range->at = close + 1;
    return (Range){MIN(open + 1, close), close};
}

struct Scope {
    const Scope *outer;
    const Declaration *owner; /* a namespace, struct, enum or function; otherwise NULL */
    Declaration *first, *last;
    GSList *imports; /* Scope: base classes, and namespaces that `using` names */
    gboolean is_template_head;
};

typedef enum {
    DECLARES_VARIABLE, /* also a field, and a function's or a template's value parameter */
    DECLARES_FUNCTION,
    DECLARES_ENUMERATOR,
    DECLARES_NAMESPACE,
    DECLARES_ALIAS, /* also a template's type parameter */
    DECLARES_STRUCT,
    DECLARES_ENUM,
} DeclarationKind;

enum {
    IS_CONST = 1 << 0, /* also constexpr */
    IS_STATIC = 1 << 1,
    IS_EXTERN = 1 << 2,
    IS_TYPEDEF = 1 << 3,
    IS_SHARED = 1 << 4,
    IS_KERNEL = 1 << 5,
    IS_VIRTUAL = 1 << 6,
    IS_UNSIGNED = 1 << 7,
    IS_PARAMETER = 1 << 8,
    IS_UNION = 1 << 9,
    IS_CLOSED = 1 << 10,      /* a struct with a base, a constructor or a member that is hidden */
    IS_IRREGULAR = 1 << 11,   /* a struct whose layout we cannot work out */
    IS_SPECIALISED = 1 << 12, /* a template that has more than one definition */
    IS_RESTRICT = 1 << 13,
    IS_DEVICE = 1 << 14,
    IS_HOST = 1 << 15,
};

/* What stands before a declaration's first name. */
typedef struct {
    guint flags;
    const char *basic;          /* "int", "long", "bool"; NULL when a name gives the type */
    Range name;                 /* of the type, with its qualifiers and template arguments */
    const Declaration *defined; /* a struct or enum whose body stands here */
    Range alignment;
} Specifiers;

struct Declaration {
    DeclarationKind kind;
    const Token *name; /* a struct or parameter that has none has some other token */
    const Scope *scope;
    Scope *inner;      /* its members or parameters */
    const Scope *head; /* a template's parameters */
    Specifiers specifiers;
    Range declarator; /* `*p[4]` */
    Range value;      /* its initialiser or default, or all that a function returns */
    guint increment;  /* an enumerator: how much is added to the value of `base` */
    const Declaration *base;
    Declaration *next;    /* in its scope */
    Declaration *earlier; /* of the same name and scope */
};

typedef struct {
    const char *name; /* interned */
    char *path, *text;
    gboolean is_read_once;
    GArray *line_groups; /* for each line, the number of its line group; see accesses.h */
} SourceFile;

typedef struct Macros Macros;

struct CxxSource {
    char **flags;
    GPtrArray *files; /* SourceFile */
    gsize is_read, has_constants, has_line_groups;

    Arena arena;
    GStringChunk *spellings;
    Macros *macros;
    GArray *tokens;
    gboolean renumbers_lines; /* it has a #line */
    Scope global;
    GHashTable *names;       /* the latest Declaration of each name in each scope */
    GPtrArray *declarations; /* in order */
    GArray *constants;
    GArray *line_groups; /* Range */
};

/* source.c */
void cxx_source_read(CxxSource *source);
SourceFile *cxx_find_file(const CxxSource *source, const char *name);
Place cxx_place_of(const CxxSource *source, const Token *token);

/* token-arrays.c */
GArray *cxx_tokens_new(void);

/* Adds `raw`, and moves the cursor on if that is only the start of an operator. */
void cxx_tokens_add(GArray *tokens, GStringChunk *spellings, CxxToken raw, const char **cursor,
                    Token place);

/* Adds each token of a text that has no directives. */
void cxx_tokens_add_text(GArray *tokens, GStringChunk *spellings, const char *text);

/* Ends the array, and pairs its brackets. */
Range cxx_tokens_finish(GArray *tokens);

/* All that was added so far to an array that is not finished. */
Range cxx_tokens_range(const GArray *tokens);

/* Whether it is any of `words`, which have spaces between them. */
gboolean cxx_is_any(const Token *token, const char *words);

/* Moves past `<...>` and gives what is inside. Where there is none, it gives NULL and stays. */
Range cxx_skip_angles(Range *range);

/* Moves past the next comma outside brackets, and gives what stands before it. */
Range cxx_take_item(Range *range);

/* The tokens, with spaces only where C++ needs them. The caller frees it. */
char *cxx_spell(Range range);

/* macros.c */
Macros *cxx_macros_new(GStringChunk *spellings);
void cxx_macros_free(Macros *macros);

/* `definition` is what follows #define. */
void cxx_macro_define(Macros *macros, const char *definition);
void cxx_macro_undefine(Macros *macros, const char *name);
gboolean cxx_macro_exists(const Macros *macros, const char *name);

/* The names of those without parameters, in the order of their definitions. */
GPtrArray *cxx_macros_list(const Macros *macros);
void cxx_macros_expand(Macros *macros, Range input, GArray *output);

/* preprocess.c: adds to the source's tokens. */
void cxx_preprocess(CxxSource *source);

/* specifiers.c. It adds to `specifiers`, and stops before a struct or an enum that has a body. */
void cxx_read_specifiers(Range *range, Specifiers *specifiers);

/* Moves past `const`, `alignas(16)` and the like. */
void cxx_read_qualifiers(Range *range, Specifiers *specifiers);

/* Moves past `a::b<c>::d`. Gives its last word, or NULL. */
const Token *cxx_skip_name(Range *range);

static inline gboolean specifiers_have_type(const Specifiers *specifiers)
{
    return specifiers->basic != NULL || specifiers->name.at != NULL || specifiers->defined != NULL;
}

/* declarations.c */
void cxx_read_declarations(CxxSource *source, Range tokens);

/* names.c */
GHashTable *cxx_names_new(void);
Declaration *cxx_declare(CxxSource *source, Scope *scope, DeclarationKind kind, const Token *name);
Declaration *cxx_find_member(const CxxSource *source, const Scope *scope, const char *name);

/* What a word means where it stands; NULL when the source does not declare it. */
const Declaration *cxx_look_up(const CxxSource *source, const Token *word);

/* The same, while the word has no scope yet. */
const Declaration *cxx_look_up_in(const CxxSource *source, const Scope *scope, const Token *word);

/* Its name with those of its namespaces and classes. The caller frees it. */
char *cxx_qualified_name(const Declaration *declaration);

/* The innermost function around a scope, or NULL. */
const Declaration *cxx_function_around(const Scope *scope);
