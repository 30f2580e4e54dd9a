/* Timers that run once in each step. docs/from-amrex.md says whose they are. */
#ifndef TPI_AMREX_STEP_TIMERS_H
#define TPI_AMREX_STEP_TIMERS_H

/* It ends with NULL. */
extern const char *const tpi_amrex_step_timers[];

#endif
