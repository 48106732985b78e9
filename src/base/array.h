/* The data that kernels work on: the learner's arrays, and a module's variables.
 *
 * Every array has its own address window, which is a large range of addresses, and lies in the
 * middle of it. So even a pointer that is far out of bounds shows which array it came from. Stored
 * pointers always hold these addresses, and the GPU back end translates them in both directions. */
#pragma once

#include "base/element.h"

enum { ARRAY_MAX_RANK = 6, ARRAY_WINDOW_BITS = 37 };

/* The simulator holds offsets into an array in 32 bits. */
#define ARRAY_MAX_BYTES ((gsize)1 << 31)

/* See base/record.h. */
typedef struct RecordType RecordType;
typedef struct RecordField RecordField;

typedef struct Array {
    char *name;
    char *symbol; /* a module's variable: its name in the PTX; otherwise NULL */
    ElementType type;
    int rank; /* 0 for a single value */
    gsize shape[ARRAY_MAX_RANK];
    gsize count, bytes;
    gsize record_bytes; /* the size of the struct that kernels treat its elements as; 0 if none */
    guint64 address;
    guint8 *data;
    guint8 *defined;     /* a bit for each byte that has been written; NULL when all have */
    GArray *pointers;    /* gsize offsets of the addresses stored in `data`; NULL when none */
    RecordType *record;  /* the structs that the learner declared it to hold; NULL for numbers */
    struct Array *whole; /* the array of structs that it is a copy of one field of; or NULL */
    const RecordField *field; /* that field */
} Array;

/* A zeroed, fully defined array, counted by reference. Fails past ARRAY_MAX_BYTES. */
Array *array_new(const char *name, ElementType type, int rank, const gsize *shape, GError **error);

/* The same, with no address window of its own. It stands for the array at `address`. */
Array *array_new_at(const char *name, ElementType type, int rank, const gsize *shape,
                    guint64 address, GError **error);

/* The same as array_new, with the name, type, shape and structs of `form`. */
Array *array_new_like(const Array *form, GError **error);
Array *array_ref(Array *array);
void array_unref(Array *array);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Array, array_unref)

/* For a program that exchanges arrays with cudalearn: its own then get addresses that cudalearn's
 * never have. Call it before any array is made. */
void array_use_distant_windows(void);

/* A copy with the same name and address. */
Array *array_copy(const Array *array, GError **error);

/* Gives `array` the contents of `from`, which has the same size. */
void array_assign(Array *array, const Array *from);

/* Makes every element undefined. Its bytes then hold a pattern that is NaN as a float. */
void array_poison(Array *array);

/* The same, but its bytes stay as they are. */
void array_undefine_all(Array *array);

/* Whether any byte of the element has been written. */
gboolean array_element_defined(const Array *array, gsize index);

/* Whether the element is undefined and still holds the poison pattern. Use this while code is
 * running that does not update `defined`. */
gboolean array_still_unset(const Array *array, gsize index);
void array_define_all(Array *array);

/* Drops `defined` if every byte has been written. */
void array_settle_defined(Array *array);

/* Call this after code has run that does not update `defined`. An element counts as written if it
 * no longer holds the poison pattern. Elements under 4 bytes could hold it by chance, so they all
 * count as written. */
void array_infer_defined(Array *array);

/* Stores `address` at byte `offset`, and lists that place in `pointers`. */
void array_store_pointer(Array *array, gsize offset, guint64 address);

/* A whole program's arrays are at host addresses, which have room for only a few large windows. So
 * one zone of those addresses is divided into small windows. */
enum { SMALL_WINDOW_BITS = 20, SMALL_ZONE_BITS = 43 };
#define SMALL_ZONE_START ((guint64)4 << SMALL_ZONE_BITS)

static inline guint address_window_bits(guint64 address)
{
    return address >> SMALL_ZONE_BITS == SMALL_ZONE_START >> SMALL_ZONE_BITS ? SMALL_WINDOW_BITS
                                                                             : ARRAY_WINDOW_BITS;
}

/* A number for hashing. Two windows may have the same number. */
static inline guint64 address_window(guint64 address)
{
    return address >> address_window_bits(address);
}

static inline gboolean addresses_share_window(guint64 known, guint64 other)
{
    return (known ^ other) >> address_window_bits(known) == 0;
}

/* Whether `address` lies in the array's window, in bounds or not. */
static inline gboolean array_owns_address(const Array *array, guint64 address)
{
    return addresses_share_window(array->address, address);
}
