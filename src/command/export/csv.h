/* One of a profile's tables as CSV (RFC 4180, with LF line ends), for spreadsheets. */
#ifndef TPI_EXPORT_CSV_H
#define TPI_EXPORT_CSV_H

#include "base/text.h"
#include "core/analysis/select.h"

typedef enum tpi_csv_table {
    TPI_CSV_TIMERS,
    TPI_CSV_FLAT,
    TPI_CSV_MEMORY,
    TPI_CSV_COMMUNICATORS
} tpi_csv_table;

/* Timers are in the tree's order, and none is folded. False if memory ran out. */
bool tpi_report_csv(const tpi_profile *profile, tpi_csv_table table, tpi_report_sort sort,
                    tpi_text *out);

#endif
