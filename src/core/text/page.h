/* A text report in the making: its sentences, and its tables of the analysis's sheets. */
#ifndef TPI_TEXT_PAGE_H
#define TPI_TEXT_PAGE_H

#include "core/analysis/analysis.h"
#include "core/text/table.h"

typedef struct tpi_page {
    tpi_analysis *analysis;
    const tpi_meta *meta;
    tpi_text *out;
    tpi_text sentence; /* printable text, until tpi_page_say */
    char note[56];     /* for one row at a time */
} tpi_page;

/* Wraps and empties `sentence`. */
void tpi_page_say(tpi_page *page, size_t indent);
/* The same after adding to it, for our own words. */
void tpi_page_print(tpi_page *page, const char *format, ...) TPI_PRINTF(2, 3);

/* Adds an amount to `sentence` between those words, if there is any. */
void tpi_page_add_bytes(tpi_page *page, const char *before, double bytes, const char *after);

/* An expendable column goes if that keeps many names on one line. */
enum { TPI_HIDES_ZERO = 1, TPI_EXPENDABLE = 2 };

typedef struct tpi_heading {
    const char *text; /* NULL leaves the column out */
    int column;
    unsigned flags;
} tpi_heading;

typedef struct tpi_layout {
    const char *title;
    tpi_heading headings[TPI_TABLE_COLUMNS];
    bool has_bars; /* of the shares */
    /* Our own words after a line's name, or NULL. Optional. */
    const char *(*note)(tpi_page *page, const tpi_line *line);
} tpi_layout;

/* Gives the columns that were printed, as bits. */
uint64_t tpi_page_sheet(tpi_page *page, const tpi_sheet *sheet, const tpi_layout *layout);
void tpi_page_table(tpi_page *page, tpi_table *table);

/* Before a peak that is a lower bound. */
#define TPI_AT_LEAST ">="

/* Else it shows everything. */
static inline bool tpi_page_is_short(const tpi_page *page) {
    return page->analysis->options.threshold > 0;
}

static inline const char *tpi_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

#endif
