/* The flags of nvcc that a whole program may be given, sorted by what we do with them. */
#pragma once

#include <glib.h>

typedef struct {
    GPtrArray *passed;        /* for nvcc, in words */
    GPtrArray *optimised;     /* more of those, for the simulator's optimised device code only */
    GPtrArray *unsafe;        /* -I and -L, if nvcc cannot take one of their paths */
    GPtrArray *headers;       /* -D, -U and -I again, for reading the source; ends with NULL */
    gboolean separate;        /* -rdc=true */
    gboolean per_thread;      /* --default-stream per-thread */
    gboolean all_is_cuda;     /* -x cu */
    gboolean is_quiet;        /* -w; the simulator still needs some of the warnings */
    gboolean shows_resources; /* --resource-usage or -Xptxas -v */
    char *program_name;       /* from -o, without its folder; or NULL */
} NvccFlags;

/* How many words, from the first of `words`, make one such flag; 0 if none starts there. */
guint nvcc_flag_length(const char *const *words);

/* If the flag names a folder, its short name, such as "I"; otherwise NULL. `*value` is the folder,
 * or NULL if the next word holds it. */
const char *nvcc_flag_for_path(const char *word, const char **value);

/* `words` may be NULL. Those that only a GPU has a use for are dropped unless `on_gpu`. */
gboolean nvcc_flags_parse(NvccFlags *flags, const char *const *words, gboolean on_gpu,
                          GError **error);
void nvcc_flags_clear(NvccFlags *flags);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NvccFlags, nvcc_flags_clear)

/* nvcc hands its arguments to a shell, and splits them at commas. */
#define NVCC_UNSAFE_IN_PATH "$`\\\"\n,"
