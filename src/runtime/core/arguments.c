#include "runtime/core/arguments.h"

#include <string.h>

#include "runtime/core/history.h"
#include "runtime/core/queue.h"
#include "runtime/core/written.h"

void arguments_receive(Call *call, CallBlock *block)
{
    for (CallWord i = 0; i < block->n_arrays; i++) {
        const CallArray *given = &call_block_arrays(block)[i];
        g_autoptr(GError) error = NULL;
        ElementType type = (ElementType)given->type;
        Array *array =
            array_new(given->name, type, 1, &(gsize){given->bytes / element_size(type)}, &error);
        if (array == NULL)
            stop_unsupported(call->runtime, (Place){0}, "%s", error->message);
        array->address = given->address;
        memcpy(array->data, (char *)block + given->data_at, array->bytes);
        Allocation *allocation = allocation_adopt(call->runtime, array);
        Span all = span_of_bytes(allocation, 0, array->bytes, TRUE);
        written_set(&all);
        if (given->has_bits && call->runtime->settings.checks) {
            array_undefine_all(array);
            memcpy(array->defined, (char *)block + given->bits_at, (array->bytes + 7) / 8);
        }
    }
}

void arguments_return(Call *call, CallBlock *block)
{
    Runtime *runtime = call->runtime;
    block->has_failed = queue_wait_for_all(runtime) != CALL_SUCCESS;
    for (CallWord i = 0; i < block->n_arrays; i++) {
        CallArray *given = &call_block_arrays(block)[i];
        Allocation *allocation = allocation_near(runtime, given->address);
        const Array *array = allocation->array;
        given->was_freed = array == NULL;
        if (array == NULL)
            continue;
        memcpy((char *)block + given->data_at, array->data, array->bytes);
        /* The first write was ours. */
        given->was_written = history_count_writes(allocation) > 1;
        given->has_bits = array->defined != NULL;
        if (array->defined != NULL)
            memcpy((char *)block + given->bits_at, array->defined, (array->bytes + 7) / 8);
        allocation_release(runtime, allocation);
    }
}
