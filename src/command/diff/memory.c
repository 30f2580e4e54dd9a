/* Pairs the peaks of two runs: the process's, each arena's and each site's. */
#include "base/compiler.h"
#include "base/sort.h"
#include "command/diff/comparison.h"

#include <math.h>
#include <string.h>

typedef struct pairing {
    tpi_comparison *c;
    tpi_index arenas, rows; /* an arena's number by its name; a row by (number, timer) and name */
    size_t arena_count;
    int side;
} pairing;

static void add_peak(pairing *p, size_t arena, tpi_memory_change key, double bytes,
                     double sampled) {
    tpi_comparison *c = p->c;
    /* Each arena has a scope for every timer, one for sites that have only a name, and its own. */
    size_t place = !key.name ? 0 : key.timer == TPI_NONE ? 1 : key.timer + 2;
    size_t row = tpi_index_add(&p->rows, arena * (c->timer_count + 2) + place,
                               key.name ? key.name : "", c->memory_count);
    if (row == c->memory_count)
        TPI_APPEND(&c->pool, c->memory, c->memory_count, key);
    if ((c->pool.failed |= row == TPI_NONE))
        return;
    tpi_memory_change *change = &c->memory[row];
    change->sites[p->side] = key.sites[p->side];
    double *sides = change->peak.sides;
    sides[p->side] = TPI_MAX(sides[p->side], bytes);
    double errors[TPI_SIDES] = {change->peak.errors[TPI_BEFORE], change->peak.errors[TPI_AFTER]};
    errors[p->side] = tpi_sampled_bound(sampled);
    change->peak = tpi_change_of(sides[TPI_BEFORE], sides[TPI_AFTER]);
    memcpy(change->peak.errors, errors, sizeof errors);
    if ((change->is_unknown |= bytes < 0))
        change->peak.by = 0;
}

static void add_arena(pairing *p, const tpi_arena_figures *arena, const size_t *timer_rows) {
    const tpi_compare_options *options = &p->c->options;
    size_t number = tpi_compare_row(p->c, &p->arenas, 0, arena->name, &p->arena_count);
    tpi_memory_change key = {arena->name, NULL, TPI_NONE,
                             .peak = tpi_change_of(TPI_ABSENT, TPI_ABSENT)};
    bool has_log =
        options->runs[TPI_BEFORE]->meta.from_log || options->runs[TPI_AFTER]->meta.from_log;
    if (!options->subtree && !has_log)
        add_peak(p, number, key, tpi_most(&arena->usage.peak_bytes),
                 arena->estimated_peak_bytes.max);
    for (size_t i = 0; options->by_name && !options->subtree && i < arena->flat_count; i++) {
        key.name = arena->flat[i].name;
        add_peak(p, number, key, tpi_most(&arena->flat[i].usage.peak_bytes), 0);
    }
    for (size_t i = 0; !options->by_name && i < arena->site_count; i++) {
        const tpi_site *site = &arena->sites[i];
        key.sites[p->side] = site;
        key.timer = site->timer == TPI_NONE ? TPI_NONE : timer_rows[site->timer];
        key.name = key.timer == TPI_NONE ? TPI_UNPROFILED : p->c->timers[key.timer].name;
        if (key.timer != TPI_NONE || !options->subtree)
            add_peak(p, number, key, tpi_most(&site->usage.peak_bytes),
                     site->estimated ? site->usage.peak_bytes.max : 0);
    }
}

static int by_change(const void *first, const void *second, const void *context) {
    const tpi_memory_change *a = first, *b = second;
    double x = fabs(a->peak.by), y = fabs(b->peak.by);
    (void)context;
    if (x != y)
        return x > y ? -1 : 1;
    int order = strcmp(a->arena ? a->arena : "", b->arena ? b->arena : "");
    order = order ? order : strcmp(a->name ? a->name : "", b->name ? b->name : "");
    return order ? order : (a->timer > b->timer) - (a->timer < b->timer);
}

void tpi_compare_memory(tpi_comparison *c) {
    const tpi_profile *const *runs = c->options.runs;
    double before = runs[TPI_BEFORE]->meta.peak_resident_bytes.max;
    double after = runs[TPI_AFTER]->meta.peak_resident_bytes.max;
    if (before > 0 && after > 0 && !c->options.subtree)
        TPI_APPEND(&c->pool, c->memory, c->memory_count,
                   (tpi_memory_change){.timer = TPI_NONE, .peak = tpi_change_of(before, after)});
    pairing p = {.c = c};
    for (p.side = 0; p.side < TPI_SIDES; p.side++)
        for (size_t i = 0; i < runs[p.side]->arena_count; i++)
            add_arena(&p, &runs[p.side]->arenas[i], c->row_of[p.side]);
    for (size_t i = 0; i < c->memory_count; i++)
        for (int side = 0; side < TPI_SIDES; side++)
            if (runs[side]->meta.partial && c->memory[i].peak.sides[side] < 0)
                c->memory[i].peak.by = 0;
    tpi_index_release(&p.arenas);
    tpi_index_release(&p.rows);
    tpi_sort(c->memory, c->memory_count, sizeof *c->memory, by_change, NULL);
}
