#include "compile/unit-text.h"

#include <string.h>

static gboolean any_cleaned(const Unit *unit, guint first)
{
    for (guint i = first; i < unit->files->len; i++)
        if (((const UnitFile *)unit->files->pdata[i])->was_cleaned)
            return TRUE;
    return FALSE;
}

gboolean unit_needs_copy(const Unit *unit)
{
    return any_cleaned(unit, 0);
}

/* `open` holds the files that are being pasted, so that a cycle of includes ends. */
static void paste(GString *out, const Unit *unit, const GPtrArray *texts, const UnitFile *file,
                  GPtrArray *open)
{
    guint number = 0;
    g_ptr_array_find(unit->files, file, &number);
    g_autoptr(GRegex) once = g_regex_new("^[ \\t]*#[ \\t]*pragma[ \\t]+once\\b",
                                         G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *text = g_strdup(texts != NULL ? texts->pdata[number] : file->text),
                    *label = unit_file_labelled(file, "");
    g_autoptr(GMatchInfo) match = NULL;
    gboolean is_once = g_regex_match(once, file->text, 0, &match);
    if (is_once) {
        int start, end;
        g_match_info_fetch_pos(match, 0, &start, &end);
        memset(text + start, ' ', (gsize)(end - start));
        g_string_append_printf(out, "#ifndef CUDALEARN_ONCE_%u\n#define CUDALEARN_ONCE_%u\n",
                               number, number);
    }
    g_string_append(out, label);
    g_ptr_array_add(open, (gpointer)file);
    gsize done = 0;
    int line = 1;
    for (guint i = 0; i < file->includes->len; i++) {
        const Include *include = &g_array_index(file->includes, Include, i);
        if (include->file == NULL)
            continue;
        g_string_append_len(out, text + done, (gssize)(include->offset - done));
        for (; done < include->offset + include->length; done++)
            line += text[done] == '\n';
        if (!g_ptr_array_find(open, include->file, NULL))
            paste(out, unit, texts, include->file, open);
        g_string_append_printf(out, "#line %d %s", line, strchr(label, '"'));
    }
    g_ptr_array_remove(open, (gpointer)file);
    g_string_append(out, text + done);
    g_string_append(out, is_once ? "#endif\n" : "");
}

char *unit_text_from(const Unit *unit, const GPtrArray *texts)
{
    GString *out = g_string_new(NULL);
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    paste(out, unit, texts, unit_main(unit), open);
    return g_string_free(out, FALSE);
}

char *unit_text(const Unit *unit)
{
    return any_cleaned(unit, 1) || unit_is_stale(unit)
               ? unit_text_from(unit, NULL)
               : unit_file_labelled(unit_main(unit), unit_main(unit)->text);
}
