/* A profile for other tools. Each appends to `out`, and marks it as failed if memory ran out. */
#ifndef TPI_EXPORT_EXPORT_H
#define TPI_EXPORT_EXPORT_H

#include "base/text.h"
#include "core/analysis/select.h"

typedef enum tpi_csv_table {
    TPI_CSV_TIMERS,
    TPI_CSV_FLAT,
    TPI_CSV_MEMORY,
    TPI_CSV_COMMUNICATORS,
    TPI_CSV_FUNCTIONS
} tpi_csv_table;

/* Timers are in the tree's order, and none is folded. */
void tpi_report_csv(const tpi_profile *profile, tpi_csv_table table, tpi_report_sort sort,
                    tpi_text *out);

/* These two weigh each stack as frames.h says. They give whether any weight is an estimate. */
bool tpi_report_folded(const tpi_profile *profile, const tpi_report_options *options,
                       bool has_leaves, tpi_text *out);
bool tpi_report_pprof(const tpi_profile *profile, const tpi_report_options *options, tpi_text *out);

/* Caliper's split JSON, which Hatchet and Thicket read. With `untimed`, those functions and the
 * timers' are leaves. */
void tpi_report_hatchet(const tpi_profile *profile, const tpi_functions *untimed, tpi_text *out);

#endif
