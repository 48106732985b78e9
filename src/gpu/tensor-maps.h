#pragma once

#include <glib.h>

/* Replaces each of our tensor maps among a kernel's argument bytes by the driver's. `pointers` has
 * the offsets that hold addresses, which must be the GPU's already. */
gboolean encode_tensor_maps(guint8 *parameters, gsize bytes, GVariant *pointers, GError **error);
