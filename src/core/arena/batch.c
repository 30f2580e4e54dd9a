/* One thread's side of the accounts: every case that the fast paths of ledger.h leave. */
#include "core/arena/batch.h"
#include "base/clock.h"
#include "core/hooks/hooks.h"

/* Averages need the time of each change, but a clock read costs more than the change itself. So a
 * thread earns one read per CREDIT_MICROSECONDS, and without credit its changes share a reading. */
enum { CREDIT_MICROSECONDS = 4, MAX_CREDIT = 1024 };

/* Readers walk the unposted cells, so a program with ever new sites must not pile them up. */
enum { NEW_CELLS_PER_POSTING = 64 };

/* Smaller blocks are posted only every few calls anyway. */
enum { LEAST_FOR_SLACK = 16 << 10 };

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
        cell->ready_key = TPI_NOT_READY;
        cell->site = site;
        cell->name = name;
    }
    return cell;
}

tpi_site_cell *tpi_batch_add_cell(tpi_ledger *ledger, tpi_batch *batch, uint32_t key,
                                  const tp_path *path) {
    tpi_site_cell *cell = NULL;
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
    credit = batch->has_read_clock ? TPI_MIN(credit, MAX_CREDIT * price) : MAX_CREDIT * price;
    batch->has_read_clock = true;
    batch->is_hurried = credit < 2 * price;
    batch->clock_credit = TPI_MAX(credit - price, -price);
    batch->stamp = now;
    tpi_batch_unready(batch);
}

TPI_COLD static void list_site(tpi_ledger *ledger, tpi_site_account *site) {
    tpi_lock_take(&ledger->lock);
    tpi_ledger_list_site(ledger, site);
    tpi_lock_drop(&ledger->lock);
}

TPI_INLINE void add_moment(tpi_site_cell *cell, int64_t bytes) {
    double moment = cell->moment + (double)bytes * (double)cell->stamp;
    __atomic_store(&cell->moment, &moment, __ATOMIC_RELAXED);
}

TPI_INLINE void catch_up(tpi_ledger *ledger, tpi_batch *batch, tpi_site_cell *cell) {
    int64_t level = tpi_unposted_level(&cell->share.bytes);
    if (cell->epoch != batch->epoch) {
        TPI_STORE(cell->at_high, level);
        TPI_STORE(cell->epoch, batch->epoch);
    }
    if (cell->stamp != batch->stamp) {
        if (level != cell->stamped_level)
            add_moment(cell, level - cell->stamped_level);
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
}

TPI_INLINE void make_ready(tpi_batch *batch, tpi_site_cell *cell) {
    batch->by_key[cell->share.key % TPI_READY_CELLS] = cell;
    if (cell->ready_key == TPI_NOT_READY) {
        cell->ready_key = cell->share.key;
        cell->next_ready = batch->ready;
        batch->ready = cell;
    }
}

/* Gives whether that is a new high. */
TPI_INLINE bool move(tpi_unposted *unposted, int64_t bytes) {
    int64_t depth = unposted->depth - bytes;
    TPI_STORE(unposted->depth, TPI_MAX(depth, 0));
    TPI_STORE(unposted->high, unposted->high - TPI_MIN(depth, 0));
    return depth < 0;
}

TPI_INLINE void move_all(tpi_batch *batch, tpi_site_cell *cell, int64_t bytes) {
    move(&cell->share.bytes, bytes);
    move(&cell->name->bytes, bytes);
    if (move(&batch->bytes, bytes)) {
        TPI_BUMP(batch->epoch, 1);
        TPI_STORE(batch->high_time.stamp, batch->stamp);
        TPI_STORE(batch->high_time.steps, tpi_hooks_steps());
        tpi_batch_unready(batch);
    }
}

TPI_INLINE bool leaves_window(const tpi_unposted *unposted, int64_t bytes) {
    int64_t depth = unposted->depth - bytes;
    return depth >= TPI_WINDOW || unposted->high - depth > TPI_WINDOW;
}

static void post(tpi_ledger *ledger, tpi_batch *batch) {
    tpi_lock_take(&ledger->lock);
    tpi_ledger_post(ledger, batch);
    tpi_lock_drop(&ledger->lock);
}

/* An account's gauge without this thread's slack. That of other threads still counts. */
TPI_INLINE tpi_gauge ground_of(const tpi_gauge *posted, const tpi_unposted *own) {
    return (tpi_gauge){TPI_LOAD(posted->level) - own->slack, TPI_LOAD(posted->high)};
}

/* Slack moves the ground under the unposted bytes. So their high must not have been a peak, and
 * their level must not become one. A block that was never posted leaves no slack. */
TPI_INLINE bool slack_serves(const tpi_unposted *own, tpi_gauge ground, int64_t bytes) {
    int64_t moved = ground.level + bytes;
    return bytes <= own->slack && moved >= 0 && ground.level + own->high <= ground.high &&
           moved + TPI_MAX(own->high - own->depth, 0) <= ground.high;
}

/* The high comes down as far as it would else be taken for a peak. */
TPI_INLINE void spend_slack(tpi_unposted *own, tpi_gauge ground, int64_t bytes) {
    int64_t excess = ground.level + bytes + own->high - ground.high;
    TPI_STORE(own->slack, own->slack - bytes);
    if (excess > 0) {
        TPI_STORE(own->high, own->high - excess);
        TPI_STORE(own->depth, own->depth - excess);
    }
}

/* The caller holds the batch's lock. False: nothing has changed. */
TPI_INLINE bool change_slack(tpi_ledger *ledger, tpi_batch *batch, tpi_site_cell *cell,
                             int64_t bytes) {
    tpi_unposted *all = &batch->bytes, *site = &cell->share.bytes, *name = &cell->name->bytes;
    tpi_gauge in_all = ground_of(&ledger->posted, all);
    tpi_gauge in_site = ground_of(&cell->site->posted.bytes, site);
    tpi_gauge in_name = ground_of(&cell->site->name->posted, name);
    if (!batch->keeps_slack || !slack_serves(all, in_all, bytes) ||
        !slack_serves(site, in_site, bytes) || !slack_serves(name, in_name, bytes))
        return false;
    spend_slack(all, in_all, bytes);
    spend_slack(site, in_site, bytes);
    spend_slack(name, in_name, bytes);
    add_moment(cell, bytes);
    if (TPI_UNLIKELY(!cell->has_slack)) {
        cell->has_slack = true;
        cell->next_with_slack = batch->with_slack;
        batch->with_slack = cell;
    }
    return true;
}

/* A large change that needs the ledger. Afterwards the thread may keep slack. */
TPI_NOINLINE static void post_large(tpi_ledger *ledger, tpi_batch *batch, tpi_site_cell *cell,
                                    int64_t bytes) {
    tpi_lock_take(&ledger->lock);
    tpi_ledger_post_slack(ledger, batch, cell);
    move_all(batch, cell, bytes);
    tpi_ledger_post(ledger, batch);
    tpi_ledger_allow_slack(ledger, batch);
    tpi_lock_drop(&ledger->lock);
}

static void change_large(tpi_ledger *ledger, tpi_batch *batch, tpi_site_cell *cell, int64_t bytes) {
    tpi_lock_take(&batch->lock);
    bool done = change_slack(ledger, batch, cell, bytes);
    tpi_lock_drop(&batch->lock);
    if (TPI_UNLIKELY(!done))
        post_large(ledger, batch, cell, bytes);
}

TPI_INLINE void change(tpi_ledger *ledger, tpi_batch *batch, tpi_site_cell *cell, int64_t bytes,
                       int64_t *count, bool with_slack) {
    bool due = leaves_window(&batch->bytes, bytes) || leaves_window(&cell->share.bytes, bytes) ||
               leaves_window(&cell->name->bytes, bytes);
    if (!batch->is_hurried || due || (*count + 1) % TPI_ALLOCS_PER_READING == 0)
        read_clock(batch);
    catch_up(ledger, batch, cell);
    TPI_BUMP(*count, 1);
    /* With credit in hand, the next change stays off the fast path, so that it reads the clock. */
    if (batch->is_hurried)
        make_ready(batch, cell);
    if (due && with_slack) {
        change_large(ledger, batch, cell, bytes);
        return;
    }
    move_all(batch, cell, bytes);
    if (due)
        post(ledger, batch);
}

void tpi_batch_charge(tpi_ledger *ledger, tpi_batch *batch, tpi_site_cell *cell, size_t bytes,
                      bool with_slack) {
    change(ledger, batch, cell, (int64_t)bytes, &cell->allocs,
           with_slack && bytes >= LEAST_FOR_SLACK);
}

TPI_COLD static void credit_without_batch(tpi_ledger *ledger, uint32_t key, size_t bytes) {
    tpi_batch batch = {0};
    tpi_lock_take(&ledger->lock);
    tpi_site_cell cell = {.site = tpi_map_find(&ledger->sites, key), .name = &(tpi_share){0}};
    tpi_lock_drop(&ledger->lock);
    if (cell.site) {
        change(ledger, &batch, &cell, -(int64_t)bytes, &cell.frees, false);
        post(ledger, &batch);
    }
}

void tpi_batch_credit(tpi_ledger *ledger, tpi_batch *batch, uint32_t key, size_t bytes,
                      bool with_slack) {
    tpi_site_cell *cell = batch ? tpi_batch_cell(ledger, batch, key, NULL) : NULL;
    if (cell)
        change(ledger, batch, cell, -(int64_t)bytes, &cell->frees,
               with_slack && bytes >= LEAST_FOR_SLACK);
    else
        credit_without_batch(ledger, key, bytes);
}
