/* Who held the arenas' peaks, and memory by site, tag, arena and device. */
#include "core/text/sections.h"

#include <string.h>

static const char *site_note(tpi_page *page, const tpi_line *line) {
    return line->folded ? tpi_format(page->note, sizeof page->note, " (%zu timers)", line->folded)
                        : NULL;
}

static const char *holder_note(tpi_page *page, const tpi_line *line) {
    if (line->folded)
        return tpi_format(page->note, sizeof page->note, " (%zu more)", line->folded);
    if (line->of[TPI_COL_PEAK_TIME] < 0)
        return NULL;
    tpi_text note = tpi_text_in(page->note, sizeof page->note);
    tpi_printf(&note, " (at %s", tpi_trimmed(tpi_time_cell(line->of[TPI_COL_PEAK_TIME])).text);
    if (line->of[TPI_COL_PEAK_STEP] > 0)
        tpi_printf(&note, ", in step %.0f", line->of[TPI_COL_PEAK_STEP]);
    tpi_put(&note, ")");
    return page->note;
}

static const char *arena_note(tpi_page *page, const tpi_line *line) {
    const tpi_arena_figures *arena = &page->analysis->whole->arenas[line->source];
    return arena->on_device ? " (device)" : arena->external ? " (external)" : NULL;
}

static const char *tag_note(tpi_page *page, const tpi_line *line) {
    double tags = line->of[TPI_COL_BLOCKS];
    return tags > 1 ? tpi_format(page->note, sizeof page->note, " (%.0f tags)", tags) : NULL;
}

static const tpi_layout site_layout = {
    "Memory",
    {{"allocs", TPI_COL_ALLOCS, 0},
     {"frees", TPI_COL_FREES, TPI_EXPENDABLE},
     {"peak", TPI_COL_PEAK, 0},
     {"rank", TPI_COL_RANK, TPI_EXPENDABLE},
     {"at peak", TPI_COL_AT_PEAK, TPI_HIDES_ZERO},
     {"average", TPI_COL_AVERAGE, TPI_HIDES_ZERO | TPI_EXPENDABLE},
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
/* Gives how many lines it had. */
static size_t write_sheet(tpi_page *page, tpi_sheet (*analyse)(tpi_analysis *),
                          const tpi_layout *layout) {
    tpi_sheet sheet = analyse(page->analysis);
    tpi_page_sheet(page, &sheet, layout);
    return sheet.count;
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
    bool is_over = false, has_news = !tpi_page_is_short(page);
    for (size_t i = 0; i < sheet.count; i++) {
        const double *of = sheet.lines[i].of;
        is_over |= of[TPI_COL_SHARE] > 100;
        /* The sites have what is still live. */
        has_news |= of[TPI_COL_RESIDENT] > 0 || of[TPI_COL_LIMIT] > 0 || of[TPI_COL_REFUSED] > 0 ||
                    of[TPI_COL_BAD_FREES] > 0;
    }
    if (has_news)
        tpi_page_sheet(page, &sheet, &arena_layout);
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
    tpi_page_add_bytes(page, "Device: ", of[TPI_COL_BYTES], "");
    if (is_shared)
        tpi_printf(&page->sentence, " for %.0f ranks", of[TPI_COL_THREADS]);
    if (of[TPI_COL_MIN] >= 0)
        tpi_printf(&page->sentence, ", %s free%s",
                   tpi_trimmed(tpi_bytes_cell(of[TPI_COL_MIN])).text,
                   several ? " on the fullest" : "");
    tpi_page_add_bytes(page, several ? ", up to " : ", ", of[TPI_COL_LIVE],
                       is_shared ? " used outside a rank's own arenas" : " used outside arenas");
    /* The device is not asked from a signal handler, nor from another thread. */
    const char *ending = page->meta->ended_by;
    bool is_fresh = strcmp(ending, "finalize") == 0 || strcmp(ending, "flush") == 0;
    tpi_page_print(page, "%s.", is_fresh ? "" : ", as of the start or the latest flush");
}

static void write_holders(tpi_page *page) {
    tpi_sheet sheet = tpi_analyse_holders(page->analysis);
    tpi_page_sheet(page, &sheet,
                   &(tpi_layout){"Held at the peak",
                                 {{page->meta->ranks > 1 ? "mean" : "bytes", TPI_COL_MEAN, 0},
                                  {"max", TPI_COL_MAX, 0},
                                  {"rank", TPI_COL_RANK, 0},
                                  {"% peak", TPI_COL_SHARE, 0}},
                                 .note = holder_note});
}

static void write_sampling(tpi_page *page, const tpi_sheet *sites) {
    for (size_t i = 0; i < sites->count; i++) {
        size_t row = sites->lines[i].source;
        const tpi_arena_figures *arena =
            row == TPI_NONE ? NULL : &page->analysis->whole->arenas[row];
        if (arena && arena->estimated)
            tpi_page_print(page,
                           "~ Estimated: blocks under 64 KiB are sampled. They hold %.1f %% of the "
                           "heap's peak.",
                           tpi_share(tpi_figure(arena->estimated_peak_bytes.avg),
                                     arena->usage.peak_bytes.avg));
    }
}

static void write_sites(tpi_page *page) {
    tpi_sheet sites = tpi_analyse_sites(page->analysis);
    tpi_layout layout = site_layout;
    for (size_t c = 0; !tpi_page_is_short(page) && c < TPI_TABLE_COLUMNS; c++)
        layout.headings[c].flags &= ~(unsigned)TPI_EXPENDABLE;
    tpi_page_sheet(page, &sites, &layout);
    write_sampling(page, &sites);
    if (sites.count && page->meta->ranks > 1)
        tpi_page_print(page, "Peaks are the most on any rank, other bytes are means, and counts "
                             "are totals.");
    if (sites.crowded_at > 0)
        tpi_page_print(page,
                       "Timers under %g %% of the largest peak count only in the rows above "
                       "them.",
                       sites.crowded_at);
    write_reservers(page, &sites);
}

void tpi_write_memory(tpi_page *page) {
    write_holders(page);
    write_sites(page);
    if (write_sheet(page, tpi_analyse_tags, &tag_layout) && page->meta->ranks > 1)
        tpi_page_print(page, "Bytes are the most on any one rank.");
    if (page->meta->from_log)
        return;
    write_arenas(page);
    write_device(page);
}
