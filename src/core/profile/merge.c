/* Most fields merge as the schema says. The rules that need more than one field are here. */
#include "core/profile/merge.h"

#include "base/compiler.h"
#include "base/sort.h"
#include "core/profile/schema.h"
#include "core/profile/series_merge.h"

#include <string.h>

typedef struct merger {
    tpi_pool *pool; /* of the profile that grows */
    tpi_pool scratch;
    uint64_t ranks[2];
    size_t *timers; /* the merged row of each of the other profile's timers */
    bool failed;
} merger;

/* Two rows that become one. */
typedef struct row_pair {
    char *into;
    const char *other;   /* NULL if that profile has no such row */
    bool fresh;          /* ours has none: `into` is all zeros */
    uint64_t weights[2]; /* how many threads or ranks their spreads are over */
} row_pair;

static const char *copy_string(merger *m, const char *string) {
    const char *copy = *string ? tpi_pool_string(m->pool, string) : "";
    m->failed |= !copy;
    return copy ? copy : "";
}

/* With room for `count` items, of which `used` are copied. */
static void *copy_array(merger *m, const void *items, size_t used, size_t count, size_t bytes) {
    void *copy = tpi_pool_array(m->pool, count, bytes);
    m->failed |= !copy;
    if (copy && used)
        memcpy(copy, items, used * bytes);
    return copy;
}

static size_t merged_timer(const merger *m, size_t other_timer) {
    return other_timer == TPI_NONE || !m->timers ? TPI_NONE : m->timers[other_timer];
}

static void merge_spread(tpi_spread *into, const tpi_spread *other, const row_pair *pair) {
    static const tpi_spread zero = {.measured = true};
    if (pair->fresh && other && other->measured)
        *into = zero;
    other = other ? other : into->measured ? &zero : into;
    tpi_spread_merge(into, pair->weights[0], other, pair->weights[1]);
}

static uint64_t merge_count(uint64_t ours, uint64_t theirs, unsigned flags) {
    return flags & TPI_SUM               ? ours + theirs
           : flags & TPI_MOST            ? TPI_MAX(ours, theirs)
           : flags & TPI_LEAST && theirs ? (ours ? TPI_MIN(ours, theirs) : theirs)
           : ours                        ? ours
                                         : theirs;
}

/* Of one side's ranks, among those of both. */
static double share_of(const merger *m, int side) {
    return m->ranks[side] ? (double)m->ranks[side] / (double)(m->ranks[0] + m->ranks[1]) : 0;
}

/* Also the rows that the other profile lacks, which merging does not visit. */
static void dilute(tpi_functions *list, bool are_callers, void *m) {
    (void)are_callers;
    for (size_t i = 0; i < list->count; i++) {
        list->rows[i].seconds *= share_of(m, 0);
        list->rows[i].at_peak_bytes *= share_of(m, 0);
    }
}

static void merge_row(merger *m, const tpi_record *record, row_pair pair);

static void copy_list(merger *m, const tpi_field *field, const row_pair *pair) {
    size_t count = tpi_list_count(field, pair->other), bytes = field->items->bytes;
    char *items = copy_array(m, NULL, 0, count, bytes);
    for (size_t at = 0; items && at < count * bytes; at += bytes)
        merge_row(m, field->items,
                  (row_pair){items + at, tpi_list_items(field, pair->other) + at, .fresh = true});
    tpi_list_set(field, pair->into, items, items ? count : 0);
}

static void merge_value(merger *m, const tpi_field *field, const row_pair *pair, bool replace) {
    void *at = pair->into + field->offset;
    const void *other = pair->other + field->offset;
    if (field->type == TPI_FIELD_COUNT)
        *(uint64_t *)at = merge_count(*(uint64_t *)at, *(const uint64_t *)other, field->flags);
    else if (field->type == TPI_FIELD_STRING && (replace || !**(const char **)at))
        *(const char **)at = copy_string(m, *(const char *const *)other);
    else if (field->type == TPI_FIELD_BOOL &&
             (replace || field->flags & (*(bool *)at ? TPI_LEAST : TPI_MOST)))
        *(bool *)at = *(const bool *)other;
    else if (field->type == TPI_FIELD_REAL && field->flags & (TPI_SUM | TPI_MEAN))
        *(double *)at += *(const double *)other * (field->flags & TPI_MEAN ? share_of(m, 1) : 1);
    else if (field->type == TPI_FIELD_REAL &&
             (replace || (field->flags & TPI_MOST && *(const double *)other > *(double *)at)))
        *(double *)at = *(const double *)other;
    else if (field->type == TPI_FIELD_INT &&
             (replace || (field->flags & TPI_LEAST && *(const unsigned *)other < *(unsigned *)at)))
        *(int *)at = *(const int *)other;
    else if (field->type == TPI_FIELD_PATH && replace)
        *(size_t *)at = merged_timer(m, *(const size_t *)other);
    else if (field->type == TPI_FIELD_LIST && replace)
        copy_list(m, field, pair);
}

/* What tells a list's rows apart: a name that is their first member, a path, or both. */
typedef struct row_key {
    size_t timer;
    const char *name;
} row_key;

/* `m` is given for a row of the other profile. */
static row_key key_of(const tpi_record *record, const char *row, const merger *m) {
    const tpi_field *first = record->fields;
    row_key key = {TPI_NONE, ""};
    if (first->type == TPI_FIELD_PATH)
        key.timer = *(const size_t *)(row + first->offset);
    if (first->type != TPI_FIELD_PATH || first->offset)
        key.name = *(const char *const *)row;
    return (row_key){m ? merged_timer(m, key.timer) : key.timer, key.name};
}

/* Gives each of the other list's rows its place in the merged one, and `partners` the reverse.
 * Gives how many rows the merged list has, or TPI_NONE. */
static size_t pair_rows(const merger *m, const tpi_field *field, const row_pair *pair,
                        size_t *places, const char **partners) {
    const tpi_record *record = field->items;
    const char *rows = tpi_list_items(field, pair->into);
    size_t known = tpi_list_count(field, pair->into), total = known, place = 0;
    size_t count = pair->other ? tpi_list_count(field, pair->other) : 0;
    tpi_index index = {0};
    for (size_t i = 0; i < count && place != TPI_NONE; i++) {
        const char *other = tpi_list_items(field, pair->other) + i * record->bytes;
        row_key key = key_of(record, other, m);
        /* Ranks mostly have the same rows in the same order, which needs no index. */
        row_key ours = i < known ? key_of(record, rows + i * record->bytes, NULL) : key;
        bool in_step = !index.count && i < known && ours.timer == key.timer &&
                       strcmp(ours.name, key.name) == 0;
        for (size_t j = in_step || index.count ? known : 0; j < known && place != TPI_NONE; j++) {
            ours = key_of(record, rows + j * record->bytes, NULL);
            place = tpi_index_add(&index, ours.timer, ours.name, j);
        }
        if (place != TPI_NONE)
            place = in_step ? i : tpi_index_add(&index, key.timer, key.name, total);
        if (place != TPI_NONE)
            partners[places[i] = place == total || partners[place] ? total++ : place] = other;
    }
    tpi_index_release(&index);
    return place == TPI_NONE ? TPI_NONE : total;
}

static void merge_list(merger *m, const tpi_field *field, const row_pair *pair) {
    size_t known = tpi_list_count(field, pair->into), bytes = field->items->bytes;
    size_t count = pair->other ? tpi_list_count(field, pair->other) : 0;
    if (!known && !count && m->timers)
        return;
    size_t *places = TPI_NEW(&m->scratch, size_t, count);
    const char **partners = TPI_NEW(&m->scratch, const char *, known + count);
    m->timers = m->timers ? m->timers : places; /* the first list is the timers */
    size_t total =
        places && partners && !m->failed ? pair_rows(m, field, pair, places, partners) : TPI_NONE;
    char *rows = tpi_list_items(field, pair->into);
    if (total == TPI_NONE ||
        (total > known && !(rows = copy_array(m, rows, known, total, bytes)))) {
        m->failed = true;
        return;
    }
    for (size_t i = 0; i < total; i++)
        merge_row(
            m, field->items,
            (row_pair){rows + i * bytes, partners[i], i >= known, {m->ranks[0], m->ranks[1]}});
    tpi_list_set(field, pair->into, rows, total);
}

/* A communicator keeps the name that was set last, and one rank's view of it: that of a rank with
 * an operation in progress, or else the lowest. */
static void choose_view(merger *m, const row_pair *pair) {
    const tpi_communicator *ours = (void *)pair->into, *theirs = (const void *)pair->other;
    const tpi_record *record = &tpi_communicator_record;
    bool busy = tpi_communicator_is_busy(theirs), renamed = theirs->renames > ours->renames;
    bool better = busy != tpi_communicator_is_busy(ours) ? busy : theirs->job_rank < ours->job_rank;
    for (const tpi_field *f = record->fields; f < record->fields + record->field_count; f++)
        if (f->flags & TPI_CUSTOM &&
            (f->offset == offsetof(tpi_communicator, name) ? renamed : better))
            merge_value(m, f, pair, true);
}

/* An arena's peak is dated by the rank that its spread will name. */
static void choose_peak(tpi_arena_figures *ours, const tpi_arena_figures *theirs) {
    const tpi_spread *a = &ours->usage.peak_bytes, *b = &theirs->usage.peak_bytes;
    if (b->max > a->max || (b->max == a->max && (unsigned)b->max_rank < (unsigned)a->max_rank)) {
        ours->peak_time = theirs->peak_time;
        ours->peak_step = theirs->peak_step;
    }
}

static void merge_row(merger *m, const tpi_record *record, row_pair pair) {
    if (record->weight_offset && !pair.other)
        return;
    if (record->weight_offset) {
        pair.weights[0] = *(const uint64_t *)(pair.into + record->weight_offset);
        pair.weights[1] = *(const uint64_t *)(pair.other + record->weight_offset);
    }
    if (record == &tpi_communicator_record && pair.other && !pair.fresh)
        choose_view(m, &pair);
    if (record == &tpi_arena_record && pair.other)
        choose_peak((void *)pair.into, (const void *)pair.other);
    if (record->lacks_offset && pair.other) {
        uint64_t *lacks = (uint64_t *)(pair.into + record->lacks_offset);
        *lacks =
            *(const uint64_t *)(pair.other + record->lacks_offset) & (pair.fresh ? ~0ULL : *lacks);
    }
    for (const tpi_field *f = record->fields; f < record->fields + record->field_count; f++) {
        const char *other = pair.other ? pair.other + f->offset : NULL;
        if (f->type == TPI_FIELD_SPREAD)
            merge_spread((void *)(pair.into + f->offset), (const void *)other, &pair);
        else if (f->type == TPI_FIELD_GROUP)
            merge_row(
                m, f->items,
                (row_pair){
                    pair.into + f->offset, other, pair.fresh, {pair.weights[0], pair.weights[1]}});
        else if (f->flags & TPI_PAIRED)
            merge_list(m, f, &pair);
        else if (other && (pair.fresh || !(f->flags & TPI_CUSTOM)))
            merge_value(m, f, &pair, pair.fresh);
    }
}

/* When one rank crashes the launcher ends the others, so anything not listed outranks these. */
static size_t gravity(const char *ending) {
    static const char *const mild[] = {"",           "finalize", "exit",  "flush",
                                       "checkpoint", "SIGTERM",  "SIGINT"};
    size_t i = 0;
    while (i < TPI_COUNT(mild) && strcmp(ending, mild[i]) != 0)
        i++;
    return i;
}

static void merge_ending(merger *m, tpi_meta *meta, const tpi_meta *other) {
    uint64_t count = meta->ended_ranks ? meta->ended_ranks : meta->ranks;
    uint64_t other_count = other->ended_ranks ? other->ended_ranks : other->ranks;
    int rank = meta->rank >= 0 ? meta->rank : meta->ended_rank;
    int other_rank = other->rank >= 0 ? other->rank : other->ended_rank;
    size_t ours = gravity(meta->ended_by), theirs = gravity(other->ended_by);
    int order = strcmp(meta->ended_by, other->ended_by);
    if (order == 0) {
        count += other_count;
        rank = (unsigned)other_rank < (unsigned)rank ? other_rank : rank;
    } else if (theirs > ours || (theirs == ours && order > 0)) {
        meta->ended_by = copy_string(m, other->ended_by);
        count = other_count;
        rank = other_rank;
    }
    meta->ended_ranks = count;
    meta->ended_rank = rank;
    meta->rank = -1;
}

/* The bound is per timer, so that the one rank that hangs elsewhere is never the one left out. */
static void merge_open(merger *m, tpi_profile *into, const tpi_profile *other) {
    size_t total = into->open_count + other->open_count, kept = 0;
    tpi_open_timer *open = copy_array(m, into->open, into->open_count, total, sizeof *open);
    if (m->failed)
        return;
    for (size_t i = 0; i < other->open_count; i++) {
        open[into->open_count + i] = other->open[i];
        open[into->open_count + i].timer = merged_timer(m, other->open[i].timer);
    }
    tpi_sort(open, total, sizeof *open, tpi_open_timer_order, NULL);
    for (size_t i = 0; i < total; i++) {
        if (kept >= TPI_OPEN_PER_TIMER && open[kept - TPI_OPEN_PER_TIMER].timer == open[i].timer)
            open[kept - 1].others += open[i].others + 1;
        else
            open[kept++] = open[i];
    }
    into->open = open;
    into->open_count = kept;
}

static void merge_stances(merger *m, tpi_hangs *into, const tpi_hangs *other) {
    size_t known = into->stance_count, total = known + other->stance_count;
    tpi_stance *all =
        total > known ? copy_array(m, into->stances, known, total, sizeof *all) : NULL;
    if (!all)
        return;
    for (size_t i = known; i < total; i++)
        merge_row(m, &tpi_stance_record,
                  (row_pair){(char *)&all[i], (char *)&other->stances[i - known], .fresh = true});
    into->stances = all;
    into->stance_count = total;
}

bool tpi_profile_merge(tpi_profile *into, const tpi_profile *other) {
    merger m = {.pool = &into->pool, .ranks = {into->meta.ranks, other->meta.ranks}};
    tpi_series_side sides[2];
    m.failed = !tpi_series_side_of(into, &m.scratch, &sides[0]) ||
               !tpi_series_side_of(other, &m.scratch, &sides[1]);
    merge_ending(&m, &into->meta, &other->meta);
    tpi_cpu_sets_merge(&into->cpu_sets, &other->cpu_sets, m.pool, &m.scratch);
    tpi_traffic_merge(&into->traffic, &other->traffic, m.pool);
    m.failed |= m.pool->failed || m.scratch.failed;
    tpi_functions_each(into, dilute, &m);
    merge_row(&m, &tpi_profile_record,
              (row_pair){(char *)into, (const char *)other, false, {m.ranks[0], m.ranks[1]}});
    merge_open(&m, into, other);
    merge_stances(&m, &into->hangs, &other->hangs);
    sides[1].rows = m.timers;
    m.failed = m.failed || !tpi_series_merge(into, sides, &m.scratch);
    into->meta.analysed = false;
    into->meta.job_ranks = TPI_MAX(into->meta.job_ranks, into->meta.ranks);
    tpi_pool_release(&m.scratch);
    return !m.failed;
}
