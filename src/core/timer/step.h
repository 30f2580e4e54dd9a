/* Where a step ends: at tp_step, and at the end of the step timer. */
#ifndef TPI_TIMER_STEP_H
#define TPI_TIMER_STEP_H

#include "core/timer/step_note.h"
#include "core/timer/thread.h"

/* The timer whose end is a step: a name, or the end of a path. "" is none. */
void tpi_step_timer_set(const char *name);
bool tpi_step_timer_has_ended(void);

/* Takes a new timer's node off the hot path, if its end may be a step. */
void tpi_step_mark(tpi_node *node);
/* For such a node, when its call has ended. */
void tpi_step_timer_ended(const tpi_thread *thread, const tpi_node *node);

/* Who is told of each step, before the hooks, and that the alarm's tick has passed. Any thread may
 * call either, also in a signal handler. */
typedef struct tpi_step_listener {
    void (*step)(tpi_step_note note);
    void (*alarm)(void);
} tpi_step_listener;

/* Before the timers are switched on. `listener` must last for ever. */
void tpi_step_listen(const tpi_step_listener *listener);

/* The alarm needs no thread: whoever has read the clock, and has time to spare, looks at it. */
#define TPI_NO_ALARM INT64_MAX
extern TPI_HIDDEN int64_t tpi_step_alarm;
void tpi_step_ring(void);

static inline void tpi_step_set_alarm(int64_t tick) {
    TPI_PUBLISH(tpi_step_alarm, tick);
}

static inline void tpi_step_notice_time(int64_t now) {
    if (TPI_UNLIKELY(now >= TPI_LOAD(tpi_step_alarm)))
        tpi_step_ring();
}

#endif
