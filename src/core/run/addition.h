/* Add-ons that measure by themselves, as the heap's and the sampler do, and add to each snapshot.
 */
#ifndef TPI_RUN_ADDITION_H
#define TPI_RUN_ADDITION_H

#include "core/settings/settings.h"
#include "core/timer/timer.h"

/* The core calls one of the first three at a time. */
typedef struct tpi_addition {
    /* A run begins to measure. So does a forked child of a plain run, with no `stop` before. */
    void (*start)(const tpi_settings *settings, bool is_plain);
    /* It has ended or is replaced, or this is a forked child of any other run. */
    void (*stop)(void);
    /* After tp_pause or tp_resume; with `forget`, after tp_reset. */
    void (*follow)(bool is_paused, bool forget);
    /* After the timers and the arenas. It only reads live state, and is safe in a signal handler if
     * the capture is urgent. False if memory ran out. */
    bool (*capture)(tpi_capture *capture);
    bool samples; /* it is the one that follows `sample_hz` */
} tpi_addition;

/* It must last for ever. If a run is going, it starts at once. The caller has the turn. */
void tpi_additions_add(const tpi_addition *addition);

void tpi_additions_start(const tpi_settings *settings, bool is_plain);
void tpi_additions_stop(void);
void tpi_additions_follow(bool is_paused, bool forget);
bool tpi_additions_capture(tpi_capture *capture);

#endif
