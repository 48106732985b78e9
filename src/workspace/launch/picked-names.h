/* The names that statements can use for a picked launch. */
#pragma once

#include "base/arena.h"
#include "workspace/code/prepared-launch.h"

/* Each array is in `own` once, under its own name. Its `outer` is `parameters`. */
typedef struct {
    Scope *own, *parameters;
    char *note; /* on the names that both an array and a parameter have; or NULL */
} PickedNames;

/* `is_recorded`: the arrays are a program's. Those then get the type of their parameter, and a new
 * name if a statement could not use theirs. */
PickedNames picked_names_new(const Scope *prompt, const PreparedLaunch *prepared,
                             gboolean is_recorded);
void picked_names_clear(PickedNames *names);

/* PickedArgument, with its strings in `arena`. */
GArray *describe_arguments(const PreparedLaunch *prepared, Arena *arena);
