/* One thread's side of the accounts: every case that the fast paths of ledger.h leave. */
#include "base/clock.h"
#include "core/arena/ledger.h"

/* Averages need the time of each change, but a clock read costs more than the change itself. So a
 * thread earns one read per CREDIT_MICROSECONDS, and without credit its changes share a reading. */
enum { CREDIT_MICROSECONDS = 4, MAX_CREDIT = 1024 };

/* Readers walk the unposted cells, so a program with ever new sites must not pile them up. */
enum { NEW_CELLS_PER_POSTING = 64 };

static tpi_site_account *add_site(tpi_ledger *ledger, const tp_path *path) {
    uint32_t name_key = tpi_site_name_number(path), key = tpi_site_number(path);
    tpi_name_account *name = tpi_map_find(&ledger->names, name_key);
    if (!name && !(name = tpi_map_add(&ledger->names, &ledger->pool, name_key, sizeof *name)))
        return NULL;
    tpi_site_account *site = tpi_map_add(&ledger->sites, &ledger->pool, key, sizeof *site);
    if (site) {
        site->path = path;
        site->name = name;
    }
    return site;
}

/* Finds the batch's share of an account, or adds one of `bytes` to the account's list. */
static tpi_share *share_of(tpi_batch *batch, tpi_map *map, uint32_t key, tpi_share **list,
                           size_t bytes) {
    tpi_share *share = tpi_map_find(map, key);
    if (share || !(share = tpi_map_add(map, &batch->pool, key, bytes)))
        return share;
    while (*list && (*list)->batch > batch->number)
        list = &(*list)->next;
    share->batch = batch->number;
    share->next = *list;
    TPI_PUBLISH(*list, share);
    return share;
}

static tpi_site_cell *add_cell(tpi_batch *batch, tpi_site_account *site) {
    tpi_share *name =
        share_of(batch, &batch->names, site->name->key, &site->name->shares, sizeof *name);
    if (!name)
        return NULL;
    tpi_site_cell *cell =
        (tpi_site_cell *)share_of(batch, &batch->cells, site->key, &site->shares, sizeof *cell);
    if (cell) {
        cell->site = site;
        cell->name = name;
    }
    return cell;
}

tpi_site_cell *tpi_batch_cell(tpi_ledger *ledger, tpi_batch *batch, uint32_t key,
                              const tp_path *path) {
    tpi_site_cell *cell = tpi_map_find(&batch->cells, key);
    if (cell)
        return cell;
    tpi_lock_take(&ledger->lock);
    tpi_site_account *site = tpi_map_find(&ledger->sites, key);
    if (site || (path && (site = add_site(ledger, path))))
        cell = add_cell(batch, site);
    if (cell && batch->cells.count % NEW_CELLS_PER_POSTING == 0)
        tpi_ledger_post(ledger, batch);
    tpi_lock_drop(&ledger->lock);
    return cell;
}

static void read_clock(tpi_batch *batch) {
    int64_t now = tpi_clock_now() - tpi_clock_origin();
    int64_t price = CREDIT_MICROSECONDS * tpi_clock_ticks_per_microsecond();
    int64_t credit = batch->clock_credit + now - batch->stamp;
    credit = batch->version ? TPI_MIN(credit, MAX_CREDIT * price) : MAX_CREDIT * price;
    batch->is_hurried = credit < 2 * price;
    batch->clock_credit = TPI_MAX(credit - price, -price);
    batch->stamp = now;
    batch->version++;
}

TPI_COLD static void list_site(tpi_ledger *ledger, tpi_site_account *site) {
    tpi_lock_take(&ledger->lock);
    tpi_ledger_list_site(ledger, site);
    tpi_lock_drop(&ledger->lock);
}

static void catch_up(tpi_ledger *ledger, tpi_batch *batch, tpi_site_cell *cell) {
    int64_t level = cell->share.bytes.level;
    if (cell->epoch != batch->epoch) {
        TPI_STORE(cell->at_high, level);
        TPI_STORE(cell->epoch, batch->epoch);
    }
    if (cell->stamp != batch->stamp) {
        double moment = cell->moment + (double)(level - cell->stamped_level) * (double)cell->stamp;
        __atomic_store(&cell->moment, &moment, __ATOMIC_RELAXED);
        TPI_STORE(cell->stamped_level, level);
        TPI_STORE(cell->stamp, batch->stamp);
    }
    if (!cell->changed) {
        if (TPI_UNLIKELY(!TPI_LOAD(cell->site->is_in_run)))
            list_site(ledger, cell->site);
        cell->changed = true;
        cell->next_changed = batch->changed;
        TPI_PUBLISH(batch->changed, cell);
    }
    cell->version = batch->version;
}

TPI_INLINE bool move(tpi_gauge *gauge, int64_t bytes) {
    int64_t level = gauge->level + bytes;
    bool new_high = level > gauge->high;
    TPI_STORE(gauge->level, level);
    TPI_STORE(gauge->high, new_high ? level : gauge->high);
    return new_high;
}

static bool leaves_window(const tpi_gauge *gauge, int64_t bytes) {
    return gauge->level + bytes > TPI_WINDOW_ABOVE || gauge->level + bytes < TPI_WINDOW_BELOW;
}

static void post(tpi_ledger *ledger, tpi_batch *batch) {
    tpi_lock_take(&ledger->lock);
    tpi_ledger_post(ledger, batch);
    tpi_lock_drop(&ledger->lock);
}

TPI_INLINE void change(tpi_ledger *ledger, tpi_batch *batch, tpi_site_cell *cell, int64_t bytes,
                       int64_t *count) {
    bool due = leaves_window(&batch->bytes, bytes) || leaves_window(&cell->share.bytes, bytes) ||
               leaves_window(&cell->name->bytes, bytes);
    if (!batch->is_hurried || due || (*count + 1) % TPI_ALLOCS_PER_READING == 0)
        read_clock(batch);
    if (cell->version != batch->version)
        catch_up(ledger, batch, cell);
    TPI_BUMP(*count, 1);
    move(&cell->share.bytes, bytes);
    move(&cell->name->bytes, bytes);
    if (move(&batch->bytes, bytes)) {
        TPI_BUMP(batch->epoch, 1);
        batch->version++;
    }
    /* With credit in hand, keep the next change off the fast path, so that it reads the clock. */
    batch->version += !batch->is_hurried;
    if (due)
        post(ledger, batch);
}

void tpi_batch_charge(tpi_ledger *ledger, tpi_batch *batch, tpi_site_cell *cell, size_t bytes) {
    change(ledger, batch, cell, (int64_t)bytes, &cell->allocs);
}

TPI_COLD static void credit_without_batch(tpi_ledger *ledger, uint32_t key, size_t bytes) {
    tpi_batch batch = {0};
    tpi_lock_take(&ledger->lock);
    tpi_site_cell cell = {.site = tpi_map_find(&ledger->sites, key), .name = &(tpi_share){0}};
    tpi_lock_drop(&ledger->lock);
    if (cell.site) {
        change(ledger, &batch, &cell, -(int64_t)bytes, &cell.frees);
        post(ledger, &batch);
    }
}

void tpi_batch_credit(tpi_ledger *ledger, tpi_batch *batch, uint32_t key, size_t bytes) {
    tpi_site_cell *cell = batch ? tpi_batch_cell(ledger, batch, key, NULL) : NULL;
    if (cell)
        change(ledger, batch, cell, -(int64_t)bytes, &cell->frees);
    else
        credit_without_batch(ledger, key, bytes);
}
