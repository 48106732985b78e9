/* Types, with the sizes and layouts that they have on the device. */
#include "cxx/evaluate.h"
#include "cxx/literals.h"

/* Far past any array that can exist, and small enough that sums of sizes cannot overflow. */
#define LARGEST_TYPE ((gsize)1 << 40)

static const Type unknown = {{CTYPE_OPAQUE, "?"}};

static Arena *arena_of(Evaluator *evaluator)
{
    return evaluator->types != NULL ? evaluator->types : &evaluator->scratch;
}

/* Takes `name`. */
static const Type *keep(Evaluator *evaluator, Type type, char *name)
{
    type.c.name = arena_strdup(arena_of(evaluator), name);
    g_free(name);
    return arena_copy(arena_of(evaluator), &type, sizeof type);
}

static const Type *number(Evaluator *evaluator, ElementType element)
{
    gsize size = element_size(element);
    return keep(evaluator, (Type){{CTYPE_NUMBER, .size = size, .element = element}, size},
                g_strdup(element_name(element)));
}

static const Type *pointer_to(Evaluator *evaluator, const Type *target)
{
    return keep(evaluator, (Type){{CTYPE_POINTER, .size = 8, .target = &target->c}, 8},
                g_strdup_printf("%.200s *", target->c.name));
}

const Type *cxx_array_of(Evaluator *evaluator, const Type *element, gsize length)
{
    gsize size;
    if (!g_size_checked_mul(&size, element->c.size, length) || size > LARGEST_TYPE)
        return &unknown;
    const char *name = element->c.name;
    int stem = (int)strcspn(name, "[");
    return keep(evaluator,
                (Type){{CTYPE_ARRAY, .size = size, .target = &element->c, .length = length},
                       element->alignment},
                g_strdup_printf("%.*s[%zu]%.200s", stem, name, length, name + stem));
}

static const Type *basic_type(Evaluator *evaluator, const char *word, gboolean is_unsigned)
{
    static const Type boolean = {{CTYPE_BOOL, "bool", 1, .element = ELEMENT_BOOL}, 1};
    static const Type nothing = {{CTYPE_VOID, "void"}};
    ElementType element = g_str_equal(word, "char")    ? ELEMENT_CHAR
                          : g_str_equal(word, "short") ? ELEMENT_SHORT
                          : g_str_equal(word, "int")   ? ELEMENT_INT
                          : g_str_equal(word, "long") || g_str_equal(word, "longlong")
                              ? ELEMENT_LLONG
                              : ELEMENT_TYPE_COUNT;
    /* Each unsigned type follows its signed one. */
    if (element != ELEMENT_TYPE_COUNT)
        return number(evaluator, element + is_unsigned);
    if (cxx_element_named(word, strlen(word), &element))
        return element == ELEMENT_BOOL ? &boolean : number(evaluator, element);
    return g_str_equal(word, "void") ? &nothing : &unknown;
}

/* A type of the standard library's or the toolkit's: size_t, half, float4, uchar3. */
static const Type *library_type(Evaluator *evaluator, const char *name)
{
    static const char *const parts[] = {"x", "y", "z", "w"};
    const char *spelled = name;
    name = g_str_equal(name, "dim3") ? "uint3" : name;
    const Type *plain = basic_type(evaluator, name, FALSE);
    gsize length = strlen(name), count = (gsize)(name[length - 1] - '0');
    if (plain != &unknown || count < 1 || count > G_N_ELEMENTS(parts))
        return plain;
    gboolean is_unsigned = name[0] == 'u';
    g_autofree char *stem = g_strndup(name + is_unsigned, length - 1 - is_unsigned);
    const Type *part = basic_type(evaluator, stem, is_unsigned);
    if (part->c.kind != CTYPE_NUMBER)
        return &unknown;
    CField *fields = arena_new(arena_of(evaluator), CField, count);
    for (gsize i = 0; i < count; i++)
        fields[i] = (CField){parts[i], &part->c, i * part->c.size};
    gsize size = count * part->c.size;
    return keep(evaluator,
                (Type){{CTYPE_STRUCT, .size = size, .fields = fields, .n_fields = (guint)count},
                       count == 3 ? part->c.size : MIN(size, 16)},
                g_strdup(spelled));
}

const CType *cxx_library_type(const char *name, Arena *arena)
{
    const Type *type = library_type(&(Evaluator){.types = arena}, name);
    return type != &unknown ? &type->c : NULL;
}

const CType *cxx_type_named(CxxSource *source, const char *name, Arena *arena)
{
    cxx_source_read(source);
    g_auto(Evaluator) evaluator = cxx_evaluator(source, arena);
    const char *last = strrchr(name, ':') != NULL ? strrchr(name, ':') + 1 : name;
    for (guint i = source->declarations->len; i-- > 0;) {
        const Declaration *each = source->declarations->pdata[i];
        if (each->kind < DECLARES_ALIAS || (each->specifiers.flags & IS_PARAMETER) ||
            !token_is(each->name, last) || cxx_function_around(each->scope))
            continue;
        const Type *type = cxx_type_of(&evaluator, each, NULL);
        if (type->c.kind == CTYPE_OPAQUE)
            continue;
        CType *named = arena_copy(arena, &type->c, sizeof type->c);
        named->name = arena_strdup(arena, last);
        return named;
    }
    return NULL;
}

/* `natural`, or more if the declaration asks for it; 0 when that is not known. */
static gsize alignment_of(Evaluator *evaluator, const Declaration *declaration, gsize natural,
                          const Binding *bindings)
{
    if (declaration->specifiers.alignment.at == NULL)
        return natural;
    Constant asked = cxx_evaluate(evaluator, declaration->specifiers.alignment, bindings);
    gsize bytes = (gsize)scalar_to_integer(asked.value);
    return asked.is_known && natural > 0 && bytes < LARGEST_TYPE ? MAX(natural, bytes) : 0;
}

static gsize align(gsize size, gsize alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

/* Gives whether the place of every field is known. */
static gboolean lay_out(Evaluator *evaluator, Type *type, GArray *fields)
{
    guint flags = type->definition->specifiers.flags;
    if (flags & IS_IRREGULAR)
        return FALSE;
    for (const Declaration *member = type->definition->inner->first; member != NULL;
         member = member->next) {
        if (--evaluator->work_left <= 0)
            return FALSE;
        if (member->kind != DECLARES_VARIABLE || (member->specifiers.flags & IS_STATIC))
            continue;
        const Type *own = cxx_type_of(evaluator, member, type->bindings);
        gsize alignment = alignment_of(evaluator, member, own->alignment, type->bindings);
        if (own->c.size == 0 || alignment == 0 || type->c.size > LARGEST_TYPE)
            return FALSE;
        const char *name = member->name->text;
        CField field = {arena_strdup(arena_of(evaluator), name), &own->c,
                        flags & IS_UNION ? 0 : align(type->c.size, alignment)};
        g_array_append_val(fields, field);
        type->c.size = MAX(type->c.size, field.offset + own->c.size);
        type->alignment = MAX(type->alignment, alignment);
    }
    type->alignment = alignment_of(evaluator, type->definition, type->alignment, type->bindings);
    return type->alignment > 0;
}

static const Type *struct_type(Evaluator *evaluator, const Declaration *definition,
                               const Binding *bindings)
{
    Type type = {{CTYPE_STRUCT}, 1, definition, bindings};
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(CField));
    evaluator->struct_depth++;
    if (lay_out(evaluator, &type, fields)) {
        type.c.size = align(MAX(type.c.size, 1), type.alignment);
        type.c.n_fields = fields->len;
        type.c.fields = arena_copy(arena_of(evaluator), fields->data, fields->len * sizeof(CField));
    } else {
        type = (Type){{CTYPE_OPAQUE}, 0, definition, bindings};
    }
    evaluator->struct_depth--;
    return keep(evaluator, type, g_strdup(definition->name->text));
}

/* NULL when the specifiers name something that is no type, or that may be none. */
static const Type *specified_type(Evaluator *evaluator, const Specifiers *specifiers,
                                  const Binding *bindings)
{
    if (specifiers->basic != NULL)
        return basic_type(evaluator, specifiers->basic, (specifiers->flags & IS_UNSIGNED) != 0);
    Range name = specifiers->name;
    const Declaration *meant = specifiers->defined;
    if (meant == NULL)
        meant = cxx_resolve(evaluator, &name, &bindings);
    if (meant != NULL)
        return meant->kind >= DECLARES_ALIAS ? cxx_type_of(evaluator, meant, bindings) : NULL;
    const Type *type = name.at != NULL && name.at == name.end && name.end[-1].kind == CXX_WORD
                           ? library_type(evaluator, name.end[-1].text)
                           : &unknown;
    return type != &unknown ? type : NULL;
}

/* `range` is at the first of the brackets, whose array is the outermost. */
static const Type *read_lengths(Evaluator *evaluator, Range *range, const Type *element,
                                const Binding *bindings)
{
    if (!range_at(*range, "["))
        return element;
    if (!evaluator_enter(evaluator))
        return &unknown;
    Constant length = cxx_evaluate(evaluator, range_skip(range), bindings);
    element = read_lengths(evaluator, range, element, bindings);
    evaluator->depth--;
    return cxx_array_of(evaluator, element,
                        length.is_known ? (gsize)MAX(scalar_to_integer(length.value), 0) : 0);
}

/* A reference counts as a pointer, as it does in debug information. */
static const Type *read_declarator(Evaluator *evaluator, Range *range, const Type *type,
                                   const Binding *bindings)
{
    while (range->at < range->end && cxx_is_any(range->at, "* & &&") &&
           evaluator->work_left-- > 0) {
        type = pointer_to(evaluator, type);
        range->at++;
        cxx_read_qualifiers(range, &(Specifiers){0});
    }
    if (!range_at(*range, "(") || !cxx_is_any(range->at + 1, "* &")) {
        cxx_skip_name(range);
        return read_lengths(evaluator, range, type, bindings);
    }
    Range inside = range_skip(range);
    type = range_at(*range, "[") ? read_lengths(evaluator, range, type, bindings) : &unknown;
    if (!evaluator_enter(evaluator))
        return &unknown;
    type = read_declarator(evaluator, &inside, type, bindings);
    evaluator->depth--;
    return type;
}

const Type *cxx_read_type(Evaluator *evaluator, Range tokens, const Binding *bindings)
{
    Specifiers specifiers = {0};
    cxx_read_specifiers(&tokens, &specifiers);
    if (!specifiers_have_type(&specifiers) ||
        (tokens.at < tokens.end && !cxx_is_any(tokens.at, "* & [ (")))
        return NULL;
    const Type *type = specified_type(evaluator, &specifiers, bindings);
    type = type != NULL ? read_declarator(evaluator, &tokens, type, bindings) : NULL;
    return tokens.at == tokens.end ? type : NULL;
}

static const Type *declared_type(Evaluator *evaluator, const Declaration *declaration,
                                 const Binding *bindings)
{
    const Specifiers *specifiers = &declaration->specifiers;
    Range declarator = declaration->declarator;
    /* A struct may point to itself. */
    gboolean is_link = evaluator->struct_depth > 0 && specifiers->basic == NULL &&
                       declarator.at < declarator.end && cxx_is_any(declarator.at, "* &");
    const Type *type = is_link ? NULL : specified_type(evaluator, specifiers, bindings);
    type = read_declarator(evaluator, &declarator, type != NULL ? type : &unknown, bindings);
    if (type->c.kind == CTYPE_ARRAY && (specifiers->flags & IS_PARAMETER))
        return pointer_to(evaluator, (const Type *)type->c.target);
    return type;
}

static const Type *any_type_of(Evaluator *evaluator, const Declaration *declaration,
                               const Binding *bindings)
{
    if (declaration->kind == DECLARES_STRUCT)
        return struct_type(evaluator, declaration, bindings);
    if (declaration->kind == DECLARES_ENUM) {
        const Type *base = specifiers_have_type(&declaration->specifiers)
                               ? specified_type(evaluator, &declaration->specifiers, bindings)
                               : number(evaluator, ELEMENT_INT);
        return base != NULL
                   ? keep(evaluator, (Type){base->c, base->alignment, declaration, bindings},
                          g_strdup(declaration->name->text))
                   : NULL;
    }
    if (declaration->kind == DECLARES_ALIAS && (declaration->specifiers.flags & IS_PARAMETER)) {
        const Binding *binding = cxx_find_binding(bindings, declaration);
        return binding != NULL ? binding->type : NULL;
    }
    if (declaration->kind == DECLARES_ALIAS && declaration->value.at != NULL)
        return cxx_read_type(evaluator, declaration->value, bindings);
    return declared_type(evaluator, declaration, bindings);
}

const Type *cxx_type_of(Evaluator *evaluator, const Declaration *declaration,
                        const Binding *bindings)
{
    if (!evaluator_enter(evaluator))
        return &unknown;
    const Type *type = any_type_of(evaluator, declaration, bindings);
    evaluator->depth--;
    return type != NULL ? type : &unknown;
}
