#include "core/series/diary.h"

#include "base/clock.h"
#include "base/hush.h"
#include "core/series/choice.h"

/* How many times its cost must pass before the work is done again, or be in a step that is slow. */
enum { LOOK_GAP = 1000, GAUGE_GAP = 1000, THINNING_GAP = 1000, SLOW_STEP_COSTS = 50 };
/* Readings that may be taken ahead of that, so that a short run has some too. */
enum { GAUGES_IN_ADVANCE = 32 };
/* No cost is taken to be less than these. */
enum { LOOK_MICROSECONDS = 2, MEMBERS_PER_MICROSECOND = 250, GAUGE_MICROSECONDS = 8 };
/* A look that takes this many times its usual cost has lost its CPU. */
enum { LOST_CPU_COSTS = 10 };
enum { LOOKAHEAD_STEPS = 4096 };

void tpi_diary_restart(tpi_diary *diary, tpi_step_kind kind, bool keeps_singles) {
    int64_t microsecond = tpi_clock_ticks_per_microsecond();
    diary->kind = kind;
    diary->keeps_singles = diary->keeps_next = keeps_singles;
    diary->looked_steps = 0;
    diary->usual_step = diary->own = diary->unsynchronized = 0;
    diary->note = (tpi_step_note){0};
    diary->look_cost = diary->gauge_cost = GAUGE_MICROSECONDS * microsecond;
    diary->next_look = diary->next_gauges = diary->next_thinning = 0;
    tpi_history_clear(&diary->history);
    tpi_roster_clear(&diary->roster);
}

void tpi_diary_copy(tpi_diary *copy, const tpi_diary *diary) {
    memcpy(copy, diary, offsetof(tpi_diary, history));
    tpi_history_copy(&copy->history, &diary->history);
    tpi_roster_copy(&copy->roster, &diary->roster);
}

/* One that was interrupted, or met page faults, says little of the next. */
static void note_cost(int64_t *cost, int64_t ticks, size_t least_microseconds) {
    int64_t least = (int64_t)least_microseconds * tpi_clock_ticks_per_microsecond();
    ticks = TPI_MIN(ticks, *cost + *cost / 2);
    *cost = TPI_MAX(ticks, least);
}

static void read_timers(tpi_diary *diary, int64_t now, int64_t at, bool urgent) {
    tpi_roster *roster = &diary->roster;
    diary->thinning_cost = 0;
    if (!roster->is_short)
        tpi_roster_read(roster, now, at, urgent);
    if (!roster->is_short)
        return;
    if (at >= diary->next_thinning) {
        int64_t began = tpi_clock_now();
        tpi_roster_thin(roster, now, at, urgent);
        tpi_history_find_owners(&diary->history, roster);
        diary->thinning_cost = tpi_clock_now() - began;
        diary->next_thinning = at + THINNING_GAP * diary->thinning_cost;
    }
    tpi_roster_read(roster, now, at, urgent);
}

/* Gives the ticks that it took. */
static int64_t read_gauges(tpi_diary *diary, int64_t at) {
    int64_t began = tpi_clock_now();
    tpi_gauges_read_queue(&diary->gauges, true);
    tpi_gauges_read_resident(&diary->gauges);
    tpi_gauges_read_arenas(&diary->gauges);
    int64_t ticks = tpi_clock_now() - began;
    note_cost(&diary->gauge_cost, ticks, GAUGE_MICROSECONDS);
    diary->next_gauges = TPI_MAX(diary->next_gauges, at) + GAUGE_GAP * diary->gauge_cost;
    return ticks;
}

static bool can_pay_for_gauges(const tpi_diary *diary, int64_t at) {
    return diary->next_gauges - at <= GAUGES_IN_ADVANCE * GAUGE_GAP * diary->gauge_cost;
}

static void begin_look(tpi_diary *diary, tpi_hush *hush) {
    tpi_hush_begin(hush);
    __atomic_store_n(&diary->is_changing, true, __ATOMIC_SEQ_CST);
}

static int64_t end_look(tpi_diary *diary, const tpi_hush *hush, int64_t began, int64_t in_gauges) {
    diary->looked_steps = diary->history.steps;
    TPI_PUBLISH(diary->is_changing, false);
    tpi_hush_end(hush);
    int64_t ticks = TPI_MAX(tpi_clock_now() - began, 0);
    note_cost(&diary->look_cost, ticks - in_gauges - diary->thinning_cost,
              LOOK_MICROSECONDS + diary->roster.count / MEMBERS_PER_MICROSECOND);
    diary->next_look = diary->history.end + LOOK_GAP * (diary->look_cost + diary->gauge_cost);
    diary->own = ticks;
    int64_t usual = diary->look_cost + diary->gauge_cost + diary->thinning_cost;
    return ticks > LOST_CPU_COSTS * usual ? usual : ticks;
}

/* A signal handler may read between any two of these. */
void tpi_diary_skip(tpi_diary *diary, uint64_t last_step, int64_t end) {
    tpi_history *history = &diary->history;
    history->spans[history->open].end = history->end = end;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    history->steps = last_step;
    diary->own = 0;
}

/* Gives whether it is the longest of its span. */
static bool note_step(tpi_diary *diary, int64_t ticks, int64_t at) {
    tpi_history *history = &diary->history;
    tpi_step_span *span = &history->spans[history->open];
    bool is_slowest = ticks > span->slowest.ticks || !span->slowest.step;
    span->synchronizing += diary->note.drain_ticks;
    if (TPI_UNLIKELY(diary->note.was_synchronized)) {
        span->synchronizing +=
            diary->unsynchronized ? TPI_MAX(ticks - diary->unsynchronized, 0) : 0;
        is_slowest = false;
    } else if (history->steps) {
        diary->unsynchronized = TPI_MAX(ticks, 1);
    }
    tpi_diary_skip(diary, history->steps + 1, at);
    if (is_slowest) {
        span->slowest.blame = (tpi_blame){0};
        span->slowest.queued = 0;
        span->slowest.step = history->steps;
        span->slowest.ticks = ticks;
    }
    return is_slowest;
}

static bool is_slow(const tpi_diary *diary, int64_t ticks) {
    return 2 * ticks >= 3 * diary->usual_step &&
           ticks >= SLOW_STEP_COSTS * (diary->look_cost + diary->gauge_cost);
}

/* Blame needs the synchronized steps. Their tickets are so much lower that about as many of them
 * are kept as of the others. */
static bool wants(const tpi_diary *diary, uint64_t step) {
    bool is_synchronized = diary->note.next_is_synchronized;
    return (diary->keeps_singles || is_synchronized) &&
           tpi_history_wants(&diary->history,
                             tpi_step_ticket(step) / (is_synchronized ? diary->note.one_in : 1));
}

static tpi_kept_step kept_step(const tpi_step_note *note, uint64_t step, int64_t queued) {
    uint32_t favour = note->was_synchronized ? note->one_in : 1;
    return (tpi_kept_step){step, tpi_step_ticket(step) / favour, queued, note->was_synchronized,
                           favour > 1};
}

static int64_t look(tpi_diary *diary, int64_t now, int64_t at, int64_t ticks) {
    tpi_history *history = &diary->history;
    tpi_roster *roster = &diary->roster;
    tpi_step_span *span = &history->spans[history->open];
    tpi_hush hush;
    begin_look(diary, &hush);
    int64_t own = diary->own, in_gauges = 0, queued = 0;
    bool is_slowest = note_step(diary, ticks, at);
    uint64_t step = history->steps, steps = step - diary->looked_steps;
    bool ends_span = step == tpi_span_last_step(history, history->open);

    read_timers(diary, now, at, false);
    bool was_slow = is_slow(diary, ticks), is_due = at >= diary->next_look;
    bool reads_gauges = (ends_span || is_due) && can_pay_for_gauges(diary, at);
    bool reads_queue = was_slow || ticks >= GAUGE_GAP / 4 * diary->gauge_cost;
    if (reads_gauges) {
        in_gauges = read_gauges(diary, at);
    } else if (reads_queue) {
        in_gauges = -tpi_clock_now();
        tpi_gauges_read_queue(&diary->gauges, true);
        in_gauges += tpi_clock_now();
    }
    if (reads_gauges || reads_queue)
        queued = step == 1 ? diary->gauges.queued : diary->gauges.newly;
    if (!reads_gauges && ends_span && diary->gauges.all_arenas <= TPI_ARENA_TRACKS)
        tpi_gauges_read_arenas(&diary->gauges);
    tpi_roster_advance(roster, at, false);
    if (is_slowest) {
        span->slowest.blame = tpi_roster_blame(roster, steps, ticks - diary->usual_step);
        span->slowest.queued = queued;
    }
    if (step > 1 && !diary->note.was_synchronized)
        tpi_roster_learn(roster, steps);
    diary->usual_step = tpi_roster_usual_step(roster);

    if (ends_span || is_due || was_slow)
        tpi_history_choose(history, roster);
    tpi_history_add_to_span(history, roster);
    tpi_history_note(history, &diary->gauges);
    if (diary->keeps_next)
        tpi_history_keep_step(history, roster, kept_step(&diary->note, step, queued), own);
    diary->keeps_next = wants(diary, step + 1);
    if (ends_span)
        tpi_history_close_span(history);
    int64_t regular = diary->next_look;
    int64_t cost = end_look(diary, &hush, now, in_gauges);
    /* Looks for single steps must not put the gauges off. */
    if (!reads_gauges && !is_due)
        diary->next_look = regular;
    return cost;
}

static bool is_planned(const tpi_diary *diary, uint64_t step) {
    const tpi_history *history = &diary->history;
    return step == tpi_span_last_step(history, history->open) || wants(diary, step + 1);
}

int64_t tpi_diary_step(tpi_diary *diary, int64_t now, int64_t at) {
    const tpi_history *history = &diary->history;
    at = TPI_MAX(at, history->end);
    int64_t ticks = TPI_MAX(at - history->end - diary->own - diary->note.drain_ticks, 0);
    if (diary->keeps_next || at >= diary->next_look || is_planned(diary, history->steps + 1) ||
        (ticks > history->spans[history->open].slowest.ticks && is_slow(diary, ticks)))
        return look(diary, now, at, ticks);
    note_step(diary, ticks, at);
    return 0;
}

uint64_t tpi_diary_quiet_until(const tpi_diary *diary) {
    uint64_t step = diary->history.steps, most = step + LOOKAHEAD_STEPS;
    while (!diary->keeps_next && !diary->own && step < most && !is_planned(diary, step + 1))
        step++;
    return step;
}

/* A look that comes late ends several spans, and spreads the timers' gains over them. */
int64_t tpi_diary_slice(tpi_diary *diary, int64_t now, int64_t at) {
    tpi_history *history = &diary->history;
    uint64_t last = (uint64_t)(at / diary->slice);
    if (last <= history->steps)
        return 0;
    tpi_hush hush;
    begin_look(diary, &hush);
    read_timers(diary, now, at, false);
    int64_t in_gauges = history->steps ? 0 : read_gauges(diary, at);
    while (history->steps < last) {
        tpi_step_span *span = &history->spans[history->open];
        uint64_t first = history->steps + 1, bound = tpi_span_last_step(history, history->open);
        uint64_t step = TPI_MIN(bound, last);
        tpi_diary_skip(diary, step, (int64_t)step * diary->slice);
        span->slowest.step = span->slowest.step ? span->slowest.step : first;
        span->slowest.ticks = diary->slice;
        if (step == last && diary->looked_steps)
            in_gauges = read_gauges(diary, at);
        tpi_roster_advance(&diary->roster, history->end, true);
        tpi_roster_learn(&diary->roster, step - first + 1);
        tpi_history_choose(history, &diary->roster);
        tpi_history_add_to_span(history, &diary->roster);
        tpi_history_note(history, &diary->gauges);
        if (step == bound)
            tpi_history_close_span(history);
    }
    return end_look(diary, &hush, now, in_gauges);
}

/* No look was taken at the last step's end, which nobody knew to be the last. But the one before
 * is recent, so little time is divided by guessing. */
void tpi_diary_catch_up(tpi_diary *diary, int64_t now, int64_t at, bool urgent) {
    diary->next_thinning = 0;
    read_timers(diary, now, TPI_MAX(at, diary->history.end), urgent);
    tpi_roster_advance(&diary->roster, diary->history.end, diary->kind == TPI_BY_TIME);
    tpi_history_choose(&diary->history, &diary->roster);
    tpi_history_add_to_span(&diary->history, &diary->roster);
}

void tpi_diary_keep_rest(tpi_diary *diary) {
    tpi_gauges_read_queue(&diary->gauges, !TPI_LOAD(tpi_is_paused));
    int64_t queued = diary->history.steps ? diary->gauges.newly : diary->gauges.queued;
    tpi_roster_advance(&diary->roster, diary->roster.readings[0].ticks, false);
    tpi_history_choose(&diary->history, &diary->roster);
    tpi_history_keep_step(&diary->history, &diary->roster, (tpi_kept_step){.queued = queued}, 0);
}
