#include "lang/command.h"

struct CommandTable {
    GPtrArray *rows;
};

CommandTable *command_table_new(void)
{
    CommandTable *table = g_new(CommandTable, 1);
    table->rows = g_ptr_array_new_with_free_func(g_free);
    return table;
}

void command_table_free(CommandTable *table)
{
    g_ptr_array_unref(table->rows);
    g_free(table);
}

static Command *find_row(const CommandTable *table, const char *name)
{
    for (guint i = 0; i < table->rows->len; i++) {
        Command *row = table->rows->pdata[i];
        if (g_str_equal(row->help.name, name))
            return row;
    }
    return NULL;
}

void command_table_add(CommandTable *table, const char *group, const Command *rows, gsize n_rows,
                       gpointer data)
{
    for (gsize i = 0; i < n_rows; i++) {
        Command *row = find_row(table, rows[i].help.name);
        if (row == NULL) {
            row = g_new(Command, 1);
            g_ptr_array_add(table->rows, row);
        }
        *row = rows[i];
        row->help.group = group;
        row->data = data;
    }
}

const Command *command_table_find(const CommandTable *table, const char *name)
{
    return find_row(table, name);
}

const GPtrArray *command_table_rows(const CommandTable *table)
{
    return table->rows;
}
