/* The report of a run that ends without tp_finalize, and the answer to the status signal. */
#ifndef TPI_RUN_ENDING_H
#define TPI_RUN_ENDING_H

#include "tinyprof/status.h"

#include <stdbool.h>

/* Between these two, a signal or an exit leaves a report. */
void tpi_endings_start(void);
void tpi_endings_stop(void);
/* A forked child watches its own ending from now on. */
void tpi_endings_follow_fork(void);
/* For _exit, which only the preload can see. Safe in a signal handler and after vfork. */
void tpi_report_bare_exit(void);

/* All that tp_flush or tp_finalize can do if tpi_was_interrupted: this process's own report. */
tp_status tpi_report_from_handler(bool is_final);

/* Whether a death has been reported. A later tp_flush shows that the program lives on. */
bool tpi_run_is_dying(void);
void tpi_run_survived(void);
/* A program that gives up over a bad inputs file has nothing to report. */
bool tpi_run_gave_up(void);

#endif
