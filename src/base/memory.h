/* The library's own memory. All of it comes through here, so that tests can make it fail. */
#ifndef TPI_BASE_MEMORY_H
#define TPI_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

/* The host's heap; release with free. Not for signal handlers. */
void *tpi_malloc(size_t bytes);
void *tpi_calloc(size_t count, size_t bytes);
void *tpi_realloc(void *block, size_t bytes);

/* Everything below is safe in a signal handler, and leaves errno alone. */

/* Zeroed pages, or NULL. */
void *tpi_pages_map(size_t bytes);
/* Like realloc, and copies nothing. */
void *tpi_pages_grow(void *pages, size_t bytes, size_t new_bytes);
void tpi_pages_unmap(void *pages, size_t bytes);

/* Sets 8 MiB of untouched address space aside, or as much as there is, for the report of a process
 * that has none left. Call it again to make up for what was used. */
void tpi_reserve_fill(void);
/* While it is open, this thread gets from the reserve the pages that the system refuses. Gives
 * whether it was open. */
bool tpi_reserve_open(bool open);

/* Blocks that never move and are released together. All zeros is an empty pool. Not locked. */
typedef struct tpi_pool {
    struct tpi_pool_chunk *chunks;
    char *next;
    size_t left;
    size_t mapped;
    bool failed; /* stays set after a refusal, so that a builder can check once, at its end */
} tpi_pool;

/* Zeroed and aligned to 16 bytes, or NULL. */
void *tpi_pool_alloc(tpi_pool *pool, size_t bytes);
void *tpi_pool_array(tpi_pool *pool, size_t count, size_t bytes);
/* On cache lines of its own. */
void *tpi_pool_lines(tpi_pool *pool, size_t bytes);
/* A terminated copy of `length` bytes. */
char *tpi_pool_text(tpi_pool *pool, const char *text, size_t length);
char *tpi_pool_string(tpi_pool *pool, const char *text);
/* Gives `items`, or a copy with room for item number `count`. The capacity is implied by `count`,
 * so the array must have been grown by this call alone, one item at a time, from NULL. */
void *tpi_pool_grow(tpi_pool *pool, void *items, size_t count, size_t item_bytes);
void tpi_pool_release(tpi_pool *pool);

#define TPI_NEW(pool, type, count) ((type *)tpi_pool_array(pool, count, sizeof(type)))
/* Adds an item to such an array, and counts it, unless memory ran out. */
#define TPI_APPEND(pool, items, count, ...)                                                        \
    do {                                                                                           \
        __typeof__(items) grown_ = tpi_pool_grow(pool, items, count, sizeof *grown_);              \
        if (grown_)                                                                                \
            ((items) = grown_)[(count)++] = __VA_ARGS__;                                           \
    } while (0)

/* For tests: the nth request from now fails, once (1 is the next). 0 fails none.
 * Gives what was left of the previous countdown. */
long tpi_memory_fail_at(long nth);

static inline size_t tpi_round_up(size_t value, size_t power_of_two) {
    return (value + power_of_two - 1) & ~(power_of_two - 1);
}

#endif
