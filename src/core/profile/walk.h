/* The rows of `timers` in depth-first order, without recursion. Safe in a signal handler. */
#ifndef TPI_PROFILE_WALK_H
#define TPI_PROFILE_WALK_H

#include "core/profile/profile.h"

typedef struct tpi_visit {
    size_t timer;
    size_t depth; /* 1 at the top */
    size_t end;   /* the first visit after this timer's descendants */
} tpi_visit;

/* One visit per timer; siblings keep their order. NULL if memory ran out. */
tpi_visit *tpi_profile_walk(const tpi_profile *profile, tpi_pool *pool);

/* The names from the top down to `timer`, which may be TPI_NONE. Gives how many. */
size_t tpi_profile_path(const tpi_profile *profile, size_t timer, const char *names[TPI_MAX_DEPTH]);

#endif
