/* The figures that the formats of --callers lay out. */
#ifndef TPI_CALLERS_WAYS_H
#define TPI_CALLERS_WAYS_H

#include "command/callers/callers.h"

/* The calls of the timer that came by one chain of callers. Figures are the mean rank's. */
typedef struct tpi_way {
    const char *name; /* of the chain's outermost timer; NULL if that is the top of the tree */
    size_t callee;    /* the chain without it; TPI_NONE in the first way, which is the timer */
    size_t first_caller, next; /* the most time first; TPI_NONE ends them */
    size_t depth;
    double calls;
    double recursive_calls; /* those of them inside another call, whose time has theirs */
    double seconds, share;  /* inclusive; per cent of all the timer's */
    bool is_estimate;
} tpi_way;

struct tpi_callers {
    tpi_pool pool;
    tpi_way *ways;
    size_t count;
    double share_of_run;
    uint64_t ranks;
};

#endif
