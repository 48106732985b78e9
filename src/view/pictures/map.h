/* What the files that draw a map offer one another. */
#pragma once

#include "view/pictures/fold.h"

/* Writes the caption. `lost` names the unit that was asked for, if the cells are too large for it;
 * otherwise it is NULL. */
void describe_map(Board *board, const MapEvent *map, const Fold *fold, const char *lost);
