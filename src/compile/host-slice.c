#include "compile/host-slice.h"

#include <string.h>

#include "compile/outline.h"
#include "compile/pytorch.h"
#include "compile/unit-text.h"
#include "cxx/tokens.h"

/* A declaration or a macro, which is needed if one of its names is. */
typedef struct {
    char *text; /* of its file */
    gsize start, end;
    gboolean is_needed;
} Part;

typedef struct {
    GArray *parts;        /* Part */
    GHashTable *defining; /* a name that is not needed yet -> GArray of the indices of its parts */
    GArray *to_read;      /* guint: parts that are needed, and whose words are not yet */
} Slicer;

static void add_name(Slicer *slicer, CxxToken name)
{
    g_autofree char *word = g_strndup(name.start, name.length);
    GArray *parts = g_hash_table_lookup(slicer->defining, word);
    if (parts == NULL) {
        parts = g_array_new(FALSE, FALSE, sizeof(guint));
        g_hash_table_insert(slicer->defining, g_steal_pointer(&word), parts);
    }
    guint last = slicer->parts->len - 1;
    g_array_append_val(parts, last);
}

static void need_part(Slicer *slicer, guint index)
{
    Part *part = &g_array_index(slicer->parts, Part, index);
    if (!part->is_needed)
        g_array_append_val(slicer->to_read, index);
    part->is_needed = TRUE;
}

static void need_words(Slicer *slicer, const char *text, const char *end)
{
    for (CxxToken token; (token = cxx_next_operand(&text)).kind != CXX_END && token.start < end;) {
        g_autofree char *word = g_strndup(token.start, token.length);
        const GArray *parts = g_hash_table_lookup(slicer->defining, word);
        for (guint i = 0; parts != NULL && i < parts->len; i++)
            need_part(slicer, g_array_index(parts, guint, i));
        g_hash_table_remove(slicer->defining, word);
    }
}

static gboolean is_mark(CxxToken token, const char *marks)
{
    return token.kind == CXX_MARK && strchr(marks, *token.start) != NULL;
}

/* The names that a type, a variable or a macro's call may define. Too many do no harm. */
static void add_possible_names(Slicer *slicer, const char *text, const char *end)
{
    CxxToken previous = {CXX_END, "", 0};
    gboolean is_enum = FALSE;
    int braces = 0;
    for (CxxToken token; (token = cxx_next_token(&text)).kind != CXX_END && token.start < end;
         previous = token) {
        is_enum |= braces == 0 && cxx_token_is(token, "enum");
        gboolean ends_name =
            is_mark(token, "=;[,{})") || (is_mark(token, ":") && token.start[1] != ':');
        if ((braces == 0 || is_enum) && previous.kind == CXX_WORD && ends_name)
            add_name(slicer, previous);
        if (braces == 0 && (cxx_token_is(previous, "struct") || cxx_token_is(previous, "class")))
            add_name(slicer, token);
        braces += is_mark(token, "{") - is_mark(token, "}");
    }
}

static gboolean has_launch(const char *text, gsize start, gsize end)
{
    const char *cursor = text + start;
    for (CxxToken token;
         (token = cxx_next_token(&cursor)).kind != CXX_END && token.start < text + end;)
        if (g_str_has_prefix(token.start, "<<<"))
            return TRUE;
    return FALSE;
}

/* Operators and `using namespace` take effect without being named. */
static gboolean is_always_needed(const OutlineDeclaration *declaration, const char *text)
{
    static const char *const on_device[] = {"cooperative_groups",
                                            "nvcuda",
                                            "wmma",
                                            "cub",
                                            "thrust",
                                            "cuda",
                                            "torch",
                                            "at",
                                            "c10",
                                            "pybind11"};
    g_autofree char *own =
        g_strndup(text + declaration->start, declaration->end - declaration->start);
    own[strcspn(own, "{")] = '\0';
    if (!g_str_has_prefix(own, "using namespace"))
        return cxx_mentions(own, "operator");
    for (gsize i = 0; i < G_N_ELEMENTS(on_device); i++)
        if (cxx_mentions(own, on_device[i]))
            return FALSE;
    return TRUE;
}

static void add_declaration(Slicer *slicer, const OutlineDeclaration *declaration, char *text)
{
    if (declaration->is_device_only ||
        (declaration->is_function && has_launch(text, declaration->start, declaration->end))) {
        outline_blank(text, declaration->start, declaration->end);
        return;
    }
    if (declaration->is_member)
        return;
    g_array_append_val(slicer->parts, ((Part){text, declaration->start, declaration->end}));
    if (declaration->is_function && declaration->name.length > 0)
        add_name(slicer, declaration->name);
    else
        add_possible_names(slicer, text + declaration->start, text + declaration->end);
    if (is_always_needed(declaration, text))
        need_part(slicer, slicer->parts->len - 1);
}

static void add_macros(Slicer *slicer, char *text)
{
    const char *cursor = text;
    for (CxxToken token; (token = cxx_next_token(&cursor)).kind != CXX_END;) {
        const char *definition = cxx_directive_operand(token, "define");
        if (definition == NULL)
            continue;
        g_array_append_val(slicer->parts,
                           ((Part){text, (gsize)(definition - text), (gsize)(cursor - text)}));
        add_name(slicer, cxx_next_token(&definition));
    }
}

static void blank_device_includes(const UnitFile *file, char *text)
{
    static const char *const for_nvcc[] = {"cooperative_groups",
                                           "cub/",
                                           "thrust/",
                                           "mma.h",
                                           "cuda/",
                                           "cuda_pipeline",
                                           "cuda_awbarrier",
                                           "curand_kernel.h",
                                           "device_",
                                           "sm_",
                                           NULL};
    for (guint i = 0; i < file->includes->len; i++) {
        const Include *include = &g_array_index(file->includes, Include, i);
        if (include->file != NULL || g_str_has_prefix(include->name, "cuda/std/") ||
            !(starts_with_any(include->name, for_nvcc) || pytorch_owns_header(include->name)))
            continue;
        for (char *c = text + include->offset; c < text + include->offset + include->length; c++)
            *c = *c == '\n' ? '\n' : ' ';
    }
}

char *host_slice(const Unit *unit, const char *call)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(Part));
    g_autoptr(GArray) to_read = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GHashTable) defining =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    Slicer slicer = {parts, defining, to_read};
    for (guint i = 0; i < unit->files->len; i++) {
        const UnitFile *file = unit->files->pdata[i];
        g_ptr_array_add(texts, g_strdup(file->text));
        blank_device_includes(file, texts->pdata[i]);
        add_macros(&slicer, texts->pdata[i]);
    }
    guint n_macros = parts->len;
    Outline *outline = outline_read(unit);
    for (guint i = 0; i < outline->declarations->len; i++) {
        const OutlineDeclaration *each =
            &g_array_index(outline->declarations, OutlineDeclaration, i);
        add_declaration(&slicer, each, texts->pdata[each->file]);
    }
    outline_free(outline);

    need_words(&slicer, call, call + strlen(call));
    for (guint i = 0; i < unit->flags->len; i++)
        need_words(&slicer, unit->flags->pdata[i], strchr(unit->flags->pdata[i], '\0'));
    for (guint i = 0; i < to_read->len; i++) {
        const Part *part = &g_array_index(parts, Part, g_array_index(to_read, guint, i));
        need_words(&slicer, part->text + part->start, part->text + part->end);
    }
    for (guint i = n_macros; i < parts->len; i++) {
        const Part *part = &g_array_index(parts, Part, i);
        if (!part->is_needed)
            outline_blank(part->text, part->start, part->end);
    }
    return unit_text_from(unit, texts);
}
