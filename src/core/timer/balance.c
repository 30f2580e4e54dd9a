#include "core/timer/balance.h"

#include "core/timer/shortlist.h"

/* As a tpi_thread_balance. */
typedef struct tick_balance {
    int64_t slowest, mean, lost, lead;
    int thread;
} tick_balance;

typedef struct path_sums {
    uint32_t key; /* the path's number */
    uint32_t resets;
    const tp_path *path;
    tick_balance around;                       /* of the regions that it was innermost around */
    tick_balance inside;                       /* of its own calls in regions */
    int64_t phases, worst_slowest, worst_lost; /* of those in `around` */
    struct phase_sums {
        uint64_t phase;
        struct path_sums *next;
        int thread;
        int64_t of_thread, of_slowest, most, total;
    } latest;
} path_sums;

/* Sums with an older count of resets are zeros. So a reset writes nothing that a leader does. */
static uint32_t resets;
static tpi_pool pool;
static tpi_map by_path = TPI_MAP_INIT;
static struct {
    _Alignas(TPI_CACHE_LINE) uint32_t resets;
    int most_threads;
    int64_t awaited_since;
    int64_t in_regions, measured; /* the second leaves out phases that did not count */
    int64_t held, work, lost;     /* over all threads */
} run;

void tpi_balance_await(int64_t since) {
    TPI_STORE(run.awaited_since, since);
}

void tpi_balance_reset(void) {
    __atomic_add_fetch(&resets, 1, __ATOMIC_RELAXED);
}

static void clear(tick_balance *balance) {
    TPI_STORE(balance->slowest, 0);
    TPI_STORE(balance->mean, 0);
    TPI_STORE(balance->lost, 0);
    TPI_STORE(balance->lead, 0);
}

static path_sums *sums_of(const tp_path *path) {
    path_sums *sums = tpi_map_find(&by_path, path->number);
    if (!sums && !(sums = tpi_map_add(&by_path, &pool, path->number, sizeof *sums)))
        return NULL;
    if (sums->resets != run.resets || !sums->path) {
        clear(&sums->around);
        clear(&sums->inside);
        TPI_STORE(sums->phases, 0);
        TPI_STORE(sums->worst_lost, 0);
        TPI_STORE(sums->resets, run.resets);
        TPI_PUBLISH(sums->path, path);
    }
    return sums;
}

static void add(tick_balance *sum, tick_balance phase) {
    TPI_BUMP(sum->slowest, phase.slowest);
    TPI_BUMP(sum->mean, phase.mean);
    TPI_BUMP(sum->lost, phase.lost);
    int64_t lead = sum->lead + (sum->thread == phase.thread ? phase.lost : -phase.lost);
    if (lead < 0)
        TPI_STORE(sum->thread, phase.thread);
    TPI_STORE(sum->lead, lead < 0 ? -lead : lead);
}

/* A timer is blamed for what the slowest thread spent in it beyond the mean. */
static void add_timers(const tpi_phase *phase, const tick_balance *whole) {
    path_sums *first = NULL;
    for (int thread = 0; thread < phase->threads; thread++) {
        const tpi_note *note = phase->note_of(thread, phase->number);
        uint32_t count = TPI_ACQUIRE(note->timer_count);
        const tpi_timer_share *timers = TPI_ACQUIRE(note->timers);
        for (uint32_t i = 0; i < count; i++) {
            const tp_path *path = TPI_ACQUIRE(timers[i].path);
            path_sums *sums = path ? sums_of(path) : NULL;
            if (!sums)
                continue;
            struct phase_sums *own = &sums->latest;
            if (own->phase != phase->number) {
                *own = (struct phase_sums){phase->number, .next = first};
                first = sums;
            }
            int64_t ticks = TPI_LOAD(timers[i].ticks);
            own->of_thread = ticks + (own->thread == thread ? own->of_thread : 0);
            own->thread = thread;
            own->of_slowest += thread == whole->thread ? ticks : 0;
            own->most = TPI_MAX(own->most, own->of_thread);
            own->total += ticks;
        }
    }
    for (path_sums *sums = first; sums; sums = sums->latest.next) {
        int64_t mean = sums->latest.total / phase->threads;
        int64_t excess = TPI_MAX(sums->latest.of_slowest - mean, 0);
        add(&sums->inside, (tick_balance){sums->latest.most, mean, TPI_MIN(excess, whole->lost),
                                          .thread = whole->thread});
    }
}

/* A thread loses the time from when it ran out of work until the slowest would have, had that one
 * never stalled. Say a dynamic schedule gives 9 ms of work to A, and 3 ms to B, which stalls for 6.
 * Both are done at 9 ms, and nothing is lost. Nor has a thread run out while tasks are queued. */
static int64_t lost_by_all(const tpi_phase *phase, int64_t slowest, int64_t last_task_at) {
    int64_t lost = 0;
    for (int thread = 0; thread < phase->threads; thread++) {
        const tpi_note *note = phase->note_of(thread, phase->number);
        int64_t done_at = TPI_LOAD(note->ended_at) - TPI_LOAD(note->waited);
        int64_t busy = TPI_MAX(done_at, last_task_at) - phase->start;
        busy = TPI_MAX(busy, TPI_LOAD(note->work));
        lost += TPI_MAX(slowest - busy, 0);
    }
    return lost;
}

static void follow_resets(void) {
    uint32_t now = TPI_LOAD(resets);
    if (run.resets == now)
        return;
    int64_t *const sums[] = {&run.in_regions, &run.measured, &run.held, &run.work, &run.lost};
    for (size_t i = 0; i < TPI_COUNT(sums); i++)
        TPI_STORE(*sums[i], 0);
    TPI_STORE(run.most_threads, 0);
    TPI_PUBLISH(run.resets, now);
}

int64_t tpi_balance_add(const tpi_phase *phase) {
    tick_balance whole = {0};
    int64_t work = 0, ended_at = phase->start, task_at = 0;
    bool counts = phase->counts, has_timers = false;
    for (int thread = 0; thread < phase->threads; thread++) {
        const tpi_note *note = phase->note_of(thread, phase->number);
        counts &= TPI_ACQUIRE(note->phase) == phase->number;
        int64_t own = TPI_LOAD(note->work);
        if (own > whole.slowest)
            whole = (tick_balance){own, .thread = thread};
        work += own;
        ended_at = TPI_MAX(ended_at, TPI_LOAD(note->ended_at));
        task_at = TPI_MAX(task_at, TPI_LOAD(note->task_at));
        has_timers |= TPI_LOAD(note->timer_count) != 0;
    }
    follow_resets();
    TPI_BUMP(run.in_regions, phase->ticks);
    path_sums *around = counts ? sums_of(phase->around) : NULL;
    if (!around)
        return ended_at;
    int64_t lost = lost_by_all(phase, whole.slowest, task_at);
    whole.mean = work / phase->threads;
    whole.lost = lost / phase->threads;
    add(&around->around, whole);
    TPI_BUMP(around->phases, 1);
    if (whole.lost > around->worst_lost) {
        TPI_STORE(around->worst_lost, whole.lost);
        TPI_STORE(around->worst_slowest, whole.slowest);
    }
    if (has_timers)
        add_timers(phase, &whole);
    TPI_STORE(run.most_threads, TPI_MAX(run.most_threads, phase->threads));
    TPI_BUMP(run.measured, phase->ticks);
    TPI_BUMP(run.held, phase->ticks * phase->threads);
    TPI_BUMP(run.work, work);
    TPI_BUMP(run.lost, lost);
    return ended_at;
}

static void capture_balance(const tpi_capture *capture, tpi_thread_balance *into,
                            const tick_balance *sum) {
    double tick = capture->tick_seconds, lead = tick * (double)TPI_LOAD(sum->lead);
    uint64_t thread = (uint64_t)TPI_LOAD(sum->thread);
    into->slowest_seconds += tick * (double)TPI_LOAD(sum->slowest);
    into->mean_seconds += tick * (double)TPI_LOAD(sum->mean);
    into->lost_seconds += tick * (double)TPI_LOAD(sum->lost);
    lead = into->lead_seconds + (into->slow_thread == thread ? lead : -lead);
    into->slow_thread = lead < 0 ? thread : into->slow_thread;
    into->lead_seconds = __builtin_fabs(lead);
}

static void capture_worst(const tpi_capture *capture, const path_sums *sums) {
    tpi_openmp *all = &capture->profile->meta.openmp;
    double lost = capture->tick_seconds * (double)TPI_LOAD(sums->worst_lost);
    if (TPI_LOAD(sums->phases) < TPI_MANY_TIMES || lost <= all->worst_phase_lost_seconds)
        return;
    all->worst_phase_lost_seconds = lost;
    all->worst_phase_seconds = capture->tick_seconds * (double)TPI_LOAD(sums->worst_slowest);
}

/* The calls of an estimated timer are not all in its sums, which are therefore left out. */
static void capture_path(tpi_capture *capture, const path_sums *sums, const tp_path *path) {
    tpi_profile *profile = capture->profile;
    capture_balance(capture, &profile->meta.openmp.balance, &sums->around);
    capture_worst(capture, sums);
    if (profile->meta.plain) {
        capture_balance(capture, &profile->timers->openmp, &sums->around);
        return;
    }
    size_t row = tpi_capture_row(capture, path);
    if (row != TPI_NONE && tpi_capture_slot(capture, path) != TPI_NONE &&
        profile->timers[row].error_seconds <= 0)
        capture_balance(capture, &profile->timers[row].openmp, &sums->inside);
    for (; row != TPI_NONE; row = profile->timers[row].parent)
        capture_balance(capture, &profile->timers[row].openmp, &sums->around);
}

bool tpi_teams_capture(tpi_capture *capture) {
    uint32_t now = TPI_LOAD(resets), at = 0;
    int threads = TPI_ACQUIRE(run.resets) == now ? TPI_LOAD(run.most_threads) : 0;
    if (!threads)
        return true;
    int64_t since = TPI_LOAD(run.awaited_since), passed = capture->now - capture->start;
    int64_t serial = (since < 0 ? passed : TPI_MIN(since, passed)) - TPI_LOAD(run.in_regions);
    serial = TPI_MAX(serial, 0);
    int64_t held = TPI_LOAD(run.held), work = TPI_LOAD(run.work), lost = TPI_LOAD(run.lost);
    int64_t idle = threads * (serial + TPI_LOAD(run.measured)) - serial - held;
    double tick = capture->tick_seconds;
    capture->profile->meta.openmp =
        (tpi_openmp){.threads = (uint64_t)threads,
                     .busy_seconds = tick * (double)(serial + work),
                     .serial_seconds = tick * (double)TPI_MAX(idle, 0),
                     .imbalance_seconds = tick * (double)lost,
                     .scheduling_seconds = tick * (double)TPI_MAX(held - work - lost, 0)};
    for (const path_sums *sums; (sums = tpi_map_next(&by_path, &at));) {
        const tp_path *path = TPI_ACQUIRE(sums->path);
        if (path && TPI_LOAD(sums->resets) == now)
            capture_path(capture, sums, path);
    }
    return true;
}
