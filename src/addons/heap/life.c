#include "addons/heap/life.h"

#include "addons/heap/extras.h"
#include "addons/heap/family.h"
#include "addons/heap/stack.h"
#include "addons/heap/watch.h"
#include "core/run/addon.h"

#include <errno.h>

#pragma weak __sanitizer_get_allocated_size
size_t __sanitizer_get_allocated_size(const void *block);

static const tpi_core *core;
static const char *obstacle; /* why nothing is counted, until that has been said */

void tp_private_heap(void) {}

static void start(const tpi_settings *settings, bool is_plain) {
    static bool is_forked;
    int rank = 0, ranks = 1;
    /* The loader's lock may have been held as the child was made. */
    if (!settings->heap || !settings->memprof_enabled || (is_plain && is_forked))
        return;
    is_forked = true;
    if (TPI_LOAD(tpi_heap_core)) {
        tpi_stack_find_own_code();
        tpi_extras_wrap();
        return;
    }
    core->launcher(&rank, &ranks);
    if (obstacle && rank == 0)
        core->warn("the heap is not measured: %s", obstacle);
    obstacle = is_plain ? obstacle : NULL; /* a plain run that is replaced has said nothing */
}

static void stop(void) {}

static void follow(bool is_paused, bool forget) {
    (void)is_paused, (void)forget;
}

static bool capture(tpi_capture *unused) {
    (void)unused;
    return true;
}

/* Before the program's own constructors. */
__attribute__((constructor(101))) static void load(void) {
    static const tpi_heap_host host = {tpi_heap_flags, tpi_stack_trace};
    static const tpi_addition addition = {
        .start = start, .stop = stop, .follow = follow, .capture = capture};
    int saved = errno;
    if (!(core = tp_private_core(TPI_CORE_VERSION)))
        return;
    if (__sanitizer_get_allocated_size) {
        obstacle = "the program has a sanitizer's malloc";
    } else if (!tpi_family_is_called()) {
        obstacle = "malloc is inside the program, or in a library before libtinyprof-heap";
    } else if (core->heap->attach(&host)) {
        tpi_stack_find_own_code();
        TPI_PUBLISH(tpi_heap_core, core->heap);
    }
    core->add(&addition);
    errno = saved;
}
