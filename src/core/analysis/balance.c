#include "core/analysis/balance.h"

/* A true sum of maxima is at least the largest total, also if the sample missed the steps that made
 * it. With several threads on a rank, the largest total is not a rank's. */
static double ratio_of_totals(const tpi_profile *profile, const tpi_timer *timer) {
    if (!timer->ranks || timer->threads > timer->ranks || !tpi_totals_compare(profile))
        return 0;
    return tpi_quotient(tpi_figure(timer->inclusive.max),
                        tpi_mean_of_all(profile, timer, &timer->inclusive));
}

/* Likewise for the stretches. What is in none of them counts as even. */
static double ratio_of_stretches(const tpi_profile *profile, const tpi_track *track) {
    const tpi_timer *timer = &profile->timers[track->timer];
    double lost = 0, mean = 0;
    for (size_t i = 0; i < profile->series.count; i++) {
        lost += tpi_beyond_mean(&track->values[i]);
        mean += tpi_figure(track->values[i].avg);
    }
    mean = TPI_MAX(mean, tpi_mean_of_all(profile, timer, &timer->inclusive));
    return tpi_quotient(mean + lost, mean);
}

typedef struct timer_sums {
    double mean, max;
} timer_sums;

static timer_sums sum_steps(const tpi_profile *profile, const tpi_single_timer *single) {
    const tpi_series *series = &profile->series;
    const tpi_timer *timer = &profile->timers[single->timer];
    tpi_step_sums mean = tpi_no_steps_yet(series), max = mean;
    for (size_t i = 0; i < series->single_count; i++) {
        tpi_step_sums_add(&mean, &series->singles[i], tpi_figure(single->times[i].mean));
        tpi_step_sums_add(&max, &series->singles[i], tpi_figure(single->times[i].max));
    }
    double total = tpi_mean_of_all(profile, timer, &timer->inclusive);
    double weight = tpi_sample_weight(profile, mean, total), seen = mean.own + weight * mean.sample;
    /* What no single step stands for counts as even. */
    double unseen = weight > 1 ? tpi_figure(total - seen) : 0;
    return (timer_sums){seen + unseen, max.own + weight * max.sample + unseen};
}

static timer_sums sum_synchronized(const tpi_profile *profile, const tpi_single_timer *single) {
    double weight = tpi_synchronized_weight(profile);
    timer_sums sums = {0};
    for (size_t i = 0; i < profile->series.single_count; i++) {
        if (!profile->series.singles[i].synchronized)
            continue;
        sums.mean += weight * tpi_figure(single->times[i].mean);
        sums.max += weight * tpi_figure(single->times[i].max);
    }
    return sums;
}

tpi_timer_loss tpi_loss_of(const tpi_profile *profile, const tpi_single_timer *timer) {
    bool is_drawn = profile->synchronization.steps && tpi_has_unsynchronized_steps(profile);
    timer_sums sums = (is_drawn ? sum_synchronized : sum_steps)(profile, timer);
    return (tpi_timer_loss){tpi_figure(sums.max - sums.mean),
                            is_drawn ? tpi_quotient(sums.max, sums.mean)
                                     : profile->timers[timer->timer].imbalance};
}

static void raise_imbalance(const tpi_profile *profile, tpi_timer *timer, double ratio) {
    if (ratio > 0 && ratio > timer->imbalance)
        timer->imbalance = TPI_MIN(TPI_MAX(ratio, 1), (double)profile->meta.ranks);
}

void tpi_derive_imbalance(tpi_inquiry *inquiry) {
    tpi_profile *profile = inquiry->profile;
    bool has_ranks = profile->meta.ranks > 1 && !profile->meta.from_log;
    for (size_t i = 0; i < profile->timer_count; i++) {
        tpi_timer *timer = &profile->timers[i];
        timer->imbalance = 0;
        if (has_ranks)
            raise_imbalance(profile, timer, ratio_of_totals(profile, timer));
    }
    bool by_stretch = has_ranks && tpi_stretches_compare(&profile->series);
    for (size_t i = 0; by_stretch && i < profile->series.timer_count; i++) {
        const tpi_track *track = &profile->series.timers[i];
        raise_imbalance(profile, &profile->timers[track->timer],
                        ratio_of_stretches(profile, track));
    }
    for (size_t i = 0; has_ranks && i < profile->series.single_timer_count; i++) {
        const tpi_single_timer *single = &profile->series.single_timers[i];
        timer_sums sums = sum_steps(profile, single);
        raise_imbalance(profile, &profile->timers[single->timer],
                        tpi_quotient(sums.max, sums.mean));
    }
}

tpi_time_split tpi_weigh_balance(const tpi_profile *profile) {
    const tpi_series *series = &profile->series;
    const tpi_spread *work = &profile->meta.work_seconds;
    double run = tpi_job_seconds(profile);
    if (!work->measured)
        return (tpi_time_split){0};
    tpi_time_split balance = {.work = TPI_MIN(tpi_mean(work), run)};
    tpi_step_sums seconds = tpi_no_steps_yet(series), lost = seconds;
    for (size_t i = 0; i < series->single_count; i++) {
        const tpi_single_step *step = &series->singles[i];
        tpi_step_sums_add(&seconds, step, tpi_figure(step->work_seconds.avg));
        tpi_step_sums_add(&lost, step, tpi_beyond_mean(&step->work_seconds));
        balance.by_stretch += step->step ? 0 : tpi_beyond_mean(&step->work_seconds);
    }
    for (size_t i = 0; tpi_stretches_compare(series) && i < series->count; i++)
        balance.by_stretch += tpi_beyond_mean(&series->stretches[i].work_seconds);
    balance.longest_step = seconds.longest;
    balance.sample_weight = tpi_sample_weight(profile, seconds, balance.work);
    balance.by_step = lost.own + balance.sample_weight * lost.sample;
    balance.by_total = tpi_totals_compare(profile) ? tpi_beyond_mean(work) : 0;
    double most = TPI_MAX(balance.by_step, balance.by_total);
    /* Ranks that need not wait at each step lose less than their steps differ. */
    balance.imbalance = TPI_MIN(TPI_MAX(most, balance.by_stretch), run - balance.work);
    balance.communication = run - balance.work - balance.imbalance;
    balance.is_vague =
        balance.communication > TPI_LEAST_SHARE * run && tpi_sample_misses_most(profile);
    return balance;
}

/* All that a merged profile without `work_seconds` tells. */
static double mean_work(tpi_inquiry *inquiry) {
    const tpi_profile *profile = inquiry->profile;
    const bool *is_mpi = profile->communicator_count ? tpi_mpi_rows(inquiry) : NULL;
    double in_mpi = 0;
    for (size_t i = 0; is_mpi && i < profile->timer_count; i++)
        if (is_mpi[i])
            in_mpi += tpi_mean_of_all(profile, &profile->timers[i], &profile->timers[i].exclusive);
    return in_mpi > 0 ? tpi_figure(tpi_figure(profile->meta.seconds.avg) - in_mpi) : 0;
}

/* Never 0, which would mean that it was not measured. */
static double factor(double part, double whole) {
    return TPI_MAX(tpi_share(part, whole) / 100, 1e-9);
}

void tpi_derive_efficiency(tpi_inquiry *inquiry) {
    tpi_profile *profile = inquiry->profile;
    tpi_efficiency *efficiency = &profile->efficiency;
    tpi_time_split balance = tpi_weigh_balance(profile);
    double run = tpi_job_seconds(profile), slowest = balance.work + balance.imbalance;
    efficiency->parallel = efficiency->load_balance = efficiency->communication = 0;
    if (balance.is_vague) {
        efficiency->parallel = factor(balance.work, run);
    } else if (profile->meta.work_seconds.measured && run > 0) {
        efficiency->load_balance = factor(balance.work, slowest);
        efficiency->communication = factor(slowest, run);
        efficiency->parallel = efficiency->load_balance * efficiency->communication;
    } else {
        double work = mean_work(inquiry);
        efficiency->parallel = work > 0 ? factor(work, run) : 0;
    }
}
