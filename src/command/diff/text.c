/* A diff's text: the verdict, the summary, the rankings, the settings and the gate. */
#include "base/escape.h"
#include "command/diff/diff.h"
#include "core/text/table.h"
#include "core/text/width.h"

#include <math.h>
#include <string.h>

enum { FILE_COLUMNS = 56, WRAP_INDENT = 4, CAUSE_INDENT = 23 };
enum { MOST_COLUMNS = 6, FINDINGS_SHOWN = 5 };
#define LARGE_FACTOR 11.0
/* What a column shows of a change: one of its sides, or one of these. */
enum { BY = TPI_SIDES, GROWTH };

typedef struct diff_page {
    const tpi_comparison *comparison;
    size_t top;
    bool colour;
    tpi_text *out;
} diff_page;

typedef struct change_table {
    const char *title;
    int ranking;
    struct {
        const char *heading;
        int change, part;
    } columns[MOST_COLUMNS];
} change_table;

#define FOUR_COLUMNS(first, change)                                                                \
    {first, change, TPI_BEFORE}, {"after", change, TPI_AFTER}, {"change", change, BY}, {           \
        "%", change, GROWTH                                                                        \
    }
#define THREE_COLUMNS(first, change)                                                               \
    {first, change, TPI_BEFORE}, {"after", change, TPI_AFTER}, {                                   \
        "%", change, GROWTH                                                                        \
    }
#define ONE_SIDE(side)                                                                             \
    {"calls", TPI_CHANGE_CALLS, side}, {"inclusive", TPI_INCLUSIVE, side}, {                       \
        "exclusive", TPI_EXCLUSIVE, side                                                           \
    }

#define BOLD "1"
#define RED "31"
#define GREEN "32"
#define YELLOW "33"

#define IN_BOUNDS "in bounds"

/* "+1.20 s " or "-3 B  "; empty if there is no change. */
static tpi_cell change_cell(const tpi_change *change, tpi_unit unit) {
    tpi_cell cell = {""};
    if (change->by != 0)
        tpi_format(cell.text, sizeof cell.text, "%c%s", change->by > 0 ? '+' : '-',
                   tpi_cell_in(unit, fabs(change->by)).text);
    return tpi_marked(cell, tpi_change_bound(change) > 0);
}

/* "+12.5%", or "x41" for a large factor; empty if there is none. */
static tpi_cell growth_cell(const tpi_change *change) {
    tpi_cell cell = {""};
    if (tpi_is_within_bounds(change))
        return (tpi_cell){IN_BOUNDS};
    if (change->factor >= LARGE_FACTOR)
        tpi_format(cell.text, sizeof cell.text,
                   change->factor < 999 || change->factor >= 1e6 ? "x%.3g" : "x%.0f",
                   change->factor);
    else if (fabs(change->factor - 1) < 0.0005)
        tpi_format(cell.text, sizeof cell.text, "0.0%%");
    else if (change->factor >= 0)
        tpi_format(cell.text, sizeof cell.text, "%+.1f%%", (change->factor - 1) * 100);
    return cell;
}

static tpi_cell cell_of(const tpi_change *change, int part, tpi_unit unit) {
    return part == GROWTH ? growth_cell(change)
           : part == BY
               ? change_cell(change, unit)
               : tpi_marked(tpi_cell_in(unit, change->sides[part]), change->errors[part] > 0);
}

static tpi_row row_of(const change_table *layout, const tpi_timer_change *timer) {
    tpi_row row = {.name = timer->name, .note = timer->maybe_in_other ? " *" : NULL};
    for (size_t i = 0; i < MOST_COLUMNS && layout->columns[i].heading; i++) {
        int which = layout->columns[i].change;
        const tpi_change *change = &timer->of[which];
        tpi_unit unit = which < TPI_METRIC_COUNT    ? tpi_metrics[which].unit
                        : which == TPI_CHANGE_CALLS ? TPI_NUMBER
                                                    : TPI_SECONDS;
        if (layout->ranking != TPI_RANK_BY_RATE ||
            fmin(change->sides[TPI_BEFORE], change->sides[TPI_AFTER]) >= 0)
            row.cells[i] = cell_of(change, layout->columns[i].part, unit);
    }
    return row;
}

static void add_row(tpi_table *table, tpi_row row, tpi_text *name) {
    row.name = tpi_text_string(name);
    table->pool.failed |= name->failed;
    tpi_table_add(table, &row);
    tpi_text_cut(name, 0);
}

static void finish(const diff_page *page, tpi_table *table, size_t rows, tpi_text *name) {
    tpi_text_release(name);
    page->out->failed |= !tpi_table_finish(table, page->colour, page->out);
    if (page->top && rows > page->top)
        tpi_printf(page->out, "... and %zu more (--top 0 shows all)\n", rows - page->top);
}

/* Gives whether it had any timer. */
static bool write_timers(const diff_page *page, const change_table *layout) {
    const tpi_comparison *c = page->comparison;
    const tpi_ranking *order = &c->rankings[layout->ranking];
    tpi_ranking shown = {order->rows, page->top ? TPI_MIN(order->count, page->top) : order->count};
    tpi_table table = {.title = layout->title, .shortens = page->top > 0};
    tpi_text name = {0};
    bool marked = false;
    for (size_t i = 0; i < MOST_COLUMNS; i++)
        table.headings[i] = layout->columns[i].heading;
    if (layout->ranking == TPI_RANK_FAILURES && c->total.fails) {
        tpi_put(&name, c->total.name);
        add_row(&table, row_of(layout, &c->total), &name);
    }
    for (size_t i = 0; i < shown.count; i++) {
        size_t timer = order->rows[i];
        marked |= c->timers[timer].maybe_in_other;
        tpi_put_distinct_name(&name, c, timer, shown);
        add_row(&table, row_of(layout, &c->timers[timer]), &name);
    }
    finish(page, &table, order->count, &name);
    if (marked)
        tpi_put(page->out, "* The log that lacks it may have folded it into \"Other\".\n");
    return order->count > 0;
}

static void write_memory(const diff_page *page) {
    const tpi_comparison *c = page->comparison;
    tpi_table table = {"Peak memory", .headings = {"before", "after", "change", "%"}};
    tpi_text name = {0};
    size_t count = 0;
    for (size_t i = 0; i < c->memory_count; i++) {
        const tpi_memory_change *memory = &c->memory[i];
        if (memory->peak.by == 0 || (++count > page->top && page->top))
            continue;
        tpi_row row = {0};
        for (int part = TPI_BEFORE; part <= GROWTH; part++)
            row.cells[part] = cell_of(&memory->peak, part, TPI_BYTES);
        tpi_put_memory_name(&name, c, memory);
        add_row(&table, row, &name);
    }
    finish(page, &table, count, &name);
}

/* Samples never repeat, so a change that is within their bounds gets no row. */
static void write_functions(const diff_page *page, const char *title,
                            const tpi_function_changes *changes, tpi_unit unit) {
    tpi_table table = {title, .headings = {"before", "after", "change", "%"}};
    tpi_text name = {0};
    size_t count = 0;
    for (size_t i = 0; i < changes->count; i++) {
        const tpi_change *change = &changes->rows[i].change;
        if (change->by == 0 || tpi_is_within_bounds(change) || (++count > page->top && page->top))
            continue;
        tpi_row row = {0};
        for (int part = TPI_BEFORE; part <= GROWTH; part++)
            row.cells[part] = cell_of(change, part, unit);
        tpi_put_function(&name, &changes->rows[i]);
        add_row(&table, row, &name);
    }
    finish(page, &table, count, &name);
}

static void write_rankings(const diff_page *page) {
    static const change_table tables[] = {
        {"Exclusive time",
         TPI_EXCLUSIVE,
         {FOUR_COLUMNS("before", TPI_EXCLUSIVE),
          {"inclusive", TPI_INCLUSIVE, BY},
          {"%", TPI_INCLUSIVE, GROWTH}}},
        {"Time per call, per step",
         TPI_RANK_BY_RATE,
         {THREE_COLUMNS("call before", TPI_CHANGE_PER_CALL),
          THREE_COLUMNS("step before", TPI_CHANGE_PER_STEP)}},
        {"Calls", TPI_RANK_BY_CALLS, {FOUR_COLUMNS("before", TPI_CHANGE_CALLS)}},
        {"Appeared", TPI_RANK_APPEARED, {ONE_SIDE(TPI_AFTER)}},
        {"Went", TPI_RANK_WENT, {ONE_SIDE(TPI_BEFORE)}},
    };
    bool changed = false;
    for (size_t i = 0; i < TPI_COUNT(tables); i++)
        changed |= write_timers(page, &tables[i]);
    for (int m = TPI_FIRST_FURTHER; m < TPI_METRIC_COUNT; m++)
        changed |=
            write_timers(page, &(change_table){tpi_metrics[m].key, m, {FOUR_COLUMNS("before", m)}});
    if (!changed)
        tpi_put(page->out, tpi_has_excerpt(page->comparison)
                               ? "\nOf the times that both runs have, none changed.\n"
                               : "\nNo timer changed.\n");
    write_functions(page, "CPU time of sampled functions", &page->comparison->functions,
                    TPI_SECONDS);
    write_memory(page);
    write_functions(page, "Held at the peak, by caller", &page->comparison->callers, TPI_BYTES);
}

/* Writes `line`, which is printable, and empties it. `style` may be NULL. */
static void say_indented(const diff_page *page, const char *style, tpi_text *line, size_t indent) {
    bool styled = page->colour && style;
    if (styled)
        tpi_printf(page->out, "\033[%sm", style);
    if (tpi_text_width(tpi_text_string(line)) <= TPI_REPORT_COLUMNS)
        tpi_printf(page->out, "%s\n", tpi_text_string(line));
    else
        tpi_put_wrapped(page->out, tpi_text_string(line), indent);
    tpi_put(page->out, styled ? "\033[0m" : "");
    page->out->failed |= line->failed;
    tpi_text_cut(line, 0);
}

static void say(const diff_page *page, const char *style, tpi_text *line) {
    say_indented(page, style, line, WRAP_INDENT);
}

static void write_cause(const diff_page *page, const tpi_cause *cause, tpi_text *line) {
    const tpi_comparison *c = page->comparison;
    tpi_text name = {0};
    if (cause->kind == TPI_CAUSE_NAME || cause->kind == TPI_CAUSE_OUTSIDE)
        tpi_put(&name, cause->name);
    else
        tpi_put_timer_name(&name, c, cause->timer);
    tpi_printf(line, "%11s  %8s  ", change_cell(&cause->seconds, TPI_SECONDS).text,
               growth_cell(&cause->seconds).text);
    tpi_put_name(line, tpi_text_string(&name), TPI_REPORT_COLUMNS - CAUSE_INDENT - 1);
    line->failed |= name.failed;
    tpi_text_release(&name);
    if (cause->kind == TPI_CAUSE_NAME)
        tpi_printf(line, ", in %zu places", cause->timers);
    if (cause->kind == TPI_CAUSE_SUBTREE)
        tpi_printf(line, ", spread over %zu %s in it", cause->timers,
                   cause->timers == 1 ? "timer" : "timers");
    tpi_put(line, *cause->remark ? " (" : "");
    tpi_put_printable(line, cause->remark);
    tpi_put(line, *cause->remark ? ")" : "");
    say_indented(page, NULL, line, CAUSE_INDENT);
}

static void write_function(const diff_page *page, const tpi_function_change *row, tpi_text *line) {
    tpi_text name = {0};
    tpi_put_function(&name, row);
    tpi_printf(line, "%*s%s of CPU time in ", CAUSE_INDENT + 2, "",
               tpi_trimmed(change_cell(&row->change, TPI_SECONDS)).text);
    tpi_put_name(line, tpi_text_string(&name), TPI_REPORT_COLUMNS - CAUSE_INDENT - 3);
    line->failed |= name.failed;
    tpi_text_release(&name);
    say_indented(page, NULL, line, CAUSE_INDENT + 2);
}

/* Those that only the run `side` has. */
static void write_findings(const diff_page *page, int side, tpi_text *line) {
    const tpi_diff_verdict *verdict = &page->comparison->verdict;
    size_t count = 0;
    for (size_t i = 0; i < verdict->finding_count; i++) {
        const tpi_finding *const *sides = verdict->findings[i].sides;
        if (sides[!side] || (++count > FINDINGS_SHOWN && page->top))
            continue;
        tpi_put(line, side == TPI_AFTER ? "Finding came: " : "Finding went: ");
        tpi_put_printable(line, sides[side]->text);
        say(page, NULL, line);
    }
    if (count > FINDINGS_SHOWN && page->top)
        tpi_printf(page->out, "... and %zu more (--top 0 shows all)\n", count - FINDINGS_SHOWN);
}

static void write_verdict(const diff_page *page, tpi_text *line) {
    static const char *const styles[] = {BOLD, BOLD ";" RED, BOLD ";" GREEN, BOLD};
    const tpi_diff_verdict *verdict = &page->comparison->verdict;
    tpi_put(line, verdict->headline);
    say(page, styles[verdict->outcome], line);
    for (size_t i = 0; i < verdict->cause_count; i++) {
        write_cause(page, &verdict->causes[i], line);
        for (size_t j = 0; j < verdict->causes[i].functions.count; j++)
            write_function(page, &verdict->causes[i].functions.rows[j], line);
    }
    if (verdict->cause_count && verdict->rest_seconds != 0)
        tpi_printf(page->out, "%11s  %8s  all else\n",
                   change_cell(&(tpi_change){.by = verdict->rest_seconds}, TPI_SECONDS).text, "");
    tpi_put(line, verdict->caution);
    if (*verdict->caution)
        say(page, YELLOW, line);
    tpi_put_printable(line, verdict->memory);
    if (*verdict->memory)
        say(page, NULL, line);
    write_findings(page, TPI_AFTER, line);
    write_findings(page, TPI_BEFORE, line);
    tpi_put(page->out, "\n");
}

static void write_run(const diff_page *page, int side, tpi_text *line) {
    const tpi_comparison *c = page->comparison;
    uint64_t steps = c->options.runs[side]->meta.steps;
    double cpu = c->total.of[TPI_CPU].sides[side];
    tpi_put(line, side == TPI_BEFORE ? "Before  " : "After   ");
    tpi_put_name(line, c->options.names[side], FILE_COLUMNS);
    tpi_cell total = tpi_trimmed(cell_of(&c->total.of[TPI_INCLUSIVE], side, TPI_SECONDS));
    tpi_printf(line, ": %s", *total.text ? total.text : "total time not known");
    if (steps)
        tpi_printf(line, ", %llu %s, %s per step", (unsigned long long)steps,
                   steps == 1 ? "step" : "steps",
                   tpi_trimmed(cell_of(&c->total.of[TPI_CHANGE_PER_STEP], side, TPI_SECONDS)).text);
    if (cpu >= 0)
        tpi_printf(line, ", CPU time %s", tpi_trimmed(tpi_time_cell(cpu)).text);
    say(page, NULL, line);
}

static void write_summary(const diff_page *page, tpi_text *line) {
    const tpi_comparison *c = page->comparison;
    const tpi_change *seconds = &c->total.of[TPI_INCLUSIVE];
    tpi_cell per_step = growth_cell(&c->total.of[TPI_CHANGE_PER_STEP]);
    if (c->options.subtree) {
        tpi_put(line, c->options.by_name ? "Region  " : "Subtree ");
        tpi_put_printable(line, c->options.subtree);
        say(page, NULL, line);
    }
    write_run(page, TPI_BEFORE, line);
    write_run(page, TPI_AFTER, line);
    tpi_cell change = tpi_trimmed(change_cell(seconds, TPI_SECONDS));
    tpi_cell growth = growth_cell(seconds);
    tpi_printf(line, "Change  %s",
               *change.text            ? change.text
               : tpi_has_both(seconds) ? "none"
                                       : "not known");
    if (*change.text && *growth.text)
        tpi_printf(line, " (%s)", growth.text);
    if (*per_step.text &&
        c->options.runs[TPI_BEFORE]->meta.steps != c->options.runs[TPI_AFTER]->meta.steps)
        tpi_printf(line, ", %s per step", per_step.text);
    say(page,
        tpi_is_within_bounds(seconds) || !tpi_has_both(seconds) ? NULL
        : seconds->by > 0                                       ? RED
                                                                : GREEN,
        line);
}

static void write_notes(const diff_page *page, tpi_text *line) {
    const tpi_comparison *c = page->comparison;
    if (c->options.by_name)
        tpi_printf(page->out, "Timers are compared by name%s.\n",
                   c->knows_params ? "" : ", because a log holds no call tree (and no parameters)");
    if (c->largest_bound > 0) {
        tpi_printf(page->out,
                   "~ Estimated; the largest 95 %% bound is %s. " TPI_HOW_TO_BE_EXACT "\n",
                   tpi_trimmed(tpi_time_cell(c->largest_bound)).text);
        tpi_put(page->out,
                "A change that is \"" IN_BOUNDS "\" may be only the error of those estimates.\n");
    }
    for (size_t i = 0; i < c->warning_count; i++) {
        tpi_put(line, "Warning: ");
        tpi_put_printable(line, c->warnings[i]);
        say(page, YELLOW, line);
    }
}

static void put_values(tpi_text *line, const tpi_param *param) {
    if (!param)
        tpi_put(line, " (not set)");
    for (size_t i = 0; param && i < param->value_count; i++) {
        const char *value = param->values[i];
        const char *quote = !*value || strpbrk(value, " \t") ? "\"" : "";
        tpi_printf(line, " %s", quote);
        tpi_put_printable(line, value);
        tpi_put(line, quote);
    }
}

static void write_settings(const diff_page *page, const char *title,
                           const tpi_setting_changes *changes, tpi_text *line) {
    if (!changes->count)
        return;
    tpi_put(page->out, "\n");
    tpi_put(line, title);
    say(page, BOLD, line);
    for (size_t i = 0; i < changes->count; i++) {
        tpi_put_printable(line, changes->rows[i].key);
        tpi_put(line, ":");
        put_values(line, changes->rows[i].sides[TPI_BEFORE]);
        tpi_put(line, " ->");
        put_values(line, changes->rows[i].sides[TPI_AFTER]);
        say(page, NULL, line);
    }
}

static void write_gate(const diff_page *page, tpi_text *line) {
    const tpi_comparison *c = page->comparison;
    const char *first = c->allows_for_steps ? "expected" : "before";
    write_timers(page, &(change_table){"Over the limit (inclusive)",
                                       TPI_RANK_FAILURES,
                                       {FOUR_COLUMNS(first, TPI_CHANGE_EXPECTED)}});
    tpi_put(page->out, "\n");
    tpi_printf(line, "%s grew by more than %g%% and %s%s%s.",
               c->failures          ? "Failed: time"
               : tpi_has_excerpt(c) ? "Passed: of the inclusive times that both runs have, none"
                                    : "Passed: nothing",
               c->options.fail_over, tpi_trimmed(tpi_time_cell(c->options.floor_seconds)).text,
               c->allows_for_steps ? ", allowing for the number of steps" : "",
               c->largest_bound > 0 ? ", beyond the bounds of estimates" : "");
    say(page, c->failures ? RED : GREEN, line);
}

void tpi_report_diff_text(const tpi_comparison *comparison, size_t top, bool colour,
                          tpi_text *out) {
    const diff_page page = {comparison, top, colour, out};
    tpi_text line = {0};
    write_verdict(&page, &line);
    write_summary(&page, &line);
    write_notes(&page, &line);
    write_rankings(&page);
    write_settings(&page, "Parameters that differ", &comparison->params, &line);
    write_settings(&page, "Labels that differ", &comparison->labels, &line);
    if (comparison->options.gate)
        write_gate(&page, &line);
    tpi_text_release(&line);
}
