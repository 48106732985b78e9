/* The shared memory through which `call` gives a host function its arguments and gets its results.
 * It starts with a CallBlock, and a CallArray for each array follows. A field that ends in `_at` is
 * an offset from its start. */
#pragma once

/* The C++ that makes the call is compiled with the same text. */
/* clang-format off */
#define CALL_BLOCK_TYPES                                                                           \
    typedef unsigned long long CallWord;                                                           \
    enum { CALL_MOST_TIMES = 64 };                                                                 \
    typedef enum { RETURNS_NOTHING, RETURNS_INTEGER, RETURNS_REAL, RETURNS_STATUS } CallReturns;   \
    typedef struct {                                                                               \
        CallWord n_arrays;                                                                         \
        CallWord values_at;               /* a word for each number and pointer */                 \
        CallWord n_pointers, pointers_at; /* the offset of each word that may hold an address */   \
        CallWord n_times;                 /* on a GPU, the runs to time after the first */         \
        /* The program sets the others. */                                                         \
        CallWord has_returned, has_failed; /* the second: a kernel failed */                       \
        CallWord returns;                  /* a CallReturns */                                     \
        long long integer;                                                                         \
        double real;                                                                               \
        double seconds[CALL_MOST_TIMES], copy_rate;                                                \
        char error[256]; /* the text of the error that a GPU gave */                               \
    } CallBlock;                                                                                   \
    typedef struct {                                                                               \
        CallWord address, bytes, type, data_at;                                                    \
        CallWord has_bits, bits_at; /* see Array.defined */                                        \
        CallWord was_written, was_freed;                                                           \
        char name[128];                                                                            \
    } CallArray;
/* clang-format on */

CALL_BLOCK_TYPES

static inline CallArray *call_block_arrays(CallBlock *block)
{
    return (CallArray *)(block + 1);
}
