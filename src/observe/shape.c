/* NVRTC's debug information leaves out __shared__ variables, and PTX gives only their bytes, so
 * their shapes are read from the source. A reading counts only if it accounts for those bytes. */
#include "observe/shape.h"

#include <string.h>

enum { MAX_NESTING = 16 };

typedef struct {
    const char *source, *at;
    int depth;
} Reader;

/* These give 0 for what they cannot work out, which no side of an array is. */
static guint32 read_sum(Reader *reader);

static char *find_in_source(const char *source, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return regex != NULL && g_regex_match(regex, source, 0, &match) ? g_match_info_fetch(match, 1)
                                                                    : NULL;
}

static gboolean take(Reader *reader, char mark)
{
    reader->at += strspn(reader->at, " \t");
    if (*reader->at != mark)
        return FALSE;
    reader->at++;
    return TRUE;
}

/* A macro, or a constant that is initialised in the source. */
static guint32 read_name(Reader *reader, gsize length)
{
    g_autofree char *pattern = g_strdup_printf(
        "(?:#\\s*define\\s+%1$.*2$s\\s|\\bconst(?:expr)?\\b[^;(){}]*?\\b%1$.*2$s\\s*=)([^\\n;,]*)",
        reader->at, (int)length);
    reader->at += length;
    g_autofree char *definition = find_in_source(reader->source, pattern);
    return definition != NULL ? read_sum(&(Reader){reader->source, definition, reader->depth + 1})
                              : 0;
}

static guint32 read_factor(Reader *reader)
{
    if (reader->depth > MAX_NESTING)
        return 0;
    if (take(reader, '(')) {
        reader->depth++;
        guint32 value = read_sum(reader);
        reader->depth--;
        return take(reader, ')') ? value : 0;
    }
    gsize length = strspn(reader->at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
    if (length == 0 || !g_ascii_isdigit(*reader->at))
        return length > 0 ? read_name(reader, length) : 0;
    guint32 number = (guint32)g_ascii_strtoull(reader->at, NULL, 0);
    reader->at += length;
    return number;
}

static guint32 read_product(Reader *reader)
{
    guint32 value = read_factor(reader);
    for (gboolean times; value != 0 && ((times = take(reader, '*')) || take(reader, '/'));) {
        guint32 factor = read_factor(reader);
        value = times || factor == 0 ? value * factor : value / factor;
    }
    return value;
}

static guint32 read_sum(Reader *reader)
{
    guint32 value = read_product(reader);
    for (gboolean plus; value != 0 && ((plus = take(reader, '+')) || take(reader, '-'));) {
        guint32 term = read_product(reader);
        value = term == 0 ? 0 : plus ? value + term : value - term;
    }
    return value;
}

/* From "[TILE][TILE + 1]". One side that cannot be read follows from the others. */
static gboolean read_sides(const char *source, const char *bounds, const Variable *variable,
                           gsize bytes, Shape *shape)
{
    gsize known = 1;
    int n_unknown = 0, unknown = 0;
    Reader reader = {source, bounds, 0};
    for (shape->rank = 0; take(&reader, '['); reader.at = strchr(reader.at, ']') + 1) {
        if (shape->rank == ARRAY_MAX_RANK)
            return FALSE;
        Reader side = reader;
        guint32 length = read_sum(&side);
        if (length == 0 || length > bytes || !take(&side, ']')) {
            unknown = shape->rank;
            n_unknown++;
            length = 1;
        }
        known *= shape->sides[shape->rank++] = length;
    }
    if (n_unknown == 0 && !variable->is_dynamic)
        shape->element_bytes = bytes / known;
    else
        known *= shape->sides[unknown] = bytes / shape->element_bytes / known;
    return n_unknown <= 1 && shape->element_bytes > 0 && known * shape->element_bytes == bytes &&
           (variable->is_dynamic || shape->element_bytes <= 4 * (gsize)variable->alignment);
}

static gboolean shape_from_source(const Run *run, const Region *region, Shape *shape)
{
    const Place *kernel = &run->program->place;
    g_autofree char *source = source_text(kernel->file);
    if (source == NULL)
        return FALSE;
    g_autofree char *name = g_regex_escape_string(region->name, -1);
    g_autofree char *pattern = g_strdup_printf("__shared__[^;(){}]*?(?:__align__\\(\\w+\\)[^;(){}]*"
                                               "?)?\\b%s\\s*((?:\\[[^\\]]*\\]\\s*)*)[,;]",
                                               name);

    /* Another kernel of the file may use the same name. */
    const char *start = source;
    for (int line = 1; line < kernel->line && strchr(start, '\n') != NULL; line++)
        start = strchr(start, '\n') + 1;
    g_autofree char *bounds = find_in_source(start, pattern);
    if (bounds == NULL)
        bounds = find_in_source(source, pattern);
    return bounds != NULL && read_sides(source, bounds, region->variable, region->bytes, shape);
}

static Shape shape_of_type(const CType *type)
{
    Shape shape = {0};
    for (; type->kind == CTYPE_ARRAY && shape.rank < ARRAY_MAX_RANK; type = type->target)
        shape.sides[shape.rank++] = type->length;
    shape.element_bytes = type->size;
    return shape;
}

static gboolean is_usable(const Shape *shape)
{
    for (int axis = 1; axis < shape->rank; axis++)
        if (shape->sides[axis] == 0)
            return FALSE;
    return shape->element_bytes > 0;
}

Shape region_shape(const Run *run, const Region *region, guint32 access_size)
{
    const Shape row = {access_size, 1, {region->bytes / access_size}};
    const Array *array = region->array;
    Shape shape = row;
    if (array != NULL && array->record_bytes != 0) {
        shape = (Shape){array->record_bytes, 1, {array->bytes / array->record_bytes}};
    } else if (array != NULL && !region->is_heap && array != run->launch->parameters) {
        shape = (Shape){element_size(array->type), array->rank, {0}};
        memcpy(shape.sides, array->shape, sizeof shape.sides);
    } else if (region->variable != NULL && region->variable->type != NULL) {
        shape = shape_of_type(region->variable->type);
    } else if (region->space == SPACE_SHARED && !shape_from_source(run, region, &shape)) {
        shape = row;
    }
    return is_usable(&shape) ? shape : row;
}
