#include "addons/mpi/handles.h"

#include "base/hash.h"

/* Each older entry of a handle waits for a thread, or for nobody if the handle was freed unseen. */
enum { FIRST_BUCKETS = 512, MOST_OLDER = 256 };

/* In a bucket, the entries of one handle stand newest first. */
typedef struct handle_table {
    tpi_handle **buckets;
    size_t size, count;
} handle_table;

tpi_lock tpi_handles_lock = TPI_LOCK_INIT(TPI_LOCK_MPI_HANDLES);
uint64_t tpi_handles_time;
tpi_handle *tpi_all_handles;

static handle_table tables[TPI_HANDLE_KINDS];
static tpi_handle *unused;
static tpi_pool pool;

TPI_INLINE tpi_handle **bucket_of(const handle_table *table, uintptr_t key) {
    return &table->buckets[tpi_hash_word(key) & (table->size - 1)];
}

/* Without the memory, the buckets only get longer. */
static TPI_COLD void grow(handle_table *table) {
    handle_table grown = {NULL, table->size ? 2 * table->size : FIRST_BUCKETS, table->count};
    if (!(grown.buckets = tpi_pages_map(grown.size * sizeof(tpi_handle *))))
        return;
    for (size_t i = 0; i < table->size; i++)
        for (tpi_handle *entry = table->buckets[i], *next; entry; entry = next) {
            tpi_handle **end = bucket_of(&grown, entry->key);
            while (*end)
                end = &(*end)->next;
            next = entry->next;
            entry->next = NULL;
            *end = entry;
        }
    if (table->size)
        tpi_pages_unmap(table->buckets, table->size * sizeof(tpi_handle *));
    *table = grown;
}

TPI_INLINE void unlink_entry(handle_table *table, tpi_handle **link) {
    tpi_handle *entry = *link;
    *link = entry->next;
    TPI_STORE(entry->awaited, TPI_NOT_PENDING);
    entry->next = unused;
    unused = entry;
    table->count--;
    if (entry->lasts)
        tpi_comm_release(entry->maker.record, entry->maker.serial);
}

static TPI_NOINLINE void drop_oldest(handle_table *table, uintptr_t key) {
    size_t older = 0, most = tpi_mpi_threaded ? MOST_OLDER : 0;
    for (tpi_handle **link = bucket_of(table, key); *link;)
        if ((*link)->key == key && ++older > most)
            unlink_entry(table, link);
        else
            link = &(*link)->next;
}

static TPI_COLD tpi_handle *new_entry(void) {
    tpi_handle *entry = tpi_pool_alloc(&pool, sizeof *entry);
    if (entry) {
        entry->awaited = TPI_NOT_PENDING;
        entry->older = tpi_all_handles;
        TPI_PUBLISH(tpi_all_handles, entry);
    }
    return entry;
}

TPI_INLINE void set_maker(tpi_handle *entry, const tpi_call *call) {
    TPI_STORE(entry->maker.record, call->record);
    entry->maker.serial = call->serial;
    TPI_STORE(entry->maker.peer, call->peer);
}

tpi_handle *tpi_handle_add(tpi_handle_kind kind, uintptr_t key, const tpi_call *call,
                           bool may_share, bool lasts, tpi_maker *earlier) {
    handle_table *table = &tables[kind];
    if (TPI_UNLIKELY(table->count >= table->size)) {
        grow(table);
        if (!table->size)
            return NULL;
    }
    tpi_handle **bucket = bucket_of(table, key), *entry = *bucket;
    while (entry && entry->key != key)
        entry = entry->next;
    if (entry && entry->may_share && may_share) {
        *earlier = entry->maker;
        set_maker(entry, call);
        entry->holders++;
        entry->was_shared = true;
        return entry;
    }
    if (entry)
        drop_oldest(table, key);
    if ((entry = unused))
        unused = entry->next;
    else if (!(entry = new_entry()))
        return NULL;
    TPI_BUMP(tpi_handles_time, 1);
    entry->next = *bucket;
    entry->key = key;
    entry->birth = tpi_handles_time;
    set_maker(entry, call);
    entry->holders = 1;
    entry->may_share = may_share;
    entry->was_shared = false;
    entry->lasts = lasts;
    entry->due.room = 0;
    *bucket = entry;
    table->count++;
    if (lasts)
        tpi_comm_hold(call->record, call->serial);
    return entry;
}

tpi_handle *tpi_handle_find(tpi_handle_kind kind, tpi_ticket ticket) {
    const handle_table *table = &tables[kind];
    tpi_handle *entry = table->count ? *bucket_of(table, ticket.key) : NULL;
    while (entry && (entry->key != ticket.key || entry->birth > ticket.time))
        entry = entry->next;
    return entry;
}

void tpi_handle_remove(tpi_handle_kind kind, tpi_handle *entry) {
    if (--entry->holders)
        return;
    tpi_handle **link = bucket_of(&tables[kind], entry->key);
    while (*link != entry)
        link = &(*link)->next;
    unlink_entry(&tables[kind], link);
}

/* Every message from MPI_PROC_NULL has the same handle. */
void tpi_handle_keep(tpi_handle_kind kind, uintptr_t key, const tpi_call *call) {
    tpi_maker earlier;
    tpi_handles_take();
    tpi_handle_add(kind, key, call, kind == TPI_MESSAGE, kind != TPI_MESSAGE, &earlier);
    tpi_handles_drop();
}

tpi_ticket tpi_handle_use(tpi_handle_kind kind, uintptr_t key, tpi_call *call) {
    tpi_ticket ticket = tpi_ticket_for(key);
    tpi_handles_take();
    const tpi_handle *entry = tpi_handle_find(kind, ticket);
    if (entry)
        tpi_charge_to_maker(call, &entry->maker);
    tpi_handles_drop();
    return ticket;
}

void tpi_handle_forget(tpi_handle_kind kind, tpi_ticket ticket) {
    tpi_handles_take();
    tpi_handle *entry = tpi_handle_find(kind, ticket);
    if (entry)
        tpi_handle_remove(kind, entry);
    tpi_handles_drop();
}

void tpi_handle_owe(tpi_handle_kind kind, tpi_ticket ticket, tpi_due due) {
    tpi_handles_take();
    tpi_handle *entry = tpi_handle_find(kind, ticket);
    if (entry)
        entry->due = due;
    tpi_handles_drop();
}

void tpi_handle_pay(tpi_handle_kind kind, tpi_ticket ticket, const MPI_Status *status) {
    tpi_handles_take();
    tpi_handle *entry = tpi_handle_find(kind, ticket);
    if (entry && entry->due.room) {
        tpi_due_pay(&entry->due, entry->maker.record, entry->maker.serial, status);
        entry->due.room = 0;
    }
    tpi_handles_drop();
}
