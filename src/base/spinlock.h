/* A one-byte lock for work that takes nanoseconds. */
#pragma once

#include <sched.h>
#include <stdatomic.h>
#include <stddef.h>

static inline void spin_lock(atomic_bool *lock)
{
    enum { SPINS_BEFORE_YIELDING = 2000 };
    while (atomic_exchange_explicit(lock, 1, memory_order_acquire))
        for (int spins = 0; atomic_load_explicit(lock, memory_order_relaxed); spins++)
            if (spins > SPINS_BEFORE_YIELDING)
                sched_yield();
}

/* Lets go of `*held` and takes `wanted`, unless they are the same. Either may be NULL. */
static inline void spin_switch(atomic_bool **held, atomic_bool *wanted)
{
    if (*held == wanted)
        return;
    if (*held != NULL)
        atomic_store_explicit(*held, 0, memory_order_release);
    if (wanted != NULL)
        spin_lock(wanted);
    *held = wanted;
}
