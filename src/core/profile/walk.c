#include "core/profile/walk.h"

tpi_visit *tpi_profile_walk(const tpi_profile *profile, tpi_pool *pool) {
    size_t count = profile->timer_count;
    tpi_visit *visits = TPI_NEW(pool, tpi_visit, count);
    struct place {
        size_t descendants, depth, next_child;
    } *places = TPI_NEW(pool, struct place, count), top = {0};
    if (!visits || !places)
        return NULL;
    for (size_t i = count; i-- > 0;)
        if (profile->timers[i].parent != TPI_NONE)
            places[profile->timers[i].parent].descendants += places[i].descendants + 1;
    for (size_t i = 0; i < count; i++) {
        size_t parent = profile->timers[i].parent;
        struct place *above = parent == TPI_NONE ? &top : &places[parent];
        size_t at = above->next_child;
        above->next_child += places[i].descendants + 1;
        places[i].depth = above->depth + 1;
        places[i].next_child = at + 1;
        visits[at] = (tpi_visit){i, places[i].depth, above->next_child};
    }
    return visits;
}

size_t tpi_profile_path(const tpi_profile *profile, size_t timer,
                        const char *names[TPI_MAX_DEPTH]) {
    size_t depth = 0;
    for (size_t at = timer; at != TPI_NONE && depth < TPI_MAX_DEPTH; depth++)
        at = profile->timers[at].parent;
    for (size_t i = depth; i-- > 0; timer = profile->timers[timer].parent)
        names[i] = profile->timers[timer].name;
    return depth;
}
