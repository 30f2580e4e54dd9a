/* No block gets a header, so malloc_usable_size needs no wrapper, and any block can be freed. While
 * nothing is counted, each call is a tail call: a sanitizer then sees the program's own frames. */
#include "addons/heap/family.h"

#include "addons/heap/watch.h"
#include "addons/loader/objects.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

/* Weak, so that in a static link they give way to the program's own. */
#define WRAPPER __attribute__((visibility("default"), weak))
#define AS(type, address) ((type)(uintptr_t)(address))

static void *first_malloc(size_t bytes);
static void first_free(void *block);

static struct {
    void *(*malloc)(size_t);
    void (*free)(void *);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    void *(*aligned_alloc)(size_t, size_t), *(*memalign)(size_t, size_t);
    void *(*valloc)(size_t), *(*pvalloc)(size_t);
    bool is_found, is_sought;
} next = {.malloc = first_malloc, .free = first_free};

/* glibc's library for MALLOC_CHECK_ and mtrace has symbols that dlsym passes over. */
static bool is_checker(const tpi_object *object, const void *unused) {
    (void)unused;
    return strstr(object->path, "libc_malloc_debug.so");
}

static void *next_named(const tpi_object *checker, const char *name) {
    void *own = checker->path ? tpi_object_symbol(checker, name) : NULL;
    return own ? own : dlsym(RTLD_NEXT, name);
}

#define FIND(name) (next.name = AS(__typeof__(next.name), next_named(&checker, #name)))

/* A program that is static altogether has no loader to ask. These names bring in glibc's malloc,
 * of which only the archive has the last. */
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t), *__libc_valloc(size_t), *__libc_pvalloc(size_t);
void __libc_free(void *);
__attribute__((weak)) int __posix_memalign(void **, size_t, size_t);
#define LINK(name) (next.name = __libc_##name)

/* The first call comes before there is a second thread. Up to glibc 2.33, dlsym itself calls
 * calloc, and does without if that fails. */
TPI_COLD static bool find_next(void) {
    if (TPI_LOAD(next.is_sought))
        return false;
    int saved = errno;
    TPI_STORE(next.is_sought, true);
    if (__posix_memalign) {
        LINK(free), LINK(malloc), LINK(calloc), LINK(realloc), LINK(valloc), LINK(pvalloc);
        next.aligned_alloc = LINK(memalign);
        next.posix_memalign = __posix_memalign;
    } else {
        tpi_object checker = {0};
        if (FIND(malloc) == __libc_malloc) /* a sanitizer may not be ready for these calls */
            tpi_object_find(is_checker, NULL, &checker);
        FIND(free), FIND(malloc), FIND(calloc), FIND(realloc), FIND(posix_memalign);
        FIND(aligned_alloc), FIND(memalign), FIND(valloc), FIND(pvalloc);
    }
    TPI_PUBLISH(next.is_found, true);
    errno = saved;
    return true;
}

TPI_INLINE bool has_next(void) {
    return TPI_LIKELY(TPI_ACQUIRE(next.is_found)) || find_next();
}

static void *first_malloc(size_t bytes) {
    return has_next() ? next.malloc(bytes) : NULL;
}

static void first_free(void *block) {
    if (has_next())
        next.free(block);
}

TPI_NOINLINE static void *slow_malloc(size_t bytes, const void *caller) {
    if (TPI_ACQUIRE(tpi_heap_core))
        return tpi_watch_note(next.malloc(bytes), bytes, caller);
    tpi_heap_thread.slow_calls++;
    tpi_heap_thread.pace.left = 0;
    return next.malloc(bytes);
}

TPI_COLD static void *refuse(size_t bytes) {
    if (bytes && TPI_ACQUIRE(tpi_heap_core))
        tpi_heap_core->refused(bytes);
    return NULL;
}

WRAPPER void *malloc(size_t bytes) {
    if (!tpi_watch_passes(bytes))
        return slow_malloc(bytes, TPI_CALLER);
    void *block = next.malloc(bytes);
    return TPI_LIKELY(block) ? block : refuse(bytes);
}

TPI_NOINLINE static void slow_free(void *block) {
    tpi_heap_core->forget(block);
    next.free(block);
}

WRAPPER void free(void *block) {
    if (tpi_watch_may_know(block))
        slow_free(block);
    else
        next.free(block);
}

#define TAKE(call, bytes)                                                                          \
    if (!TPI_ACQUIRE(tpi_heap_core))                                                               \
        return has_next() ? next.call : NULL;                                                      \
    int64_t before = tpi_watch_reading();                                                          \
    return tpi_watch_new(next.call, bytes, before, TPI_CALLER)

/* No allocator gives SIZE_MAX. */
static size_t product(size_t count, size_t bytes) {
    size_t total = 0;
    return __builtin_mul_overflow(count, bytes, &total) ? SIZE_MAX : total;
}

WRAPPER void *calloc(size_t count, size_t bytes) {
    TAKE(calloc(count, bytes), product(count, bytes));
}

WRAPPER void *aligned_alloc(size_t alignment, size_t bytes) {
    TAKE(aligned_alloc(alignment, bytes), bytes);
}

WRAPPER void *memalign(size_t alignment, size_t bytes) {
    TAKE(memalign(alignment, bytes), bytes);
}

WRAPPER void *valloc(size_t bytes) {
    TAKE(valloc(bytes), bytes);
}

WRAPPER void *pvalloc(size_t bytes) {
    TAKE(pvalloc(bytes), bytes);
}

WRAPPER int posix_memalign(void **block, size_t alignment, size_t bytes) {
    if (!TPI_ACQUIRE(tpi_heap_core))
        return has_next() ? next.posix_memalign(block, alignment, bytes) : ENOMEM;
    int64_t before = tpi_watch_reading();
    int error = next.posix_memalign(block, alignment, bytes);
    if (error != EINVAL)
        tpi_watch_new(error ? NULL : *block, bytes, before, TPI_CALLER);
    return error;
}

static void *call_realloc(void *block, size_t bytes, uintptr_t unused) {
    (void)unused;
    return next.realloc(block, bytes);
}

TPI_INLINE void *resize(void *block, size_t bytes, const void *caller) {
    if (!TPI_ACQUIRE(tpi_heap_core))
        return has_next() ? next.realloc(block, bytes) : NULL;
    return tpi_watch_resize(call_realloc, block, bytes, 0, caller);
}

WRAPPER void *realloc(void *block, size_t bytes) {
    return resize(block, bytes, TPI_CALLER);
}

/* Some allocators have their own, which would not come past us. glibc's calls realloc by name, as
 * this does, so that it also serves a program with a realloc of its own. */
WRAPPER void *reallocarray(void *block, size_t count, size_t bytes) {
    if (product(count, bytes) != SIZE_MAX)
        return realloc(block, count * bytes);
    errno = ENOMEM;
    return NULL;
}

bool tpi_family_is_called(void) {
    int64_t before = TPI_LOAD(tpi_heap_thread.slow_calls);
    free(malloc(1));
    return TPI_LOAD(tpi_heap_thread.slow_calls) != before;
}

const void *tpi_family_allocator(void) {
    return AS(const void *, next.malloc);
}
