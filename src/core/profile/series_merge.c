#include "core/profile/series_merge.h"

#include "base/compiler.h"
#include "core/profile/series_trim.h"

#include <string.h>

/* Ranks whose common steps differ by more in length do not step together. */
#define IN_STEP 1.25

/* One side's items that make up a merged stretch or single step. */
typedef struct series_part {
    size_t first, end; /* the same if there are none */
    uint64_t ranks;    /* that have them */
} series_part;

typedef struct series_merger {
    const tpi_profile *profile;
    const tpi_series_side *sides;
    tpi_series out;
    tpi_pool pool, *scratch;
    size_t *own_rows[2];   /* by merged row: the side's own, plus 1 */
    series_part *parts[2]; /* of each merged stretch, and later of each single step */
    bool *second_is_slow;  /* in each single step */
} series_merger;

static bool has_failed(const series_merger *m) {
    return m->pool.failed || m->scratch->failed;
}

bool tpi_series_side_of(const tpi_profile *profile, tpi_pool *scratch, tpi_series_side *side) {
    uint64_t ranks = TPI_MAX(profile->meta.ranks, 1U);
    bool has_series = profile->series.count || profile->series.single_count;
    *side = (tpi_series_side){profile->series, ranks, profile->meta.complete,
                              .timer_count = has_series ? profile->timer_count : 0};
    side->totals = has_series ? TPI_NEW(scratch, tpi_spread, side->timer_count) : NULL;
    for (size_t i = 0; side->totals && i < side->timer_count; i++) {
        const tpi_timer *timer = &profile->timers[i];
        side->totals[i] = timer->inclusive;
        if (timer->ranks < ranks) {
            side->totals[i].min = 0;
            side->totals[i].avg *= (double)timer->ranks / (double)ranks;
        }
    }
    return side->totals || !has_series;
}

static size_t merged_row(const tpi_series_side *side, size_t row) {
    return side->rows && row != TPI_NONE ? side->rows[row] : row;
}

static tpi_spread total_of(const series_merger *m, int side, size_t row) {
    size_t own = m->own_rows[side][row];
    return own ? m->sides[side].totals[own - 1] : (tpi_spread){.max_rank = -1};
}

static const char *copy_string(series_merger *m, const char *string) {
    const char *copy = *string ? tpi_pool_string(&m->pool, string) : "";
    return copy ? copy : "";
}

static uint64_t last_step(const tpi_series *series) {
    return series->count ? series->stretches[series->count - 1].last_step : 0;
}

/* The program's own steps rank highest. Slices of time rank with none at all. */
static int rank_of_kind(const tpi_series *series) {
    const char *cut = series->count ? series->stretches[0].cut : TPI_CUT_BY_TIME;
    return !*cut ? 2 : strcmp(cut, TPI_CUT_BY_TIME) != 0;
}

/* Of `count` spreads that lie `stride` bytes apart. A sum of maxima is only a bound on the largest
 * sum, but sides differ in their stretches only if they have done different numbers of steps. */
static tpi_spread sum_of(const tpi_spread *first, size_t count, size_t stride) {
    tpi_spread sum = count ? *first : (tpi_spread){0};
    for (size_t i = 1; i < count; i++) {
        const tpi_spread *next = (const void *)((const char *)first + i * stride);
        sum = (tpi_spread){sum.min + next->min,
                           sum.avg + next->avg,
                           sum.max + next->max,
                           next->max > sum.max ? next->max_rank : sum.max_rank,
                           sum.measured && next->measured,
                           TPI_MAX(sum.missing, next->missing)};
    }
    return sum;
}

static tpi_spread joined(const series_merger *m, tpi_spread first, tpi_spread second) {
    tpi_spread_merge(&first, m->sides[0].ranks, &second, m->sides[1].ranks);
    return first;
}

/* A rank in MPI counts for less, so that it loses to the one that it waited for. If all were in
 * MPI, that is the one that had no CPU. */
static double claim_of(const tpi_slow_step *slow) {
    double in_mpi = slow->seconds / 2 + slow->queued_seconds / 4;
    return !slow->step ? -1 : slow->in_mpi ? in_mpi : slow->seconds;
}

static void offer_slowest(tpi_slow_step *best, const tpi_slow_step *slow,
                          const tpi_series_side *side) {
    double ours = claim_of(best), theirs = claim_of(slow);
    if (theirs < ours || (theirs == ours && (slow->step != best->step
                                                 ? slow->step > best->step
                                                 : (unsigned)slow->rank >= (unsigned)best->rank)))
        return;
    *best = *slow;
    best->timer = merged_row(side, slow->timer);
}

/* A side has a part in a merged stretch only if it has done all of its steps. */
static void find_parts(series_merger *m, int side) {
    const tpi_series *series = &m->sides[side].series;
    size_t at = 0;
    for (size_t i = 0; i < m->out.count; i++) {
        tpi_stretch *stretch = &m->out.stretches[i];
        size_t first = at;
        for (; at < series->count && series->stretches[at].last_step <= stretch->last_step; at++)
            if (series->stretches[at].slowest.step >= stretch->first_step)
                offer_slowest(&stretch->slowest, &series->stretches[at].slowest, &m->sides[side]);
        if (at > first && series->stretches[first].first_step == stretch->first_step &&
            series->stretches[at - 1].last_step == stretch->last_step)
            m->parts[side][i] = (series_part){
                first, at, m->sides[side].ranks - series->stretches[at - 1].seconds.missing};
    }
}

static tpi_stretch stretch_in_part(const series_merger *m, int side, size_t i) {
    series_part part = m->parts[side][i];
    if (part.first == part.end)
        return (tpi_stretch){0};
    const tpi_stretch *first = &m->sides[side].series.stretches[part.first];
    size_t count = part.end - part.first;
    return (tpi_stretch){.seconds = sum_of(&first->seconds, count, sizeof *first),
                         .work_seconds = sum_of(&first->work_seconds, count, sizeof *first),
                         .queued_seconds = sum_of(&first->queued_seconds, count, sizeof *first),
                         .synchronizing_seconds =
                             sum_of(&first->synchronizing_seconds, count, sizeof *first),
                         .resident_bytes = first[count - 1].resident_bytes};
}

/* The side with the better kind of steps, or with more of them, sets the bounds. */
static void merge_stretches(series_merger *m) {
    const tpi_series *first = &m->sides[0].series, *second = &m->sides[1].series;
    int order = rank_of_kind(second) - rank_of_kind(first);
    const tpi_series *guide =
        order > 0 || (!order && last_step(second) > last_step(first)) ? second : first;
    m->out.stretches = TPI_NEW(&m->pool, tpi_stretch, guide->count);
    for (int side = 0; side < 2; side++)
        m->parts[side] = TPI_NEW(m->scratch, series_part, guide->count);
    if (has_failed(m) || !guide->count)
        return;
    const char *cut = copy_string(m, guide->stretches[0].cut);
    for (size_t i = 0; i < guide->count; i++)
        m->out.stretches[m->out.count++] =
            (tpi_stretch){guide->stretches[i].first_step, guide->stretches[i].last_step, cut,
                          .slowest = {.timer = TPI_NONE, .rank = -1}};
    for (int side = 0; side < 2; side++)
        if (!order || &m->sides[side].series == guide)
            find_parts(m, side);
    for (size_t i = 0; i < m->out.count; i++) {
        tpi_stretch *out = &m->out.stretches[i];
        tpi_stretch a = stretch_in_part(m, 0, i), b = stretch_in_part(m, 1, i);
        out->seconds = joined(m, a.seconds, b.seconds);
        out->work_seconds = joined(m, a.work_seconds, b.work_seconds);
        out->queued_seconds = joined(m, a.queued_seconds, b.queued_seconds);
        out->synchronizing_seconds = joined(m, a.synchronizing_seconds, b.synchronizing_seconds);
        out->resident_bytes = joined(m, a.resident_bytes, b.resident_bytes);
    }
}

/* A side that did not keep a timer is taken to have spent its total as the other side did. That
 * makes up no imbalance but that of the totals. */
static tpi_spread guess(const series_merger *m, int side, size_t row, double known, double most) {
    tpi_spread total = total_of(m, side, row);
    double whole = total_of(m, !side, row).avg, share = known < whole ? known / whole : known > 0;
    return (tpi_spread){TPI_MIN(total.min * share, most),
                        TPI_MIN(total.avg * share, most),
                        TPI_MIN(total.max * share, most),
                        total.max_rank,
                        true,
                        0};
}

/* `tracks` has NULL for a side that lacks it. */
static tpi_spread merged_value(const series_merger *m, const tpi_track *const tracks[2], size_t row,
                               size_t i) {
    tpi_spread values[2] = {{0}};
    for (int side = 0; side < 2; side++) {
        series_part part = m->parts[side][i];
        if (tracks[side] && part.ranks)
            values[side] = row == TPI_NONE ? tracks[side]->values[part.end - 1]
                                           : sum_of(tracks[side]->values + part.first,
                                                    part.end - part.first, sizeof *values);
    }
    for (int side = 0; side < 2; side++) {
        if (tracks[side] || !m->parts[side][i].ranks)
            continue;
        if (row == TPI_NONE && m->sides[side].series.arena_count < TPI_ARENA_TRACKS)
            values[side] = tpi_spread_of(0, -1);
        else if (row != TPI_NONE && (values[!side].measured || !m->own_rows[side][row]))
            values[side] =
                guess(m, side, row, values[!side].avg, stretch_in_part(m, side, i).seconds.max);
        values[side].missing = (m->sides[side].ranks - m->parts[side][i].ranks) & INT32_MAX;
    }
    return joined(m, values[0], values[1]);
}

static void add_track(series_merger *m, const tpi_track *const tracks[2], size_t row) {
    tpi_track track = {copy_string(m, (tracks[0] ? tracks[0] : tracks[1])->name), row,
                       TPI_NEW(&m->pool, tpi_spread, m->out.count)};
    for (size_t i = 0; track.values && i < m->out.count; i++)
        track.values[i] = merged_value(m, tracks, row, i);
    if (track.values && row == TPI_NONE)
        m->out.arenas[m->out.arena_count++] = track;
    else if (track.values)
        m->out.timers[m->out.timer_count++] = track;
}

static void merge_tracks(series_merger *m) {
    const tpi_series *first = &m->sides[0].series, *second = &m->sides[1].series;
    size_t rows = m->profile->timer_count, arenas = first->arena_count + second->arena_count;
    const tpi_track **pairs = TPI_NEW(m->scratch, const tpi_track *, 2 * (rows + arenas));
    m->out.timers = TPI_NEW(&m->pool, tpi_track, first->timer_count + second->timer_count);
    m->out.arenas = TPI_NEW(&m->pool, tpi_track, arenas);
    tpi_index names = {0};
    for (size_t side = 0; side < 2 && !has_failed(m); side++) {
        const tpi_series *series = &m->sides[side].series;
        for (size_t t = 0; t < series->timer_count; t++)
            pairs[2 * merged_row(&m->sides[side], series->timers[t].timer) + side] =
                &series->timers[t];
        for (size_t a = 0; a < series->arena_count && !has_failed(m); a++) {
            size_t at = tpi_index_add(&names, 0, series->arenas[a].name, names.count);
            m->scratch->failed |= at == TPI_NONE;
            if (at != TPI_NONE)
                pairs[2 * (rows + at) + side] = &series->arenas[a];
        }
    }
    tpi_index_release(&names);
    for (size_t at = 0; at < rows + arenas && !has_failed(m); at++)
        if (pairs[2 * at] || pairs[2 * at + 1])
            add_track(m, pairs + 2 * at, at < rows ? at : TPI_NONE);
}

/* Whether a step's number means the same time on both sides. Ranks that step together do equally
 * many, unless they are stopped. */
static bool step_together(const series_merger *m) {
    const tpi_series *first = &m->sides[0].series, *second = &m->sides[1].series;
    if (rank_of_kind(first) != rank_of_kind(second))
        return false;
    if (!rank_of_kind(first) || last_step(first) == last_step(second))
        return true;
    double seconds[2] = {0, 0};
    for (size_t i = 1; i < m->out.count; i++)
        for (int side = 0; side < 2 && m->parts[0][i].ranks && m->parts[1][i].ranks; side++)
            seconds[side] += stretch_in_part(m, side, i).seconds.avg;
    return !(m->sides[0].complete && m->sides[1].complete) && seconds[0] <= IN_STEP * seconds[1] &&
           seconds[1] <= IN_STEP * seconds[0];
}

static void add_single(series_merger *m, size_t ours, size_t theirs) {
    const tpi_single_step *a = &m->sides[0].series.singles[ours];
    const tpi_single_step *b = &m->sides[1].series.singles[theirs];
    bool has_work = a->work_seconds.measured && b->work_seconds.measured;
    const tpi_spread *first = has_work ? &a->work_seconds : &a->seconds;
    const tpi_spread *second = has_work ? &b->work_seconds : &b->seconds;
    size_t i = m->out.single_count++;
    m->parts[0][i].first = ours;
    m->parts[1][i].first = theirs;
    const tpi_single_step *slow = (m->second_is_slow[i] = tpi_spread_beats(second, first)) ? b : a;
    m->out.singles[i] =
        (tpi_single_step){.step = a->step,
                          .seconds = joined(m, a->seconds, b->seconds),
                          .work_seconds = has_work ? joined(m, *first, *second) : (tpi_spread){0},
                          .host = copy_string(m, slow->host),
                          .queued_seconds = joined(m, a->queued_seconds, b->queued_seconds),
                          .queued_on_slow_rank = slow->queued_on_slow_rank,
                          .synchronized = a->synchronized && b->synchronized,
                          .favoured = a->favoured || b->favoured};
}

/* Only those that both have. Step 0, which comes last, begins at the same point only after equally
 * many steps. */
static void merge_singles(series_merger *m) {
    const tpi_series *first = &m->sides[0].series, *second = &m->sides[1].series;
    size_t most = TPI_MIN(first->single_count, second->single_count);
    if (!most || !step_together(m))
        return;
    m->out.singles = TPI_NEW(&m->pool, tpi_single_step, most);
    m->second_is_slow = TPI_NEW(m->scratch, bool, most);
    for (int side = 0; side < 2; side++)
        m->parts[side] = TPI_NEW(m->scratch, series_part, most);
    bool end_alike = !rank_of_kind(first) || last_step(first) == last_step(second);
    for (size_t i = 0, j = 0;
         !has_failed(m) && i < first->single_count && j < second->single_count;) {
        uint64_t ours = first->singles[i].step, theirs = second->singles[j].step;
        if (ours == theirs && (ours || end_alike))
            add_single(m, i, j);
        i += ours - 1 <= theirs - 1;
        j += theirs - 1 <= ours - 1;
    }
}

static tpi_single_time *merged_times(series_merger *m, const tpi_single_timer *const timers[2],
                                     size_t row, bool in_mpi) {
    const tpi_single_time *sources[2];
    for (int side = 0; side < 2; side++)
        sources[side] = !timers[side] ? NULL
                        : in_mpi      ? timers[side]->mpi_times
                                      : timers[side]->times;
    if (!sources[0] && !sources[1])
        return NULL;
    tpi_single_time *times = TPI_NEW(&m->pool, tpi_single_time, m->out.single_count);
    double share =
        (double)m->sides[1].ranks / ((double)m->sides[0].ranks + (double)m->sides[1].ranks);
    for (size_t i = 0; times && i < m->out.single_count; i++) {
        tpi_single_time both[2] = {{0}};
        for (int side = 0; side < 2; side++) {
            size_t own = m->parts[side][i].first;
            if (sources[side]) {
                both[side] = sources[side][own];
            } else if (!timers[side]) {
                tpi_spread time = guess(m, side, row, sources[!side][m->parts[!side][i].first].mean,
                                        m->sides[side].series.singles[own].seconds.max);
                both[side] = (tpi_single_time){(float)time.avg, (float)time.max, (float)time.avg};
            }
        }
        times[i] = (tpi_single_time){(float)(both[0].mean + (both[1].mean - both[0].mean) * share),
                                     TPI_MAX(both[0].max, both[1].max),
                                     both[m->second_is_slow[i]].on_slow_rank};
    }
    return times;
}

static void merge_single_timers(series_merger *m) {
    size_t rows = m->profile->timer_count;
    const tpi_single_timer **pairs = TPI_NEW(m->scratch, const tpi_single_timer *, 2 * rows);
    m->out.single_timers =
        TPI_NEW(&m->pool, tpi_single_timer,
                m->sides[0].series.single_timer_count + m->sides[1].series.single_timer_count);
    for (size_t side = 0; side < 2 && !has_failed(m); side++) {
        const tpi_series *series = &m->sides[side].series;
        for (size_t t = 0; t < series->single_timer_count; t++)
            pairs[2 * merged_row(&m->sides[side], series->single_timers[t].timer) + side] =
                &series->single_timers[t];
    }
    for (size_t row = 0; row < rows && !has_failed(m); row++)
        if (pairs[2 * row] || pairs[2 * row + 1])
            m->out.single_timers[m->out.single_timer_count++] =
                (tpi_single_timer){row, merged_times(m, pairs + 2 * row, row, false),
                                   merged_times(m, pairs + 2 * row, row, true)};
}

bool tpi_series_merge(tpi_profile *into, const tpi_series_side sides[2], tpi_pool *scratch) {
    if (!sides[0].totals && !sides[1].totals)
        return true;
    series_merger m = {into, sides, .scratch = scratch};
    for (int side = 0; side < 2; side++) {
        m.own_rows[side] = TPI_NEW(scratch, size_t, into->timer_count);
        for (size_t i = 0; m.own_rows[side] && i < sides[side].timer_count; i++)
            m.own_rows[side][merged_row(&sides[side], i)] = i + 1;
    }
    merge_stretches(&m);
    if (m.out.count)
        merge_tracks(&m);
    if (!has_failed(&m))
        merge_singles(&m);
    if (m.out.single_count)
        merge_single_timers(&m);
    bool done = !has_failed(&m) && tpi_series_trim(into, &m.out);
    tpi_pool_release(&into->series_pool);
    into->series_pool = m.pool;
    into->series = done ? m.out : (tpi_series){0};
    return done;
}
