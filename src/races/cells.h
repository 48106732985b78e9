/* Compares one access with those that the shadow remembers, and then enters it there. */
#pragma once

#include "races/advice.h"
#include "races/shadow.h"

typedef struct {
    Warp *warp;
    const Access *access;
    Shadow *shadow; /* it has its PLANE_LAST, and granules no larger than the access */
    Ordering *ordering;
    Signals *signals;
    const Site *sites;
    guint site;
    guint thread_shift; /* in a cell */
    RaceReporter *reporter;
    GHashTable **equal_stores;  /* granule and warp -> the lanes that stored what was there */
    atomic_bool *needs_history; /* set when the store of knowledge was too small */
} CheckedAccess;

void check_cells(const CheckedAccess *checked);

/* For a part of a Transfer in shared memory. */
void check_cells_before_transfer(const CheckedAccess *checked);

/* Any access to bytes that an asynchronous copy has yet to fill is a race. */
void check_copies_in_flight(const CheckedAccess *checked);
void mark_copy_in_flight(const CheckedAccess *checked);
void unmark_copy_in_flight(Shadow *shadow, guint32 offset, guint32 size);
