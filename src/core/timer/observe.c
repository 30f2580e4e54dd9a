/* Entering and leaving a node while something else wants to know. */
#include "base/clock.h"
#include "core/hooks/hooks.h"
#include "core/timer/record.h"

#include <errno.h>

static struct {
    void (*call)(void *user);
    void *user;
} device;
static TPI_THREAD_LOCAL bool synchronizing;

void tp_set_device_synchronize(void (*synchronize)(void *user), void *user) {
    device.call = synchronize;
    device.user = user;
}

/* The callback may itself use timers. */
TPI_NOINLINE static void synchronize_device(void) {
    if (!device.call || synchronizing)
        return;
    int saved = errno;
    synchronizing = true;
    device.call(device.user);
    synchronizing = false;
    errno = saved;
}

void *tpi_enter_observed(tpi_thread *thread, tpi_node *node) {
    unsigned detours = TPI_LOAD(tpi_detours);
    if (TPI_UNLIKELY(detours & TPI_DETOUR_SYNCHRONIZE))
        synchronize_device();
    tpi_step_into(thread, node);
    TPI_BUMP(node->calls, 1);
    int64_t now = tpi_clock_now();
    TPI_BUMP(node->ticks, -now);
    if (detours & TPI_DETOUR_TIMER_HOOKS)
        node->hook_ticket = tpi_hooks_begin(node->path->name->text, now);
    return node;
}

void tpi_leave_observed(tpi_thread *thread, tpi_node *node) {
    unsigned detours = TPI_LOAD(tpi_detours);
    if (TPI_UNLIKELY(detours & TPI_DETOUR_SYNCHRONIZE))
        synchronize_device();
    int64_t now = tpi_clock_now();
    TPI_BUMP(node->ticks, now);
    tpi_step_out(thread, node);
    if (detours & TPI_DETOUR_TIMER_HOOKS)
        tpi_hooks_end(node->path->name->text, now, node->hook_ticket);
}

void tp_step(void) {
    if (TPI_LOAD(tp_private_on))
        tpi_hooks_step();
}
