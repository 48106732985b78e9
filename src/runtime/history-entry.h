/* A program's history: its launches, and all else that changed device memory between them. From
 * that, cudalearn can run any launch again without the program. Each entry is the start of the data
 * of a MESSAGE_HISTORY, and the rest of that data is the entry's payload. */
#pragma once

#include "base/launch.h"

typedef enum {
    ENTRY_MODULE,  /* the payload is its PTX, and `from` is the index of its source file */
    ENTRY_ARRAY,   /* a new array, or a new name or type; the message has its name and its symbol */
    ENTRY_RELEASE, /* of an array */
    ENTRY_WRITE,   /* the payload has the bytes, and then their `defined` bits if any is clear */
    ENTRY_COPY,    /* from the array `from` */
    /* The message has its kernel and sizes. The payload has its arguments, which take `bytes`, then
     * its TextureObjects, and then the guint32 index of each array that they lead to. */
    ENTRY_LAUNCH,
    ENTRY_END, /* of a launch */
} HistoryEntryKind;

/* The offsets of writes and copies are multiples of this, so their `defined` bits are whole bytes.
 */
enum { HISTORY_ALIGNMENT = 8 };

/* It holds no pointer, so that it can be sent as it is. Modules, arrays and launches each count
 * from 0. */
typedef struct {
    HistoryEntryKind kind;
    guint32 index;  /* of the module, the array or the launch */
    guint32 module; /* of a launch, or of an array that is a variable */
    guint32 from;
    guint64 offset, from_offset, bytes;
    union {
        struct {
            guint64 address;
            ElementType type;
            gboolean is_undefined;
            gsize record_bytes;
            int rank;
            gsize shape[ARRAY_MAX_RANK];
        } array;
        struct {
            guint32 stream, opted_in_bytes, texture_bytes;
            gboolean has_opted_in, is_cooperative;
            DeviceLimits limits;
        } launch;
        /* Later writes have the launch's results, so it need not run to reach a later one. */
        gboolean results_follow;
    };
} HistoryEntry;
