/* Where communication time went, and what each communicator did last. */
#include "core/text/sections.h"

enum { RECENT_SHOWN = 8 };

static const char *note_of(tpi_page *page, const tpi_line *line) {
    if (line->folded)
        return tpi_format(page->note, sizeof page->note, " (%zu %s)", line->folded,
                          line->indent.depth ? "operations" : "communicators");
    if (line->source == TPI_NONE)
        return NULL;
    const tpi_communicator *c = &page->analysis->whole->communicators[line->source];
    tpi_cell count = tpi_count_cell((double)(c->folded ? c->folded : c->size));
    return c->folded ? tpi_format(page->note, sizeof page->note, " (%s records)", count.text)
                     : tpi_format(page->note, sizeof page->note, " (%s rank%s%s)", count.text,
                                  tpi_plural(c->size), c->freed ? ", freed" : "");
}

void tpi_write_communicators(tpi_page *page) {
    tpi_sheet sheet = tpi_analyse_communicators(page->analysis);
    tpi_page_sheet(page, &sheet,
                   &(tpi_layout){"Communicators",
                                 {{"calls", TPI_COL_CALLS, 0},
                                  {page->meta->ranks > 1 ? "total bytes" : "bytes", TPI_COL_BYTES,
                                   TPI_HIDES_ZERO},
                                  {tpi_page_is_short(page) ? NULL : "min", TPI_COL_MIN, 0},
                                  {page->meta->ranks > 1 ? "mean" : "time", TPI_COL_MEAN, 0},
                                  {"max", TPI_COL_MAX, 0},
                                  {"imb.", TPI_COL_IMBALANCE, 0},
                                  {"rank", TPI_COL_RANK, 0},
                                  {"% run", TPI_COL_SHARE, 0}},
                                 .note = note_of});
}

static void add_recent(tpi_page *page, tpi_table *table, const tpi_communicator *c) {
    tpi_format(page->note, sizeof page->note, ", on rank %d", c->job_rank);
    tpi_table_add(table, &(tpi_row){.name = tpi_communicator_title(c), .note = page->note});
    for (size_t i = 0; i < c->recent_count; i++) {
        const tpi_recent_operation *operation = &c->recent[i];
        if (i + RECENT_SHOWN < c->recent_count && !operation->in_progress)
            continue;
        /* They are known only once MPI has accepted the arguments. */
        bool knows_bytes = operation->bytes || !operation->in_progress;
        tpi_row row = {.indent = {.depth = 1, .more = i + 1 < c->recent_count ? 2 : 0},
                       .name = operation->name,
                       .note = operation->in_progress ? " (in progress)" : NULL,
                       .cells = {tpi_time_cell(operation->start), tpi_time_cell(operation->seconds),
                                 tpi_cell_in(TPI_BYTES, knows_bytes ? TPI_KNOWN(operation, bytes)
                                                                    : TPI_ABSENT),
                                 tpi_cell_in(TPI_NUMBER, operation->peer)}};
        tpi_table_add(table, &row);
    }
}

void tpi_write_recent_operations(tpi_page *page, bool only_busy) {
    tpi_table table = {.title = "Latest operations",
                       .headings = {"began", "took", "bytes", "peer"}};
    for (size_t i = 0; i < page->analysis->whole->communicator_count; i++) {
        const tpi_communicator *c = &page->analysis->whole->communicators[i];
        if (tpi_communicator_is_busy(c) || (!only_busy && !c->freed && c->recent_count))
            add_recent(page, &table, c);
    }
    tpi_page_table(page, &table);
}
