/* Each timer's *take* of the synchronized steps, and the whole run that it stands for. The timers
 * record as ever. Whoever ends a step reads them all at the borders of those steps. */
#ifndef TPI_TIMER_TAKES_H
#define TPI_TIMER_TAKES_H

#include "core/timer/thread.h"

typedef enum tpi_border {
    TPI_FIRST_STEP_ENDS,
    TPI_DRAWN_STEP_BEGINS,
    TPI_DRAWN_STEP_ENDS,
    TPI_LONGEST_DRAWN_STEP_ENDS /* so far */
} tpi_border;

/* All of these need tpi_tree_lock. A look gives false if memory ran out. */
bool tpi_takes_look(tpi_border border, int64_t now);
void tpi_takes_forget(void);
/* Whether any look has found a timer on the thread. */
bool tpi_takes_have_seen(const tpi_thread *thread);

/* Of the run so far. */
typedef struct tpi_take_scale {
    uint64_t steps, synchronized_steps;
    int64_t synchronized_ticks;
    bool has_freak; /* the longest of those steps stands only for itself */
} tpi_take_scale;

/* Whether any synchronized step has seen the timer. */
bool tpi_node_was_synchronized(const tpi_node *node);

/* The ticks of `node` over the whole run, if they are scaled in the way that suits `by`. A timer's
 * exclusive time is scaled in its own way, and its inclusive time is a sum of those. */
int64_t tpi_take_scaled(const tpi_node *node, const tpi_node *by, const tpi_take_scale *scale,
                        int64_t now);

#endif
