/* What the code of exec/call-source.c calls before and after the learner's function. */
#include "runtime/api/entry.h"
#include "runtime/core/arguments.h"

void cudalearnBeginCall(void *block)
{
    ENTER_ALWAYS();
    arguments_receive(&call, block);
}

void cudalearnEndCall(void *block)
{
    ENTER_ALWAYS();
    arguments_return(&call, block);
}
