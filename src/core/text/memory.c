/* Memory as the system sees it: whole arenas, the process, and each host. */
#include "base/sort.h"
#include "core/text/sections.h"

#include <string.h>

enum { HOSTS_SHOWN = 8 };

static tpi_cell count_unless_zero(uint64_t count) {
    return count ? tpi_count_cell(count) : (tpi_cell){""};
}

static bool has_news(const tpi_arena_figures *arena) {
    return arena->failed || arena->bad_frees || (arena->limit && arena->usage.allocs) ||
           tpi_figure(arena->usage.live_bytes.max) > 0 ||
           (!arena->external && tpi_figure(arena->resident_bytes.max) > 0);
}

static void write_arenas(tpi_page *page) {
    enum { ASKED, RESIDENT, LIMIT, USED, REFUSED, BAD_FREES };
    tpi_table table = {
        .title = "Arenas now",
        .headings = {"asked for", "resident", "limit", "peak % limit", "refused", "bad frees"}};
    for (size_t i = 0; i < page->whole->arena_count; i++) {
        const tpi_arena_figures *arena = &page->whole->arenas[i];
        if (!has_news(arena))
            continue;
        tpi_row row = {.name = arena->name,
                       .note = arena->external ? " (external)" : NULL,
                       .cells = {[ASKED] = tpi_bytes_cell(arena->usage.live_bytes.max),
                                 [REFUSED] = count_unless_zero(arena->failed),
                                 [BAD_FREES] = count_unless_zero(arena->bad_frees)}};
        if (!arena->external && tpi_figure(arena->resident_bytes.max) > 0)
            row.cells[RESIDENT] = tpi_bytes_cell(arena->resident_bytes.max);
        if (arena->limit) {
            double limit = (double)arena->limit;
            row.cells[LIMIT] = tpi_bytes_cell(limit);
            row.cells[USED] = tpi_share_cell(tpi_share(arena->usage.peak_bytes.max, limit));
        }
        tpi_table_add(&table, &row);
    }
    tpi_page_table(page, &table);
}

static void add_spread(tpi_page *page, tpi_table *table, const char *name, const char *note,
                       const tpi_spread *bytes) {
    tpi_row row = {.name = name, .note = note};
    tpi_spread_cells(page, row.cells, bytes, tpi_bytes_cell, true);
    tpi_table_add(table, &row);
}

static void write_ranks(tpi_page *page, bool has_process) {
    const tpi_profile *profile = page->whole;
    tpi_table table = {.title = "Memory by rank",
                       .headings = {"min", "mean", "max", "imb.", "rank"}};
    for (size_t i = 0; i < profile->arena_count; i++)
        if (profile->arenas[i].usage.allocs)
            add_spread(page, &table, profile->arenas[i].name, " peak",
                       &profile->arenas[i].usage.peak_bytes);
    /* A profile from another tool may have only the high-water mark. */
    bool has_resident = tpi_figure(profile->meta.resident_bytes.max) > 0;
    if (has_resident)
        add_spread(page, &table, "Process resident", NULL, &profile->meta.resident_bytes);
    if (has_process)
        add_spread(page, &table, "Process high-water", NULL, &profile->meta.peak_resident_bytes);
    if (has_resident)
        add_spread(page, &table, "Outside arenas", NULL, &profile->meta.outside_arenas_bytes);
    tpi_page_table(page, &table);
}

static int by_high_water(const void *left, const void *right, const void *unused) {
    const tpi_host *a = left, *b = right;
    (void)unused;
    if (a->peak_resident_bytes != b->peak_resident_bytes)
        return a->peak_resident_bytes > b->peak_resident_bytes ? -1 : 1;
    return strcmp(a->name, b->name);
}

static void write_hosts(tpi_page *page) {
    size_t count = page->whole->host_count;
    tpi_host *hosts = TPI_NEW(&page->scratch, tpi_host, count);
    if (!hosts || !count)
        return;
    memcpy(hosts, page->whole->hosts, count * sizeof *hosts);
    tpi_sort(hosts, count, sizeof *hosts, by_high_water, NULL);
    size_t shown = page->options.threshold > 0 ? TPI_MIN(count, (size_t)HOSTS_SHOWN) : count;
    tpi_table table = {.title = "Memory by host",
                       .headings = {"ranks", "resident", "sum of high-water", "cgroup limit"}};
    for (const tpi_host *host = hosts; host < hosts + shown && host->peak_resident_bytes; host++) {
        tpi_row row = {.name = host->name,
                       .cells = {tpi_count_cell(host->ranks),
                                 tpi_bytes_cell((double)host->resident_bytes),
                                 tpi_bytes_cell((double)host->peak_resident_bytes)}};
        if (host->limit_bytes)
            row.cells[3] = tpi_bytes_cell((double)host->limit_bytes);
        tpi_table_add(&table, &row);
    }
    tpi_page_table(page, &table);
    if (shown < count)
        tpi_page_print(page, "These are the fullest %zu of %zu hosts.", shown, count);
}

static void add_amount(tpi_page *page, const char *before, double bytes, const char *after) {
    if (tpi_figure(bytes) > 0)
        tpi_printf(&page->sentence, "%s%s%s", before, tpi_trimmed(tpi_bytes_cell(bytes)).text,
                   after);
}

static void write_process(tpi_page *page) {
    const tpi_profile *profile = page->whole;
    tpi_put(page->out, "\n");
    tpi_put(&page->sentence, "Process:");
    add_amount(page, " ", profile->meta.resident_bytes.max, " resident");
    add_amount(page, " (", profile->meta.outside_arenas_bytes.max, " outside arenas)");
    add_amount(page,
               tpi_figure(profile->meta.resident_bytes.max) > 0 ? ", high-water " : " high-water ",
               profile->meta.peak_resident_bytes.max, "");
    if (profile->host_count)
        add_amount(page, ", cgroup limit ", (double)profile->hosts[0].limit_bytes, "");
    tpi_page_print(page, ".");
}

void tpi_write_memory_totals(tpi_page *page) {
    const tpi_meta *meta = &page->whole->meta;
    bool has_process =
        tpi_figure(meta->resident_bytes.max) > 0 || tpi_figure(meta->peak_resident_bytes.max) > 0;
    if (meta->from_log)
        return;
    write_arenas(page);
    if (meta->ranks > 1)
        write_ranks(page, has_process);
    if (has_process && meta->ranks > 1)
        write_hosts(page);
    else if (has_process)
        write_process(page);
}
