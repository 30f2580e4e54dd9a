/* Reading an arena's figures: one at a time, or all of them for a snapshot. */
#include "base/clock.h"
#include "core/arena/arenas.h"
#include "core/arena/source.h"

static int64_t run_start; /* 0 before the first run */

void tpi_arenas_start(int64_t now) {
    bool forget = TPI_LOAD(run_start) != 0;
    TPI_STORE(run_start, now);
    for (tp_arena *arena = TPI_ACQUIRE(tpi_arenas); arena; arena = TPI_ACQUIRE(arena->next)) {
        tpi_local *local = tpi_local_find(arena);
        tpi_lock_take(&arena->ledger.lock);
        if (local)
            tpi_ledger_post(&arena->ledger, &local->batch);
        tpi_ledger_restart(&arena->ledger, now, forget);
        tpi_lock_drop(&arena->ledger.lock);
        if (forget) {
            TPI_STORE(arena->failed, 0);
            TPI_STORE(arena->bad_frees, 0);
        }
    }
}

/* A signal handler cannot ask jemalloc, so it takes the last answer or, since pages are kept, the
 * recent high. Blocks from malloc count as their size, and so do tracked ones if there are no
 * others. */
static size_t resident(tp_arena *arena, size_t live, bool urgent) {
    if (!urgent)
        TPI_STORE(arena->last_resident, tpi_jemalloc_resident(arena));
    else if (TPI_LOAD(arena->jemalloc) && !TPI_LOAD(arena->external))
        live = TPI_MAX(live, (size_t)TPI_LOAD(arena->ledger.recent_high));
    if (!TPI_LOAD(arena->external)) {
        size_t tracked = TPI_LOAD(arena->tracked_bytes);
        live -= TPI_MIN(live, tracked);
    }
    const tpi_user_memory *user = TPI_ACQUIRE(arena->user);
    size_t held = TPI_LOAD(arena->last_resident) + (user ? TPI_LOAD(user->held) : 0);
    return TPI_MAX(held, live);
}

/* Figures from several threads can be out of step by a batch, and so below zero. */
static double at_least_zero(int64_t value) {
    return (double)TPI_MAX(value, 0);
}

static void add_to_spread(tpi_spread *spread, double value, int rank) {
    *spread = tpi_spread_of(spread->max + value, rank);
}

/* All but the peak, which is no sum. */
static void add_site(tpi_usage *usage, const tpi_site_account *site, int64_t now, int rank) {
    const tpi_site_figures *figures = &site->book[TPI_DRAFT];
    int64_t start = TPI_LOAD(run_start);
    usage->allocs += (uint64_t)TPI_MAX(figures->allocs, 0);
    usage->frees += (uint64_t)TPI_MAX(TPI_MIN(figures->frees, figures->allocs), 0);
    add_to_spread(&usage->live_bytes, at_least_zero(figures->bytes.level), rank);
    add_to_spread(&usage->avg_bytes,
                  tpi_site_average(site, start ? start : tpi_clock_origin(), now), rank);
}

static void set_peak(tpi_usage *usage, const tpi_gauge *gauge, int rank) {
    usage->peak_bytes = tpi_spread_of(TPI_MAX((double)gauge->high, usage->live_bytes.max), rank);
}

static size_t summed_stat(tpi_ledger *ledger, tp_stat which) {
    tpi_usage usage = {0};
    int64_t now = tpi_clock_now();
    tpi_ledger_draft(ledger);
    for (const tpi_site_account *site = ledger->site_list; site; site = site->next)
        add_site(&usage, site, now, 0);
    return which == TP_STAT_ALLOCS  ? usage.allocs
           : which == TP_STAT_FREES ? usage.frees
                                    : (size_t)(usage.avg_bytes.max + 0.5);
}

static size_t ledger_stat(tpi_ledger *ledger, tp_stat which) {
    tpi_lock_take(&ledger->lock);
    size_t value = which == TP_STAT_LIVE_BYTES   ? (size_t)tpi_ledger_bytes(ledger).level
                   : which == TP_STAT_PEAK_BYTES ? (size_t)tpi_ledger_bytes(ledger).high
                                                 : summed_stat(ledger, which);
    tpi_lock_drop(&ledger->lock);
    return value;
}

size_t tp_arena_stat(const tp_arena *arena, tp_stat which) {
    tp_arena *a = (tp_arena *)arena; /* for its lock and its drafts */
    if (!a)
        return 0;
    switch (which) {
    case TP_STAT_LIVE_BYTES:
    case TP_STAT_PEAK_BYTES:
    case TP_STAT_AVG_BYTES:
    case TP_STAT_ALLOCS:
    case TP_STAT_FREES:
        return ledger_stat(&a->ledger, which);
    case TP_STAT_RESIDENT_BYTES:
        tpi_jemalloc_refresh();
        return resident(a, ledger_stat(&a->ledger, TP_STAT_LIVE_BYTES), false);
    case TP_STAT_FAILED:
        return TPI_LOAD(a->failed);
    case TP_STAT_BAD_FREES:
        return TPI_LOAD(a->bad_frees);
    }
    return 0;
}

void tpi_arenas_each(void (*visit)(const char *name, size_t live_bytes)) {
    for (tp_arena *arena = TPI_ACQUIRE(tpi_arenas); arena; arena = TPI_ACQUIRE(arena->next))
        if (TPI_LOAD(arena->alive))
            visit(arena->name, tp_arena_stat(arena, TP_STAT_LIVE_BYTES));
}

static void capture_site(tpi_capture *capture, const tpi_ledger *ledger,
                         const tpi_site_account *account, tpi_arena_figures *out) {
    int rank = capture->rank;
    tpi_site *site = &out->sites[out->site_count++];
    site->timer = tpi_capture_row(capture, account->path);
    site->at_peak_bytes = tpi_spread_of(at_least_zero(tpi_site_at_peak(ledger, account)), rank);
    add_site(&site->usage, account, capture->now, rank);
    set_peak(&site->usage, &account->book[TPI_DRAFT].bytes, rank);

    if (account->name->row >= out->flat_count)
        account->name->row = out->flat_count++;
    tpi_named_usage *named = &out->flat[account->name->row];
    named->name = tpi_site_name(account->path) ? tpi_site_name(account->path) : TPI_UNPROFILED;
    add_site(&named->usage, account, capture->now, rank);
    set_peak(&named->usage, &account->name->book[TPI_DRAFT], rank);

    add_site(&out->usage, account, capture->now, rank);
}

static void capture_ledger(tpi_capture *capture, tpi_ledger *ledger, tpi_arena_figures *out) {
    tpi_site_account *sites = TPI_ACQUIRE(ledger->site_list);
    size_t count = 0;
    tpi_ledger_draft(ledger);
    for (tpi_site_account *site = sites; site; site = site->next, count++)
        site->name->row = TPI_NONE;
    const tpi_site_account **oldest_first =
        TPI_NEW(&capture->scratch, const tpi_site_account *, count);
    out->sites = TPI_NEW(&capture->profile->pool, tpi_site, count);
    out->flat = TPI_NEW(&capture->profile->pool, tpi_named_usage, count);
    if (!oldest_first || !out->sites || !out->flat)
        return;
    size_t at = count;
    for (const tpi_site_account *site = sites; site; site = site->next)
        oldest_first[--at] = site;
    for (size_t i = 0; i < count; i++)
        if (oldest_first[i]->book[TPI_DRAFT].allocs > 0)
            capture_site(capture, ledger, oldest_first[i], out);
    set_peak(&out->usage, &ledger->book[TPI_DRAFT].bytes, capture->rank);
}

static void capture_arena(tpi_capture *capture, tp_arena *arena) {
    tpi_arena_figures out = {.name = arena->name,
                             .failed = TPI_LOAD(arena->failed),
                             .bad_frees = TPI_LOAD(arena->bad_frees),
                             .limit = TPI_LOAD(arena->option[TP_OPTION_LIMIT]),
                             .external = TPI_LOAD(arena->external)};
    bool locked = tpi_lock_take_unless_stuck(&arena->ledger.lock, capture->urgent);
    capture_ledger(capture, &arena->ledger, &out);
    if (locked)
        tpi_lock_drop(&arena->ledger.lock);
    if (!out.site_count && !out.failed && !out.bad_frees && !TPI_LOAD(arena->alive))
        return;
    size_t held = resident(arena, (size_t)out.usage.live_bytes.max, capture->urgent);
    out.resident_bytes = tpi_spread_of((double)held, capture->rank);

    tpi_profile *profile = capture->profile;
    tpi_arena_figures *arenas =
        tpi_pool_grow(&profile->pool, profile->arenas, profile->arena_count, sizeof *arenas);
    if (arenas) {
        arenas[profile->arena_count++] = out;
        profile->arenas = arenas;
    }
}

bool tpi_arenas_capture(tpi_capture *capture) {
    if (!capture->urgent && TPI_ACQUIRE(tpi_arenas))
        tpi_jemalloc_refresh();
    for (tp_arena *arena = TPI_ACQUIRE(tpi_arenas); arena; arena = TPI_ACQUIRE(arena->next))
        capture_arena(capture, arena);
    return !capture->profile->pool.failed && !capture->scratch.failed;
}
