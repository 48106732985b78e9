/* The values of structs and vector types, by field. */
#pragma once

#include "view/draw/table.h"
#include "view/render.h"

/* The index of the struct or number at `position` in the event's box. */
gsize show_index(const ShowEvent *event, gsize position);
gsize show_count(const ShowEvent *event);

/* The row after `row`. If the middle of `rows` rows is left out there, `table` gets the fold. */
gsize show_next_row(Table *table, const ShowEvent *event, gsize row, gsize rows);

void text_structs(Terminal *terminal, const ShowEvent *event);

/* An object with a member for each field. A field that is an array has a flat list. */
json_t *encode_struct(const Array *array, gsize index);
