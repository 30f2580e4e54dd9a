#include "command/load/as_log.h"

static void fold_mpi_calls(tpi_flat *flat, uint64_t ranks) {
    size_t kept = 0;
    for (size_t i = 0; i < flat->count; i++) {
        const tpi_timer row = flat->rows[i];
        if (row.is_mpi)
            continue;
        flat->rows[kept++] = (tpi_timer){
            row.name,
            TPI_NONE,
            row.calls,
            ranks,
            ranks,
            .inclusive = row.inclusive,
            .exclusive = row.exclusive_with_mpi.measured ? row.exclusive_with_mpi : row.exclusive,
            .error_seconds = row.error_seconds,
            .exclusive_error_seconds = row.exclusive_error_seconds,
            .max_calls = row.max_calls};
    }
    flat->count = kept;
}

bool tpi_profile_as_log(tpi_profile *profile) {
    if (profile->meta.from_log)
        return true;
    tpi_profile log = {.pool = profile->pool,
                       .series_pool = profile->series_pool,
                       .meta = profile->meta,
                       .labels = profile->labels,
                       .label_count = profile->label_count,
                       .flat = profile->flat,
                       .regions = profile->regions,
                       .region_count = profile->region_count,
                       .arenas = profile->arenas,
                       .arena_count = profile->arena_count};
    log.meta.from_log = true;
    log.meta.work_seconds = (tpi_spread){0};
    fold_mpi_calls(&log.flat, log.meta.ranks);
    for (size_t i = 0; i < log.region_count; i++)
        fold_mpi_calls(&log.regions[i].flat, log.meta.ranks);
    for (size_t i = 0; i < log.arena_count; i++)
        log.arenas[i].site_count = 0;
    log.timers = TPI_NEW(&log.pool, tpi_timer, log.flat.count);
    for (size_t i = 0; log.timers && i < log.flat.count; i++)
        log.timers[log.timer_count++] = log.flat.rows[i];
    *profile = log;
    return !log.pool.failed;
}
