/* What is derived from a sum. Jobs that are alike are analysed as one run. What that cannot show,
 * and everything of jobs that are not alike, is put together from the jobs' own analyses. */
#include "command/sum/parts.h"
#include "core/analysis/conclude.h"
#include "core/analysis/singles.h"

#include "base/sort.h"

#include <string.h>

/* A restarted job warms up again. */
enum { WARM_UP_STEPS = 5 };

/* One run's analysis can show these. Others, such as a leak that each restart hides,
 * or CPUs that were shared on one job's hosts, may show only in a job. */
static bool is_of_whole_run(const char *kind) {
    static const char *const kinds[] = {TPI_IMBALANCE, TPI_COMMUNICATION, TPI_THREAD_IMBALANCE,
                                        TPI_SLOW_STEP, TPI_SYSTEM_TIME,   TPI_IO};
    for (size_t i = 0; i < TPI_COUNT(kinds); i++)
        if (strcmp(kind, kinds[i]) == 0)
            return true;
    return false;
}

/* A job's last step writes the checkpoint, and the next one's first reads it. */
static bool is_restart(const tpi_finding *finding, const tpi_summand *parts, size_t count) {
    for (size_t i = 1; strcmp(finding->kind, TPI_SLOW_STEP) == 0 && i < count; i++)
        if (finding->step >= parts[i].steps_before &&
            finding->step <= parts[i].steps_before + WARM_UP_STEPS)
            return true;
    return false;
}

/* The findings of one kind and timer, over the jobs. */
typedef struct finding_group {
    tpi_finding costliest;
    size_t job, last_job, jobs; /* the first is that of the costliest */
    double seconds;
} finding_group;

static void add_group(tpi_profile *sum, const finding_group *group, const tpi_summand *parts,
                      size_t count) {
    tpi_finding finding = group->costliest;
    uint64_t before = parts[group->job].steps_before;
    tpi_text words = {0};
    if (group->jobs > 1) {
        tpi_printf(&words, "Seen in %zu of %zu jobs", group->jobs, count);
        if (group->seconds > 0)
            tpi_printf(&words, ", at a cost of %s", TPI_TIME_WORDS(group->seconds));
        tpi_put(&words, ". ");
    }
    tpi_printf(&words, "In job %zu", group->job + 1);
    if (before && finding.step)
        tpi_printf(&words, ", whose step 1 is step %llu here", (unsigned long long)before + 1);
    tpi_printf(&words, ": %s", finding.text);
    finding.text = tpi_pool_string(&sum->pool, tpi_text_string(&words));
    finding.step += finding.step ? before : 0;
    finding.seconds = group->seconds;
    sum->pool.failed |= words.failed;
    tpi_text_release(&words);
    TPI_APPEND(&sum->pool, sum->findings, sum->finding_count, finding);
}

static bool has_kind(const tpi_profile *sum, const char *kind) {
    for (size_t i = 0; i < sum->finding_count; i++)
        if (strcmp(sum->findings[i].kind, kind) == 0)
            return true;
    return false;
}

/* That analysis may take a restart for a stall, and excuse with it a loss that the jobs show. */
static bool costs_much(const tpi_profile *sum, const tpi_summand *parts, size_t count,
                       const char *kind) {
    double seconds = 0;
    for (const tpi_summand *part = parts; part < parts + count; part++)
        for (size_t i = 0; i < part->job->finding_count; i++)
            if (strcmp(part->job->findings[i].kind, kind) == 0)
                seconds += part->job->findings[i].seconds;
    return strcmp(kind, TPI_SLOW_STEP) != 0 && seconds >= TPI_LEAST_SHARE * tpi_job_seconds(sum);
}

static void carry_findings(tpi_profile *sum, const tpi_summand *parts, size_t count,
                           bool is_one_run) {
    finding_group *groups = NULL;
    size_t group_count = 0;
    tpi_index index = {0};
    for (size_t job = 0; job < count; job++) {
        for (size_t i = 0; i < parts[job].job->finding_count && !sum->pool.failed; i++) {
            tpi_finding finding = parts[job].job->findings[i];
            if (is_one_run &&
                (has_kind(sum, finding.kind) ||
                 (is_of_whole_run(finding.kind) && !costs_much(sum, parts, count, finding.kind))))
                continue;
            finding.timer = tpi_summed_row(&parts[job], finding.timer);
            size_t at = tpi_index_add(&index, finding.timer, finding.kind, group_count);
            sum->pool.failed |= at == TPI_NONE;
            /* Two in one job are about different things. */
            if (at < group_count && groups[at].last_job == job)
                at = group_count;
            if (at == group_count)
                TPI_APPEND(&sum->pool, groups, group_count, (finding_group){0});
            if (at >= group_count)
                break;
            if (finding.seconds >= groups[at].costliest.seconds) {
                groups[at].costliest = finding;
                groups[at].job = job;
            }
            groups[at].last_job = job;
            groups[at].jobs++;
            groups[at].seconds += finding.seconds;
        }
    }
    tpi_index_release(&index);
    for (size_t i = 0; i < group_count && !sum->pool.failed; i++)
        add_group(sum, &groups[i], parts, count);
}

/* A ratio of two sums over steps is the mean of the jobs' ratios, weighted by the lower sum. */
static void combine_imbalance(tpi_profile *sum, const tpi_summand *parts, size_t count) {
    double *means = TPI_NEW(&sum->pool, double, sum->timer_count);
    double *maxima = TPI_NEW(&sum->pool, double, sum->timer_count);
    if (!means || !maxima || sum->meta.ranks < 2 || sum->meta.from_log)
        return;
    for (const tpi_summand *part = parts; part < parts + count; part++) {
        for (size_t i = 0; i < part->job->timer_count; i++) {
            const tpi_timer *timer = &part->job->timers[i];
            double mean = tpi_mean_of_all(part->job, timer, &timer->inclusive);
            means[part->rows[i]] += mean;
            maxima[part->rows[i]] += mean * TPI_MAX(timer->imbalance, 1);
        }
    }
    for (size_t i = 0; i < sum->timer_count; i++)
        sum->timers[i].imbalance = tpi_figure(tpi_quotient(maxima[i], means[i]));
}

/* A factor that one job lacks is not known. One rank alone is in balance. */
static void combine_efficiency(tpi_profile *sum, const tpi_summand *parts, size_t count) {
    double run = 0, work = 0, slowest = 0;
    bool has_parallel = true, has_factors = true;
    for (const tpi_summand *part = parts; part < parts + count; part++) {
        const tpi_efficiency *own = &part->job->efficiency;
        double seconds = tpi_job_seconds(part->job);
        has_parallel &= own->parallel > 0;
        has_factors &= own->parallel > 0 && own->communication > 0;
        run += seconds;
        work += seconds * own->parallel;
        slowest += seconds * own->communication;
    }
    tpi_efficiency *efficiency = &sum->efficiency;
    efficiency->parallel = has_parallel ? tpi_figure(tpi_quotient(work, run)) : 0;
    efficiency->communication = has_factors ? tpi_figure(tpi_quotient(slowest, run)) : 0;
    efficiency->load_balance = has_factors ? tpi_figure(tpi_quotient(work, slowest)) : 0;
}

static int by_cost(const void *left, const void *right, const void *unused) {
    const tpi_finding *a = left, *b = right;
    (void)unused;
    return a->seconds != b->seconds ? (a->seconds > b->seconds ? -1 : 1) : strcmp(a->text, b->text);
}

void tpi_conclude_sum(tpi_profile *sum, const tpi_summand *parts, size_t count, bool is_one_run) {
    sum->meta.analysed = false;
    sum->hangs = (tpi_hangs){0}; /* each is of one job, whose finding is carried over */
    sum->pool.failed |= !tpi_conclude(sum);
    const tpi_finding *anew = sum->findings;
    size_t anew_count = is_one_run ? sum->finding_count : 0;
    sum->findings = NULL;
    sum->finding_count = 0;
    for (size_t i = 0; i < anew_count; i++)
        if (!is_restart(&anew[i], parts, count))
            TPI_APPEND(&sum->pool, sum->findings, sum->finding_count, anew[i]);
    carry_findings(sum, parts, count, is_one_run);
    if (!is_one_run) {
        combine_imbalance(sum, parts, count);
        combine_efficiency(sum, parts, count);
    }
    if (!sum->pool.failed)
        tpi_sort(sum->findings, sum->finding_count, sizeof *sum->findings, by_cost, NULL);
}
