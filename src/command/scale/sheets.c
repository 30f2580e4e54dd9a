/* A study's sheets: each timer's and function's figures at each size. Timers go by
 * name, and are the main threads' on the mean rank, since only those add up to the run. */
#include "base/sort.h"
#include "command/scale/parts.h"
#include "core/analysis/singles.h"

#include <math.h>

#define UNTIMED "(untimed)"

typedef struct sheet_filler {
    tpi_study *study;
    tpi_study_sheet *sheet;
    tpi_index names;
    size_t size;
    /* For each row, how many of the size's two middle runs have a time for it. */
    unsigned char **seen;
    size_t seen_count;
} sheet_filler;

static void add_half(sheet_filler *f, const char *name, tpi_scaling figures) {
    tpi_pool *pool = &f->study->pool;
    if (figures.seconds < 0 || pool->failed)
        return;
    size_t at = tpi_index_add(&f->names, 0, name, f->sheet->count), sizes = f->study->size_count;
    if (at == f->sheet->count) {
        TPI_APPEND(pool, f->sheet->rows, f->sheet->count,
                   (tpi_study_row){name, .at = TPI_NEW(pool, tpi_scaling, sizes)});
        TPI_APPEND(pool, f->seen, f->seen_count, TPI_NEW(pool, unsigned char, sizes));
    }
    pool->failed |= at == TPI_NONE;
    if (pool->failed)
        return;
    tpi_scaling *sum = &f->sheet->rows[at].at[f->size];
    sum->seconds += figures.seconds / 2;
    sum->calls = figures.calls < 0 ? TPI_ABSENT : sum->calls + figures.calls / 2;
    sum->is_estimate |= figures.is_estimate;
    f->seen[at][f->size]++;
}

static void add_timers(sheet_filler *f, const tpi_study_run *run, bool is_inclusive,
                       bool has_untimed) {
    const tpi_flat *flat = &run->profile->flat;
    for (const tpi_timer *timer = flat->rows; timer && timer < flat->rows + flat->count; timer++)
        if (!tpi_is_log_other(run->profile, timer) && !(timer->is_mpi && f->study->folds_mpi))
            add_half(f, timer->name, tpi_study_aligned(f->study, run, timer, is_inclusive));
    if (has_untimed && !is_inclusive)
        add_half(f, UNTIMED, tpi_study_aligned(f->study, run, NULL, false));
}

/* Samples are of all of a rank's threads, so they are divided to compare with the run's time. */
static void add_functions(sheet_filler *f, const tpi_study_run *run) {
    const tpi_functions *list = &run->profile->functions;
    double factor = run->seconds / tpi_job_seconds(run->profile) / (double)run->threads;
    for (const tpi_function *row = list->rows; row && row < list->rows + list->count; row++)
        if (!row->is_waiting && strcmp(row->name, TPI_OTHER_FUNCTIONS) != 0 &&
            strncmp(row->name, TPI_NOT_SAMPLED, strlen(TPI_NOT_SAMPLED)) != 0)
            add_half(f, row->name,
                     (tpi_scaling){tpi_figure(row->seconds) * factor, .calls = TPI_ABSENT});
}

/* The most that a timer can have which the run does not list. TPI_ABSENT if there is no telling. */
static double unlisted_seconds(const tpi_study_run *run, int kind) {
    const tpi_profile *profile = run->profile;
    if (kind == TPI_STUDY_FUNCTIONS)
        return 0;
    if (profile->meta.shortened || profile->meta.partial)
        return TPI_ABSENT;
    for (size_t i = 0; i < profile->flat.count; i++) {
        const tpi_timer *other = &profile->flat.rows[i];
        if (tpi_is_log_other(profile, other))
            return tpi_mean(kind == TPI_STUDY_INCLUSIVE ? &other->inclusive : &other->exclusive);
    }
    return 0;
}

/* A timer that a run never called has no time there. One that it may have left out is unknown. */
static void mark_gaps(const sheet_filler *f, int kind) {
    const tpi_study_size *size = &f->study->sizes[f->size];
    if (unlisted_seconds(size->middle[0], kind) == 0 &&
        unlisted_seconds(size->middle[1], kind) == 0)
        return;
    for (size_t i = 0; i < f->sheet->count; i++) {
        tpi_scaling *figures = &f->sheet->rows[i].at[f->size];
        if (!f->seen[i][f->size]) {
            figures->seconds = figures->calls = TPI_ABSENT;
        } else if (f->seen[i][f->size] == 1) {
            figures->seconds *= 2;
            figures->calls *= figures->calls > 0 ? 2 : 1;
        }
    }
}

static bool is_poor(const tpi_scaling *figures) {
    return figures->efficiency >= 0 ? figures->efficiency < TPI_POOR_EFFICIENCY : figures->lost > 0;
}

/* If the first size has it in a log's "Other", only what it has beyond that row is surely lost. */
static void judge_row(const tpi_study *study, tpi_study_row *row, double unlisted) {
    row->poor_from = TPI_NONE;
    for (size_t i = 0; i < study->size_count; i++) {
        const tpi_study_size *size = &study->sizes[i];
        tpi_scaling *figures = &row->at[i];
        tpi_study_compare(size, row->at->seconds, figures);
        if (row->at->seconds < 0 && unlisted >= 0)
            figures->lost = fmax(figures->seconds - unlisted * size->ideal_share, 0);
        row->matters |= figures->seconds >= size->whole.seconds / 100;
        if (figures->seconds >= 0)
            row->poor_from = is_poor(figures) ? TPI_MIN(row->poor_from, i) : TPI_NONE;
    }
}

typedef struct row_order {
    size_t last;
    bool by_loss;
} row_order;

static int largest_first(const void *left, const void *right, const void *context) {
    const tpi_study_row *one = left, *other = right;
    const row_order *order = context;
    const tpi_scaling *a = &one->at[order->last], *b = &other->at[order->last];
    if (order->by_loss && a->lost != b->lost)
        return a->lost > b->lost ? -1 : 1;
    return a->seconds != b->seconds ? (a->seconds > b->seconds ? -1 : 1)
                                    : strcmp(one->name, other->name);
}

static void fill_sheet(tpi_study *study, int kind, bool has_untimed) {
    sheet_filler f = {study, .sheet = &study->sheets[kind]};
    for (f.size = 0; f.size < study->size_count; f.size++) {
        for (int half = 0; half < 2; half++) {
            const tpi_study_run *run = study->sizes[f.size].middle[half];
            if (kind == TPI_STUDY_FUNCTIONS)
                add_functions(&f, run);
            else
                add_timers(&f, run, kind == TPI_STUDY_INCLUSIVE, has_untimed);
        }
    }
    tpi_index_release(&f.names);
    if (study->pool.failed || !f.seen)
        return;
    for (f.size = 0; f.size < study->size_count; f.size++)
        mark_gaps(&f, kind);
    double unlisted = unlisted_seconds(study->sizes->middle[1], kind);
    for (size_t i = 0; i < f.sheet->count; i++)
        judge_row(study, &f.sheet->rows[i], unlisted);
    tpi_sort(f.sheet->rows, f.sheet->count, sizeof *f.sheet->rows, largest_first,
             &(row_order){study->size_count - 1, kind != TPI_STUDY_INCLUSIVE});
}

static bool only_wraps(const tpi_study *study, const tpi_study_row *row,
                       const tpi_study_row *next) {
    for (size_t i = 0; i < study->size_count; i++)
        if (fabs(row->at[i].seconds - next->at[i].seconds) > row->at[i].seconds / 50)
            return false;
    return true;
}

/* The inclusive time of a timer that calls next to nothing only repeats its exclusive time, and
 * that of a wrapper the next row's. */
static void pass_over_repeats(tpi_study *study) {
    const tpi_study_sheet *own = &study->sheets[TPI_STUDY_EXCLUSIVE];
    const tpi_study_sheet *whole = &study->sheets[TPI_STUDY_INCLUSIVE];
    tpi_index names = {0};
    for (size_t i = 0; i < own->count; i++)
        study->pool.failed |= tpi_index_add(&names, 0, own->rows[i].name, i) == TPI_NONE;
    for (tpi_study_row *row = whole->rows; row && row < whole->rows + whole->count; row++) {
        size_t at = tpi_index_find(&names, 0, row->name);
        bool calls_much = at == TPI_NONE;
        for (size_t i = 0; !calls_much && i < study->size_count; i++)
            calls_much = row->at[i].seconds - tpi_figure(own->rows[at].at[i].seconds) >=
                         study->sizes[i].whole.seconds / 100;
        row->matters &= calls_much;
        if (row > whole->rows && row->matters && only_wraps(study, row - 1, row))
            row[-1].matters = false;
    }
    tpi_index_release(&names);
}

void tpi_study_fill_sheets(tpi_study *study) {
    bool has_untimed = true, has_samples = true;
    for (size_t i = 0; i < 2 * study->size_count; i++) {
        const tpi_profile *profile = study->sizes[i / 2].middle[i % 2]->profile;
        has_untimed &= profile->meta.untimed_seconds.measured;
        has_samples &= profile->functions.count > 0;
    }
    for (int kind = 0; kind < TPI_STUDY_SHEETS; kind++)
        if (kind != TPI_STUDY_FUNCTIONS || has_samples)
            fill_sheet(study, kind, has_untimed);
    if (!study->pool.failed)
        pass_over_repeats(study);
    study->poor_from = TPI_NONE;
    for (size_t i = study->size_count; i-- && is_poor(&study->sizes[i].whole);)
        study->poor_from = i;
}
