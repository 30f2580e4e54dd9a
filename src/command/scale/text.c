/* A study as text. */
#include "command/scale/study.h"
#include "core/text/table.h"
#include "core/text/width.h"

#include <math.h>

/* The sizes that a table of timers has room for, and its other columns. */
enum { SIZES_SHOWN = 4, EFFICIENCY = SIZES_SHOWN, LOST, POOR_FROM };

/* The marks that the tables have used. */
enum { GAP_MARK = 1, ESTIMATE_MARK = 2 };

static void put_sentences(const tpi_sentences *sentences, const char *start, tpi_text *out) {
    for (size_t i = 0; i < sentences->count; i++) {
        tpi_text line = {0};
        tpi_printf(&line, "%s%s", start, sentences->lines[i]);
        tpi_put_wrapped(out, tpi_text_string(&line), 2);
        out->failed |= line.failed;
        tpi_text_release(&line);
    }
}

static void put_sizes(const tpi_study *study, bool colour, tpi_text *out) {
    tpi_table table = {.title = study->has_threads ? "Ranks x threads" : "Ranks",
                       .headings = {"steps", "runs", "time", "min", "max", "speed-up", "ideal",
                                    "eff. %", "balance %", "comm. %", "memory"},
                       .expendable = 7U << 8};
    bool has_repeats = study->run_count > study->size_count, has_ratios = study->size_count > 1;
    for (const tpi_study_size *size = study->sizes; size < study->sizes + study->size_count;
         size++) {
        const struct {
            bool is_shown;
            tpi_unit unit;
            double figure;
        } columns[] = {
            {size->middle[0]->steps > 0, TPI_NUMBER, (double)size->middle[0]->steps},
            {has_repeats, TPI_NUMBER, (double)size->run_count},
            {true, TPI_SECONDS, size->whole.seconds},
            {size->run_count > 1, TPI_SECONDS, size->least_seconds},
            {size->run_count > 1, TPI_SECONDS, size->most_seconds},
            {has_ratios, TPI_RATIO, size->whole.speedup},
            {has_ratios, TPI_RATIO, size->ideal_speedup},
            {has_ratios, TPI_PER_CENT, size->whole.efficiency},
            {true, TPI_PER_CENT, size->load_balance},
            {true, TPI_PER_CENT, size->communication},
            {true, TPI_BYTES, size->peak_bytes},
        };
        tpi_row row = {.name = size->label, .note = size->is_incomplete ? " (incomplete)" : NULL};
        for (size_t i = 0; i < TPI_COUNT(columns); i++)
            if (columns[i].is_shown)
                row.cells[i] = tpi_cell_in(columns[i].unit, columns[i].figure);
        tpi_table_add(&table, &row);
    }
    out->failed |= !tpi_table_finish(&table, colour, out);
}

/* The first, the last, and some evenly between them. */
static size_t size_in(const tpi_study *study, size_t column) {
    size_t shown = TPI_MIN(study->size_count, (size_t)SIZES_SHOWN);
    return column >= shown ? TPI_NONE
           : column        ? (column * (study->size_count - 1) + (shown - 1) / 2) / (shown - 1)
                           : 0;
}

static tpi_cell loss_cell(double seconds) {
    tpi_cell cell = {""};
    if (fabs(seconds) >= 1e-9)
        tpi_format(cell.text, sizeof cell.text, "%s%s", seconds < 0 ? "-" : "",
                   tpi_time_cell(fabs(seconds)).text);
    return cell;
}

static unsigned add_row(const tpi_study *study, const tpi_study_row *line, tpi_table *table) {
    const tpi_scaling *last = &line->at[study->size_count - 1];
    tpi_row row = {.name = line->name};
    unsigned marks = 0;
    for (size_t column = 0; size_in(study, column) != TPI_NONE; column++) {
        const tpi_scaling *figures = &line->at[size_in(study, column)];
        marks |= figures->seconds < 0 ? GAP_MARK : figures->is_estimate ? ESTIMATE_MARK : 0;
        row.cells[column] = figures->seconds < 0
                                ? (tpi_cell){"?  "}
                                : tpi_marked(tpi_time_cell(figures->seconds), figures->is_estimate);
    }
    if (study->size_count > 1) {
        row.cells[EFFICIENCY] = tpi_cell_in(TPI_PER_CENT, last->efficiency);
        row.cells[LOST] = loss_cell(last->lost);
    }
    if (line->poor_from != TPI_NONE)
        tpi_format(row.cells[POOR_FROM].text, sizeof row.cells->text, "%s",
                   study->sizes[line->poor_from].label);
    tpi_table_add(table, &row);
    return marks;
}

/* Exclusive times add up, so that table ends with what its rows leave of the run's loss. */
static unsigned put_sheet(const tpi_study *study, int kind, size_t top, bool colour,
                          tpi_text *out) {
    static const char *const titles[] = {"Exclusive time", "Inclusive time", "Sampled functions"};
    const tpi_study_sheet *sheet = &study->sheets[kind];
    size_t last = study->size_count - 1, shown = 0;
    tpi_table table = {.title = titles[kind],
                       .headings = {[EFFICIENCY] = "eff. %", "lost", "poor from"},
                       .shortens = true};
    for (size_t column = 0; size_in(study, column) != TPI_NONE; column++) {
        table.headings[column] = study->sizes[size_in(study, column)].label;
        table.expendable |= (unsigned)(column && size_in(study, column) != last) << column;
    }
    unsigned marks = 0;
    double rest = study->sizes[last].whole.lost;
    for (size_t i = 0; i < sheet->count && (!top || shown < top); i++) {
        const tpi_study_row *row = &sheet->rows[i];
        if (top && !row->matters)
            continue;
        marks |= add_row(study, row, &table);
        rest -= row->at[last].lost;
        shown++;
    }
    if (kind == TPI_STUDY_EXCLUSIVE && shown &&
        fabs(rest) > 1e-4 * study->sizes[last].whole.seconds)
        tpi_table_add(&table, &(tpi_row){.name = "(all else)", .cells[LOST] = loss_cell(rest)});
    out->failed |= !tpi_table_finish(&table, colour, out);
    return marks;
}

static void put_legend(const tpi_study *study, unsigned marks, tpi_text *out) {
    char legend[512];
    tpi_put(out, "\n");
    tpi_put_wrapped(
        out,
        tpi_format(legend, sizeof legend,
                   "Timers are the mean rank's. eff. and lost compare %s with ideal "
                   "scaling; poor is under %.0f %%.%s%s",
                   study->sizes[study->size_count - 1].words, TPI_POOR_EFFICIENCY,
                   marks & GAP_MARK ? " ? is a timer that the file may have left out." : "",
                   marks & ESTIMATE_MARK ? " ~ is an estimate." : ""),
        0);
}

void tpi_study_text(const tpi_study *study, size_t top, bool colour, tpi_text *out) {
    put_sentences(&study->verdict, "", out);
    put_sentences(&study->warnings, "Warning: ", out);
    put_sizes(study, colour, out);
    unsigned marks = 0;
    for (int kind = 0; kind < TPI_STUDY_SHEETS; kind++)
        marks |= put_sheet(study, kind, top, colour, out);
    if (study->size_count > 1)
        put_legend(study, marks, out);
}
