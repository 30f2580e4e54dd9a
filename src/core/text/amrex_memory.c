/* AMReX's table of one arena, with the columns of AMReX 26.10. */
#include "base/sort.h"
#include "core/text/amrex.h"

#include <string.h>

enum { NALLOC, NFREE, AVG_MIN, AVG_AVG, AVG_MAX, MAX_MIN, MAX_AVG, MAX_MAX, CURRENT, COLUMNS };

typedef struct row {
    const char *name;
    double peak;
    char cells[COLUMNS][24];
} row;

static void format_size(char cell[24], double bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    /* A mean that should be whole may have been rounded to just below. */
    uint64_t value = (uint64_t)TPI_MIN(tpi_figure(bytes) * (1 + 1e-14), 1e19);
    size_t unit = 0;
    for (; value >= 10000 && unit + 1 < TPI_COUNT(units); unit++)
        value /= 1024;
    tpi_format(cell, 24, "%llu %3s", (unsigned long long)value, units[unit]);
}

static void fill_row(row *r, const char *name, const tpi_usage *u) {
    const double sizes[] = {u->avg_bytes.min,  u->avg_bytes.avg,  u->avg_bytes.max,
                            u->peak_bytes.min, u->peak_bytes.avg, u->peak_bytes.max,
                            u->live_bytes.max};
    r->name = name;
    r->peak = tpi_figure(u->peak_bytes.max);
    tpi_format(r->cells[NALLOC], sizeof r->cells[0], "%llu", (unsigned long long)u->allocs);
    tpi_format(r->cells[NFREE], sizeof r->cells[0], "%llu", (unsigned long long)u->frees);
    for (size_t i = 0; i < TPI_COUNT(sizes); i++)
        format_size(r->cells[AVG_MIN + i], sizes[i]);
}

/* A log's rounding makes ties of what was in order, so its rows keep their places. */
static int by_peak(const void *left, const void *right, const void *from_log) {
    const row *a = *(const row *const *)left, *b = *(const row *const *)right;
    if (*(const bool *)from_log)
        return (a > b) - (a < b);
    return a->peak == b->peak ? strcmp(a->name, b->name) : a->peak > b->peak ? -1 : 1;
}

/* A column that is not shown has an empty heading. */
static row headings_for(const tpi_arena_figures *arena, uint64_t ranks) {
    static const row one = {
        "Name", 0, {"Nalloc", "Nfree", [AVG_MAX] = "AvgMem", [MAX_MAX] = "MaxMem", "CurrentMem"}};
    static const row many = {"Name",
                             0,
                             {"Nalloc", "Nfree", "AvgMem min", "AvgMem avg", "AvgMem max",
                              "MaxMem min", "MaxMem avg", "MaxMem max", "CurrentMem max"}};
    bool several = ranks > 1, holds_memory = false;
    for (size_t i = 0; i < arena->flat_count; i++) {
        const tpi_usage *usage = &arena->flat[i].usage;
        several |= tpi_figure(usage->avg_bytes.min) < tpi_figure(usage->avg_bytes.max);
        holds_memory |= tpi_figure(usage->live_bytes.max) > 0;
    }
    row headings = several ? many : one;
    if (!holds_memory)
        headings.cells[NFREE][0] = headings.cells[CURRENT][0] = '\0';
    return headings;
}

/* `rows[0]` is the heading. */
static void put_table(tpi_text *out, const row *const *rows, size_t count) {
    size_t name_width = 0, widths[COLUMNS] = {0};
    for (size_t i = 0; i < count; i++) {
        name_width = TPI_MAX(name_width, strlen(rows[i]->name));
        for (size_t c = 0; c < COLUMNS; c++)
            if (*rows[0]->cells[c])
                widths[c] = TPI_MAX(widths[c], strlen(rows[i]->cells[c]) + 2);
    }
    size_t rule = name_width;
    for (size_t c = 0; c < COLUMNS; c++)
        rule += widths[c];
    for (size_t i = 0; i <= count; i++) {
        if (i <= 1 || i == count) {
            tpi_put_repeated(out, '-', rule);
            tpi_put(out, "\n");
        }
        if (i < count)
            tpi_printf(out, "%-*s", (int)name_width, rows[i]->name);
        for (size_t c = 0; i < count && c < COLUMNS; c++)
            if (widths[c])
                tpi_printf(out, "%*s", (int)widths[c], rows[i]->cells[c]);
        tpi_put(out, "\n");
    }
}

void tpi_amrex_memory(tpi_page *page, const tpi_arena_figures *arena) {
    const tpi_meta *meta = &page->whole->meta;
    row *rows = TPI_NEW(&page->scratch, row, arena->flat_count);
    const row **order = TPI_NEW(&page->scratch, const row *, arena->flat_count + 1);
    if (!rows || !order)
        return;
    const row headings = headings_for(arena, meta->ranks);
    size_t count = 0;
    order[count++] = &headings;
    for (size_t i = 0; i < arena->flat_count; i++) {
        const tpi_usage *usage = &arena->flat[i].usage;
        if (!usage->allocs && !usage->frees && tpi_figure(usage->peak_bytes.max) == 0)
            continue;
        fill_row(&rows[i], tpi_amrex_name(page, arena->flat[i].name), usage);
        order[count++] = &rows[i];
    }
    if (count == 1)
        return;
    tpi_sort(order + 1, count - 1, sizeof *order, by_peak, &meta->from_log);
    tpi_printf(page->out, "%s Usage:\n", tpi_amrex_name(page, arena->name));
    put_table(page->out, order, count);
}
