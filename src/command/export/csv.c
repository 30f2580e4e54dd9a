#include "command/export/csv.h"

#include "base/escape.h"
#include "core/profile/walk.h"
#include "core/text/outline.h"

#include <string.h>

#define SPREAD(name) "," name "_min," name "_avg," name "_max," name "_max_rank"
#define TIMES SPREAD("inclusive") SPREAD("exclusive")

typedef struct sheet {
    const tpi_profile *profile;
    tpi_report_sort sort;
    tpi_text *out;
    tpi_text cell; /* printable, until put_cell */
    tpi_pool scratch;
} sheet;

/* A leading apostrophe keeps a spreadsheet from running the text as a formula. Some spreadsheets
 * split at semicolons, so those are quoted too. */
static void put_cell(sheet *s) {
    const char *text = tpi_text_string(&s->cell);
    char first = text[strspn(text, " ")];
    bool quoted = strpbrk(text, "\",;") || *text == ' ';
    tpi_put(s->out, quoted ? "\"" : "");
    tpi_put(s->out, first && strchr("=+-@", first) ? "'" : "");
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        tpi_put_bytes(s->out, text, (size_t)(quote - text));
        tpi_put(s->out, "\"\"");
    }
    tpi_put(s->out, text);
    tpi_put(s->out, quoted ? "\"," : ",");
    tpi_text_cut(&s->cell, 0);
}

static void put_name(sheet *s, const char *name) {
    tpi_put_printable(&s->cell, name);
    put_cell(s);
}

static void put_path(sheet *s, size_t timer) {
    const char *names[TPI_MAX_DEPTH];
    size_t depth = tpi_profile_path(s->profile, timer, names);
    for (size_t i = 0; i < depth; i++) {
        tpi_put(&s->cell, i ? "/" : "");
        tpi_put_printable(&s->cell, names[i]);
    }
    put_cell(s);
}

static void put_spread(const sheet *s, const tpi_spread *spread, int digits) {
    tpi_printf(s->out, ",%.*g,%.*g,%.*g,", digits, tpi_figure(spread->min), digits,
               tpi_figure(spread->avg), digits, tpi_figure(spread->max));
    if (s->profile->meta.job_ranks > 1 && !s->profile->meta.from_log && spread->max_rank >= 0)
        tpi_printf(s->out, "%d", spread->max_rank);
}

static void put_seconds(const sheet *s, const tpi_spread *spread) {
    put_spread(s, spread, 9);
}

static void put_bytes(const sheet *s, const tpi_spread *spread) {
    put_spread(s, spread, 15);
}

static void put_timer(void *context, size_t branch, const tpi_indent *indent) {
    sheet *s = context;
    const tpi_timer *timer = &s->profile->timers[branch];
    put_name(s, timer->name);
    put_path(s, branch);
    tpi_printf(s->out, "%zu,%llu,%llu,%llu", indent->depth + 1, (unsigned long long)timer->calls,
               (unsigned long long)timer->threads, (unsigned long long)timer->ranks);
    put_seconds(s, &timer->inclusive);
    put_seconds(s, &timer->exclusive);
    tpi_put(s->out, "\n");
}

static void put_timers(sheet *s) {
    const tpi_outline outline = {.branches = tpi_timer_branches(s->profile, s->sort, &s->scratch),
                                 .count = s->profile->timer_count,
                                 .context = s,
                                 .show = put_timer};
    tpi_put(s->out, "name,path,depth,calls,threads,ranks" TIMES "\n");
    s->scratch.failed |= !tpi_outline_walk(&outline);
}

typedef struct flat_rows {
    sheet *sheet;
    const tpi_region *region;
} flat_rows;

static void put_flat_row(void *context, size_t branch, const tpi_indent *indent) {
    const flat_rows *rows = context;
    const tpi_timer *row = &rows->region->flat.rows[branch];
    sheet *s = rows->sheet;
    (void)indent;
    put_name(s, row->name);
    put_name(s, rows->region->name);
    tpi_printf(s->out, "%llu", (unsigned long long)row->calls);
    put_seconds(s, &row->inclusive);
    put_seconds(s, &row->exclusive);
    tpi_put(s->out, "\n");
}

static void put_region(sheet *s, const tpi_region *region) {
    const tpi_outline outline = {.branches = TPI_NEW(&s->scratch, tpi_branch, region->flat.count),
                                 .count = region->flat.count,
                                 .context = &(flat_rows){s, region},
                                 .show = put_flat_row};
    for (size_t i = 0; outline.branches && i < outline.count; i++) {
        const tpi_timer *row = &region->flat.rows[i];
        double key = tpi_sort_key(s->sort, row->calls, row->inclusive.max, row->exclusive.max);
        outline.branches[i] = (tpi_branch){row->name, TPI_NONE, key, 0};
    }
    s->scratch.failed |= !tpi_outline_walk(&outline);
}

static void put_flat(sheet *s) {
    tpi_put(s->out, "name,region,calls" TIMES "\n");
    put_region(s, &(tpi_region){"", s->profile->flat});
    for (size_t i = 0; i < s->profile->region_count; i++)
        put_region(s, &s->profile->regions[i]);
}

/* A figure that is unknown leaves its cells empty. */
static void put_usage(const sheet *s, const tpi_usage *usage, const tpi_spread *at_peak) {
    tpi_printf(s->out, "%llu,%llu", (unsigned long long)usage->allocs,
               (unsigned long long)usage->frees);
    put_bytes(s, &usage->peak_bytes);
    put_bytes(s, &usage->avg_bytes);
    put_bytes(s, &usage->live_bytes);
    if (at_peak)
        put_bytes(s, at_peak);
    tpi_put(s->out, at_peak ? "\n" : ",,,,\n");
}

static void put_arena(sheet *s, const tpi_arena_figures *arena) {
    if (!s->profile->meta.from_log) {
        put_name(s, arena->name);
        tpi_put(s->out, "arena,,");
        put_usage(s, &arena->usage, NULL);
    }
    for (size_t i = 0; i < arena->site_count; i++) {
        put_name(s, arena->name);
        tpi_put(s->out, "site,");
        put_path(s, arena->sites[i].timer);
        put_usage(s, &arena->sites[i].usage, &arena->sites[i].at_peak_bytes);
    }
    for (size_t i = 0; s->profile->meta.from_log && i < arena->flat_count; i++) {
        put_name(s, arena->name);
        tpi_put(s->out, "name,");
        put_name(s, arena->flat[i].name);
        put_usage(s, &arena->flat[i].usage, NULL);
    }
}

static void put_memory(sheet *s) {
    tpi_put(s->out, "arena,kind,path,allocs,frees" SPREAD("peak_bytes") SPREAD("avg_bytes"));
    tpi_put(s->out, SPREAD("live_bytes") SPREAD("at_peak_bytes") "\n");
    for (size_t i = 0; i < s->profile->arena_count; i++)
        put_arena(s, &s->profile->arenas[i]);
}

static void put_communicators(sheet *s) {
    tpi_put(s->out, "communicator,id,operation,size,calls,bytes" SPREAD("seconds") "\n");
    for (size_t i = 0; i < s->profile->communicator_count; i++) {
        const tpi_communicator *c = &s->profile->communicators[i];
        for (size_t j = 0; j < c->operation_count; j++) {
            const tpi_operation *operation = &c->operations[j];
            put_name(s, c->name);
            put_name(s, c->id);
            put_name(s, operation->name);
            tpi_printf(s->out, "%llu,%llu,%llu", (unsigned long long)c->size,
                       (unsigned long long)operation->calls, (unsigned long long)operation->bytes);
            put_seconds(s, &operation->seconds);
            tpi_put(s->out, "\n");
        }
    }
}

bool tpi_report_csv(const tpi_profile *profile, tpi_csv_table table, tpi_report_sort sort,
                    tpi_text *out) {
    static void (*const writers[])(sheet *) = {[TPI_CSV_TIMERS] = put_timers,
                                               [TPI_CSV_FLAT] = put_flat,
                                               [TPI_CSV_MEMORY] = put_memory,
                                               [TPI_CSV_COMMUNICATORS] = put_communicators};
    sheet s = {.profile = profile, .sort = sort, .out = out};
    writers[table](&s);
    bool whole = !s.cell.failed && !s.scratch.failed && !out->failed;
    tpi_text_release(&s.cell);
    tpi_pool_release(&s.scratch);
    return whole;
}
