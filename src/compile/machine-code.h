/* Reads from a kernel's machine code (SASS) what its PTX cannot tell. */
#pragma once

#include "events/estimate.h"

/* `architecture` is the code's: 90 for sm_90. */
MachineCode machine_code_study(const guint8 *text, gsize length, int architecture);
