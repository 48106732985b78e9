/* Cells in columns, aligned to the right, and the text of an element in a cell. */
#pragma once

#include "base/array.h"
#include "view/draw/terminal.h"

typedef struct Table Table;

/* No column is narrower than `narrowest`, and `gap` spaces stand between two. */
Table *table_new(int narrowest, int gap);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

void table_add_row(Table *table);

/* Adds a cell to the last row, and takes `text`. */
void table_take(Table *table, Style style, char *text);
void table_add(Table *table, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* A row that stands for those left out. */
void table_add_fold(Table *table);

/* Whether no line would fill the terminal. */
gboolean table_fits(const Table *table, const Terminal *terminal);
void table_print(const Table *table, Terminal *terminal);

enum { USUAL_DIGITS = 6, ALL_DIGITS = 0 };

/* "2.5", "65 'A'", or "unset" for an element that was never written. The caller frees it. */
char *element_text(const Array *array, gsize index, int digits);

/* USUAL_DIGITS, unless it takes ALL_DIGITS to tell the two elements apart. */
int digits_to_tell_apart(const Array *one, const Array *other, gsize index);

/* Sorts an array of gsize, and drops those that repeat or are not below `end`. */
void sort_indices(GArray *indices, gsize end);
