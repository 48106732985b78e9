#include "author/named-files.h"

#include <string.h>

#include "author/files.h"
#include "base/paths.h"
#include "formats/textfile.h"

#define LARGEST_SCANNED ((gsize)16 << 20)

/* Strings are skipped, because a path may hold two slashes. */
#define COMMENT "\"(?:\\\\.|[^\"\\\\\\n])*+\"(*SKIP)(*F)|//[^\\n]*|/\\*(?s:.*?)\\*/"

typedef enum {
    ROLE_USED = 1,      /* by code or a link that students get */
    ROLE_MENTIONED = 2, /* in prose or a comment that they get */
    ROLE_SECRET = 4,    /* named in any way by what they do not get */
} Role;

typedef struct {
    char *path; /* absolute */
    const char *in_course, *name;
    guint roles;
    guint scanned; /* the roles in which its text has been read for the present lesson */
} CourseFile;

struct NamedFiles {
    char *top;
    GPtrArray *all;      /* CourseFile */
    GHashTable *by_name; /* the last part of a path -> a GPtrArray of CourseFile */
};

/* Where a text stands. */
typedef struct {
    NamedFiles *files;
    const Lesson *lesson;
    const char *folder;
} Origin;

static void course_file_free(gpointer file)
{
    g_free(((CourseFile *)file)->path);
    g_free(file);
}

static void add_course_file(NamedFiles *files, const char *part, const char *inner)
{
    CourseFile *file = g_new0(CourseFile, 1);
    file->path = g_build_filename(files->top, part, inner, NULL);
    file->in_course = file->path + strlen(file->path) - strlen(inner) - 1 - strlen(part);
    file->name = strrchr(file->path, '/') + 1;
    g_ptr_array_add(files->all, file);
    if (!g_hash_table_contains(files->by_name, file->name))
        g_hash_table_insert(files->by_name, (gpointer)file->name, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(files->by_name, file->name), file);
}

NamedFiles *named_files_new(const char *top)
{
    static const char *const parts[] = {"lessons", "kernels", "data"};
    NamedFiles *files = g_new(NamedFiles, 1);
    *files = (NamedFiles){
        g_canonicalize_filename(top, NULL), g_ptr_array_new_with_free_func(course_file_free),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref)};
    for (gsize p = 0; p < G_N_ELEMENTS(parts); p++) {
        g_autofree char *folder = g_build_filename(top, parts[p], NULL);
        g_autoptr(GPtrArray) inner = files_below(folder);
        /* A page may have notes of its own, so none is copied as it is. */
        for (guint i = 0; i < inner->len; i++)
            if (!path_has_ending(inner->pdata[i], ".md"))
                add_course_file(files, parts[p], inner->pdata[i]);
    }
    return files;
}

void named_files_free(NamedFiles *files)
{
    g_hash_table_unref(files->by_name);
    g_ptr_array_unref(files->all);
    g_free(files->top);
    g_free(files);
}

static gboolean matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static gboolean is_solution(const CourseFile *file)
{
    return matches("/solution\\.cu$|^kernels/[^/]+/(solution|alternatives)/", file->in_course);
}

static void scan_code(Origin origin, const char *code, Role role);

static void mark(Origin origin, CourseFile *file, Role role)
{
    file->roles |= role;
    if ((file->scanned & role) != 0)
        return;
    file->scanned |= role;
    if ((role != ROLE_SECRET && is_solution(file)) ||
        !matches("\\.(cu[hl]?|c[cp]*|cxx|h[hp]*|hxx|in[cl])$", file->name))
        return;
    g_autofree char *text = textfile_read(file->path, LARGEST_SCANNED, NULL);
    g_autofree char *folder = g_path_get_dirname(file->path);
    origin.folder = folder;
    if (text != NULL)
        scan_code(origin, text, role);
}

/* The file that `path` leads to from the first folder that has one: the text's own, and then those
 * that statements and compilers look in. */
static CourseFile *resolve(Origin origin, const GPtrArray *candidates, const char *path)
{
    g_autofree char *headers = g_build_filename(origin.lesson->kernels, "include", NULL);
    const char *bases[] = {origin.folder, origin.lesson->folder, origin.lesson->kernels, headers,
                           origin.files->top};
    for (gsize b = 0; b < G_N_ELEMENTS(bases); b++) {
        g_autofree char *base = g_canonicalize_filename(bases[b], NULL);
        g_autofree char *whole = g_canonicalize_filename(path, base);
        for (guint i = 0; i < candidates->len; i++)
            if (g_str_equal(((CourseFile *)candidates->pdata[i])->path, whole))
                return candidates->pdata[i];
    }
    return NULL;
}

/* A path that leads nowhere may be the end of one: a header in a -I folder, or a bare name in
 * prose. That counts for students only if it fits just one file, which is no answer. */
static void note_path(Origin origin, const char *path, Role role)
{
    const char *slash = strrchr(path, '/');
    const GPtrArray *candidates =
        g_hash_table_lookup(origin.files->by_name, slash != NULL ? slash + 1 : path);
    if (candidates == NULL)
        return;
    CourseFile *found = resolve(origin, candidates, path);
    if (found != NULL) {
        mark(origin, found, role);
        return;
    }
    g_autofree char *ending = g_strconcat("/", path, NULL);
    guint fits = 0;
    for (guint i = 0; i < candidates->len; i++) {
        if (!g_str_has_suffix(((CourseFile *)candidates->pdata[i])->path, ending))
            continue;
        found = candidates->pdata[i];
        fits++;
        if (role == ROLE_SECRET)
            mark(origin, found, role);
    }
    if (fits == 1 && role != ROLE_SECRET && !path_has_ending(path, ".cu"))
        mark(origin, found, matches("\\.(cuh|h[hp]*|hxx)$", path) ? role : ROLE_MENTIONED);
}

/* A path is all that stands between quotes, or a word with a dot or a slash in it. */
static void scan_words(Origin origin, const char *text, Role role)
{
    static const char *const patterns[] = {"\"([^\"\\n]++)\"",
                                           "(?<![\\w./+\\x80-\\xff-])((?=[\\w+\\x80-\\xff-]*+[./])"
                                           "[\\w./+\\x80-\\xff-]*[\\w\\x80-\\xff])"};
    for (gsize p = 0; p < G_N_ELEMENTS(patterns); p++) {
        /* Words are looked for outside quotes, or "a b.txt" would name b.txt too. */
        g_autofree char *pattern =
            g_strconcat(p > 0 ? "\"[^\"\\n]++\"(*SKIP)(*F)|" : "", patterns[p], NULL);
        g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            g_autofree char *path = g_match_info_fetch(match, 1);
            note_path(origin, path, role);
        }
    }
}

static Role in_prose(Role role)
{
    return role == ROLE_USED ? ROLE_MENTIONED : role;
}

static void scan_code(Origin origin, const char *code, Role role)
{
    g_autoptr(GRegex) comment = g_regex_new(COMMENT, G_REGEX_RAW, 0, NULL);
    g_autofree char *bare = g_regex_replace_literal(comment, code, -1, 0, " ", 0, NULL);
    scan_words(origin, code, in_prose(role));
    if (bare != NULL && role == ROLE_USED)
        scan_words(origin, bare, role);
}

static void scan_markdown(Origin origin, cmark_node *parent, Role role)
{
    FOR_CHILDREN (node, parent) {
        const char *info = cmark_node_get_fence_info(node), *url = cmark_node_get_url(node);
        const char *text = cmark_node_get_literal(node);
        g_autofree char *target = url != NULL ? g_uri_unescape_string(url, NULL) : NULL;
        if (target != NULL)
            note_path(origin, target, role);
        if (info != NULL && matches("^\\s*(cuda|cudalearn|exercise|cases)\\b", info)) {
            /* Only `verify` reads the file that an excerpt is from. */
            if (role == ROLE_SECRET)
                scan_words(origin, info, role);
            scan_code(origin, text, role);
        } else if (text != NULL) {
            scan_words(origin, text, in_prose(role));
        }
        scan_markdown(origin, node, role);
    }
}

static void add_part(NamedFiles *files, const Lesson *lesson, const char *markdown, Role role,
                     const char *own_files)
{
    Origin origin = {files, lesson, lesson->folder};
    for (guint i = 0; i < files->all->len; i++)
        ((CourseFile *)files->all->pdata[i])->scanned = 0;
    g_autofree char *kernels = g_strdup_printf("kernels/%s/", lesson->id);
    for (guint i = 0; i < files->all->len; i++) {
        CourseFile *file = files->all->pdata[i];
        if (g_str_has_prefix(file->in_course, kernels) &&
            matches(own_files, file->in_course + strlen(kernels)))
            mark(origin, file, role);
    }
    cmark_node *root = markdown_parse(markdown);
    cmark_consolidate_text_nodes(root);
    scan_markdown(origin, root, role);
    cmark_node_free(root);
}

void named_files_add_public(NamedFiles *files, const Lesson *lesson, const char *markdown)
{
    add_part(files, lesson, markdown, ROLE_USED,
             "^(starter\\.cu|starter/[^/]+\\.cu|reference\\.c)$");
}

void named_files_add_secret(NamedFiles *files, const Lesson *lesson, const char *markdown)
{
    add_part(files, lesson, markdown, ROLE_SECRET,
             "^(solution\\.cu$|solution/|mistakes/|alternatives/)");
}

gboolean named_files_copy(const NamedFiles *files, gboolean with_secrets, const char *folder,
                          GError **error)
{
    for (guint i = 0; i < files->all->len; i++) {
        const CourseFile *file = files->all->pdata[i];
        gboolean is_public =
            !is_solution(file) && ((file->roles & ROLE_USED) != 0 || file->roles == ROLE_MENTIONED);
        g_autofree char *copy = g_build_filename(folder, file->in_course, NULL);
        if ((with_secrets ? file->roles != 0 : is_public) && !files_copy(file->path, copy, error))
            return FALSE;
    }
    return TRUE;
}

const char *named_files_withheld(const NamedFiles *files)
{
    for (guint i = 0; i < files->all->len; i++) {
        const CourseFile *file = files->all->pdata[i];
        if (is_solution(file) && (file->roles & ROLE_USED) != 0)
            return file->in_course;
    }
    return NULL;
}
