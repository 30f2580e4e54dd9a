/* Brings runs of different lengths to the first one's number of steps. Start-up keeps its time.
 *
 * With 100 and 50 steps, `solve` has 100 and 50 calls: it *follows* the steps, and its time in the
 * second run is doubled. `init` has one call in both, and is *fixed*. So has `main`, but that is
 * *around* the loop, and its own time may be of either kind, as may the time in no timer. */
#include "command/scale/parts.h"

#include <math.h>

typedef enum timer_pace { FIXED, FOLLOWS, AROUND } timer_pace;

/* What the runs show of one name. */
typedef struct call_record {
    const char *name;
    double per_rank, in_all; /* calls, in the first run that has it */
    uint64_t steps;          /* of that run */
    bool is_compared;        /* with a run of another length */
    bool has_other_calls;    /* there */
    bool is_in_each_step, holds_loop;
} call_record;

static double exclusive_of(const tpi_study *study, const tpi_timer *timer) {
    bool is_folded = study->folds_mpi && timer->exclusive_with_mpi.measured;
    return tpi_mean(is_folded ? &timer->exclusive_with_mpi : &timer->exclusive);
}

/* A log rounds the calls per rank down. */
static void note_calls(call_record *record, const tpi_study_run *run, const tpi_timer *timer) {
    double per_rank = tpi_calls_per_rank(run, timer), ranks = (double)run->ranks;
    if (!record->name)
        *record = (call_record){timer->name, per_rank, per_rank * ranks, .steps = run->steps};
    record->is_in_each_step |= per_rank >= (double)run->steps;
    if (record->steps == run->steps)
        return;
    bool is_shared_out = !record->is_in_each_step && fabs(per_rank * ranks - record->in_all) < 0.5;
    record->is_compared = true;
    record->has_other_calls |= fabs(per_rank - record->per_rank) > 1e-6 && !is_shared_out;
}

static bool follows(const call_record *record) {
    return record->is_compared ? record->has_other_calls : record->is_in_each_step;
}

static void find_holders(const tpi_study_run *run, const tpi_index *names, call_record *records) {
    const tpi_flat *flat = &run->profile->flat;
    double loop = 0;
    for (const tpi_timer *timer = flat->rows; timer && timer < flat->rows + flat->count; timer++)
        if (follows(&records[tpi_index_find(names, 0, timer->name)]) &&
            !tpi_is_log_other(run->profile, timer))
            loop = fmax(loop, tpi_mean(&timer->inclusive));
    for (const tpi_timer *timer = flat->rows; timer && timer < flat->rows + flat->count; timer++) {
        double whole = tpi_mean(&timer->inclusive);
        double inner = whole - tpi_figure(timer->exclusive.avg);
        records[tpi_index_find(names, 0, timer->name)].holds_loop |=
            loop > 0 ? inner >= 0.99 * loop : whole > run->seconds / 2;
    }
}

static void find_paces(tpi_study *study) {
    call_record *records = NULL;
    size_t count = 0;
    tpi_index names = {0};
    for (const tpi_study_run *run = study->runs; run < study->runs + study->run_count; run++) {
        for (size_t i = 0; i < run->profile->flat.count && !study->pool.failed; i++) {
            const tpi_timer *timer = &run->profile->flat.rows[i];
            size_t at = tpi_index_add(&names, 0, timer->name, count);
            if (at == count)
                TPI_APPEND(&study->pool, records, count, (call_record){0});
            study->pool.failed |= at >= count;
            if (at < count)
                note_calls(&records[at], run, timer);
        }
    }
    for (size_t i = 0; records && i < study->run_count && !study->pool.failed; i++)
        find_holders(&study->runs[i], &names, records);
    for (const call_record *record = records; record && record < records + count; record++) {
        timer_pace pace = follows(record) ? FOLLOWS : record->holds_loop ? AROUND : FIXED;
        study->pool.failed |= tpi_index_add(&study->paces, 0, record->name, pace) == TPI_NONE;
    }
    tpi_index_release(&names);
}

/* The time of all steps, going by those after the first, which has the start-up. */
static double loop_seconds(const tpi_study_run *run) {
    const tpi_series *series = &run->profile->series;
    if (series->count < 2 || *series->stretches->cut)
        return TPI_ABSENT;
    double seconds = 0, all = (double)series->stretches[series->count - 1].last_step;
    for (size_t i = 1; i < series->count; i++)
        seconds += tpi_figure(series->stretches[i].seconds.avg);
    return tpi_quotient(seconds * all, all - (double)series->stretches->last_step);
}

/* Without a series, the doubtful time is the loop if little else could be. */
static void rescale(const tpi_study *study, tpi_study_run *run) {
    const tpi_flat *flat = &run->profile->flat;
    double doubtful = tpi_figure(run->profile->meta.untimed_seconds.avg), work = 0, longest = 0;
    for (const tpi_timer *timer = flat->rows; timer && timer < flat->rows + flat->count; timer++) {
        if (timer->is_mpi && study->folds_mpi)
            continue;
        size_t pace = tpi_index_find(&study->paces, 0, timer->name);
        double own = tpi_figure(exclusive_of(study, timer));
        doubtful += pace == AROUND ? own : 0;
        run->following += pace == FOLLOWS ? own : 0;
        work += pace == FOLLOWS && !timer->is_mpi ? own : 0;
        longest = fmax(longest, pace == FOLLOWS ? tpi_mean(&timer->inclusive) : 0);
    }
    /* An excerpt may have the step timer, but not all that it calls. */
    run->following = fmax(run->following, longest);
    double loop = loop_seconds(run);
    run->loop_share =
        loop >= 0 ? tpi_share(tpi_figure(loop - run->following), doubtful) / 100 : doubtful > work;
    run->scale = (double)study->steps / (double)run->steps;
    double in_steps = fmin(run->following + run->loop_share * doubtful, run->seconds);
    run->seconds = run->seconds - in_steps + run->scale * in_steps;
}

void tpi_study_align_steps(tpi_study *study) {
    const tpi_study_run *uncounted = NULL, *counted = NULL;
    bool differ = false;
    for (tpi_study_run *run = study->runs; run < study->runs + study->run_count; run++) {
        *(run->steps ? &counted : &uncounted) = run;
        differ |= run->steps != study->runs->steps;
        run->scale = 1;
    }
    if (uncounted && counted && !study->uses_totals)
        tpi_study_say(study, &study->warnings,
                      "%s does not count its steps, so whole runs are compared. If they differ in "
                      "length, give --steps.",
                      uncounted->file);
    if (uncounted || (differ && study->uses_totals))
        return;
    study->steps = study->runs->steps;
    study->is_rescaled = differ;
    if (differ)
        find_paces(study);
    for (size_t i = 0; differ && i < study->run_count; i++)
        rescale(study, &study->runs[i]);
}

tpi_scaling tpi_study_aligned(const tpi_study *study, const tpi_study_run *run,
                              const tpi_timer *timer, bool is_inclusive) {
    double growth = run->scale - 1;
    if (!timer)
        return (tpi_scaling){tpi_figure(run->profile->meta.untimed_seconds.avg) *
                                 (1 + growth * run->loop_share),
                             .calls = TPI_ABSENT};
    double own = exclusive_of(study, timer);
    tpi_scaling figures = {
        is_inclusive ? tpi_mean(&timer->inclusive) : own, tpi_calls_per_rank(run, timer),
        .is_estimate = (is_inclusive ? timer->error_seconds : timer->exclusive_error_seconds) > 0};
    size_t pace = tpi_index_find(&study->paces, 0, timer->name);
    double in_steps = pace == FOLLOWS ? figures.seconds
                      : pace == AROUND
                          ? run->loop_share * tpi_figure(own) + (is_inclusive ? run->following : 0)
                          : 0;
    if (figures.seconds > 0)
        figures.seconds += growth * fmin(in_steps, figures.seconds);
    figures.calls *= pace == FOLLOWS ? run->scale : 1;
    return figures;
}
