/* The slow paths of a thread's batch. They take the ledger's lock when they need it. */
#ifndef TPI_ARENA_BATCH_H
#define TPI_ARENA_BATCH_H

#include "core/arena/ledger.h"

/* With a NULL `path` the site must exist. NULL: out of memory. */
tpi_site_cell *tpi_batch_add_cell(tpi_ledger *ledger, tpi_batch *batch, uint32_t key,
                                  const tp_path *path);

static inline tpi_site_cell *tpi_batch_cell(tpi_ledger *ledger, tpi_batch *batch, uint32_t key,
                                            const tp_path *path) {
    tpi_site_cell *cell = tpi_map_find(&batch->cells, key);
    return TPI_LIKELY(cell) ? cell : tpi_batch_add_cell(ledger, batch, key, path);
}

/* Without `with_slack`, every change that leaves the window is posted. */
void tpi_batch_charge(tpi_ledger *ledger, tpi_batch *batch, tpi_site_cell *cell, size_t bytes,
                      bool with_slack);
/* Works even with no batch, or no memory for a cell. */
void tpi_batch_credit(tpi_ledger *ledger, tpi_batch *batch, uint32_t key, size_t bytes,
                      bool with_slack);

#endif
