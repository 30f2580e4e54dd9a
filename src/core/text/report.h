/* The text reports (docs/report.md). Safe in a signal handler. They append to `out`, and give false
 * if memory ran out. */
#ifndef TPI_TEXT_REPORT_H
#define TPI_TEXT_REPORT_H

#include "base/text.h"
#include "core/profile/profile.h"

/* The largest first, except for names. AMReX's tables always have their own order. */
typedef enum tpi_report_sort {
    TPI_SORT_INCLUSIVE,
    TPI_SORT_EXCLUSIVE,
    TPI_SORT_CALLS,
    TPI_SORT_NAME
} tpi_report_sort;

typedef struct tpi_report_options {
    bool tree, amrex, colour;
    double threshold; /* per cent of the run below which rows merge into "Other"; 0 merges none */
    tpi_report_sort sort;
    const char *filter; /* only timers whose names hold this, and the way to them; NULL is all */
    size_t depth;       /* only this many levels; 0 is all */
} tpi_report_options;

/* The header line, then AMReX's tables, then the tree. Only with the tables do AMReX's two empty
 * lines come before the header. */
bool tpi_report_text(const tpi_profile *profile, const tpi_report_options *options, tpi_text *out);

/* The timers open on each thread and each communicator's latest operations, to diagnose a hang. */
bool tpi_report_status(const tpi_profile *profile, tpi_text *out);

#endif
