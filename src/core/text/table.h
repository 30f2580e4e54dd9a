/* Tables of names and figures that are never wider than TPI_REPORT_COLUMNS. Safe in a signal
 * handler. A name too long for its column gets a line to itself, with its figures below, unless the
 * table may shorten it. */
#ifndef TPI_TEXT_TABLE_H
#define TPI_TEXT_TABLE_H

#include "base/memory.h"
#include "base/text.h"
#include "core/analysis/outline.h"
#include "core/analysis/units.h"

/* Below TPI_DRAWN_LEVELS, a row's depth is written, not drawn. */
enum { TPI_TABLE_COLUMNS = TPI_MAX(11, TPI_METRIC_COUNT), TPI_DRAWN_LEVELS = 12 };

typedef struct tpi_row {
    tpi_indent indent;
    const char *name; /* any bytes */
    const char *note; /* our own short text after it, or NULL */
    double bar;       /* per cent */
    tpi_cell cells[TPI_TABLE_COLUMNS];
} tpi_row;

/* Set the first four, and leave the rest zero. A column whose cells are all empty is left out. */
typedef struct tpi_table {
    const char *title;
    const char *headings[TPI_TABLE_COLUMNS];
    unsigned expendable; /* bit n: column n goes if that keeps many names on one line */
    bool shortens;
    tpi_pool pool;
    struct tpi_stored_row *first, *last;
    size_t widths[TPI_TABLE_COLUMNS];
    size_t long_names;
    size_t room; /* for a label, once the columns are known */
    bool has_bars;
} tpi_table;

void tpi_table_add(tpi_table *table, const tpi_row *row);

/* Writes an empty line and the table, if it has rows, and releases it. False if memory ran out. */
bool tpi_table_finish(tpi_table *table, bool colour, tpi_text *out);

#endif
