/* Blocks cut from chunks that the program supplies. All bookkeeping lies outside the chunks.
 * jemalloc's extent hooks would not do: they write to the memory under some MALLOC_CONF settings,
 * and hand chunks back whole only when the arena is destroyed. */
#include "core/arena/source.h"

enum { GRAIN = 256, CHUNK = 2 << 20, TRIES_PER_LIST = 16 };

/* A stretch of one chunk, either a block or free. Free neighbours are always joined. */
typedef struct tpi_span {
    uintptr_t start;
    size_t bytes;
    bool is_free;
    struct tpi_span *before, *after;  /* in the chunk */
    struct tpi_span *previous, *next; /* in a list of free spans, or of spare records */
    void *chunk;
    size_t chunk_bytes;
} span;

static size_t round_up(size_t value, size_t to) {
    return (value + to - 1) & ~(to - 1);
}

static size_t list_for(size_t bytes) {
    return 63 ^ (size_t)__builtin_clzll(bytes);
}

static void list(tpi_user_memory *memory, span *s) {
    span **head = &memory->free_spans[list_for(s->bytes)];
    s->is_free = true;
    s->previous = NULL;
    s->next = *head;
    if (*head)
        (*head)->previous = s;
    *head = s;
}

static void unlist(tpi_user_memory *memory, span *s) {
    *(s->previous ? &s->previous->next : &memory->free_spans[list_for(s->bytes)]) = s->next;
    if (s->next)
        s->next->previous = s->previous;
    s->is_free = false;
}

static void spare(tpi_user_memory *memory, span *s) {
    s->next = memory->spare;
    memory->spare = s;
}

/* One allocation needs at most three records. With them in hand, nothing later can fail. */
static bool stock_records(tpi_user_memory *memory) {
    if (memory->spare && memory->spare->next && memory->spare->next->next)
        return true;
    span *records = TPI_NEW(&memory->pool, span, 3);
    for (int i = 0; records && i < 3; i++)
        spare(memory, &records[i]);
    return records != NULL;
}

static span *record(tpi_user_memory *memory, span value) {
    span *s = memory->spare;
    memory->spare = s->next;
    *s = value;
    return s;
}

/* Leaves `s` its first `bytes`, and gives the rest. */
static span *split(tpi_user_memory *memory, span *s, size_t bytes) {
    span *rest = record(memory, *s);
    rest->start += bytes;
    rest->bytes -= bytes;
    rest->before = s;
    if (rest->after)
        rest->after->before = rest;
    s->after = rest;
    s->bytes = bytes;
    return rest;
}

static void join(tpi_user_memory *memory, span *s, span *after) {
    s->bytes += after->bytes;
    s->after = after->after;
    if (s->after)
        s->after->before = s;
    spare(memory, after);
}

static bool fits(const span *s, size_t bytes, size_t alignment) {
    return round_up(s->start, alignment) - s->start + bytes <= s->bytes;
}

/* The best of the first few spans in the smallest list that has one. */
static span *take_free(tpi_user_memory *memory, size_t bytes, size_t alignment) {
    span *best = NULL;
    for (size_t i = list_for(bytes); !best && i < TPI_COUNT(memory->free_spans); i++) {
        int tries = TRIES_PER_LIST;
        for (span *s = memory->free_spans[i]; s && tries--; s = s->next)
            if (fits(s, bytes, alignment) && (!best || s->bytes < best->bytes))
                best = s;
    }
    if (best)
        unlist(memory, best);
    return best;
}

static void release(tpi_user_memory *memory, span *s) {
    memory->callbacks.release(memory->callbacks.user, s->chunk, s->chunk_bytes);
    TPI_BUMP(memory->held, -s->chunk_bytes);
    spare(memory, s);
}

static void release_unused(tpi_user_memory *memory) {
    for (size_t i = 0; i < TPI_COUNT(memory->free_spans); i++) {
        for (span *s = memory->free_spans[i], *next; s; s = next) {
            next = s->next;
            if (!s->before && !s->after) {
                unlist(memory, s);
                release(memory, s);
            }
        }
    }
}

/* A chunk's alignment is unknown until it arrives, so padding is asked for only if it is needed. */
static span *acquire(tpi_user_memory *memory, size_t bytes, size_t alignment, size_t unit) {
    for (size_t padding = 0; padding <= alignment; padding += alignment) {
        size_t asked = round_up(bytes + padding, unit);
        void *chunk = memory->callbacks.acquire(memory->callbacks.user, asked);
        if (!chunk)
            break;
        uintptr_t start = round_up((uintptr_t)chunk, GRAIN);
        size_t usable = ((uintptr_t)chunk + asked - start) & ~(size_t)(GRAIN - 1);
        span *s = record(
            memory, (span){.start = start, .bytes = usable, .chunk = chunk, .chunk_bytes = asked});
        TPI_BUMP(memory->held, asked);
        if (fits(s, bytes, alignment))
            return s;
        release(memory, s);
    }
    return NULL;
}

static span *cut(tpi_user_memory *memory, size_t bytes, size_t alignment) {
    span *s = take_free(memory, bytes, alignment);
    if (!s && !(s = acquire(memory, bytes, alignment, CHUNK))) {
        release_unused(memory);
        if (!(s = acquire(memory, bytes, alignment, GRAIN)))
            return NULL;
    }
    if (s->start % alignment) {
        s = split(memory, s, round_up(s->start, alignment) - s->start);
        list(memory, s->before);
    }
    if (s->bytes > bytes)
        list(memory, split(memory, s, bytes));
    return s;
}

static bool take(tp_arena *arena, tpi_local *local, tpi_block *block, bool zero) {
    (void)local;
    tpi_user_memory *memory = arena->user;
    size_t alignment = TPI_MAX((size_t)1 << block->alignment_log2, (size_t)GRAIN);
    size_t bytes = round_up(TPI_MAX(block->bytes, 1), GRAIN);
    tpi_lock_take(&memory->lock);
    span *s = stock_records(memory) ? cut(memory, bytes, alignment) : NULL;
    tpi_lock_drop(&memory->lock);
    if (!s)
        return false;
    block->token = s;
    block->address = (void *)s->start;
    if (zero)
        memory->callbacks.zero(memory->callbacks.user, block->address, block->bytes);
    return true;
}

static void give(tp_arena *arena, tpi_local *local, const tpi_block *block) {
    (void)local;
    tpi_user_memory *memory = arena->user;
    span *s = block->token;
    tpi_lock_take(&memory->lock);
    if (s->after && s->after->is_free) {
        unlist(memory, s->after);
        join(memory, s, s->after);
    }
    if (s->before && s->before->is_free) {
        s = s->before;
        unlist(memory, s);
        join(memory, s, s->after);
    }
    list(memory, s);
    tpi_lock_drop(&memory->lock);
}

const tpi_source tpi_user_source = {take, give, NULL};

void tpi_user_trim(tpi_user_memory *memory) {
    tpi_lock_take(&memory->lock);
    release_unused(memory);
    tpi_lock_drop(&memory->lock);
}
