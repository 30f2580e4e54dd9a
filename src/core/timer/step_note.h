/* What the device had to do with a step that has ended. All zeros for most steps. */
#ifndef TPI_TIMER_STEP_NOTE_H
#define TPI_TIMER_STEP_NOTE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct tpi_step_note {
    int64_t drain_ticks; /* at its end, spent waiting for the work of earlier steps too */
    uint32_t one_in;     /* so many steps is synchronized, rounded down */
    bool was_synchronized, next_is_synchronized;
} tpi_step_note;

#endif
