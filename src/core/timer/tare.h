/* How tp_pause and tp_reset leave time out. No thread may write another's figures, so recording
 * goes on, and a tare beside each figure says how much of it counts. A timer with 5 s at a pause
 * and 8 s at the resume has 5 `kept` and 3 `left_out`. When it has 9, it reads as 6. */
#ifndef TPI_TIMER_TARE_H
#define TPI_TIMER_TARE_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct tpi_tare {
    int64_t kept; /* only while paused */
    int64_t left_out;
} tpi_tare;

typedef enum tpi_tare_event { TPI_PAUSE, TPI_RESUME, TPI_RESET } tpi_tare_event;

/* It changes after the tares have. */
extern TPI_HIDDEN bool tpi_is_paused;

static inline int64_t tpi_tare_read(const tpi_tare *tare, int64_t total) {
    return TPI_ACQUIRE(tpi_is_paused) ? TPI_LOAD(tare->kept) : total - TPI_LOAD(tare->left_out);
}

void tpi_tare_change(tpi_tare *tare, int64_t total, tpi_tare_event change);

#endif
