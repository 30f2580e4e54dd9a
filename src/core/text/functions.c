/* The functions that took the most CPU time: in the run, and in the timers that have much of it. */
#include "core/analysis/functions.h"

#include "core/text/sections.h"
#include "core/text/width.h"

#include <string.h>

/* Below this, there are too few samples to rank. */
#define LEAST_SECONDS 0.1

/* The lines below the title, with the timers'. A plain run has little else to show. */
enum { LINES = 8, PLAIN_LINES = 12, TIMER_LINES = 2, NAMES_IN_LINE = 3, FEWEST_FUNCTIONS = 3 };
enum { LABEL_COLUMNS = 80, SOURCE_COLUMNS = 30, TIMER_COLUMNS = 32, SHORTEST_NAME = 24 };
enum { COLUMN_BYTES = 8, INDENT_COLUMNS = 3 };

static const char *place_of(const tpi_line *line, const tpi_functions *list) {
    if (line->source == TPI_NONE)
        return "";
    const tpi_function *function = &list->rows[line->source];
    const char *slash = strrchr(function->source, '/');
    const char *place = slash ? slash + 1 : *function->source ? function->source : function->module;
    return strstr(function->name, place) ? "" : place;
}

static size_t put_cut(tpi_text *text, const char *name, size_t columns) {
    tpi_text_cut(text, 0);
    tpi_put_name(text, name, columns);
    return tpi_text_width(tpi_text_string(text));
}

/* Places stand in a column. A name is cut, so that each function has one line. */
static void add_rows(tpi_table *table, const tpi_sheet *sheet, const tpi_functions *list,
                     size_t depth) {
    char note_bytes[COLUMN_BYTES * LABEL_COLUMNS], name_bytes[COLUMN_BYTES * LABEL_COLUMNS];
    tpi_text note = tpi_text_in(note_bytes, sizeof note_bytes);
    tpi_text name = tpi_text_in(name_bytes, sizeof name_bytes);
    size_t widest_name = 0, widest_place = 0;
    for (size_t i = 0; i < sheet->count; i++) {
        size_t place = put_cut(&note, place_of(&sheet->lines[i], list), SOURCE_COLUMNS);
        size_t own = place ? put_cut(&name, sheet->lines[i].name, LABEL_COLUMNS) : 0;
        widest_place = TPI_MAX(widest_place, place);
        widest_name = TPI_MAX(widest_name, own);
    }
    size_t room = LABEL_COLUMNS - INDENT_COLUMNS * depth;
    size_t column = TPI_MIN(widest_name, room - widest_place - 2);
    for (size_t i = 0; i < sheet->count; i++) {
        const tpi_line *line = &sheet->lines[i];
        const char *place = place_of(line, list);
        size_t width = put_cut(&name, line->name, *place ? column : room);
        tpi_text_cut(&note, 0);
        if (line->folded)
            tpi_printf(&note, " (%zu function%s)", line->folded, tpi_plural(line->folded));
        if (*place) {
            tpi_printf(&note, "%*s", (int)(column - TPI_MIN(width, column) + 2), "");
            tpi_put_name(&note, place, SOURCE_COLUMNS);
        }
        tpi_indent indent = {.depth = depth, .more = depth && i + 1 < sheet->count ? 2 : 0};
        tpi_table_add(table,
                      &(tpi_row){indent, tpi_text_string(&name), tpi_text_string(&note),
                                 .cells = {tpi_time_cell(line->of[TPI_COL_MEAN]),
                                           tpi_cell_in(TPI_PER_CENT, line->of[TPI_COL_SHARE])}});
    }
}

/* 0 lines is no limit. */
static void write_run(tpi_page *page, size_t lines) {
    const tpi_functions *list = &page->analysis->whole->functions;
    tpi_sheet sheet = tpi_analyse_functions(page->analysis, list, lines);
    for (size_t most = lines; sheet.count > lines && most-- > FEWEST_FUNCTIONS;)
        sheet = tpi_analyse_functions(page->analysis, list, most);
    tpi_table table = {.title = page->meta->ranks > 1 ? "Functions, sampled; a rank's mean"
                                                      : "Functions, sampled",
                       .headings = {"CPU", "% CPU"}};
    add_rows(&table, &sheet, list, 0);
    tpi_page_table(page, &table);
}

/* "In solve: sweep 71 %, limit 20 %." It takes as many as the line holds. */
static void write_timer(tpi_page *page, const tpi_timer *timer) {
    enum { SHARE_COLUMNS = sizeof ", 100 %" };
    tpi_sheet sheet = tpi_analyse_functions(page->analysis, &timer->functions, NAMES_IN_LINE);
    tpi_text *line = &page->sentence;
    size_t shown = 0;
    while (shown < sheet.count && sheet.lines[shown].source != TPI_NONE &&
           tpi_function_is_code(&timer->functions.rows[sheet.lines[shown].source]))
        shown++;
    if (!shown)
        return;
    tpi_put(line, "In ");
    tpi_put_name(line, timer->name, TIMER_COLUMNS);
    for (size_t i = 0; i < shown; i++) {
        size_t taken = tpi_text_width(tpi_text_string(line)) + SHARE_COLUMNS + 1;
        size_t room = TPI_REPORT_COLUMNS - TPI_MIN(taken, (size_t)TPI_REPORT_COLUMNS);
        if (room < TPI_MIN(strlen(sheet.lines[i].name), (size_t)SHORTEST_NAME) || room < 2)
            break;
        tpi_put(line, i ? ", " : ": ");
        tpi_put_name(line, sheet.lines[i].name, room);
        tpi_printf(line, " %.0f %%", sheet.lines[i].of[TPI_COL_SHARE]);
    }
    tpi_page_print(page, ".");
}

static void write_every_timer(tpi_page *page, const tpi_sheet *timers) {
    tpi_table table = {.title = "Functions by timer", .headings = {"CPU", "% CPU"}};
    for (size_t i = 0; i < timers->count; i++) {
        const tpi_functions *list = &page->analysis->part.timers[timers->lines[i].source].functions;
        tpi_sheet sheet = tpi_analyse_functions(page->analysis, list, 0);
        tpi_table_add(&table, &(tpi_row){.name = timers->lines[i].name,
                                         .cells = {tpi_time_cell(tpi_functions_seconds(list))}});
        add_rows(&table, &sheet, list, 1);
    }
    tpi_page_table(page, &table);
}

void tpi_write_functions(tpi_page *page) {
    tpi_analysis *a = page->analysis;
    bool folds = a->options.threshold > 0;
    if (folds && tpi_functions_seconds(&a->whole->functions) < LEAST_SECONDS)
        return;
    tpi_sheet timers = tpi_analyse_sampled_timers(a);
    size_t timer_lines = TPI_MIN(timers.count, (size_t)TIMER_LINES);
    if (!a->options.filter)
        write_run(page, !folds ? 0 : page->meta->plain ? PLAIN_LINES : LINES - timer_lines);
    if (!folds)
        write_every_timer(page, &timers);
    for (size_t i = 0; folds && i < timer_lines; i++)
        write_timer(page, &a->part.timers[timers.lines[i].source]);
}
