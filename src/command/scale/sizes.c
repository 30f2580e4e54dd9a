/* Where each run stands in a study, and which of repeated runs stands for its size. */
#include "base/escape.h"
#include "base/sort.h"
#include "command/scale/parts.h"
#include "core/amrex/step_timers.h"
#include "core/analysis/singles.h"
#include "core/profile/flatten.h"

#include <math.h>
#include <stdlib.h>

/* Per cent of the run. */
#define SHORT_LIVED 25.0
/* Up to this many times the CPU time of a rank's busiest thread, its other threads only help. */
#define WITH_HELPERS 1.2

void tpi_study_say(tpi_study *study, tpi_sentences *to, const char *format, ...) {
    tpi_text raw = {0}, printable = {0};
    va_list arguments;
    va_start(arguments, format);
    tpi_vprintf(&raw, format, arguments);
    va_end(arguments);
    tpi_put_printable(&printable, tpi_text_string(&raw));
    const char *line = tpi_pool_string(&study->pool, tpi_text_string(&printable));
    if (line)
        TPI_APPEND(&study->pool, to->lines, to->count, line);
    study->pool.failed |= raw.failed || printable.failed;
    tpi_text_release(&raw);
    tpi_text_release(&printable);
}

static const char *log_label(const tpi_profile *profile, const char *key) {
    for (size_t i = 0; profile->meta.from_log && i < profile->label_count; i++)
        if (strcmp(profile->labels[i].key, key) == 0)
            return profile->labels[i].value;
    return NULL;
}

/* Without OpenMP's teams, a thread that only starts the others or writes files does not count, as
 * far as the profile tells. */
static double threads_of(const tpi_profile *profile) {
    const char *stated = log_label(profile, TPI_LOG_THREADS_LABEL);
    if (stated || profile->meta.openmp.threads)
        return stated ? strtod(stated, NULL) : (double)profile->meta.openmp.threads;
    double busy = 0, their_ranks = 0;
    for (size_t i = 0; i < profile->cpu_sets.count; i++) {
        const tpi_cpu_set *set = &profile->cpu_sets.rows[i];
        double ranks = (double)set->ranks;
        bool only_help = set->cpu_seconds < WITH_HELPERS * ranks * set->most_cpu_seconds;
        busy += only_help ? ranks : (double)set->busy_threads;
        their_ranks += ranks;
    }
    double timed = tpi_quotient((double)profile->meta.threads, (double)profile->meta.ranks);
    busy /= fmax(their_ranks, 1);
    return timed > 1 && (busy <= 1 || timed < busy) ? timed : busy;
}

/* A program that starts new threads in each step has had many more than ever ran at once. */
static void doubt_threads(tpi_study *study, const tpi_study_run *run) {
    const tpi_profile *profile = run->profile;
    double timed = 0, threads = (double)profile->meta.threads;
    bool has_workers = false;
    for (size_t i = 0; i < profile->timer_count; i++) {
        const tpi_timer *timer = &profile->timers[i];
        timed += timer->parent == TPI_NONE ? tpi_all_threads(timer, TPI_INCLUSIVE) : 0;
        has_workers |= timer->parent == TPI_NONE && timer->threads > timer->ranks;
    }
    double share = tpi_share(timed, threads * run->seconds);
    bool counts_all = (double)run->threads == round(threads / (double)run->ranks);
    if (has_workers && counts_all && !profile->meta.openmp.threads && share < SHORT_LIVED)
        tpi_study_say(study, &study->warnings,
                      "In %s, the %llu threads of a rank are in timers for only %.0f %% of the "
                      "run. If they did not all run at once, give --threads.",
                      run->file, (unsigned long long)run->threads, share);
}

/* A log counts no steps, but has the calls of its step timer. */
static uint64_t steps_of(const tpi_study_run *run) {
    const tpi_flat *flat = &run->profile->flat;
    if (run->profile->meta.steps)
        return run->profile->meta.steps;
    for (const char *const *name = tpi_amrex_step_timers; *name; name++)
        for (size_t i = 0; i < flat->count; i++)
            if (strcmp(flat->rows[i].name, *name) == 0)
                return (uint64_t)round(tpi_calls_per_rank(run, &flat->rows[i]));
    return 0;
}

static double workers_of(const tpi_study_run *run) {
    return (double)run->ranks * (double)run->threads;
}

static bool same_size(const tpi_study_run *a, const tpi_study_run *b) {
    return a->ranks == b->ranks && a->threads == b->threads;
}

/* An excerpt does not show how its run ended. */
static bool is_cut_short(const tpi_study_run *run) {
    return !run->profile->meta.complete && !run->profile->meta.partial;
}

static int by_size_and_time(const void *left, const void *right, const void *unused) {
    const tpi_study_run *a = left, *b = right;
    (void)unused;
    if (workers_of(a) != workers_of(b))
        return workers_of(a) < workers_of(b) ? -1 : 1;
    if (!same_size(a, b))
        return a->ranks < b->ranks || (a->ranks == b->ranks && a->threads < b->threads) ? -1 : 1;
    if (is_cut_short(a) != is_cut_short(b))
        return is_cut_short(a) - is_cut_short(b);
    return a->seconds != b->seconds ? (a->seconds < b->seconds ? -1 : 1) : strcmp(a->file, b->file);
}

static bool is_placed(tpi_study *study, tpi_study_run *run) {
    const tpi_profile *profile = run->profile;
    run->seconds = tpi_job_seconds(profile);
    if (*profile->meta.note)
        tpi_study_say(study, &study->warnings, "%s: %s", run->file, profile->meta.note);
    if (!run->ranks && log_label(profile, TPI_LOG_RANKS_LABEL)) {
        tpi_study_say(study, &study->warnings,
                      "%s is left out: it does not say how many ranks ran. Give --ranks.",
                      run->file);
        return false;
    }
    if (run->seconds <= 0) {
        tpi_study_say(study, &study->warnings, "%s is left out: it has no total time.", run->file);
        return false;
    }
    if (!run->ranks)
        run->ranks = TPI_MAX(TPI_MAX(profile->meta.ranks, profile->meta.job_ranks), 1U);
    if (!run->threads) {
        run->threads = (uint64_t)fmin(fmax(round(threads_of(profile)), 1), INT32_MAX);
        doubt_threads(study, run);
    }
    if (!run->steps)
        run->steps = steps_of(run);
    return true;
}

static bool times_mpi(const tpi_profile *profile) {
    for (size_t i = 0; i < profile->flat.count; i++)
        if (profile->flat.rows[i].is_mpi || tpi_is_mpi_name(profile->flat.rows[i].name))
            return true;
    return false;
}

void tpi_study_place_runs(tpi_study *study) {
    size_t kept = 0;
    for (size_t i = 0; i < study->run_count; i++)
        if (is_placed(study, &study->runs[i]))
            study->runs[kept++] = study->runs[i];
    tpi_sort(study->runs, kept, sizeof *study->runs, by_size_and_time, NULL);
    study->run_count = 0;
    for (size_t i = 0; i < kept; i++) {
        const tpi_study_run run = study->runs[i];
        const tpi_study_run *last = study->run_count ? &study->runs[study->run_count - 1] : NULL;
        if (last && is_cut_short(&run) && same_size(last, &run) && !is_cut_short(last)) {
            tpi_study_say(study, &study->warnings,
                          "%s is left out: it is incomplete, and %s has the same size.", run.file,
                          last->file);
            continue;
        }
        study->runs[study->run_count++] = run;
        study->has_threads |= run.threads > 1;
        study->folds_mpi |=
            run.profile->meta.from_log || (run.ranks > 1 && !times_mpi(run.profile));
    }
}

void tpi_study_compare(const tpi_study_size *size, double first_seconds, tpi_scaling *figures) {
    double ideal = first_seconds * size->ideal_share;
    bool has_ratio = first_seconds > 0 && figures->seconds > 0;
    figures->efficiency = has_ratio ? 100 * tpi_quotient(ideal, figures->seconds) : TPI_ABSENT;
    figures->speedup = has_ratio ? size->ideal_speedup * figures->efficiency / 100 : TPI_ABSENT;
    figures->lost = first_seconds >= 0 && figures->seconds >= 0 ? figures->seconds - ideal : 0;
}

static double mean_of_known(double one, double other) {
    return one > 0 && other > 0 ? (one + other) / 2 : TPI_ABSENT;
}

static void name_size(tpi_study *study, tpi_study_size *size) {
    unsigned long long ranks = size->ranks, threads = size->threads;
    char label[48], words[80];
    tpi_text text = tpi_text_in(words, sizeof words);
    tpi_printf(&text, "%llu rank%s", ranks, ranks == 1 ? "" : "s");
    tpi_format(label, sizeof label, "%llu", ranks);
    if (study->has_threads) {
        tpi_printf(&text, " x %llu thread%s", threads, threads == 1 ? "" : "s");
        tpi_format(label, sizeof label, "%llux%llu", ranks, threads);
    }
    size->label = tpi_pool_string(&study->pool, label);
    size->words = tpi_pool_string(&study->pool, tpi_text_string(&text));
}

static void describe_size(tpi_study *study, tpi_study_size *size) {
    const tpi_study_run *low = size->middle[0] = &size->runs[(size->run_count - 1) / 2];
    const tpi_study_run *high = size->middle[1] = &size->runs[size->run_count / 2];
    const tpi_profile *a = low->profile, *b = high->profile;
    size->ranks = low->ranks;
    size->threads = low->threads;
    size->workers = workers_of(low);
    size->ideal_speedup = size->workers / study->sizes->workers;
    size->ideal_share = study->is_weak ? 1 : 1 / size->ideal_speedup;
    size->whole = (tpi_scaling){(low->seconds + high->seconds) / 2, .calls = TPI_ABSENT};
    tpi_study_compare(size, study->sizes->whole.seconds, &size->whole);
    size->least_seconds = size->runs->seconds;
    size->most_seconds = size->runs[size->run_count - 1].seconds;
    size->load_balance =
        mean_of_known(100 * a->efficiency.load_balance, 100 * b->efficiency.load_balance);
    size->communication =
        mean_of_known(100 * a->efficiency.communication, 100 * b->efficiency.communication);
    size->peak_bytes = mean_of_known(tpi_most(&a->meta.peak_resident_bytes),
                                     tpi_most(&b->meta.peak_resident_bytes));
    size->is_incomplete = is_cut_short(low);
    name_size(study, size);
}

bool tpi_study_gather_sizes(tpi_study *study) {
    tpi_sort(study->runs, study->run_count, sizeof *study->runs, by_size_and_time, NULL);
    study->sizes = TPI_NEW(&study->pool, tpi_study_size, TPI_MOST_SIZES);
    for (size_t i = 0; study->sizes && i < study->run_count; i++) {
        if (!i || !same_size(&study->runs[i - 1], &study->runs[i])) {
            if (study->size_count == TPI_MOST_SIZES)
                return false;
            study->sizes[study->size_count++].runs = &study->runs[i];
        }
        study->sizes[study->size_count - 1].run_count++;
    }
    for (size_t i = 0; study->sizes && i < study->size_count; i++)
        describe_size(study, &study->sizes[i]);
    return true;
}
