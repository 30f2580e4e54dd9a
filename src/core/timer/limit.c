#include "core/timer/limit.h"

#include "base/error.h"
#include "core/profile/profile.h"

static unsigned limits_reached;

void tpi_limits_start_run(void) {
    TPI_STORE(limits_reached, 0);
}

void tpi_warn_of_limit(tpi_limit limit, const char *name) {
    unsigned bit = 1U << limit;
    if (TPI_LOAD(limits_reached) & bit ||
        __atomic_fetch_or(&limits_reached, bit, __ATOMIC_RELAXED) & bit)
        return;
    if (limit == TPI_LIMIT_NAME)
        tpi_warn("timer \"%.60s...\" has a name past the limit of %d bytes; such names are cut",
                 name, TPI_MAX_NAME_BYTES);
    else if (limit == TPI_LIMIT_DEPTH)
        tpi_warn("timer \"%.200s\" is nested past the limit of %d levels (is an end missing?); "
                 "such timers are counted as \"" TPI_FOLD_NAME "\"",
                 name, TPI_MAX_DEPTH - 1);
    else
        tpi_warn("no room for timer \"%.200s\": the limit is %d distinct timers and 64 MiB of "
                 "names, memory permitting; new ones are counted as \"" TPI_FOLD_NAME "\"",
                 name, TPI_MAX_TIMERS);
}
