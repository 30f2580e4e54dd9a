/* The limits on timers, and one warning in each run for each limit that is passed. */
#ifndef TPI_TIMER_LIMIT_H
#define TPI_TIMER_LIMIT_H

enum { TPI_MAX_NAME_BYTES = 4096, TPI_MAX_TIMERS = 500000 };

/* The row that takes the timers past a limit. */
#define TPI_FOLD_NAME "(over the limit)"

typedef enum tpi_limit { TPI_LIMIT_NAME, TPI_LIMIT_DEPTH, TPI_LIMIT_TIMERS } tpi_limit;

void tpi_limits_start_run(void);
void tpi_warn_of_limit(tpi_limit limit, const char *name);

#endif
