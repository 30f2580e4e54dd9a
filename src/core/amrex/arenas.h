/* AMReX's arenas. Each is counted by an arena of ours with the same name, which lasts.
 * tinyprof/amrex_run.h describes the calls. */
#ifndef TPI_AMREX_ARENAS_H
#define TPI_AMREX_ARENAS_H

#include "base/text.h"
#include "tinyprof/amrex_run.h"

/* Without a device, all of AMReX's memory is the host's. */
bool tpi_amrex_add_arena(const void *stats, const char *name, bool has_device);
void tpi_amrex_remove_arena(const void *stats);
void *tpi_amrex_count_alloc(const void *stats, size_t bytes);
void tpi_amrex_count_free(void *receipt, size_t bytes);
void tpi_amrex_note_memory(const tp_private_amrex_memory *memory);
void tpi_amrex_describe_arenas(tpi_text *out);

#endif
