/* In each step, the others wait for the rank with the most work. What that rank spends in a timer
 * beyond the mean is the timer's part of the imbalance, and what it spends in MPI is communication.
 */
#include "core/analysis/waiting.h"

#include "base/text.h"
#include "core/analysis/balance.h"
#include "core/analysis/once.h"

#include <string.h>

/* Most jobs communicate for some of their time, and are none the worse. */
#define COMMUNICATION_SHARE 0.2
/* Of a loss, for "always". */
#define NEARLY_ALL 0.75
/* Less than this between ranks can be jitter, which adds up over many timers. */
#define CLEARLY_UNEVEN 1.2
/* A rank also spins in MPI while its peer waits for a CPU, so queues cost more than their own time.
 */
#define WITH_SPINNING 1.3

typedef struct waiting_case {
    tpi_inquiry *inquiry;
    const tpi_profile *profile;
    tpi_time_split balance;
    const bool *is_mpi;
    double queued; /* the mean rank's time without a CPU */
    double synchronized_weight;
    tpi_lost_once once;
} waiting_case;

static double weight_of(const waiting_case *c, size_t single) {
    return tpi_is_sampled(&c->profile->series.singles[single], c->balance.longest_step)
               ? c->balance.sample_weight
               : 1;
}

/* Only a step in which the device was synchronized shows whose time is whose. */
static double blame_in(const waiting_case *c, size_t single) {
    if (!tpi_has_unsynchronized_steps(c->profile))
        return weight_of(c, single);
    return c->profile->series.singles[single].synchronized ? c->synchronized_weight : 0;
}

static double loss_in(const waiting_case *c, size_t single) {
    return weight_of(c, single) * tpi_beyond_mean(&c->profile->series.singles[single].work_seconds);
}

/* What the step would have lost if every rank had had a CPU. It is not known whether a rank was
 * kept from one while it worked or while it waited. The slow rank is taken to have been kept
 * evenly, and the others while they waited. */
static double unqueued_loss(const tpi_single_step *step, double ranks) {
    double seconds = tpi_figure(step->seconds.avg), most = tpi_figure(step->work_seconds.max);
    double queued = tpi_figure(step->queued_on_slow_rank);
    double slow = most * (1 - tpi_share(queued, TPI_MAX(seconds, most)) / 100);
    double others_work = (ranks * tpi_figure(step->work_seconds.avg) - most) / (ranks - 1);
    double others_queued = (ranks * tpi_figure(step->queued_seconds.avg) - queued) / (ranks - 1);
    return tpi_figure(slow - tpi_figure(TPI_MIN(others_work, seconds - others_queued))) *
           (ranks - 1) / ranks;
}

static double queueing_in(const waiting_case *c, const tpi_single_step *step) {
    return tpi_figure(tpi_beyond_mean(&step->work_seconds) -
                      unqueued_loss(step, (double)c->profile->meta.ranks));
}

/* A stretch does not say how long its slow rank was kept, so that is taken to be the most it can.
 */
static double queueing_in_stretches(const waiting_case *c) {
    const tpi_series *series = &c->profile->series;
    double noise = 0, ranks = (double)c->profile->meta.ranks;
    for (size_t i = 0; i < series->count; i++) {
        const tpi_stretch *stretch = &series->stretches[i];
        const tpi_spread *queued = &stretch->queued_seconds;
        tpi_single_step step = {.seconds = stretch->seconds,
                                .work_seconds = stretch->work_seconds,
                                .queued_seconds = *queued,
                                .queued_on_slow_rank = queued->max};
        if (queued->max_rank != stretch->work_seconds.max_rank)
            step.queued_on_slow_rank = TPI_MIN(queued->max, ranks * queued->avg - queued->max);
        noise += queueing_in(c, &step);
    }
    return noise;
}

static bool sample_shows_it(const waiting_case *c) {
    return c->balance.by_step >= NEARLY_ALL * TPI_MAX(c->balance.by_stretch, c->balance.by_total);
}

static double loss_to_queues(const waiting_case *c) {
    const tpi_time_split *balance = &c->balance;
    double noise = 0;
    for (size_t i = 0; i < c->profile->series.single_count; i++)
        noise += weight_of(c, i) * queueing_in(c, &c->profile->series.singles[i]);
    double more = tpi_figure(balance->by_stretch - TPI_MAX(balance->by_step, balance->by_total));
    return noise + TPI_MIN(more, queueing_in_stretches(c));
}

/* Noise stretches a run, and so is taken off both sides. A loss that is only a small part of the
 * stretched run must be large beside the work. */
static bool stands_out(const waiting_case *c, double seconds, double noise, double share) {
    double run = tpi_job_seconds(c->profile) - TPI_MAX(noise, c->queued);
    return seconds >= TPI_LEAST_SECONDS &&
           seconds >= TPI_MIN(share * tpi_job_seconds(c->profile), c->balance.work / 2) &&
           seconds - noise >= TPI_MAX(share * run, TPI_LEAST_SECONDS / 2);
}

static double excess(const tpi_single_time *times, size_t i) {
    return times ? tpi_figure(times[i].on_slow_rank) - tpi_figure(times[i].mean) : 0;
}

static void blame_by_step(const waiting_case *c, double *amounts) {
    const tpi_series *series = &c->profile->series;
    for (size_t t = 0; t < series->single_timer_count; t++) {
        const tpi_single_timer *timer = &series->single_timers[t];
        for (size_t i = 0; !c->is_mpi[timer->timer] && i < series->single_count; i++)
            amounts[timer->timer] +=
                blame_in(c, i) * (excess(timer->times, i) - excess(timer->mpi_times, i));
    }
}

/* A timer that also holds the wait looks even, so it has at least what its children have. */
static void blame_by_stretch(const waiting_case *c, double *amounts) {
    const tpi_series *series = &c->profile->series;
    for (size_t t = series->timer_count; t-- > 0;) {
        const tpi_track *track = &series->timers[t];
        double own = 0;
        for (size_t i = 0; !c->is_mpi[track->timer] && i < series->count; i++)
            if (track->values[i].max_rank == series->stretches[i].work_seconds.max_rank)
                own += tpi_beyond_mean(&track->values[i]);
        amounts[track->timer] = TPI_MAX(amounts[track->timer], own);
        if (c->profile->timers[track->timer].parent != TPI_NONE)
            amounts[c->profile->timers[track->timer].parent] += amounts[track->timer];
    }
}

static void blame_by_total(const waiting_case *c, double *amounts) {
    for (size_t i = 0; i < c->profile->timer_count; i++) {
        const tpi_timer *timer = &c->profile->timers[i];
        if (!c->is_mpi[i] && timer->exclusive.max_rank == c->profile->meta.work_seconds.max_rank)
            amounts[i] = tpi_figure(tpi_figure(timer->exclusive.max) -
                                    tpi_mean_of_all(c->profile, timer, &timer->exclusive));
    }
    tpi_add_to_parents(c->inquiry, amounts);
}

/* By the coarsest view only if the finer ones miss the loss. Gives what that view shows. */
static double blame_work(const waiting_case *c, double *amounts) {
    const tpi_time_split *balance = &c->balance;
    if (sample_shows_it(c) || tpi_has_unsynchronized_steps(c->profile)) {
        blame_by_step(c, amounts);
        return TPI_MAX(balance->by_step, sample_shows_it(c) ? 0 : balance->imbalance);
    }
    bool by_total = balance->by_total >= NEARLY_ALL * balance->by_stretch;
    (by_total ? blame_by_total : blame_by_stretch)(c, amounts);
    return by_total ? balance->by_total : balance->by_stretch;
}

/* Ranks may take turns at being slow within a step, with a wait after each turn. The step is then
 * even, but its outermost timers without MPI calls are not. Gives what those lose. */
static double blame_by_phase(const waiting_case *c, double *amounts) {
    const tpi_series *series = &c->profile->series;
    bool *has_mpi = TPI_NEW(&c->inquiry->scratch, bool, c->profile->timer_count);
    double whole = 0;
    for (size_t t = 0; has_mpi && t < series->single_timer_count; t++) {
        const tpi_single_timer *single = &series->single_timers[t];
        const tpi_timer *timer = &c->profile->timers[single->timer];
        has_mpi[single->timer] = single->mpi_times || c->is_mpi[single->timer];
        tpi_timer_loss loss = tpi_loss_of(c->profile, single);
        if (!has_mpi[single->timer] && (timer->parent == TPI_NONE || has_mpi[timer->parent]) &&
            loss.imbalance >= CLEARLY_UNEVEN)
            whole += amounts[single->timer] = loss.seconds;
    }
    tpi_add_to_parents(c->inquiry, amounts);
    return whole;
}

/* The timer that loses most by itself, apart from `cause` and what is inside that. */
static size_t runner_up(const waiting_case *c, const double *amounts, size_t cause, double least) {
    const tpi_timer *timers = c->profile->timers;
    double *own = TPI_NEW(&c->inquiry->scratch, double, c->profile->timer_count);
    size_t best = TPI_NONE;
    for (size_t i = 0; own && i < c->profile->timer_count; i++) {
        own[i] += amounts[i];
        if (timers[i].parent != TPI_NONE)
            own[timers[i].parent] -= amounts[i];
    }
    for (size_t i = 0; own && i < c->profile->timer_count; i++)
        if (i != cause && own[i] > least)
            least = own[best = i];
    return best;
}

/* A ratio would mislead for a timer that also holds the wait. */
static void put_timer(const waiting_case *c, tpi_text *text, const char *lead, size_t row,
                      double seconds) {
    const tpi_series *series = &c->profile->series;
    const tpi_timer *timer = &c->profile->timers[row];
    double mean = tpi_mean_of_all(c->profile, timer, &timer->inclusive);
    tpi_printf(text, "%s %s", lead, tpi_path_words(c->inquiry, row));
    tpi_timer_loss loss = {(timer->imbalance - 1) * mean, timer->imbalance};
    for (size_t t = 0; tpi_has_unsynchronized_steps(c->profile) && t < series->single_timer_count;
         t++)
        if (series->single_timers[t].timer == row)
            loss = tpi_loss_of(c->profile, &series->single_timers[t]);
    if (loss.imbalance >= 1.05 && loss.seconds > seconds / 2)
        tpi_printf(text, " (%.1fx)", loss.imbalance);
}

static size_t put_place(const waiting_case *c, tpi_text *text, const double *amounts,
                        double whole) {
    if (tpi_is_never_synchronized(c->profile))
        return TPI_NONE;
    size_t cause = tpi_deepest_cause(c->inquiry, amounts, whole);
    size_t other = runner_up(c, amounts, cause, whole / 4);
    if (cause != TPI_NONE)
        put_timer(c, text, ", most in", cause, amounts[cause]);
    if (other != TPI_NONE)
        put_timer(c, text, cause == TPI_NONE ? ", much in" : ", and much in", other,
                  amounts[other]);
    return cause != TPI_NONE ? cause : other;
}

/* The part of the loss by step that is the rank's, or with `host` that of any rank there. */
static double share_of(const waiting_case *c, int rank, const char *host) {
    double seconds = 0;
    for (size_t i = 0; i < c->profile->series.single_count; i++) {
        const tpi_single_step *step = &c->profile->series.singles[i];
        if (host ? strcmp(step->host, host) == 0 : step->work_seconds.max_rank == rank)
            seconds += loss_in(c, i);
    }
    return tpi_share(seconds, c->balance.by_step) / 100;
}

static const char *host_of(const tpi_profile *profile, int rank) {
    for (size_t i = 0; i < profile->series.single_count; i++)
        if (profile->series.singles[i].work_seconds.max_rank == rank)
            return profile->series.singles[i].host;
    return profile->host_count == 1 ? profile->hosts[0].name : "";
}

static void put_rank(const tpi_profile *profile, tpi_text *text, int rank) {
    const char *host = host_of(profile, rank);
    tpi_printf(text, "Rank %d%s%.64s%s ", rank, *host ? " (" : "", host, *host ? ")" : "");
}

/* These two give the rank that they name, or -1. */
static int put_who_once(const waiting_case *c, tpi_text *text) {
    const tpi_series *series = &c->profile->series;
    bool is_start = c->once.at_start > c->once.at_end;
    int rank = series->singles[is_start ? 0 : series->single_count - 1].work_seconds.max_rank;
    put_rank(c->profile, text, rank);
    tpi_printf(text, "keeps the others waiting once, at the %s.", is_start ? "start" : "end");
    return rank;
}

static int put_who(const waiting_case *c, tpi_text *text) {
    if (TPI_MAX(c->once.at_start, c->once.at_end) > NEARLY_ALL * c->balance.imbalance)
        return put_who_once(c, text);
    int rank = c->profile->meta.work_seconds.max_rank;
    const char *host = host_of(c->profile, rank);
    bool is_alone = sample_shows_it(c) && share_of(c, rank, NULL) >= NEARLY_ALL;
    if (rank < 0 || (!is_alone && c->balance.by_total < NEARLY_ALL * c->balance.imbalance)) {
        if (c->profile->host_count > 1 && *host && sample_shows_it(c) &&
            share_of(c, rank, host) >= NEARLY_ALL)
            tpi_printf(text, "The slow rank changes with the step, but is nearly always on %.64s.",
                       host);
        else
            tpi_put(text, "The slow rank changes with the step, so only balancing as the run goes "
                          "can help.");
        return -1;
    }
    put_rank(c->profile, text, rank);
    tpi_put(text, is_alone && c->profile->series.single_count > 2 ? "is always the slow one"
                                                                  : "is the slowest throughout");
    tpi_put(text, ": move work from it to the others.");
    return rank;
}

static void tell_of_imbalance(const waiting_case *c, double in_phases, const double *by_phase) {
    const tpi_time_split *balance = &c->balance;
    double *amounts = TPI_NEW(&c->inquiry->scratch, double, c->profile->timer_count);
    if (!amounts)
        return;
    char words[TPI_FINDING_BYTES];
    tpi_text text = tpi_text_in(words, sizeof words);
    tpi_finding finding = {.kind = TPI_IMBALANCE, .rank = -1};
    finding.seconds = balance->imbalance + in_phases;
    tpi_printf(&text, "%s lost to imbalance", TPI_TIME_WORDS(finding.seconds));
    if (in_phases > balance->imbalance) {
        finding.timer = put_place(c, &text, by_phase, finding.seconds);
        tpi_put(&text, ". Different ranks are slow in different parts of a step, which the "
                       "efficiency counts as communication.");
    } else {
        finding.timer = put_place(c, &text, amounts, blame_work(c, amounts));
        tpi_put(&text, ". ");
        finding.rank = put_who(c, &text);
    }
    tpi_find(c->inquiry, finding, "%s", words);
}

/* Without single steps, the rank that spent least in a call waited least. Gives the sum. */
static double blame_calls(const waiting_case *c, double *amounts) {
    const tpi_series *series = &c->profile->series;
    double whole = 0;
    for (size_t t = 0; t < series->single_timer_count; t++) {
        const tpi_single_timer *timer = &series->single_timers[t];
        for (size_t i = 0; c->is_mpi[timer->timer] && i < series->single_count; i++)
            amounts[timer->timer] += blame_in(c, i) * tpi_figure(timer->times[i].on_slow_rank);
    }
    for (size_t i = 0; i < c->profile->timer_count; i++) {
        if (c->is_mpi[i] && !series->single_timer_count)
            amounts[i] = tpi_figure(c->profile->timers[i].exclusive.min);
        whole += amounts[i];
    }
    tpi_add_to_parents(c->inquiry, amounts);
    return whole;
}

static void tell_of_communication(const waiting_case *c, double seconds) {
    double *amounts = TPI_NEW(&c->inquiry->scratch, double, c->profile->timer_count);
    if (!amounts)
        return;
    size_t cause = tpi_deepest_cause(c->inquiry, amounts, blame_calls(c, amounts));
    tpi_find(c->inquiry, (tpi_finding){NULL, TPI_COMMUNICATION, cause, -1, .seconds = seconds},
             "%s spent in MPI that imbalance between steps does not explain%s%s. Try fewer ranks, "
             "fewer and larger messages, or overlapping them with work.",
             TPI_TIME_WORDS(seconds), cause == TPI_NONE ? "" : ", most in ",
             tpi_path_words(c->inquiry, cause));
}

void tpi_find_waiting(tpi_inquiry *inquiry) {
    const tpi_profile *profile = inquiry->profile;
    if (profile->meta.ranks < 2 || !profile->meta.work_seconds.measured)
        return;
    waiting_case c = {inquiry,
                      profile,
                      tpi_weigh_balance(profile),
                      tpi_mpi_rows(inquiry),
                      0,
                      tpi_synchronized_weight(profile),
                      tpi_weigh_lost_once(inquiry)};
    double *by_phase = TPI_NEW(&inquiry->scratch, double, profile->timer_count);
    if (!c.is_mpi || !by_phase)
        return;
    for (size_t i = 0; i < profile->series.count; i++)
        c.queued += tpi_figure(profile->series.stretches[i].queued_seconds.avg);
    double in_phases = tpi_figure(blame_by_phase(&c, by_phase) - c.balance.imbalance);
    in_phases = TPI_MIN(in_phases, c.balance.communication);
    double noise = WITH_SPINNING * c.queued;
    if (!stands_out(&c, in_phases, noise, TPI_LEAST_SHARE))
        in_phases = 0;
    if (in_phases > 0 ||
        stands_out(&c, c.balance.imbalance - c.once.imbalance, loss_to_queues(&c), TPI_LEAST_SHARE))
        tell_of_imbalance(&c, in_phases, by_phase);
    double in_mpi = c.balance.communication - in_phases;
    if (!c.balance.is_vague &&
        stands_out(&c, in_mpi - c.once.communication, noise, COMMUNICATION_SHARE))
        tell_of_communication(&c, in_mpi);
}
