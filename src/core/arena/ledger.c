/* The shared side of the accounts. */
#include "core/arena/ledger.h"

#include "base/clock.h"

static int64_t since_origin(int64_t ticks) {
    return ticks - tpi_clock_origin();
}

void tpi_ledger_init(tpi_ledger *ledger) {
    ledger->lock = (tpi_lock)TPI_LOCK_INIT(TPI_LOCK_LEDGER);
    ledger->sites = ledger->names = (tpi_map)TPI_MAP_INIT;
    ledger->book[TPI_POSTED].epoch = 1;
}

void tpi_ledger_add_batch(tpi_ledger *ledger, tpi_batch *batch) {
    batch->cells = batch->names = (tpi_map)TPI_MAP_INIT;
    batch->next = ledger->batches;
    TPI_PUBLISH(ledger->batches, batch);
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

static void save_at_peak(tpi_site_figures *site, uint64_t epoch) {
    if (site->epoch != epoch) {
        site->at_peak = site->bytes.level;
        site->epoch = epoch;
    }
}

static void add_cell(tpi_site_figures *site, const tpi_site_cell *cell) {
    double moment = 0;
    __atomic_load(&cell->moment, &moment, __ATOMIC_RELAXED);
    int64_t unstamped = TPI_LOAD(cell->bytes.level) - TPI_LOAD(cell->stamped_level);
    site->moment += moment + (double)unstamped * (double)TPI_LOAD(cell->stamp);
    site->allocs += TPI_LOAD(cell->allocs);
    site->frees += TPI_LOAD(cell->frees);
    add_gauge(&site->bytes, &cell->bytes);
}

/* Names are left to the caller, since several cells may share one. */
static void add_batch(tpi_ledger *ledger, const tpi_batch *batch, tpi_book book) {
    bool new_peak = add_gauge(&ledger->book[book].bytes, &batch->bytes);
    uint64_t epoch = ledger->book[book].epoch += new_peak;
    for (const tpi_site_cell *cell = TPI_ACQUIRE(batch->changed); cell; cell = cell->next_changed) {
        tpi_site_figures *site = &cell->site->book[book];
        save_at_peak(site, epoch);
        if (new_peak)
            site->at_peak += TPI_LOAD(cell->epoch) == TPI_LOAD(batch->epoch)
                                 ? TPI_LOAD(cell->at_high)
                                 : TPI_LOAD(cell->bytes.level);
        add_cell(site, cell);
    }
}

void tpi_ledger_post(tpi_ledger *ledger, tpi_batch *batch) {
    int64_t high = ledger->book[TPI_POSTED].bytes.level + batch->bytes.high;
    TPI_STORE(ledger->recent_high, TPI_MAX(ledger->recent_high, high));
    add_batch(ledger, batch, TPI_POSTED);
    for (tpi_site_cell *cell = batch->changed; cell; cell = cell->next_changed) {
        add_gauge(&cell->site->name->book[TPI_POSTED], &cell->name->bytes);
        cell->bytes = cell->name->bytes = (tpi_gauge){0, 0};
        cell->allocs = cell->frees = cell->stamped_level = cell->at_high = 0;
        cell->moment = 0;
        cell->changed = false;
    }
    batch->changed = NULL;
    batch->bytes = (tpi_gauge){0, 0};
    batch->version++;
}

static void draft_names(const tpi_batch *batch) {
    const tpi_site_cell *cells = TPI_ACQUIRE(batch->changed);
    for (const tpi_site_cell *cell = cells; cell; cell = cell->next_changed)
        cell->site->name->row = TPI_NONE;
    for (const tpi_site_cell *cell = cells; cell; cell = cell->next_changed) {
        if (cell->site->name->row == TPI_NONE)
            add_gauge(&cell->site->name->book[TPI_DRAFT], &cell->name->bytes);
        cell->site->name->row = 0;
    }
}

void tpi_ledger_draft(tpi_ledger *ledger) {
    ledger->book[TPI_DRAFT] = ledger->book[TPI_POSTED];
    for (tpi_site_account *site = TPI_ACQUIRE(ledger->site_list); site; site = site->next) {
        site->book[TPI_DRAFT] = site->book[TPI_POSTED];
        site->name->book[TPI_DRAFT] = site->name->book[TPI_POSTED];
    }
    for (const tpi_batch *batch = TPI_ACQUIRE(ledger->batches); batch; batch = batch->next) {
        add_batch(ledger, batch, TPI_DRAFT);
        draft_names(batch);
    }
}

tpi_gauge tpi_ledger_bytes(const tpi_ledger *ledger) {
    tpi_gauge bytes = ledger->book[TPI_POSTED].bytes;
    for (const tpi_batch *batch = ledger->batches; batch; batch = batch->next)
        add_gauge(&bytes, &batch->bytes);
    bytes.level = TPI_MAX(bytes.level, 0);
    return bytes;
}

void tpi_ledger_free_all(tpi_ledger *ledger) {
    for (tpi_batch *batch = ledger->batches; batch; batch = batch->next)
        tpi_ledger_post(ledger, batch);
    double now = (double)since_origin(tpi_clock_now());
    for (tpi_site_account *site = ledger->site_list; site; site = site->next) {
        tpi_site_figures *figures = &site->book[TPI_POSTED];
        save_at_peak(figures, ledger->book[TPI_POSTED].epoch);
        figures->moment -= (double)figures->bytes.level * now;
        figures->frees = figures->allocs;
        figures->bytes.level = site->name->book[TPI_POSTED].level = 0;
    }
    ledger->book[TPI_POSTED].bytes.level = 0;
}

/* Other threads' batches cannot be emptied, so the posted figures are offset against them. */
void tpi_ledger_restart(tpi_ledger *ledger, int64_t now, bool forget) {
    tpi_ledger_draft(ledger);
    for (tpi_site_account *site = ledger->site_list; site; site = site->next) {
        tpi_site_figures *posted = &site->book[TPI_POSTED], *draft = &site->book[TPI_DRAFT];
        posted->moment += (double)draft->bytes.level * (double)since_origin(now) - draft->moment;
        if (forget) {
            posted->allocs -= draft->frees;
            posted->frees -= draft->frees;
            posted->bytes.high = posted->bytes.level;
            site->name->book[TPI_POSTED].high = site->name->book[TPI_POSTED].level;
        }
    }
    if (forget) {
        ledger->book[TPI_POSTED].bytes.high = ledger->book[TPI_POSTED].bytes.level;
        ledger->book[TPI_POSTED].epoch++;
    }
}

int64_t tpi_site_at_peak(const tpi_ledger *ledger, const tpi_site_account *site) {
    const tpi_site_figures *figures = &site->book[TPI_DRAFT];
    return figures->epoch == ledger->book[TPI_DRAFT].epoch ? figures->at_peak
                                                           : figures->bytes.level;
}

double tpi_site_average(const tpi_site_account *site, int64_t start, int64_t now) {
    const tpi_site_figures *figures = &site->book[TPI_DRAFT];
    double area = (double)figures->bytes.level * (double)since_origin(now) - figures->moment;
    double average = area / (double)TPI_MAX(now - start, 1);
    return TPI_MAX(TPI_MIN(average, (double)figures->bytes.high), 0);
}
