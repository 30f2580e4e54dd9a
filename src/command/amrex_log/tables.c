#include "command/amrex_log/tables.h"

#include "base/sort.h"
#include "base/text.h"
#include "command/amrex_log/runs.h"

#include <string.h>

#define BEGIN_REGION "BEGIN REGION "
#define END_REGION "END REGION "

typedef struct tpi_log_row {
    tpi_timer timer;
    uint64_t calls[2]; /* in each table */
    size_t place;      /* grows down the inclusive table, in steps that leave room for every row */
} tpi_log_row;

static void add_spread(tpi_spread *sum, tpi_spread part) {
    sum->min += part.min;
    sum->avg += part.avg;
    sum->max += part.max;
    sum->measured |= part.measured;
}

static void forget_rows(tpi_log_report *report) {
    tpi_index_release(&report->row_index);
    report->rows = NULL;
    report->row_count = 0;
    memset(report->in_pair, 0, sizeof report->in_pair);
    memset(report->closed, 0, sizeof report->closed);
}

static tpi_log_row *row_named(tpi_log_report *report, const char *name) {
    tpi_pool *pool = &report->profile.pool;
    size_t at = tpi_index_find(&report->row_index, 0, name);
    if (at != TPI_NONE)
        return &report->rows[at];
    const char *copy = tpi_pool_string(pool, name);
    pool->failed |=
        !copy || tpi_index_add(&report->row_index, 0, copy, report->row_count) == TPI_NONE;
    TPI_APPEND(pool, report->rows, report->row_count, (tpi_log_row){.timer.name = copy});
    return pool->failed ? NULL : &report->rows[report->row_count - 1];
}

static int metric_of(tpi_log_table table) {
    return table == TPI_LOG_INCLUSIVE ? TPI_INCLUSIVE : TPI_EXCLUSIVE;
}

/* Rows with one name add up: a program may have a timer of its own called "Other". */
static bool add_timer_row(tpi_log_report *report, char *line) {
    tpi_log_times times = {0};
    int metric = metric_of(report->heading.table);
    if (!tpi_log_timer_row(line, &times))
        return false;
    times.seconds.measured = true;
    size_t at = tpi_index_find(&report->row_index, 0, line);
    const tpi_spread *known = at == TPI_NONE ? NULL : &report->rows[at].timer.metrics[metric];
    bool is_other = strcmp(line, TPI_LOG_OTHER) == 0, is_again = known && known->measured;
    /* Two pieces that were pasted may overlap. */
    if (is_again && !is_other && known->max == times.seconds.max && known->avg == times.seconds.avg)
        return true;
    /* Times only fall down a table, so the next table's heading was cut out. */
    if ((report->has_gap || is_again) && !is_other && report->has_rows &&
        times.seconds.max > report->last_seconds) {
        report->heading.table = TPI_LOG_NO_TABLE;
        return report->has_gaps = report->lost_table = true;
    }
    tpi_log_row *row = row_named(report, line);
    if (!row)
        return true;
    report->has_rows = report->in_pair[metric] = true;
    report->last_seconds = times.seconds.max;
    report->several_ranks |= times.seconds.min != times.seconds.max;
    row->calls[metric] += times.calls;
    add_spread(&row->timer.metrics[metric], times.seconds);
    if (metric == TPI_INCLUSIVE)
        row->place = report->last_place += report->row_count;
    tpi_meta *meta = &report->profile.meta;
    if (!meta->seconds.measured && times.share > report->largest_share && times.share >= 0.01) {
        report->largest_share = times.share;
        meta->implied_seconds = TPI_MIN(times.seconds.max * 100 / times.share, TPI_LARGEST_FIGURE);
    }
    return true;
}

static bool add_memory_row(tpi_log_report *report, char *line) {
    tpi_pool *pool = &report->profile.pool;
    tpi_arena_figures *arena = &report->arena;
    tpi_usage usage = {0};
    if (!tpi_log_memory_row(line, &report->heading, &usage))
        return false;
    report->has_rows = true;
    TPI_APPEND(pool, arena->flat, arena->flat_count,
               (tpi_named_usage){tpi_pool_string(pool, line), usage});
    arena->usage.allocs += usage.allocs;
    arena->usage.frees += usage.frees;
    add_spread(&arena->usage.live_bytes, usage.live_bytes);
    add_spread(&arena->usage.avg_bytes, usage.avg_bytes);
    /* Rows peak at different moments, so a log only shows that the arena held at least this. */
    if (usage.peak_bytes.max > arena->usage.peak_bytes.max)
        arena->usage.peak_bytes = usage.peak_bytes;
    report->lacks_live |= !usage.live_bytes.measured;
    return true;
}

static size_t paired_rows(const tpi_log_report *report) {
    size_t count = 0;
    for (size_t i = 0; i < report->row_count; i++)
        count +=
            report->rows[i].timer.exclusive.measured && report->rows[i].timer.inclusive.measured;
    return count;
}

static int by_place(const void *a, const void *b, const void *context) {
    size_t x = ((const tpi_log_row *)a)->place, y = ((const tpi_log_row *)b)->place;
    (void)context;
    return (x > y) - (x < y);
}

/* Four digits leave many ties, which reports break by this order. So rows go as in the inclusive
 * table, except that neighbours that tie in the exclusive one keep their order there. */
static void order_rows(tpi_log_report *report) {
    tpi_log_row *rows = report->rows;
    for (size_t i = 0; i < report->row_count; i++)
        if (!rows[i].timer.inclusive.measured)
            rows[i].place = report->last_place += report->row_count;
    for (size_t i = 1; i < report->row_count; i++)
        if (rows[i].timer.exclusive.measured &&
            rows[i].timer.exclusive.max == rows[i - 1].timer.exclusive.max)
            rows[i].place = TPI_MAX(rows[i].place, rows[i - 1].place + 1);
    tpi_sort(rows, report->row_count, sizeof *rows, by_place, NULL);
}

static void keep_pair(tpi_log_report *report) {
    tpi_profile *profile = &report->profile;
    if (!report->row_count)
        return;
    order_rows(report);
    tpi_flat flat = {TPI_NEW(&profile->pool, tpi_timer, report->row_count), 0};
    for (const tpi_log_row *row = report->rows; flat.rows && flat.count < report->row_count;
         row++) {
        flat.rows[flat.count] = row->timer;
        flat.rows[flat.count++].calls =
            row->calls[row->timer.exclusive.measured ? TPI_EXCLUSIVE : TPI_INCLUSIVE];
    }
    /* The second table needs no closing rule, if it has every row of the first. */
    bool all_paired = paired_rows(report) == report->row_count;
    report->has_gaps |= !all_paired || !report->closed[TPI_EXCLUSIVE];
    if (report->region) {
        TPI_APPEND(&profile->pool, profile->regions, profile->region_count,
                   (tpi_region){report->region, flat});
    } else {
        profile->flat = flat;
        report->whole = profile->meta.seconds.measured && report->in_pair[TPI_EXCLUSIVE] &&
                        (all_paired || report->closed[TPI_INCLUSIVE]);
    }
    report->region = NULL;
    forget_rows(report);
}

/* The sums of some of an arena's rows are not the arena's. */
static void keep_arena(tpi_log_report *report, bool is_whole) {
    if (report->lacks_live)
        report->arena.usage.live_bytes = (tpi_spread){0};
    if (!is_whole)
        report->arena.usage =
            (tpi_usage){.lacks = TPI_BIT(tpi_usage, allocs) | TPI_BIT(tpi_usage, frees)};
    TPI_APPEND(&report->profile.pool, report->profile.arenas, report->profile.arena_count,
               report->arena);
    report->several_ranks |= report->heading.spreads;
    report->has_gaps |= !is_whole;
}

static void close_table(tpi_log_report *report, bool by_rule) {
    tpi_log_table table = report->heading.table;
    report->heading.table = TPI_LOG_NO_TABLE;
    if (table == TPI_LOG_NO_TABLE)
        return;
    if (!report->has_rows)
        report->lost_table = true;
    else if (table == TPI_LOG_MEMORY)
        keep_arena(report, by_rule && !report->has_gap);
    else
        report->closed[metric_of(table)] = by_rule;
}

static void end_pair(tpi_log_report *report) {
    close_table(report, false);
    keep_pair(report);
}

static void open_table(tpi_log_report *report, const char *line, const tpi_log_heading *heading) {
    close_table(report, false);
    tpi_format(report->prefix, sizeof report->prefix, "%.*s", (int)heading->prefix_bytes, line);
    if (heading->table == TPI_LOG_MEMORY || report->in_pair[metric_of(heading->table)])
        keep_pair(report);
    if (heading->table == TPI_LOG_MEMORY) {
        const char *title = tpi_log_strip(report->title, report->prefix);
        report->arena = (tpi_arena_figures){
            .name = tpi_pool_string(&report->profile.pool, *title ? title : "Memory")};
    } else if (!report->region && report->profile.flat.count) {
        report->lost_table = report->stopped = true;
        return;
    }
    *report->title = '\0';
    report->heading = *heading;
    report->rule = 0;
    report->has_rows = report->has_gap = report->lacks_live = false;
}

static size_t distance(size_t a, size_t b) {
    return a > b ? a - b : b - a;
}

/* A copy may start in mid-line, and grep marks the line that matched. So the rule under a heading
 * may show another prefix than the heading does. */
static char *strip_by_rule(tpi_log_report *report, char *line) {
    size_t length = strlen(line), width = report->heading.width;
    char *stripped = tpi_log_strip(line, report->prefix);
    if (report->heading.table == TPI_LOG_NO_TABLE || report->rule || report->has_rows ||
        tpi_log_rule(stripped) || length != strlen(line) || length <= width ||
        !tpi_log_rule(line + length - width))
        return stripped;
    tpi_format(report->prefix, sizeof report->prefix, "%.*s", (int)(length - width), line);
    return line + length - width;
}

/* A rule of another width is someone else's, such as the frame of an Open MPI message. */
static void add_table_line(tpi_log_report *report, char *line) {
    size_t rule = tpi_log_rule(line), width = report->heading.width;
    if (!rule) {
        bool is_row = (report->heading.table == TPI_LOG_MEMORY ? add_memory_row
                                                               : add_timer_row)(report, line);
        report->has_gap |= !is_row && tpi_log_is_gap(line);
        report->has_gaps |= report->has_gap;
    } else if (report->has_rows && (rule == report->rule || (!report->rule && rule == width))) {
        close_table(report, true);
    } else if (!report->has_rows &&
               (!report->rule || distance(rule, width) < distance(report->rule, width))) {
        report->rule = rule;
    }
}

/* The region's name, if the line has `mark` and is no row. */
static const char *region_after(const tpi_log_report *report, const char *line, const char *mark) {
    const char *at = strstr(line, mark);
    bool may_be_row = report->heading.table != TPI_LOG_NO_TABLE;
    return at && !(may_be_row &&
                   (line[strlen(line) - 1] == '%' ||
                    (report->heading.table == TPI_LOG_MEMORY && line[strlen(line) - 1] == 'B')))
               ? at + strlen(mark)
               : NULL;
}

/* Gives whether the line is the report's. */
static bool add_line(tpi_log_report *report, char *line) {
    tpi_pool *pool = &report->profile.pool;
    tpi_log_heading heading;
    if (tpi_log_heading_of(line, &heading)) {
        open_table(report, line, &heading);
        return true;
    }
    const char *begun = region_after(report, line, BEGIN_REGION);
    const char *ended = region_after(report, line, END_REGION);
    if (begun || ended) {
        /* An excerpt may start inside a region. */
        if (ended && !report->region && report->row_count && !report->profile.meta.seconds.measured)
            report->region = tpi_pool_string(pool, ended);
        end_pair(report);
        report->region = begun ? tpi_pool_string(pool, begun) : NULL;
        return true;
    }
    if (tpi_log_cut_ending(line, " Usage:")) {
        tpi_format(report->title, sizeof report->title, "%s", line);
        return true;
    }
    line = strip_by_rule(report, line);
    if (report->heading.table == TPI_LOG_NO_TABLE)
        return !*line || tpi_log_rule(line);
    add_table_line(report, line);
    return true;
}

bool tpi_log_starts_table(const char *line) {
    size_t length = strlen(line);
    return strstr(line, "NCalls") || strstr(line, "Nalloc") || strstr(line, BEGIN_REGION) ||
           (length && line[length - 1] == ':' && strstr(line, " Usage:"));
}

void tpi_log_begin(tpi_log_report *report, const char *line, const char *header,
                   tpi_spread seconds) {
    *report = (tpi_log_report){.several_ranks = seconds.min != seconds.max};
    tpi_profile_init(&report->profile);
    report->profile.meta.seconds = seconds;
    tpi_format(report->prefix, sizeof report->prefix, "%.*s", (int)(header - line), line);
}

void tpi_log_add_line(tpi_log_report *report, char *line) {
    if (report->stopped)
        return;
    if (add_line(report, line)) {
        report->is_over &= report->heading.table == TPI_LOG_NO_TABLE;
    } else if (!report->is_over) {
        report->is_final |= tpi_log_is_from_finalize(line);
        report->is_over = true;
    }
}

void tpi_log_end(tpi_log_report *report) {
    end_pair(report);
    report->lost_table |= report->region || strstr(report->title, "Memory");
}

void tpi_log_release(tpi_log_report *report) {
    forget_rows(report);
    tpi_profile_release(&report->profile);
    *report = (tpi_log_report){0};
}
