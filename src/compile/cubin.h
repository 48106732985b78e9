/* Reads a kernel's registers, shared memory and other resources from its CUBIN. */
#pragma once

#include "events/event.h"

/* `architecture` is the CUBIN's: 90 for sm_90. Failure is ERROR_UNSUPPORTED. */
gboolean cubin_resources(GBytes *cubin, int architecture, const char *symbol, Resources *resources,
                         GError **error);

/* `architecture` is the CUBIN's. */
MachineCode cubin_machine_code(GBytes *cubin, int architecture, const char *symbol);
