/* The simulator moves a wmma fragment one element at a time, but a GPU moves larger pieces. The
 * rules here follow the machine code of sm_90. */
#pragma once

#include "sim/observer.h"

enum { MOST_FRAGMENT_ACCESSES = 16 };

/* `first` is an instruction's first access. Gives all the accesses that a GPU makes in its place,
 * or 0 if they are those of the simulator. */
guint find_fragment_accesses(const Warp *warp, const Access *first, Access *accesses);
