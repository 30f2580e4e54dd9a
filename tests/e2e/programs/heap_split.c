/* Programs whose use of the heap is known. Those that do not call start() know nothing of us. */
#include "scenario.h"

#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { KIB = 1 << 10, MIB = 1 << 20 };

static void *volatile latest;

/* Keeps the call from being left out, or from being the last thing that its caller does. */
static void *keep(void *block) {
    latest = block;
    return block;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): it is a name. */
#define TAKER(name)                                                                                \
    __attribute__((noinline)) static void *name(size_t bytes) {                                    \
        static volatile int calls;                                                                 \
        void *block = keep(malloc(bytes));                                                         \
        calls++;                                                                                   \
        return block;                                                                              \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
TAKER(make_mesh)
TAKER(make_fields)
TAKER(make_scratch)
TAKER(make_node)
TAKER(make_edge)

/* The peak is 8 + 4 + 16 MiB, in `solve`. The later 20 MiB are no part of it. */
static int play_split(void) {
    TP_BEGIN("init");
    make_mesh((size_t)8 * MIB);
    void *fields = make_fields((size_t)4 * MIB);
    TP_END("init");
    TP_BEGIN("solve");
    for (int i = 0; i < 3; i++)
        free(make_scratch((size_t)16 * MIB));
    TP_END("solve");
    free(fields);
    TP_BEGIN("output");
    free(make_scratch((size_t)18 * MIB));
    TP_END("output");
    return 0;
}

SCENARIO(split) {
    return start() || play_split() || tp_finalize();
}

SCENARIO(split_unaware) {
    return play_split();
}

SCENARIO(whole_family) {
    void *aligned = NULL;
    volatile size_t too_much = SIZE_MAX / 4;
    start();
#define IN(name, call)                                                                             \
    do {                                                                                           \
        TP_SCOPE(name);                                                                            \
        keep(call);                                                                                \
    } while (0)
    IN("calloc", calloc(KIB, KIB));
    IN("aligned_alloc", aligned_alloc(256, MIB));
    IN("memalign", memalign(256, MIB));
    IN("valloc", valloc(MIB));
    IN("pvalloc", pvalloc(MIB));
    IN("posix_memalign", posix_memalign(&aligned, 256, MIB) ? NULL : aligned);
    IN("reallocarray", reallocarray(NULL, KIB, KIB));
    IN("replaced", malloc((size_t)2 * MIB));
    IN("realloc", realloc(latest, MIB));
    IN("kept", malloc(MIB));
    IN("refused", realloc(latest, too_much));
    IN("least", malloc((size_t)64 * KIB));
    return tp_finalize();
}

/* Each call is a stack of its own, with little of the peak. */
SCENARIO(many_stacks) {
#define FIVE(call) call, call, call, call, call
    make_mesh((size_t)128 * MIB);
    FIVE(FIVE(FIVE(FIVE(make_fields((size_t)64 * KIB)))));
    return 0;
}

/* Sizes that take turns would mislead a sampler with a fixed stride. */
SCENARIO(small_blocks) {
    start();
    TP_BEGIN("graph");
    for (int i = 0; i < 32 * KIB; i++) {
        make_node(256);
        make_edge(768);
        free(make_scratch(1024));
    }
    TP_END("graph");
    return tp_finalize();
}

/* Most of these are never sampled, so only many of them add up to the truth. */
static void *leave_a_little(void *unused) {
    make_node(2000);
    return unused;
}

SCENARIO(short_threads) {
    start();
    for (int i = 0; i < 2000; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, leave_a_little, NULL) || pthread_join(thread, NULL))
            return 1;
    }
    return tp_finalize();
}

SCENARIO(leaks_each_step) {
    start();
    for (int step = 0; step < 100; step++) {
        TP_BEGIN("regrid");
        make_mesh(MIB);
        TP_END("regrid");
        free(make_scratch((size_t)2 * MIB));
        tp_step();
    }
    return tp_finalize();
}

SCENARIO(resets) {
    start();
    make_mesh(MIB);
    free(make_scratch((size_t)32 * MIB));
    tp_reset();
    make_fields((size_t)2 * MIB);
    return tp_finalize();
}

static void *supply(void *user, size_t bytes) {
    (void)user;
    return aligned_alloc(4096, (bytes + 4095) / 4096 * 4096);
}

static void take_back(void *user, void *address, size_t bytes) {
    (void)user, (void)bytes;
    free(address);
}

/* The heap's own are 1 MiB. */
SCENARIO(arenas) {
    start();
    make_mesh(MIB);
    tp_arena *own = tp_arena_create("own"), *tracked = tp_arena_create("tracked");
    tp_memory memory = {.size = sizeof memory, .acquire = supply, .release = take_back};
    tp_arena *supplied = tp_arena_create_over("supplied", &memory);
    for (int i = 0; i < 4; i++) {
        keep(tp_arena_alloc(own, (size_t)8 * MIB));
        keep(tp_arena_alloc(supplied, (size_t)8 * MIB));
        tp_arena_track(tracked, make_fields((size_t)8 * MIB), (size_t)8 * MIB);
    }
    for (int i = 0; i < 8 * KIB; i++) {
        keep(tp_arena_alloc(own, KIB));
        tp_arena_track(tracked, make_node(KIB), KIB);
    }
    return tp_finalize();
}

static int use_up_memory(void) {
    struct rlimit limit = {(size_t)512 * MIB, (size_t)1024 * MIB};
    setrlimit(RLIMIT_AS, &limit);
    TP_BEGIN("init");
    make_mesh((size_t)32 * MIB);
    TP_END("init");
    TP_BEGIN("refine");
    for (size_t bytes = (size_t)16 * MIB; bytes >= 16; bytes /= 4)
        while (make_fields(bytes))
            continue;
    for (size_t bytes = MIB; bytes >= 4096; bytes /= 2)
        while (mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
            continue;
    if (getenv("SPARE_KIB")) {
        limit.rlim_cur += strtoul(getenv("SPARE_KIB"), NULL, 10) * KIB;
        setrlimit(RLIMIT_AS, &limit);
    }
    abort();
}

SCENARIO(runs_out) {
    return start() || use_up_memory();
}

SCENARIO(runs_out_unaware) {
    return use_up_memory();
}
