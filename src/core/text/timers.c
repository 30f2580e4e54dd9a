/* The hot spots and the timer tree; for a log, the flat tables of the run and its regions. */
#include "core/text/sections.h"
#include "core/text/width.h"

enum { NAME_COLUMNS = 80, LEFT_OUT_NAMED = 3 };

static bool has_spread(const tpi_sheet *sheet) {
    for (size_t i = 0; i < sheet->count; i++)
        if (sheet->lines[i].is_spread)
            return true;
    return false;
}

static const char *spot_note(tpi_page *page, const tpi_line *line) {
    (void)page;
    return line->is_as_it_ran ? " (as it ran)" : NULL;
}

static void write_hot_spots(tpi_page *page, const tpi_sheet *spots) {
    tpi_page_sheet(page, spots,
                   &(tpi_layout){page->analysis->whole->synchronization.steps
                                     ? "Hot spots, synchronized"
                                     : "Hot spots",
                                 {{"calls", TPI_COL_CALLS, 0},
                                  {has_spread(spots) ? "excl. mean" : "exclusive", TPI_COL_MEAN, 0},
                                  {"max", TPI_COL_MAX, 0},
                                  {"rank", TPI_COL_RANK, 0},
                                  {"% run", TPI_COL_SHARE, 0}},
                                 .has_bars = true,
                                 .note = spot_note});
}

static const char *note_of(tpi_page *page, const tpi_line *line) {
    const char *mark = line->is_misnested ? " !" : "";
    if (line->folded)
        return tpi_format(page->note, sizeof page->note, " (%zu timers)%s", line->folded, mark);
    return !line->is_distorted ? mark : line->is_misnested ? " * !" : " *";
}

/* `timers` are all that the sheet was made from, the folded ones too. */
static void write_table(tpi_page *page, const tpi_sheet *sheet, const char *title,
                        const tpi_timer *timers, size_t count) {
    const tpi_meta *meta = page->meta;
    const char *members = meta->threads > meta->ranks ? "threads" : "ranks";
    bool several = meta->ranks > 1 || has_spread(sheet), threads_vary = false;
    bool marked = false, misnested = false,
         by_step = meta->ranks > 1 && page->analysis->whole->series.single_count > 1;
    bool synchronized = page->analysis->whole->synchronization.steps;
    for (size_t i = 0; i < count; i++)
        several |= timers[i].threads > 1;
    for (size_t i = 0; i < sheet->count; i++) {
        double threads = sheet->lines[i].of[TPI_COL_THREADS];
        threads_vary |= threads > 0 && threads != (double)meta->ranks;
        marked |= sheet->lines[i].is_distorted;
        misnested |= sheet->lines[i].is_misnested;
    }
    bool is_short = tpi_page_is_short(page);
    unsigned expendable = is_short ? TPI_EXPENDABLE : 0;
    tpi_layout layout = {
        title,
        {{"calls", TPI_COL_CALLS, 0},
         {threads_vary ? members : NULL, TPI_COL_THREADS, TPI_EXPENDABLE},
         {synchronized || is_short ? NULL : "min", TPI_COL_MIN, 0},
         {several ? "mean" : "inclusive", TPI_COL_MEAN, 0},
         {"max", TPI_COL_MAX, 0},
         {"imb.", TPI_COL_IMBALANCE, 0},
         {"thr.", TPI_COL_THREAD_IMBALANCE, 0},
         {"rank", TPI_COL_RANK, expendable},
         {several ? "excl." : "exclusive", TPI_COL_EXCLUSIVE, meta->partial ? 0 : expendable},
         {"synchr.", TPI_COL_METRICS + TPI_SYNCHRONIZED, 0},
         {"% run", TPI_COL_SHARE, 0}},
        true,
        note_of};
    uint64_t printed = tpi_page_sheet(page, sheet, &layout);
    if (several && count && printed >> TPI_COL_MEAN & 1)
        tpi_page_print(page, "Inclusive time over %s%s. imb. is max / mean%s%s.", members,
                       meta->ranks > 1 ? "; calls per rank" : "", by_step ? " by step" : "",
                       printed >> TPI_COL_RANK & 1 ? "; rank is the slowest" : "");
    if (printed >> TPI_COL_THREAD_IMBALANCE & 1)
        tpi_page_print(
            page,
            "thr. is max / mean of the threads' work, region by region, where that costs time.");
    if (synchronized)
        tpi_page_print(
            page, "synchr. is inclusive time in the synchronized steps, scaled to the whole run. "
                  "A timer that none of them saw has none, and counts as it ran, waits included.");
    if (marked)
        tpi_page_print(page, "* So short that the cost of timing it distorts its time.");
    if (misnested)
        tpi_page_print(page, "! Wrongly nested: see the findings above.");
}

static void write_left_out(tpi_page *page, const tpi_sheet *sheet) {
    tpi_ranking left_out = sheet->left_out;
    if (!left_out.count)
        return;
    if (left_out.count > LEFT_OUT_NAMED) {
        tpi_page_print(
            page, "%zu timers under %g %% of the run have no row. A threshold of 0 shows them.",
            left_out.count,
            sheet->crowded_at > 0 ? sheet->crowded_at : page->analysis->options.threshold);
        return;
    }
    for (size_t i = 0; i < left_out.count; i++) {
        tpi_put(&page->sentence, i ? ", " : "Too short for a row: ");
        tpi_put_name(&page->sentence, page->analysis->part.timers[left_out.rows[i]].name,
                     NAME_COLUMNS);
    }
    tpi_page_print(page, ".");
}

/* Where no timer is inside another, the tree is its own list of hot spots. */
static bool needs_hot_spots(const tpi_analysis *a) {
    bool nests = false;
    for (size_t i = 0; i < a->whole->timer_count; i++)
        nests |= a->whole->timers[i].parent != TPI_NONE;
    return nests || a->whole->meta.from_log || a->whole->synchronization.steps;
}

static void write_region(tpi_page *page, const tpi_region *region) {
    tpi_sheet sheet = tpi_analyse_timers(page->analysis, &region->flat);
    tpi_text title = {0};
    tpi_put(&title, "Region ");
    tpi_put_name(&title, region->name, NAME_COLUMNS);
    page->out->failed |= title.failed;
    write_table(page, &sheet, tpi_text_string(&title), NULL, 0);
    tpi_text_release(&title);
}

static void write_cost(tpi_page *page) {
    tpi_run_figures run = tpi_analyse_run(page->analysis->whole);
    if (run.cost < 0)
        return;
    tpi_printf(&page->sentence, "Profiler's own cost: about %s%s, %s%.*f %% of the run",
               tpi_trimmed(tpi_time_cell(run.cost)).text,
               page->meta->threads > 1 ? " a thread" : "", run.cost_share < 0.01 ? "under " : "",
               run.cost_share < 1 ? 2 : 1, TPI_MAX(run.cost_share, 0.01));
    if (page->meta->profiler_seconds <= 0)
        tpi_printf(&page->sentence, " (%s a call)",
                   tpi_trimmed(tpi_time_cell(page->meta->timer_cost)).text);
    tpi_page_print(page, ".");
}

void tpi_write_cpu_time(tpi_page *page) {
    const tpi_spread *cpu = &page->meta->cpu_seconds;
    double share = tpi_analyse_run(page->analysis->whole).cpu_share;
    if (share < 0)
        return;
    tpi_printf(&page->sentence, "CPU time: %s%s, %.0f %% of one core",
               tpi_trimmed(tpi_time_cell(tpi_mean(cpu))).text,
               page->meta->ranks > 1 ? " a rank" : "", share);
    if (page->meta->ranks > 1)
        tpi_printf(&page->sentence, " (from %s to %s)",
                   tpi_trimmed(tpi_time_cell(tpi_figure(cpu->min))).text,
                   tpi_trimmed(tpi_time_cell(tpi_most(cpu))).text);
    tpi_page_print(page, ".");
}

/* Like a timer, it gets no row for 0.0 %, unless that is only an estimate. */
static void add_untimed(tpi_page *page, tpi_sheet *sheet) {
    size_t timers = sheet->count;
    tpi_analyse_untimed(page->analysis, sheet);
    if (sheet->count == timers || !tpi_page_is_short(page))
        return;
    const double *of = sheet->lines[timers].of;
    if (of[TPI_COL_ERROR] < 0 &&
        tpi_share_of_run(page->analysis, of[TPI_COL_MAX]) < TPI_LEAST_PRINTED_SHARE)
        sheet->count = timers;
}

void tpi_write_timers(tpi_page *page) {
    const tpi_profile *part = &page->analysis->part;
    tpi_sheet spots =
        needs_hot_spots(page->analysis) ? tpi_analyse_hot_spots(page->analysis) : (tpi_sheet){0};
    tpi_sheet sheet = tpi_analyse_timers(page->analysis, NULL);
    add_untimed(page, &sheet);
    write_table(page, &sheet, part->meta.from_log ? "Timers (flat)" : "Timers", part->timers,
                part->timer_count);
    write_left_out(page, &sheet);
    double bound = TPI_MAX(tpi_sheet_bound(&spots), tpi_sheet_bound(&sheet));
    if (bound > 0)
        tpi_page_print(page, "~ Estimated; the largest 95 %% bound is %s. " TPI_HOW_TO_BE_EXACT,
                       tpi_trimmed(tpi_time_cell(bound)).text);
    write_cost(page);
    tpi_write_cpu_time(page);
    write_hot_spots(page, &spots);
    tpi_write_metrics(page, &sheet);
    for (size_t i = 0; part->meta.from_log && i < part->region_count; i++)
        write_region(page, &part->regions[i]);
}
