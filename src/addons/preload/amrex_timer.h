/* What stands in the place of an amrex::TinyProfiler or TinyProfileRegion. AMReX defines all of
 * their members out of line, so nothing else looks into it. */
#ifndef TPI_PRELOAD_AMREX_TIMER_H
#define TPI_PRELOAD_AMREX_TIMER_H

#include <stdbool.h>

/* No larger than the std::string that both of AMReX's classes start with. */
typedef struct tpi_amrex_timer {
    const void *mark; /* tells ours from one that AMReX made before it was served */
    char *name;
    bool only_names_memory;
} tpi_amrex_timer;

extern bool tpi_amrex_is_initializing;

static inline bool tpi_amrex_timer_is_ours(const tpi_amrex_timer *timer) {
    return timer->mark == &tpi_amrex_is_initializing;
}

void tpi_amrex_timer_make(tpi_amrex_timer *timer, const char *prefix, const char *name,
                          bool starts);
/* Inside amrex::Initialize, a timer names the memory that it allocates but is not timed. */
void tpi_amrex_timer_start(tpi_amrex_timer *timer);
void tpi_amrex_timer_stop(tpi_amrex_timer *timer);
void tpi_amrex_timer_end(tpi_amrex_timer *timer);

#endif
