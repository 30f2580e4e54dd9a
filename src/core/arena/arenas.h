/* What the runtime needs of the arenas. */
#ifndef TPI_ARENA_ARENAS_H
#define TPI_ARENA_ARENAS_H

#include "core/timer/timer.h"
#include "tinyprof/arena.h"

/* An option that a parameter gives, for an arena that may not exist yet. */
typedef struct tpi_arena_preset {
    const char *key, *arena;
    tp_option option;
    size_t bytes;
    bool applied; /* set by the arenas */
} tpi_arena_preset;

typedef struct tpi_arena_settings {
    bool use_malloc, check_frees;
    bool quiet;
    tpi_arena_preset *presets; /* must last until the next call */
    size_t preset_count;
} tpi_arena_settings;

/* Applies to the arenas that exist, and to later ones. */
void tpi_arenas_configure(const tpi_arena_settings *settings);

/* Why the preset can have no effect on the arena that it names, or NULL. */
const char *tpi_arena_objection_to(const tpi_arena_preset *preset);

/* Like tp_arena_create, for an arena that will only count: see foreign.h. */
tp_arena *tpi_arena_create_foreign(const char *name);

/* Starts the averages. After the first run it also forgets all but the live blocks. */
void tpi_arenas_start(int64_t now);

/* Visits the arenas that are not destroyed. `name` is the pointer that their hook events carry. */
void tpi_arenas_each(void (*visit)(const char *name, size_t live_bytes));

/* Safe in a signal handler if the capture is urgent. False: out of memory. */
bool tpi_arenas_capture(tpi_capture *capture);
/* Likewise. A shortened capture is to keep the paths of the largest sites. */
bool tpi_arenas_choose(tpi_capture *capture);

#endif
