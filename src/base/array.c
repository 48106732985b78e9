#include "base/array.h"

#include <stdatomic.h>
#include <string.h>

#include "base/error.h"
#include "base/pages.h"
#include "base/record.h"

/* The windows below this one cover the host's addresses. */
enum { FIRST_WINDOW = 1 << (48 - ARRAY_WINDOW_BITS) };

/* A NaN as a float, and twice over as a double. Its upper half is a NaN in 16 bits. */
#define POISON 0xfff5deadu

/* In words. A loop of a fixed length is one that every compiler vectorises. */
enum { RUN = 1024 };

static atomic_uint_fast64_t next_window = FIRST_WINDOW;

void array_use_distant_windows(void)
{
    enum { DISTANT_WINDOW = 1 << 24 };
    next_window = DISTANT_WINDOW;
}

static guint64 next_address(void)
{
    guint64 window = atomic_fetch_add(&next_window, 1);
    return (2 * window + 1) << (ARRAY_WINDOW_BITS - 1);
}

/* Whole words, and one to spare, so that a reader may fetch 64 bits from any byte. */
static gsize defined_bytes(const Array *array)
{
    return (array->bytes / 64 + 2) * 8;
}

static void array_clear(gpointer pointer)
{
    Array *array = pointer;
    g_free(array->name);
    g_free(array->symbol);
    pages_free(array->data, array->bytes);
    g_free(array->defined);
    g_clear_pointer(&array->pointers, g_array_unref);
    g_clear_pointer(&array->record, record_unref);
    g_clear_pointer(&array->whole, array_unref);
}

Array *array_new_at(const char *name, ElementType type, int rank, const gsize *shape,
                    guint64 address, GError **error)
{
    g_autoptr(Array) array = g_atomic_rc_box_new0(Array);
    *array =
        (Array){.name = g_strdup(name), .type = type, .rank = rank, .count = 1, .address = address};
    for (int axis = 0; axis < rank; axis++) {
        array->shape[axis] = shape[axis];
        if (!g_size_checked_mul(&array->count, array->count, shape[axis]) ||
            array->count > ARRAY_MAX_BYTES / element_size(type)) {
            fail(error, ERROR_INPUT, "%s is too large: an array may take at most %zu GiB", name,
                 ARRAY_MAX_BYTES >> 30);
            return NULL;
        }
    }
    array->bytes = array->count * element_size(type);
    array->data = pages_new(array->bytes);
    if (array->data == NULL) {
        fail(error, ERROR_UNSUPPORTED, "there is not enough memory for %s", name);
        return NULL;
    }
    return g_steal_pointer(&array);
}

Array *array_new(const char *name, ElementType type, int rank, const gsize *shape, GError **error)
{
    return array_new_at(name, type, rank, shape, next_address(), error);
}

static Array *allocate_like(const Array *form, guint64 address, GError **error)
{
    Array *array = array_new_at(form->name, form->type, form->rank, form->shape, address, error);
    if (array != NULL)
        array_take_structure(array, form);
    return array;
}

Array *array_new_like(const Array *form, GError **error)
{
    return allocate_like(form, next_address(), error);
}

Array *array_ref(Array *array)
{
    return g_atomic_rc_box_acquire(array);
}

void array_unref(Array *array)
{
    g_atomic_rc_box_release_full(array, array_clear);
}

Array *array_copy(const Array *array, GError **error)
{
    Array *copy = allocate_like(array, array->address, error);
    if (copy == NULL)
        return NULL;
    copy->symbol = g_strdup(array->symbol);
    array_assign(copy, array);
    return copy;
}

void array_assign(Array *array, const Array *from)
{
    memcpy(array->data, from->data, array->bytes);
    g_free(array->defined);
    array->defined = g_memdup2(from->defined, defined_bytes(from));
    g_clear_pointer(&array->pointers, g_array_unref);
    if (from->pointers != NULL)
        array->pointers = g_array_copy(from->pointers);
}

static guint32 poison_word(ElementType type)
{
    return element_is_fp8(type)     ? G_MAXUINT32
           : element_size(type) < 4 ? (POISON >> 16) * 0x10001
                                    : POISON;
}

void array_poison(Array *array)
{
    guint32 pattern = poison_word(array->type);
    guint32 run[RUN];
    for (int k = 0; k < RUN; k++)
        run[k] = pattern;
    for (gsize done = 0; done < array->bytes; done += sizeof run)
        memcpy(array->data + done, run, MIN(sizeof run, array->bytes - done));
    array_undefine_all(array);
}

void array_undefine_all(Array *array)
{
    g_free(array->defined);
    array->defined = g_malloc0(defined_bytes(array));
}

static guint8 element_bits(const Array *array, gsize index)
{
    gsize size = element_size(array->type);
    return (guint8)(((1u << size) - 1) << (index * size % 8));
}

gboolean array_element_defined(const Array *array, gsize index)
{
    return array->defined == NULL ||
           (array->defined[index * element_size(array->type) / 8] & element_bits(array, index));
}

gboolean array_still_unset(const Array *array, gsize index)
{
    gsize size = element_size(array->type);
    guint32 pattern = poison_word(array->type);
    gsize skip = size == 1 ? index % 2 : 0;
    return !array_element_defined(array, index) &&
           memcmp(array->data + index * size, (const guint8 *)&pattern + skip, MIN(size, 4)) == 0;
}

void array_define_all(Array *array)
{
    g_clear_pointer(&array->defined, g_free);
}

void array_settle_defined(Array *array)
{
    if (array->defined == NULL)
        return;
    const guint8 *bits = array->defined;
    gsize whole = array->bytes / 8;
    if ((bits[whole] | (guint8)(0xff << array->bytes % 8)) == 0xff &&
        (whole == 0 || (bits[0] == 0xff && memcmp(bits, bits + 1, whole - 1) == 0)))
        array_define_all(array);
}

static gsize count_poison(const guint32 *words, gsize count)
{
    guint32 found = 0;
    if (count == RUN)
        for (int k = 0; k < RUN; k++)
            found += words[k] == POISON;
    else
        for (gsize k = 0; k < count; k++)
            found += words[k] == POISON;
    return found;
}

void array_infer_defined(Array *array)
{
    if (array->defined == NULL)
        return;
    const guint32 *words = (const guint32 *)array->data;
    gsize size = element_size(array->type), untouched = 0;
    for (gsize first = 0; size >= 4 && first < array->bytes / 4; first += RUN) {
        gsize count = MIN(RUN, array->bytes / 4 - first),
              found = count_poison(words + first, count);
        untouched += found;
        if (found == 0 && count == RUN)
            memset(array->defined + first / 2, 0xff, RUN / 2);
        else if (found < count)
            for (gsize i = first * 4 / size; i < (first + count) * 4 / size; i++)
                if (words[i * size / 4] != POISON || words[(i + 1) * size / 4 - 1] != POISON)
                    array->defined[i * size / 8] |= element_bits(array, i);
    }
    if (untouched == 0)
        array_define_all(array);
}

void array_store_pointer(Array *array, gsize offset, guint64 address)
{
    memcpy(array->data + offset, &address, sizeof address);
    if (array->pointers == NULL)
        array->pointers = g_array_new(FALSE, FALSE, sizeof(gsize));
    for (guint i = 0; i < array->pointers->len; i++)
        if (g_array_index(array->pointers, gsize, i) == offset)
            return;
    g_array_append_val(array->pointers, offset);
}
