/* What every wrapper does around the allocator's own function. */
#ifndef TPI_HEAP_WATCH_H
#define TPI_HEAP_WATCH_H

#include "core/arena/heap_host.h"

/* NULL while nothing is counted. */
extern TPI_HIDDEN const tpi_heap_calls *tpi_heap_core;
extern TPI_HIDDEN uint8_t tpi_heap_flags[TPI_HEAP_FLAGS];
extern TPI_HIDDEN TPI_THREAD_LOCAL struct tpi_heap_thread {
    tpi_heap_pace pace;
    int64_t slow_calls;
} tpi_heap_thread;

#define TPI_CALLER __builtin_return_address(0)

/* Counts the bytes, and gives whether that is all that the block needs. */
TPI_INLINE bool tpi_watch_passes(size_t bytes) {
    return TPI_LIKELY(bytes < TPI_HEAP_EXACT) &&
           TPI_LIKELY((tpi_heap_thread.pace.left -= (int64_t)bytes) >= 0);
}

TPI_INLINE bool tpi_watch_may_know(const void *block) {
    return TPI_UNLIKELY(TPI_LOAD(tpi_heap_flags[tpi_heap_flag_of(block)]));
}

/* Changes with each block. One of the allocator's functions may call another, and so come back to
 * us: the block is then counted already. */
TPI_INLINE int64_t tpi_watch_reading(void) {
    return tpi_heap_position(&tpi_heap_thread.pace) + tpi_heap_thread.slow_calls;
}

/* These three give `block`, which is NULL if the allocator refused. */

/* After tpi_watch_passes gave false. */
void *tpi_watch_note(void *block, size_t bytes, const void *caller);
/* Counts it, unless the reading has changed since `before`. */
void *tpi_watch_new(void *block, size_t bytes, int64_t before, const void *caller);
/* Calls `resize`, which is like realloc but may take a third argument. */
void *tpi_watch_resize(void *(*resize)(void *, size_t, uintptr_t), void *old, size_t bytes,
                       uintptr_t more, const void *caller);

#endif
