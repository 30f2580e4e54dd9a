#include "core/text/sections.h"

#include "core/text/width.h"

void tpi_page_say(tpi_page *page, size_t indent) {
    page->failed |= page->sentence.failed;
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

void tpi_page_table(tpi_page *page, tpi_table *table) {
    page->failed |= !tpi_table_finish(table, page->options.colour, page->out);
}

double tpi_page_smallest(const tpi_page *page) {
    return tpi_figure(page->whole->meta.seconds.max) * tpi_figure(page->options.threshold) / 100;
}

tpi_cell tpi_page_rank(const tpi_page *page, const tpi_spread *spread) {
    const tpi_meta *meta = &page->whole->meta;
    return tpi_rank_cell(meta->ranks > 1 && !meta->from_log ? spread->max_rank : -1);
}

void tpi_spread_cells(const tpi_page *page, tpi_cell *cells, const tpi_spread *spread,
                      tpi_cell (*cell)(double), bool several) {
    cells[1] = cell(spread->avg);
    if (several) {
        cells[0] = cell(spread->min);
        cells[2] = cell(spread->max);
        cells[3] = tpi_imbalance_cell(spread->avg, spread->max);
    }
    /* Where all are equal, no rank stands out. */
    if (!several || spread->max > spread->min)
        cells[4] = tpi_page_rank(page, spread);
}
