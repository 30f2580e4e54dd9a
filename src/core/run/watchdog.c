#include "core/run/watchdog.h"

#include "base/escape.h"
#include "base/watcher.h"
#include "core/analysis/hang.h"
#include "core/run/checkpoint.h"
#include "core/run/ending.h"
#include "core/run/huddle.h"
#include "core/run/job.h"
#include "core/run/liaison.h"
#include "core/run/plain.h"
#include "core/run/stillness.h"
#include "core/run/turn.h"
#include "core/settings/active.h"
#include "core/signals/signals.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* All in seconds. A rank has two looks to answer, and SLACK more for a busy node or file system.
 * One that outlives SIGTERM by GRACE is killed. */
#define LOOKS_PER_HANG 10
#define SHORTEST_PERIOD 0.02
#define LONGEST_PERIOD 30.0
#define SLACK 4.0
#define GRACE 10.0

/* What is fixed at the start, since only the holder of the turn may read the run's state. */
static struct {
    double hang_seconds, period, patience;
    int rank, ranks;
    bool is_alone, is_partial, spans_hosts, terminates, saves;
} plan;

/* Times are on a clock that gains a period with each look, so it stops with the process. */
static struct {
    double now;
    double quiet_until, delay; /* before it may ask, and after its next round in vain */
    bool knows_verdict;        /* on the present stillness */
    bool has_saved;            /* likewise */
    bool was_hung;             /* at the look before */
    uint64_t seen_round, answered_round;
    double seen_at;
    uint64_t judged_round; /* 0 unless it is a judge, from asking until the stall is over */
    double asked_at;
    bool has_stall, has_complained;
    double end_at; /* or 0 */
    int ending_signal;
} dog;

static void save_state(void) {
    if (plan.saves && !dog.has_saved)
        dog.has_saved = tpi_checkpoint_save();
}

static tpi_stance own_stance(tpi_pool *pool) {
    tpi_stance stance = tpi_stance_now(pool, false);
    stance.rank = plan.is_alone ? 0 : plan.rank;
    stance.is_partial = plan.is_partial;
    stance.lasts_seconds = 2 * plan.patience;
    return stance;
}

/* All ranks get the time to hear of it and save, since the first death may kill the rest. */
static void learn_verdict(void) {
    dog.knows_verdict = true;
    save_state();
    if (plan.terminates && !dog.ending_signal) {
        dog.end_at = dog.now + (plan.is_alone ? 0 : 2 * plan.period + 1);
        dog.ending_signal = SIGTERM;
    }
}

/* In one write, so that no other rank's output parts it. */
static void print_verdict(tpi_pool *pool, const tpi_hang *hang, bool is_sure) {
    char label[TPI_RANK_LABEL_BYTES];
    tpi_text words = {0}, out = {0};
    tpi_printf(&words, "%s" TPI_NO_PROGRESS "%s. %s\n", plan.is_alone ? tpi_rank_label(label) : "",
               TPI_TIME_WORDS(hang->seconds), hang->text);
    if (!is_sure)
        tpi_printf(&words, "Only one node was heard. The others are down, or do not share %s.\n",
                   tpi_liaison_folder());
    if (plan.terminates)
        tpi_put(&words, "Ending the run, because " TPI_PREFIX ".hang_action is terminate.\n");
    char *line = tpi_pool_string(pool, tpi_text_string(&words));
    for (char *end; line && (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        tpi_put(&out, "tinyprof: ");
        tpi_put_printable(&out, line);
        tpi_put(&out, "\n");
    }
    tpi_error_write(tpi_text_string(&out), out.length);
    tpi_text_release(&words);
    tpi_text_release(&out);
}

static bool is_from_one_node(const tpi_hangs *hangs) {
    for (size_t i = 0; i < hangs->stance_count; i++)
        if (strcmp(hangs->stances[i].host, hangs->stances->host) != 0)
            return false;
    return plan.spans_hosts && hangs->stance_count < (size_t)plan.ranks;
}

/* The files come first, so that they are there for whoever reads the verdict. */
static bool pass_verdict(tpi_profile *job) {
    bool is_sure = true;
    tpi_hang_case what = {.is_live = true, .is_one_node = is_from_one_node(&job->hangs)};
    job->meta.job_ranks = plan.is_alone ? 1 : (uint64_t)plan.ranks;
    tpi_hang hang = tpi_judge_hang(job, what, &is_sure);
    if (!hang.text)
        return false;
    tpi_stall_begin(&hang);
    dog.has_stall = true;
    dog.has_saved = false;
    learn_verdict();
    if (!plan.is_alone)
        tpi_liaison_tell((tpi_notice){dog.judged_round, true, hang.rank});
    print_verdict(&job->pool, &hang, is_sure);
    return true;
}

static void judge_alone(void) {
    tpi_profile job;
    tpi_profile_init(&job);
    tpi_stance stance = own_stance(&job.pool);
    job.hangs = (tpi_hangs){.stances = &stance, .stance_count = 1};
    if (!job.pool.failed)
        pass_verdict(&job);
    tpi_profile_release(&job);
}

/* A job that is only slow is asked less and less often. */
static void give_up_round(void) {
    tpi_liaison_leave();
    dog.judged_round = 0;
    dog.quiet_until = dog.now + dog.delay;
    dog.delay = TPI_MIN(2 * dog.delay, plan.hang_seconds);
}

static void hear_answers(void) {
    tpi_profile job;
    tpi_profile_init(&job);
    tpi_liaison_collect(dog.judged_round, &job);
    bool is_over =
        job.hangs.stance_count >= (size_t)plan.ranks || dog.now - dog.asked_at >= plan.patience;
    if (is_over && (job.pool.failed || !pass_verdict(&job)))
        give_up_round();
    tpi_profile_release(&job);
}

static void answer(uint64_t round, bool is_hung) {
    tpi_pool pool = {0};
    if (is_hung)
        save_state();
    tpi_stance stance = own_stance(&pool);
    if (!pool.failed && tpi_liaison_answer(round, &stance))
        dog.answered_round = round;
    tpi_pool_release(&pool);
}

static void ask(void) {
    uint64_t round = 0;
    int error = tpi_liaison_ask(&round);
    if (!error) {
        dog.judged_round = round;
        dog.asked_at = dog.now;
        answer(round, true);
    } else if (error != EEXIST) {
        if (!dog.has_complained && plan.rank == 0)
            tpi_warn("rank 0 makes no progress, and cannot ask the others through %s: %s",
                     tpi_liaison_folder(), tpi_errno_text(error));
        dog.has_complained = true;
        dog.quiet_until = dog.now + plan.hang_seconds;
        save_state();
    }
}

static void end_stall(void) {
    double seconds = tpi_stall_resolve();
    tpi_liaison_leave();
    dog.judged_round = 0;
    dog.has_stall = false;
    if (seconds > 0 && !dog.ending_signal) /* a forked child has none */
        tpi_warn("The run goes on, after a stall of %s.", TPI_TIME_WORDS(seconds));
}

/* The judge may be a rank that has nothing to do, so any that was caught in a stall can end it. */
static void heed(tpi_notice notice, bool has_moved, bool is_hung) {
    if (notice.round != dog.seen_round) {
        dog.seen_round = notice.round;
        dog.seen_at = dog.now;
    }
    if (notice.has_verdict && has_moved && (dog.was_hung || notice.blamed == plan.rank))
        tpi_liaison_clear(notice.round);
    else if (notice.has_verdict && (!has_moved || plan.terminates))
        learn_verdict();
    else if (!notice.has_verdict && dog.now - dog.seen_at > 3 * plan.patience)
        tpi_liaison_clear(notice.round); /* its judge has died */
    else if (!notice.has_verdict && notice.round != dog.answered_round)
        answer(notice.round, is_hung);
    if (!dog.judged_round)
        dog.quiet_until = dog.now + plan.hang_seconds + 2 * plan.period;
}

static void confer(bool has_moved, bool is_hung) {
    tpi_notice notice = tpi_liaison_read();
    if (dog.has_stall && notice.round != dog.judged_round) {
        end_stall();
        dog.has_saved = false;
        save_state();
    }
    if (notice.round)
        heed(notice, has_moved, is_hung);
    if (dog.judged_round && !dog.has_stall && !is_hung)
        give_up_round();
    else if (dog.judged_round && !dog.has_stall)
        hear_answers();
    else if (!notice.round && is_hung && !dog.knows_verdict && dog.now >= dog.quiet_until)
        ask();
}

/* The file that was saved must not go on saying that the rank is stuck. */
static void note_progress(void) {
    if (dog.has_stall)
        end_stall();
    if (dog.has_saved && tpi_checkpoint_save())
        dog.has_saved = false;
    dog.knows_verdict = false;
    dog.delay = plan.period;
}

static void end_process(void) {
    kill(getpid(), dog.ending_signal);
    dog.end_at = dog.now + GRACE;
    dog.ending_signal = SIGKILL;
}

static int64_t nanoseconds_in(double seconds) {
    return (int64_t)(1e9 * seconds);
}

/* A report is progress, unless it waits for other ranks. */
static int64_t look(void) {
    dog.now += plan.period;
    if (!tpi_run_is_dying() && !tpi_signals_death_is_near() && !tpi_stillness_is_cut_short()) {
        bool is_busy =
            (tpi_turn_is_taken() && !TPI_LOAD(tpi_place->meeting)) || tpi_plain_is_idle();
        double still = tpi_stillness_look(2 * plan.period + 0.1, is_busy);
        bool has_moved = still <= 0, is_hung = still >= plan.hang_seconds;
        if (has_moved)
            note_progress();
        if (!plan.is_alone)
            confer(has_moved, is_hung);
        else if (is_hung && !dog.knows_verdict)
            judge_alone();
        dog.was_hung = is_hung;
    }
    if (dog.ending_signal && dog.now >= dog.end_at)
        end_process();
    return nanoseconds_in(plan.period);
}

void tpi_watchdog_resume(void) {
    double seconds = tpi_active->hang_seconds;
    if (seconds <= 0 || (tpi_plain_is_on() && !tpi_plain_is_top()))
        return;
    memset(&dog, 0, sizeof dog);
    plan.hang_seconds = seconds;
    plan.period = TPI_MAX(TPI_MIN(seconds / LOOKS_PER_HANG, LONGEST_PERIOD), SHORTEST_PERIOD);
    plan.patience = 2 * plan.period + SLACK;
    plan.rank = tpi_place->rank;
    plan.ranks = tpi_place->ranks;
    plan.is_alone = plan.ranks == 1 || tpi_plain_is_on();
    plan.is_partial = tpi_place->job && !tpi_place->has_all;
    plan.spans_hosts = !plan.is_alone && tpi_ranks_on_host(plan.ranks) < plan.ranks;
    plan.terminates = tpi_active->hang_action == TPI_HANG_TERMINATES;
    plan.saves = *tpi_active->profile_file;
    dog.delay = plan.period;
    if (!plan.is_alone)
        tpi_liaison_prepare();
    int error = tpi_watcher_add(TPI_WATCH_HANGS, look,
                                nanoseconds_in(plan.period * (1 - tpi_rank_phase())));
    if (error)
        tpi_warn("no hang will be found: cannot start a thread: %s", tpi_errno_text(error));
}

void tpi_watchdog_start(void) {
    tpi_stillness_start(tpi_plain_is_on() && !tpi_plain_is_top() ? 0 : tpi_active->hang_seconds);
    tpi_watchdog_resume();
}

void tpi_watchdog_stop(void) {
    tpi_watcher_remove(TPI_WATCH_HANGS);
    tpi_liaison_leave();
    if (dog.has_stall)
        end_stall();
}
