/* Why a `call` failed, as part of its error, so that a grader need not read the message. */
#pragma once

#include <glib.h>

typedef enum {
    CALL_FAILURE_NONE,    /* any other error, such as an argument that is not declared */
    CALL_FAILURE_MISSING, /* no loaded file defines the function */
    CALL_FAILURE_BUILD,   /* it does not compile or link, or does not take those arguments */
    CALL_FAILURE_CRASH,   /* also if it ended the program, or freed an argument */
    CALL_FAILURE_HANG,    /* in its host code */
} CallFailure;

/* Adds it to *error, which fail() has set. Returns FALSE. */
gboolean error_set_call_failure(GError **error, CallFailure failure);
CallFailure error_call_failure(const GError *error);
