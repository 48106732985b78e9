/* IEEE binary16, held as its bits. */
#pragma once

#include <glib.h>

double half_to_double(guint16 bits);

/* Rounds to nearest, ties to even. */
guint16 half_from_double(double value);
