/* The sums over the phases of parallel regions. Only the thread that leads the measured team writes
 * them, and all are in ticks. */
#ifndef TPI_TIMER_BALANCE_H
#define TPI_TIMER_BALANCE_H

#include "core/timer/tree.h"

typedef struct tpi_timer_share {
    const tp_path *path;
    int64_t ticks;
} tpi_timer_share;

/* What one thread has done in a phase. A cancelled thread may write it while it is read. */
typedef struct tpi_note {
    _Alignas(TPI_CACHE_LINE) uint64_t phase; /* it is written last */
    int64_t work;                            /* without stalls */
    int64_t waited, ended_at;                /* before its last work ended, and when that was */
    int64_t task_at;                         /* when it last took a task */
    tpi_timer_share *timers;
    uint32_t timer_count;
} tpi_note;

typedef struct tpi_phase {
    uint64_t number;
    const tp_path *around; /* the innermost timer outside the region */
    int threads;
    const tpi_note *(*note_of)(int thread, uint64_t phase);
    int64_t start;
    int64_t ticks; /* those of the run that it took */
    bool counts;   /* not if the run was paused or reset in it */
} tpi_phase;

/* Adds a phase, and gives when its last work ended. Unless every thread has a note of it, its time
 * is left out of every figure. */
int64_t tpi_balance_add(const tpi_phase *phase);
/* Forgets all sums. For any thread. */
void tpi_balance_reset(void);
/* A phase is under way since the run had this many counted ticks; -1 if none is. A report leaves
 * its time out. */
void tpi_balance_await(int64_t since);

#endif
