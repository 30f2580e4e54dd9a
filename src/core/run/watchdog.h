/* The watcher's task that finds a hang, has the job give one verdict, and ends the job if asked. */
#ifndef TPI_RUN_WATCHDOG_H
#define TPI_RUN_WATCHDOG_H

/* The caller of each has the turn. Without hang_seconds they start no thread. */
void tpi_watchdog_start(void);
void tpi_watchdog_stop(void);
/* After a stop, when the run goes on with other ranks. It keeps the stalls. */
void tpi_watchdog_resume(void);

#endif
