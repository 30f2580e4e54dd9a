#include "core/timer/mistake.h"

#include "base/error.h"

enum { MAX_WARNINGS = 10 };

static uint32_t run;
static unsigned warnings;

void tpi_mistakes_start_run(void) {
    TPI_BUMP(run, 1);
    TPI_STORE(warnings, 0);
}

void tpi_mistake_count(tp_path *path, tpi_mistake mistake, int change) {
    __atomic_add_fetch(&path->mistakes[mistake], change, __ATOMIC_RELAXED);
}

const char *tpi_mistake_words(tpi_mistake mistake) {
    static const char *const words[TPI_MISTAKES] = {
        [TPI_CUT_SHORT] =
            "was still open when the timer around it, or its thread, ended. It was ended "
            "there, so its time may be too short.",
        [TPI_OVERLAPPED] = "outlasted the timer around it. Its time is whole, but the overlap also "
                           "counts for whatever ran meanwhile.",
        [TPI_MOVED] =
            "ended on another thread than it began on. Its time is whole, but the timers that "
            "the first thread began meanwhile sit under it.",
        [TPI_LEFT_OPEN] =
            "was ended by name on another thread, which has no effect. Its time may be "
            "too long, and later timers may sit under it.",
        [TPI_ENDED_TWICE] = "has more ends than begins. If one came early, its time is too short."};
    return words[mistake];
}

bool tpi_mistake_is_new(tpi_name *name) {
    uint32_t now = TPI_LOAD(run);
    return TPI_LOAD(name->warned_in_run) != now &&
           __atomic_exchange_n(&name->warned_in_run, now, __ATOMIC_RELAXED) != now;
}

bool tpi_mistake_take_warning(void) {
    unsigned earlier = __atomic_fetch_add(&warnings, 1, __ATOMIC_RELAXED);
    if (earlier == MAX_WARNINGS)
        tpi_warn("more timers are wrongly nested; they are repaired without a warning");
    return earlier < MAX_WARNINGS;
}
