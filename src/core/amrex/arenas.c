#include "core/amrex/arenas.h"

#include "core/arena/arenas.h"
#include "core/arena/receipt.h"

#include <stdlib.h>
#include <string.h>

typedef struct amrex_arena_entry {
    struct amrex_arena_entry *older;
    const void *stats; /* NULL once AMReX's arena is gone: the entry then serves a namesake */
    tp_arena *arena;
    bool made_arena;
    char name[];
} amrex_arena_entry;

/* The list is only pushed onto, so it needs no lock. */
static amrex_arena_entry *newest;

/* AMReX's other arenas are on the device, or may be, if it has one. */
static bool is_always_on_host(const char *name) {
    return strcmp(name, "Cpu Memory") == 0 || strcmp(name, "Pinned Memory") == 0;
}

bool tpi_amrex_add_arena(const void *stats, const char *name, bool has_device) {
    tp_arena *arena = NULL;
    for (amrex_arena_entry *entry = TPI_ACQUIRE(newest); entry; entry = entry->older) {
        const void *none = NULL;
        if (strcmp(entry->name, name) != 0)
            continue;
        if (__atomic_compare_exchange_n(&entry->stats, &none, stats, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
            return true;
        arena = entry->arena;
    }
    amrex_arena_entry *fresh = tpi_malloc(sizeof *fresh + strlen(name) + 1);
    bool makes_arena = !arena;
    if (!fresh || (makes_arena && !(arena = tp_arena_create(name)))) {
        free(fresh);
        return false;
    }
    if (!has_device || is_always_on_host(name))
        tpi_arena_mark_on_host(arena);
    *fresh = (amrex_arena_entry){TPI_LOAD(newest), stats, arena, makes_arena};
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
    if (entry)
        TPI_STORE(entry->stats, NULL);
}

void *tpi_amrex_count_alloc(const void *stats, size_t bytes) {
    const amrex_arena_entry *entry = entry_of(stats);
    return entry ? tpi_receipt_issue(entry->arena, bytes) : NULL;
}

void tpi_amrex_count_free(void *receipt, size_t bytes) {
    if (receipt)
        tpi_receipt_redeem(receipt, bytes);
}

void tpi_amrex_describe_arenas(tpi_text *out) {
    for (const amrex_arena_entry *entry = TPI_ACQUIRE(newest); entry; entry = entry->older)
        if (entry->made_arena)
            tpi_printf(out, "%s: %zu bytes live, %zu at the peak\n", entry->name,
                       tp_arena_stat(entry->arena, TP_STAT_LIVE_BYTES),
                       tp_arena_stat(entry->arena, TP_STAT_PEAK_BYTES));
}
