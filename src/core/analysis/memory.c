/* Memory as the system sees it: whole arenas, the device, the process, and each host. */
#include "core/analysis/analysis.h"

enum { HOSTS_SHOWN = 8 };

/* The peak of several threads can seem a little above a limit that was kept. Older profiles do not
 * say whether it was. */
static double share_of_limit(const tpi_arena_figures *arena) {
    double peak = tpi_most(&arena->usage.peak_bytes), limit = (double)arena->limit;
    bool is_kept = !arena->over_limit && (!arena->external || arena->peak_resident_bytes.measured);
    return is_kept || peak < 0 ? tpi_share(peak, limit) : 100 * tpi_quotient(peak, limit);
}

tpi_sheet tpi_analyse_arenas(tpi_analysis *a) {
    tpi_sheet sheet = {0};
    for (size_t i = 0; i < a->whole->arena_count; i++) {
        const tpi_arena_figures *arena = &a->whole->arenas[i];
        double live = tpi_most(&arena->usage.live_bytes), limit = (double)arena->limit;
        double resident = arena->external ? TPI_ABSENT : tpi_most(&arena->resident_bytes);
        if (!arena->failed && !arena->bad_frees && !(arena->limit && arena->usage.allocs) &&
            live <= 0 && resident <= 0)
            continue;
        tpi_line *line = tpi_line_add(a, &sheet, arena->name, i);
        line->is_sampled = arena->estimated;
        line->of[TPI_COL_LIVE] = live;
        line->of[TPI_COL_RESIDENT] = resident;
        line->of[TPI_COL_REFUSED] = TPI_KNOWN(arena, failed);
        line->of[TPI_COL_BAD_FREES] = TPI_KNOWN(arena, bad_frees);
        if (arena->limit) {
            line->of[TPI_COL_LIMIT] = limit;
            line->of[TPI_COL_SHARE] = share_of_limit(arena);
        }
    }
    return sheet;
}

static double if_any(uint64_t bytes) {
    return bytes ? (double)bytes : TPI_ABSENT;
}

/* An arena that only counts blocks gives their sum as what it holds, which says nothing. */
tpi_sheet tpi_analyse_held(tpi_analysis *a) {
    tpi_sheet sheet = {0};
    for (size_t i = 0; i < a->whole->arena_count; i++) {
        const tpi_arena_figures *arena = &a->whole->arenas[i];
        double live = tpi_figure(arena->usage.live_bytes.max);
        double held = tpi_most(&arena->resident_bytes);
        double most = tpi_most(&arena->peak_resident_bytes);
        bool has_pool = most > 0 || (arena->external && held > live);
        if (!has_pool && !arena->reserved_bytes && !arena->held_limit)
            continue;
        tpi_line *line = tpi_line_add(a, &sheet, arena->name, i);
        line->of[TPI_COL_RESERVED] = if_any(arena->reserved_bytes);
        if (a->whole->meta.from_log)
            continue;
        line->of[TPI_COL_LIVE] = live;
        line->of[TPI_COL_RESIDENT] = has_pool || !arena->external ? held : TPI_ABSENT;
        line->of[TPI_COL_PEAK] = tpi_figure(arena->usage.peak_bytes.max);
        line->of[TPI_COL_PEAK_RESIDENT] = most;
        line->of[TPI_COL_LIMIT] = if_any(arena->held_limit);
    }
    return sheet;
}

tpi_sheet tpi_analyse_device(tpi_analysis *a) {
    const tpi_device_memory *gpu = &a->whole->device_memory;
    tpi_sheet sheet = {.unit = TPI_BYTES};
    if (!gpu->total_bytes.measured)
        return sheet;
    tpi_line *line = tpi_line_add(a, &sheet, "Device", TPI_NONE);
    tpi_line_spread(a, line, &gpu->free_bytes, true);
    line->of[TPI_COL_BYTES] = tpi_figure(gpu->total_bytes.min);
    line->of[TPI_COL_LIVE] = tpi_most(&gpu->outside_arenas_bytes);
    line->of[TPI_COL_THREADS] = if_any(gpu->ranks);
    return sheet;
}

tpi_sheet tpi_analyse_ranks(tpi_analysis *a) {
    const tpi_meta *meta = &a->whole->meta;
    const char *const names[] = {"Process resident", "Process high-water", "Outside arenas"};
    const tpi_spread *const sizes[] = {&meta->resident_bytes, &meta->peak_resident_bytes,
                                       &meta->outside_arenas_bytes};
    tpi_sheet sheet = {.unit = TPI_BYTES};
    for (size_t i = 0; i < a->whole->arena_count; i++) {
        const tpi_arena_figures *arena = &a->whole->arenas[i];
        if (arena->usage.allocs)
            tpi_line_spread(a, tpi_line_add(a, &sheet, arena->name, i), &arena->usage.peak_bytes,
                            true);
    }
    size_t count = TPI_COUNT(sizes) - !sheet.count; /* without arenas, all is outside them */
    /* Older files have zeros where memory profiling was off. */
    for (size_t i = 0; i < count; i++)
        if (tpi_most(sizes[i]) > 0 || (sizes[i]->measured && tpi_most(sizes[0]) > 0))
            tpi_line_spread(a, tpi_line_add(a, &sheet, names[i], TPI_NONE), sizes[i], true);
    return sheet;
}

tpi_sheet tpi_analyse_hosts(tpi_analysis *a) {
    const tpi_host *hosts = a->whole->hosts;
    size_t count = a->whole->host_count;
    tpi_branch *branches = TPI_NEW(&a->pool, tpi_branch, count);
    for (size_t i = 0; branches && i < count; i++)
        branches[i] =
            (tpi_branch){hosts[i].name, TPI_NONE, (double)hosts[i].peak_resident_bytes, 0};
    tpi_ranking order = tpi_rank(&a->pool, branches, count, 0);
    size_t shown =
        a->options.threshold > 0 ? TPI_MIN(order.count, (size_t)HOSTS_SHOWN) : order.count;
    tpi_sheet sheet = {0};
    for (size_t i = 0; i < shown; i++) {
        const tpi_host *host = &hosts[order.rows[i]];
        if (!host->peak_resident_bytes)
            break;
        tpi_line *line = tpi_line_add(a, &sheet, host->name, order.rows[i]);
        line->of[TPI_COL_THREADS] = TPI_KNOWN(host, ranks);
        line->of[TPI_COL_RESIDENT] = TPI_KNOWN(host, resident_bytes);
        line->of[TPI_COL_PEAK] = (double)host->peak_resident_bytes;
        line->of[TPI_COL_LIMIT] = if_any(host->limit_bytes);
    }
    return sheet;
}
