/* Numbers as text, a row to a line. Titles and headings above the first number are passed over,
 * as are empty rows and comments. */
#include <errno.h>
#include <string.h>

#include "base/convert.h"
#include "base/datafile.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/textfile.h"

#define LARGEST_FILE ((gsize)256 << 20)

typedef struct {
    Place place;
    ElementType type;
    GByteArray *elements;
    const char *separators; /* those of the first row of numbers; NULL until then */
    gsize rows, columns;
    gboolean ragged;
    gboolean decimal_comma; /* some number can only be read with one */
    Place doubt;            /* of the first number such as 1,234 */
} Table;

/* A comma that is not between quotes. */
static gboolean has_bare_comma(const char *line)
{
    gboolean quoted = FALSE;
    for (; *line != '\0' && (quoted || *line != ','); line++)
        quoted ^= *line == '"';
    return *line == ',';
}

static const char *choose_separators(const char *line)
{
    gboolean commas = has_bare_comma(line);
    return strchr(line, ';') != NULL   ? ";"
           : strchr(line, '|') != NULL ? "|"
           : strchr(line, '\t') != NULL && strstr(line, ",\t") == NULL &&
                   (commas || strchr(line, ' ') == NULL)
               ? "\t"
           : commas ? ","
                    : " \t";
}

/* Cuts `line` into fields without their quotes and spaces, leaving out the empty ones at its end.
 */
static void split_fields(char *line, const char *separators, GPtrArray *fields)
{
    g_ptr_array_set_size(fields, 0);
    for (char *at = line; *at != '\0';) {
        char *field = at;
        for (gboolean quoted = FALSE; *at != '\0' && (quoted || !strchr(separators, *at)); at++) {
            if (*at == '"') {
                quoted = !quoted;
                *at = ' ';
            }
        }
        if (*at != '\0')
            *at++ = '\0';
        if (*g_strstrip(field) != '\0' || separators[0] != ' ')
            g_ptr_array_add(fields, field);
    }
    while (fields->len > 0 && *(char *)fields->pdata[fields->len - 1] == '\0')
        g_ptr_array_set_size(fields, (int)fields->len - 1);
}

/* A whole number keeps all its 64 bits. */
static gboolean parse_number(const char *field, Scalar *value)
{
    char text[400], *end;
    if (*field == '\0' || g_strlcpy(text, field, sizeof text) >= sizeof text)
        return FALSE;
    g_strdelimit(text, ",", '.');
    errno = 0;
    *value = text[0] == '-' ? (Scalar){ELEMENT_LLONG, (guint64)g_ascii_strtoll(text, &end, 10)}
                            : (Scalar){ELEMENT_ULLONG, g_ascii_strtoull(text, &end, 10)};
    if (*end == '\0' && errno == 0 && value->bytes != 0)
        return TRUE;
    double real = g_ascii_strtod(text, &end);
    *value = scalar_from(ELEMENT_DOUBLE, &real);
    return *end == '\0';
}

/* What spreadsheets and scripts write for a value that they lack. */
static gboolean is_placeholder(const char *field)
{
    return g_regex_match_simple("^(n/?a|null|none|[-?.]|#n/a|#[a-z/0]+[!?])$", field,
                                G_REGEX_CASELESS, 0);
}

/* A `#` starts a comment, unless it starts a spreadsheet's error, such as #DIV/0!. */
static void cut_comment(char *line)
{
    char *mark = strchr(line, '#');
    g_autofree char *word = mark != NULL ? g_strndup(mark, strcspn(mark, ",;|\" \t")) : NULL;
    if (word != NULL && !is_placeholder(word))
        *mark = '\0';
}

/* A heading has no number in it. A title may, but it does not start with one. */
static gboolean is_heading(const GPtrArray *fields, const char *separators)
{
    Scalar value;
    for (guint i = 0; i < fields->len; i++) {
        if (parse_number(fields->pdata[i], &value) ||
            (fields->len == 1 && is_placeholder(fields->pdata[i])))
            return FALSE;
        if (separators[0] == ' ')
            break;
    }
    return TRUE;
}

static void note_comma(Table *table, const char *field)
{
    const char *digits = field + strspn(field, "+-"), *comma = strchr(field, ',');
    if (comma == NULL)
        return;
    if (digits[0] == '0' || comma - digits > 3 || strlen(comma) != 4)
        table->decimal_comma = TRUE;
    else if (table->doubt.line == 0)
        table->doubt = table->place;
}

static gboolean add_field(Table *table, const char *field, guint column, GError **error)
{
    Scalar value;
    if (*field == '\0')
        return fail_at(error, ERROR_INPUT, table->place, "column %u is empty", column);
    if (!parse_number(field, &value))
        return fail_at(error, ERROR_INPUT, table->place,
                       "`%.40s` in column %u is not a plain number", field, column);
    note_comma(table, field);
    Scalar kept = scalar_convert(value, table->type);
    if (!element_is_floating(table->type) && scalar_to_double(kept) != scalar_to_double(value))
        return fail_at(error, ERROR_INPUT, table->place,
                       "%.40s in column %u does not fit an element of type %s", field, column,
                       element_name(table->type));
    g_byte_array_append(table->elements, (const guint8 *)&kept.bytes,
                        (guint)element_size(table->type));
    return TRUE;
}

static gboolean add_row(Table *table, char *line, GPtrArray *fields, GError **error)
{
    cut_comment(line);
    const char *separators =
        table->separators != NULL ? table->separators : choose_separators(line);
    split_fields(line, separators, fields);
    if (fields->len == 0 || (table->rows == 0 && is_heading(fields, separators)))
        return TRUE;
    table->separators = separators;
    table->ragged |= table->rows++ > 0 && fields->len != table->columns;
    table->columns = fields->len;
    for (guint i = 0; i < fields->len; i++)
        if (!add_field(table, fields->pdata[i], i + 1, error))
            return FALSE;
    return interrupt_check(error);
}

static gboolean read_rows(Table *table, char *text, GError **error)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    while (text != NULL) {
        table->place.line++;
        if (!add_row(table, strsep(&text, "\n"), fields, error))
            return FALSE;
    }
    if (table->doubt.line > 0 && !table->decimal_comma)
        return fail_at(error, ERROR_INPUT, table->doubt,
                       "a comma here could mark a fraction or thousands; save the numbers with a "
                       "decimal point and no other mark");
    return table->rows > 0 || fail(error, ERROR_INPUT, "%s holds no numbers", table->place.file);
}

Array *csv_load(const char *path, const char *name, ElementType type, GError **error)
{
    g_autofree char *text = textfile_read(path, LARGEST_FILE, error);
    g_autoptr(GByteArray) elements = g_byte_array_new();
    Table table = {.place.file = g_intern_string(path), .type = type, .elements = elements};
    if (text == NULL || !read_rows(&table, text, error))
        return NULL;
    gsize count = elements->len / element_size(type), shape[] = {table.rows, table.columns};
    gboolean flat = table.ragged || table.rows == 1 || table.columns == 1;
    Array *array = array_new(name, type, flat ? 1 : 2, flat ? &count : shape, error);
    if (array != NULL)
        memcpy(array->data, elements->data, array->bytes);
    return array;
}

gboolean csv_write(FILE *file, const Array *array, char separator, GError **error)
{
    gsize columns = array->rank > 1 ? array->shape[array->rank - 1] : 1;
    for (gsize i = 0; i < array->count; i++) {
        g_autofree char *text = scalar_format(array_get(array, i), 0);
        fputs(text, file);
        fputc((i + 1) % columns == 0 ? '\n' : separator, file);
        if (!interrupt_check(error))
            return FALSE;
    }
    return TRUE;
}
