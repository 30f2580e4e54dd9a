#include "addons/sample/ranges.h"

#include "addons/loader/objects.h"
#include "base/compiler.h"
#include "base/process.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

enum { MOST_RANGES = 1024, CLOCK_WORDS = 48, BARE_CALL_BYTES = 64, SMALLEST_PAGE = 4096 };

typedef struct code_range {
    uintptr_t start, bytes;
    tpi_code_kind kind;
} code_range;

/* In the order of loading, so a refresh writes the first ones as they were. */
static code_range ranges[MOST_RANGES];
static size_t count, first_count;

tpi_code_kind tpi_kind_of_file(const char *name) {
    static const char *const starts[] = {
        [TPI_CODE_MPI] =
            ("libmpi. libmpi_ libmpich libmpifort libopen-pal libopen-rte libpmix mca_ "
             "libmca_ libucp. libuct libucs. libucc libhcoll libfabric libpsm2 libcxi. "
             "libibverbs libmlx5"),
        [TPI_CODE_OPENMP] =
            "libgomp. libgomp- libomp. libomp- libiomp5 libnvomp libcraymp libxlsmp",
        [TPI_CODE_CORE] = "libtinyprof.so libtinyprof-",
        [TPI_CODE_LIBC] = "libc.so libc-2 libpthread",
        [TPI_CODE_VDSO] = "linux-vdso"};
    for (unsigned kind = TPI_CODE_MPI; kind < TPI_COUNT(starts); kind++) {
        for (const char *at = starts[kind]; *at; at += strspn(at, " ")) {
            size_t length = strcspn(at, " ");
            if (strncmp(name, at, length) == 0)
                return (tpi_code_kind)kind;
            at += length;
        }
    }
    return TPI_CODE_OTHER;
}

static size_t filled;

static bool add_object(const tpi_object *object, const void *unused) {
    (void)unused;
    const char *slash = strrchr(object->path, '/');
    tpi_code_kind kind = tpi_kind_of_file(slash ? slash + 1 : object->path);
    for (size_t i = 0; i < object->segment_count && filled < MOST_RANGES; i++) {
        const ElfW(Phdr) *segment = &object->segments[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        code_range *range = &ranges[filled++];
        TPI_STORE(range->start, object->base + segment->p_vaddr);
        TPI_STORE(range->bytes, segment->p_memsz);
        TPI_STORE(range->kind, kind);
    }
    return false;
}

/* The thread that asks the loader. A child that was forked meanwhile would find the loader's lock
 * taken for good, and hang in dlopen. The wait is bounded, since the asker may be waiting too. */
static long asker;

static void before_fork(void) {
    enum { PATIENCE_MILLISECONDS = 2000 };
    tpi_claim(&asker, PATIENCE_MILLISECONDS);
}

static void in_parent(void) {
    if (TPI_LOAD(asker) == tpi_thread_id())
        TPI_PUBLISH(asker, 0);
}

static void in_child(void) {
    TPI_STORE(asker, 0);
}

void tpi_ranges_mind_forks(void) {
    pthread_atfork(before_fork, in_parent, in_child);
}

void tpi_ranges_refresh(void) {
    static unsigned long long seen;
    if (!tpi_claim(&asker, 0))
        return;
    unsigned long long generation = tpi_objects_generation();
    if (generation != seen || !count) {
        seen = generation;
        filled = 0;
        tpi_object_find(add_object, NULL, NULL);
        TPI_PUBLISH(count, filled);
        if (!first_count)
            TPI_STORE(first_count, filled);
    }
    TPI_PUBLISH(asker, 0);
}

static const code_range *range_at(uintptr_t code) {
    for (const code_range *at = ranges, *end = at + TPI_ACQUIRE(count); at < end; at++)
        if (code - TPI_LOAD(at->start) < TPI_LOAD(at->bytes))
            return at;
    return NULL;
}

tpi_code_kind tpi_kind_at(uintptr_t code) {
    const code_range *range = range_at(code);
    return range ? TPI_LOAD(range->kind) : TPI_CODE_OTHER;
}

bool tpi_code_came_late(uintptr_t code) {
    const code_range *range = range_at(code);
    return !range || range >= ranges + TPI_LOAD(first_count);
}

static bool is_callers(uintptr_t word) {
    const code_range *range = range_at(word);
    return range && TPI_LOAD(range->kind) < TPI_CODE_LIBC;
}

/* No unwinder is safe here. The caller is the first of `most` words on the stack that points into
 * code beyond libc. The next page may not be readable. */
__attribute__((no_sanitize_address)) static uintptr_t caller_of(const tpi_registers *registers,
                                                                size_t most) {
    if (is_callers(registers->link))
        return registers->link;
    const uintptr_t *words = (const uintptr_t *)registers->stack;
    size_t left = SMALLEST_PAGE - registers->stack % SMALLEST_PAGE;
    for (size_t i = 0; i < TPI_MIN(left / sizeof *words, most); i++)
        if (is_callers(words[i]))
            return words[i];
    return 0;
}

/* These two have no frame. In that of another, such as write, an earlier call of MPI or OpenMP may
 * have left its address, and the program's work would pass for waiting. */
static bool is_bare_call(uintptr_t code) {
    return code - (uintptr_t)sched_yield < BARE_CALL_BYTES ||
           code - (uintptr_t)syscall < BARE_CALL_BYTES;
}

tpi_code_kind tpi_kind_running(const tpi_registers *registers) {
    tpi_code_kind kind = tpi_kind_at(registers->code);
    if (kind == TPI_CODE_LIBC && is_bare_call(registers->code))
        return tpi_kind_at(caller_of(registers, 1));
    return kind == TPI_CODE_VDSO ? tpi_kind_at(caller_of(registers, CLOCK_WORDS)) : kind;
}
