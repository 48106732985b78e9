/* The arrays of the prompt, as the allocations that `call` passes to a host function. */
#pragma once

#include "runtime/call-block.h"
#include "runtime/core/call.h"

/* Each array keeps its name and its address. */
void arguments_receive(Call *call, CallBlock *block);

/* Waits for all work, puts the arrays' values in the block, and frees the arrays. */
void arguments_return(Call *call, CallBlock *block);
