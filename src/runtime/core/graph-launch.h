/* Launches an executable graph. */
#pragma once

#include "runtime/core/graph-exec.h"

CallStatus graph_launch(Call *call, Stream *stream, GraphExec *exec);
