/* What a workspace holds. Each part belongs to one feature, whose header is named here. Only that
 * feature's files see inside the part. statements/workspace.c creates the parts and frees them. */
#pragma once

#include "lang/scope.h"
#include "workspace/workspace.h"

typedef struct Settings Settings;               /* core/settings.h */
typedef struct VariableOrigins VariableOrigins; /* values/origins.h */
typedef struct LoadedFiles LoadedFiles;         /* code/loaded-files.h */
typedef struct TypedCode TypedCode;             /* code/typed-code.h */
typedef struct Reference Reference;             /* compare/reference.h */
typedef struct StaleValues StaleValues;         /* compare/stale.h */
typedef struct NextLaunch NextLaunch;           /* launch/next-launch.h */
typedef struct LastLaunch LastLaunch;           /* launch/last-launch.h */
typedef struct Versions Versions;               /* speed/versions.h */
typedef struct Picking Picking;                 /* launch/picking.h */
typedef struct LastProgram LastProgram;         /* exec/last-program.h */
typedef struct LastPictures LastPictures;       /* pictures/save.h */
typedef struct Stepper Stepper;                 /* inside/stepper.h */

struct Workspace {
    Device *device;
    SourceStore *sources;
    SourceSink output;
    Sink *sink; /* `output`, or NULL while the workspace is silent */
    CommandTable *commands;
    CommandTable *stepping_commands; /* these come first while the stepper is open */
    GString *typed;                  /* all that was typed at the prompt, which places refer to */
    int typed_lines;
    Listener *listener; /* may be NULL */
    gpointer listener_data;
    const char *course_folder; /* interned; NULL for the built-in course */

    /* `reset` replaces these with new ones. */
    Scope *scope; /* the learner's numbers and arrays */
    Settings *settings;
    VariableOrigins *origins;
    LoadedFiles *loaded_files;
    TypedCode *typed_code;
    Reference *reference;
    StaleValues *stale_values;
    NextLaunch *next_launch;
    LastLaunch *last_launch;
    Versions *versions;
    Picking *picking;
    LastProgram *last_program;
    LastPictures *last_pictures;
    Stepper *stepper;
};
