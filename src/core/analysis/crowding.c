/* A thread wants a CPU while it runs or is queued. However busy the neighbours are, a job's threads
 * want no more CPUs than there are threads, so wanting more than they may use is the job's doing.
 */
#include "core/analysis/crowding.h"

#include "base/cpus.h"
#include "core/analysis/balance.h"

#include <string.h>

/* Times the CPUs that there are. */
#define LEAST_DEMAND 1.2
/* Where the kernel does not tell of its queues. */
#define SATURATED 0.8
#define USUAL_TURN_SECONDS 0.004

/* All the threads that are confined to one set of CPUs. */
typedef struct crowd {
    tpi_cpu_set all;
    double demand; /* the mean number of CPUs that they wanted */
    double queued_share;
    double lost; /* 0 unless it is costly */
} crowd;

tpi_queues tpi_queues_of(const tpi_profile *profile) {
    tpi_cpu_set all = {0};
    for (size_t i = 0; i < profile->cpu_sets.count; i++)
        tpi_cpu_set_add(&all, &profile->cpu_sets.rows[i]);
    double queued = tpi_figure(all.queued_seconds);
    return (tpi_queues){all.busy_threads,
                        tpi_figure(tpi_quotient(queued, (double)all.busy_threads)),
                        tpi_figure(tpi_quotient(queued, tpi_figure(all.cpu_seconds)))};
}

/* Threads that fill their CPUs themselves were preempted by each other. */
static double queued_seconds(const tpi_cpu_set *all, double run) {
    double cpu = tpi_figure(all->cpu_seconds);
    if (all->queued_seconds > 0 || cpu < SATURATED * (double)all->cpu_count * run)
        return tpi_figure(all->queued_seconds);
    double most = tpi_figure((double)all->busy_threads * run - cpu);
    return TPI_MIN(most, (double)all->involuntary_switches * USUAL_TURN_SECONDS *
                             ((double)all->busy_threads / (double)all->cpu_count - 1));
}

/* Ranks that are not busy do not spin. So the job's time in MPI is taken to be the others'. */
static double busy_rank_in_mpi(const tpi_profile *profile, const tpi_time_split *balance) {
    double busy = 0, mean = balance->imbalance + balance->communication;
    for (size_t i = 0; i < profile->cpu_sets.count; i++)
        busy += (double)profile->cpu_sets.rows[i].ranks;
    double most = mean + tpi_figure(balance->work - profile->meta.work_seconds.min);
    return TPI_MAX(TPI_MIN(tpi_quotient(mean * (double)profile->meta.ranks, busy), most), mean);
}

/* Ranks that spin while they wait for a slower one lose nothing by queueing. Of their time in
 * communication, only the part in which the job itself had the CPUs can be its own doing. */
static double most_that_ranks_lose(const tpi_profile *profile, const crowd *c,
                                   const tpi_time_split *balance, double run) {
    double wanted = c->demand * run / (double)c->all.busy_threads;
    double at_work = tpi_figure(wanted - busy_rank_in_mpi(profile, balance));
    double held = tpi_share(c->all.cpu_seconds, (double)c->all.cpu_count * run) / 100;
    return at_work * c->queued_share + balance->communication * held;
}

static void weigh(const tpi_profile *profile, const tpi_time_split *balance, crowd *c) {
    const tpi_cpu_set *all = &c->all;
    double left_out = tpi_figure(profile->meta.left_out_seconds.max);
    double run = tpi_figure(profile->meta.seconds.max) + left_out;
    if (!all->cpu_count || all->busy_threads <= all->cpu_count)
        return;
    double cpu = tpi_figure(all->cpu_seconds), queued = queued_seconds(all, run);
    c->demand = tpi_quotient(cpu + queued, run);
    c->queued_share = tpi_share(queued, cpu + queued) / 100;
    if (c->demand < LEAST_DEMAND * (double)all->cpu_count)
        return;
    /* What the job's own work takes on these CPUs, beyond what it would with one for each. */
    double shared = cpu / (double)all->cpu_count;
    c->lost = TPI_MIN(shared - tpi_figure(all->most_cpu_seconds), shared * c->queued_share);
    if (balance->work > 0 && all->ranks > all->busy_threads / 2)
        c->lost = TPI_MIN(c->lost, most_that_ranks_lose(profile, c, balance, run));
    double for_neighbours = tpi_figure(queued / (double)all->busy_threads - c->lost);
    c->lost = TPI_MIN(c->lost, run) - left_out;
    if (c->lost < TPI_MAX(TPI_LEAST_SECONDS, TPI_LEAST_SHARE * (run - left_out - for_neighbours)))
        c->lost = 0;
}

static crowd gather(const tpi_cpu_sets *sets, const tpi_cpus *masks, size_t outer) {
    crowd c = {.all = sets->rows[outer]};
    for (size_t i = 0; i < sets->count; i++)
        if (i != outer && strcmp(sets->rows[i].host, c.all.host) == 0 &&
            tpi_cpus_lie_within(&masks[i], &masks[outer]))
            tpi_cpu_set_add(&c.all, &sets->rows[i]);
    return c;
}

/* A timer that is known to have had its CPU all the time was not queued, nor was one that slept
 * with no other thread to work for it. MPI only waits. */
static size_t place_of(tpi_inquiry *inquiry, const crowd *c) {
    const tpi_profile *profile = inquiry->profile;
    double *amounts = TPI_NEW(&inquiry->scratch, double, profile->timer_count);
    const bool *is_mpi = tpi_mpi_rows(inquiry);
    if (!amounts || !is_mpi)
        return TPI_NONE;
    for (size_t i = 0; i < profile->timer_count; i++)
        amounts[i] = is_mpi[i] ? tpi_figure(profile->timers[i].exclusive.avg) : 0;
    tpi_add_to_parents(inquiry, amounts);
    for (size_t i = 0; i < profile->timer_count; i++) {
        const tpi_timer *timer = &profile->timers[i];
        double seconds = tpi_figure(timer->inclusive.avg), share = c->queued_share;
        double on_cpu = tpi_quotient(tpi_mean(&timer->metrics[TPI_CPU]),
                                     tpi_mean(&timer->metrics[TPI_MEASURED]));
        if (on_cpu >= 0 && timer->metrics[TPI_MEASURED].avg > seconds / 2) {
            share = TPI_MIN(share, 1 - on_cpu);
            if (c->all.ranks == c->all.busy_threads && c->queued_share < 1)
                share = TPI_MIN(share, 2 * on_cpu * c->queued_share / (1 - c->queued_share));
        }
        amounts[i] = tpi_figure(seconds - amounts[i]) * share;
    }
    return tpi_deepest_cause(inquiry, amounts, c->lost);
}

static void put_who(const tpi_profile *profile, tpi_text *text, const crowd *c) {
    unsigned long long threads = c->all.busy_threads, ranks = c->all.ranks;
    if (ranks == threads) {
        tpi_printf(text, "%llu busy ranks", ranks);
        return;
    }
    /* Far more than were busy at once have come and gone. */
    if ((double)threads > 4 * c->demand)
        tpi_printf(text, "on average %.1f busy threads", c->demand);
    else
        tpi_printf(text, "%llu busy threads", threads);
    if (ranks > 1)
        tpi_printf(text, " of %llu ranks", ranks);
    else if (profile->meta.job_ranks > 1 && c->all.rank >= 0)
        tpi_printf(text, " of rank %d", c->all.rank);
}

static const char *cure_for(const tpi_profile *profile, const crowd *c) {
    if (c->all.ranks > c->all.cpu_count)
        return "Start fewer ranks on a host, or give each its own core with mpirun --map-by core "
               "--bind-to core.";
    if (profile->meta.job_ranks > 1)
        return "Give each thread a core with mpirun --map-by slot:PE=n or srun --cpus-per-task=n, "
               "and check OMP_NUM_THREADS and OMP_PROC_BIND.";
    return "Start fewer threads (OMP_NUM_THREADS), or allow them more CPUs: check OMP_PROC_BIND, "
           "taskset, mpirun --bind-to and srun --cpus-per-task.";
}

static void tell(tpi_inquiry *inquiry, const crowd *c, bool is_also_elsewhere) {
    const tpi_profile *profile = inquiry->profile;
    size_t cause = place_of(inquiry, c);
    bool is_named = cause != TPI_NONE && !profile->meta.plain;
    char words[TPI_FINDING_BYTES];
    tpi_text text = tpi_text_in(words, sizeof words);
    tpi_printf(&text, "%s lost%s%s%s because ", TPI_TIME_WORDS(c->lost),
               is_named ? ", most in " : "", is_named ? tpi_path_words(inquiry, cause) : "",
               is_named ? "," : "");
    put_who(profile, &text, c);
    if (c->all.cpu_count == 1)
        tpi_printf(&text, " share one core (CPU %.40s", c->all.cpus);
    else
        tpi_printf(&text, " share %llu CPUs (%.40s%s", (unsigned long long)c->all.cpu_count,
                   c->all.cpus, strlen(c->all.cpus) > 40 ? "..." : "");
    if (profile->host_count > 1)
        tpi_printf(&text, " on %.64s", c->all.host);
    tpi_printf(&text, ")%s. %s", is_also_elsewhere ? ", as others do elsewhere" : "",
               cure_for(profile, c));
    tpi_find(inquiry,
             (tpi_finding){NULL, TPI_OVERSUBSCRIBED, cause, c->all.ranks > 1 ? -1 : c->all.rank,
                           .seconds = c->lost},
             "%s", words);
}

void tpi_find_crowding(tpi_inquiry *inquiry) {
    const tpi_profile *profile = inquiry->profile;
    tpi_cpu_sets sets = profile->cpu_sets;
    sets.count = TPI_MIN(sets.count, (size_t)TPI_MOST_CPU_SETS);
    tpi_cpus *masks = sets.count ? TPI_NEW(&inquiry->scratch, tpi_cpus, sets.count) : NULL;
    if (!masks)
        return;
    for (size_t i = 0; i < sets.count; i++)
        tpi_cpus_parse(sets.rows[i].cpus, &masks[i]);
    tpi_time_split balance = tpi_weigh_balance(profile);
    crowd worst = {.all = sets.rows[0]};
    size_t worst_set = 0;
    bool is_also_elsewhere = false;
    for (size_t i = 0; i < sets.count; i++) {
        crowd c = gather(&sets, masks, i);
        weigh(profile, &balance, &c);
        if (c.lost <= 0)
            continue;
        is_also_elsewhere |=
            worst.lost > 0 && (strcmp(worst.all.host, c.all.host) != 0 ||
                               (!tpi_cpus_lie_within(&masks[i], &masks[worst_set]) &&
                                !tpi_cpus_lie_within(&masks[worst_set], &masks[i])));
        if (c.lost > worst.lost) {
            worst = c;
            worst_set = i;
        }
    }
    if (worst.lost > 0)
        tell(inquiry, &worst, is_also_elsewhere);
}
