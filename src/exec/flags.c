#include "exec/flags.h"

#include <string.h>

#include "base/error.h"
#include "exec/missing-calls.h"

typedef enum {
    ALONE,
    JOINED, /* -Dname or -D name */
    VALUED, /* -std=c++17 or -std c++17 */
    PREFIX, /* -Wall, as an example of -W */
} Shape;

typedef enum {
    PASS, /* those before LIBRARY go to every run of nvcc */
    FOLDER,
    MACRO,
    FOR_HOST,
    FOR_LINKER,
    LIBRARY,
    OPTIMISED, /* these three are for the optimised device code */
    ASSEMBLER,
    RESOURCES,
    GPU_ONLY,
    SEPARATE,
    STREAM,
    QUIET,
    NAME,
    IGNORE,
    REFUSE,
} Treatment;

typedef struct {
    const char *name, *long_name;
    Shape shape;
    Treatment treatment;
} Flag;

static const Flag known_flags[] = {
#define FLAG(...) {__VA_ARGS__},
#include "exec/flags.def"
};

/* `*value` is NULL if the next word holds it. */
static gboolean matches(const char *word, const char *name, Shape shape, const char **value)
{
    if (name == NULL || !g_str_has_prefix(word, name))
        return FALSE;
    const char *rest = word + strlen(name);
    if (*rest == '\0') {
        *value = shape == ALONE ? rest : NULL;
        return shape != PREFIX;
    }
    *value = rest + (*rest == '=' && shape != PREFIX);
    return shape == JOINED || shape == PREFIX || (shape == VALUED && *rest == '=');
}

static const Flag *find_flag(const char *word, const char **value)
{
    if (word[0] != '-')
        return NULL;
    gboolean is_long = word[1] == '-';
    word += 1 + is_long;
    for (const Flag *flag = known_flags; flag < known_flags + G_N_ELEMENTS(known_flags); flag++) {
        Shape long_shape = flag->shape == JOINED ? VALUED : flag->shape;
        gboolean has_only_one_dash = flag->shape == JOINED || flag->shape == PREFIX;
        if (matches(word, flag->long_name, long_shape, value) ||
            (!(is_long && has_only_one_dash) && matches(word, flag->name, flag->shape, value)))
            return flag->treatment != REFUSE ? flag : NULL;
    }
    return NULL;
}

guint nvcc_flag_length(const char *const *words)
{
    const char *value;
    if (find_flag(words[0], &value) == NULL)
        return 0;
    return value == NULL && words[1] != NULL ? 2 : 1;
}

const char *nvcc_flag_for_path(const char *word, const char **value)
{
    const Flag *flag = find_flag(word, value);
    return flag != NULL && (flag->treatment == FOLDER || g_str_equal(flag->name, "isystem"))
               ? flag->name
               : NULL;
}

static gboolean check_word(const char *word, const char *forbidden, GError **error)
{
    const char *found = strpbrk(word, forbidden);
    return found == NULL ||
           fail(error, ERROR_INPUT, "nvcc cannot be given %s, because of the character %c in it",
                word, *found);
}

static char *spell(const Flag *flag, const char *value)
{
    if (flag->treatment == FOR_LINKER)
        return g_strconcat("-Xlinker=", value, NULL);
    if (flag->treatment == SEPARATE && flag->shape == ALONE)
        return g_strdup("-rdc=true");
    return g_strconcat(flag->treatment == FOR_HOST ? "-Xcompiler=-" : "-", flag->name,
                       flag->shape == VALUED ? "=" : "", value, NULL);
}

static void note_effect(NvccFlags *flags, const Flag *flag, const char *value)
{
    if (flag->treatment == SEPARATE)
        flags->separate = flag->shape == ALONE || g_str_equal(value, "true");
    if (g_str_equal(flag->name, "x"))
        flags->all_is_cuda = g_str_equal(value, "cu");
    if (flag->treatment == STREAM)
        flags->per_thread = g_str_equal(value, "per-thread");
    if (flag->treatment == NAME) {
        g_free(flags->program_name);
        flags->program_name = g_path_get_basename(value);
    }
    flags->is_quiet |= flag->treatment == QUIET;
    flags->shows_resources |=
        flag->treatment == RESOURCES ||
        (flag->treatment == ASSEMBLER &&
         g_regex_match_simple("(^|[, ])(-v|--verbose)($|[, ])", value, G_REGEX_RAW, 0));
}

/* NULL if nvcc is not to get it. */
static GPtrArray *choose_list(NvccFlags *flags, Treatment treatment, const char *value,
                              gboolean on_gpu)
{
    if (treatment == NAME || treatment == IGNORE)
        return NULL;
    if (on_gpu || treatment < LIBRARY || (treatment == LIBRARY && !library_is_replaced(value)))
        return flags->passed;
    return treatment >= OPTIMISED && treatment <= RESOURCES ? flags->optimised : NULL;
}

static gboolean add_flag(NvccFlags *flags, const Flag *flag, const char *value, gboolean on_gpu,
                         GError **error)
{
    Treatment treatment = flag->treatment;
    g_autofree char *spelt = spell(flag, value);
    g_autoptr(GString) word = g_string_new(spelt);
    GPtrArray *list = choose_list(flags, treatment, value, on_gpu);
    if (treatment != FOLDER && treatment != NAME && treatment != IGNORE &&
        !check_word(spelt, flag->name[0] == 'D' ? "$`\\\n" : "$`\\\n\"';&|<>()", error))
        return FALSE;
    note_effect(flags, flag, value);
    if (treatment == MACRO || g_str_equal(flag->name, "I"))
        g_ptr_array_add(flags->headers, g_strdup(spelt));
    /* The later ones go the same way, so that they keep their order. */
    if (treatment == FOLDER &&
        (flags->unsafe->len > 0 || strpbrk(value, NVCC_UNSAFE_IN_PATH) != NULL))
        list = flags->unsafe;
    /* To nvcc, a comma separates the items of a list. */
    if (treatment == MACRO)
        g_string_replace(word, ",", "\\,", 0);
    if (list != NULL)
        g_ptr_array_add(list, g_strdup(word->str));
    return TRUE;
}

gboolean nvcc_flags_parse(NvccFlags *flags, const char *const *words, gboolean on_gpu,
                          GError **error)
{
    *flags = (NvccFlags){.passed = g_ptr_array_new_with_free_func(g_free),
                         .optimised = g_ptr_array_new_with_free_func(g_free),
                         .unsafe = g_ptr_array_new_with_free_func(g_free),
                         .headers = g_ptr_array_new_with_free_func(g_free)};
    for (; words != NULL && *words != NULL; words++) {
        const char *value;
        const Flag *flag = find_flag(*words, &value);
        if (flag == NULL)
            return fail(error, ERROR_INPUT, "a program cannot be built with %s", *words);
        if (value == NULL && words[1] == NULL)
            return fail(error, ERROR_INPUT, "%s needs a value", *words);
        if (!add_flag(flags, flag, value != NULL ? value : *++words, on_gpu, error))
            return FALSE;
    }
    g_ptr_array_add(flags->headers, NULL);
    return TRUE;
}

void nvcc_flags_clear(NvccFlags *flags)
{
    g_clear_pointer(&flags->passed, g_ptr_array_unref);
    g_clear_pointer(&flags->program_name, g_free);
    g_clear_pointer(&flags->optimised, g_ptr_array_unref);
    g_clear_pointer(&flags->unsafe, g_ptr_array_unref);
    g_clear_pointer(&flags->headers, g_ptr_array_unref);
}
