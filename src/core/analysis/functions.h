/* The sampled functions. Their time is CPU time: that of all threads, as the mean over ranks. */
#ifndef TPI_ANALYSIS_FUNCTIONS_H
#define TPI_ANALYSIS_FUNCTIONS_H

#include "core/analysis/sheet.h"

/* The run's list or a timer's: at most `most` functions (0 is all) that reach the threshold, the
 * largest first; "Other"; and then the waiting, and the time without samples. The mean is the time,
 * and the share is of the whole list. A line's source is its row in the list. */
tpi_sheet tpi_analyse_functions(tpi_analysis *a, const tpi_functions *list, size_t most);

/* The timers whose own functions took much of the run's CPU time, without waiting, the largest
 * first. The share is of the run's. A line's source is its row in the analysis's `part`. */
tpi_sheet tpi_analyse_sampled_timers(tpi_analysis *a);

/* What the run's list has beyond the timers' lists. If memory runs out, the pool is marked. */
tpi_functions tpi_functions_untimed(tpi_pool *pool, const tpi_profile *profile);
/* Threads may use more CPU time than a timer lasts. This factor makes its list fit in `seconds`. */
double tpi_functions_fit(const tpi_functions *list, double seconds);

double tpi_functions_seconds(const tpi_functions *list);
/* Whether the row is a function's, and not one of the sums in function.h. */
bool tpi_function_is_code(const tpi_function *function);

#endif
