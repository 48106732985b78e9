/* Text and names for exported code. The learner's own names and macros come first. */
#include "workspace/export/export.h"

static const char *const keywords[] = {
    "alignas", "alignof",  "and",       "asm",      "auto",      "bool",     "break",   "case",
    "catch",   "class",    "compl",     "concept",  "continue",  "decltype", "default", "delete",
    "dim3",    "do",       "else",      "explicit", "export",    "false",    "for",     "friend",
    "goto",    "half",     "if",        "linux",    "main",      "max",      "memcpy",  "memset",
    "min",     "mutable",  "namespace", "new",      "not",       "operator", "or",      "private",
    "public",  "register", "requires",  "restrict", "return",    "std",      "switch",  "this",
    "throw",   "true",     "try",       "typename", "protected", "unix",     "virtual", "while",
    "xor",     "errno",    "printf",    "stdout",   "stderr",    "at",       "c10",     "torch",
    NULL};

const char *export_text(Export *export, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(export->strings, text);
}

void export_line(GString *section, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append(section, "    ");
    g_string_append_vprintf(section, format, arguments);
    g_string_append_c(section, '\n');
    va_end(arguments);
}

void export_checked(Export *export, GString *section, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *call = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    export_line(
        section, "%s(%s);",
        export->is_operator
            ? "C10_CUDA_CHECK"
            : export_helper(export, export->is_library ? HELPER_RETURN_IF_FAILED : HELPER_CHECK),
        call);
}

void export_reserve(Export *export, const char *name)
{
    g_hash_table_add(export->reserved, (gpointer)g_intern_string(name));
    g_hash_table_add(export->words, (gpointer)g_intern_string(name));
}

static const char *claim(Export *export, const char *wish, GHashTable *taken)
{
    const char *name = g_intern_string(wish);
    while (g_hash_table_contains(taken, name) || g_strv_contains(keywords, name))
        name = g_intern_string(export_text(export, "%s_", name));
    export_reserve(export, name);
    return name;
}

const char *export_local(Export *export, const char *prefix, const char *name)
{
    g_autofree char *wish = g_strconcat(prefix, name, NULL);
    return claim(export, g_strcanon(wish, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_'),
                 export->reserved);
}

const char *export_global(Export *export, const char *name)
{
    return claim(export, name, export->words);
}
