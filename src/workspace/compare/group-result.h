/* Collects the results of a group's launches in one event, and compares them with the host's. */
#pragma once

#include "workspace/compare/reference.h"

typedef struct {
    LaunchEvent *event;
    GPtrArray *passed;         /* Array: those that any member was given a pointer to */
    GHashTable *written_in;    /* Array -> the index of the last member that changed it */
    struct PreparedCall *call; /* that made the launches; or NULL */
} GroupResult;

GroupResult group_result_start(void);
void group_result_clear(GroupResult *group);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GroupResult, group_result_clear)

/* Takes `result`. */
void group_result_add(GroupResult *group, GroupMember member, LaunchResult *result,
                      const GPtrArray *passed);

/* `members` (PreparedLaunch) ran with `options`. After an error, `group` still has its event. */
LaunchEvent *group_result_finish(GroupResult *group, Workspace *workspace, const GPtrArray *members,
                                 const HostResult *host, const LaunchOptions *options,
                                 GError **error);
void launch_event_free(LaunchEvent *event);
