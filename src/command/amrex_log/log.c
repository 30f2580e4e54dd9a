#include "command/amrex_log/log.h"

#include "base/error.h"
#include "base/text.h"
#include "command/amrex_log/lines.h"
#include "command/amrex_log/runs.h"
#include "command/amrex_log/tables.h"

#include <string.h>

enum { MAX_REPORT_MIB = 256 };

typedef struct scan {
    const char *name;
    tpi_lines lines;
    tpi_log_run run, kept_run;
    tpi_log_report open, kept; /* the one being read, and the best one before it */
    size_t broken_line;        /* the start of a report after `kept` that is not used, or 0 */
    bool broken_had_tables;
    bool has_header;     /* `open` does, though its figures may be damaged */
    size_t stray_line;   /* the first row that is under no heading, or 0 */
    size_t mangled_line; /* the first heading that is not as AMReX printed it, or 0 */
} scan;

static tp_status check_memory(const scan *s, const tpi_pool *pool) {
    if (pool->failed)
        return TPI_FAIL(TP_NO_MEMORY, "%s: out of memory", s->name);
    if (pool->mapped >> 20 > MAX_REPORT_MIB)
        return TPI_FAIL(TP_OVER_LIMIT, "%s:%zu: this report needs more than %d MiB", s->name,
                        s->open.line, MAX_REPORT_MIB);
    return TP_OK;
}

/* A later report counts, unless it has lost more than the one before. */
static bool is_better(const tpi_log_report *later, const tpi_log_report *kept) {
    return tpi_log_has_tables(later) &&
           (later->whole || !kept->line || (!kept->whole && later->profile.meta.seconds.measured));
}

static tp_status end_report(scan *s) {
    tpi_log_report *open = &s->open;
    if (!open->line)
        return TP_OK;
    tpi_log_end(open);
    tp_status status = check_memory(s, &open->profile.pool);
    const tpi_spread *seconds = &open->profile.meta.seconds;
    bool has_tables = tpi_log_has_tables(open), is_used = is_better(open, &s->kept);
    /* A job script may print a report's first line again. */
    bool echo = s->kept.line && !has_tables && !open->lost_table &&
                seconds->max == s->kept.profile.meta.seconds.max;
    if (is_used || (has_tables && seconds->measured))
        tpi_log_run_add(&s->run, &(tpi_log_run){.reports = 1}, open->line);
    if (is_used) {
        tpi_log_release(&s->kept);
        s->kept = *open;
        s->kept_run = s->run;
        s->broken_line = 0;
        *open = (tpi_log_report){0};
    } else if (!echo && (has_tables || s->has_header)) {
        s->broken_line = open->line;
        s->broken_had_tables = has_tables || open->lost_table;
    }
    tpi_log_release(open);
    return status;
}

/* `header` is NULL in an excerpt that has none. */
static tp_status begin_report(scan *s, const char *line, const char *header) {
    tpi_spread seconds = {0};
    bool readable = header && tpi_log_total(header, &seconds);
    /* The phrase alone may be a job script's grep, echoed. */
    if (header && !readable && !strstr(header, "[min...avg...max]:"))
        return TP_OK;
    tp_status status = end_report(s);
    tpi_log_begin(&s->open, line, header ? header : line, readable ? seconds : (tpi_spread){0});
    s->open.line = s->lines.number;
    s->has_header = header;
    return status;
}

static tp_status read_line(scan *s, char *line) {
    tp_status status = TP_OK;
    tpi_log_run said;
    if (tpi_log_run_line(line, &said)) {
        status = end_report(s);
        tpi_log_run_add(&s->run, &said, s->lines.number);
        if (s->run.number == s->kept_run.number)
            s->kept_run = s->run;
        return status;
    }
    const char *header = strstr(line, TPI_LOG_HEADER);
    if (!s->mangled_line && tpi_log_is_broken_heading(line))
        s->mangled_line = s->lines.number;
    if (header || (!s->open.line && tpi_log_starts_table(line)))
        status = begin_report(s, line, header);
    if (s->open.line && status == TP_OK) {
        tpi_log_add_line(&s->open, line);
        status = check_memory(s, &s->open.profile.pool);
    }
    if (!s->stray_line && !s->run.number && tpi_log_timer_row(line, &(tpi_log_times){0}))
        s->stray_line = s->lines.number;
    return status;
}

static tp_status read_reports(scan *s) {
    tp_status status = TP_OK;
    for (char *line = NULL; status == TP_OK && (line = tpi_lines_next(&s->lines));)
        status = read_line(s, line);
    return status == TP_OK ? end_report(s) : status;
}

static tp_status explain_absence(const scan *s) {
    if (s->mangled_line)
        return TPI_FAIL(TP_BAD_SYNTAX,
                        "%s:%zu: the table's lines are wrapped, cut off or marked up; copy them "
                        "whole and as plain text, from \"Name\" to \"Max %%\"",
                        s->name, s->mangled_line);
    if (s->stray_line)
        return TPI_FAIL(TP_BAD_SYNTAX,
                        "%s:%zu: this row has no heading above it, to tell exclusive time from "
                        "inclusive; copy the line \"Name NCalls ...\" too",
                        s->name, s->stray_line);
    if (s->broken_line && s->broken_had_tables)
        return TPI_FAIL(TP_BAD_SYNTAX,
                        "%s:%zu: the report is cut short, or damaged, before its first row",
                        s->name, s->broken_line);
    if (s->broken_line)
        return TPI_FAIL(TP_BAD_SYNTAX,
                        "%s:%zu: the report has no tables: it is cut short, or is a tree (set "
                        "tiny_profiler.profile_file to save a profile)",
                        s->name, s->broken_line);
    if (s->run.initialized || s->run.finalized)
        return TPI_FAIL(TP_BAD_VALUE, "%s: this AMReX log has no TinyProfiler report: %s", s->name,
                        s->run.finalized ? "the profiler was off, or wrote to a file of its own"
                                         : "it is cut short, or the run did not finish");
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

static void describe_run(tpi_profile *profile, const tpi_log_run *run, bool several_ranks) {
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
        if (!peak->measured)
            continue;
        *peak = tpi_spread_of(0, -1);
        for (const tpi_named_usage *row = arena->flat; row < arena->flat + arena->flat_count; row++)
            if (&row->usage != reserver && row->usage.peak_bytes.max > peak->max)
                *peak = row->usage.peak_bytes;
    }
}

static size_t rows_with(const tpi_flat *flat, int metric) {
    size_t count = 0;
    for (size_t i = 0; i < flat->count; i++)
        count += flat->rows[i].metrics[metric].measured;
    return count;
}

static void describe_excerpt(tpi_log_report *report, tpi_text *note) {
    tpi_profile *profile = &report->profile;
    tpi_put(note, "Partial: only a part of the report is here, and what it lacks is left out.");
    if (!profile->flat.count && profile->region_count) {
        tpi_printf(note, " Its timers are those of the region %.100s.", profile->regions->name);
        profile->flat = profile->regions->flat;
        memmove(profile->regions, profile->regions + 1,
                --profile->region_count * sizeof(tpi_region));
    }
    size_t own = rows_with(&profile->flat, TPI_EXCLUSIVE);
    size_t all = rows_with(&profile->flat, TPI_INCLUSIVE), count = profile->flat.count;
    if (!count)
        tpi_put(note, " It has no timers.");
    else if (!own || !all)
        tpi_printf(note, " It has no %s times.", own ? "inclusive" : "exclusive");
    else if (own < count || all < count)
        tpi_printf(note, " Of its %zu timers, %zu %s an exclusive time and %zu an inclusive one.",
                   count, own, own == 1 ? "has" : "have", all);
    if (profile->meta.implied_seconds > 0)
        tpi_printf(note, " It has no total time; by its per cents, that was about %.3g s.",
                   profile->meta.implied_seconds);
    else if (!profile->meta.seconds.measured)
        tpi_put(note, " It has no total time.");
    tpi_profile_imply_seconds(profile);
}

static void describe_choice(const scan *s, tpi_text *note) {
    const tpi_log_run *last = &s->run, *used = &s->kept_run;
    const char *gap = note->length ? " " : "";
    if (last->number > 1)
        tpi_printf(note, "%sThe log holds %zu runs; this is the report of run %zu, at line %zu.",
                   gap, last->number, used->number, s->kept.line);
    /* Without AMReX's first line, they may be several runs as well as flushes. */
    else if (used->reports > 1 && !used->initialized)
        tpi_printf(note, "%sThe log holds %zu reports; this is the one at line %zu.", gap,
                   used->reports, s->kept.line);
    if (last->number > used->number)
        tpi_printf(note, " The last run, from line %zu, %s.", last->line,
                   last->reports     ? "has a report that is cut short"
                   : last->finalized ? "ended without a report"
                                     : "has no report: it died, or has not ended yet");
}

static void note_losses(scan *s) {
    tpi_log_report *report = &s->kept;
    tpi_meta *meta = &report->profile.meta;
    const tpi_log_run *run = &s->kept_run;
    char words[1024];
    tpi_text note = tpi_text_in(words, sizeof words);
    if (s->broken_line)
        tpi_warn("%s:%zu: the last report is cut short; using the one at line %zu", s->name,
                 s->broken_line, report->line);
    if (report->lost_table)
        tpi_warn("%s:%zu: the report is cut short or damaged; a table is left out", s->name,
                 report->line);
    meta->partial = report->has_gaps || !report->whole;
    if (meta->partial)
        describe_excerpt(report, &note);
    describe_choice(s, &note);
    const char *kept = tpi_pool_string(&report->profile.pool, words);
    meta->note = kept ? kept : "";
    /* Another run's cut takes nothing from this one. */
    bool cut =
        meta->partial || report->lost_table || (s->broken_line && s->run.number == run->number);
    bool unfinished = run->initialized && !run->finalized && !report->is_final;
    meta->complete = !cut && !unfinished;
    meta->ended_by = cut ? "a cut in the log" : unfinished ? "flush" : "finalize";
}

tp_status tpi_log_read(FILE *file, const char *name, tpi_profile *out) {
    static char buffer[TPI_LINE_BYTES + 1];
    scan s = {.name = name, .lines = {.file = file, .buffer = buffer}};
    tpi_profile_init(out);
    tp_status status = read_reports(&s);
    if (status == TP_OK && !s.kept.line)
        status = explain_absence(&s);
    if (status == TP_OK) {
        note_losses(&s);
        describe_run(&s.kept.profile, &s.kept_run, s.kept.several_ranks);
        fill_timers(&s.kept.profile);
        set_reservations_apart(&s.kept.profile);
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
