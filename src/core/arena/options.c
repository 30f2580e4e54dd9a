/* An arena's options, from parameters and from code. */
#include "base/error.h"
#include "core/arena/arenas.h"
#include "core/arena/limit.h"
#include "core/arena/release.h"
#include "core/arena/source_user.h"

#define ONLY_SUPPLIED "only an arena over supplied memory can have a held_limit"

static const size_t defaults[TPI_OPTIONS] = {[TP_OPTION_RELEASE_THRESHOLD] = SIZE_MAX};
static tpi_arena_settings current;

void tpi_arena_update_fast_path(tp_arena *arena) {
    bool has_headers = TPI_HAVE_JEMALLOC && arena->alive && !arena->user && !current.use_malloc &&
                       !current.check_frees && !TPI_LOAD(arena->had_malloc);
    TPI_STORE(arena->small_below, has_headers ? TPI_MAX_SMALL + 1 : 0);
    tpi_arena_shut_gates(arena);
}

static void set(tp_arena *arena, size_t option, size_t bytes) {
    tpi_lock_take(&arena->ledger.lock);
    if (option == TP_OPTION_LIMIT)
        tpi_limit_set(arena, bytes);
    else
        TPI_STORE(arena->option[option], bytes);
    if (option == TP_OPTION_HELD_LIMIT && arena->user)
        TPI_STORE(arena->user->may_hold, 0);
    tpi_lock_drop(&arena->ledger.lock);
    tpi_arena_update_fast_path(arena);
}

/* A threshold of SIZE_MAX asks to keep everything, but inside, that value means none was given. */
static size_t given(size_t option, size_t bytes) {
    return option == TP_OPTION_RELEASE_THRESHOLD ? TPI_MIN(bytes, SIZE_MAX - 1) : bytes;
}

/* A key can have no blank, so "_" in it also stands for one. */
static bool is_for(const tpi_arena_preset *preset, const tp_arena *arena) {
    const char *key = preset->arena, *name = arena->name;
    while (*key && (*key == *name || (*key == '_' && *name == ' ')))
        key++, name++;
    return *key == *name;
}

/* Options that an earlier run's parameters fixed go back to their defaults. */
static void apply_presets(tp_arena *arena) {
    unsigned earlier = arena->preset;
    arena->preset = 0;
    for (size_t i = 0; i < current.preset_count; i++) {
        tpi_arena_preset *preset = &current.presets[i];
        if (is_for(preset, arena)) {
            set(arena, preset->option, given(preset->option, preset->bytes));
            arena->preset |= 1U << preset->option;
            TPI_STORE(preset->applied, true);
        }
    }
    for (size_t option = 0; option < TPI_OPTIONS; option++)
        if ((earlier & ~arena->preset) >> option & 1)
            set(arena, option, defaults[option]);
    tpi_arena_update_fast_path(arena);
}

void tpi_arena_configure(tp_arena *arena) {
    arena->preset = (1U << TPI_OPTIONS) - 1;
    apply_presets(arena);
}

static tp_status reserve(tp_arena *arena) {
    size_t bytes = TPI_LOAD(arena->option[TP_OPTION_INIT_SIZE]);
    if (!bytes || arena->is_foreign || tpi_block_reserve(arena, bytes))
        return TP_OK;
    return TPI_FAIL(TP_NO_MEMORY, "%sarena \"%s\" cannot reserve its init_size of %zu bytes",
                    tpi_rank_label((char[TPI_RANK_LABEL_BYTES]){0}), arena->name, bytes);
}

void tpi_arena_reserve(tp_arena *arena) {
    if (reserve(arena) != TP_OK && !TPI_LOAD(tpi_arenas_quiet))
        tpi_warn("%s", tp_last_error());
}

void tpi_arenas_configure(const tpi_arena_settings *settings) {
    tpi_lock_take(&tpi_registry_lock);
    current = *settings;
    TPI_STORE(tpi_arenas_use_malloc, settings->use_malloc);
    TPI_STORE(tpi_arenas_check_frees, settings->check_frees);
    TPI_STORE(tpi_arenas_quiet, settings->quiet && !settings->check_frees);
    for (tp_arena *arena = tpi_arenas; arena; arena = arena->next)
        if (arena->alive)
            apply_presets(arena);
    tpi_lock_drop(&tpi_registry_lock);
    for (tp_arena *arena = TPI_ACQUIRE(tpi_arenas); arena; arena = TPI_ACQUIRE(arena->next))
        if (TPI_LOAD(arena->alive) && arena->preset >> TP_OPTION_INIT_SIZE & 1)
            tpi_arena_reserve(arena);
}

const char *tpi_arena_objection_to(const tpi_arena_preset *preset) {
    const tp_arena *arena = TPI_ACQUIRE(tpi_arenas);
    while (arena && !is_for(preset, arena))
        arena = TPI_ACQUIRE(arena->next);
    if (!arena || TPI_LOAD(arena->user))
        return NULL;
    if (tpi_arena_only_tracks(arena))
        return "that arena only counts another allocator's blocks";
    return preset->option == TP_OPTION_HELD_LIMIT ? ONLY_SUPPLIED : NULL;
}

tp_status tp_arena_set(tp_arena *arena, tp_option option, size_t bytes) {
    if (!arena || !TPI_LOAD(arena->alive) || (unsigned)option >= TPI_OPTIONS)
        return TPI_FAIL(TP_BAD_CALL, "tp_arena_set needs a live arena and a TP_OPTION_ value");
    if (option == TP_OPTION_HELD_LIMIT && bytes && !arena->user)
        return TPI_FAIL(TP_BAD_CALL, "arena \"%s\": " ONLY_SUPPLIED, arena->name);
    tpi_lock_take(&tpi_registry_lock);
    bool fixed = arena->preset >> option & 1;
    if (!fixed)
        set(arena, option, given(option, bytes));
    tpi_lock_drop(&tpi_registry_lock);
    if (option == TP_OPTION_RELEASE_THRESHOLD || option == TP_OPTION_HELD_LIMIT)
        (arena->user ? tpi_user_trim : tpi_arena_trim)(arena);
    return option == TP_OPTION_INIT_SIZE && !fixed ? reserve(arena) : TP_OK;
}
