/* A step's end is all in integers, since it must leave the floating-point flags alone. */
#include "core/timer/drawn.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/meter.h"
#include "core/hooks/detour.h"
#include "core/timer/device.h"
#include "core/timer/pause.h"

enum { STEP = 1 << 16 }; /* a window's width need not be whole */
#define LEAST_FRACTION 1e-9
enum { FREAK_TIMES = 10 };

static bool always;
static double asked;
static uint64_t width; /* of a window; 0 if no step is drawn */

/* Most steps only write the first two. The rest changes under tpi_tree_lock. */
static struct {
    uint64_t steps;
    int64_t end;
    uint64_t next, edge;        /* the next step that is drawn, and where its window ends */
    int64_t first_end, longest; /* the latter of the drawn steps */
    struct stretch_of_steps {
        uint64_t steps;
        int64_t ticks;
    } opened, synchronized, drained; /* before this drawn step; in all of those; in the others */
    bool is_open;
} run;

static void draw(void) {
    uint64_t first = run.edge / STEP, count = (run.edge += width) / STEP - first;
    TPI_STORE(run.next, first + tpi_hash_word(tpi_hash_word(~first)) % count);
}

static void set_open(bool is_open) {
    TPI_STORE(run.is_open, is_open);
    tpi_detour_set(TPI_DETOUR_SYNCHRONIZE, is_open || always);
}

static void store(struct stretch_of_steps *stretch, uint64_t steps, int64_t ticks) {
    TPI_STORE(stretch->steps, steps);
    TPI_STORE(stretch->ticks, ticks);
}

static void reset(void) {
    set_open(false);
    TPI_STORE(run.steps, 0);
    TPI_STORE(run.longest, 0);
    store(&run.synchronized, 0, 0);
    store(&run.drained, 0, 0);
    run.edge = 2ULL * STEP;
    if (width)
        draw();
    tpi_takes_forget();
}

void tpi_drawn_reset(void) {
    tpi_hush hush;
    tpi_tree_enter(&hush);
    reset();
    tpi_tree_leave(&hush);
}

void tpi_drawn_start_run(bool around_every_timer, double fraction) {
    tpi_hush hush;
    tpi_device_start_run();
    tpi_tree_enter(&hush);
    always = around_every_timer;
    asked = always ? 0 : fraction;
    TPI_STORE(width,
              asked > 0 ? (uint64_t)((double)STEP / TPI_MAX(asked, LEAST_FRACTION) + 0.5) : 0);
    reset();
    tpi_tree_leave(&hush);
}

bool tpi_drawn_is_asked(void) {
    return TPI_LOAD(width) != 0;
}

bool tpi_drawn_is_open(void) {
    return TPI_LOAD(run.is_open);
}

/* Gives false if memory ran out. */
static bool close_and_open(uint64_t step, int64_t now, tpi_step_note *note) {
    int64_t at = tpi_counted_ticks(now);
    if (step == 1) {
        TPI_STORE(run.first_end, at);
        if (!tpi_takes_look(TPI_FIRST_STEP_ENDS, now))
            return false;
    }
    if ((note->was_synchronized = run.is_open && step > run.opened.steps)) {
        bool is_longest = at - run.opened.ticks > run.longest;
        if (!tpi_takes_look(is_longest ? TPI_LONGEST_DRAWN_STEP_ENDS : TPI_DRAWN_STEP_ENDS, now))
            return false;
        if (is_longest)
            TPI_STORE(run.longest, at - run.opened.ticks);
        store(&run.synchronized, run.synchronized.steps + step - run.opened.steps,
              run.synchronized.ticks + at - run.opened.ticks);
    }
    while (run.next <= step)
        draw();
    if (run.next != step + 1 || !tpi_device_can_synchronize())
        return true;
    store(&run.opened, step, at);
    store(&run.drained, step - 1 - run.synchronized.steps,
          at - run.first_end - run.synchronized.ticks);
    return note->next_is_synchronized = tpi_takes_look(TPI_DRAWN_STEP_BEGINS, now);
}

/* The queue is drained before a drawn step, and that wait belongs to the steps that filled it. */
TPI_NOINLINE static tpi_step_note pass_border(uint64_t step) {
    tpi_step_note note = {.one_in = (uint32_t)(TPI_LOAD(width) / STEP)};
    int64_t before = tpi_clock_now();
    if (TPI_LOAD(run.is_open) || step + 1 == TPI_LOAD(run.next))
        tpi_device_synchronize();
    tpi_hush hush;
    tpi_tree_enter(&hush);
    int64_t now = tpi_clock_now();
    TPI_STORE(run.end, tpi_counted_ticks(now));
    if (width && !close_and_open(step, now, &note)) {
        TPI_STORE(width, 0);
        reset();
    }
    set_open(note.next_is_synchronized);
    tpi_tree_leave(&hush);
    tpi_meter_charge(tpi_clock_now() - now);
    note.drain_ticks = note.was_synchronized ? 0 : now - before;
    return note;
}

/* A drawn step that ends in a pause is given up, so that the pause runs at full speed. */
TPI_COLD static void give_up_step(void) {
    tpi_hush hush;
    tpi_tree_enter(&hush);
    set_open(false);
    tpi_tree_leave(&hush);
}

tpi_step_note tpi_drawn_end_step(void) {
    if (TPI_LIKELY(!TPI_LOAD(width)))
        return (tpi_step_note){0};
    bool is_open = TPI_LOAD(run.is_open), may_lock = !tpi_was_interrupted();
    if (TPI_LOAD(tpi_is_paused)) {
        if (is_open && may_lock)
            give_up_step();
        return (tpi_step_note){0};
    }
    uint64_t step = __atomic_add_fetch(&run.steps, 1, __ATOMIC_RELAXED);
    if (may_lock && (step == 1 || is_open || step + 1 >= TPI_LOAD(run.next)))
        return pass_border(step);
    TPI_STORE(run.end, tpi_counted_ticks(tpi_clock_now()));
    return (tpi_step_note){0};
}

static int64_t other_ticks(const tpi_take_scale *totals) {
    return TPI_LOAD(run.end) - TPI_LOAD(run.first_end) - totals->synchronized_ticks;
}

/* A stall or a checkpoint is no sample: the other steps had no time for its like at that rate. */
static bool has_freak(const tpi_take_scale *totals) {
    int64_t longest = TPI_LOAD(run.longest), drawn = (int64_t)totals->synchronized_steps;
    int64_t others = (int64_t)totals->steps - 1 - drawn;
    return drawn > 1 && others > 0 &&
           longest / FREAK_TIMES > (totals->synchronized_ticks - longest) / (drawn - 1) &&
           longest / drawn > other_ticks(totals) / others;
}

tpi_take_scale tpi_drawn_so_far(void) {
    tpi_take_scale totals = {TPI_LOAD(run.steps), TPI_LOAD(run.synchronized.steps),
                             TPI_LOAD(run.synchronized.ticks), false};
    totals.has_freak = has_freak(&totals);
    return totals;
}

/* Since the last drain, steps may have left work in the queue, and so seem faster than they are.
 * They count only if they are most of the run. */
static struct stretch_of_steps other_steps(const tpi_take_scale *totals) {
    struct stretch_of_steps drained = {TPI_LOAD(run.drained.steps), TPI_LOAD(run.drained.ticks)};
    struct stretch_of_steps all = {TPI_MAX(totals->steps - totals->synchronized_steps, 1U) - 1,
                                   other_ticks(totals)};
    return 4 * drained.steps >= all.steps ? drained : all;
}

tpi_synchronization tpi_drawn_describe(double tick_seconds, int rank) {
    tpi_device_facts device = tpi_device_so_far();
    tpi_take_scale totals = tpi_drawn_so_far();
    tpi_synchronization figures = {.has_device = device.has_device,
                                   .always = device.has_device && (always || device.waits_itself),
                                   .fraction = device.has_function ? asked : 0,
                                   .steps = totals.synchronized_steps};
    if (!figures.steps)
        return figures;
    int64_t ticks = totals.synchronized_ticks - (totals.has_freak ? TPI_LOAD(run.longest) : 0);
    figures.synchronized_step_seconds = tpi_spread_of(
        (double)ticks * tick_seconds / (double)(figures.steps - totals.has_freak), rank);
    struct stretch_of_steps others = other_steps(&totals);
    if (others.steps)
        figures.step_seconds = tpi_spread_of(
            (double)TPI_MAX(others.ticks, 0) * tick_seconds / (double)others.steps, rank);
    return figures;
}
