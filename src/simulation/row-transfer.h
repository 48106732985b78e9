/* The kernel behind a copy or a memset that a kernel has queued. As a grid, the transfer gets the
 * same checks as any other child. */
#pragma once

#include "races/sites.h"

/* One copy of the kernel for each line that queues a transfer, so that findings name that line. */
typedef struct RowTransfers RowTransfers;

RowTransfers *row_transfers_new(void);
void row_transfers_free(RowTransfers *transfers);

/* Its argument is a RowTransfer. A block has a part of one row, with a thread for each byte. */
const KernelCode *row_transfers_code(RowTransfers *transfers, Place place);
const SiteTable *row_transfers_sites(RowTransfers *transfers, Place place);
