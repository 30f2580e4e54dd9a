/* The sections of a text report. Each starts with an empty line, and writes nothing if it has
 * nothing to say. */
#ifndef TPI_TEXT_SECTIONS_H
#define TPI_TEXT_SECTIONS_H

#include "core/text/page.h"

void tpi_write_ending(tpi_page *page);
void tpi_write_open_timers(tpi_page *page);
/* Goes on from what `sentence` holds, and ends its line. */
void tpi_write_efficiency(tpi_page *page);
void tpi_write_findings(tpi_page *page);
void tpi_write_steps(tpi_page *page);
void tpi_write_synchronization(tpi_page *page);
void tpi_write_timers(tpi_page *page);
void tpi_write_cpu_time(tpi_page *page);
/* With nothing folded, of every line of `tree`. */
void tpi_write_metrics(tpi_page *page, const tpi_sheet *tree);
/* Of a plain run, in a line. */
void tpi_write_process_metrics(tpi_page *page);
void tpi_write_functions(tpi_page *page);
/* Of the arenas and the device. */
void tpi_write_memory(tpi_page *page);
/* And of the hosts. */
void tpi_write_process_memory(tpi_page *page);
void tpi_write_communicators(tpi_page *page);
/* Of every live communicator, or only of those with an operation in progress. */
void tpi_write_recent_operations(tpi_page *page, bool only_busy);
/* TinyProfiler's tables, byte for byte: scripts parse them. Only control characters in names are
 * escaped. */
void tpi_write_amrex(tpi_page *page);

#endif
