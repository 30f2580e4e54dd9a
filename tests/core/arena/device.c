#include "device.h"

#include <sys/mman.h>
#include <unistd.h>

/* Chunks start here, so that a seeded sequence of aligned blocks is placed alike in every run. */
enum { BOUNDARY = 64 << 10 };

struct device device;

static void note(callback which) {
    __atomic_add_fetch(&device.calls[which], 1, __ATOMIC_RELAXED);
    if (device.on_call)
        device.on_call(which);
}

static void *acquire(void *user, size_t bytes) {
    (void)user;
    note(ACQUIRE);
    if (TPI_LOAD(device.held) + bytes > device.budget)
        return NULL;
    size_t mapped = tpi_round_up(bytes + device.offset, (size_t)getpagesize());
    char *pages = mmap(NULL, mapped + BOUNDARY, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        ck_abort_msg("no address space");
    size_t before = -(uintptr_t)pages % BOUNDARY;
    if (before)
        munmap(pages, before);
    pages += before;
    munmap(pages + mapped, BOUNDARY - before);
    __atomic_add_fetch(&device.held, bytes, __ATOMIC_RELAXED);
    return pages + device.offset;
}

static void release(void *user, void *chunk, size_t bytes) {
    (void)user;
    __atomic_sub_fetch(&device.held, bytes, __ATOMIC_RELAXED);
    if (munmap((char *)chunk - device.offset, bytes + device.offset) != 0)
        ck_abort_msg("%p is no chunk", chunk);
    note(RELEASE);
}

static void zero(void *user, void *block, size_t bytes) {
    (void)user, (void)block;
    note(ZERO);
    __atomic_add_fetch(&device.zeroed, bytes, __ATOMIC_RELAXED);
}

static void copy(void *user, void *to, const void *from, size_t bytes) {
    (void)user, (void)to, (void)from;
    note(COPY);
    __atomic_add_fetch(&device.copied, bytes, __ATOMIC_RELAXED);
}

tp_arena *create_device(size_t budget, bool can_write) {
    tp_memory memory = TP_MEMORY_INIT;
    memory.acquire = acquire;
    memory.release = release;
    memory.zero = can_write ? zero : NULL;
    memory.copy = can_write ? copy : NULL;
    device.budget = budget;
    return tp_arena_create_over("device", &memory);
}
