/* The ordinary memory of the program's host code. */
#pragma once

#include "runtime/site.h"

/* Finds the variable, or the block from malloc or new, that holds `address`. A block has a place
 * and no name; a variable has a name and no place. */
gboolean host_buffer_find(guint64 address, HostBuffer *buffer);
