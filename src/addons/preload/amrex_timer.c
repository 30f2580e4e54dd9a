#include "addons/preload/amrex_timer.h"

#include "addons/preload/preload.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

bool tpi_amrex_is_initializing;

/* The timers that one thread has started, outermost first. An OpenMP team may share a timer, so
 * this cannot be kept in it. It is on the heap, because every thread of every process pays for a
 * preload's thread-local data. */
typedef struct started_timers {
    size_t count;
    struct started_timer {
        const tpi_amrex_timer *timer;
        void *scope;
    } entries[TPI_MAX_DEPTH];
} started_timers;

static TPI_THREAD_LOCAL started_timers *started;
static pthread_key_t key;
static bool has_key;

static void end_thread(void *list) {
    started = NULL;
    free(list);
}

static void make_key(void) {
    has_key = pthread_key_create(&key, end_thread) == 0;
}

static bool has_list(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!started && (started = calloc(1, sizeof *started)) && !pthread_once(&once, make_key) &&
        has_key)
        pthread_setspecific(key, started);
    return started;
}

static struct started_timer *entry_of(const tpi_amrex_timer *timer) {
    for (size_t i = started ? started->count : 0; i-- > 0;)
        if (started->entries[i].timer == timer)
            return &started->entries[i];
    return NULL;
}

void tpi_amrex_timer_make(tpi_amrex_timer *timer, const char *prefix, const char *name,
                          bool starts) {
    size_t before = strlen(prefix), bytes = name ? strlen(name) + 1 : 1;
    *timer = (tpi_amrex_timer){&tpi_amrex_is_initializing, malloc(before + bytes), false};
    if (timer->name)
        memcpy(mempcpy(timer->name, prefix, before), name ? name : "", bytes);
    if (starts)
        tpi_amrex_timer_start(timer);
}

void tpi_amrex_timer_start(tpi_amrex_timer *timer) {
    static bool has_warned;
    if (!timer->name)
        return;
    if (tpi_amrex_is_initializing) {
        tp_private_adopt_name(timer->name);
        timer->only_names_memory = true;
        return;
    }
    if (!TP_PRIVATE_ON() || !has_list())
        return;
    if (entry_of(timer)) {
        if (!__atomic_exchange_n(&has_warned, true, __ATOMIC_RELAXED))
            tpi_preload_core()->warn("timer \"%.400s\" was started while running; ignored",
                                     timer->name);
        return;
    }
    void *scope = started->count < TPI_MAX_DEPTH ? tp_private_begin_text(timer->name) : NULL;
    if (scope)
        started->entries[started->count++] = (struct started_timer){timer, scope};
}

void tpi_amrex_timer_stop(tpi_amrex_timer *timer) {
    if (timer->only_names_memory) {
        tp_adopt_end();
        timer->only_names_memory = false;
        return;
    }
    struct started_timer *entry = entry_of(timer);
    if (!entry)
        return;
    void *scope = entry->scope;
    for (started->count--; entry != started->entries + started->count; entry++)
        entry[0] = entry[1];
    tp_private_end_scope(scope);
}

void tpi_amrex_timer_end(tpi_amrex_timer *timer) {
    tpi_amrex_timer_stop(timer);
    free(timer->name);
}
