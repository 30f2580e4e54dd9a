/* Keeping the profiler's own calls of malloc out of the heap's accounts. */
#ifndef TPI_BASE_ASIDE_H
#define TPI_BASE_ASIDE_H

#include "base/compiler.h"

/* While this is above 0, the thread's blocks are not counted. memory.c defines it. */
extern TPI_HIDDEN TPI_THREAD_LOCAL int tpi_aside;

/* Volatile, since compilers take it that malloc reads none of our variables. */
#define TPI_ASIDE_ADD(change) (*(volatile int *)&tpi_aside += (change))
#define TPI_ASIDE(statement)                                                                       \
    do {                                                                                           \
        TPI_ASIDE_ADD(1);                                                                          \
        __atomic_signal_fence(__ATOMIC_SEQ_CST);                                                   \
        statement;                                                                                 \
        __atomic_signal_fence(__ATOMIC_SEQ_CST);                                                   \
        TPI_ASIDE_ADD(-1);                                                                         \
    } while (0)

#endif
