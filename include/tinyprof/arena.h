/* Named arenas, whose blocks are charged to the timer path that allocated them.
 * They work before tp_initialize, after tp_finalize and with the profiler off. */
#ifndef TINYPROF_ARENA_H
#define TINYPROF_ARENA_H

#include "status.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tp_arena tp_arena;

/* The name is copied. Gives NULL if it is NULL, empty or that of a live arena. The name of a
 * destroyed arena continues its figures. */
TP_API tp_arena *tp_arena_create(const char *name);

/* The arena called "default", made on first use. Destroying it only resets it. */
TP_API tp_arena *tp_arena_default(void);

/* These give NULL on failure, and set tp_last_error. Zero bytes give a block of their own. */
TP_API void *tp_arena_alloc(tp_arena *arena, size_t bytes); /* aligned as malloc's */
TP_API void *tp_arena_calloc(tp_arena *arena, size_t count, size_t bytes);
/* `alignment` is a power of two. */
TP_API void *tp_arena_alloc_aligned(tp_arena *arena, size_t alignment, size_t bytes);
/* Keeps the block's alignment, and moves its charge to the current timer. It counts as one free
 * and one allocation. A NULL block is allocated; on failure the old block is untouched. */
TP_API void *tp_arena_realloc(tp_arena *arena, void *block, size_t bytes);

/* From any thread; NULL is fine. A block that is not live in this arena is reported on stderr and
 * left alone. */
TP_API void tp_arena_free(tp_arena *arena, void *block);

/* Both free every block. No other thread may be using the arena. Its figures outlive it. */
TP_API void tp_arena_reset(tp_arena *arena);
TP_API void tp_arena_destroy(tp_arena *arena);

typedef enum tp_stat {
    TP_STAT_LIVE_BYTES = 0,
    TP_STAT_PEAK_BYTES = 1,     /* exact on one thread, within 64 KiB per thread on several */
    TP_STAT_RESIDENT_BYTES = 2, /* pages held, in use or kept for reuse; untouched ones count */
    TP_STAT_AVG_BYTES = 3,      /* live bytes, averaged over the run's time */
    TP_STAT_ALLOCS = 4,
    TP_STAT_FREES = 5,
    TP_STAT_FAILED = 6,   /* refused allocations */
    TP_STAT_BAD_FREES = 7 /* double frees, foreign pointers and frees into the wrong arena */
} tp_stat;

/* Gives 0 for a NULL arena. */
TP_API size_t tp_arena_stat(const tp_arena *arena, tp_stat which);

/* Where its live blocks allow it, an arena holds at most 1.3 times its peak plus 16 MiB, or its
 * init_size. With a release threshold, it is instead the live bytes, the threshold and 16 MiB. */
typedef enum tp_option {
    TP_OPTION_LIMIT = 0,             /* the most live bytes; 0, the default, is no limit */
    TP_OPTION_INIT_SIZE = 1,         /* bytes to reserve now, untouched */
    TP_OPTION_RELEASE_THRESHOLD = 2, /* the unused bytes to keep for reuse; SIZE_MAX keeps all */
    TP_OPTION_HELD_LIMIT = 3         /* the most supplied memory to hold, used or not; 0 is all */
} tp_option;

/* The parameter tiny_profiler.arena.NAME.OPTION, where it is given, wins over this call. Set a
 * first limit while no other thread is using the arena. */
TP_API tp_status tp_arena_set(tp_arena *arena, tp_option option, size_t bytes);

/* Memory that the program supplies: device, pinned or huge pages. The library takes it in multiples
 * of 2 MiB, or if that is refused just what it needs, and never reads or writes it. The callbacks
 * may throw, jump, block or call the library, but not reset or destroy their own arena. */
typedef struct tp_memory {
    size_t size; /* set by TP_MEMORY_INIT, so that the struct can grow */
    void *user;
    void *(*acquire)(void *user, size_t bytes); /* NULL refuses */
    void (*release)(void *user, void *chunk, size_t bytes);
    /* Optional. Without them, tp_arena_calloc and tp_arena_realloc fail. */
    void (*zero)(void *user, void *block, size_t bytes);
    void (*copy)(void *user, void *to, const void *from, size_t bytes);
} tp_memory;

#define TP_MEMORY_INIT                                                                             \
    { sizeof(tp_memory), NULL, NULL, NULL, NULL, NULL }

/* Like tp_arena_create; `memory` is copied. Blocks are aligned to 256 bytes. */
TP_API tp_arena *tp_arena_create_over(const char *name, const tp_memory *memory);

/* Count a block that another allocator made, and its end. The library never touches or frees it.
 * It counts towards the limit, but is never refused: passing the limit gives a warning. */
TP_API tp_status tp_arena_track(tp_arena *arena, const void *block, size_t bytes);
TP_API tp_status tp_arena_untrack(tp_arena *arena, const void *block);

#ifdef __cplusplus
}
#endif
#endif
