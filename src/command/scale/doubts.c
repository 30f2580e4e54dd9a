/* Warns where the runs of a study may not be comparable. */
#include "command/scale/parts.h"

#include <math.h>
#include <stdlib.h>

enum { KEYS_NAMED = 3 };
#define MANY_CALLS 10.0
/* Of the median time. Repeated runs that differ by more say little. */
#define WIDE_SCATTER 0.2

static void doubt_size(tpi_study *study, const tpi_study_size *size) {
    const tpi_study_run *run = size->middle[0];
    if (size->is_incomplete && !study->steps)
        tpi_study_say(study, &study->warnings,
                      "%s did not reach its end, so its time may be for less work. Give --steps.",
                      run->file);
    else if (size->is_incomplete)
        tpi_study_say(study, &study->warnings,
                      "%s did not reach its end, and counts as far as it was saved.", run->file);
    if (size->most_seconds - size->least_seconds > WIDE_SCATTER * size->whole.seconds)
        tpi_study_say(study, &study->warnings,
                      "The %zu runs on %s differ by %.0f %% of their median time.", size->run_count,
                      size->words,
                      100 * (size->most_seconds - size->least_seconds) / size->whole.seconds);
    for (size_t i = 0; i < run->profile->finding_count; i++) {
        if (strcmp(run->profile->findings[i].kind, TPI_OVERSUBSCRIBED) == 0) {
            tpi_study_say(study, &study->warnings,
                          "In %s, threads waited for CPUs, which looks like poor scaling; "
                          "tinyprof report says more.",
                          run->file);
            break;
        }
    }
}

/* Whether that size has no names for most of the time in the first one's timers. */
static bool lacks_most_timers(const tpi_study *study, size_t size) {
    const tpi_study_sheet *sheet = &study->sheets[TPI_STUDY_EXCLUSIVE];
    double shared = 0, all = 0;
    for (const tpi_study_row *row = sheet->rows; row && row < sheet->rows + sheet->count; row++) {
        all += tpi_figure(row->at->seconds);
        shared += row->at[size].seconds > 0 ? tpi_figure(row->at->seconds) : 0;
    }
    return shared < all / 2 && !study->sizes[size].middle[0]->profile->meta.partial;
}

/* In runs of one length, some timer has the same calls on each rank, or on all together. */
static bool seem_of_other_lengths(const tpi_study *study, size_t size) {
    const tpi_study_sheet *sheet = &study->sheets[TPI_STUDY_INCLUSIVE];
    double ranks = (double)study->sizes[size].ranks / (double)study->sizes->ranks;
    bool has_many = false;
    for (const tpi_study_row *row = sheet->rows; row && row < sheet->rows + sheet->count; row++) {
        if (fmin(row->at->calls, row->at[size].calls) < MANY_CALLS)
            continue;
        double ratio = row->at[size].calls / row->at->calls;
        if (fabs(ratio - 1) < 0.05 || (!study->is_weak && fabs(ratio * ranks - 1) < 0.05))
            return false;
        has_many = true;
    }
    return has_many;
}

static bool has_values(const tpi_param *param, const tpi_param *other) {
    bool is_same = param->value_count == other->value_count;
    for (size_t i = 0; is_same && i < param->value_count; i++)
        is_same = strcmp(param->values[i], other->values[i]) == 0;
    return is_same;
}

/* The steps are allowed for. */
static bool is_steps(const tpi_param *param, const tpi_study_run *run) {
    return run->steps && param->value_count == 1 &&
           strtoull(*param->values, NULL, 10) == run->steps;
}

static void doubt_parameters(tpi_study *study) {
    const tpi_profile *first = study->runs->profile;
    tpi_index keys = {0}, differing = {0};
    tpi_text named = {0};
    for (size_t i = 0; i < first->param_count; i++)
        if (strncmp(first->params[i].key, "tiny_profiler.", strlen("tiny_profiler.")) != 0)
            study->pool.failed |= tpi_index_add(&keys, 0, first->params[i].key, i) == TPI_NONE;
    for (const tpi_study_run *run = study->runs; run < study->runs + study->run_count; run++) {
        for (size_t i = 0; i < run->profile->param_count; i++) {
            const tpi_param *param = &run->profile->params[i];
            size_t at = tpi_index_find(&keys, 0, param->key), count = differing.count;
            if (at != TPI_NONE && !is_steps(param, run) && !has_values(param, &first->params[at]) &&
                tpi_index_add(&differing, 0, param->key, count) == count && count <= KEYS_NAMED)
                tpi_printf(&named, "%s%.60s", count ? ", " : "",
                           count < KEYS_NAMED ? param->key : "and more");
        }
    }
    if (named.length)
        tpi_study_say(study, &study->warnings,
                      "The runs differ in %s. If the problem grew with the ranks, give --weak.",
                      tpi_text_string(&named));
    tpi_text_release(&named);
    tpi_index_release(&keys);
    tpi_index_release(&differing);
}

void tpi_study_doubt(tpi_study *study) {
    const char *first = study->sizes->middle[0]->file;
    for (size_t i = 0; i < study->size_count; i++) {
        const char *file = study->sizes[i].middle[0]->file;
        doubt_size(study, &study->sizes[i]);
        if (lacks_most_timers(study, i))
            tpi_study_say(study, &study->warnings,
                          "%s lacks most timers of %s, and may be of another program.", file,
                          first);
        else if (!study->steps && !study->uses_totals && seem_of_other_lengths(study, i))
            tpi_study_say(study, &study->warnings,
                          "No timer has as many calls in %s as in %s. If they differ in length, "
                          "give --steps.",
                          file, first);
    }
    if (!study->is_weak && study->size_count > 1)
        doubt_parameters(study);
}
