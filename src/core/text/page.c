#include "core/text/page.h"

#include "core/text/width.h"

void tpi_page_say(tpi_page *page, size_t indent) {
    page->out->failed |= page->sentence.failed;
    tpi_put_wrapped(page->out, tpi_text_string(&page->sentence), indent);
    tpi_text_cut(&page->sentence, 0);
}

void tpi_page_print(tpi_page *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    tpi_vprintf(&page->sentence, format, arguments);
    va_end(arguments);
    tpi_page_say(page, 0);
}

void tpi_page_add_bytes(tpi_page *page, const char *before, double bytes, const char *after) {
    if (bytes > 0)
        tpi_printf(&page->sentence, "%s%s%s", before, tpi_trimmed(tpi_bytes_cell(bytes)).text,
                   after);
}

void tpi_page_table(tpi_page *page, tpi_table *table) {
    page->out->failed |= !tpi_table_finish(table, page->analysis->options.colour, page->out);
}

static bool is_shown(const tpi_line *line, const tpi_heading *heading) {
    int column = heading->column;
    bool needs_spread = column == TPI_COL_MIN || column == TPI_COL_MAX;
    return heading->text && (line->is_spread || !needs_spread) &&
           !(heading->flags & TPI_HIDES_ZERO && line->of[column] == 0);
}

static tpi_cell cell_of(const tpi_sheet *sheet, const tpi_line *line, int column) {
    tpi_cell cell = tpi_cell_in(tpi_column_unit(sheet, column), line->of[column]), bound;
    if (column != TPI_COL_PEAK || !line->is_at_least)
        return tpi_marked(cell, tpi_is_estimate(line, column));
    tpi_format(bound.text, sizeof bound.text, "%s%s", TPI_AT_LEAST, cell.text);
    return bound;
}

uint64_t tpi_page_sheet(tpi_page *page, const tpi_sheet *sheet, const tpi_layout *layout) {
    const tpi_heading *headings = layout->headings;
    tpi_table table = {.title = layout->title, .shortens = tpi_page_is_short(page)};
    for (size_t c = 0; c < TPI_TABLE_COLUMNS; c++) {
        table.headings[c] = headings[c].text;
        table.expendable |= headings[c].flags & TPI_EXPENDABLE ? 1U << c : 0;
    }
    for (size_t i = 0; i < sheet->count; i++) {
        const tpi_line *line = &sheet->lines[i];
        tpi_row row = {line->indent, line->name, layout->note ? layout->note(page, line) : NULL,
                       .bar = layout->has_bars ? tpi_figure(line->of[TPI_COL_SHARE]) : 0};
        for (size_t c = 0; c < TPI_TABLE_COLUMNS; c++)
            if (is_shown(line, &headings[c]))
                row.cells[c] = cell_of(sheet, line, headings[c].column);
        tpi_table_add(&table, &row);
    }
    tpi_page_table(page, &table);
    uint64_t printed = 0;
    for (size_t c = 0; c < TPI_TABLE_COLUMNS; c++)
        printed |= table.widths[c] ? 1ULL << headings[c].column : 0;
    return printed;
}
