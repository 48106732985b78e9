/* The launch that `why`, `trace` and the stepper look into. Like probe.h, this needs none of the
 * simulator's headers. */
#pragma once

#include "base/arena.h"
#include "base/event.h"
#include "observe/probe.h"

typedef struct Subject Subject;
struct Subject {
    gboolean (*replay)(const Subject *subject, Probe *probe, GError **error);

    /* From a place as the compiler saw it to the one that the learner knows. */
    Place (*locate)(const Subject *subject, Place place);

    const LaunchEvent *launch;
    gpointer data;
};

static inline const LaunchStep *subject_step(const Subject *subject, guint step)
{
    return &g_array_index(subject->launch->steps, LaunchStep, step);
}

/* Those of a warp that its block has threads for. */
static inline guint32 lanes_that_exist(Dim3 block, guint warp)
{
    return G_MAXUINT32 >> (32 - MIN(dim3_volume(block) - (guint64)warp * 32, 32));
}
