#include "core/analysis/growth.h"

#include "base/text.h"
#include "core/analysis/trend.h"

#include <string.h>

/* The resident size also has the allocator's and the libraries' habits in it. */
#define LEAST_IN_ARENA 0x1p20
#define LEAST_RESIDENT 0x1p24
/* Of the final size. Less counts if the limit would be passed within so many such runs. */
#define LEAST_PART 0.05
#define RUNS_AHEAD 10.0
/* What allocated or ran less often did not grow step by step. */
enum { LEAST_TIMES = 4 };

typedef struct growth_case {
    tpi_inquiry *inquiry;
    double span;   /* of the series: in steps, or in seconds if it is cut */
    double pace;   /* the part of that between the middles of a trend's first and last parts */
    double *bytes; /* room for one figure's values */
} growth_case;

typedef struct memory_rise {
    double rate; /* bytes for each unit of the span; 0 unless it grows to the end */
    double end;
    int rank;
} memory_rise;

/* `bytes` is filled. A cache that has filled, even late in the run, is no growth. */
static memory_rise rise_of(const growth_case *c, int rank) {
    size_t count = c->inquiry->profile->series.count;
    tpi_trend trend = tpi_trend_of(c->inquiry, c->bytes);
    if (!tpi_rises_steadily(&trend))
        return (memory_rise){0};
    double end = tpi_median(c->inquiry, c->bytes, count - 3, count);
    bool goes_on = end > trend.medians[trend.parts - 1] || count < 8 * trend.parts;
    return (memory_rise){goes_on ? tpi_trend_rise(&trend) / c->pace : 0, c->bytes[count - 1], rank};
}

/* The bytes by which a rank may still grow before its host's cgroup is full; negative if unknown.
 */
static double room_on_hosts(const tpi_profile *profile, double *limit) {
    double least = TPI_ABSENT;
    for (size_t i = 0; i < profile->host_count; i++) {
        const tpi_host *host = &profile->hosts[i];
        double left = tpi_figure((double)host->limit_bytes - (double)host->resident_bytes);
        double room = tpi_quotient(left, (double)host->ranks);
        if (host->limit_bytes && room >= 0 && (least < 0 || room < least)) {
            least = room;
            *limit = (double)host->limit_bytes;
        }
    }
    return least;
}

static bool is_in_our_pages(const tpi_arena_figures *arena) {
    return !arena || !arena->external || arena->on_host;
}

/* The same on the device, for an arena that uses `bytes`: first the rest of its own pool, and then
 * its rank's part of what is free. The pools may have grown since the device was asked. */
static double room_on_device(const tpi_profile *profile, const tpi_arena_figures *arena,
                             double bytes, double *limit) {
    const tpi_device_memory *device = &profile->device_memory;
    double ranks = (double)TPI_MAX(device->ranks, 1U);
    if (!arena->on_device || !device->total_bytes.measured)
        return TPI_ABSENT;
    *limit = tpi_figure(device->total_bytes.min);
    if (!device->outside_arenas_bytes.measured)
        return tpi_figure(*limit / ranks - bytes);
    double unused = *limit - tpi_figure(device->outside_arenas_bytes.max);
    for (size_t i = 0; i < profile->arena_count; i++)
        if (profile->arenas[i].on_device && profile->arenas[i].peak_resident_bytes.measured)
            unused -= tpi_figure(profile->arenas[i].resident_bytes.max);
    double in_pool =
        arena->peak_resident_bytes.measured ? tpi_figure(arena->resident_bytes.max) - bytes : 0;
    return tpi_figure(in_pool + tpi_figure(unused) / ranks);
}

/* The least room under any limit, for an arena or with NULL for the process. */
static double room_left(const tpi_profile *profile, const tpi_arena_figures *arena, double bytes,
                        double *limit) {
    double room = is_in_our_pages(arena) ? room_on_hosts(profile, limit)
                                         : room_on_device(profile, arena, bytes, limit);
    const uint64_t own[] = {arena && !arena->over_limit ? arena->limit : 0,
                            arena ? arena->held_limit : 0};
    for (size_t i = 0; i < TPI_COUNT(own); i++) {
        if (own[i] && (room < 0 || (double)own[i] - bytes <= room)) {
            *limit = (double)own[i];
            room = tpi_figure(*limit - bytes);
        }
    }
    return room;
}

/* A site that grew evenly by some bytes holds half of them more than on average. If all was freed
 * at the end, the peak stands in, at which a site of scratch blocks holds far more than that. */
static size_t site_of(tpi_inquiry *inquiry, const tpi_arena_figures *arena, double grown) {
    double *amounts = TPI_NEW(&inquiry->scratch, double, inquiry->profile->timer_count);
    bool is_live = tpi_figure(arena->usage.live_bytes.max) > grown / 2;
    for (size_t i = 0; amounts && i < arena->site_count; i++) {
        const tpi_site *site = &arena->sites[i];
        double end = tpi_figure(is_live ? site->usage.live_bytes.max : site->at_peak_bytes.max);
        double average = tpi_figure(site->usage.avg_bytes.max);
        double more = TPI_MIN(2 * tpi_figure(end - average), end);
        if (site->timer != TPI_NONE && site->usage.allocs >= LEAST_TIMES &&
            (is_live || more < 2 * grown))
            amounts[site->timer] += more;
    }
    if (!amounts)
        return TPI_NONE;
    tpi_add_to_parents(inquiry, amounts);
    return tpi_deepest_holder(inquiry, amounts, grown);
}

/* Only some calls are measured, and the others are taken to be alike. */
static size_t timer_of(tpi_inquiry *inquiry, double grown) {
    const tpi_profile *profile = inquiry->profile;
    double *amounts = TPI_NEW(&inquiry->scratch, double, profile->timer_count);
    for (size_t i = profile->timer_count; amounts && i-- > 0;) {
        const tpi_timer *timer = &profile->timers[i];
        if (timer->measured_calls >= LEAST_TIMES * timer->threads && timer->measured_calls)
            amounts[i] =
                TPI_MAX(amounts[i], tpi_figure(timer->metrics[TPI_GROWTH].max) *
                                        (double)timer->calls / (double)timer->measured_calls);
        if (timer->parent != TPI_NONE)
            amounts[timer->parent] += amounts[i];
    }
    return amounts ? tpi_deepest_holder(inquiry, amounts, grown) : TPI_NONE;
}

/* Gives whether it was worth a finding. */
static bool tell(const growth_case *c, const tpi_arena_figures *arena, memory_rise rise) {
    const tpi_profile *profile = c->inquiry->profile;
    double grown = rise.rate * c->span, limit = 0;
    double ahead = tpi_quotient(room_left(profile, arena, rise.end, &limit), rise.rate);
    if (grown < (arena ? LEAST_IN_ARENA : LEAST_RESIDENT) ||
        (grown < LEAST_PART * rise.end && (ahead < 0 || ahead > RUNS_AHEAD * c->span)))
        return false;
    bool is_cut = tpi_is_cut(&profile->series);
    tpi_finding finding = {NULL, TPI_MEMORY_GROWTH,
                           arena ? site_of(c->inquiry, arena, grown) : timer_of(c->inquiry, grown),
                           .rank = profile->meta.ranks > 1 ? rise.rank : -1};
    char words[TPI_FINDING_BYTES];
    tpi_text text = tpi_text_in(words, sizeof words);
    tpi_printf(&text, "%s%s grows by %s a %s", arena ? "Arena " : "The resident size",
               arena ? tpi_name_words(c->inquiry, arena->name) : "", TPI_BYTES_WORDS(rise.rate),
               is_cut ? "second" : "step");
    if (finding.timer != TPI_NONE)
        tpi_printf(&text, " in %s", tpi_path_words(c->inquiry, finding.timer));
    tpi_printf(&text, ", to %s", TPI_BYTES_WORDS(rise.end));
    if (finding.rank >= 0)
        tpi_printf(&text, " on rank %d", finding.rank);
    if (ahead >= 0 && ahead < 1e15) {
        finding.step = is_cut ? 0 : (uint64_t)(c->span + ahead) + 2;
        tpi_printf(&text, ". It would pass the limit of %s %s %s", TPI_BYTES_WORDS(limit),
                   is_cut ? "in another" : "near step",
                   is_cut ? TPI_TIME_WORDS(ahead) : tpi_count_cell((double)finding.step).text);
    }
    tpi_find(c->inquiry, finding, "%s.", words);
    return true;
}

static bool measure_span(growth_case *c) {
    const tpi_series *series = &c->inquiry->profile->series;
    for (size_t i = 1; i < series->count; i++)
        c->bytes[i] = c->span += tpi_is_cut(series) ? tpi_figure(series->stretches[i].seconds.avg)
                                                    : tpi_steps_in(&series->stretches[i]);
    tpi_trend trend = tpi_trend_of(c->inquiry, c->bytes);
    c->pace = tpi_trend_rise(&trend);
    return c->pace > TPI_SMALLEST_FIGURE;
}

static const tpi_arena_figures *arena_named(const tpi_profile *profile, const char *name) {
    for (size_t i = 0; i < profile->arena_count; i++)
        if (strcmp(profile->arenas[i].name, name) == 0)
            return &profile->arenas[i];
    return NULL;
}

void tpi_find_memory_growth(tpi_inquiry *inquiry) {
    const tpi_series *series = &inquiry->profile->series;
    growth_case c = {inquiry, .bytes = TPI_NEW(&inquiry->scratch, double, series->count)};
    if (!c.bytes || !measure_span(&c))
        return;
    size_t last = series->count - 1;
    double in_arenas = 0;
    for (size_t a = 0; a < series->arena_count; a++) {
        const tpi_track *track = &series->arenas[a];
        for (size_t i = 0; i <= last; i++)
            c.bytes[i] = tpi_figure(track->values[i].max);
        memory_rise rise = rise_of(&c, track->values[last].max_rank);
        const tpi_arena_figures *arena =
            rise.rate > 0 ? arena_named(inquiry->profile, track->name) : NULL;
        if (arena && tell(&c, arena, rise) && is_in_our_pages(arena))
            in_arenas += rise.rate;
    }
    for (size_t i = 0; i <= last; i++)
        c.bytes[i] = tpi_figure(series->stretches[i].resident_bytes.max);
    memory_rise rise = rise_of(&c, series->stretches[last].resident_bytes.max_rank);
    if (rise.rate > 2 * in_arenas)
        tell(&c, NULL, rise);
}
