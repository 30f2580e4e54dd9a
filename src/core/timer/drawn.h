/* The steps that are drawn to be synchronized. With a fraction of 0.02, that is one of steps 2 to
 * 51, one of 52 to 101, and so on. A hash says which, so ranks agree with no message, and there is
 * no stride that could fall in with a period of the program's. Step 1 holds the start-up. */
#ifndef TPI_TIMER_DRAWN_H
#define TPI_TIMER_DRAWN_H

#include "core/profile/profile.h"
#include "core/timer/step_note.h"
#include "core/timer/takes.h"

/* A fraction of 0 draws none. */
void tpi_drawn_start_run(bool around_every_timer, double fraction);
bool tpi_drawn_is_asked(void);
/* Whether the step under way was drawn. */
bool tpi_drawn_is_open(void);
/* Forgets all steps, so that the next is step 1. */
void tpi_drawn_reset(void);

/* At the end of each step. It may call the program. */
tpi_step_note tpi_drawn_end_step(void);

/* Both are safe in a signal handler. Steps are those that count: see tare.h. */
tpi_take_scale tpi_drawn_so_far(void);
tpi_synchronization tpi_drawn_describe(double tick_seconds, int rank);

#endif
