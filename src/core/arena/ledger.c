/* The shared side of the accounts. */
#include "core/arena/ledger.h"

#include "base/clock.h"

void tpi_ledger_init(tpi_ledger *ledger) {
    ledger->lock = (tpi_lock)TPI_LOCK_INIT(TPI_LOCK_LEDGER);
    ledger->sites = ledger->names = (tpi_map)TPI_MAP_INIT;
    ledger->epoch = 1;
}

void tpi_ledger_add_batch(tpi_ledger *ledger, tpi_batch *batch) {
    batch->cells = batch->names = (tpi_map)TPI_MAP_INIT;
    batch->next = ledger->batches;
    batch->number = batch->next ? batch->next->number + 1 : 0;
    TPI_PUBLISH(ledger->batches, batch);
}

void tpi_ledger_list_site(tpi_ledger *ledger, tpi_site_account *site) {
    if (site->is_in_run)
        return;
    TPI_STORE(site->is_in_run, true);
    TPI_PUBLISH(site->next, NULL);
    TPI_PUBLISH(*(ledger->newest_site ? &ledger->newest_site->next : &ledger->oldest_site), site);
    ledger->newest_site = site;
}

/* Gives whether `total` reached a new high. */
static bool add_gauge(tpi_gauge *total, const tpi_gauge *change) {
    int64_t level = TPI_LOAD(change->level), high = TPI_LOAD(change->high);
    /* The level is below zero if frees were posted before their allocations. */
    high = TPI_MAX(total->level, 0) + TPI_MAX(high, level);
    total->level += level;
    if (high <= total->high)
        return false;
    total->high = high;
    return true;
}

TPI_INLINE void add_counts(tpi_balance *balance, const tpi_balance *more) {
    balance->moment += more->moment;
    balance->allocs += more->allocs;
    balance->frees += more->frees;
}

TPI_INLINE tpi_balance counts_of(const tpi_site_cell *cell) {
    double moment = 0;
    __atomic_load(&cell->moment, &moment, __ATOMIC_RELAXED);
    int64_t unstamped = TPI_LOAD(cell->share.bytes.level) - TPI_LOAD(cell->stamped_level);
    return (tpi_balance){.moment = moment + (double)unstamped * (double)TPI_LOAD(cell->stamp),
                         .allocs = TPI_LOAD(cell->allocs),
                         .frees = TPI_LOAD(cell->frees)};
}

/* Gives the counts that it added. */
TPI_INLINE tpi_balance add_cell(tpi_balance *balance, const tpi_site_cell *cell) {
    tpi_balance counts = counts_of(cell);
    add_counts(balance, &counts);
    add_gauge(&balance->bytes, &cell->share.bytes);
    return counts;
}

static int64_t level_at_high(const tpi_batch *batch, const tpi_site_cell *cell) {
    return TPI_LOAD(cell->epoch) == TPI_LOAD(batch->epoch) ? TPI_LOAD(cell->at_high)
                                                           : TPI_LOAD(cell->share.bytes.level);
}

static void save_at_peak(tpi_site_account *site, uint64_t epoch) {
    if (site->epoch != epoch) {
        site->at_peak = site->posted.bytes.level;
        site->epoch = epoch;
    }
}

void tpi_ledger_post(tpi_ledger *ledger, tpi_batch *batch) {
    int64_t high = ledger->posted.level + batch->bytes.high;
    TPI_STORE(ledger->recent_high, TPI_MAX(ledger->recent_high, high));
    bool new_peak = add_gauge(&ledger->posted, &batch->bytes);
    ledger->epoch += new_peak;
    for (tpi_site_cell *cell = batch->changed; cell; cell = cell->next_changed) {
        tpi_site_account *site = cell->site;
        save_at_peak(site, ledger->epoch);
        if (new_peak)
            site->at_peak += level_at_high(batch, cell);
        tpi_balance counts = add_cell(&site->posted, cell);
        add_counts(&ledger->of_sites, &counts);
        if (TPI_UNLIKELY(!site->is_posted)) {
            site->is_posted = true;
            site->next_posted = ledger->posted_sites;
            ledger->posted_sites = site;
        }
        add_gauge(&site->name->posted, &cell->name->bytes);
        cell->share.bytes = cell->name->bytes = (tpi_gauge){0, 0};
        cell->allocs = cell->frees = cell->stamped_level = cell->at_high = 0;
        cell->moment = 0;
        cell->changed = false;
    }
    batch->changed = NULL;
    batch->bytes = (tpi_gauge){0, 0};
    batch->version++;
}

void tpi_ledger_free_all(tpi_ledger *ledger) {
    for (tpi_batch *batch = ledger->batches; batch; batch = batch->next)
        tpi_ledger_post(ledger, batch);
    double now = (double)(tpi_clock_now() - tpi_clock_origin());
    for (tpi_site_account *site = ledger->posted_sites; site; site = site->next_posted) {
        tpi_balance *posted = &site->posted;
        site->is_posted = false;
        save_at_peak(site, ledger->epoch);
        posted->moment -= (double)posted->bytes.level * now;
        posted->frees = posted->allocs;
        posted->bytes.level = site->name->posted.level = 0;
    }
    ledger->posted_sites = NULL;
    ledger->of_sites.moment -= (double)ledger->posted.level * now;
    ledger->of_sites.frees = ledger->of_sites.allocs;
    ledger->posted.level = 0;
}

/* Other threads' batches cannot be emptied, so the posted figures are offset against them. */
void tpi_ledger_restart(tpi_ledger *ledger, int64_t now, bool forget) {
    tpi_site_account *first = ledger->oldest_site;
    TPI_PUBLISH(ledger->oldest_site, NULL);
    ledger->newest_site = NULL;
    ledger->of_sites = (tpi_balance){0};
    for (tpi_site_account *site = first, *next; site; site = next) {
        tpi_balance *posted = &site->posted, all = tpi_site_balance(site);
        posted->moment += (double)all.bytes.level * (double)(now - tpi_clock_origin()) - all.moment;
        if (forget) {
            posted->allocs -= all.frees;
            posted->frees -= all.frees;
            posted->bytes.high = posted->bytes.level;
            site->name->posted.high = site->name->posted.level;
        }
        add_counts(&ledger->of_sites, posted);
        next = site->next;
        TPI_STORE(site->is_in_run, false);
        if (all.allocs != all.frees || posted->allocs || posted->frees || !forget)
            tpi_ledger_list_site(ledger, site);
    }
    if (forget) {
        ledger->posted.high = ledger->posted.level;
        ledger->epoch++;
    }
}

tpi_gauge tpi_ledger_bytes(const tpi_ledger *ledger, const tpi_batch **peak_batch) {
    tpi_gauge bytes = ledger->posted;
    for (const tpi_batch *batch = TPI_ACQUIRE(ledger->batches); batch; batch = batch->next)
        if (add_gauge(&bytes, &batch->bytes) && peak_batch)
            *peak_batch = batch;
    bytes.level = TPI_MAX(bytes.level, 0);
    return bytes;
}

/* It passes over the cells that are empty, of which many threads leave many. */
tpi_balance tpi_ledger_balance(const tpi_ledger *ledger) {
    tpi_balance sum = ledger->of_sites;
    for (const tpi_batch *batch = ledger->batches; batch; batch = batch->next)
        for (const tpi_site_cell *c = TPI_ACQUIRE(batch->changed); c; c = c->next_changed)
            add_cell(&sum, c);
    sum.bytes = tpi_ledger_bytes(ledger, NULL);
    return sum;
}

tpi_balance tpi_site_balance(const tpi_site_account *site) {
    tpi_balance balance = site->posted;
    for (const tpi_share *s = TPI_ACQUIRE(site->shares); s; s = TPI_ACQUIRE(s->next))
        add_cell(&balance, (const tpi_site_cell *)s);
    return balance;
}

tpi_gauge tpi_name_bytes(const tpi_name_account *name) {
    tpi_gauge bytes = name->posted;
    for (const tpi_share *s = TPI_ACQUIRE(name->shares); s; s = TPI_ACQUIRE(s->next))
        add_gauge(&bytes, &s->bytes);
    return bytes;
}

int64_t tpi_site_at_peak(const tpi_ledger *ledger, const tpi_batch *peak_batch,
                         const tpi_site_account *site) {
    int64_t level = site->posted.bytes.level;
    if (!peak_batch)
        return site->epoch == ledger->epoch ? site->at_peak : level;
    const tpi_share *s = TPI_ACQUIRE(site->shares);
    for (; s && s->batch > peak_batch->number; s = TPI_ACQUIRE(s->next))
        level += TPI_LOAD(s->bytes.level);
    if (s && s->batch == peak_batch->number)
        level += level_at_high(peak_batch, (const tpi_site_cell *)s);
    return level;
}
