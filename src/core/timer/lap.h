/* What one thread spends in each timer during a *lap*: a phase of a parallel region. A lap lists
 * the nodes that it enters, so its cost does not depend on how many others there are. */
#ifndef TPI_TIMER_LAP_H
#define TPI_TIMER_LAP_H

#include "core/timer/thread.h"

/* The caller joins a team, and the main thread leaves it. A worker cannot know when its region has
 * ended, and so stays in its last lap. The first gives false if the caller can have no laps. */
bool tpi_laps_join(bool leads);
void tpi_laps_leave(void);

/* Starts the caller's next lap. */
void tpi_lap_start(int64_t now);
/* Takes the ticks of a wait from the timers that were open during it. */
void tpi_lap_leave_out(int64_t ticks);
/* Visits the timers that have had time in the lap so far. A path may come more than once. */
void tpi_lap_each(int64_t now, void (*visit)(void *user, const tp_path *path, int64_t ticks),
                  void *user);

/* In a lap, before the library begins a call of `node`. */
void tpi_lap_note(tpi_thread *thread, tpi_node *node);

#endif
