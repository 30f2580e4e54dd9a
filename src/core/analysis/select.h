/* What a reader asks to see, and that part of a profile. */
#ifndef TPI_ANALYSIS_SELECT_H
#define TPI_ANALYSIS_SELECT_H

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

/* Whether `name` holds `filter`, ignoring ASCII case. NULL and "" are in every name. */
bool tpi_name_matches(const char *name, const char *filter);

/* Keeps the timers, down to `depth` (0 is all), that match or lead to a match; their findings; the
 * sites of those that match; and the flat rows that match. No figure changes, and an open timer
 * that is left out gives way to its nearest ancestor. `view` borrows from `profile`, and must be
 * released even if memory ran out, which gives false. */
bool tpi_profile_select(const tpi_profile *profile, const char *filter, size_t depth,
                        tpi_profile *view);

#endif
