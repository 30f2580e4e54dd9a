#include "core/timeline/store.h"

#include "base/fork.h"
#include "base/hash.h"
#include "base/process.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

enum { SMALL_PAGES_BYTES = 1 << 20 };

struct tpi_trace_store tpi_trace_store = {.epoch = 1};
static tpi_lane no_lane;
TPI_THREAD_LOCAL tpi_lane *tpi_own_lane = &no_lane;

/* Never unmapped: a thread may still be in a hook when the run ends. */
static tpi_chunk *chunks;
static size_t chunks_mapped, chunks_allowed, chunks_taken;

static tpi_lock lock = TPI_LOCK_INIT(TPI_LOCK_TIMELINE); /* for the lists of lanes */
static tpi_lane *free_lanes;
static pthread_key_t exit_key;
static bool have_exit_key;

bool tpi_store_extend(tpi_lane *lane) {
    size_t allowed = TPI_ACQUIRE(chunks_allowed);
    if (TPI_LOAD(chunks_taken) >= allowed)
        return false;
    size_t number = __atomic_fetch_add(&chunks_taken, 1, __ATOMIC_RELAXED);
    if (number >= allowed)
        return false;
    tpi_chunk *chunk = TPI_LOAD(chunks) + number;
    TPI_PUBLISH(*(lane->last ? &lane->last->next : &lane->first), chunk);
    lane->last = chunk;
    lane->free = chunk->records;
    lane->limit = chunk->records + TPI_CHUNK_RECORDS;
    return true;
}

/* The timers' own destructor ends what the thread left open. If it has yet to run, wait a round. */
static void release_lane(void *record) {
    tpi_lane *lane = record;
    if (lane->depth && lane->run == TPI_LOAD(tpi_trace_store.run)) {
        pthread_setspecific(exit_key, lane);
        return;
    }
    tpi_own_lane = &no_lane;
    tpi_lock_take(&lock);
    lane->next_free = free_lanes;
    free_lanes = lane;
    tpi_lock_drop(&lock);
}

static tpi_lane *take_lane(void) {
    tpi_lock_take(&lock);
    tpi_lane *lane = free_lanes;
    if (lane) {
        free_lanes = lane->next_free;
    } else if ((lane = tpi_pages_map(sizeof *lane))) {
        lane->next = tpi_trace_store.lanes;
        TPI_PUBLISH(tpi_trace_store.lanes, lane);
    }
    tpi_lock_drop(&lock);
    if (!lane)
        return NULL;
    lane->epoch = 0;
    TPI_STORE(lane->thread, tpi_thread_id());
    TPI_PUBLISH(lane->joined, false);
    if (have_exit_key)
        pthread_setspecific(exit_key, lane);
    return tpi_own_lane = lane;
}

tpi_lane *tpi_store_lane(void) {
    tpi_lane *lane = tpi_own_lane == &no_lane ? take_lane() : tpi_own_lane;
    unsigned run = TPI_ACQUIRE(tpi_trace_store.run);
    if (!lane || lane->run == run)
        return lane;
    lane->free = lane->limit = NULL;
    lane->first = lane->last = NULL;
    lane->depth = lane->dropped = 0;
    lane->joined = false;
    lane->thread = tpi_thread_id(); /* it changes across a fork */
    /* At once, so that busier threads cannot take the room for its open timers. */
    tpi_store_extend(lane);
    TPI_PUBLISH(lane->run, run);
    return lane;
}

tpi_arena_level *tpi_store_level(const char *arena) {
    size_t start = tpi_hash_word((uintptr_t)arena);
    for (size_t i = 0; i < TPI_TRACED_ARENAS; i++) {
        tpi_arena_level *level = &tpi_trace_store.levels[(start + i) % TPI_TRACED_ARENAS];
        const char *name = TPI_ACQUIRE(level->name);
        if (!name && __atomic_compare_exchange_n(&level->name, &name, arena, false,
                                                 __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
            return level;
        if (name == arena)
            return level;
    }
    return NULL;
}

static void set_up(void) {
    have_exit_key = pthread_key_create(&exit_key, release_lane) == 0;
    tpi_hold_at_fork(TPI_LOCK_TIMELINE, &lock, NULL, NULL);
}

/* Page faults would be most of the cost of recording, so all but the start is on huge pages. */
static bool map_chunks(size_t count) {
    size_t bytes = count * sizeof *chunks;
    char *memory = tpi_pages_map(bytes);
    if (!memory)
        return false;
    if (bytes > SMALL_PAGES_BYTES)
        madvise(memory + SMALL_PAGES_BYTES, bytes - SMALL_PAGES_BYTES, MADV_HUGEPAGE);
    TPI_STORE(chunks, (tpi_chunk *)memory);
    chunks_mapped = count;
    return true;
}

bool tpi_store_start(size_t bytes, tpi_step_window window) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct tpi_trace_store *store = &tpi_trace_store;
    size_t count = bytes / sizeof *chunks;
    pthread_once(&once, set_up);
    tpi_store_stop();
    if (count > chunks_mapped && !map_chunks(count))
        return false;
    TPI_STORE(chunks_taken, 0);
    TPI_PUBLISH(chunks_allowed, count);
    for (size_t i = 0; store->run && i < TPI_TRACED_ARENAS; i++)
        store->levels[i] = (tpi_arena_level){0};
    store->window = window;
    store->opened = store->closed = 0;
    store->state = window.first > 1 ? TPI_WINDOW_AHEAD : TPI_WINDOW_OPEN;
    store->main_thread = tpi_thread_id();
    store->dropped = 0;
    TPI_PUBLISH(store->run, store->run + 1);
    __atomic_add_fetch(&store->epoch, 1, __ATOMIC_RELEASE);
    return true;
}

/* The pages go back, and read as zeros. Locked pages cannot, and are cleared instead. */
void tpi_store_stop(void) {
    size_t used = TPI_MIN(TPI_LOAD(chunks_taken), chunks_mapped) * sizeof *chunks;
    int saved = errno;
    TPI_PUBLISH(chunks_allowed, 0);
    if (used && madvise(chunks, used, MADV_DONTNEED) != 0)
        memset(chunks, 0, used);
    errno = saved;
}
