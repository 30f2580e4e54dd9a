/* The shared side of the accounts. */
#include "core/arena/ledger.h"

#include "base/clock.h"

void tpi_ledger_init(tpi_ledger *ledger) {
    ledger->lock = (tpi_lock)TPI_LOCK_INIT(TPI_LOCK_LEDGER);
    ledger->sites = ledger->names = (tpi_map)TPI_MAP_INIT;
    ledger->epoch = 1;
}

void tpi_ledger_add_batch(tpi_ledger *ledger, tpi_batch *batch) {
    static tpi_site_cell never_ready = {.ready_key = TPI_NOT_READY};
    for (size_t i = 0; i < TPI_READY_CELLS; i++)
        batch->by_key[i] = &never_ready;
    batch->lock = (tpi_lock)TPI_LOCK_INIT(TPI_LOCK_BATCH);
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

/* Gives whether `total` reached a new high. A thread that has slack reads the posted gauges without
 * the lock. */
static bool add_gauge(tpi_gauge *total, const tpi_unposted *change) {
    /* The level is below zero if frees were posted before their allocations. */
    int64_t high = TPI_MAX(total->level, 0) + TPI_LOAD(change->high);
    TPI_BUMP(total->level, tpi_unposted_level(change));
    if (high <= total->high)
        return false;
    TPI_STORE(total->high, high);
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
    int64_t unstamped = tpi_unposted_level(&cell->share.bytes) - TPI_LOAD(cell->stamped_level);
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
                                                           : tpi_unposted_level(&cell->share.bytes);
}

static void save_at_peak(tpi_site_account *site, uint64_t epoch) {
    if (site->epoch != epoch) {
        site->at_peak = site->posted.bytes.level;
        site->epoch = epoch;
    }
}

static void post_slack(tpi_gauge *posted, tpi_unposted *bytes) {
    TPI_BUMP(posted->level, -bytes->slack);
    TPI_STORE(bytes->slack, 0);
}

void tpi_ledger_post_slack(tpi_ledger *ledger, tpi_batch *batch, tpi_site_cell *cell) {
    save_at_peak(cell->site, ledger->epoch);
    post_slack(&ledger->posted, &batch->bytes);
    post_slack(&cell->site->posted.bytes, &cell->share.bytes);
    post_slack(&cell->site->name->posted, &cell->name->bytes);
}

void tpi_ledger_allow_slack(tpi_ledger *ledger, tpi_batch *batch) {
    if (batch->keeps_slack)
        return;
    batch->keeps_slack = true;
    batch->next_keeper = NULL;
    *(ledger->oldest_keeper ? &ledger->newest_keeper->next_keeper : &ledger->oldest_keeper) = batch;
    ledger->newest_keeper = batch;
}

/* That thread's next large change then waits for the ledger's lock. So once no keeper is left, all
 * the large blocks that the ledger counts are live at one moment. */
static void take_slack_back(tpi_ledger *ledger) {
    tpi_batch *batch = ledger->oldest_keeper;
    ledger->oldest_keeper = batch->next_keeper;
    tpi_lock_take(&batch->lock);
    for (tpi_site_cell *cell = batch->with_slack; cell; cell = cell->next_with_slack) {
        tpi_ledger_post_slack(ledger, batch, cell);
        cell->has_slack = false;
    }
    batch->with_slack = NULL;
    batch->keeps_slack = false;
    tpi_lock_drop(&batch->lock);
}

static void take_all_slack_back(tpi_ledger *ledger) {
    while (ledger->oldest_keeper)
        take_slack_back(ledger);
}

static void make_room(tpi_ledger *ledger, const tpi_gauge *posted, const tpi_unposted *change) {
    while (ledger->oldest_keeper && TPI_MAX(posted->level, 0) + change->high > posted->high)
        take_slack_back(ledger);
}

int64_t tpi_ledger_level(const tpi_ledger *ledger) {
    int64_t level = ledger->posted.level;
    for (const tpi_batch *batch = ledger->oldest_keeper; batch; batch = batch->next_keeper)
        level -= TPI_LOAD(batch->bytes.slack);
    return level;
}

static void empty(tpi_unposted *bytes) {
    bytes->depth = bytes->high = 0;
}

void tpi_ledger_post(tpi_ledger *ledger, tpi_batch *batch) {
    make_room(ledger, &ledger->posted, &batch->bytes);
    for (tpi_site_cell *c = batch->changed; c && ledger->oldest_keeper; c = c->next_changed) {
        make_room(ledger, &c->site->posted.bytes, &c->share.bytes);
        make_room(ledger, &c->site->name->posted, &c->name->bytes);
    }
    int64_t high = ledger->posted.level + batch->bytes.high;
    TPI_STORE(ledger->recent_high, TPI_MAX(ledger->recent_high, high));
    bool new_peak = add_gauge(&ledger->posted, &batch->bytes);
    ledger->epoch += new_peak;
    if (new_peak)
        ledger->peak_time = batch->high_time;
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
        empty(&cell->share.bytes);
        empty(&cell->name->bytes);
        cell->allocs = cell->frees = cell->stamped_level = cell->at_high = 0;
        cell->moment = 0;
        cell->changed = false;
    }
    batch->changed = NULL;
    empty(&batch->bytes);
    tpi_batch_unready(batch);
}

void tpi_ledger_free_all(tpi_ledger *ledger) {
    take_all_slack_back(ledger);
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
    take_all_slack_back(ledger);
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

static int64_t slack_in(tpi_share *const *shares) {
    int64_t slack = 0;
    for (const tpi_share *s = TPI_ACQUIRE(*shares); s; s = TPI_ACQUIRE(s->next))
        slack += TPI_LOAD(s->bytes.slack);
    return slack;
}

tpi_gauge tpi_ledger_bytes(const tpi_ledger *ledger, const tpi_batch **peak_batch) {
    tpi_gauge bytes = ledger->posted;
    const tpi_batch *first = TPI_ACQUIRE(ledger->batches);
    for (const tpi_batch *batch = first; batch; batch = batch->next)
        bytes.level -= TPI_LOAD(batch->bytes.slack);
    for (const tpi_batch *batch = first; batch; batch = batch->next)
        if (add_gauge(&bytes, &batch->bytes) && peak_batch)
            *peak_batch = batch;
    bytes.level = TPI_MAX(bytes.level, 0);
    return bytes;
}

tpi_high_time tpi_ledger_peak_time(const tpi_ledger *ledger, const tpi_batch *peak_batch) {
    const tpi_high_time *time = peak_batch ? &peak_batch->high_time : &ledger->peak_time;
    return (tpi_high_time){TPI_LOAD(time->stamp), TPI_LOAD(time->steps)};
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
    balance.bytes.level -= slack_in(&site->shares);
    for (const tpi_share *s = TPI_ACQUIRE(site->shares); s; s = TPI_ACQUIRE(s->next))
        add_cell(&balance, (const tpi_site_cell *)s);
    return balance;
}

tpi_gauge tpi_name_bytes(const tpi_name_account *name) {
    tpi_gauge bytes = name->posted;
    bytes.level -= slack_in(&name->shares);
    for (const tpi_share *s = TPI_ACQUIRE(name->shares); s; s = TPI_ACQUIRE(s->next))
        add_gauge(&bytes, &s->bytes);
    return bytes;
}

int64_t tpi_site_at_peak(const tpi_ledger *ledger, const tpi_batch *peak_batch,
                         const tpi_site_account *site) {
    int64_t level = site->posted.bytes.level;
    if (!peak_batch)
        return site->epoch == ledger->epoch ? site->at_peak : level;
    level -= slack_in(&site->shares);
    const tpi_share *s = TPI_ACQUIRE(site->shares);
    for (; s && s->batch > peak_batch->number; s = TPI_ACQUIRE(s->next))
        level += tpi_unposted_level(&s->bytes);
    if (s && s->batch == peak_batch->number)
        level += level_at_high(peak_batch, (const tpi_site_cell *)s);
    return level;
}
