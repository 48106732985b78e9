/* The names that an expression can use. */
#pragma once

#include "base/convert.h"
#include "base/geometry.h"
#include "base/source.h"

typedef struct {
    enum { VARIABLE_NUMBER, VARIABLE_DIM3, VARIABLE_ARRAY } kind;
    const char *name; /* interned */
    Scalar number;
    Dim3 size;
    Array *array;
} Variable;

typedef struct Scope Scope;
struct Scope {
    GPtrArray *variables; /* Variable, in the order of their first declaration */
    GHashTable *by_name;
    gsize bytes;             /* of all its arrays */
    guint64 seed;            /* of rand() */
    const guint64 *counters; /* the totals of the last profile; NULL when there is none */
    const Scope *outer;      /* has the names that this one lacks; may be NULL */
};

Scope *scope_new(void);
void scope_free(Scope *scope);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scope, scope_free)

/* Takes the variable's array, and replaces any variable of that name. */
void scope_define(Scope *scope, const char *name, Variable variable);

/* These two return NULL when there is none. */
Variable *scope_find(const Scope *scope, const char *name);
Array *scope_find_array(const Scope *scope, const char *name);

/* The array whose window has `address`; NULL when there is none. */
Array *scope_find_address(const Scope *scope, guint64 address);

/* As scope_find, with an error that offers the nearest name. */
Variable *scope_need(const Scope *scope, const char *name, Place place, GError **error);
Array *scope_need_array(const Scope *scope, const char *name, Place place, GError **error);
