#include "core/timer/warning.h"

#include "base/error.h"
#include "core/profile/profile.h"

enum { MAX_NESTING_WARNINGS = 10 };

static uint32_t run;
static unsigned limits_reached, nesting_warnings;

void tpi_warnings_start_run(void) {
    TPI_BUMP(run, 1);
    TPI_STORE(limits_reached, 0);
    TPI_STORE(nesting_warnings, 0);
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

/* Gives true the first time in a run. */
static bool mark(tpi_name *name) {
    uint32_t now = TPI_LOAD(run);
    return TPI_LOAD(name->warned_in_run) != now &&
           __atomic_exchange_n(&name->warned_in_run, now, __ATOMIC_RELAXED) != now;
}

static bool may_warn(void) {
    unsigned earlier = __atomic_fetch_add(&nesting_warnings, 1, __ATOMIC_RELAXED);
    if (earlier == MAX_NESTING_WARNINGS)
        tpi_warn("more timers are wrongly nested; they are repaired without a warning");
    return earlier < MAX_NESTING_WARNINGS;
}

void tpi_warn_of_open_inner(const tpi_node *ended, const tpi_node *inner) {
    /* Marking all that are about to be closed keeps their own late ends quiet. */
    const tpi_name *named = NULL;
    for (; inner != ended; inner = inner->parent)
        if (!(inner->key & TPI_GRAFT) && mark(inner->path->name) && !named)
            named = inner->path->name;
    if (named && may_warn())
        tpi_warn("timer \"%.400s\" ended while \"%.400s\" was still open inside it; both end here",
                 ended->path->name->text, named->text);
}

void tpi_warn_of_stray_end(tpi_name *name, const tpi_node *current) {
    if (!mark(name) || !may_warn())
        return;
    if (current->key & TPI_GRAFT)
        tpi_warn("timer \"%.400s\" ended, but no timer is open on this thread; ignored",
                 name->text);
    else
        tpi_warn("timer \"%.400s\" ended, but it is not open (\"%.400s\" is); ignored", name->text,
                 current->path->name->text);
}
