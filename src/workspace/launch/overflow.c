/* After a mismatch, follows the thread that wrote the first wrong element, to see if it overflowed.
 */
#include "workspace/launch/overflow.h"

#include "base/record.h"
#include "probe/overflowed.h"
#include "workspace/code/typed-code.h"
#include "workspace/launch/last-launch.h"

static Finding *find_overflow(Workspace *workspace, const Output *output)
{
    if (output->mismatches == 0 || output->writers == NULL ||
        output->diagnosis == DIAGNOSIS_ROUNDING)
        return NULL;
    gsize index = next_mismatch(output->device, output->host, 0, output->tolerance);
    Writer writer;
    if (!output->writers->find(output->writers, index, &writer))
        return NULL;
    OverflowProbe search = overflow_probe(array_whole(output->device),
                                          array_index_in_whole(output->device, index), writer);
    /* The launch's results stay valid even if this fails or is interrupted. */
    replay_last_launch(workspace, &search.probe, NULL);
    return search.warning;
}

void warn_of_overflow(Workspace *workspace)
{
    const LaunchEvent *last = workspace_last_launch(workspace);
    /* A finding is the better explanation, and in a group we do not know which launch wrote. */
    if (last->result->findings->len > 0 || last->result->cut_short || last->members->len != 1)
        return;
    for (guint i = 0; i < last->outputs->len; i++) {
        Finding *warning = find_overflow(workspace, last->outputs->pdata[i]);
        if (warning != NULL) {
            warning->place = typed_origin(workspace, warning->place);
            g_ptr_array_add(last->result->warnings, warning);
            return;
        }
    }
}
