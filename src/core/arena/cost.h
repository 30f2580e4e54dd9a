/* What the arenas cost: the time of their calls, beyond that of the program's own malloc and free
 * for a small block. Calls off the fastest path are sampled. That path is too short to time, so it
 * is tried out now and then, and charged by the count. */
#ifndef TPI_ARENA_COST_H
#define TPI_ARENA_COST_H

#include "base/meter.h"

/* `statement` does the work of `plain_calls` of malloc or free. It is written twice, since a branch
 * after it would be mispredicted in every sample. */
#define TPI_METERED(statement, plain_calls)                                                        \
    do {                                                                                           \
        if (!tpi_meter_is_due(&tpi_own_cost.meter)) {                                              \
            statement;                                                                             \
            break;                                                                                 \
        }                                                                                          \
        int64_t meter_start = tpi_meter_start();                                                   \
        statement;                                                                                 \
        tpi_arena_add_sample(tpi_meter_stop(meter_start), plain_calls);                            \
    } while (0)

void tpi_arena_add_sample(int64_t ticks, int plain_calls);
/* For that many blocks that were allocated and freed by the fastest path. */
void tpi_arena_charge_fast_pairs(int pairs);

#endif
