#include "base/memory.h"

#include "base/aside.h"
#include "base/compiler.h"
#include "base/progress.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define TPI_ASAN 1
#endif
#endif

/* Gaps between a pool's blocks let AddressSanitizer see overflows inside it. */
#if defined(TPI_ASAN) || defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
enum { GAP = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(at, bytes) ((void)(at), (void)(bytes))
#define ASAN_UNPOISON_MEMORY_REGION(at, bytes) ((void)(at), (void)(bytes))
enum { GAP = 0 };
#endif

enum { SMALLEST_CHUNK = 16 << 10, LARGEST_CHUNK = 4 << 20, FIRST_CAPACITY = 4 };

struct tpi_pool_chunk {
    _Alignas(16) struct tpi_pool_chunk *next;
    size_t bytes;
};

TPI_THREAD_LOCAL int tpi_aside;

static long countdown;

long tpi_memory_fail_at(long nth) {
    return __atomic_exchange_n(&countdown, nth, __ATOMIC_RELAXED);
}

static bool must_fail(void) {
    return TPI_LOAD(countdown) > 0 && __atomic_sub_fetch(&countdown, 1, __ATOMIC_RELAXED) == 0;
}

void *tpi_malloc(size_t bytes) {
    void *block = NULL;
    TPI_ASIDE(block = must_fail() ? NULL : malloc(bytes ? bytes : 1));
    return block;
}

void *tpi_calloc(size_t count, size_t bytes) {
    void *block = NULL;
    TPI_ASIDE(block = must_fail() ? NULL : calloc(count ? count : 1, bytes ? bytes : 1));
    return block;
}

void *tpi_realloc(void *block, size_t bytes) {
    TPI_ASIDE(block = must_fail() ? NULL : realloc(block, bytes ? bytes : 1));
    return block;
}

static void *map_fresh(size_t bytes) {
    int saved = errno;
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = saved;
    return pages == MAP_FAILED ? NULL : pages;
}

/* The reserve is one mapping. Pages that are cut from its end are then like any others, and go back
 * to the system. Its address and its number of pages share a word, so that it needs no lock.
 * Another thread may take each page that a report frees, and the report then uses over half. */
enum { RESERVE_BYTES = 8 << 20, PAGE_COUNT_MASK = 4095 };
static uintptr_t reserve;
static TPI_THREAD_LOCAL bool is_reserve_open;

static void *reserve_start(uintptr_t word) {
    return (void *)(word & ~(uintptr_t)PAGE_COUNT_MASK);
}

static void release_reserve(uintptr_t word) {
    tpi_pages_unmap(word & PAGE_COUNT_MASK ? reserve_start(word) : NULL,
                    (word & PAGE_COUNT_MASK) * (size_t)getpagesize());
}

void tpi_reserve_fill(void) {
    size_t page = (size_t)getpagesize(), count = RESERVE_BYTES / page;
    if ((TPI_LOAD(reserve) & PAGE_COUNT_MASK) == count)
        return;
    release_reserve(__atomic_exchange_n(&reserve, 0, __ATOMIC_ACQ_REL));
    void *pages = NULL;
    while (count && !(pages = map_fresh(count * page)))
        count = count * 7 / 8;
    release_reserve(__atomic_exchange_n(&reserve, (uintptr_t)pages | count, __ATOMIC_ACQ_REL));
}

bool tpi_reserve_open(bool open) {
    bool was_open = is_reserve_open;
    is_reserve_open = open;
    return was_open;
}

static void *map_reserved(size_t bytes) {
    size_t page = (size_t)getpagesize(), count = (bytes - 1) / page + 1;
    uintptr_t word = TPI_LOAD(reserve);
    while (is_reserve_open && count <= (word & PAGE_COUNT_MASK))
        if (__atomic_compare_exchange_n(&reserve, &word, word - count, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_RELAXED))
            return (char *)reserve_start(word) + ((word & PAGE_COUNT_MASK) - count) * page;
    return NULL;
}

static void *map(size_t bytes) {
    void *pages = map_fresh(bytes);
    return pages ? pages : map_reserved(bytes);
}

void *tpi_pages_map(size_t bytes) {
    return must_fail() ? NULL : map(bytes);
}

void *tpi_pages_grow(void *pages, size_t bytes, size_t new_bytes) {
    if (!pages || must_fail())
        return pages ? NULL : tpi_pages_map(new_bytes);
    int saved = errno;
    void *larger = mremap(pages, bytes, new_bytes, MREMAP_MAYMOVE);
    errno = saved;
    if (larger == MAP_FAILED && (larger = map_reserved(new_bytes))) {
        memcpy(larger, pages, bytes);
        munmap(pages, bytes);
    }
    return larger;
}

void tpi_pages_unmap(void *pages, size_t bytes) {
    if (pages)
        munmap(pages, bytes);
}

static bool add_chunk(tpi_pool *pool, size_t needed) {
    size_t usual = TPI_MIN(TPI_MAX(pool->mapped, (size_t)SMALLEST_CHUNK), (size_t)LARGEST_CHUNK);
    size_t bytes = TPI_MAX(usual, needed + sizeof(struct tpi_pool_chunk));
    struct tpi_pool_chunk *chunk = map(bytes);
    if (!chunk)
        return false;
    *chunk = (struct tpi_pool_chunk){pool->chunks, bytes};
    pool->chunks = chunk;
    pool->next = (char *)(chunk + 1);
    pool->left = bytes - sizeof *chunk;
    pool->mapped += bytes;
    ASAN_POISON_MEMORY_REGION(pool->next, pool->left);
    return true;
}

static void *take(tpi_pool *pool, size_t bytes, size_t alignment) {
    tpi_progress();
    size_t most = bytes + alignment + GAP;
    if (bytes > SIZE_MAX / 2 || must_fail() || (most > pool->left && !add_chunk(pool, most))) {
        pool->failed = true;
        return NULL;
    }
    size_t padding = -(uintptr_t)pool->next & (alignment - 1);
    char *block = pool->next + padding;
    pool->next = block + bytes + GAP;
    pool->left -= padding + bytes + GAP;
    ASAN_UNPOISON_MEMORY_REGION(block, bytes);
    return block;
}

void *tpi_pool_alloc(tpi_pool *pool, size_t bytes) {
    return take(pool, bytes, 16);
}

void *tpi_pool_array(tpi_pool *pool, size_t count, size_t bytes) {
    size_t total = 0;
    return take(pool, __builtin_mul_overflow(count, bytes, &total) ? SIZE_MAX : total, 16);
}

void *tpi_pool_lines(tpi_pool *pool, size_t bytes) {
    return take(pool, (bytes + TPI_CACHE_LINE - 1) & ~(size_t)(TPI_CACHE_LINE - 1), TPI_CACHE_LINE);
}

char *tpi_pool_text(tpi_pool *pool, const char *text, size_t length) {
    char *copy = take(pool, length + 1, 1);
    if (copy && length)
        memcpy(copy, text, length);
    return copy;
}

char *tpi_pool_string(tpi_pool *pool, const char *text) {
    return tpi_pool_text(pool, text, strlen(text));
}

void *tpi_pool_grow(tpi_pool *pool, void *items, size_t count, size_t item_bytes) {
    tpi_progress();
    bool full = count == 0 || (count >= FIRST_CAPACITY && (count & (count - 1)) == 0);
    if (!full)
        return items;
    void *larger = tpi_pool_array(pool, count ? 2 * count : FIRST_CAPACITY, item_bytes);
    if (larger && count)
        memcpy(larger, items, count * item_bytes);
    return larger;
}

void tpi_pool_release(tpi_pool *pool) {
    /* The pool itself may live in one of its chunks. */
    struct tpi_pool_chunk *chunk = pool->chunks;
    *pool = (tpi_pool){0};
    while (chunk) {
        struct tpi_pool_chunk *next = chunk->next;
        ASAN_UNPOISON_MEMORY_REGION(chunk, chunk->bytes);
        munmap(chunk, chunk->bytes);
        chunk = next;
    }
}
