/* Memory by site, arena, rank and host. */
#include "core/text/sections.h"

static const char *site_note(tpi_page *page, const tpi_line *line) {
    return line->folded ? tpi_format(page->note, sizeof page->note, " (%zu timers)", line->folded)
                        : NULL;
}

static const char *arena_note(tpi_page *page, const tpi_line *line) {
    return page->analysis->whole->arenas[line->source].external ? " (external)" : NULL;
}

static const char *rank_note(tpi_page *page, const tpi_line *line) {
    (void)page;
    return line->source != TPI_NONE ? " peak" : NULL;
}

static const tpi_layout site_layout = {"Memory",
                                       {{"allocs", .column = TPI_COL_ALLOCS},
                                        {"frees", .column = TPI_COL_FREES},
                                        {"peak", .column = TPI_COL_PEAK},
                                        {"rank", .column = TPI_COL_RANK},
                                        {"at peak", TPI_COL_AT_PEAK, .hides_zero = true},
                                        {"average", TPI_COL_AVERAGE, .hides_zero = true},
                                        {"still live", TPI_COL_LIVE, .hides_zero = true},
                                        {"blocks", TPI_COL_BLOCKS, .hides_zero = true}},
                                       .note = site_note};
static const tpi_layout arena_layout = {"Arenas now",
                                        {{"asked for", .column = TPI_COL_LIVE},
                                         {"resident", TPI_COL_RESIDENT, .hides_zero = true},
                                         {"limit", .column = TPI_COL_LIMIT},
                                         {"peak % limit", .column = TPI_COL_SHARE},
                                         {"refused", TPI_COL_REFUSED, .hides_zero = true},
                                         {"bad frees", TPI_COL_BAD_FREES, .hides_zero = true}},
                                        .note = arena_note};
static const tpi_layout rank_layout = {"Memory by rank",
                                       {{"min", .column = TPI_COL_MIN},
                                        {"mean", .column = TPI_COL_MEAN},
                                        {"max", .column = TPI_COL_MAX},
                                        {"imb.", .column = TPI_COL_IMBALANCE},
                                        {"rank", .column = TPI_COL_RANK}},
                                       .note = rank_note};
static const tpi_layout host_layout = {"Memory by host",
                                       .headings = {{"ranks", .column = TPI_COL_THREADS},
                                                    {"resident", .column = TPI_COL_RESIDENT},
                                                    {"sum of high-water", .column = TPI_COL_PEAK},
                                                    {"cgroup limit", .column = TPI_COL_LIMIT}}};

/* Gives how many lines it had. */
static size_t write_sheet(tpi_page *page, tpi_sheet (*analyse)(tpi_analysis *),
                          const tpi_layout *layout) {
    tpi_sheet sheet = analyse(page->analysis);
    tpi_page_sheet(page, &sheet, layout);
    return sheet.count;
}

static void add_amount(tpi_page *page, const char *before, double bytes, const char *after) {
    if (bytes > 0)
        tpi_printf(&page->sentence, "%s%s%s", before, tpi_trimmed(tpi_bytes_cell(bytes)).text,
                   after);
}

static void write_process(tpi_page *page) {
    double resident = tpi_most(&page->meta->resident_bytes);
    tpi_put(page->out, "\n");
    tpi_put(&page->sentence, "Process:");
    add_amount(page, " ", resident, " resident");
    add_amount(page, " (", tpi_most(&page->meta->outside_arenas_bytes), " outside arenas)");
    add_amount(page, resident > 0 ? ", high-water " : " high-water ",
               tpi_most(&page->meta->peak_resident_bytes), "");
    add_amount(page, ", cgroup limit ", tpi_analyse_run(page->analysis->whole).least_limit, "");
    tpi_page_print(page, ".");
}

void tpi_write_memory(tpi_page *page) {
    const tpi_meta *meta = page->meta;
    bool has_process =
        tpi_most(&meta->resident_bytes) > 0 || tpi_most(&meta->peak_resident_bytes) > 0;
    if (write_sheet(page, tpi_analyse_sites, &site_layout) && meta->ranks > 1)
        tpi_page_print(page, "Bytes are the most on any one rank; counts are totals.");
    if (meta->from_log)
        return;
    write_sheet(page, tpi_analyse_arenas, &arena_layout);
    if (meta->ranks > 1)
        write_sheet(page, tpi_analyse_ranks, &rank_layout);
    else if (has_process)
        write_process(page);
    size_t hosts = page->analysis->whole->host_count;
    size_t shown =
        meta->ranks > 1 && has_process ? write_sheet(page, tpi_analyse_hosts, &host_layout) : 0;
    if (shown && shown < hosts)
        tpi_page_print(page, "These are the fullest %zu of %zu hosts.", shown, hosts);
}
