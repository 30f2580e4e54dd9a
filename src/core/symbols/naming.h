/* Gives a profile's unnamed functions their names. It comes after the last merge, so one process
 * does it for a whole job. Safe in a signal handler. */
#ifndef TPI_SYMBOLS_NAMING_H
#define TPI_SYMBOLS_NAMING_H

#include "core/profile/profile.h"

/* How many named rows a list keeps. The rest are added up. */
enum { TPI_MOST_OF_RUN = 256, TPI_MOST_OF_TIMER = 32, TPI_MOST_CALLERS = 32 };

/* Seconds to wait for names where no launcher is about to kill the process. */
#define TPI_NAMING_PATIENCE 30.0

/* Rows of one function become one, and lists are sorted. Rows whose file cannot be read stay
 * unnamed, with one warning. It spends at most about `line_seconds` of CPU time on source lines. */
void tpi_name_functions(tpi_profile *profile, double patience, double line_seconds);

#endif
