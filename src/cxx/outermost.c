/* What a source declares outside its functions: constants, types and the functions themselves. */
#include "cxx/evaluate.h"

/* Once a source's constants have used MOST_WORK operations in all, each further constant gets only
 * LITTLE_WORK. */
enum { MOST_WORK = 1 << 22, LITTLE_WORK = 16 };

typedef struct {
    CxxSource *source;
    Evaluator evaluator;
    gint64 work_left;
} Lister;

static void refill(Lister *lister)
{
    lister->work_left -= EVALUATOR_WORK_LIMIT - lister->evaluator.work_left;
    lister->evaluator.work_left = lister->work_left > 0 ? EVALUATOR_WORK_LIMIT : LITTLE_WORK;
}

static void add_constant(Lister *lister, CxxConstant constant, Constant found, Range expression)
{
    enum { LONGEST_FORMULA = 256 };
    if (found.is_known) {
        constant = (CxxConstant){constant.name, TRUE, found.value};
    } else if (expression.at < expression.end && expression.end - expression.at < LONGEST_FORMULA) {
        g_autofree char *formula = cxx_spell(expression);
        constant.formula = arena_strdup(&lister->source->arena, formula);
    } else {
        return;
    }
    g_array_append_val(lister->source->constants, constant);
}

static void add_macro(Lister *lister, const char *name)
{
    g_autoptr(GArray) body = cxx_tokens_new();
    const Token use = {.text = name, .kind = CXX_WORD};
    cxx_macros_expand(lister->source->macros, (Range){&use, &use + 1}, body);
    Range expression = cxx_tokens_finish(body);
    refill(lister);
    add_constant(lister, (CxxConstant){name}, cxx_evaluate(&lister->evaluator, expression, NULL),
                 expression);
}

static gboolean is_outermost(const Scope *scope)
{
    while (scope->owner != NULL &&
           (scope->owner->kind == DECLARES_ENUM || scope->owner->kind == DECLARES_NAMESPACE))
        scope = scope->outer;
    return scope->outer == NULL;
}

static void add_declared(Lister *lister, const Declaration *declaration)
{
    CxxSource *source = lister->source;
    if ((declaration->kind != DECLARES_ENUMERATOR &&
         (declaration->kind != DECLARES_VARIABLE || !(declaration->specifiers.flags & IS_CONST))) ||
        !is_outermost(declaration->scope))
        return;
    refill(lister);
    Constant found = cxx_value_of(&lister->evaluator, declaration, NULL);
    const Type *type = found.is_known ? NULL : cxx_type_of(&lister->evaluator, declaration, NULL);
    if (type != NULL && type->c.kind != CTYPE_NUMBER)
        return;
    g_autofree char *qualified = cxx_qualified_name(declaration);
    CxxConstant constant = {arena_strdup(&source->arena, qualified),
                            .value = {type != NULL ? type->c.element : ELEMENT_INT},
                            .has_type = TRUE};
    add_constant(lister, constant, found, declaration->value);
    constant.name = declaration->name->text;
    if (!g_str_equal(qualified, constant.name) &&
        cxx_find_member(source, &source->global, constant.name) == declaration)
        add_constant(lister, constant, found, declaration->value);
}

const GArray *cxx_constants(CxxSource *source)
{
    cxx_source_read(source);
    if (!g_once_init_enter(&source->has_constants))
        return source->constants;
    source->constants = g_array_new(FALSE, FALSE, sizeof(CxxConstant));
    Lister lister = {source, cxx_evaluator(source, NULL), MOST_WORK};
    for (guint i = 0; i < source->declarations->len; i++)
        add_declared(&lister, source->declarations->pdata[i]);
    g_autoptr(GPtrArray) macros = cxx_macros_list(source->macros);
    for (guint i = 0; i < macros->len; i++)
        if (!g_str_has_prefix(macros->pdata[i], "__"))
            add_macro(&lister, macros->pdata[i]);
    cxx_evaluator_clear(&lister.evaluator);
    g_once_init_leave(&source->has_constants, TRUE);
    return source->constants;
}

Place cxx_find_unmarked_kernel(CxxSource *source, const char *name)
{
    cxx_source_read(source);
    for (guint i = 0; i < source->declarations->len; i++) {
        const Declaration *each = source->declarations->pdata[i];
        if (each->kind == DECLARES_FUNCTION && token_is(each->name, name) &&
            !(each->specifiers.flags & IS_KERNEL) && g_strcmp0(each->specifiers.basic, "void") == 0)
            return cxx_place_of(source, each->name);
    }
    return (Place){0};
}

static gboolean is_restrict(const CxxSource *source, const Declaration *declaration)
{
    for (int depth = 0; declaration != NULL && depth < DEEPEST_NESTING; depth++) {
        Range words = declaration->kind == DECLARES_ALIAS && declaration->value.at != NULL
                          ? declaration->value
                          : declaration->declarator;
        gboolean is_marked = (declaration->specifiers.flags & IS_RESTRICT) != 0, is_pointer = FALSE;
        for (const Token *token = words.at; token < words.end; token++) {
            is_pointer |= token_is(token, "*");
            is_marked = !token_is(token, "*") &&
                        (is_marked || cxx_is_any(token, "__restrict__ __restrict"));
        }
        if (is_marked || is_pointer || declaration->specifiers.name.at == NULL)
            return is_marked;
        declaration = cxx_look_up(source, declaration->specifiers.name.at);
    }
    return FALSE;
}

gboolean cxx_parameter_is_restrict(CxxSource *source, Place function, const char *name)
{
    cxx_source_read(source);
    const SourceFile *file = cxx_find_file(source, function.file);
    for (guint i = 0; i < source->declarations->len; i++) {
        const Declaration *each = source->declarations->pdata[i];
        if (each->kind != DECLARES_FUNCTION || (int)each->name->line < function.line ||
            source->files->pdata[each->name->file] != file)
            continue;
        for (const Declaration *parameter = each->inner->first; parameter != NULL;
             parameter = parameter->next)
            if (token_is(parameter->name, name))
                return is_restrict(source, parameter);
        if ((int)each->name->line > function.line)
            break;
    }
    return FALSE;
}

static void named_type_free(gpointer type)
{
    g_free(((CxxNamedType *)type)->qualified);
    g_free(type);
}

GHashTable *cxx_named_types(CxxSource *source)
{
    cxx_source_read(source);
    GHashTable *types = g_hash_table_new_full(NULL, NULL, NULL, named_type_free);
    for (guint i = 0; i < source->declarations->len; i++) {
        const Declaration *each = source->declarations->pdata[i];
        if (each->kind < DECLARES_ALIAS || (each->specifiers.flags & IS_PARAMETER) ||
            cxx_is_any(each->name, "struct class union enum") || cxx_function_around(each->scope))
            continue;
        const Declaration *body = each->kind == DECLARES_ALIAS ? each->specifiers.defined : each;
        CxxNamedType type = {cxx_qualified_name(each),
                             body != NULL && !(body->specifiers.flags & IS_CLOSED)};
        g_hash_table_insert(types, (gpointer)g_intern_string(each->name->text),
                            g_memdup2(&type, sizeof type));
    }
    return types;
}
