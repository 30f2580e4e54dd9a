/* The further metrics. They have a table of their own, since the tree has no room for them. */
#include "core/text/sections.h"

static const char *note_of(tpi_page *page, const tpi_line *line) {
    double measured = line->of[TPI_COL_MEASURED_CALLS];
    if (line->folded)
        return tpi_format(page->note, sizeof page->note, " (%zu timers)", line->folded);
    if (measured < 0)
        return NULL;
    return tpi_format(page->note, sizeof page->note, " (%s of %s calls)",
                      tpi_trimmed(tpi_count_cell(measured)).text,
                      tpi_trimmed(tpi_count_cell(line->of[TPI_COL_CALLS])).text);
}

static bool has_metrics(const tpi_sheet *sheet) {
    for (size_t i = 0; i < sheet->count; i++)
        for (int m = TPI_FIRST_FURTHER; m < TPI_METRIC_COUNT; m++)
            if (!tpi_is_synchronized_metric(m) && sheet->lines[i].of[TPI_COL_METRICS + m] >= 0)
                return true;
    return false;
}

void tpi_write_metrics(tpi_page *page, const tpi_sheet *tree) {
    tpi_analysis *a = page->analysis;
    tpi_sheet sheet = a->options.threshold > 0 ? tpi_analyse_metrics(a) : *tree;
    if (!has_metrics(&sheet))
        return;
    tpi_layout layout = {"Metrics", .note = note_of};
    for (int m = TPI_FIRST_FURTHER; m < TPI_METRIC_COUNT; m++)
        layout.headings[m == TPI_MEASURED ? 0 : m] = (tpi_heading){
            tpi_is_synchronized_metric(m) ? NULL : tpi_metrics[m].heading, TPI_COL_METRICS + m, 0};
    tpi_page_sheet(page, &sheet, &layout);
    tpi_page_print(page, "%s the calls that were measured; growth is of the resident size.",
                   page->meta->threads > 1 ? "A thread's mean, in" : "In");
}

void tpi_write_process_metrics(tpi_page *page) {
    static const int shown[] = {TPI_SYSTEM, TPI_FAULTS, TPI_IO_BYTES};
    const tpi_profile *profile = page->analysis->whole;
    for (size_t i = 0; profile->timer_count && i < TPI_COUNT(shown); i++) {
        const tpi_metric *row = &tpi_metrics[shown[i]];
        double figure = tpi_mean(&profile->timers->metrics[shown[i]]);
        if (figure >= 0)
            tpi_printf(&page->sentence, "%s%s %s",
                       page->sentence.length ? ", " : "Kernel: ", row->heading,
                       tpi_trimmed(tpi_cell_in(row->unit, figure)).text);
    }
    if (page->sentence.length)
        tpi_page_print(page, page->meta->ranks > 1 ? " a rank." : ".");
}
