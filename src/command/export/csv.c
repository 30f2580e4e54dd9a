/* One of a profile's tables as CSV (RFC 4180, with LF line ends), for spreadsheets. */
#include "base/escape.h"
#include "command/export/cell.h"
#include "command/export/export.h"
#include "core/analysis/figure.h"
#include "core/analysis/outline.h"
#include "core/profile/walk.h"

#include <string.h>

typedef struct csv_writer {
    const tpi_profile *profile;
    tpi_report_sort sort;
    tpi_text *out;
    tpi_text cell; /* printable, until put_cell */
    tpi_pool scratch;
} csv_writer;

static void put_cell(csv_writer *s) {
    tpi_csv_put(s->out, tpi_text_string(&s->cell));
    tpi_text_cut(&s->cell, 0);
}

static void put_name(csv_writer *s, const char *name) {
    tpi_put_printable(&s->cell, name);
    put_cell(s);
}

static void put_path(csv_writer *s, size_t timer) {
    const char *names[TPI_MAX_DEPTH];
    size_t depth = tpi_profile_path(s->profile, timer, names);
    for (size_t i = 0; i < depth; i++) {
        tpi_put(&s->cell, i ? "/" : "");
        tpi_put_printable(&s->cell, names[i]);
    }
    put_cell(s);
}

static void put_spread_heading(const csv_writer *s, const char *key) {
    tpi_printf(s->out, ",%s_min,%s_avg,%s_max,%s_max_rank", key, key, key, key);
}

/* A figure that was not measured leaves its cells empty. */
static void put_spread(const csv_writer *s, const tpi_spread *spread, tpi_unit unit) {
    int digits = unit == TPI_SECONDS ? 9 : 15;
    if (!spread->measured) {
        tpi_put(s->out, ",,,,");
        return;
    }
    tpi_printf(s->out, ",%.*g,%.*g,%.*g,", digits, tpi_figure(spread->min), digits,
               tpi_mean(spread), digits, tpi_most(spread));
    if (s->profile->meta.job_ranks > 1 && !s->profile->meta.from_log && spread->max_rank >= 0)
        tpi_printf(s->out, "%d", spread->max_rank);
}

static void put_count(const csv_writer *s, uint64_t count, bool is_absent, const char *after) {
    if (!is_absent)
        tpi_printf(s->out, "%llu", (unsigned long long)count);
    tpi_put(s->out, after);
}

static void put_if_any(const csv_writer *s, double figure) {
    tpi_put(s->out, ",");
    if (figure > 0)
        tpi_printf(s->out, "%.9g", tpi_figure(figure));
}

/* Every row says so, since a file has no other place for it. */
static void put_partial(const csv_writer *s) {
    tpi_put(s->out, s->profile->meta.partial ? ",true" : ",");
}

static void put_bounds(const csv_writer *s, const tpi_timer *timer) {
    if (!timer) {
        tpi_put(s->out, ",error_seconds,exclusive_error_seconds");
        return;
    }
    put_if_any(s, timer->error_seconds);
    put_if_any(s, timer->exclusive_error_seconds);
}

static void put_imbalance(const csv_writer *s, const tpi_timer *timer) {
    if (!timer) {
        tpi_put(s->out, ",imbalance,thread_imbalance,partial");
        return;
    }
    put_if_any(s, timer->imbalance);
    put_if_any(s, timer->thread_imbalance);
    put_partial(s);
}

static void put_measured_calls(const csv_writer *s, const tpi_timer *timer) {
    tpi_put(s->out, timer ? "," : ",measured_calls");
    if (timer)
        put_count(s, timer->measured_calls, !timer->measured_calls, "");
}

/* Ends a line with a timer's metrics or, with no timer, with their headings. The single figures
 * stand before any later metric, so that no column ever moves. */
static void put_metrics(const csv_writer *s, const tpi_timer *timer, const char *ids) {
    for (int m = 0; m < TPI_METRIC_COUNT; m++) {
        if (timer)
            put_spread(s, &timer->metrics[m], tpi_metrics[m].unit);
        else
            put_spread_heading(s, tpi_metrics[m].key);
        if (m == TPI_CPU)
            put_bounds(s, timer);
        if (m == TPI_MEASURED)
            put_measured_calls(s, timer);
        if (m == TPI_SYNCHRONIZED_OWN) {
            tpi_put(s->out, ids);
            put_imbalance(s, timer);
        }
    }
    tpi_put(s->out, "\n");
}

static void put_timers(csv_writer *s) {
    const tpi_timer *timers = s->profile->timers;
    size_t count = s->profile->timer_count;
    tpi_branch *branches = tpi_timer_branches(&s->scratch, timers, count, false, s->sort);
    tpi_outline outline = tpi_outline_of(&s->scratch, branches, count, 0, 0);
    tpi_put(s->out, "name,path,depth,calls,threads,ranks");
    put_metrics(s, NULL, ",id,parent_id");
    for (size_t i = 0; i < outline.count; i++) {
        const tpi_timer *timer = &timers[*outline.places[i].branches];
        put_name(s, timer->name);
        put_path(s, *outline.places[i].branches);
        tpi_printf(s->out, "%zu,%llu,%llu,%llu", outline.places[i].indent.depth + 1,
                   (unsigned long long)timer->calls, (unsigned long long)timer->threads,
                   (unsigned long long)timer->ranks);
        char ids[48];
        size_t id = *outline.places[i].branches + 1;
        put_metrics(s, timer,
                    timer->parent == TPI_NONE
                        ? tpi_format(ids, sizeof ids, ",%zu,", id)
                        : tpi_format(ids, sizeof ids, ",%zu,%zu", id, timer->parent + 1));
    }
}

static void put_region(csv_writer *s, const char *name, const tpi_flat *flat) {
    tpi_branch *branches = tpi_timer_branches(&s->scratch, flat->rows, flat->count, true, s->sort);
    tpi_ranking order = tpi_rank(&s->scratch, branches, flat->count, 0);
    for (size_t i = 0; i < order.count; i++) {
        const tpi_timer *row = &flat->rows[order.rows[i]];
        put_name(s, row->name);
        put_name(s, name);
        put_count(s, row->calls, false, "");
        put_metrics(s, row, "");
    }
}

static void put_flat(csv_writer *s) {
    tpi_put(s->out, "name,region,calls");
    put_metrics(s, NULL, "");
    put_region(s, "", &s->profile->flat);
    for (size_t i = 0; i < s->profile->region_count; i++)
        put_region(s, s->profile->regions[i].name, &s->profile->regions[i].flat);
}

static void put_usage(const csv_writer *s, const tpi_usage *usage, const tpi_spread *at_peak,
                      bool is_estimate) {
    put_count(s, usage->allocs, TPI_LACKS(usage, allocs), ",");
    put_count(s, usage->frees, TPI_LACKS(usage, frees), "");
    put_spread(s, &usage->peak_bytes, TPI_BYTES);
    put_spread(s, &usage->avg_bytes, TPI_BYTES);
    put_spread(s, &usage->live_bytes, TPI_BYTES);
    put_spread(s, at_peak ? at_peak : &(tpi_spread){0}, TPI_BYTES);
    put_partial(s);
    tpi_put(s->out, is_estimate ? ",true\n" : ",\n");
}

static void put_arena(csv_writer *s, const tpi_arena_figures *arena) {
    if (!s->profile->meta.from_log) {
        put_name(s, arena->name);
        tpi_put(s->out, "arena,,");
        put_usage(s, &arena->usage, NULL, arena->estimated);
    }
    for (size_t i = 0; i < arena->site_count; i++) {
        put_name(s, arena->name);
        tpi_put(s->out, "site,");
        put_path(s, arena->sites[i].timer);
        put_usage(s, &arena->sites[i].usage, &arena->sites[i].at_peak_bytes,
                  arena->sites[i].estimated);
    }
    for (size_t i = 0; s->profile->meta.from_log && i < arena->flat_count; i++) {
        put_name(s, arena->name);
        tpi_put(s->out, "name,");
        put_name(s, arena->flat[i].name);
        put_usage(s, &arena->flat[i].usage, NULL, false);
    }
}

static void put_memory(csv_writer *s) {
    static const char *const spreads[] = {"peak_bytes", "avg_bytes", "live_bytes", "at_peak_bytes"};
    tpi_put(s->out, "arena,kind,path,allocs,frees");
    for (size_t i = 0; i < TPI_COUNT(spreads); i++)
        put_spread_heading(s, spreads[i]);
    tpi_put(s->out, ",partial,estimated\n");
    for (size_t i = 0; i < s->profile->arena_count; i++)
        put_arena(s, &s->profile->arenas[i]);
}

static void put_communicators(csv_writer *s) {
    tpi_put(s->out, "communicator,id,operation,size,calls,bytes");
    put_spread_heading(s, "seconds");
    tpi_put(s->out, "\n");
    for (size_t i = 0; i < s->profile->communicator_count; i++) {
        const tpi_communicator *c = &s->profile->communicators[i];
        for (size_t j = 0; j < c->operation_count; j++) {
            const tpi_operation *operation = &c->operations[j];
            put_name(s, c->name);
            put_name(s, c->id);
            put_name(s, operation->name);
            put_count(s, c->size, TPI_LACKS(c, size), ",");
            put_count(s, operation->calls, TPI_LACKS(operation, calls), ",");
            put_count(s, operation->bytes, TPI_LACKS(operation, bytes), "");
            put_spread(s, &operation->seconds, TPI_SECONDS);
            tpi_put(s->out, "\n");
        }
    }
}

static void put_list(csv_writer *s, size_t timer, const tpi_functions *list) {
    for (const tpi_function *row = list->rows; row && row < list->rows + list->count; row++) {
        put_name(s, row->name);
        tpi_put(s->out, timer == TPI_NONE ? "run,," : "timer,");
        if (timer != TPI_NONE)
            put_path(s, timer);
        put_name(s, row->source);
        put_name(s, row->module);
        tpi_printf(s->out, "%s,%.9g,", row->is_waiting ? "true" : "", tpi_figure(row->seconds));
        put_count(s, timer + 1, timer == TPI_NONE, "\n");
    }
}

static void put_functions(csv_writer *s) {
    tpi_put(s->out, "name,kind,path,source,module,waiting,cpu_seconds,timer_id\n");
    put_list(s, TPI_NONE, &s->profile->functions);
    for (size_t i = 0; i < s->profile->timer_count; i++)
        put_list(s, i, &s->profile->timers[i].functions);
}

void tpi_report_csv(const tpi_profile *profile, tpi_csv_table table, tpi_report_sort sort,
                    tpi_text *out) {
    static void (*const writers[])(csv_writer *) = {[TPI_CSV_TIMERS] = put_timers,
                                                    [TPI_CSV_FLAT] = put_flat,
                                                    [TPI_CSV_MEMORY] = put_memory,
                                                    [TPI_CSV_COMMUNICATORS] = put_communicators,
                                                    [TPI_CSV_FUNCTIONS] = put_functions};
    csv_writer s = {.profile = profile, .sort = sort, .out = out};
    writers[table](&s);
    out->failed |= s.cell.failed || s.scratch.failed;
    tpi_text_release(&s.cell);
    tpi_pool_release(&s.scratch);
}
