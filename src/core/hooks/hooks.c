#include "core/hooks/hooks.h"

#include "base/callout.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/fork.h"
#include "base/memory.h"
#include "base/meter.h"
#include "base/sized.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

enum { MAX_SETS = 32 };
#define CALIBRATION_SECONDS 0.005

/* Never changed or freed, so that callers need no lock. Equal sets share one copy. */
typedef struct copy {
    tp_hooks hooks;
    struct copy *next;
} copy;

static struct {
    const tp_hooks *hooks;
    uint32_t ticket; /* grows with each set that is added */
} sets[MAX_SETS];
static size_t sets_used;
static uint32_t last_ticket;

static tpi_lock lock = TPI_LOCK_INIT(TPI_LOCK_HOOKS);
static tpi_pool pool;
static copy *copies;
static bool running, with_memory;
static int64_t run_start;
static double tick_seconds; /* fixed before the first event, so that times never step back */
static long steps;
static void (*on_memory_hooks)(void);
static TPI_THREAD_LOCAL struct {
    const tpi_mark *in_hook;
    int *error; /* &errno, which is otherwise a call away; NULL until the thread's first event */
} caller;

char tpi_own_hooks;

static void set_up(void) {
    tpi_clock_init();
    tpi_hold_at_fork(TPI_LOCK_HOOKS, &lock, NULL, NULL);
}

static void begin_change(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    tpi_lock_take(&lock);
}

static void end_change(void) {
    bool timers = false, memory = false;
    for (size_t i = 0; running && i < sets_used; i++) {
        const tp_hooks *hooks = sets[i].hooks;
        timers |= hooks && (hooks->begin || hooks->end);
        memory |= hooks && (hooks->alloc || hooks->free);
    }
    tpi_detour_set(TPI_DETOUR_TIMER_HOOKS, timers);
    tpi_detour_set(TPI_DETOUR_MEMORY_HOOKS, memory && with_memory);
    if (memory && with_memory && on_memory_hooks)
        on_memory_hooks();
    tpi_lock_drop(&lock);
}

void tpi_hooks_announce_memory(void (*notice)(void)) {
    begin_change();
    on_memory_hooks = notice;
    end_change();
}

void tpi_hooks_start(int64_t start, bool memory) {
    begin_change();
    TPI_STORE(run_start, start);
    TPI_STORE(steps, 0);
    running = true;
    with_memory = memory;
    end_change();
}

void tpi_hooks_stop(void) {
    begin_change();
    running = false;
    end_change();
}

static const tp_hooks *find_copy(const tp_hooks *hooks) {
    for (const copy *c = copies; c; c = c->next)
        if (memcmp(&c->hooks, hooks, sizeof *hooks) == 0)
            return &c->hooks;
    return NULL;
}

static size_t find_set(const tp_hooks *kept) {
    size_t at = 0;
    while (at < MAX_SETS && sets[at].hooks != kept)
        at++;
    return at;
}

static tp_status add(const tp_hooks *hooks) {
    size_t at = find_set(NULL);
    if (at == MAX_SETS)
        return TPI_FAIL(TP_OVER_LIMIT, "%d sets of hooks are already active", MAX_SETS);
    const tp_hooks *kept = find_copy(hooks);
    if (!kept) {
        copy *fresh = TPI_NEW(&pool, copy, 1);
        if (!fresh)
            return TPI_FAIL(TP_NO_MEMORY, "out of memory for a set of hooks");
        *fresh = (copy){*hooks, copies};
        copies = fresh;
        kept = &fresh->hooks;
    }
    if (!last_ticket)
        tick_seconds = tpi_clock_tick_seconds(CALIBRATION_SECONDS);
    TPI_STORE(sets[at].ticket, last_ticket + 1);
    TPI_PUBLISH(sets[at].hooks, kept);
    TPI_PUBLISH(sets_used, TPI_MAX(sets_used, at + 1));
    TPI_PUBLISH(last_ticket, last_ticket + 1);
    return TP_OK;
}

static tp_status take_out(const tp_hooks *hooks) {
    const tp_hooks *kept = find_copy(hooks);
    size_t at = kept ? find_set(kept) : MAX_SETS;
    if (at == MAX_SETS)
        return TPI_FAIL(TP_NOT_FOUND, "this set of hooks is not active");
    TPI_PUBLISH(sets[at].hooks, NULL);
    return TP_OK;
}

static tp_status change(const tp_hooks *given, tp_status (*action)(const tp_hooks *)) {
    tp_hooks hooks;
    if (!tpi_sized_read(&hooks, sizeof hooks, given, TPI_BYTES_THROUGH(tp_hooks, begin)))
        return TPI_FAIL(TP_BAD_CALL, "a set of hooks must start as TP_HOOKS_INIT");
    begin_change();
    tp_status status = action(&hooks);
    end_change();
    return status;
}

tp_status tp_hooks_add(const tp_hooks *hooks) {
    return change(hooks, add);
}

tp_status tp_hooks_remove(const tp_hooks *hooks) {
    return change(hooks, take_out);
}

/* `member` is the hook's offset in tp_hooks. It reaches those of the first `used` sets that came by
 * `ticket`. Ends go in reverse, so that tools nest. */
TPI_INLINE void call_sets(size_t member, tp_event *event, int64_t now, uint32_t ticket, size_t used,
                          bool is_timed, tpi_mark *here) {
    int *error = caller.error, saved = *error;
    event->time = (double)(now - TPI_LOAD(run_start)) * tick_seconds;
    caller.in_hook = tpi_mark_set(here);
    for (size_t i = 0; i < used; i++) {
        size_t at = member == offsetof(tp_hooks, end) ? used - 1 - i : i;
        const tp_hooks *hooks = TPI_ACQUIRE(sets[at].hooks);
        tp_hook hook = NULL;
        if (TPI_LIKELY(hooks) && TPI_LIKELY(TPI_LOAD(sets[at].ticket) <= ticket))
            memcpy(&hook, (const char *)hooks + member, sizeof hook);
        if (TPI_UNLIKELY(!hook))
            continue;
        bool is_aside = is_timed && hooks->user != &tpi_own_hooks;
        int64_t left_at = is_aside ? tpi_meter_leave() : 0;
        hook(hooks->user, event);
        if (is_aside)
            tpi_meter_return(left_at);
    }
    caller.in_hook = NULL;
    *error = saved;
}

/* `here` is not yet set. */
TPI_INLINE bool may_call(tpi_mark *here) {
    if (TPI_UNLIKELY(!caller.error))
        caller.error = &errno;
    return TPI_LIKELY(!caller.in_hook) || !tpi_call_is_under_way(caller.in_hook, here);
}

/* Gives the ticket, or 0 if it reached no set. */
TPI_INLINE uint32_t call_all(size_t member, tp_event event, int64_t now, uint32_t ticket,
                             bool is_timed) {
    tpi_mark *here = TPI_NEW_MARK();
    if (!ticket || !may_call(here))
        return 0;
    call_sets(member, &event, now, ticket, TPI_ACQUIRE(sets_used), is_timed, here);
    return ticket;
}

TPI_INLINE tp_event timer_event(const char *name) {
    return (tp_event){.name = name, .step = TPI_LOAD(steps)};
}

TPI_NOINLINE static uint32_t call_timed(const char *name, int64_t now, uint32_t ticket,
                                        size_t member) {
    int64_t start = tpi_meter_start();
    ticket = call_all(member, timer_event(name), now, ticket, true);
    tpi_meter_add(&tpi_own_cost.meter, tpi_meter_stop(start), TPI_METER_LONGEST);
    return ticket;
}

TPI_NOINLINE static uint32_t call_several(const char *name, int64_t now, uint32_t ticket,
                                          size_t member) {
    return call_all(member, timer_event(name), now, ticket, false);
}

/* One set is the usual case. It needs no loop, and so half the registers. */
TPI_NOINLINE static uint32_t call_one(const char *name, int64_t now, uint32_t ticket,
                                      size_t member) {
    tp_event event = timer_event(name);
    call_sets(member, &event, now, ticket, 1, false, TPI_NEW_MARK());
    return ticket;
}

TPI_INLINE uint32_t call_for_timer(const char *name, int64_t now, uint32_t ticket, size_t member) {
    if (tpi_meter_is_due(&tpi_own_cost.meter))
        return call_timed(name, now, ticket, member);
    if (TPI_UNLIKELY(TPI_ACQUIRE(sets_used) != 1 || !caller.error || caller.in_hook))
        return call_several(name, now, ticket, member);
    return call_one(name, now, ticket, member);
}

/* The arenas meter these, as a part of their own calls. */
TPI_INLINE void call_for_memory(size_t member, tp_event event) {
    event.step = TPI_LOAD(steps);
    call_all(member, event, tpi_clock_now(), tpi_hooks_added(), tpi_own_cost.is_timing);
}

uint32_t tpi_hooks_begin(const char *name, int64_t now) {
    return call_for_timer(name, now, tpi_hooks_added(), offsetof(tp_hooks, begin));
}

void tpi_hooks_end(const char *name, int64_t now, uint32_t ticket) {
    call_for_timer(name, now, ticket, offsetof(tp_hooks, end));
}

void tpi_hooks_alloc(const char *arena, const void *block, size_t bytes) {
    call_for_memory(offsetof(tp_hooks, alloc),
                    (tp_event){.name = arena, .block = block, .bytes = bytes});
}

void tpi_hooks_free(const char *arena, const void *block, size_t bytes) {
    call_for_memory(offsetof(tp_hooks, free),
                    (tp_event){.name = arena, .block = block, .bytes = bytes});
}

void tpi_hooks_step(void) {
    long step = __atomic_add_fetch(&steps, 1, __ATOMIC_RELAXED);
    call_all(offsetof(tp_hooks, step), (tp_event){.name = "", .step = step}, tpi_clock_now(),
             tpi_hooks_added(), false);
}

long tpi_hooks_steps(void) {
    return TPI_LOAD(steps);
}

uint32_t tpi_hooks_added(void) {
    return TPI_ACQUIRE(last_ticket);
}

double tpi_hooks_now(void) {
    return (double)(tpi_clock_now() - TPI_LOAD(run_start)) * tick_seconds;
}

double tpi_hooks_time_correction(void) {
    return tick_seconds > 0 ? tpi_clock_tick_seconds(0) / tick_seconds : 1;
}
