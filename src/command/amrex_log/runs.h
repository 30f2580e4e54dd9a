/* The runs of a log, as told by the lines with which AMReX starts and ends. */
#ifndef TPI_AMREX_LOG_RUNS_H
#define TPI_AMREX_LOG_RUNS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The latest run. All zeros is a log in which none has begun. */
typedef struct tpi_log_run {
    size_t number, line;     /* both from 1 */
    size_t reports;          /* that have any table */
    uint64_t ranks, threads; /* 0 if the log does not say */
    bool announced, initialized, finalized;
    char version[64];
} tpi_log_run;

/* Reads "MPI initialized with 4 MPI processes", "AMReX (24.07) finalized" and their like, into a
 * run of which nothing else is set. False for any other line. */
bool tpi_log_run_line(const char *line, tpi_log_run *said);

/* Adds what a line said, or a report, to `run`, or starts the next run with it. */
void tpi_log_run_add(tpi_log_run *run, const tpi_log_run *said, size_t line);

/* amrex::Finalize prints it right after the report. A flush does not. */
bool tpi_log_is_from_finalize(const char *line);

#endif
