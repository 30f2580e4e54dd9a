#include "core/analysis/select.h"

#include <string.h>

typedef struct choice {
    size_t depth;
    size_t row; /* in the view: its own, or its nearest kept ancestor's */
    bool matches, kept;
} choice;

static int lower(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool tpi_name_matches(const char *name, const char *filter) {
    if (!filter || !*filter)
        return true;
    for (; *name; name++) {
        size_t i = 0;
        while (filter[i] && lower(name[i]) == lower(filter[i]))
            i++;
        if (!filter[i])
            return true;
    }
    return false;
}

static void *copy_of(tpi_profile *view, const void *items, size_t *count, size_t bytes) {
    void *copy = tpi_pool_array(&view->pool, *count, bytes);
    if (copy && *count)
        memcpy(copy, items, *count * bytes);
    *count = copy ? *count : 0;
    return copy;
}

/* For rows whose first member is their name. */
static void *matching_rows(tpi_profile *view, const void *items, size_t *count, size_t bytes,
                           const char *filter) {
    char *rows = copy_of(view, items, count, bytes);
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (tpi_name_matches(*(const char **)(rows + i * bytes), filter))
            memmove(rows + kept++ * bytes, rows + i * bytes, bytes);
    *count = kept;
    return rows;
}

static void select_flat(tpi_profile *view, tpi_flat *flat, const char *filter) {
    flat->rows = matching_rows(view, flat->rows, &flat->count, sizeof *flat->rows, filter);
}

static void select_timers(tpi_profile *view, choice *choices, const char *filter, size_t depth) {
    tpi_timer *timers = view->timers =
        copy_of(view, view->timers, &view->timer_count, sizeof *timers);
    size_t count = view->timer_count;
    for (size_t i = 0; i < count; i++) {
        choice *c = &choices[i];
        c->depth = timers[i].parent == TPI_NONE ? 1 : choices[timers[i].parent].depth + 1;
        c->kept = c->matches =
            (!depth || c->depth <= depth) && tpi_name_matches(timers[i].name, filter);
    }
    for (size_t i = count; i-- > 0;)
        if (choices[i].kept && timers[i].parent != TPI_NONE)
            choices[timers[i].parent].kept = true;
    view->timer_count = 0;
    for (size_t i = 0; i < count; i++) {
        tpi_timer timer = timers[i];
        choices[i].row = timer.parent =
            timer.parent == TPI_NONE ? TPI_NONE : choices[timer.parent].row;
        if (choices[i].kept)
            timers[choices[i].row = view->timer_count++] = timer;
    }
}

static void select_arena(tpi_profile *view, tpi_arena_figures *arena, const choice *choices,
                         const char *filter) {
    arena->flat = matching_rows(view, arena->flat, &arena->flat_count, sizeof *arena->flat, filter);
    arena->sites = copy_of(view, arena->sites, &arena->site_count, sizeof *arena->sites);
    size_t kept = 0;
    for (size_t i = 0; i < arena->site_count; i++) {
        tpi_site site = arena->sites[i];
        if (site.timer == TPI_NONE ? !tpi_name_matches("", filter) : !choices[site.timer].matches)
            continue;
        site.timer = site.timer == TPI_NONE ? TPI_NONE : choices[site.timer].row;
        arena->sites[kept++] = site;
    }
    arena->site_count = kept;
}

/* A depth hides none, or the run would look healthy. */
static void select_findings(tpi_profile *view, const tpi_timer *all, const choice *choices,
                            const char *filter) {
    view->findings = copy_of(view, view->findings, &view->finding_count, sizeof *view->findings);
    size_t kept = 0;
    for (size_t i = 0; i < view->finding_count; i++) {
        tpi_finding finding = view->findings[i];
        if (finding.timer != TPI_NONE && !choices[finding.timer].kept &&
            !tpi_name_matches(all[finding.timer].name, filter))
            continue;
        finding.timer = finding.timer == TPI_NONE ? TPI_NONE : choices[finding.timer].row;
        view->findings[kept++] = finding;
    }
    view->finding_count = kept;
}

/* For items that have their timer at `offset`. */
static void *kept_timers(tpi_profile *view, const void *items, size_t *count, size_t bytes,
                         size_t offset, const choice *choices) {
    char *rows = copy_of(view, items, count, bytes);
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        size_t *timer = (size_t *)(rows + i * bytes + offset);
        const choice *chosen = &choices[*timer];
        *timer = chosen->row;
        if (chosen->kept)
            memmove(rows + kept++ * bytes, rows + i * bytes, bytes);
    }
    *count = kept;
    return rows;
}

static void select_series(tpi_profile *view, const choice *choices) {
    tpi_series *series = &view->series;
    series->stretches = copy_of(view, series->stretches, &series->count, sizeof *series->stretches);
    for (size_t i = 0; i < series->count; i++)
        if (series->stretches[i].slowest.timer != TPI_NONE)
            series->stretches[i].slowest.timer = choices[series->stretches[i].slowest.timer].row;
    series->timers = kept_timers(view, series->timers, &series->timer_count, sizeof *series->timers,
                                 offsetof(tpi_track, timer), choices);
    series->single_timers =
        kept_timers(view, series->single_timers, &series->single_timer_count,
                    sizeof *series->single_timers, offsetof(tpi_single_timer, timer), choices);
}

bool tpi_profile_select(const tpi_profile *profile, const char *filter, size_t depth,
                        tpi_profile *view) {
    *view = *profile;
    view->pool = view->series_pool = (tpi_pool){0};
    if (!depth && tpi_name_matches("", filter))
        return true;
    choice *choices = TPI_NEW(&view->pool, choice, view->timer_count);
    if (!choices)
        return false;
    select_timers(view, choices, filter, depth);
    select_flat(view, &view->flat, filter);
    view->open = copy_of(view, view->open, &view->open_count, sizeof *view->open);
    for (size_t i = 0; i < view->open_count; i++)
        if (view->open[i].timer != TPI_NONE)
            view->open[i].timer = choices[view->open[i].timer].row;
    select_findings(view, profile->timers, choices, filter);
    select_series(view, choices);
    view->regions = copy_of(view, view->regions, &view->region_count, sizeof *view->regions);
    for (size_t i = 0; i < view->region_count; i++)
        select_flat(view, &view->regions[i].flat, filter);
    view->arenas = copy_of(view, view->arenas, &view->arena_count, sizeof *view->arenas);
    for (size_t i = 0; i < view->arena_count; i++)
        select_arena(view, &view->arenas[i], choices, filter);
    return !view->pool.failed;
}
