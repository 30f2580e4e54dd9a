/* Looking, at random moments, at which timers each thread has open. */
#ifndef TPI_TIMER_SAMPLE_H
#define TPI_TIMER_SAMPLE_H

#include <stdint.h>

/* A counted timer whose calls last over `long_call` ticks goes back to being timed. */
void tpi_samples_begin(int64_t long_call);
/* The watcher's task. Takes one sample, and gives the nanoseconds until the next. */
int64_t tpi_sample(void);

#endif
