/* The C++ that is put around a source file to make a program that calls one of its functions. */
#pragma once

#include "base/element.h"
#include "exec/target.h"

/* A call is written twice. The exact form passes each array as a pointer to its own type, which
 * chooses among templates and overloads. If that does not compile, the loose form lets it become a
 * pointer to a struct, to rows, or to another name for the same integers. */
typedef struct {
    GString *exact, *loose;
} CallText;

CallText call_text_new(void);
void call_text_clear(CallText *text);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CallText, call_text_clear)

void call_text_add(CallText *text, const char *code);

/* These add the value with that index in the CallBlock. */
void call_text_add_number(CallText *text, ElementType type, guint index);
void call_text_add_pointer(CallText *text, ElementType type, guint index);

/* The caller frees both parts. */
Harness call_harness(const CallText *text, gboolean on_gpu);
