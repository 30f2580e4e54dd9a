/* AMReX's tables of timers, for the run and each region, and of memory, as in AMReX 26.10. */
#include "base/escape.h"
#include "core/profile/bounds.h"
#include "core/text/sections.h"

#include <string.h>

enum { FIGURES_WIDTH = 43, LEAST_CALLS_WIDTH = 6 };

/* It lasts until the next call. */
static const char *printable(tpi_page *page, const char *name) {
    tpi_text_cut(&page->sentence, 0);
    tpi_put_printable(&page->sentence, name);
    page->out->failed |= page->sentence.failed;
    return tpi_text_string(&page->sentence);
}

static void put_rule(tpi_text *out, size_t width) {
    tpi_put_repeated(out, '-', width);
    tpi_put(out, "\n");
}

static void put_timers(tpi_page *page, const tpi_sheet *sheet, const char *word, int names,
                       int calls) {
    size_t rule = (size_t)names + (size_t)calls + FIGURES_WIDTH;
    if (!sheet->count && page->meta->partial)
        return;
    tpi_put(page->out, "\n");
    put_rule(page->out, rule);
    tpi_printf(page->out, "%-*s%*s  %s Min  %s Avg  %s Max   Max %%\n", names, "Name", calls + 2,
               "NCalls", word, word, word);
    put_rule(page->out, rule);
    for (size_t i = 0; i < sheet->count; i++) {
        const double *of = sheet->lines[i].of;
        tpi_printf(page->out, "%-*s%*.0f%11.4g%11.4g%11.4g%7.2f%%\n", names,
                   printable(page, sheet->lines[i].name), calls + 2, of[TPI_COL_CALLS],
                   of[TPI_COL_MIN], of[TPI_COL_MEAN], of[TPI_COL_MAX], of[TPI_COL_SHARE]);
    }
    put_rule(page->out, rule);
}

/* The widths allow for the folded rows too. */
static void put_pair(tpi_page *page, const tpi_flat *with_mpi) {
    const tpi_flat own = tpi_flat_as_amrex(page->analysis, with_mpi), *flat = &own;
    int names = 0, calls = LEAST_CALLS_WIDTH;
    char digits[24];
    tpi_sheet sheets[2];
    if (!flat->count)
        return;
    for (const tpi_timer *row = flat->rows; row < flat->rows + flat->count; row++) {
        int name = (int)strlen(printable(page, row->name));
        tpi_format(digits, sizeof digits, "%llu", (unsigned long long)row->max_calls);
        names = TPI_MAX(names, name);
        calls = TPI_MAX(calls, (int)strlen(digits));
    }
    tpi_analyse_as_amrex(page->analysis, flat, sheets);
    put_timers(page, &sheets[TPI_EXCLUSIVE], "Excl.", names, calls);
    put_timers(page, &sheets[TPI_INCLUSIVE], "Incl.", names, calls);
    tpi_put(page->out, "\n");
}

static void put_regions(tpi_page *page) {
    const tpi_profile *part = &page->analysis->part;
    tpi_branch *names = TPI_NEW(&page->analysis->pool, tpi_branch, part->region_count);
    for (size_t i = 0; names && i < part->region_count; i++)
        names[i] = (tpi_branch){.name = part->regions[i].name, .parent = TPI_NONE};
    tpi_ranking order = tpi_rank(&page->analysis->pool, names, part->region_count, 0);
    for (size_t i = 0; i < order.count; i++) {
        const tpi_region *region = &part->regions[order.rows[i]];
        tpi_printf(page->out, "\n\nBEGIN REGION %s\n", printable(page, region->name));
        put_pair(page, &region->flat);
        tpi_printf(page->out, "END REGION %s\n", printable(page, region->name));
    }
}

enum { NALLOC, NFREE, AVG_MIN, AVG_AVG, AVG_MAX, MAX_MIN, MAX_AVG, MAX_MAX, CURRENT, COLUMNS };

typedef struct memory_row {
    const char *name;
    char cells[COLUMNS][24];
} memory_row;

static void format_size(char cell[24], double bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    /* A mean that should be whole may have been rounded to just below. */
    uint64_t value = (uint64_t)TPI_MIN(tpi_figure(bytes) * (1 + 1e-14), 1e19);
    size_t unit = 0;
    for (; value >= 10000 && unit + 1 < TPI_COUNT(units); unit++)
        value /= 1024;
    tpi_format(cell, 24, "%llu %3s", (unsigned long long)value, units[unit]);
}

static void fill_row(memory_row *row, const tpi_named_usage *named) {
    const tpi_usage *u = &named->usage;
    const double sizes[] = {u->avg_bytes.min,  u->avg_bytes.avg,  u->avg_bytes.max,
                            u->peak_bytes.min, u->peak_bytes.avg, u->peak_bytes.max,
                            u->live_bytes.max};
    row->name = named->name;
    tpi_format(row->cells[NALLOC], sizeof row->cells[0], "%llu", (unsigned long long)u->allocs);
    tpi_format(row->cells[NFREE], sizeof row->cells[0], "%llu", (unsigned long long)u->frees);
    for (size_t i = 0; i < TPI_COUNT(sizes); i++)
        format_size(row->cells[AVG_MIN + i], sizes[i]);
}

/* A column that is not shown has an empty heading. */
static memory_row headings_for(const tpi_arena_figures *arena, uint64_t ranks) {
    static const memory_row one = {
        "Name", {"Nalloc", "Nfree", [AVG_MAX] = "AvgMem", [MAX_MAX] = "MaxMem", "CurrentMem"}};
    static const memory_row many = {"Name",
                                    {"Nalloc", "Nfree", "AvgMem min", "AvgMem avg", "AvgMem max",
                                     "MaxMem min", "MaxMem avg", "MaxMem max", "CurrentMem max"}};
    bool several = ranks > 1, holds_memory = false;
    for (size_t i = 0; i < arena->flat_count; i++) {
        const tpi_usage *usage = &arena->flat[i].usage;
        several |= tpi_figure(usage->avg_bytes.min) < tpi_figure(usage->avg_bytes.max);
        holds_memory |= tpi_figure(usage->live_bytes.max) > 0;
    }
    memory_row headings = several ? many : one;
    if (!holds_memory)
        headings.cells[NFREE][0] = headings.cells[CURRENT][0] = '\0';
    return headings;
}

/* `rows[0]` is the heading. */
static void put_memory_rows(tpi_page *page, const memory_row *rows, size_t count) {
    size_t names = 0, widths[COLUMNS] = {0};
    for (size_t i = 0; i < count; i++) {
        size_t name = strlen(printable(page, rows[i].name));
        names = TPI_MAX(names, name);
        for (size_t c = 0; c < COLUMNS; c++)
            if (*rows[0].cells[c])
                widths[c] = TPI_MAX(widths[c], strlen(rows[i].cells[c]) + 2);
    }
    size_t rule = names;
    for (size_t c = 0; c < COLUMNS; c++)
        rule += widths[c];
    for (size_t i = 0; i < count; i++) {
        if (i <= 1)
            put_rule(page->out, rule);
        tpi_printf(page->out, "%-*s", (int)names, printable(page, rows[i].name));
        for (size_t c = 0; c < COLUMNS; c++)
            if (widths[c])
                tpi_printf(page->out, "%*s", (int)widths[c], rows[i].cells[c]);
        tpi_put(page->out, "\n");
    }
    put_rule(page->out, rule);
    tpi_put(page->out, "\n");
}

static void put_arena(tpi_page *page, const tpi_arena_figures *arena) {
    tpi_ranking order = tpi_rank_names(page->analysis, arena);
    memory_row *rows = TPI_NEW(&page->analysis->pool, memory_row, order.count + 1);
    if (!rows || !order.count)
        return;
    rows[0] = headings_for(arena, page->meta->ranks);
    for (size_t i = 0; i < order.count; i++)
        fill_row(&rows[i + 1], &arena->flat[order.rows[i]]);
    tpi_printf(page->out, "%s Usage:\n", printable(page, arena->name));
    put_memory_rows(page, rows, order.count + 1);
}

void tpi_write_amrex(tpi_page *page) {
    const tpi_profile *part = &page->analysis->part;
    put_pair(page, &part->flat);
    put_regions(page);
    for (size_t i = 0; i < part->arena_count; i++)
        put_arena(page, &part->arenas[i]);
    tpi_text_cut(&page->sentence, 0);
    /* A region's timers are among the whole run's. */
    double bound = tpi_largest_bound(part->flat.rows, part->flat.count);
    if (bound > 0)
        tpi_page_print(page, "Some times are estimates, within %s (95 %%). " TPI_HOW_TO_BE_EXACT,
                       tpi_trimmed(tpi_time_cell(bound)).text);
}
