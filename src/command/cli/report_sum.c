/* report --sum: puts the jobs in order, leaves out those that would count twice, and says what the
 * sum cannot show. */
#include "base/sort.h"
#include "command/cli/cli.h"
#include "command/cli/input.h"
#include "command/diff/comparison.h"
#include "command/load/as_log.h"
#include "command/sum/sum.h"
#include "core/analysis/inquiry.h"

#include <string.h>

/* Start times are whole seconds, from the clocks of different hosts. */
#define CLOCK_SLACK 5.0

typedef struct named_job {
    tpi_profile profile;
    const char *name;
    size_t place;
} named_job;

static int by_start(const void *left, const void *right, const void *unused) {
    const named_job *a = left, *b = right;
    (void)unused;
    if (a->profile.meta.start_time != b->profile.meta.start_time)
        return a->profile.meta.start_time < b->profile.meta.start_time ? -1 : 1;
    return a->place < b->place ? -1 : 1;
}

static bool prints_alike(double logged, double saved) {
    char one[24], two[24];
    return strcmp(tpi_format(one, sizeof one, "%.4g", logged),
                  tpi_format(two, sizeof two, "%.4g", saved)) == 0;
}

/* Whether `whole` is an earlier sum that has the job, or the profile of the job whose log it is. */
static bool is_within(const tpi_meta *job, const tpi_meta *whole) {
    if (job->from_log && !whole->from_log)
        return job->ranks == whole->ranks && prints_alike(job->seconds.min, whole->seconds.min) &&
               prints_alike(job->seconds.avg, whole->seconds.avg) &&
               prints_alike(job->seconds.max, whole->seconds.max);
    size_t length = strlen(job->run_id);
    if (!length || length >= strlen(whole->run_id))
        return false;
    for (const char *at = whole->run_id; (at = strstr(at, job->run_id)); at++)
        if ((at == whole->run_id || at[-1] == *TPI_BETWEEN_IDS) &&
            (!at[length] || at[length] == *TPI_BETWEEN_IDS))
            return true;
    return false;
}

static size_t choose_jobs(const tpi_cli_jobs *all, named_job *jobs) {
    size_t count = 0;
    bool are_dated = true;
    for (size_t i = 0; i < all->count; i++) {
        size_t other = 0;
        while (other < all->count && !is_within(&all->profiles[i].meta, &all->profiles[other].meta))
            other++;
        if (other < all->count) {
            tpi_warn("%s is a duplicate, and is left out: it is also in %s", all->names[i],
                     all->names[other]);
            continue;
        }
        jobs[count++] = (named_job){all->profiles[i], all->names[i], i};
        are_dated &= all->profiles[i].meta.start_time > 0;
    }
    if (are_dated)
        tpi_sort(jobs, count, sizeof *jobs, by_start, NULL);
    return count;
}

static void warn_of_border(const named_job *job, const named_job *next) {
    const tpi_meta *meta = &job->profile.meta, *later = &next->profile.meta;
    if (!meta->complete && !meta->partial)
        tpi_warn("%s did not reach its end (%s), and counts as far as it was saved; what %s did "
                 "again counts twice",
                 job->name, meta->ended_by, next->name);
    bool is_known = tpi_knows_ranks(&job->profile);
    if (is_known != tpi_knows_ranks(&next->profile))
        tpi_warn("%s does not say how many ranks ran, so its calls count as those of one",
                 is_known ? next->name : job->name);
    else if (meta->ranks != later->ranks)
        tpi_warn(
            "the ranks change from %llu in %s to %llu in %s; times are each job's mean rank's, "
            "and calls per rank are over the larger number",
            (unsigned long long)meta->ranks, job->name, (unsigned long long)later->ranks,
            next->name);
    double overlap = (double)(meta->start_time - later->start_time) + meta->seconds.max;
    if (meta->start_time > 0 && later->start_time >= meta->start_time && overlap > CLOCK_SLACK)
        tpi_warn("%s started %s before %s ended, so they may not be jobs of one run", next->name,
                 TPI_TIME_WORDS(overlap), job->name);
}

tpi_profile tpi_cli_read_sum(char **paths, size_t count) {
    static tpi_pool pool;
    tpi_cli_jobs all = tpi_cli_read_jobs(paths, count);
    named_job *jobs = TPI_NEW(&pool, named_job, all.count);
    TPI_CLI_CHECK_MEMORY(jobs);
    count = choose_jobs(&all, jobs);
    if (count == 1)
        return jobs->profile;
    const char *log = NULL, *saved = NULL;
    bool had_series = false;
    for (size_t i = 0; i < count; i++) {
        all.profiles[i] = jobs[i].profile;
        *(jobs[i].profile.meta.from_log ? &log : &saved) = jobs[i].name;
        had_series |= jobs[i].profile.series.count > 0;
        if (i)
            warn_of_border(&jobs[i - 1], &jobs[i]);
    }
    if (log && saved)
        tpi_warn("%s is a log, so the sum has only what a log has: timers and memory by name", log);
    for (size_t i = 0; log && i < count; i++)
        TPI_CLI_CHECK_MEMORY(tpi_profile_as_log(&all.profiles[i]));
    tpi_profile sum;
    TPI_CLI_CHECK_MEMORY(tpi_sum_jobs(all.profiles, count, &sum));
    if (had_series && !log && !sum.series.count)
        tpi_warn("the series is left out: a job has none, or its steps are of another kind");
    return sum;
}
