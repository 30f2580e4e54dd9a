#include "core/timer/team.h"

#include "base/clock.h"
#include "base/meter.h"
#include "core/timer/balance.h"
#include "core/timer/lap.h"
#include "core/timer/pause.h"
#include "core/timer/stall.h"

#include <pthread.h>

enum { MOST_THREADS = 2048, PHASE_BITS = 20 };

struct tpi_team_seat {
    /* Phases take turns. The leader has read one note before the team can pass the next barrier. */
    tpi_note notes[2];
    uint32_t room[2]; /* for timers */
    uint64_t phase;
    bool is_waiting, has_laps;
    int64_t since; /* its last event */
    int64_t work, stalled, waited, task_at;
    tpi_stalls stalls;
    tpi_meter meter;
    tpi_pool pool;
};

static bool is_on, main_has_forked;
static pthread_t main_thread;
static uint32_t changes, resets;

/* What a team's threads read. */
static struct {
    _Alignas(TPI_CACHE_LINE) uint64_t region;
    tpi_team_seat *seats;
    bool has_laps;
} team;

/* The leader's own. */
static struct {
    _Alignas(TPI_CACHE_LINE) bool is_taken;
    uint64_t regions;
    tpi_phase phase;
    uint32_t changes, resets; /* as the phase began */
    int64_t counted;          /* likewise */
} lead;

void tpi_teams_follow(bool is_reset) {
    if (is_reset) {
        tpi_balance_reset();
        TPI_BUMP(resets, 1);
    }
    TPI_BUMP(changes, 1);
}

void tpi_teams_switch(bool on) {
    if (on) {
        TPI_STORE(main_thread, pthread_self());
        TPI_STORE(main_has_forked, false);
        tpi_teams_follow(true);
    }
    TPI_PUBLISH(is_on, on);
}

static const tpi_note *note_of(int thread, uint64_t phase) {
    return &team.seats[thread].notes[phase & 1];
}

static void open_phase(int64_t now) {
    lead.changes = TPI_LOAD(changes);
    lead.resets = TPI_LOAD(resets);
    lead.counted = tpi_counted_ticks(now);
    tpi_balance_await(lead.counted);
}

static void close_phase(int64_t now) {
    tpi_phase *phase = &lead.phase;
    int64_t ticks = tpi_counted_ticks(now) - (lead.resets == TPI_LOAD(resets) ? lead.counted : 0);
    phase->number = team.seats->phase;
    phase->ticks = TPI_MAX(ticks, 0);
    phase->counts = lead.changes == TPI_LOAD(changes) && !TPI_LOAD(tpi_is_paused);
    phase->start = tpi_balance_add(phase);
    open_phase(now);
}

/* These two go around each call from the add-on. */
static int64_t start_metering(tpi_meter *meter) {
    return tpi_meter_is_due(meter) ? tpi_meter_start() : 0;
}

static void stop_metering(tpi_meter *meter, int64_t start) {
    if (start)
        tpi_meter_add(meter, tpi_meter_stop(start), TPI_METER_LONGEST);
}

static void release(void) {
    tpi_balance_await(-1);
    TPI_STORE(team.region, 0);
    TPI_PUBLISH(lead.is_taken, false);
}

/* Once the main thread has regions, a helper thread's must not stand in their way. */
static bool take_turn(bool is_main) {
    if (is_main && !TPI_LOAD(main_has_forked))
        TPI_STORE(main_has_forked, true);
    return (is_main || !TPI_LOAD(main_has_forked)) && !TPI_LOAD(lead.is_taken) &&
           !__atomic_exchange_n(&lead.is_taken, true, __ATOMIC_ACQUIRE);
}

/* Workers put their timers under the main thread's. So only in its teams do all have one path. */
static uint64_t fork_team(void) {
    if (!TPI_ACQUIRE(is_on))
        return 0;
    bool is_main = pthread_equal(pthread_self(), TPI_LOAD(main_thread));
    if (!take_turn(is_main))
        return 0;
    if (!team.seats && !(team.seats = tpi_pages_map(MOST_THREADS * sizeof *team.seats))) {
        release();
        return 0;
    }
    int64_t metered = start_metering(&team.seats->meter), now = tpi_clock_now();
    lead.phase = (tpi_phase){.around = tpi_thread_site()->path, .note_of = note_of, .start = now};
    open_phase(now);
    team.has_laps = is_main && TPI_LOAD(tp_private_on);
    TPI_PUBLISH(team.region, ++lead.regions);
    stop_metering(&team.seats->meter, metered);
    return lead.regions;
}

static void start_phase(tpi_team_seat *seat, int64_t now) {
    seat->work = seat->stalled = seat->waited = seat->task_at = 0;
    seat->is_waiting = false;
    seat->since = tpi_stalls_start(&seat->stalls, now);
    if (seat->has_laps)
        tpi_lap_start(seat->since);
}

static void note_timer(void *user, const tp_path *path, int64_t ticks) {
    tpi_team_seat *seat = user;
    tpi_note *note = &seat->notes[seat->phase & 1];
    uint32_t *room = &seat->room[seat->phase & 1], count = note->timer_count;
    if (count == *room) {
        uint32_t more = 2 * count + (uint32_t)(TPI_CACHE_LINE / sizeof *note->timers);
        tpi_timer_share *timers = tpi_pool_lines(&seat->pool, more * sizeof *timers);
        if (!timers)
            return;
        for (uint32_t i = 0; i < count; i++)
            timers[i] = note->timers[i];
        TPI_PUBLISH(note->timers, timers);
        *room = more;
    }
    /* Which timer a stall fell in is not known. */
    ticks = TPI_MIN(ticks, seat->work);
    ticks -= seat->stalled ? tpi_part_of(ticks, seat->stalled, seat->work) : 0;
    TPI_PUBLISH(note->timers[count].path, path);
    TPI_STORE(note->timers[count].ticks, ticks);
    TPI_PUBLISH(note->timer_count, count + 1);
}

static void start_waiting(tpi_team_seat *seat, int64_t now) {
    tpi_note *note = &seat->notes[seat->phase & 1];
    now = TPI_MAX(now, seat->since);
    seat->work += now - seat->since;
    seat->stalled += tpi_stalls_stop(&seat->stalls, seat->since, now);
    seat->since = now;
    seat->is_waiting = true;
    TPI_STORE(note->work, seat->work - seat->stalled);
    TPI_STORE(note->waited, seat->waited);
    TPI_STORE(note->ended_at, now);
    TPI_STORE(note->task_at, seat->task_at);
    TPI_STORE(note->timer_count, 0);
    if (seat->has_laps)
        tpi_lap_each(now, note_timer, seat);
    TPI_PUBLISH(note->phase, seat->phase);
}

static void stop_waiting(tpi_team_seat *seat, int64_t now) {
    now = tpi_stalls_start(&seat->stalls, now);
    seat->waited += now - seat->since;
    if (seat->has_laps)
        tpi_lap_leave_out(now - seat->since);
    seat->since = now;
    seat->is_waiting = false;
}

static void pass_barrier(tpi_team_seat *seat, int64_t now) {
    if (seat == team.seats) {
        close_phase(now);
        now = tpi_clock_now();
    }
    seat->phase++;
    start_phase(seat, now);
}

static bool tell(tpi_team_seat *seat, tpi_team_event event) {
    bool was_waiting = seat->is_waiting;
    if (event != TPI_TEAM_PASS && was_waiting == (event == TPI_TEAM_WAIT))
        return was_waiting;
    int64_t metered = start_metering(&seat->meter), now = tpi_clock_now();
    if (event == TPI_TEAM_WAIT)
        start_waiting(seat, now);
    else if (event == TPI_TEAM_PASS)
        pass_barrier(seat, now);
    else
        stop_waiting(seat, now);
    if (event == TPI_TEAM_TASK)
        seat->task_at = now;
    stop_metering(&seat->meter, metered);
    return was_waiting;
}

/* A team of one is serial code, and may have a true team inside. */
static tpi_team_seat *join(uint64_t region, int thread, int threads) {
    if (region != TPI_ACQUIRE(team.region) || thread < 0 || thread >= threads)
        return NULL;
    if (threads == 1)
        release();
    if (threads == 1 || threads > MOST_THREADS)
        return NULL;
    tpi_team_seat *seat = &team.seats[thread];
    int64_t metered = start_metering(&seat->meter);
    if (thread == 0)
        lead.phase.threads = threads;
    /* A region with more phases than the bits hold uses up later regions' numbers: see `end`. */
    seat->phase = region << PHASE_BITS;
    seat->has_laps = team.has_laps && tpi_laps_join(thread == 0);
    start_phase(seat, tpi_clock_now());
    stop_metering(&seat->meter, metered);
    return seat;
}

static void end(uint64_t region) {
    if (region != TPI_LOAD(team.region))
        return;
    tpi_team_seat *seat = team.seats;
    int64_t metered = start_metering(&seat->meter);
    if (lead.phase.threads) {
        close_phase(tpi_clock_now());
        lead.regions = seat->phase >> PHASE_BITS;
        if (seat->has_laps)
            tpi_laps_leave();
    }
    stop_metering(&seat->meter, metered);
    release();
}

const tpi_teams tpi_team_calls = {&team.region, fork_team, join, tell, end};
