/* Describes a region of memory as the learner sees it: its name, shape and element type. Unlike a
 * Region, it stays valid after the run has ended. */
#pragma once

#include "events/event.h"
#include "observe/shape.h"
#include "sim/observer.h"

typedef struct {
    const char *name; /* NULL for memory that the source does not name */
    MemorySpace space;
    Array *array; /* the learner's array or a module variable; otherwise NULL */
    guint32 bytes;
    Shape shape;
    const CType *record; /* the struct that each element is; may be NULL */
    gboolean is_typed;   /* `element` is known */
    ElementType element;
} RegionInfo;

/* `access_size` is used as the element size when the region has no known type. */
const RegionInfo *region_info_new(Arena *arena, const Run *run, const Region *region,
                                  guint32 access_size);

/* Compares the arrays too, because each run has its own RegionInfo for an array. */
static inline gboolean region_infos_match(const RegionInfo *a, const RegionInfo *b)
{
    return a == b || (a->array != NULL && a->array == b->array);
}

/* Names the element at `offset`, as in "tile[3][16]". The offset may be out of bounds. */
const char *region_info_element(Arena *arena, const RegionInfo *region_info, gint64 offset);

/* "a has 100 elements" */
const char *region_info_extent(Arena *arena, const RegionInfo *region_info);

/* Converts subscripts to a byte offset. It takes one subscript for each axis, or one flat index. */
gboolean region_info_find(const RegionInfo *region_info, const gint64 *subscripts, guint count,
                          guint32 *offset, GError **error);

/* The type of the numbers in an access of `size` bytes. A vector access holds several of them. */
ElementType region_info_access_type(const RegionInfo *region_info, const Instruction *instruction,
                                    guint32 size);

/* "atomicAdd" and so on; NULL for any other instruction. */
const char *atomic_name(const Instruction *instruction);
