#include "core/hooks/detour.h"

#include "tinyprof/private.h"

unsigned tpi_detours = TPI_DETOUR_OFF;
int tp_private_on;

static int for_programs(unsigned detours) {
    if (detours & TPI_DETOUR_OFF)
        return 0;
    if (detours & TPI_DETOUR_TIMERS)
        return 1;
    return detours & TPI_DETOUR_OPENMP ? TP_PRIVATE_ASK_FIRST : TP_PRIVATE_INLINE;
}

void tpi_detour_set(unsigned detour, bool on) {
    unsigned before = on ? __atomic_fetch_or(&tpi_detours, detour, __ATOMIC_SEQ_CST)
                         : __atomic_fetch_and(&tpi_detours, ~detour, __ATOMIC_SEQ_CST);
    unsigned after = on ? before | detour : before & ~detour;
    /* A core with no run may share the flag with one that has. */
    if (for_programs(before) == for_programs(after))
        return;
    /* Again, if another thread has changed the word meanwhile. */
    do {
        before = after;
        __atomic_store_n(&tp_private_on, for_programs(before), __ATOMIC_SEQ_CST);
        after = __atomic_load_n(&tpi_detours, __ATOMIC_SEQ_CST);
    } while (after != before);
}
