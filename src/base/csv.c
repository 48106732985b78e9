/* Numbers as text, a row to a line. Titles and headings above the first number are passed over,
 * as are empty rows and comments. Some of those may be a lost value, and only the count that the
 * caller expects can tell. */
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
    char *heading;          /* the last line passed over above the numbers; may be NULL */
    int heading_line;
    int empty_line;      /* the first with nothing on it since the last heading or row */
    int gap_line;        /* the first such line that a row has followed */
    gsize gaps;          /* rows that come after one */
    int empty_cell_line; /* the first since the heading that is only "" */
    gsize cells;         /* of every row, with the empty ones at its end; 0 if rows differ */
    Place short_row;     /* the first with fewer numbers than another */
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
 * Gives how many there were with those. */
static gsize split_fields(char *line, const char *separators, GPtrArray *fields)
{
    gsize cells = 1;
    g_ptr_array_set_size(fields, 0);
    for (char *at = line; *at != '\0';) {
        char *field = at;
        for (gboolean quoted = FALSE; *at != '\0' && (quoted || !strchr(separators, *at)); at++) {
            if (*at == '"') {
                quoted = !quoted;
                *at = ' ';
            }
        }
        if (*at != '\0') {
            *at++ = '\0';
            cells++;
        }
        if (*g_strstrip(field) != '\0' || separators[0] != ' ')
            g_ptr_array_add(fields, field);
    }
    while (fields->len > 0 && *(char *)fields->pdata[fields->len - 1] == '\0')
        g_ptr_array_set_size(fields, (int)fields->len - 1);
    return separators[0] == ' ' ? fields->len : cells;
}

/* A whole number keeps all its 64 bits. */
static gboolean parse_number(const char *field, Scalar *value)
{
    char text[400], *end;
    gboolean typeset_minus = g_str_has_prefix(field, "\u2212");
    if (*field == '\0' || g_strlcpy(text, field + 2 * typeset_minus, sizeof text) >= sizeof text)
        return FALSE;
    if (typeset_minus)
        text[0] = '-';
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
    const char *digits = field + strspn(field, "+-\u2212"), *comma = strchr(field, ',');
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

static void note_empty_line(Table *table, const char *line)
{
    if (*line == '\0' && table->empty_line == 0 && (table->rows > 0 || table->heading != NULL))
        table->empty_line = table->place.line;
    if (g_str_has_prefix(line, "\"\"") && table->empty_cell_line == 0)
        table->empty_cell_line = table->place.line;
}

static void note_heading(Table *table, char *line)
{
    g_free(table->heading);
    table->heading = line;
    table->heading_line = table->place.line;
    table->empty_line = table->empty_cell_line = 0;
}

static void note_row(Table *table, gsize columns, gsize cells)
{
    if (table->empty_line != 0 && table->gaps++ == 0)
        table->gap_line = table->empty_line;
    table->empty_line = 0;
    if (table->rows > 0 && columns != table->columns && !table->ragged) {
        table->ragged = TRUE;
        if (columns < table->columns)
            table->short_row = table->place;
    }
    if (table->rows == 0)
        table->short_row = table->place;
    table->cells = table->rows == 0 || cells == table->cells ? cells : 0;
    table->columns = columns;
    table->rows++;
}

static gboolean add_row(Table *table, char *line, GPtrArray *fields, GError **error)
{
    note_empty_line(table, line);
    cut_comment(line);
    g_autofree char *whole = table->rows == 0 ? g_strdup(line) : NULL;
    const char *separators =
        table->separators != NULL ? table->separators : choose_separators(line);
    gsize cells = split_fields(line, separators, fields);
    if (fields->len == 0)
        return TRUE;
    if (table->rows == 0 && is_heading(fields, separators)) {
        note_heading(table, g_steal_pointer(&whole));
        return interrupt_check(error);
    }
    table->separators = separators;
    note_row(table, fields->len, cells);
    for (guint i = 0; i < fields->len; i++)
        if (!add_field(table, fields->pdata[i], i + 1, error))
            return FALSE;
    return interrupt_check(error);
}

/* Above one column, `about 1.5` or `1.5kg`, but not `x1`. Above several, as many fields, of which
 * one has a digit before any letter. */
static gboolean heading_may_be_row(const Table *table)
{
    g_autofree char *text = g_utf8_make_valid(table->heading, -1);
    if (table->columns == 1)
        return g_regex_match_simple("(?<![\\p{L}\\p{Nd}_^])\\p{Nd}", text, 0, 0);
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    split_fields(text, table->separators, fields);
    for (guint i = 0; fields->len == table->columns && i < fields->len; i++)
        if (g_regex_match_simple("^[^\\p{L}\\p{Nd}]*+\\p{Nd}", fields->pdata[i], 0, 0))
            return TRUE;
    return FALSE;
}

static gboolean check_nothing_lost(const Table *table, GError **error)
{
    const char *file = table->place.file;
    if (table->heading != NULL && heading_may_be_row(table))
        return fail_at(error, ERROR_INPUT, (Place){file, table->heading_line},
                       "`%.40s` could be a heading or a spoilt number; mend it, or start a heading "
                       "with #",
                       g_strstrip(table->heading));
    gboolean double_spaced = table->rows > 2 && table->gaps + 1 >= table->rows;
    int empty =
        table->empty_cell_line != 0 || double_spaced ? table->empty_cell_line : table->gap_line;
    if (table->columns == 1 && !table->ragged && empty != 0)
        return fail_at(error, ERROR_INPUT, (Place){file, empty},
                       "this line is empty, and in a single column that could be a missing value; "
                       "fill it in or delete it");
    return !table->ragged || table->cells == 0 ||
           fail_at(error, ERROR_INPUT, table->short_row, "the last column is empty");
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

Array *csv_load(const char *path, const char *name, ElementType type, gsize expected,
                GError **error)
{
    g_autofree char *text = textfile_read(path, LARGEST_FILE, error);
    g_autoptr(GByteArray) elements = g_byte_array_new();
    Table table = {.place.file = g_intern_string(path), .type = type, .elements = elements};
    gboolean read = text != NULL && read_rows(&table, text, error);
    gsize count = elements->len / element_size(type), shape[] = {table.rows, table.columns};
    read = read && (count == expected || check_nothing_lost(&table, error));
    g_free(table.heading);
    if (!read)
        return NULL;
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
