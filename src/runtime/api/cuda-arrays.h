/* What the entry points for arrays, their copies and textures share. */
#pragma once

#include "runtime/api/entry.h"
#include "runtime/core/cuda-arrays.h"

/* Refuses the call if the descriptor is not that of a texel. */
cudaError_t format_from_channels(Call *call, const struct cudaChannelFormatDesc *channels,
                                 TexelFormat *format);

/* Turns each side of a 3D copy that is an array into a pitched pointer, and the extent into bytes.
 * It refuses the call if the box does not fit. */
cudaError_t box_resolve_arrays(Call *call, struct cudaMemcpy3DParms *box);
