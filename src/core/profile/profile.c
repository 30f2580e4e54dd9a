#include "core/profile/profile.h"

#include <string.h>

void tpi_profile_init(tpi_profile *profile) {
    *profile =
        (tpi_profile){.meta = {.ranks = 1,
                               .job_ranks = 1,
                               .rank = -1,
                               .ended_rank = -1,
                               .print_threshold = 1,
                               .ended_by = "",
                               .run_id = "",
                               .command = "",
                               .job_id = "",
                               .clock = "",
                               .library_version = "",
                               .note = "",
                               .lacks = TPI_BIT(tpi_meta, cpus) | TPI_BIT(tpi_meta, timer_cost) |
                                        TPI_BIT(tpi_meta, start_time)}};
}

void tpi_profile_release(tpi_profile *profile) {
    tpi_pool_release(&profile->pool);
    tpi_pool_release(&profile->series_pool);
    tpi_profile_init(profile);
}

int tpi_open_timer_order(const void *left, const void *right, const void *unused) {
    const tpi_open_timer *a = left, *b = right;
    (void)unused;
    if (a->timer != b->timer)
        return a->timer < b->timer ? -1 : 1;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->thread > b->thread) - (a->thread < b->thread);
}

bool tpi_communicator_is_busy(const tpi_communicator *communicator) {
    for (size_t i = 0; i < communicator->recent_count; i++)
        if (communicator->recent[i].in_progress)
            return true;
    return false;
}

bool tpi_is_reserver(const char *timer) {
    return strncmp(timer, "The_", 4) == 0 && strstr(timer, "Arena::Initialize()");
}

const tpi_usage *tpi_reserver_of(const tpi_arena_figures *arena) {
    for (size_t i = 0; i < arena->flat_count; i++)
        if (tpi_is_reserver(arena->flat[i].name))
            return &arena->flat[i].usage;
    return NULL;
}

void tpi_functions_each(tpi_profile *profile, void (*visit)(tpi_functions *, bool, void *),
                        void *user) {
    visit(&profile->functions, false, user);
    for (size_t i = 0; i < profile->timer_count; i++)
        visit(&profile->timers[i].functions, false, user);
    for (size_t a = 0; a < profile->arena_count; a++)
        for (size_t i = 0; i < profile->arenas[a].site_count; i++)
            visit(&profile->arenas[a].sites[i].callers, true, user);
}
