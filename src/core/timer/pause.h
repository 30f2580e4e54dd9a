/* The part of a run that counts: since its start or its latest reset, and outside its pauses. */
#ifndef TPI_TIMER_PAUSE_H
#define TPI_TIMER_PAUSE_H

#include "core/timer/tare.h"

/* A run starts at this tick and this CPU time, not paused. */
void tpi_pauses_start_run(int64_t start, int64_t cpu_nanoseconds);
/* Applies to the timers of every thread, and to the steps. One caller at a time. */
void tpi_timers_change(tpi_tare_event change);

/* These are safe in a signal handler. */
int64_t tpi_counted_ticks(int64_t now);
double tpi_counted_cpu_seconds(void);
uint64_t tpi_counted_steps(void);
/* A clock that stands still during a pause. */
int64_t tpi_unpaused_now(void);

#endif
