/* A warp of a paused launch. These functions read its variables and the memory that it can
 * access. */
#pragma once

#include "base/ctype.h"
#include "probe/inspected-launch.h"

typedef struct PausedWarp PausedWarp;

/* Fills in the warp's first thread, its state, place and function, and its lanes. */
void paused_warp_describe(const PausedWarp *paused, StopEvent *event);

guint paused_warp_member(const PausedWarp *paused);

/* Caller for each call that led to the current function, the innermost first. The caller frees the
 * array. */
GArray *paused_warp_callers(const PausedWarp *paused);

/* The names of the variables in scope, except the kernel's parameters; or else of the function's
 * parameters. The caller frees the array. */
GPtrArray *paused_warp_names(const PausedWarp *paused, gboolean only_parameters);

enum { WARP_LANES = 32 };

/* A value of any type in each lane, or the address of that value. */
typedef struct {
    const CType *type;
    guint32 unset, outside;   /* the lanes that have no value; see NamedValueKind */
    guint32 in_memory;        /* the lanes whose bits are its address */
    guint64 bits[WARP_LANES]; /* those past the type's size mean nothing */
} WarpValue;

/* The type of a number's bits, or of a pointer's. */
static inline ElementType warp_value_element(const WarpValue *value)
{
    return value->type->kind == CTYPE_POINTER ? ELEMENT_ULLONG : value->type->element;
}

/* Looks up `name`: first among the variables in scope, then among the shared variables, the
 * module's variables and the arrays of the launch. */
gboolean paused_warp_find(PausedWarp *paused, const char *name, WarpValue *value);

/* threadIdx.x and the like. FALSE for any other name. */
gboolean paused_warp_built_in(const PausedWarp *paused, const char *name, const char *axis,
                              guint64 values[WARP_LANES]);

/* Reads a number or a pointer that is in memory. */
void paused_warp_load(const PausedWarp *paused, WarpValue *value);

/* One lane of a value that has been loaded. Its text is valid for as long as `paused` is. */
NamedValue paused_warp_reading(PausedWarp *paused, const WarpValue *value, guint lane);
