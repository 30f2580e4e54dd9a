#include "core/timer/device.h"

#include "base/callout.h"
#include "tinyprof/timer.h"

#include <errno.h>

static struct {
    void (*call)(void *user);
    void *user;
} own;
static struct {
    void (*call)(void *unused);
    bool has_device, waits_itself;
} lent;
static tpi_device_facts facts;
static TPI_THREAD_LOCAL const tpi_mark *synchronizing;

static void note_facts(void) {
    bool lends_device = TPI_LOAD(lent.call) && TPI_LOAD(lent.has_device);
    if (tpi_device_can_synchronize())
        TPI_STORE(facts.has_function, true);
    if (own.call || lends_device)
        TPI_STORE(facts.has_device, true);
    if (lends_device && TPI_LOAD(lent.waits_itself))
        TPI_STORE(facts.waits_itself, true);
}

void tp_set_device_synchronize(void (*synchronize)(void *user), void *user) {
    own.call = synchronize;
    own.user = user;
    note_facts();
}

void tpi_device_lend(void (*synchronize)(void *unused), bool has_device, bool waits_itself) {
    TPI_STORE(lent.has_device, has_device);
    TPI_STORE(lent.waits_itself, waits_itself);
    TPI_STORE(lent.call, synchronize);
    note_facts();
}

void tpi_device_is_absent(void) {
    TPI_STORE(facts.is_absent, true);
}

void tpi_device_start_run(void) {
    TPI_STORE(facts.has_function, false);
    TPI_STORE(facts.has_device, false);
    TPI_STORE(facts.waits_itself, false);
    note_facts();
}

tpi_device_facts tpi_device_so_far(void) {
    return (tpi_device_facts){TPI_LOAD(facts.has_function), TPI_LOAD(facts.has_device),
                              TPI_LOAD(facts.waits_itself), TPI_LOAD(facts.is_absent)};
}

bool tpi_device_can_synchronize(void) {
    return own.call || TPI_LOAD(lent.call);
}

/* The function may itself use timers. */
TPI_NOINLINE void tpi_device_synchronize(void) {
    tpi_mark *here = TPI_NEW_MARK();
    void (*call)(void *) = own.call ? own.call : TPI_LOAD(lent.call);
    if (!call || (synchronizing && tpi_call_is_under_way(synchronizing, here)))
        return;
    int saved = errno;
    synchronizing = tpi_mark_set(here);
    call(own.user);
    synchronizing = NULL;
    errno = saved;
}
