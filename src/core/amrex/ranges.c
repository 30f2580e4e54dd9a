#include "core/amrex/ranges.h"

#include "core/backends/tools.h"
#include "core/run/job.h"
#include "tinyprof.h"

static void push(void *host, const tp_event *event) {
    ((const tp_private_amrex_host *)host)->push_range(event->name);
}

static void pop(void *host, const tp_event *event) {
    (void)event;
    ((const tp_private_amrex_host *)host)->pop_range();
}

static bool has_roctx(const tp_private_amrex_host *host) {
    return host->push_range && host->pop_range;
}

#define ROCTX_HOOKS(host) (&(tp_hooks){sizeof(tp_hooks), host, .begin = push, .end = pop})

/* Hooks take the timers off the hot path. Every CUDA build has NVTX, so that waits for a listener;
 * ROCTX is there only if the build asked for it. */
void tpi_amrex_ranges_start(tp_private_amrex_host *host) {
    if (has_roctx(host))
        tp_hooks_add(ROCTX_HOOKS(host));
    else if (host->has_device && TP_PRIVATE_ON())
        tpi_tools_serve_nvtx(tpi_place->leads);
}

void tpi_amrex_ranges_stop(tp_private_amrex_host *host) {
    if (has_roctx(host))
        tp_hooks_remove(ROCTX_HOOKS(host));
}
