/* Starting, reporting and ending take turns. */
#ifndef TPI_RUN_TURN_H
#define TPI_RUN_TURN_H

#include "tinyprof/status.h"

#include <stdbool.h>

/* Waits as tpi_claim does. Safe in a signal handler. */
bool tpi_turn_take(long milliseconds);
void tpi_turn_end(void);
bool tpi_turn_is_mine(void);
bool tpi_turn_is_taken(void);

/* A turn in which the host keeps its errno and floating-point flags, and its traps do not fire.
 * False, with a warning, if the caller already has the turn. False too if tpi_was_interrupted,
 * since the holder may wait for us. Leaving gives `status`. */
bool tpi_turn_enter(void);
tp_status tpi_turn_leave(tp_status status);

#endif
