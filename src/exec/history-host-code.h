/* The host functions of the program that a history is of. */
#pragma once

#include "exec/history.h"

/* HostLibrary, for each source file as it was when it ran. The history must outlive the list. */
GPtrArray *history_host_code(const History *history);
