#include "command/amrex_log/tables.h"

#include "base/sort.h"
#include "base/text.h"

#include <string.h>

#define BEGIN_REGION "BEGIN REGION "

typedef struct tpi_log_row {
    tpi_timer timer;
    bool in_exclusive, in_inclusive;
    size_t place; /* grows down the inclusive table, in steps that leave room for every row */
} tpi_log_row;

static void add_spread(tpi_spread *sum, tpi_spread part) {
    sum->min += part.min;
    sum->avg += part.avg;
    sum->max += part.max;
    sum->measured = true;
}

static void forget_rows(tpi_log_report *report) {
    tpi_index_release(&report->row_index);
    report->rows = NULL;
    report->row_count = 0;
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

/* Rows with one name add up: a program may have a timer of its own called "Other". */
static void add_timer_row(tpi_log_report *report, char *line) {
    uint64_t calls = 0;
    tpi_spread seconds = {0};
    tpi_log_row *row = tpi_log_timer_row(line, &calls, &seconds) ? row_named(report, line) : NULL;
    if (!row)
        return;
    report->has_rows = true;
    report->several_ranks |= seconds.min != seconds.max;
    if (report->heading.table == TPI_LOG_EXCLUSIVE) {
        row->in_exclusive = true;
        row->timer.calls += calls;
        add_spread(&row->timer.exclusive, seconds);
    } else {
        row->in_inclusive = true;
        row->place = report->last_place += report->row_count;
        add_spread(&row->timer.inclusive, seconds);
    }
}

static void add_memory_row(tpi_log_report *report, char *line) {
    tpi_pool *pool = &report->profile.pool;
    tpi_arena_figures *arena = &report->arena;
    tpi_usage usage = {0};
    if (!tpi_log_memory_row(line, &report->heading, &usage))
        return;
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
}

static size_t paired_rows(const tpi_log_report *report) {
    size_t count = 0;
    for (size_t i = 0; i < report->row_count; i++)
        count += report->rows[i].in_exclusive && report->rows[i].in_inclusive;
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
    for (size_t i = 1; i < report->row_count; i++)
        if (rows[i].timer.exclusive.max == rows[i - 1].timer.exclusive.max)
            rows[i].place = TPI_MAX(rows[i].place, rows[i - 1].place + 1);
    tpi_sort(rows, report->row_count, sizeof *rows, by_place, NULL);
}

static void keep_pair(tpi_log_report *report) {
    tpi_profile *profile = &report->profile;
    order_rows(report);
    size_t count = paired_rows(report);
    tpi_flat flat = {TPI_NEW(&profile->pool, tpi_timer, count), 0};
    for (size_t i = 0; flat.rows && i < report->row_count; i++)
        if (report->rows[i].in_exclusive && report->rows[i].in_inclusive)
            flat.rows[flat.count++] = report->rows[i].timer;
    report->left_out += report->row_count - count;
    if (count && report->region) {
        TPI_APPEND(&profile->pool, profile->regions, profile->region_count,
                   (tpi_region){report->region, flat});
    } else if (count && !report->whole) {
        profile->flat = flat;
        report->whole = true;
    } else {
        report->lost_table = report->stopped = true;
    }
    report->region = NULL;
    forget_rows(report);
}

static void close_table(tpi_log_report *report) {
    if (report->heading.table == TPI_LOG_INCLUSIVE)
        keep_pair(report);
    if (report->heading.table == TPI_LOG_MEMORY) {
        TPI_APPEND(&report->profile.pool, report->profile.arenas, report->profile.arena_count,
                   report->arena);
        report->several_ranks |= report->heading.spreads;
    }
    report->heading.table = TPI_LOG_NO_TABLE;
}

/* Ends whatever is open without its closing rule. */
static void break_off(tpi_log_report *report) {
    if (report->heading.table == TPI_LOG_INCLUSIVE && paired_rows(report) == report->row_count)
        close_table(report);
    report->lost_table |= report->heading.table != TPI_LOG_NO_TABLE || report->row_count;
    report->heading.table = TPI_LOG_NO_TABLE;
    forget_rows(report);
}

static void open_table(tpi_log_report *report, const char *line, const tpi_log_heading *heading) {
    if (heading->table != TPI_LOG_INCLUSIVE)
        break_off(report);
    if (heading->table == TPI_LOG_MEMORY) {
        const char *title = *report->title ? report->title : "Memory";
        report->arena = (tpi_arena_figures){.name = tpi_pool_string(&report->profile.pool, title)};
    }
    *report->title = '\0';
    report->heading = *heading;
    report->rule = 0;
    report->has_rows = false;
    tpi_format(report->prefix, sizeof report->prefix, "%.*s", (int)heading->prefix_bytes, line);
}

static size_t distance(size_t a, size_t b) {
    return a > b ? a - b : b - a;
}

/* A rule of another width is someone else's, such as the frame of an Open MPI message. */
static void add_table_line(tpi_log_report *report, char *line) {
    size_t rule = tpi_log_rule(line), width = report->heading.width;
    if (!rule && report->heading.table == TPI_LOG_MEMORY)
        add_memory_row(report, line);
    else if (!rule)
        add_timer_row(report, line);
    else if (report->has_rows && rule == report->rule)
        close_table(report);
    else if (!report->has_rows &&
             (!report->rule || distance(rule, width) < distance(report->rule, width)))
        report->rule = rule;
}

void tpi_log_begin(tpi_log_report *report, const char *line, const char *header,
                   tpi_spread seconds) {
    *report = (tpi_log_report){.several_ranks = seconds.min != seconds.max};
    tpi_profile_init(&report->profile);
    report->profile.meta.seconds = seconds;
    tpi_format(report->prefix, sizeof report->prefix, "%.*s", (int)(header - line), line);
}

void tpi_log_add_line(tpi_log_report *report, char *line) {
    tpi_log_heading heading;
    if (report->stopped)
        return;
    if (tpi_log_heading_of(line, &heading)) {
        open_table(report, line, &heading);
        return;
    }
    line = tpi_log_strip(line, report->prefix);
    if (strncmp(line, BEGIN_REGION, strlen(BEGIN_REGION)) == 0 && line[strlen(line) - 1] != '%' &&
        report->heading.table != TPI_LOG_MEMORY) {
        break_off(report);
        report->region = tpi_pool_string(&report->profile.pool, line + strlen(BEGIN_REGION));
    } else if (tpi_log_cut_ending(line, " Usage:")) {
        tpi_format(report->title, sizeof report->title, "%s", line);
    } else if (report->heading.table != TPI_LOG_NO_TABLE) {
        add_table_line(report, line);
    }
}

void tpi_log_end(tpi_log_report *report) {
    break_off(report);
    report->lost_table |= report->region || strstr(report->title, "Memory");
}

void tpi_log_release(tpi_log_report *report) {
    forget_rows(report);
    tpi_profile_release(&report->profile);
    *report = (tpi_log_report){0};
}
