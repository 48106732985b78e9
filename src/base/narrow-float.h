/* The floating-point types of under 32 bits (see element_is_narrow), held as their bits. */
#pragma once

#include "base/element.h"

double narrow_to_double(ElementType type, guint bits);

/* Rounds as the constructors in CUDA's headers do: to nearest, with ties to even. A value that is
 * too large becomes an infinity in 16 bits, and the largest finite value in 8 bits. */
guint narrow_from_double(ElementType type, double value);

/* Whether `value` is finite, and rounds to something above the type's largest finite value. */
gboolean narrow_overflows(ElementType type, double value);
