/* A diff's text: the summary, the settings and the verdict around the tables. */
#include "base/escape.h"
#include "command/diff/diff.h"
#include "command/diff/tables.h"
#include "core/text/width.h"

#include <string.h>

enum { FILE_COLUMNS = 56, WRAP_INDENT = 4 };

#define BOLD "1"
#define RED "31"
#define GREEN "32"
#define YELLOW "33"

/* Writes `line`, which is printable, and empties it. `style` may be NULL. */
static void say(const tpi_diff_page *page, const char *style, tpi_text *line) {
    bool styled = page->colour && style;
    if (styled)
        tpi_printf(page->out, "\033[%sm", style);
    if (tpi_text_width(tpi_text_string(line)) <= TPI_REPORT_COLUMNS)
        tpi_printf(page->out, "%s\n", tpi_text_string(line));
    else
        tpi_put_wrapped(page->out, tpi_text_string(line), WRAP_INDENT);
    tpi_put(page->out, styled ? "\033[0m" : "");
    page->out->failed |= line->failed;
    tpi_text_cut(line, 0);
}

static void write_run(const tpi_diff_page *page, int side, tpi_text *line) {
    const tpi_comparison *c = page->comparison;
    uint64_t steps = c->options.runs[side]->meta.steps;
    tpi_put(line, side == TPI_BEFORE ? "Before  " : "After   ");
    tpi_put_name(line, c->options.names[side], FILE_COLUMNS);
    tpi_printf(line, ": %s",
               tpi_trimmed(tpi_time_cell(c->total.of[TPI_INCLUSIVE].sides[side])).text);
    if (steps)
        tpi_printf(line, ", %llu %s, %s per step", (unsigned long long)steps,
                   steps == 1 ? "step" : "steps",
                   tpi_trimmed(tpi_time_cell(c->total.of[TPI_CHANGE_PER_STEP].sides[side])).text);
    say(page, NULL, line);
}

static void write_summary(const tpi_diff_page *page, tpi_text *line) {
    const tpi_comparison *c = page->comparison;
    const tpi_change *seconds = &c->total.of[TPI_INCLUSIVE];
    tpi_cell per_step = tpi_growth_cell(&c->total.of[TPI_CHANGE_PER_STEP]);
    if (c->options.subtree) {
        tpi_put(line, c->options.by_name ? "Region  " : "Subtree ");
        tpi_put_printable(line, c->options.subtree);
        say(page, NULL, line);
    }
    write_run(page, TPI_BEFORE, line);
    write_run(page, TPI_AFTER, line);
    tpi_cell change = tpi_trimmed(tpi_change_cell(seconds, TPI_SECONDS));
    tpi_cell growth = tpi_growth_cell(seconds);
    tpi_printf(line, "Change  %s", *change.text ? change.text : "none");
    if (*change.text && *growth.text)
        tpi_printf(line, " (%s)", growth.text);
    if (*per_step.text &&
        c->options.runs[TPI_BEFORE]->meta.steps != c->options.runs[TPI_AFTER]->meta.steps)
        tpi_printf(line, ", %s per step", per_step.text);
    say(page, seconds->by > 0 ? RED : GREEN, line);
}

static void write_notes(const tpi_diff_page *page, tpi_text *line) {
    const tpi_comparison *c = page->comparison;
    if (c->options.by_name)
        tpi_printf(page->out, "Timers are compared by name%s.\n",
                   c->knows_params ? "" : ", because a log holds no call tree (and no parameters)");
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

static void write_settings(const tpi_diff_page *page, const char *title,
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

static void write_verdict(const tpi_diff_page *page, tpi_text *line) {
    const tpi_comparison *c = page->comparison;
    tpi_write_failures(page);
    tpi_put(page->out, "\n");
    tpi_printf(line, "%s grew by more than %g%% and %s%s.",
               c->failures ? "Failed: time" : "Passed: nothing", c->options.fail_over,
               tpi_trimmed(tpi_time_cell(c->options.floor_seconds)).text,
               c->allows_for_steps ? ", allowing for the number of steps" : "");
    say(page, c->failures ? RED : GREEN, line);
}

bool tpi_report_diff_text(const tpi_comparison *comparison, size_t top, bool colour,
                          tpi_text *out) {
    const tpi_diff_page page = {comparison, top, colour, out};
    tpi_text line = {0};
    write_summary(&page, &line);
    write_notes(&page, &line);
    tpi_write_rankings(&page);
    write_settings(&page, "Parameters that differ", &comparison->params, &line);
    write_settings(&page, "Labels that differ", &comparison->labels, &line);
    if (comparison->options.gate)
        write_verdict(&page, &line);
    tpi_text_release(&line);
    return !out->failed;
}
