/* Memory by site, tag, arena, device, rank and host. */
#include "core/text/sections.h"
#include "core/text/width.h"

#include <string.h>

enum { PEAK_TIMES_SHOWN = 4, NAME_COLUMNS = 40 };

static const char *site_note(tpi_page *page, const tpi_line *line) {
    return line->folded ? tpi_format(page->note, sizeof page->note, " (%zu timers)", line->folded)
                        : NULL;
}

static const char *arena_note(tpi_page *page, const tpi_line *line) {
    const tpi_arena_figures *arena = &page->analysis->whole->arenas[line->source];
    return arena->on_device ? " (device)" : arena->external ? " (external)" : NULL;
}

static const char *tag_note(tpi_page *page, const tpi_line *line) {
    double tags = line->of[TPI_COL_BLOCKS];
    return tags > 1 ? tpi_format(page->note, sizeof page->note, " (%.0f tags)", tags) : NULL;
}

static const char *rank_note(tpi_page *page, const tpi_line *line) {
    (void)page;
    return line->source != TPI_NONE ? " peak" : NULL;
}

static const tpi_layout site_layout = {"Memory",
                                       {{"allocs", TPI_COL_ALLOCS, 0},
                                        {"frees", TPI_COL_FREES, 0},
                                        {"peak", TPI_COL_PEAK, 0},
                                        {"rank", TPI_COL_RANK, 0},
                                        {"at peak", TPI_COL_AT_PEAK, TPI_HIDES_ZERO},
                                        {"average", TPI_COL_AVERAGE, TPI_HIDES_ZERO},
                                        {"still live", TPI_COL_LIVE, TPI_HIDES_ZERO},
                                        {"blocks", TPI_COL_BLOCKS, TPI_HIDES_ZERO}},
                                       .note = site_note};
static const tpi_layout tag_layout = {"MultiFabs by tag",
                                      {{"sum of peaks", TPI_COL_PEAK, 0},
                                       {"% of all", TPI_COL_SHARE, 0},
                                       {"still live", TPI_COL_LIVE, TPI_HIDES_ZERO}},
                                      .note = tag_note};
static const tpi_layout arena_layout = {"Arenas now",
                                        {{"asked for", TPI_COL_LIVE, 0},
                                         {"resident", TPI_COL_RESIDENT, TPI_HIDES_ZERO},
                                         {"limit", TPI_COL_LIMIT, 0},
                                         {"peak % limit", TPI_COL_SHARE, 0},
                                         {"refused", TPI_COL_REFUSED, TPI_HIDES_ZERO},
                                         {"bad frees", TPI_COL_BAD_FREES, TPI_HIDES_ZERO}},
                                        .note = arena_note};
static const tpi_layout held_layout = {"Used and held",
                                       .headings = {{"used now", TPI_COL_LIVE, 0},
                                                    {"held now", TPI_COL_RESIDENT, 0},
                                                    {"most used", TPI_COL_PEAK, 0},
                                                    {"most held", TPI_COL_PEAK_RESIDENT, 0},
                                                    {"held limit", TPI_COL_LIMIT, 0},
                                                    {"reserved", TPI_COL_RESERVED, 0}}};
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
    tpi_put(page->out, page->meta->plain ? "" : "\n");
    tpi_put(&page->sentence, page->meta->plain ? "Memory:" : "Process:");
    add_amount(page, " ", resident, " resident");
    add_amount(page, " (", tpi_most(&page->meta->outside_arenas_bytes), " outside arenas)");
    add_amount(page, resident > 0 ? ", high-water " : " high-water ",
               tpi_most(&page->meta->peak_resident_bytes), "");
    add_amount(page, ", cgroup limit ", tpi_analyse_run(page->analysis->whole).least_limit, "");
    tpi_page_print(page, ".");
}

/* Of the first arenas of the table. */
static void write_peak_times(tpi_page *page, const tpi_sheet *sites) {
    size_t shown = 0;
    for (size_t i = 0; i < sites->count; i++) {
        const tpi_line *line = &sites->lines[i];
        if (line->of[TPI_COL_PEAK_TIME] < 0 ||
            (shown == PEAK_TIMES_SHOWN && page->analysis->options.threshold > 0))
            continue;
        tpi_put(&page->sentence, shown++ ? "; " : "Peaks: ");
        tpi_put_name(&page->sentence, line->name, NAME_COLUMNS);
        tpi_printf(&page->sentence, " at %s",
                   tpi_trimmed(tpi_time_cell(line->of[TPI_COL_PEAK_TIME])).text);
        if (line->of[TPI_COL_PEAK_STEP] > 0)
            tpi_printf(&page->sentence, ", in step %.0f", line->of[TPI_COL_PEAK_STEP]);
    }
    if (shown)
        tpi_page_print(page, ".");
}

/* Only a log, or an earlier release's profile, has them among the sites. */
static void write_reservers(tpi_page *page, const tpi_sheet *sites) {
    for (size_t i = 0; i < sites->count; i++)
        if (tpi_is_reserver(sites->lines[i].name)) {
            tpi_page_print(page, "The_*Arena::Initialize() is what AMReX reserved at start-up, and "
                                 "not memory in use.");
            return;
        }
}

static void write_arenas(tpi_page *page) {
    tpi_sheet sheet = tpi_analyse_arenas(page->analysis);
    tpi_page_sheet(page, &sheet, &arena_layout);
    bool is_over = false;
    for (size_t i = 0; i < sheet.count; i++)
        is_over |= sheet.lines[i].of[TPI_COL_SHARE] > 100;
    if (is_over)
        tpi_page_print(page, "A limit was passed. It cannot refuse another allocator's blocks, nor "
                             "those from before it was set.");
    write_sheet(page, tpi_analyse_held, &held_layout);
}

static void write_device(tpi_page *page) {
    tpi_sheet sheet = tpi_analyse_device(page->analysis);
    if (!sheet.count)
        return;
    const double *of = sheet.lines->of;
    bool is_shared = of[TPI_COL_THREADS] > 1, several = page->meta->ranks > 1;
    tpi_put(page->out, "\n");
    add_amount(page, "Device: ", of[TPI_COL_BYTES], "");
    if (is_shared)
        tpi_printf(&page->sentence, " for %.0f ranks", of[TPI_COL_THREADS]);
    if (of[TPI_COL_MIN] >= 0)
        tpi_printf(&page->sentence, ", %s free%s",
                   tpi_trimmed(tpi_bytes_cell(of[TPI_COL_MIN])).text,
                   several ? " on the fullest" : "");
    add_amount(page, several ? ", up to " : ", ", of[TPI_COL_LIVE],
               is_shared ? " used outside a rank's own arenas" : " used outside arenas");
    /* The device is not asked from a signal handler, nor from another thread. */
    const char *ending = page->meta->ended_by;
    bool is_fresh = strcmp(ending, "finalize") == 0 || strcmp(ending, "flush") == 0;
    tpi_page_print(page, "%s.", is_fresh ? "" : ", as of the start or the latest flush");
}

void tpi_write_memory(tpi_page *page) {
    const tpi_meta *meta = page->meta;
    bool has_process =
        tpi_most(&meta->resident_bytes) > 0 || tpi_most(&meta->peak_resident_bytes) > 0;
    tpi_sheet sites = tpi_analyse_sites(page->analysis);
    tpi_page_sheet(page, &sites, &site_layout);
    write_peak_times(page, &sites);
    write_reservers(page, &sites);
    size_t lines = sites.count + write_sheet(page, tpi_analyse_tags, &tag_layout);
    if (lines && meta->ranks > 1)
        tpi_page_print(page, "Bytes are the most on any one rank; counts are totals.");
    if (meta->from_log)
        return;
    write_arenas(page);
    write_device(page);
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
