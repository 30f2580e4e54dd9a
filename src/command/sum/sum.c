#include "command/sum/sum.h"

#include "base/compiler.h"
#include "base/sort.h"
#include "base/text.h"
#include "command/sum/parts.h"

#include <stdlib.h>
#include <string.h>

/* Dates what happened in a job by the sum's clock and steps. */
static void move_on(tpi_profile *job, const tpi_meta *before) {
    for (size_t i = 0; i < job->arena_count; i++) {
        tpi_arena_figures *arena = &job->arenas[i];
        arena->peak_time += arena->peak_time > 0 ? before->seconds.max : 0;
        arena->peak_step += arena->peak_step ? before->steps : 0;
    }
    for (size_t i = 0; i < job->communicator_count; i++)
        for (size_t j = 0; j < job->communicators[i].recent_count; j++)
            job->communicators[i].recent[j].start += before->seconds.max;
}

/* The threads of two jobs never ran at once. */
static void add_cpu_sets(tpi_profile *sum, const tpi_cpu_sets *later) {
    tpi_cpu_sets *sets = &sum->cpu_sets;
    for (size_t i = 0; i < later->count; i++) {
        const tpi_cpu_set *theirs = &later->rows[i];
        size_t at = 0;
        while (at < sets->count && (strcmp(sets->rows[at].host, theirs->host) != 0 ||
                                    strcmp(sets->rows[at].cpus, theirs->cpus) != 0))
            at++;
        if (at == sets->count) {
            if (at < TPI_MOST_CPU_SETS)
                TPI_APPEND(&sum->pool, sets->rows, sets->count, *theirs);
            continue;
        }
        tpi_cpu_set *ours = &sets->rows[at];
        ours->threads = TPI_MAX(ours->threads, theirs->threads);
        ours->busy_threads = TPI_MAX(ours->busy_threads, theirs->busy_threads);
        ours->ranks = TPI_MAX(ours->ranks, theirs->ranks);
        ours->involuntary_switches += theirs->involuntary_switches;
        ours->cpu_seconds += theirs->cpu_seconds;
        ours->most_cpu_seconds += theirs->most_cpu_seconds;
        ours->queued_seconds += theirs->queued_seconds;
    }
}

/* With another number of ranks, a rank has other neighbours. */
static void add_traffic(tpi_profile *sum, const tpi_profile *jobs, size_t count) {
    bool has_links = true;
    for (size_t i = 0; i < count; i++) {
        tpi_traffic_merge(&sum->traffic, &jobs[i].traffic, &sum->pool);
        has_links &= jobs[i].meta.job_ranks == jobs->meta.job_ranks;
    }
    if (!has_links)
        sum->traffic.link_count = sum->traffic.block_ranks = 0;
}

static int most_time_first(const void *left, const void *right, const void *unused) {
    const tpi_function *a = left, *b = right;
    int others = !strcmp(a->name, TPI_OTHER_FUNCTIONS) - !strcmp(b->name, TPI_OTHER_FUNCTIONS);
    (void)unused;
    if (others)
        return others;
    return a->seconds != b->seconds ? (a->seconds > b->seconds ? -1 : 1) : strcmp(a->name, b->name);
}

static void order_functions(tpi_functions *list, bool are_callers, void *unused) {
    (void)unused;
    if (!are_callers)
        tpi_sort(list->rows, list->count, sizeof *list->rows, most_time_first, NULL);
}

/* Without its job's stances, a hang would be found again as waiting. */
static bool has_hung(const tpi_profile *job) {
    for (size_t i = 0; i < job->finding_count; i++)
        if (strcmp(job->findings[i].kind, TPI_HANG) == 0)
            return true;
    return false;
}

static tpi_label *jobs_label(const tpi_profile *profile) {
    for (size_t i = 0; i < profile->label_count; i++)
        if (strcmp(profile->labels[i].key, TPI_JOBS_LABEL) == 0)
            return &profile->labels[i];
    return NULL;
}

/* A job may be a sum itself. The ids are kept, so that none is added twice later. */
static void name_sum(tpi_profile *sum, const tpi_profile *jobs, size_t count) {
    unsigned long long all = 0;
    tpi_text ids = {0};
    for (size_t i = 0; i < count; i++) {
        const tpi_label *label = jobs_label(&jobs[i]);
        all += label ? strtoull(label->value, NULL, 10) : 1;
        if (*jobs[i].meta.run_id)
            tpi_printf(&ids, "%s%s", ids.length ? TPI_BETWEEN_IDS : "", jobs[i].meta.run_id);
    }
    char number[24];
    tpi_label *labels = TPI_NEW(&sum->pool, tpi_label, sum->label_count + 1);
    const char *id = tpi_pool_string(&sum->pool, tpi_text_string(&ids));
    const char *value = tpi_pool_string(&sum->pool, tpi_format(number, sizeof number, "%llu", all));
    sum->pool.failed |= ids.failed;
    tpi_text_release(&ids);
    if (sum->pool.failed)
        return;
    size_t kept = 0;
    labels[kept++] = (tpi_label){TPI_JOBS_LABEL, value};
    for (size_t i = 0; i < sum->label_count; i++)
        if (strcmp(sum->labels[i].key, TPI_JOBS_LABEL) != 0)
            labels[kept++] = sum->labels[i];
    sum->labels = labels;
    sum->label_count = kept;
    sum->meta.run_id = id;
}

bool tpi_sum_jobs(tpi_profile *jobs, size_t count, tpi_profile *sum) {
    *sum = (tpi_profile){0};
    tpi_summand *parts = TPI_NEW(&sum->pool, tpi_summand, count);
    bool are_alike = true;
    for (size_t i = 0; i < count && !sum->pool.failed; i++) {
        parts[i] = (tpi_summand){&jobs[i], NULL, sum->meta.steps};
        move_on(&jobs[i], &sum->meta);
        tpi_add_job(sum, &parts[i], i == 0);
        add_cpu_sets(sum, &jobs[i].cpu_sets);
        sum->meta.implied_seconds += jobs[i].meta.seconds.max;
        are_alike &= !has_hung(&jobs[i]) && jobs[i].meta.ranks == jobs->meta.ranks &&
                     jobs[i].meta.openmp.threads == jobs->meta.openmp.threads;
    }
    if (sum->pool.failed)
        return false;
    /* An excerpt may only imply its time. What a note says is of one job. */
    sum->meta.implied_seconds = sum->meta.seconds.measured ? 0 : sum->meta.implied_seconds;
    tpi_profile_imply_seconds(sum);
    sum->meta.note = sum->meta.partial ? "Partial: a job's log has only a part of its report, so "
                                         "any sum may lack that job's share."
                                       : "";
    sum->meta.complete &= !sum->meta.partial;
    if (sum->meta.ranks > 1)
        sum->meta.rank = -1;
    /* All of the last job's ranks are not some of the sum's. */
    if (sum->meta.ended_ranks == jobs[count - 1].meta.ranks)
        sum->meta.ended_ranks = sum->meta.ranks;
    add_traffic(sum, jobs, count);
    tpi_functions_each(sum, order_functions, NULL);
    name_sum(sum, jobs, count);
    are_alike &= tpi_join_series(sum, parts, count);
    if (!sum->pool.failed)
        tpi_conclude_sum(sum, parts, count, are_alike);
    return !sum->pool.failed;
}
