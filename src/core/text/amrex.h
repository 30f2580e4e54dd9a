/* TinyProfiler's tables, byte for byte: scripts parse them. Only control characters in names are
 * escaped. */
#ifndef TPI_TEXT_AMREX_H
#define TPI_TEXT_AMREX_H

#include "core/text/sections.h"

/* `name` as the tables show it, in the page's scratch pool; "" if memory ran out. */
const char *tpi_amrex_name(tpi_page *page, const char *name);

void tpi_amrex_timers(tpi_page *page);
void tpi_amrex_memory(tpi_page *page, const tpi_arena_figures *arena);

#endif
