/* The inside of a History, for the files that store and replay it. */
#pragma once

#include "exec/history.h"
#include "runtime/history-entry.h"

typedef struct {
    HistoryEntry head;
    const char *name, *symbol; /* interned; the second may be NULL */
    GBytes *payload;           /* the history's `payloads` own it */
} StoredEntry;

/* One file's device code. */
typedef struct {
    History *history;
    GBytes *text;
    guint source;
    DeviceModule *code; /* NULL until it is needed */
    Build *optimised;   /* likewise */
} HistoryModule;

typedef struct {
    guint entry; /* its ENTRY_LAUNCH; NO_ENTRY if the history was full by then */
    gboolean results_follow;
} LaunchEntry;

#define NO_ENTRY G_MAXUINT

struct History {
    Executable *executable;
    Device *device;
    guint64 budget, schedule;
    GArray *launches;       /* ListedLaunch */
    GArray *launch_entries; /* LaunchEntry for each */
    GArray *entries;        /* StoredEntry */
    GHashTable *payloads;   /* GBytes, each kept once */
    gsize bytes;            /* of the entries and the payloads */
    GPtrArray *modules;     /* HistoryModule */
    GHashTable *textures;   /* the payload of a launch -> its table, an Array */
    GHashTable *kernels;    /* a KernelSignature -> its copy with the name that launches have */
    GPtrArray *arguments;   /* Array */
    RunRecord record;
    guint n_running;
    gboolean is_full, is_cut;
};

/* For an entry that the runtime cannot have sent. Returns FALSE. */
gboolean history_fail_damaged(GError **error);

/* history-modules.c */
void history_module_free(HistoryModule *module);
DeviceModule *history_module_code(HistoryModule *module, GError **error);
