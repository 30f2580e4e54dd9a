/* A diff's text: the summary, the settings and the verdict around the tables. */
#include "base/escape.h"
#include "command/diff/diff.h"
#include "command/diff/sheet.h"
#include "core/text/width.h"

#include <string.h>

enum { FILE_COLUMNS = 56, WRAP_INDENT = 4 };

#define BOLD "1"
#define RED "31"
#define GREEN "32"
#define YELLOW "33"

/* Writes `line`, which is printable, and empties it. `style` may be NULL. */
static void say(const tpi_sheet *sheet, const char *style, tpi_text *line) {
    bool styled = sheet->colour && style;
    if (styled)
        tpi_printf(sheet->out, "\033[%sm", style);
    if (tpi_text_width(tpi_text_string(line)) <= TPI_REPORT_COLUMNS)
        tpi_printf(sheet->out, "%s\n", tpi_text_string(line));
    else
        tpi_put_wrapped(sheet->out, tpi_text_string(line), WRAP_INDENT);
    tpi_put(sheet->out, styled ? "\033[0m" : "");
    sheet->out->failed |= line->failed;
    tpi_text_cut(line, 0);
}

static void write_run(const tpi_sheet *sheet, int side, tpi_text *line) {
    const tpi_comparison *c = sheet->comparison;
    uint64_t steps = c->options.runs[side]->meta.steps;
    double seconds = c->total.sides[side].inclusive;
    tpi_put(line, side == TPI_BEFORE ? "Before  " : "After   ");
    tpi_put_name(line, c->options.names[side], FILE_COLUMNS);
    tpi_printf(line, ": %s", tpi_trimmed(tpi_time_cell(seconds)).text);
    if (steps)
        tpi_printf(line, ", %llu %s, %s per step", (unsigned long long)steps,
                   steps == 1 ? "step" : "steps",
                   tpi_trimmed(tpi_time_cell(seconds / (double)steps)).text);
    say(sheet, NULL, line);
}

static void write_summary(const tpi_sheet *sheet, tpi_text *line) {
    const tpi_comparison *c = sheet->comparison;
    double before = c->total.sides[TPI_BEFORE].inclusive,
           after = c->total.sides[TPI_AFTER].inclusive;
    double old_steps = (double)c->options.runs[TPI_BEFORE]->meta.steps;
    double new_steps = (double)c->options.runs[TPI_AFTER]->meta.steps;
    if (c->options.subtree) {
        tpi_put(line, c->options.by_name ? "Region  " : "Subtree ");
        tpi_put_printable(line, c->options.subtree);
        say(sheet, NULL, line);
    }
    write_run(sheet, TPI_BEFORE, line);
    write_run(sheet, TPI_AFTER, line);
    tpi_cell change = tpi_trimmed(tpi_change_cell(before, after, tpi_time_cell));
    tpi_cell growth = tpi_growth_cell(before, after);
    tpi_printf(line, "Change  %s", *change.text ? change.text : "none");
    if (*change.text && *growth.text)
        tpi_printf(line, " (%s)", growth.text);
    if (*growth.text && old_steps > 0 && new_steps > 0 && old_steps != new_steps)
        tpi_printf(line, ", %s per step",
                   tpi_growth_cell(before / old_steps, after / new_steps).text);
    say(sheet, after > before ? RED : GREEN, line);
}

static void write_notes(const tpi_sheet *sheet, tpi_text *line) {
    const tpi_comparison *c = sheet->comparison;
    if (c->options.by_name)
        tpi_printf(sheet->out, "Timers are compared by name%s.\n",
                   c->knows_params ? "" : ", because a log holds no call tree (and no parameters)");
    for (size_t i = 0; i < c->warning_count; i++) {
        tpi_put(line, "Warning: ");
        tpi_put_printable(line, c->warnings[i]);
        say(sheet, YELLOW, line);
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

static void write_settings(const tpi_sheet *sheet, const char *title,
                           const tpi_setting_changes *changes, tpi_text *line) {
    if (!changes->count)
        return;
    tpi_put(sheet->out, "\n");
    tpi_put(line, title);
    say(sheet, BOLD, line);
    for (size_t i = 0; i < changes->count; i++) {
        tpi_put_printable(line, changes->rows[i].key);
        tpi_put(line, ":");
        put_values(line, changes->rows[i].sides[TPI_BEFORE]);
        tpi_put(line, " ->");
        put_values(line, changes->rows[i].sides[TPI_AFTER]);
        say(sheet, NULL, line);
    }
}

static void write_verdict(const tpi_sheet *sheet, tpi_text *line) {
    const tpi_comparison *c = sheet->comparison;
    tpi_write_failures(sheet);
    tpi_put(sheet->out, "\n");
    tpi_printf(line, "%s grew by more than %g%% and %s%s.",
               c->failures ? "Failed: time" : "Passed: nothing", c->options.fail_over,
               tpi_trimmed(tpi_time_cell(c->options.floor_seconds)).text,
               c->allows_for_steps ? ", allowing for the number of steps" : "");
    say(sheet, c->failures ? RED : GREEN, line);
}

bool tpi_report_diff_text(const tpi_comparison *comparison, size_t top, bool colour,
                          tpi_text *out) {
    const tpi_sheet sheet = {comparison, top, colour, out};
    tpi_text line = {0};
    write_summary(&sheet, &line);
    write_notes(&sheet, &line);
    tpi_write_rankings(&sheet);
    write_settings(&sheet, "Parameters that differ", &comparison->params, &line);
    write_settings(&sheet, "Labels that differ", &comparison->labels, &line);
    if (comparison->options.gate)
        write_verdict(&sheet, &line);
    tpi_text_release(&line);
    return !out->failed;
}
