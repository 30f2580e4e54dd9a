#include "command/amrex_log/log.h"

#include "base/error.h"
#include "base/text.h"
#include "command/amrex_log/lines.h"
#include "command/amrex_log/tables.h"

#include <string.h>

enum { MAX_REPORT_MIB = 256 };

/* What AMReX prints when it starts and ends. */
typedef struct run_facts {
    uint64_t ranks, threads; /* 0 if the log does not say */
    bool initialized, finalized;
    char version[64];
} run_facts;

typedef struct scan {
    const char *name;
    tpi_lines lines;
    run_facts run;
    tpi_log_report open, kept; /* the one being read, and the last whole one before it */
    run_facts open_run, kept_run;
    size_t broken_line; /* the header of a report after `kept` that is not whole, or 0 */
    bool broken_had_tables;
} scan;

static tp_status check_memory(const scan *s, const tpi_pool *pool) {
    if (pool->failed)
        return TPI_FAIL(TP_NO_MEMORY, "%s: out of memory", s->name);
    if (pool->mapped >> 20 > MAX_REPORT_MIB)
        return TPI_FAIL(TP_OVER_LIMIT, "%s:%zu: this report needs more than %d MiB", s->name,
                        s->open.line, MAX_REPORT_MIB);
    return TP_OK;
}

static tp_status end_report(scan *s) {
    if (!s->open.line)
        return TP_OK;
    tpi_log_end(&s->open);
    tp_status status = check_memory(s, &s->open.profile.pool);
    s->broken_had_tables = s->open.lost_table || s->open.left_out;
    /* A job script may print a report's first line again. */
    bool echo = s->kept.whole && !s->broken_had_tables &&
                s->open.profile.meta.seconds.max == s->kept.profile.meta.seconds.max;
    s->broken_line = s->open.whole || echo ? 0 : s->open.line;
    if (s->open.whole) {
        tpi_log_release(&s->kept);
        s->kept = s->open;
        s->kept_run = s->open_run;
        s->open = (tpi_log_report){0};
    }
    tpi_log_release(&s->open);
    return status;
}

static tp_status begin_report(scan *s, const char *line, const char *header) {
    tpi_spread seconds = {0};
    bool readable = tpi_log_total(header, &seconds);
    /* The phrase alone may be a job script's grep, echoed. */
    if (!readable && !strstr(header, "[min...avg...max]:"))
        return TP_OK;
    tp_status status = end_report(s);
    tpi_log_begin(&s->open, line, header, seconds);
    s->open.line = s->lines.number;
    s->open.lost_table = s->open.stopped = !readable;
    s->open_run = s->run;
    return status;
}

/* Reads "MPI initialized with 4 MPI processes", "AMReX (24.07) finalized" and their like. */
static void note_run(scan *s, const char *line) {
    uint64_t ranks = tpi_log_count_between(line, "MPI initialized with ", " MPI process");
    uint64_t threads = tpi_log_count_between(line, "OMP initialized with ", " OMP thread");
    if (ranks)
        s->run = (run_facts){.ranks = ranks};
    if (threads)
        s->run.threads = threads;
    const char *version = strstr(line, "AMReX ("), *end = version ? strchr(version, ')') : NULL;
    if (!end)
        return;
    version += strlen("AMReX (");
    bool ends = strcmp(end, ") finalized") == 0;
    run_facts *run = ends ? &s->open_run : &s->run;
    if (run->finalized || (!ends && strcmp(end, ") initialized") != 0))
        return;
    tpi_format(run->version, sizeof run->version, "%.*s", (int)(end - version), version);
    run->initialized = true;
    run->finalized = ends;
    if (ends)
        s->run = (run_facts){0};
}

static tp_status read_reports(scan *s) {
    tp_status status = TP_OK;
    for (char *line = NULL; status == TP_OK && (line = tpi_lines_next(&s->lines));) {
        const char *header = strstr(line, TPI_LOG_HEADER);
        if (header)
            status = begin_report(s, line, header);
        if (strstr(line, "alized"))
            note_run(s, line);
        if (s->open.line && status == TP_OK) {
            tpi_log_add_line(&s->open, line);
            status = check_memory(s, &s->open.profile.pool);
        }
    }
    return status == TP_OK ? end_report(s) : status;
}

static tp_status explain_absence(const scan *s) {
    if (s->broken_line && s->broken_had_tables)
        return TPI_FAIL(TP_BAD_SYNTAX,
                        "%s:%zu: the report is cut short, or damaged, before its timer tables end",
                        s->name, s->broken_line);
    if (s->broken_line)
        return TPI_FAIL(TP_BAD_SYNTAX,
                        "%s:%zu: the report has no tables: it is cut short, or is a tree (set "
                        "tiny_profiler.profile_file to save a profile)",
                        s->name, s->broken_line);
    if (s->run.initialized || s->open_run.finalized)
        return TPI_FAIL(TP_BAD_VALUE, "%s: this AMReX log has no TinyProfiler report: %s", s->name,
                        s->run.initialized ? "it is cut short, or the run did not finish"
                                           : "the profiler was off, or wrote to a file of its own");
    return TP_NOT_FOUND;
}

/* Each rank reserves each of AMReX's arenas with one allocation, under a timer of its own. */
static uint64_t ranks_from_arenas(const tpi_profile *profile) {
    for (size_t a = 0; a < profile->arena_count; a++) {
        const tpi_usage *row = tpi_reserver_of(&profile->arenas[a]);
        if (row)
            return row->allocs > 1 && row->allocs <= INT32_MAX ? row->allocs : 0;
    }
    return 0;
}

static void total_calls(tpi_flat *flat, uint64_t ranks) {
    for (size_t i = 0; i < flat->count; i++) {
        tpi_timer *row = &flat->rows[i];
        row->max_calls = TPI_MIN(row->calls, INT64_MAX / ranks);
        row->calls = row->max_calls * ranks;
        row->threads = row->ranks = ranks;
        row->parent = TPI_NONE;
    }
}

static void add_label(tpi_profile *profile, const char *key, const char *value) {
    TPI_APPEND(&profile->pool, profile->labels, profile->label_count,
               (tpi_label){key, tpi_pool_string(&profile->pool, value)});
}

static void describe_run(tpi_profile *profile, const run_facts *run, bool several_ranks) {
    char number[24];
    uint64_t ranks = run->ranks ? run->ranks : several_ranks ? ranks_from_arenas(profile) : 1;
    if (*run->version)
        add_label(profile, TPI_LOG_VERSION_LABEL, run->version);
    if (run->threads)
        add_label(profile, TPI_LOG_THREADS_LABEL,
                  tpi_format(number, sizeof number, "%llu", (unsigned long long)run->threads));
    if (!ranks)
        add_label(profile, TPI_LOG_RANKS_LABEL, "several; the log does not say how many");
    tpi_meta *meta = &profile->meta;
    meta->ranks = meta->job_ranks = meta->threads = ranks ? ranks : 1;
    meta->from_log = true;
    meta->lacks |= TPI_BIT(tpi_meta, steps);
    meta->print_threshold = 0; /* the small rows are folded already */
}

static void fill_timers(tpi_profile *profile) {
    uint64_t ranks = profile->meta.ranks;
    total_calls(&profile->flat, ranks);
    for (size_t i = 0; i < profile->region_count; i++)
        total_calls(&profile->regions[i].flat, ranks);
    profile->timers = TPI_NEW(&profile->pool, tpi_timer, profile->flat.count);
    for (size_t i = 0; profile->timers && i < profile->flat.count; i++)
        profile->timers[profile->timer_count++] = profile->flat.rows[i];
}

/* An arena's peak is that of its largest row, which would else be the reservation. */
static void set_reservations_apart(tpi_profile *profile) {
    for (size_t a = 0; a < profile->arena_count; a++) {
        tpi_arena_figures *arena = &profile->arenas[a];
        const tpi_usage *reserver = tpi_reserver_of(arena);
        if (!reserver)
            continue;
        arena->reserved_bytes = (uint64_t)TPI_MIN(reserver->peak_bytes.max, 0x1p63);
        tpi_spread *peak = &arena->usage.peak_bytes;
        *peak = tpi_spread_of(0, -1);
        for (const tpi_named_usage *row = arena->flat; row < arena->flat + arena->flat_count; row++)
            if (&row->usage != reserver && row->usage.peak_bytes.max > peak->max)
                *peak = row->usage.peak_bytes;
    }
}

static void note_losses(const scan *s, tpi_meta *meta) {
    const tpi_log_report *report = &s->kept;
    bool unfinished = s->kept_run.initialized && !s->kept_run.finalized;
    if (s->broken_line)
        tpi_warn("%s:%zu: the last report is cut short; using the one at line %zu", s->name,
                 s->broken_line, report->line);
    if (report->lost_table)
        tpi_warn("%s:%zu: the report is cut short or damaged; a later table is left out", s->name,
                 report->line);
    if (report->left_out)
        tpi_warn("%s:%zu: left out %zu damaged %s of the report", s->name, report->line,
                 report->left_out, report->left_out == 1 ? "row" : "rows");
    bool cut = s->broken_line || report->lost_table;
    meta->complete = !cut && !report->left_out && !unfinished;
    meta->ended_by = cut                ? "a cut in the log"
                     : report->left_out ? "damage to the log"
                     : unfinished       ? "flush"
                                        : "finalize";
}

tp_status tpi_log_read(FILE *file, const char *name, tpi_profile *out) {
    static char buffer[TPI_LINE_BYTES + 1];
    scan s = {.name = name, .lines = {.file = file, .buffer = buffer}};
    tpi_profile_init(out);
    tp_status status = read_reports(&s);
    if (status == TP_OK && !s.kept.whole)
        status = explain_absence(&s);
    if (status == TP_OK) {
        describe_run(&s.kept.profile, &s.kept_run, s.kept.several_ranks);
        fill_timers(&s.kept.profile);
        set_reservations_apart(&s.kept.profile);
        note_losses(&s, &s.kept.profile.meta);
        if (s.kept.profile.pool.failed)
            status = check_memory(&s, &s.kept.profile.pool);
    }
    if (status == TP_OK) {
        *out = s.kept.profile;
        tpi_profile_init(&s.kept.profile);
    }
    tpi_log_release(&s.open);
    tpi_log_release(&s.kept);
    return status;
}
