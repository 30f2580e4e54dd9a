#include "core/analysis/threads.h"

#include "base/text.h"
#include "core/analysis/once.h"

/* A thread with this lead is the slowest in at least 85 % of the loss. */
#define STEADY_LEAD 0.7
/* Of the ratio that a team has when one thread does everything. */
#define NEARLY_ALONE 0.9

static double ratio_of(const tpi_thread_balance *balance) {
    double mean = tpi_figure(balance->mean_seconds);
    return mean > 0 ? tpi_figure(TPI_MAX(tpi_figure(balance->slowest_seconds) / mean, 1)) : 0;
}

/* Each factor is the share of the threads' time that is left after one more kind of idleness. */
static void derive_factors(tpi_profile *profile) {
    const tpi_openmp *run = &profile->meta.openmp;
    double busy = tpi_figure(run->busy_seconds), serial = busy + tpi_figure(run->serial_seconds);
    double uneven = serial + tpi_figure(run->imbalance_seconds);
    double all = uneven + tpi_figure(run->scheduling_seconds);
    if (busy <= 0)
        return;
    profile->efficiency.threads = (tpi_thread_efficiency){.parallel = busy / all,
                                                          .serialization = busy / serial,
                                                          .load_balance = serial / uneven,
                                                          .scheduling = uneven / all};
    if (profile->meta.job_ranks <= 1 && profile->efficiency.parallel <= 0)
        profile->efficiency.parallel = busy / all;
}

/* A rank's mean loss in each timer. An estimated timer has no sums, though its children may. */
static double *losses_of(tpi_inquiry *inquiry, double ranks) {
    const tpi_profile *profile = inquiry->profile;
    double *lost = TPI_NEW(&inquiry->scratch, double, profile->timer_count + 1);
    for (size_t i = profile->timer_count; lost && i-- > 0;) {
        const tpi_timer *timer = &profile->timers[i];
        if (timer->openmp.mean_seconds > 0)
            lost[i] = tpi_figure(timer->openmp.lost_seconds) / ranks;
        if (timer->parent != TPI_NONE)
            lost[timer->parent] += lost[i];
    }
    return lost;
}

static double largest_at_top(const tpi_profile *profile, const double *lost) {
    double most = 0;
    for (size_t i = 0; i < profile->timer_count; i++)
        if (profile->timers[i].parent == TPI_NONE)
            most = TPI_MAX(most, lost[i]);
    return most;
}

static void put_culprit(tpi_text *text, const tpi_meta *meta, const tpi_thread_balance *balance) {
    bool is_steady = balance->lead_seconds >= STEADY_LEAD * balance->lost_seconds;
    bool is_alone = ratio_of(balance) >= NEARLY_ALONE * (double)meta->openmp.threads;
    if (!is_steady)
        tpi_put(text, is_alone ? "One thread at a time does nearly all the work"
                               : "The slow thread changes from region to region");
    else if (meta->ranks > 1)
        tpi_put(text, "On each rank, one thread");
    else
        tpi_printf(text, "Thread %llu", (unsigned long long)balance->slow_thread);
    if (is_steady)
        tpi_put(text, is_alone ? " does nearly all the work" : " is nearly always the slowest");
    tpi_put(text, is_alone ? ": cut it into more pieces, and share them with schedule(dynamic)."
                           : ": try schedule(dynamic).");
}

static void find_imbalance(tpi_inquiry *inquiry) {
    const tpi_profile *profile = inquiry->profile;
    const tpi_thread_balance *balance = &profile->meta.openmp.balance;
    double ranks = (double)TPI_MAX(profile->meta.ranks, 1U);
    double whole = tpi_figure(balance->lost_seconds) / ranks;
    double once = tpi_is_excused(inquiry, profile->meta.openmp.worst_phase_seconds / ranks)
                      ? tpi_figure(profile->meta.openmp.worst_phase_lost_seconds) / ranks
                      : 0;
    const double *lost = tpi_is_costly(inquiry, whole - once) ? losses_of(inquiry, ranks) : NULL;
    if (!lost)
        return;
    /* A plain run's one timer is no place. */
    double largest = profile->meta.plain ? 0 : largest_at_top(profile, lost);
    size_t cause = largest > 0 ? tpi_deepest_cause(inquiry, lost, whole) : TPI_NONE, named = cause;
    if (cause == TPI_NONE && largest >= whole / 10)
        named = tpi_deepest_cause(inquiry, lost, largest);
    char words[TPI_FINDING_BYTES];
    tpi_text text = tpi_text_in(words, sizeof words);
    if (cause != TPI_NONE)
        tpi_printf(&text, ", most in %s", tpi_path_words(inquiry, cause));
    else if (named != TPI_NONE)
        tpi_printf(&text, ", %s of it in %s", TPI_TIME_WORDS(lost[named]),
                   tpi_path_words(inquiry, named));
    if (named != TPI_NONE && profile->timers[named].openmp.mean_seconds > 0)
        balance = &profile->timers[named].openmp;
    tpi_printf(&text, " (%.1fx). ", ratio_of(balance));
    put_culprit(&text, &profile->meta, balance);
    tpi_find(
        inquiry,
        (tpi_finding){.kind = TPI_THREAD_IMBALANCE, .timer = cause, .rank = -1, .seconds = whole},
        "%s lost to imbalance over threads%s", TPI_TIME_WORDS(whole), words);
}

void tpi_inquire_threads(tpi_inquiry *inquiry) {
    tpi_profile *profile = inquiry->profile;
    for (size_t i = 0; i < profile->timer_count; i++)
        profile->timers[i].thread_imbalance = ratio_of(&profile->timers[i].openmp);
    derive_factors(profile);
    find_imbalance(inquiry);
}
