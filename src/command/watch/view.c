#include "command/watch/view.h"

#include "base/escape.h"
#include "core/text/table.h"
#include "core/text/width.h"

#include <string.h>

/* So that the view fits a terminal of 80 by 24. */
enum { NAME_COLUMNS = 38, FINDINGS_SHOWN = 3, ARENAS_SHOWN = 2 };

static tpi_cell time_of(double seconds) {
    return tpi_trimmed(tpi_time_cell(seconds));
}

static tpi_cell bytes_of(double bytes) {
    return tpi_trimmed(tpi_bytes_cell(bytes));
}

/* As a person would say it. */
static tpi_cell duration_of(double seconds) {
    tpi_cell cell;
    unsigned whole = (unsigned)TPI_MIN(tpi_figure(seconds) + 0.5, 4e9);
    if (whole < 120)
        tpi_format(cell.text, sizeof cell.text, "%u s", whole);
    else if (whole < 3600)
        tpi_format(cell.text, sizeof cell.text, "%u min %u s", whole / 60, whole % 60);
    else if (whole < 48 * 3600)
        tpi_format(cell.text, sizeof cell.text, "%u h %u min", whole / 3600, whole / 60 % 60);
    else
        tpi_format(cell.text, sizeof cell.text, "%u days", whole / (24 * 3600));
    return cell;
}

void tpi_put_wait_for_first(tpi_text *out, const char *name) {
    tpi_put_printable(out, name);
    tpi_put(out, ": waiting for a first checkpoint. A job saves them with settings like\n"
                 "  tiny_profiler.profile_file=");
    tpi_put_printable(out, name);
    tpi_put(out, " tiny_profiler.checkpoint_seconds=60\n");
}

void tpi_put_wait_for_next(tpi_text *out, const char *name, double age, double longest) {
    tpi_put_printable(out, name);
    tpi_printf(out, ": an earlier run saved this %s ago. tinyprof report prints it.\n",
               duration_of(age).text);
    if (longest < 0)
        tpi_put(out, "Waiting for the next run's first checkpoint.\n");
    else
        tpi_printf(out, "Waiting up to %s for a newer run; --wait has no limit.\n",
                   duration_of(longest).text);
}

static void put_death(tpi_text *out, const tpi_meta *meta) {
    tpi_put(out, "ended by ");
    tpi_put_name(out, meta->ended_by, NAME_COLUMNS);
    if (meta->ended_ranks > 1 && meta->ended_ranks < meta->ranks)
        tpi_printf(out, " on %llu ranks", (unsigned long long)meta->ended_ranks);
    else if (meta->ended_ranks == 1 && meta->ended_rank >= 0)
        tpi_printf(out, " on rank %d", meta->ended_rank);
    tpi_put(out, " after");
}

void tpi_put_job_state(tpi_text *out, const char *name, const tpi_profile *profile,
                       tpi_job_state state, double age) {
    static const char *const words[] = {[TPI_IS_RUNNING] = "running for",
                                        [TPI_IS_LATE] = "its checkpoint is overdue, after",
                                        [TPI_IS_ENDING] = "some ranks have ended, after",
                                        [TPI_HAS_FINISHED] = "finished after",
                                        [TPI_IS_GONE] = "silent, and taken for killed, after"};
    tpi_put_printable(out, name);
    tpi_put(out, ": ");
    if (state == TPI_WAS_KILLED)
        put_death(out, &profile->meta);
    else
        tpi_put(out, words[state]);
    tpi_printf(out, " %s. Saved %s ago.\n", duration_of(profile->meta.seconds.max).text,
               duration_of(age).text);
}

static void put_ranks(tpi_text *out, const tpi_meta *meta, bool is_sample) {
    unsigned long long ranks = meta->ranks, job_ranks = meta->job_ranks;
    double lag = meta->seconds.max - meta->seconds.min;
    if (job_ranks < 2)
        return;
    if (ranks >= job_ranks)
        tpi_printf(out, "%llu ranks.", ranks);
    else
        tpi_printf(out, is_sample ? "A sample of %llu of %llu ranks." : "Only %llu of %llu ranks.",
                   ranks, job_ranks);
    if (lag >= 0.5 && !meta->complete)
        tpi_printf(out, " The oldest figures are %s behind the newest.", duration_of(lag).text);
    tpi_put(out, "\n");
}

static void put_steps(tpi_text *out, const tpi_meta *meta, const tpi_interval *interval) {
    const char *unit = interval->counts_collectives ? "collective" : "step";
    if (interval->run.steps <= 0) {
        tpi_put(out, "No step has ended. Steps come from tp_step or tiny_profiler.step_timer.\n");
        return;
    }
    double recent = tpi_quotient(interval->lately.seconds, interval->lately.steps);
    tpi_printf(out, "%s %.0f. ", interval->counts_collectives ? "Collective" : "Step",
               interval->run.steps);
    if (recent > 0 && !meta->complete)
        tpi_printf(out, "Lately %s each (%.*f %s); ", time_of(recent).text,
                   recent > 360 || (recent > 0.1 && recent <= 1), (recent > 1 ? 3600 : 1) / recent,
                   recent > 1 ? "an hour" : "a second");
    else if (interval->lately.steps == 0 && interval->lately.seconds > 0)
        tpi_printf(out, "No %s in the last %s; ", unit, time_of(interval->lately.seconds).text);
    tpi_printf(out, "%s each over the run.\n",
               time_of(interval->run.seconds / interval->run.steps).text);
}

static void put_use(tpi_text *out, double bytes, double limit) {
    tpi_put(out, bytes_of(bytes).text);
    if (limit > 0)
        tpi_printf(out, " of %s (%.0f %%)", bytes_of(limit).text, 100 * tpi_quotient(bytes, limit));
}

/* A host with no limit comes after any that has one. */
static bool is_fuller(const tpi_host *a, const tpi_host *b) {
    double first = tpi_quotient((double)a->resident_bytes, (double)a->limit_bytes);
    double second = tpi_quotient((double)b->resident_bytes, (double)b->limit_bytes);
    return first != second ? first > second : a->resident_bytes > b->resident_bytes;
}

static void put_host(tpi_text *out, const tpi_profile *profile) {
    const tpi_host *fullest = NULL;
    for (size_t i = 0; i < profile->host_count; i++)
        if (!fullest || is_fuller(&profile->hosts[i], fullest))
            fullest = &profile->hosts[i];
    if (!fullest || !fullest->resident_bytes)
        return;
    tpi_put(out, "Memory: ");
    put_use(out, (double)fullest->resident_bytes, (double)fullest->limit_bytes);
    tpi_put(out, " on ");
    tpi_put_name(out, fullest->name, NAME_COLUMNS);
    tpi_put(out, profile->host_count > 1 ? ", the fullest host" : "");
    tpi_put(out, fullest->limit_bytes ? "." : ", with no known limit.");
    const tpi_spread *resident = &profile->meta.resident_bytes;
    if (profile->meta.ranks > 1 && resident->measured && resident->max_rank >= 0)
        tpi_printf(out, " Rank %d has most, %s.", resident->max_rank, bytes_of(resident->max).text);
    tpi_put(out, "\n");
}

static void put_device(tpi_text *out, const tpi_device_memory *device) {
    if (!device->total_bytes.measured || !device->free_bytes.measured)
        return;
    tpi_printf(out, "Device: %s free of %s.\n", bytes_of(device->free_bytes.min).text,
               bytes_of(device->total_bytes.min).text);
}

static double fullness_of(const tpi_arena_figures *arena) {
    return tpi_quotient(tpi_most(&arena->usage.live_bytes), (double)arena->limit);
}

static bool comes_before(const tpi_arena_figures *a, const tpi_arena_figures *b) {
    return fullness_of(a) != fullness_of(b) ? fullness_of(a) > fullness_of(b) : a < b;
}

/* Those nearest to a limit of their own. */
static void put_arenas(tpi_text *out, const tpi_profile *profile) {
    const tpi_arena_figures *last = NULL;
    for (int shown = 0; shown < ARENAS_SHOWN; shown++) {
        const tpi_arena_figures *next = NULL;
        for (size_t i = 0; i < profile->arena_count; i++) {
            const tpi_arena_figures *arena = &profile->arenas[i];
            if (fullness_of(arena) >= 0 && (!last || comes_before(last, arena)) &&
                (!next || comes_before(arena, next)))
                next = arena;
        }
        if (!(last = next))
            return;
        tpi_put(out, "Arena ");
        tpi_put_name(out, next->name, NAME_COLUMNS);
        tpi_put(out, ": ");
        put_use(out, tpi_most(&next->usage.live_bytes), (double)next->limit);
        tpi_put(out, profile->meta.ranks > 1 ? " on the fullest rank.\n" : ".\n");
    }
}

/* The verdict on a hang has several. */
static void put_lines(tpi_text *out, const char *text) {
    tpi_text line = {0};
    for (bool is_first = true; *text; is_first = false) {
        size_t length = strcspn(text, "\n");
        tpi_text_cut(&line, 0);
        tpi_put_bytes(&line, text, length);
        tpi_put(out, is_first ? "" : "   ");
        tpi_put_printable(out, tpi_text_string(&line));
        tpi_put(out, "\n");
        text += length + (text[length] == '\n');
    }
    out->failed |= line.failed;
    tpi_text_release(&line);
}

void tpi_put_unreadable(tpi_text *out, const char *consequence, const char *complaint) {
    const char *cause = strstr(complaint, ": ");
    tpi_printf(out, "%s: ", consequence);
    put_lines(out, cause ? cause + 2 : complaint);
}

static void put_findings(tpi_text *out, const tpi_profile *profile) {
    size_t shown = TPI_MIN(profile->finding_count, (size_t)FINDINGS_SHOWN);
    for (size_t i = 0; i < shown; i++) {
        tpi_printf(out, "%s%zu. ", i ? "" : "\n", i + 1);
        put_lines(out, profile->findings[i].text);
    }
    if (shown < profile->finding_count)
        tpi_printf(out, "tinyprof report has %zu more.\n", profile->finding_count - shown);
}

static void put_busiest(tpi_text *out, const char *what, const char *heading,
                        const tpi_busiest *top, const tpi_interval *interval) {
    char title[64];
    tpi_format(title, sizeof title, "%s of the %s%s", what,
               interval->is_whole_run ? "whole run" : "last ",
               interval->is_whole_run ? "" : time_of(interval->seconds).text);
    tpi_table table = {.title = title, .headings = {"calls", heading, "%"}};
    for (size_t i = 0; i < top->count; i++) {
        const tpi_busy_timer *timer = &top->rows[i];
        tpi_text name = {0};
        tpi_put_name(&name, timer->name ? timer->name : "(untimed)", NAME_COLUMNS);
        tpi_table_add(&table, &(tpi_row){.name = tpi_text_string(&name),
                                         .bar = timer->share,
                                         .cells = {tpi_cell_in(TPI_NUMBER, timer->calls),
                                                   tpi_marked(tpi_time_cell(timer->seconds),
                                                              timer->is_estimate),
                                                   tpi_cell_in(TPI_PER_CENT, timer->share)}});
        out->failed |= name.failed;
        tpi_text_release(&name);
    }
    out->failed |= !tpi_table_finish(&table, false, out);
}

void tpi_put_job_figures(tpi_text *out, const tpi_profile *profile, const tpi_interval *interval,
                         bool is_sample) {
    put_ranks(out, &profile->meta, is_sample);
    put_steps(out, &profile->meta, interval);
    put_host(out, profile);
    put_device(out, &profile->device_memory);
    put_arenas(out, profile);
    put_findings(out, profile);
    put_busiest(out, "Timers", "exclusive", &interval->timers, interval);
    put_busiest(out, "Functions", "CPU time", &interval->functions, interval);
}
