#include "core/amrex/arenas.h"

#include "core/arena/arenas.h"
#include "core/arena/foreign.h"
#include "core/arena/heap.h"
#include "core/arena/receipt.h"
#include "core/profile/profile.h"
#include "core/timer/site.h"

#include <stdlib.h>
#include <string.h>

/* What AMReX's pools take from malloc at a time, unless a block is larger. */
enum { HUNK_BYTES = 8 << 20 };

typedef struct amrex_arena_entry {
    struct amrex_arena_entry *older;
    const void *stats; /* NULL once AMReX's arena is gone: the entry then serves a namesake */
    tp_arena *arena;
    bool made_arena, uses_malloc;
    bool is_used; /* by this arena of AMReX's; atomic */
    char name[];
} amrex_arena_entry;

/* The list is only pushed onto, so it needs no lock. */
static amrex_arena_entry *newest;

/* With a device, an arena that the program registered itself may be anywhere. The first few are the
 * pools, in the order of tp_private_amrex_memory. */
static const struct {
    const char *name;
    tpi_pool_place place;
} known[] = {{"Device Memory", TPI_ON_DEVICE}, {"Managed Memory", TPI_ON_DEVICE},
             {"Pinned Memory", TPI_ON_HOST},   {"Comms Memory", TPI_ON_DEVICE},
             {"Async Memory", TPI_ON_DEVICE},  {"Cpu Memory", TPI_ON_HOST}};

static tpi_pool_place place_of(const char *name, bool has_device) {
    for (size_t i = 0; has_device && i < TPI_COUNT(known); i++)
        if (strcmp(name, known[i].name) == 0)
            return known[i].place;
    return has_device ? TPI_PLACE_UNKNOWN : TPI_ON_HOST;
}

bool tpi_amrex_add_arena(const void *stats, const char *name, bool has_device) {
    tp_arena *arena = NULL;
    for (amrex_arena_entry *entry = TPI_ACQUIRE(newest); entry; entry = entry->older) {
        const void *none = NULL;
        if (strcmp(entry->name, name) != 0)
            continue;
        if (__atomic_compare_exchange_n(&entry->stats, &none, stats, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED)) {
            TPI_STORE(entry->is_used, false);
            tpi_foreign_open(entry->arena, place_of(name, has_device));
            return true;
        }
        arena = entry->arena;
    }
    amrex_arena_entry *fresh = tpi_malloc(sizeof *fresh + strlen(name) + 1);
    bool makes_arena = !arena;
    if (!fresh || (makes_arena && !(arena = tpi_arena_create_foreign(name)))) {
        free(fresh);
        return false;
    }
    tpi_foreign_open(arena, place_of(name, has_device));
    *fresh = (amrex_arena_entry){TPI_LOAD(newest), stats, arena, makes_arena, !has_device, false};
    memcpy(fresh->name, name, strlen(name) + 1);
    while (!__atomic_compare_exchange_n(&newest, &fresh->older, fresh, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED)) {
    }
    return true;
}

static amrex_arena_entry *entry_of(const void *stats) {
    amrex_arena_entry *entry = TPI_ACQUIRE(newest);
    while (entry && TPI_LOAD(entry->stats) != stats)
        entry = entry->older;
    return entry;
}

void tpi_amrex_remove_arena(const void *stats) {
    amrex_arena_entry *entry = entry_of(stats);
    if (!entry)
        return;
    tpi_foreign_close(entry->arena);
    TPI_STORE(entry->stats, NULL);
}

/* AMReX reserves an arena's init_size with its first block. */
TPI_COLD static void *count_first(amrex_arena_entry *entry, size_t bytes) {
    const char *timer = tpi_site_name(tpi_site_now());
    TPI_STORE(entry->is_used, true);
    return timer && tpi_is_reserver(timer) ? tpi_receipt_for_reservation(entry->arena, timer, bytes)
                                           : tpi_receipt_issue(entry->arena, bytes);
}

void *tpi_amrex_count_alloc(const void *stats, size_t bytes) {
    amrex_arena_entry *entry = entry_of(stats);
    if (!entry)
        return NULL;
    if (entry->uses_malloc)
        tpi_heap_cede_latest(bytes, HUNK_BYTES);
    return TPI_LIKELY(TPI_LOAD(entry->is_used)) ? tpi_receipt_issue(entry->arena, bytes)
                                                : count_first(entry, bytes);
}

void tpi_amrex_count_free(void *receipt, size_t bytes) {
    if (receipt)
        tpi_receipt_redeem(receipt, bytes);
}

/* Where two of AMReX's names stand for one pool, the first is the one that it registers. */
static bool is_alias(const tp_private_amrex_memory *memory, size_t pool) {
    for (size_t earlier = 0; earlier < pool; earlier++)
        if (memory->pools[earlier].address == memory->pools[pool].address)
            return true;
    return false;
}

void tpi_amrex_note_memory(const tp_private_amrex_memory *memory) {
    size_t on_device = 0;
    for (size_t pool = 0; pool < TPI_COUNT(memory->pools); pool++) {
        if (!memory->pools[pool].address || is_alias(memory, pool))
            continue;
        size_t held = memory->pools[pool].held;
        on_device += known[pool].place == TPI_ON_DEVICE ? held : 0;
        for (amrex_arena_entry *entry = TPI_ACQUIRE(newest); entry; entry = entry->older)
            if (entry->made_arena && strcmp(entry->name, known[pool].name) == 0)
                tpi_foreign_holds(entry->arena, held);
    }
    tpi_device_memory_is(memory->device_total, memory->device_free, on_device,
                         memory->device_ranks);
}

void tpi_amrex_describe_arenas(tpi_text *out) {
    for (const amrex_arena_entry *entry = TPI_ACQUIRE(newest); entry; entry = entry->older)
        if (entry->made_arena)
            tpi_printf(out, "%s: %zu bytes live, %zu at the peak\n", entry->name,
                       tp_arena_stat(entry->arena, TP_STAT_LIVE_BYTES),
                       tp_arena_stat(entry->arena, TP_STAT_PEAK_BYTES));
}
