/* A part of a profile, chosen by timer name and depth. Safe in a signal handler. */
#ifndef TPI_ANALYSIS_SELECT_H
#define TPI_ANALYSIS_SELECT_H

#include "core/profile/profile.h"

/* Whether `name` holds `filter`, ignoring ASCII case. NULL and "" are in every name. */
bool tpi_name_matches(const char *name, const char *filter);

/* Keeps the timers, down to `depth` (0 is all), that match or lead to a match; the sites of those
 * that match; and the flat rows that match. No figure changes, and an open timer that is left out
 * gives way to its nearest ancestor. `view` borrows from `profile`, and must be released even if
 * memory ran out, which gives false. */
bool tpi_profile_select(const tpi_profile *profile, const char *filter, size_t depth,
                        tpi_profile *view);

#endif
