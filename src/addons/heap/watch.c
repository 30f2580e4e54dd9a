#include "addons/heap/watch.h"

const tpi_heap_calls *tpi_heap_core;
uint8_t tpi_heap_flags[TPI_HEAP_FLAGS];
TPI_THREAD_LOCAL struct tpi_heap_thread tpi_heap_thread;

void *tpi_watch_note(void *block, size_t bytes, const void *caller) {
    tpi_heap_thread.slow_calls++;
    tpi_heap_core->note(&tpi_heap_thread.pace, block, bytes, caller);
    if (!block && bytes)
        tpi_heap_core->refused(bytes);
    return block;
}

void *tpi_watch_new(void *block, size_t bytes, int64_t before, const void *caller) {
    if (TPI_UNLIKELY(tpi_watch_reading() != before))
        return block;
    if (!tpi_watch_passes(bytes))
        return tpi_watch_note(block, bytes, caller);
    if (TPI_UNLIKELY(!block) && bytes)
        tpi_heap_core->refused(bytes);
    return block;
}

/* A size of 0 frees the block, and may give NULL. */
void *tpi_watch_resize(void *(*resize)(void *, size_t, uintptr_t), void *old, size_t bytes,
                       uintptr_t more, const void *caller) {
    tpi_block record;
    bool is_known = tpi_watch_may_know(old) && tpi_heap_core->lift(old, &record);
    int64_t before = tpi_watch_reading();
    void *block = resize(old, bytes, more);
    if (is_known)
        tpi_heap_core->drop(&record, block || !bytes);
    return tpi_watch_new(block, bytes, before, caller);
}
