/* Arenas that stand for another allocator's pools, as AMReX's do, and the device that some of those
 * are on. Their blocks are counted by receipts. What a pool holds is known only as it was last
 * told, since a report may come from a signal handler, where nobody can be asked. */
#ifndef TPI_ARENA_FOREIGN_H
#define TPI_ARENA_FOREIGN_H

#include "core/timer/timer.h"
#include "tinyprof/arena.h"

typedef enum tpi_pool_place { TPI_PLACE_UNKNOWN, TPI_ON_HOST, TPI_ON_DEVICE } tpi_pool_place;

/* A pool begins and ends. Its arena lasts. */
void tpi_foreign_open(tp_arena *arena, tpi_pool_place place);
void tpi_foreign_close(tp_arena *arena);
/* In use, or kept for reuse. */
void tpi_foreign_holds(tp_arena *arena, size_t bytes);

/* A block that is allocated and freed only to make the pool grow. It is in no account, but has a
 * row among the names, as AMReX prints one. `timer` must last. */
void tpi_reservation_begin(tp_arena *arena, const char *timer, size_t bytes);
void tpi_reservation_end(tp_arena *arena);

/* `in_pools` is this rank's, and `ranks` share the device. A `total` of 0 is no device. */
void tpi_device_memory_is(size_t total, size_t free, size_t in_pools, int ranks);

/* For figures.c. Capturing is safe in a signal handler; `out->flat` needs room for one more row. */
void tpi_foreign_restart(tp_arena *arena);
void tpi_foreign_capture(const tpi_capture *capture, const tp_arena *arena, tpi_arena_figures *out);
void tpi_device_memory_capture(const tpi_capture *capture);

#endif
