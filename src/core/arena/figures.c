/* Reading an arena's figures: one at a time, or all of them for a snapshot. */
#include "base/clock.h"
#include "core/arena/arenas.h"
#include "core/arena/foreign.h"
#include "core/arena/heap.h"
#include "core/arena/reckon.h"
#include "core/arena/release.h"
#include "core/arena/source.h"
#include "core/arena/tags.h"
#include "core/timer/shortlist.h"

static int64_t run_start; /* 0 before the first run */

static void forget_run(tp_arena *arena) {
    TPI_STORE(arena->failed, 0);
    TPI_STORE(arena->bad_frees, 0);
    TPI_STORE(arena->passed_limit,
              TPI_LOAD(arena->option[TP_OPTION_LIMIT]) && TPI_LOAD(arena->over_limit));
    tpi_arena_trim(arena); /* its peak has fallen */
    tpi_foreign_restart(arena);
    tpi_user_memory *user = TPI_ACQUIRE(arena->user);
    if (user)
        TPI_STORE(user->placement.spans.most_held, TPI_LOAD(user->placement.spans.held));
}

void tpi_arenas_start(int64_t now) {
    bool forget = TPI_LOAD(run_start) != 0;
    TPI_STORE(run_start, now);
    tpi_tags_restart();
    tpi_heap_restart(now, forget);
    for (tp_arena *arena = TPI_ACQUIRE(tpi_arenas); arena; arena = TPI_ACQUIRE(arena->next)) {
        tpi_local *local = tpi_local_find(arena);
        tpi_lock_take(&arena->ledger.lock);
        if (local)
            tpi_ledger_post(&arena->ledger, &local->batch);
        tpi_ledger_restart(&arena->ledger, now, forget);
        tpi_lock_drop(&arena->ledger.lock);
        if (forget)
            forget_run(arena);
        if (TPI_ACQUIRE(arena->user)) /* the peak may have fallen */
            TPI_STORE(arena->user->may_hold, 0);
    }
}

static void add_usage(tpi_usage *usage, const tpi_balance *balance, int64_t now, int rank) {
    tpi_usage_add(usage, balance, TPI_LOAD(run_start), now, rank);
}

static tpi_gauge bytes_of(tpi_ledger *ledger) {
    tpi_lock_take(&ledger->lock);
    tpi_gauge bytes = tpi_ledger_bytes(ledger, NULL);
    tpi_lock_drop(&ledger->lock);
    return bytes;
}

static tpi_usage usage_of(tpi_ledger *ledger) {
    tpi_usage usage = {0};
    tpi_lock_take(&ledger->lock);
    tpi_balance balance = tpi_ledger_balance(ledger);
    tpi_lock_drop(&ledger->lock);
    add_usage(&usage, &balance, tpi_clock_now(), 0);
    return usage;
}

size_t tp_arena_stat(const tp_arena *arena, tp_stat which) {
    if (!arena)
        return 0;
    tpi_ledger *ledger = (tpi_ledger *)&arena->ledger; /* only its lock changes */
    switch (which) {
    case TP_STAT_LIVE_BYTES:
        return (size_t)bytes_of(ledger).level;
    case TP_STAT_PEAK_BYTES:
        return (size_t)bytes_of(ledger).high;
    case TP_STAT_AVG_BYTES:
        return (size_t)(usage_of(ledger).avg_bytes.max + 0.5);
    case TP_STAT_ALLOCS:
        return usage_of(ledger).allocs;
    case TP_STAT_FREES:
        return usage_of(ledger).frees;
    case TP_STAT_RESIDENT_BYTES:
        return tpi_arena_resident(arena, (size_t)bytes_of(ledger).level);
    case TP_STAT_FAILED:
        return TPI_LOAD(arena->failed);
    case TP_STAT_BAD_FREES:
        return TPI_LOAD(arena->bad_frees);
    }
    return 0;
}

void tpi_arenas_each(void (*visit)(const char *name, size_t live_bytes)) {
    for (tp_arena *arena = TPI_ACQUIRE(tpi_arenas); arena; arena = TPI_ACQUIRE(arena->next))
        if (TPI_LOAD(arena->alive))
            visit(arena->name, tp_arena_stat(arena, TP_STAT_LIVE_BYTES));
}

/* `rows` gives each name's place in `out->flat`. */
static void add_to_name(tpi_capture *capture, tpi_index *rows, const tpi_site_account *site,
                        const tpi_balance *balance, tpi_arena_figures *out) {
    const char *name = tpi_site_name(site->path) ? tpi_site_name(site->path) : TPI_UNPROFILED;
    size_t row = tpi_index_add(rows, site->name->key, name, out->flat_count);
    if (row == TPI_NONE) {
        capture->scratch.failed = true;
        return;
    }
    tpi_usage *usage = &out->flat[row].usage;
    if (row == out->flat_count) {
        out->flat[out->flat_count++].name = name;
        tpi_usage_set_peak(usage, tpi_name_bytes(site->name), capture->rank);
    }
    add_usage(usage, balance, capture->now, capture->rank);
    if (usage->live_bytes.max > usage->peak_bytes.max)
        usage->peak_bytes = usage->live_bytes;
}

static void capture_ledger(tpi_capture *capture, const tpi_ledger *ledger, tpi_arena_figures *out) {
    size_t most = ledger->sites.count; /* without the lock, more may come */
    most = capture->most ? TPI_MIN(most, capture->kept.count) : most;
    out->sites = TPI_NEW(&capture->profile->pool, tpi_site, most);
    out->flat = TPI_NEW(&capture->profile->pool, tpi_named_usage, most + 1); /* see foreign.h */
    if (!out->sites || !out->flat)
        return;
    int rank = capture->rank;
    tpi_index rows = {0};
    const tpi_batch *peak_batch = NULL;
    tpi_gauge bytes = tpi_ledger_bytes(ledger, &peak_batch);
    for (const tpi_site_account *account = TPI_ACQUIRE(ledger->oldest_site); account;
         account = TPI_ACQUIRE(account->next)) {
        tpi_balance balance = tpi_site_balance(account);
        if (balance.allocs <= 0)
            continue;
        add_usage(&out->usage, &balance, capture->now, rank);
        if (out->site_count == most || tpi_capture_slot(capture, account->path) == TPI_NONE)
            continue;
        tpi_site *site = &out->sites[out->site_count++];
        site->timer = tpi_capture_row(capture, account->path);
        int64_t at_peak = tpi_site_at_peak(ledger, peak_batch, account);
        site->at_peak_bytes = tpi_spread_of((double)TPI_MAX(at_peak, 0), rank);
        add_usage(&site->usage, &balance, capture->now, rank);
        tpi_usage_set_peak(&site->usage, balance.bytes, rank);
        add_to_name(capture, &rows, account, &balance, out);
    }
    tpi_usage_set_peak(&out->usage, bytes, rank);
    if (bytes.high > 0)
        tpi_date_peak(capture, tpi_ledger_peak_time(ledger, peak_batch), TPI_LOAD(run_start), out);
    tpi_index_release(&rows);
}

static void capture_supplied(const tpi_capture *capture, const tp_arena *arena,
                             tpi_arena_figures *out) {
    const tpi_user_memory *user = TPI_ACQUIRE(arena->user);
    if (!user)
        return;
    double most = (double)TPI_LOAD(user->placement.spans.most_held);
    out->peak_resident_bytes = tpi_spread_of(TPI_MAX(most, out->resident_bytes.max), capture->rank);
    out->held_limit = TPI_LOAD(arena->option[TP_OPTION_HELD_LIMIT]);
}

static void capture_arena(tpi_capture *capture, tp_arena *arena) {
    tpi_arena_figures out = {.name = arena->name,
                             .failed = TPI_LOAD(arena->failed),
                             .bad_frees = TPI_LOAD(arena->bad_frees),
                             .limit = TPI_LOAD(arena->option[TP_OPTION_LIMIT]),
                             .reserved_bytes = TPI_LOAD(arena->reservation),
                             .over_limit = TPI_LOAD(arena->passed_limit),
                             .external = TPI_LOAD(arena->external)};
    bool locked = tpi_lock_take_unless_stuck(&arena->ledger.lock, capture->urgent);
    capture_ledger(capture, &arena->ledger, &out);
    if (locked)
        tpi_lock_drop(&arena->ledger.lock);
    if (!out.site_count && !out.failed && !out.bad_frees && !TPI_LOAD(arena->alive))
        return;
    size_t held = tpi_arena_resident(arena, (size_t)out.usage.live_bytes.max);
    out.resident_bytes = tpi_spread_of((double)held, capture->rank);
    capture_supplied(capture, arena, &out);
    tpi_foreign_capture(capture, arena, &out);

    tpi_profile *profile = capture->profile;
    tpi_arena_figures *arenas =
        tpi_pool_grow(&profile->pool, profile->arenas, profile->arena_count, sizeof *arenas);
    if (arenas) {
        arenas[profile->arena_count++] = out;
        profile->arenas = arenas;
    }
}

static void offer_sites(tpi_capture *capture, tpi_shortlist *list) {
    for (tp_arena *arena = TPI_ACQUIRE(tpi_arenas); arena; arena = TPI_ACQUIRE(arena->next)) {
        bool locked = tpi_lock_take_unless_stuck(&arena->ledger.lock, capture->urgent);
        for (const tpi_site_account *account = TPI_ACQUIRE(arena->ledger.oldest_site); account;
             account = TPI_ACQUIRE(account->next))
            tpi_shortlist_offer(list, account->path, tpi_site_balance(account).bytes.high);
        if (locked)
            tpi_lock_drop(&arena->ledger.lock);
    }
}

bool tpi_arenas_choose(tpi_capture *capture) {
    return tpi_capture_choose(capture, offer_sites);
}

bool tpi_arenas_capture(tpi_capture *capture) {
    for (tp_arena *arena = TPI_ACQUIRE(tpi_arenas); arena; arena = TPI_ACQUIRE(arena->next))
        capture_arena(capture, arena);
    tpi_device_memory_capture(capture);
    return !capture->profile->pool.failed && !capture->scratch.failed;
}
