/* A timer that shares its clock readings, for add-ons that keep times of their own. */
#ifndef TPI_TIMER_READING_H
#define TPI_TIMER_READING_H

#include <stdint.h>

/* Like tp_private_begin and tp_private_end_scope. Both give the time in ticks, and work with the
 * timers off. */
int64_t tpi_timer_begin_reading(unsigned *slot, const char *literal, void **scope);
int64_t tpi_timer_end_reading(void *scope);

#endif
