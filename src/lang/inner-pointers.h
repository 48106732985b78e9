/* Names that point inside an array, as a kernel's parameter `a + 16` does.
 *
 * Such a Variable has the whole array, and its `number` holds the offset in bytes and the type that
 * it points to. Its values are a copy of the array from there to the end, whose address is that of
 * its first element. */
#pragma once

#include "lang/scope.h"

/* It has a new reference to `array`. `type` is ignored for structs. */
Variable inner_pointer_new(Array *array, gint64 offset, ElementType type);

/* In bytes. It is 0 for any other variable, and for NULL. */
gint64 inner_pointer_offset(const Variable *variable);

/* A reference to the array of any array variable, or the copy for one that points inside. */
Array *variable_values(const Variable *variable, Place place, GError **error);

/* If `values` is such a copy, or a field of one: the array that it came from, and the bytes before
 * it there. Otherwise NULL. */
Array *find_outer_array(const Scope *scope, const Array *values, gsize *offset);

/* Copies `bytes` bytes, and whether each has been written. */
void copy_array_bytes(Array *to, gsize to_offset, const Array *from, gsize offset, gsize bytes);
