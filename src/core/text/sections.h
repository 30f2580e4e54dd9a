/* The sections of a text report, and what they share. Each starts with an empty line, and writes
 * nothing if it has nothing to say. */
#ifndef TPI_TEXT_SECTIONS_H
#define TPI_TEXT_SECTIONS_H

#include "core/text/outline.h"

typedef struct tpi_page {
    const tpi_profile *whole;
    const tpi_profile *profile; /* the part that the options chose */
    tpi_report_options options;
    tpi_text *out;
    tpi_pool scratch;
    tpi_text sentence; /* printable text, until tpi_page_say */
    bool failed;
} tpi_page;

/* Wraps and empties `sentence`. */
void tpi_page_say(tpi_page *page, size_t indent);
/* The same after adding to it, for our own words. */
void tpi_page_print(tpi_page *page, const char *format, ...) TPI_PRINTF(2, 3);
void tpi_page_table(tpi_page *page, tpi_table *table);

/* The seconds below which rows fold. */
double tpi_page_smallest(const tpi_page *page);

/* The rank that has the maximum; empty where there is only one, or a log does not say. */
tpi_cell tpi_page_rank(const tpi_page *page, const tpi_spread *spread);

/* Five cells: min, mean, max, imbalance and rank. Unless `several`, only the mean and the rank. */
void tpi_spread_cells(const tpi_page *page, tpi_cell *cells, const tpi_spread *spread,
                      tpi_cell (*cell)(double), bool several);

static inline const char *tpi_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

void tpi_write_ending(tpi_page *page);
void tpi_write_open_timers(tpi_page *page);
void tpi_write_hot_spots(tpi_page *page);
void tpi_write_timers(tpi_page *page);
void tpi_write_arena_trees(tpi_page *page);
void tpi_write_memory_totals(tpi_page *page);
void tpi_write_communicators(tpi_page *page);
/* Of every live communicator, or only of those with an operation in progress. */
void tpi_write_recent_operations(tpi_page *page, bool only_busy);

#endif
