/* Adds a later job's fields to a sum. It follows the schema, so a new field gets the rule that its
 * key and its flags suggest; a list that it cannot pair is left out. */
#include "command/sum/parts.h"
#include "core/analysis/figure.h"
#include "core/profile/schema.h"

#include <math.h>
#include <string.h>

typedef enum sum_rule {
    ADD,
    LARGEST,
    SMALLEST,
    LATEST,     /* how things stood at the end */
    OVER_TIME,  /* a mean, by the jobs' lengths */
    OVER_STEPS, /* or by their steps */
    AT_PEAK,    /* of the job in which the arena peaked highest */
    APART       /* other code has it */
} sum_rule;

static const struct {
    const char *key;
    sum_rule rule;
} exceptions[] = {
    {"steps", ADD},
    {"max_calls", ADD},
    {"ranks", LARGEST},
    {"threads", LARGEST},
    {"processes", LARGEST},
    {"complete", LATEST},
    {"live_bytes", LATEST},
    {"resident_bytes", LATEST},
    {"outside_arenas_bytes", LATEST},
    {"free_bytes", LATEST},
    {"open", LATEST},
    {"recent", LATEST},
    {"values", LATEST},
    {"avg_bytes", OVER_TIME},
    {"step_seconds", OVER_STEPS},
    {"synchronized_step_seconds", OVER_STEPS},
    {"at_peak_bytes", AT_PEAK},
    {"peak_time", AT_PEAK},
    {"peak_step", AT_PEAK},
    {"callers", AT_PEAK},
    {"estimated_peak_bytes", AT_PEAK},
    {"worst_phase_seconds", APART},
    {"worst_phase_lost_seconds", APART},
    {"slow_thread", APART},
    {"lead_seconds", APART},
    {"findings", APART},
    {"efficiency", APART},
    {"traffic", APART},
    {"implied_seconds", APART},
    {"stalls", APART}, /* they are among a job's findings */
};

enum { OURS, THEIRS };

typedef struct job_adder {
    tpi_pool *pool;
    tpi_summand *part;
    double seconds[2], steps[2];
    uint64_t ranks[2];
} job_adder;

/* Two rows that become one. A row that a side lacks is all zeros. */
typedef struct row_addition {
    char *into;
    const char *other;
    bool has[2];
    double weights[2]; /* of the means, where those are over only the ranks that had the row */
    int peak_side;
    bool may_be_partial; /* its figures say how much they cover */
} row_addition;

static sum_rule rule_of(const tpi_field *field) {
    const char *key = field->key ? field->key : "";
    bool is_group = field->type == TPI_FIELD_GROUP;
    for (size_t i = 0; i < TPI_COUNT(exceptions); i++)
        if (strcmp(exceptions[i].key, key) == 0)
            return exceptions[i].rule;
    if (is_group || field->type == TPI_FIELD_LIST)
        return is_group || field->flags & TPI_PAIRED ? ADD : APART;
    for (int m = 0; field->type == TPI_FIELD_SPREAD && m < TPI_METRIC_COUNT; m++)
        if (strcmp(tpi_metrics[m].key, key) == 0)
            return tpi_metrics[m].reduction == TPI_TOTAL ? ADD : LARGEST;
    if (strstr(key, "peak"))
        return LARGEST;
    if (field->type == TPI_FIELD_SPREAD)
        return strstr(key, "bytes") ? LARGEST : ADD;
    if (field->flags & TPI_SUM || (field->type == TPI_FIELD_REAL && strstr(key, "seconds")))
        return ADD;
    return field->flags & TPI_MOST ? LARGEST : field->flags & TPI_LEAST ? SMALLEST : LATEST;
}

static double figure_sum(double a, double b) {
    return fmin(a + b, TPI_LARGEST_FIGURE);
}

void tpi_add_spread(tpi_spread *into, const tpi_spread *later) {
    if (!into->measured || !later->measured) {
        *into = (tpi_spread){0};
        return;
    }
    into->max_rank = later->max > into->max ? later->max_rank : into->max_rank;
    into->min = figure_sum(into->min, later->min);
    into->avg = figure_sum(into->avg, later->avg);
    into->max = figure_sum(into->max, later->max);
}

static tpi_spread scaled(tpi_spread spread, double least, double mean, double most) {
    spread.min *= least;
    spread.avg *= mean;
    spread.max *= most;
    return spread;
}

static bool may_be_partial(const tpi_field *field, const row_addition *row) {
    return strcmp(field->key, "left_out_seconds") == 0 ||
           (row->may_be_partial && !strstr(field->key, "synchronized"));
}

static void add_spreads(const job_adder *a, const tpi_field *field, sum_rule rule,
                        const row_addition *row) {
    tpi_spread *into = (void *)(row->into + field->offset);
    tpi_spread sides[2] = {*into, *(const tpi_spread *)(const void *)(row->other + field->offset)};
    const double *lengths = rule == OVER_TIME ? a->seconds : a->steps;
    bool is_mean = rule == OVER_TIME || rule == OVER_STEPS;
    for (int side = OURS; side <= THEIRS; side++) {
        if (!sides[side].measured && sides[!side].measured &&
            (!row->has[side] || rule == LARGEST || may_be_partial(field, row)))
            sides[side] = tpi_spread_of(0, sides[!side].max_rank);
        double weight = row->weights[side];
        double share = tpi_figure(tpi_quotient(lengths[side], lengths[OURS] + lengths[THEIRS]));
        if (rule == ADD)
            sides[side] = scaled(sides[side], weight < 1 ? 0 : 1, weight, 1);
        else if (is_mean)
            sides[side] = scaled(sides[side], share, share, share);
    }
    if (rule == ADD || is_mean)
        tpi_add_spread(&sides[OURS], &sides[THEIRS]);
    bool takes_theirs = rule == LARGEST
                            ? !into->measured || (row->has[THEIRS] && sides[THEIRS].max > into->max)
                        : rule == AT_PEAK ? row->peak_side == THEIRS
                                          : rule == LATEST;
    *into = sides[takes_theirs];
}

/* Whether the later job's value replaces ours, under a rule that does no arithmetic. */
static bool is_replaced(sum_rule rule, const row_addition *row, double ours, double theirs) {
    if (rule == AT_PEAK)
        return row->peak_side == THEIRS;
    if (!row->has[THEIRS] || !row->has[OURS])
        return row->has[THEIRS];
    return rule == LARGEST ? theirs > ours : rule == SMALLEST ? theirs < ours : true;
}

static bool lacks_count(const tpi_record *record, const tpi_field *field, const char *row) {
    return record->lacks_offset && !*(const uint64_t *)(const void *)(row + field->offset) &&
           *(const uint64_t *)(const void *)(row + record->lacks_offset) &
               TPI_BIT_AT(field->offset);
}

static void add_count(const tpi_record *record, const tpi_field *field, sum_rule rule,
                      const row_addition *row) {
    uint64_t *ours = (void *)(row->into + field->offset);
    uint64_t theirs = *(const uint64_t *)(const void *)(row->other + field->offset);
    if (rule == ADD)
        *ours = lacks_count(record, field, row->into) || lacks_count(record, field, row->other)
                    ? 0
                    : TPI_MIN(*ours + theirs, (uint64_t)INT64_MAX);
    else if (rule == SMALLEST && (!*ours || !theirs)) /* 0 is unknown */
        *ours += theirs;
    else if (is_replaced(rule, row, (double)*ours, (double)theirs))
        *ours = theirs;
}

static void add_value(const job_adder *a, const tpi_field *field, sum_rule rule,
                      const row_addition *row) {
    void *at = row->into + field->offset;
    const void *other = row->other + field->offset;
    if (field->type == TPI_FIELD_REAL && rule == ADD)
        *(double *)at = figure_sum(*(double *)at, *(const double *)other);
    else if (field->type == TPI_FIELD_REAL &&
             is_replaced(rule, row, *(double *)at, *(const double *)other))
        *(double *)at = *(const double *)other;
    else if (field->type == TPI_FIELD_BOOL &&
             is_replaced(rule, row, *(bool *)at, *(const bool *)other))
        *(bool *)at = *(const bool *)other;
    else if (field->type == TPI_FIELD_INT &&
             is_replaced(rule, row, *(int *)at, *(const int *)other))
        *(int *)at = *(const int *)other;
    else if (field->type == TPI_FIELD_STRING && row->has[THEIRS] &&
             (!row->has[OURS] || **(const char *const *)other))
        *(const char **)at = *(const char *const *)other;
    else if (field->type == TPI_FIELD_PATH && row->has[THEIRS])
        *(size_t *)at = tpi_summed_row(a->part, *(const size_t *)other);
}

static void add_row(job_adder *a, const tpi_record *record, row_addition row);

static const tpi_field *field_named(const tpi_record *record, const char *key) {
    for (size_t i = 0; i < record->field_count; i++)
        if (record->fields[i].key && strcmp(record->fields[i].key, key) == 0)
            return &record->fields[i];
    return NULL;
}

/* A row goes by a name that is its first member, a path, or both, as in a merge of ranks. A
 * function has one row for its work and one for its waiting. */
static size_t place_row(tpi_index *index, const tpi_record *record, const char *row,
                        const tpi_summand *mapped, size_t next) {
    const tpi_field *first = record->fields, *waiting = field_named(record, "waiting");
    bool has_path = first->type == TPI_FIELD_PATH;
    size_t timer = has_path ? *(const size_t *)(const void *)(row + first->offset) : TPI_NONE;
    const char *name = has_path && !first->offset ? "" : *(const char *const *)(const void *)row;
    size_t scope = mapped ? tpi_summed_row(mapped, timer) : timer;
    return tpi_index_add(index, waiting ? (size_t)row[waiting->offset] : scope, name, next);
}

/* Gives how many rows the sum's list has. With `is_paired` unset, none of the job's is ours. */
static size_t pair_up(job_adder *a, const tpi_field *field, const row_addition *row, size_t known,
                      const char **partners) {
    const tpi_record *record = field->items;
    bool is_paired = field->flags & TPI_PAIRED && rule_of(field) == ADD;
    bool is_tree = field == tpi_profile_record.fields;
    tpi_index index = {0};
    size_t total = known, place = 0;
    for (size_t i = 0; i < known && place != TPI_NONE; i++)
        place = place_row(&index, record, tpi_list_items(field, row->into) + i * record->bytes,
                          NULL, i);
    for (size_t i = 0; i < tpi_list_count(field, row->other) && place != TPI_NONE; i++) {
        const char *other = tpi_list_items(field, row->other) + i * record->bytes;
        place = is_paired ? place_row(&index, record, other, a->part, total) : total;
        if (place == TPI_NONE)
            break;
        place = place == total || partners[place] ? total++ : place;
        partners[place] = other;
        if (is_tree)
            a->part->rows[i] = place;
    }
    tpi_index_release(&index);
    a->pool->failed |= place == TPI_NONE;
    return total;
}

static void add_list(job_adder *a, const tpi_field *field, sum_rule rule, const row_addition *row) {
    if (rule != ADD && !is_replaced(rule, row, 0, 0))
        return;
    size_t known = rule == ADD ? tpi_list_count(field, row->into) : 0, bytes = field->items->bytes;
    size_t count = tpi_list_count(field, row->other);
    if (!known && !count) {
        tpi_list_set(field, row->into, NULL, 0);
        return;
    }
    const char **partners = TPI_NEW(a->pool, const char *, known + count);
    const char *absent = tpi_pool_alloc(a->pool, bytes);
    size_t total = partners ? pair_up(a, field, row, known, partners) : 0;
    char *rows = tpi_list_items(field, row->into);
    if (total > known) {
        char *grown = tpi_pool_array(a->pool, total, bytes);
        rows = grown && known ? memcpy(grown, rows, known * bytes) : grown;
    }
    if (a->pool->failed)
        return;
    for (size_t i = 0; i < total; i++)
        add_row(a, field->items,
                (row_addition){rows + i * bytes,
                               partners[i] ? partners[i] : absent,
                               {i < known, partners[i] != NULL},
                               {1, 1},
                               .peak_side = row->peak_side});
    tpi_list_set(field, row->into, rows, total);
}

/* The means of such a row are over the ranks that had it. The sum's are over the larger share of
 * its ranks, so that the mean of all ranks adds up, whatever the jobs' sizes. Gives that many. */
static uint64_t weigh_ranks(const job_adder *a, const tpi_field *field, row_addition *row) {
    const char *sides[] = {row->into, row->other};
    double shares[2], all = (double)TPI_MAX(a->ranks[OURS], a->ranks[THEIRS]);
    for (int side = OURS; side <= THEIRS; side++)
        shares[side] = fmin((double)*(const uint64_t *)(const void *)(sides[side] + field->offset) /
                                (double)TPI_MAX(a->ranks[side], 1U),
                            1);
    double ranks = ceil(fmax(shares[OURS], shares[THEIRS]) * all - 1e-9);
    for (int side = OURS; side <= THEIRS; side++) {
        double weight = ranks > 0 ? shares[side] * all / ranks : 1;
        row->weights[side] = weight > 1 - 1e-9 ? 1 : weight;
    }
    return (uint64_t)fmax(ranks, 0);
}

/* Each job's winner keeps only its lead over the other's. */
static void add_vote(tpi_thread_balance *ours, const tpi_thread_balance *theirs) {
    bool agree = ours->slow_thread == theirs->slow_thread;
    if (theirs->lead_seconds > ours->lead_seconds)
        ours->slow_thread = theirs->slow_thread;
    ours->lead_seconds = fabs(ours->lead_seconds + (agree ? 1 : -1) * theirs->lead_seconds);
}

static void add_row(job_adder *a, const tpi_record *record, row_addition row) {
    const tpi_field *over = record->weight_offset ? field_named(record, "ranks") : NULL;
    uint64_t ranks = over ? weigh_ranks(a, over, &row) : 0;
    if (record == &tpi_arena_record) {
        const tpi_arena_figures *ours = (void *)row.into, *theirs = (const void *)row.other;
        row.peak_side = !row.has[OURS] || theirs->usage.peak_bytes.max > ours->usage.peak_bytes.max;
    }
    for (const tpi_field *f = record->fields; f < record->fields + record->field_count; f++) {
        sum_rule rule = rule_of(f);
        row_addition inner = row;
        inner.into += f->offset;
        inner.other += f->offset;
        if (rule == APART || a->pool->failed)
            continue;
        if (f->type == TPI_FIELD_GROUP) {
            inner.may_be_partial |=
                record != &tpi_lists_record && f->key && !strcmp(f->key, "metrics");
            add_row(a, f->items, inner);
        } else if (f->type == TPI_FIELD_LIST) {
            add_list(a, f, rule, &row);
        } else if (f->type == TPI_FIELD_SPREAD) {
            add_spreads(a, f, rule, &row);
        } else if (f->type == TPI_FIELD_COUNT) {
            add_count(record, f, rule, &row);
        } else {
            add_value(a, f, rule, &row);
        }
    }
    if (record->lacks_offset)
        *(uint64_t *)(void *)(row.into + record->lacks_offset) |=
            *(const uint64_t *)(const void *)(row.other + record->lacks_offset);
    if (over)
        *(uint64_t *)(void *)(row.into + over->offset) = ranks;
    if (record == &tpi_timer_record) {
        tpi_timer *timer = (void *)row.into;
        timer->threads = TPI_MAX(timer->threads, timer->ranks);
        add_vote(&timer->openmp, &((const tpi_timer *)(const void *)row.other)->openmp);
    }
}

static void add_openmp(tpi_openmp *ours, const tpi_openmp *theirs) {
    add_vote(&ours->balance, &theirs->balance);
    if (theirs->worst_phase_lost_seconds > ours->worst_phase_lost_seconds) {
        ours->worst_phase_seconds = theirs->worst_phase_seconds;
        ours->worst_phase_lost_seconds = theirs->worst_phase_lost_seconds;
    }
}

void tpi_add_job(tpi_profile *sum, tpi_summand *part, bool is_first) {
    const tpi_meta *ours = &sum->meta, *theirs = &part->job->meta;
    job_adder a = {&sum->pool,
                   part,
                   {ours->seconds.avg, theirs->seconds.avg},
                   {(double)ours->steps, (double)theirs->steps},
                   {ours->ranks, theirs->ranks}};
    part->rows = TPI_NEW(&sum->pool, size_t, part->job->timer_count);
    add_row(
        &a, &tpi_profile_record,
        (row_addition){
            (char *)sum, (const char *)part->job, {!is_first, true}, {1, 1}, .peak_side = THEIRS});
    add_openmp(&sum->meta.openmp, &theirs->openmp);
}
