/* The addresses that a module's variables hold, which the GPU back end has to translate. */
#pragma once

#include "device/device.h"

/* Lists in each variable's `pointers` every place where its type has one, since a kernel may store
 * an address there. */
void pointers_list_in_variables(DeviceModule *module);

/* Whether a variable points at memory that only the GPU has, such as its heap. */
gboolean pointers_lead_into_gpu(DeviceModule *module);
