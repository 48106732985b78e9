/* Keeps a recording small, however long its loops run.
 *
 * For each warp and instruction, thinning keeps the first few executions, the last few, and the
 * last few before the recording's anchor. So code outside loops is always kept. */
#pragma once

#include "probe/recording.h"

/* `latest` has the index of each warp's last entry, and is updated. */
void recording_thin(Recording *recording, guint32 latest[WARP_SIZE]);

/* Whether a write to that byte may have been dropped between those steps. */
gboolean recording_may_lack_write(const Recording *recording, const RegionInfo *region_info,
                                  gint64 offset, guint64 after, guint64 before);

void dropped_writes_free(gpointer dropped);
