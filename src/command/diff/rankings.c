/* The tables of a diff's text. */
#include "base/sort.h"
#include "command/diff/sheet.h"
#include "core/text/width.h"

#include <math.h>
#include <string.h>

enum { PATH_BYTES = 44, LARGE_FACTOR = 11 };

tpi_cell tpi_change_cell(double before, double after, tpi_cell (*cell)(double)) {
    tpi_cell change = {""};
    if (before != after)
        tpi_format(change.text, sizeof change.text, "%c%s", after > before ? '+' : '-',
                   cell(fabs(after - before)).text);
    return change;
}

tpi_cell tpi_growth_cell(double before, double after) {
    tpi_cell growth = {""};
    double factor = tpi_figure(before) > 0 ? after / before : -1;
    if (factor >= LARGE_FACTOR)
        tpi_format(growth.text, sizeof growth.text, "x%.3g", factor);
    else if (fabs(factor - 1) < 0.0005)
        tpi_format(growth.text, sizeof growth.text, "0.0%%");
    else if (factor >= 0)
        tpi_format(growth.text, sizeof growth.text, "%+.1f%%", (factor - 1) * 100);
    return growth;
}

static tpi_cell calls_cell(double calls) {
    return tpi_count_cell((uint64_t)calls);
}

/* Four cells: before, after, the change and the growth. */
static void fill_change(tpi_cell *cells, double before, double after, tpi_cell (*cell)(double)) {
    cells[0] = cell(before);
    cells[1] = cell(after);
    cells[2] = tpi_change_cell(before, after, cell);
    cells[3] = tpi_growth_cell(before, after);
}

/* Three cells: before, after and the growth. */
static void fill_rates(tpi_cell *cells, double before, double after) {
    cells[0] = tpi_time_cell(before);
    cells[1] = tpi_time_cell(after);
    cells[2] = tpi_growth_cell(before, after);
}

/* A long path keeps its end, which says the most. */
static void put_path(tpi_text *out, const tpi_comparison *c, size_t timer) {
    const char *names[TPI_MAX_DEPTH];
    size_t count = tpi_comparison_path(c, timer, names), first = count, bytes = 0;
    while (first && ((bytes += strlen(names[first - 1]) + 1) <= PATH_BYTES || first == count))
        first--;
    for (size_t i = first; i < count; i++)
        tpi_printf(out, "%s%s", i > first ? "/" : first ? ".../" : "", names[i]);
}

static void add_row(tpi_table *table, tpi_row *row, tpi_text *name) {
    row->name = tpi_text_string(name);
    table->pool.failed |= name->failed;
    tpi_table_add(table, row);
    tpi_text_cut(name, 0);
}

static void finish(const tpi_sheet *sheet, tpi_table *table, size_t rows, size_t top) {
    sheet->out->failed |= !tpi_table_finish(table, sheet->colour, sheet->out);
    if (top && rows > top)
        tpi_printf(sheet->out, "... and %zu more (--top 0 shows all)\n", rows - top);
}

/* Each fills a row, and gives its weight in the ranking; 0 leaves it out. */
typedef double (*row_filler)(const tpi_comparison *, const tpi_timer_change *, tpi_cell *cells);

static bool in_both(const tpi_timer_change *timer) {
    return timer->sides[TPI_BEFORE].present && timer->sides[TPI_AFTER].present;
}

static double time_row(const tpi_comparison *c, const tpi_timer_change *timer, tpi_cell *cells) {
    const tpi_timing *before = &timer->sides[TPI_BEFORE], *after = &timer->sides[TPI_AFTER];
    (void)c;
    fill_change(cells, before->exclusive, after->exclusive, tpi_time_cell);
    cells[4] = tpi_change_cell(before->inclusive, after->inclusive, tpi_time_cell);
    cells[5] = tpi_growth_cell(before->inclusive, after->inclusive);
    double own = fabs(after->exclusive - before->exclusive);
    /* A parent whose own time is unchanged comes after every timer whose time did change. */
    return !in_both(timer) ? 0 : own > 0 ? own : fabs(after->inclusive - before->inclusive) * 1e-60;
}

/* Ranked by the seconds that the change per step explains, or failing that, per call. */
static double rate_row(const tpi_comparison *c, const tpi_timer_change *timer, tpi_cell *cells) {
    const tpi_timing *before = &timer->sides[TPI_BEFORE], *after = &timer->sides[TPI_AFTER];
    double old_steps = (double)c->options.runs[TPI_BEFORE]->meta.steps;
    double new_steps = (double)c->options.runs[TPI_AFTER]->meta.steps, weight = 0;
    if (before->calls && after->calls) {
        fill_rates(cells, before->per_call, after->per_call);
        weight = fabs(after->per_call - before->per_call) * (double)after->calls;
    }
    if (old_steps > 0 && new_steps > 0) {
        fill_rates(cells + 3, before->inclusive / old_steps, after->inclusive / new_steps);
        weight = fabs(after->inclusive - before->inclusive * new_steps / old_steps);
    }
    return in_both(timer) && (weight > 0 || before->inclusive != after->inclusive) ? weight + 1e-60
                                                                                   : 0;
}

static double calls_row(const tpi_comparison *c, const tpi_timer_change *timer, tpi_cell *cells) {
    double before = (double)timer->sides[TPI_BEFORE].calls;
    double after = (double)timer->sides[TPI_AFTER].calls;
    (void)c;
    fill_change(cells, before, after, calls_cell);
    return in_both(timer) ? fabs(after - before) : 0;
}

static double lone_row(const tpi_timer_change *timer, int side, tpi_cell *cells) {
    const tpi_timing *timing = &timer->sides[side];
    cells[0] = tpi_count_cell(timing->calls);
    cells[1] = tpi_time_cell(timing->inclusive);
    cells[2] = tpi_time_cell(timing->exclusive);
    return timer->sides[!side].present ? 0 : timing->inclusive + 1e-60;
}

static double appeared_row(const tpi_comparison *c, const tpi_timer_change *timer,
                           tpi_cell *cells) {
    (void)c;
    return lone_row(timer, TPI_AFTER, cells);
}

static double went_row(const tpi_comparison *c, const tpi_timer_change *timer, tpi_cell *cells) {
    (void)c;
    return lone_row(timer, TPI_BEFORE, cells);
}

static double failure_row(const tpi_comparison *c, const tpi_timer_change *timer, tpi_cell *cells) {
    (void)c;
    fill_change(cells, timer->expected, timer->sides[TPI_AFTER].inclusive, tpi_time_cell);
    return timer->fails ? timer->sides[TPI_AFTER].inclusive - timer->expected : 0;
}

typedef struct ranked {
    size_t timer;
    double weight;
} ranked;

static int by_weight(const void *first, const void *second, const void *context) {
    const ranked *a = first, *b = second;
    (void)context;
    return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight)
                                  : (a->timer > b->timer) - (a->timer < b->timer);
}

/* Adds to `table` and writes it. Gives whether it had anything to add. */
static bool write_timers(const tpi_sheet *sheet, tpi_table *table, row_filler fill) {
    const tpi_comparison *c = sheet->comparison;
    ranked *order = TPI_NEW(&table->pool, ranked, c->timer_count);
    size_t count = 0;
    for (size_t i = 0; order && i < c->timer_count; i++) {
        tpi_cell unused[TPI_TABLE_COLUMNS];
        order[count] = (ranked){i, fill(c, &c->timers[i], unused)};
        count += order[count].weight > 0;
    }
    tpi_sort(order, count, sizeof *order, by_weight, NULL);
    tpi_text name = {0};
    bool marked = false;
    for (size_t i = 0; i < count && (!sheet->top || i < sheet->top); i++) {
        const tpi_timer_change *timer = &c->timers[order[i].timer];
        tpi_row row = {.note = timer->maybe_in_other ? " *" : NULL};
        marked |= timer->maybe_in_other;
        fill(c, timer, row.cells);
        put_path(&name, c, order[i].timer);
        add_row(table, &row, &name);
    }
    tpi_text_release(&name);
    finish(sheet, table, count, sheet->top);
    if (marked)
        tpi_put(sheet->out, "* The log that lacks it may have folded it into \"Other\".\n");
    return count > 0;
}

static void write_memory(const tpi_sheet *sheet) {
    const tpi_comparison *c = sheet->comparison;
    tpi_table table = {"Peak memory", .headings = {"before", "after", "change", "%"}};
    tpi_text name = {0};
    size_t count = 0;
    for (size_t i = 0; i < c->memory_count; i++) {
        const tpi_memory_change *peak = &c->memory[i];
        if (peak->peak_bytes[TPI_BEFORE] == peak->peak_bytes[TPI_AFTER] ||
            (++count > sheet->top && sheet->top))
            continue;
        tpi_row row = {0};
        fill_change(row.cells, peak->peak_bytes[TPI_BEFORE], peak->peak_bytes[TPI_AFTER],
                    tpi_bytes_cell);
        for (int side = 0; side < TPI_SIDES; side++)
            if (!peak->present[side])
                row.cells[side] = row.cells[3] = (tpi_cell){""};
        tpi_printf(&name, "%s%s", peak->arena ? peak->arena : "resident in the process",
                   peak->name ? ": " : "");
        if (peak->timer != TPI_NONE)
            put_path(&name, c, peak->timer);
        else if (peak->name)
            tpi_put(&name, peak->name);
        add_row(&table, &row, &name);
    }
    tpi_text_release(&name);
    finish(sheet, &table, count, sheet->top);
}

void tpi_write_rankings(const tpi_sheet *sheet) {
    static const struct {
        tpi_table table;
        row_filler fill;
    } rankings[] = {
        {{"Exclusive time", .headings = {"before", "after", "change", "%", "inclusive", "%"}},
         time_row},
        {{"Time per call, per step",
          .headings = {"call before", "after", "%", "step before", "after", "%"}},
         rate_row},
        {{"Calls", .headings = {"before", "after", "change", "%"}}, calls_row},
        {{"Appeared", .headings = {"calls", "inclusive", "exclusive"}}, appeared_row},
        {{"Went", .headings = {"calls", "inclusive", "exclusive"}}, went_row},
    };
    bool changed = false;
    for (size_t i = 0; i < TPI_COUNT(rankings); i++) {
        tpi_table table = rankings[i].table;
        changed |= write_timers(sheet, &table, rankings[i].fill);
    }
    if (!changed)
        tpi_put(sheet->out, "\nNo timer changed.\n");
    write_memory(sheet);
}

void tpi_write_failures(const tpi_sheet *sheet) {
    const tpi_comparison *c = sheet->comparison;
    tpi_table table = {
        "Over the limit (inclusive)",
        .headings = {c->allows_for_steps ? "expected" : "before", "after", "change", "%"}};
    tpi_row row = {.name = c->total.name};
    if (failure_row(c, &c->total, row.cells) > 0)
        tpi_table_add(&table, &row);
    write_timers(sheet, &table, failure_row);
}
