/* The live blocks of an AMReX arena that keeps no sizes of its own, such as the host's. This stands
 * in for the table in its ArenaProfiler, whose nodes come from malloc and are slow to find. */
#ifndef TPI_PRELOAD_AMREX_BLOCKS_H
#define TPI_PRELOAD_AMREX_BLOCKS_H

#include <stdbool.h>
#include <stddef.h>

/* `stats` is the member of the ArenaProfiler by which AMReX registers it. */
void tpi_amrex_blocks_open(const void *stats);
/* As in AMReX, the blocks that are left are never counted as freed. */
void tpi_amrex_blocks_close(const void *stats);

/* These count the change. False: it is left to AMReX's own table. */
bool tpi_amrex_block_add(const void *profiler, const void *address, size_t bytes);
bool tpi_amrex_block_remove(const void *profiler, const void *address);

#endif
