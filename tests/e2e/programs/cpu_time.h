/* Work that is measured in CPU time, so that its story is the same on a loaded machine. */
#ifndef CPU_TIME_H
#define CPU_TIME_H

#include <time.h>

static inline double seconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline double thread_seconds(void) {
    return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

/* Repeats a statement, with few readings of the CPU clock. A crowded machine may switch threads at
 * each, and then its tick, which takes samples and counts system time, can miss this one. */
#define FOR_CPU_SECONDS(seconds)                                                                   \
    for (double end = thread_seconds() + (seconds), left; (left = end - thread_seconds()) > 0;)    \
        for (double until = seconds_on(CLOCK_MONOTONIC) + left;                                    \
             seconds_on(CLOCK_MONOTONIC) < until;)

#endif
