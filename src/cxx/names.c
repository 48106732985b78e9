/* Scopes, and what a name means in them. */
#include "cxx/syntax.h"

/* The most scopes, and declarations of one name, that a search tries. */
enum { MOST_TRIES = 64 };

static guint hash_name(gconstpointer pointer)
{
    const Declaration *declaration = pointer;
    return g_str_hash(declaration->name->text) * 31 + g_direct_hash(declaration->scope);
}

static gboolean same_name(gconstpointer first, gconstpointer second)
{
    const Declaration *a = first, *b = second;
    return a->scope == b->scope && token_is(a->name, b->name->text);
}

GHashTable *cxx_names_new(void)
{
    return g_hash_table_new(hash_name, same_name);
}

static Declaration *find_own(const CxxSource *source, const Scope *scope, const char *name)
{
    Declaration key = {.name = &(Token){.text = name}, .scope = scope};
    return scope->first != NULL ? g_hash_table_lookup(source->names, &key) : NULL;
}

Declaration *cxx_declare(CxxSource *source, Scope *scope, DeclarationKind kind, const Token *name)
{
    Declaration *declaration = arena_new(&source->arena, Declaration, 1);
    *declaration = (Declaration){kind, name, scope, .earlier = find_own(source, scope, name->text)};
    *(scope->last != NULL ? &scope->last->next : &scope->first) = declaration;
    scope->last = declaration;
    g_hash_table_add(source->names, declaration);
    g_ptr_array_add(source->declarations, declaration);
    return declaration;
}

static Declaration *find_member(const CxxSource *source, const Scope *scope, const char *name,
                                int *tries)
{
    Declaration *found = find_own(source, scope, name);
    for (const GSList *each = scope->imports; found == NULL && each != NULL && --*tries > 0;
         each = each->next)
        found = find_member(source, each->data, name, tries);
    return found;
}

Declaration *cxx_find_member(const CxxSource *source, const Scope *scope, const char *name)
{
    return scope != NULL ? find_member(source, scope, name, &(int){MOST_TRIES}) : NULL;
}

const Declaration *cxx_look_up_in(const CxxSource *source, const Scope *scope, const Token *word)
{
    for (; scope != NULL; scope = scope->outer) {
        const Declaration *found = cxx_find_member(source, scope, word->text);
        gboolean is_class = scope->owner != NULL && scope->owner->kind == DECLARES_STRUCT;
        for (int tries = MOST_TRIES; found != NULL && tries > 0; found = found->earlier, tries--)
            if (is_class || found->name <= word)
                return found;
    }
    return NULL;
}

const Declaration *cxx_look_up(const CxxSource *source, const Token *word)
{
    /* A word that is not the source's own has no scope, and sees all of the outermost one. */
    return word->scope != NULL ? cxx_look_up_in(source, word->scope, word)
                               : cxx_find_member(source, &source->global, word->text);
}

const Declaration *cxx_function_around(const Scope *scope)
{
    while (scope != NULL && (scope->owner == NULL || scope->owner->kind != DECLARES_FUNCTION))
        scope = scope->outer;
    return scope != NULL ? scope->owner : NULL;
}

char *cxx_qualified_name(const Declaration *declaration)
{
    GString *name = g_string_new(declaration->name->text);
    for (const Scope *scope = declaration->scope; scope != NULL; scope = scope->outer)
        if (scope->owner != NULL && !cxx_is_any(scope->owner->name, "struct class union enum"))
            g_string_prepend(g_string_prepend(name, "::"), scope->owner->name->text);
    return g_string_free(name, FALSE);
}
