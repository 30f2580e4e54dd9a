#include "addons/openmp/member.h"

#include <pthread.h>

static const tpi_core *core;
static TPI_THREAD_LOCAL struct {
    tpi_team_seat *seat;
    uint64_t region;
} self;

void tp_private_openmp(void) {}

static void ask_core(void) {
    TPI_PUBLISH(core, tp_private_core(TPI_CORE_VERSION));
}

const tpi_core *tpi_openmp_core(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (TPI_UNLIKELY(!TPI_ACQUIRE(core)))
        pthread_once(&once, ask_core);
    return core;
}

uint64_t tpi_openmp_fork(void) {
    return tpi_openmp_core() ? core->teams->fork() : 0;
}

bool tpi_openmp_join(uint64_t region, int thread, int threads) {
    tpi_team_seat *seat = region ? core->teams->join(region, thread, threads) : NULL;
    if (seat) {
        self.seat = seat;
        self.region = region;
    }
    return seat;
}

bool tpi_openmp_is_member(void) {
    return self.seat && self.region == TPI_LOAD(*core->teams->region);
}

bool tpi_openmp_tell(tpi_team_event event) {
    return tpi_openmp_is_member() && core->teams->tell(self.seat, event);
}

void tpi_openmp_end(uint64_t region) {
    if (region)
        core->teams->end(region);
}
