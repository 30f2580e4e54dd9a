#include "addons/mpi/registry.h"

#include "base/hash.h"
#include "base/sort.h"

enum { BUCKETS = 4096, FIRST_SERIAL = 3, FREED_KEPT = 256 };

tpi_lock tpi_comms_lock = TPI_LOCK_INIT(TPI_LOCK_MPI_COMMUNICATORS);
unsigned tpi_comms_resets;

tpi_comm tpi_no_comm = {.serial = 1,
                        .lock = TPI_LOCK_INIT(TPI_LOCK_MPI_RECORD),
                        .about.listed = {.id = "none", .name = "(no communicator)", .made_by = ""}};
/* The sum of the records that were freed before the latest FREED_KEPT. */
static tpi_comm older = {
    .serial = 2,
    .lock = TPI_LOCK_INIT(TPI_LOCK_MPI_RECORD),
    .about.listed = {.id = "older", .name = "(freed earlier)", .made_by = "", .freed = true},
    .next = &tpi_no_comm};
/* Every record, unused ones included. The list is only pushed onto. */
static tpi_comm *records = &older;

static tpi_comm *buckets[BUCKETS], *unused;
static tpi_comm *freed[FREED_KEPT];
static uint64_t freed_count, next_serial = FIRST_SERIAL;
static tpi_pool pool;

bool tpi_recent_read(const tpi_recent *entry, tpi_recent *copy) {
    copy->start = TPI_ACQUIRE(entry->start);
    copy->ticks = TPI_ACQUIRE(entry->ticks);
    copy->bytes = TPI_ACQUIRE(entry->bytes);
    copy->operation = TPI_ACQUIRE(entry->operation);
    copy->peer = TPI_ACQUIRE(entry->peer);
    copy->aim = tpi_aim_load(&entry->aim);
    copy->polls = TPI_ACQUIRE(entry->polls);
    return copy->start && copy->start == TPI_LOAD(entry->start);
}

static tpi_comm **bucket_of(MPI_Comm handle) {
    return &buckets[tpi_hash_word((uint64_t)(uintptr_t)handle) % BUCKETS];
}

TPI_INLINE tpi_comm *search(MPI_Comm handle) {
    tpi_comm *record = TPI_ACQUIRE(*bucket_of(handle));
    while (record && TPI_ACQUIRE(record->handle) != handle)
        record = TPI_ACQUIRE(record->next_in_bucket);
    return record;
}

TPI_NOINLINE static tpi_comm *search_with_lock(MPI_Comm handle) {
    tpi_lock_take(&tpi_comms_lock);
    tpi_comm *record = search(handle);
    tpi_lock_drop(&tpi_comms_lock);
    return record;
}

/* A search without the lock can miss, if a record on its way moves to another bucket. */
tpi_comm *tpi_comm_find(MPI_Comm handle) {
    if (handle == MPI_COMM_NULL)
        return NULL;
    tpi_comm *record = search(handle);
    return TPI_LIKELY(record) ? record : search_with_lock(handle);
}

static void unlink_handle(tpi_comm *record) {
    tpi_comm **link = bucket_of(record->handle);
    while (*link != record)
        link = &(*link)->next_in_bucket;
    TPI_PUBLISH(*link, record->next_in_bucket);
    TPI_STORE(record->handle, MPI_COMM_NULL);
}

/* With a new serial, a call that is still in progress on it adds nothing. */
static void clear_figures(tpi_comm *record, uint64_t serial) {
    tpi_comm_lock(record);
    TPI_STORE(record->serial, serial);
    for (size_t i = 0; i < TPI_BLOCKS; i++)
        if (record->blocks[i])
            memset(record->blocks[i], 0, TPI_BLOCK_ROWS * sizeof(tpi_totals));
    memset(record->recent, 0, sizeof record->recent);
    tpi_comm_unlock(record);
}

static void recycle(tpi_comm *record) {
    clear_figures(record, 0);
    record->next_unused = unused;
    unused = record;
}

/* A record keeps its blocks when it is used again. If memory has run out, the figures are lost. */
static void add_totals(tpi_comm *record, unsigned operation, tpi_totals more) {
    tpi_totals **block = &record->blocks[operation / TPI_BLOCK_ROWS];
    if (!*block)
        TPI_PUBLISH(*block, tpi_pool_lines(&pool, TPI_BLOCK_ROWS * sizeof **block));
    if (*block)
        tpi_totals_add(*block + operation % TPI_BLOCK_ROWS, more);
}

static void fold(tpi_comm *record) {
    tpi_about *sum = &older.about;
    sum->listed.folded++;
    sum->listed.size = TPI_MAX(sum->listed.size, record->shape.size);
    sum->made_bytes += record->about.made_bytes;
    sum->freed_bytes += record->about.freed_bytes;
    tpi_comm_lock(record);
    for (unsigned i = 0; i < TPI_OPERATIONS; i++) {
        const tpi_totals *totals = tpi_comm_totals(record, i);
        if (totals)
            add_totals(&older, i, *totals);
    }
    tpi_comm_unlock(record);
    recycle(record);
}

void tpi_comm_count(tpi_comm *record, uint64_t serial, int operation, tpi_totals more) {
    tpi_lock_take(&tpi_comms_lock);
    record = record->serial == serial ? record : &older;
    tpi_comm_lock(record);
    add_totals(record, (unsigned)operation, more);
    tpi_comm_unlock(record);
    tpi_lock_drop(&tpi_comms_lock);
}

static void keep_among_freed(tpi_comm *record) {
    tpi_comm **place = &freed[freed_count++ % FREED_KEPT];
    if (*place)
        fold(*place);
    *place = record;
}

static void retire(tpi_comm *record) {
    unlink_handle(record);
    record->about.listed.freed = true;
    if (!record->holds)
        keep_among_freed(record);
}

void tpi_comm_hold(tpi_comm *record, uint64_t serial) {
    tpi_lock_take(&tpi_comms_lock);
    if (record->serial == serial && !record->about.listed.freed)
        record->holds++;
    tpi_lock_drop(&tpi_comms_lock);
}

void tpi_comm_release(tpi_comm *record, uint64_t serial) {
    tpi_lock_take(&tpi_comms_lock);
    if (record->serial == serial && record->holds && !--record->holds && record->about.listed.freed)
        keep_among_freed(record);
    tpi_lock_drop(&tpi_comms_lock);
}

static tpi_comm *take_record(void) {
    tpi_comm *record = unused;
    if (record) {
        unused = record->next_unused;
    } else if ((record = tpi_pool_lines(&pool, sizeof *record))) {
        record->handle = MPI_COMM_NULL;
        record->lock = (tpi_lock)TPI_LOCK_INIT(TPI_LOCK_MPI_RECORD);
        record->next = records;
        TPI_PUBLISH(records, record);
    }
    return record;
}

tpi_comm *tpi_comm_add(MPI_Comm handle, tpi_shape shape, const tpi_about *about) {
    tpi_lock_take(&tpi_comms_lock);
    /* The handle's last owner was freed unseen, or another thread has yet to say so. */
    tpi_comm *record = search(handle);
    if (record)
        retire(record);
    if ((record = take_record())) {
        record->shape = shape;
        record->about = *about;
        record->about.listed.size = shape.size;
        record->about.listed.rank = shape.rank;
        record->children = record->holds = 0;
        TPI_STORE(record->collectives, 0);
        TPI_PUBLISH(record->serial, next_serial++);
        TPI_PUBLISH(record->next_in_bucket, *bucket_of(handle));
        TPI_PUBLISH(record->handle, handle);
        TPI_PUBLISH(*bucket_of(handle), record);
    }
    tpi_lock_drop(&tpi_comms_lock);
    return record ? record : &tpi_no_comm;
}

void tpi_comm_freed(tpi_comm *record, uint64_t serial, int64_t resident_change) {
    tpi_lock_take(&tpi_comms_lock);
    if (serial >= FIRST_SERIAL && record->serial == serial) {
        record->about.freed_bytes = resident_change;
        if (!record->about.listed.freed)
            retire(record);
    }
    tpi_lock_drop(&tpi_comms_lock);
}

void tpi_comms_reset(bool live_too) {
    tpi_lock_take(&tpi_comms_lock);
    for (tpi_comm *record = records; record; record = record->next) {
        bool is_freed = record->about.listed.freed;
        if (record->serial >= FIRST_SERIAL && ((is_freed && !record->holds) || live_too)) {
            if (!is_freed)
                unlink_handle(record);
            recycle(record);
        } else {
            clear_figures(record, record->serial);
        }
    }
    TPI_BUMP(tpi_comms_resets, 1);
    memset(freed, 0, sizeof freed);
    tpi_about *sum = &older.about;
    sum->made_bytes = sum->freed_bytes = sum->listed.folded = sum->listed.size = 0;
    tpi_lock_drop(&tpi_comms_lock);
}

static int by_serial(const void *left, const void *right, const void *unused_context) {
    uint64_t a = (*(tpi_comm *const *)left)->serial, b = (*(tpi_comm *const *)right)->serial;
    (void)unused_context;
    return (a > b) - (a < b);
}

size_t tpi_comms_list(tpi_pool *scratch, const tpi_comm ***list) {
    const tpi_comm *first = TPI_ACQUIRE(records);
    size_t most = 0, count = 0;
    for (const tpi_comm *record = first; record; record = record->next)
        most++;
    *list = TPI_NEW(scratch, const tpi_comm *, most);
    for (const tpi_comm *record = first; *list && record; record = record->next)
        if (TPI_ACQUIRE(record->serial))
            (*list)[count++] = record;
    tpi_sort(*list, count, sizeof **list, by_serial, NULL);
    return count;
}
