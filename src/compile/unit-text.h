/* A unit's text for a compiler that reads headers from the disk, as nvcc and cc do. */
#pragma once

#include "compile/unit.h"

/* Whether a compiler would refuse one of the files as it is on the disk. */
gboolean unit_needs_copy(const Unit *unit);

/* The main file, after a #line with its name. If a compiler would reject one of the headers as it
 * is on disk, or a file has changed since it was read, the text of every header replaces its
 * #include. */
char *unit_text(const Unit *unit);

/* The same with every header pasted in, from `texts`: the unit's files with parts blanked. */
char *unit_text_from(const Unit *unit, const GPtrArray *texts);
