/* What a program did on the simulator: its launches, and the other changes to device memory between
 * them. It keeps no copy of the arrays for each launch. history-cursor.h rebuilds those without the
 * program, so it does not matter whether the program would do the same again. */
#pragma once

#include "device/device.h"
#include "exec/executable.h"
#include "runtime/message.h"

/* Counted by reference. It keeps a reference to the executable. */
typedef struct History History;

History *history_new(const Executable *executable, guint64 budget, guint64 schedule);
History *history_ref(History *history);
void history_unref(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_unref)

/* Takes an entry from a MESSAGE_HISTORY, whose place is in the learner's names. */
void history_take(History *history, const Message *message);

/* The launch with that number, from 1, made this mistake. */
void history_blame(History *history, guint number, const Finding *finding);

/* Whether a launch has begun and not ended. */
gboolean history_is_in_launch(const History *history);

/* ListedLaunch, in the order in which they ran. */
const GArray *history_launches(const History *history);

/* Whether the program made more launches than those. */
gboolean history_is_cut(const History *history);

/* Tells it an array of the prompt that the program was given, for its name and its shape. */
void history_add_argument(History *history, Array *array);

/* Keeps the record of the same run. history_record() is valid only after this. */
void history_keep_record(History *history, const RunRecord *record);
const RunRecord *history_record(const History *history);

typedef struct {
    const char *source; /* the name of the array that it came from */
    gsize offset;       /* in that, in bytes */
    guint n_launches;   /* that ran before it */
} HistoryCopy;

/* The last copy within the device that wrote the byte at `offset` of an argument. FALSE if there
 * was none. */
gboolean history_find_copy(const History *history, const Array *argument, gsize offset,
                           HistoryCopy *copy);

/* A source file that has changed since the program was built; or NULL. */
const char *history_edited_file(const History *history);

/* The simulator on which its launches run. */
Device *history_device(const History *history);

/* A launch's code, sizes and arguments. The history owns the module and the kernel. */
typedef struct {
    DeviceModule *module;
    const KernelSignature *kernel;
    Launch launch; /* the caller releases its `parameters`; it has no `arrays` */
} RecordedLaunch;

/* For the launch with that index, from 0. */
gboolean history_describe(History *history, guint index, RecordedLaunch *recorded, GError **error);
