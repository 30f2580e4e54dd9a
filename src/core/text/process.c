/* Memory as the kernel counts it: that of the process, over ranks, and of each host. */
#include "core/text/sections.h"

/* Ranks whose sizes are closer than this get a sentence, and not a table. */
#define UNEVEN 1.1

static const char *rank_note(tpi_page *page, const tpi_line *line) {
    (void)page;
    return line->source != TPI_NONE ? " peak" : NULL;
}

static const tpi_layout rank_layout = {"Memory by rank",
                                       {{"min", TPI_COL_MIN, 0},
                                        {"mean", TPI_COL_MEAN, 0},
                                        {"max", TPI_COL_MAX, 0},
                                        {"imb.", TPI_COL_IMBALANCE, 0},
                                        {"rank", TPI_COL_RANK, 0}},
                                       .note = rank_note};
static const tpi_layout host_layout = {"Memory by host",
                                       .headings = {{"ranks", TPI_COL_THREADS, 0},
                                                    {"resident", TPI_COL_RESIDENT, 0},
                                                    {"sum of high-water", TPI_COL_PEAK, 0},
                                                    {"cgroup limit", TPI_COL_LIMIT, 0}}};

static bool has_arenas(const tpi_profile *profile) {
    for (size_t i = 0; i < profile->arena_count; i++)
        if (profile->arenas[i].usage.allocs)
            return true;
    return false;
}

static void write_sentence(tpi_page *page) {
    const tpi_meta *meta = page->meta;
    const tpi_profile *profile = page->analysis->whole;
    double resident = tpi_most(&meta->resident_bytes);
    bool is_plain = meta->plain && profile->timer_count <= 1;
    tpi_put(page->out, is_plain ? "" : "\n");
    tpi_put(&page->sentence, meta->ranks > 1 ? "Largest process:"
                             : is_plain      ? "Memory:"
                                             : "Process:");
    tpi_page_add_bytes(page, " ", resident, " resident");
    if (has_arenas(profile))
        tpi_page_add_bytes(page, " (", tpi_most(&meta->outside_arenas_bytes), " outside arenas)");
    tpi_page_add_bytes(page, resident > 0 ? ", high-water " : " high-water ",
                       tpi_most(&meta->peak_resident_bytes), "");
    if (meta->ranks == 1)
        tpi_page_add_bytes(page, ", cgroup limit ", tpi_analyse_run(profile).least_limit, "");
    tpi_page_print(page, ".");
}

static bool is_uneven(const tpi_sheet *ranks) {
    for (size_t i = 0; i < ranks->count; i++)
        if (ranks->lines[i].source == TPI_NONE && ranks->lines[i].of[TPI_COL_IMBALANCE] >= UNEVEN)
            return true;
    return false;
}

static void write_hosts(tpi_page *page) {
    tpi_sheet sheet = tpi_analyse_hosts(page->analysis);
    size_t hosts = page->analysis->whole->host_count;
    if (sheet.count && hosts == 1 && tpi_page_is_short(page)) {
        const double *of = sheet.lines->of;
        tpi_page_add_bytes(page, "Host: the ranks' high-water marks add up to ", of[TPI_COL_PEAK],
                           "");
        tpi_page_add_bytes(page, ", cgroup limit ", of[TPI_COL_LIMIT], "");
        tpi_page_print(page, ".");
        return;
    }
    tpi_page_sheet(page, &sheet, &host_layout);
    if (sheet.count && sheet.count < hosts)
        tpi_page_print(page, "These are the fullest %zu of %zu hosts.", sheet.count, hosts);
}

void tpi_write_process_memory(tpi_page *page) {
    const tpi_meta *meta = page->meta;
    bool has_process =
        tpi_most(&meta->resident_bytes) > 0 || tpi_most(&meta->peak_resident_bytes) > 0;
    if (meta->from_log)
        return;
    tpi_sheet ranks = tpi_analyse_ranks(page->analysis);
    if (meta->ranks > 1 && (!tpi_page_is_short(page) || is_uneven(&ranks)))
        tpi_page_sheet(page, &ranks, &rank_layout);
    else if (has_process)
        write_sentence(page);
    if (meta->ranks > 1 && has_process)
        write_hosts(page);
}
