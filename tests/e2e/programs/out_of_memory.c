/* Runs that use up their address space, and then end. TIMERS says how many small timers they have.
 */
#include "scenario.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static void begin(void) {
    start();
    TP_BEGIN("main");
    const char *count = getenv("TIMERS");
    for (long i = 0; count && i < strtol(count, NULL, 10); i++) {
        char name[32];
        snprintf(name, sizeof name, "t%ld", i);
        TP_SCOPE(name);
        tp_arena_alloc(tp_arena_default(), i == 777 ? 100000 : 10);
        spin(i == 555 ? 0.05 : 0);
    }
    TP_BEGIN("refine");
    setrlimit(RLIMIT_AS, &(struct rlimit){1 << 30, 1 << 30});
}

static void take_every_page(void) {
    for (size_t bytes = 1 << 30; bytes >= 4096; bytes /= 2)
        while (mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED) {
        }
}

static void use_it_up(void) {
    take_every_page();
    for (void *volatile block = words; block;)
        block = malloc(16); /* NOLINT(clang-analyzer-unix.Malloc): it is meant to leak */
}

SCENARIO(aborts) {
    begin();
    use_it_up();
    abort();
}

SCENARIO(exits) {
    begin();
    use_it_up();
    return 0;
}

SCENARIO(finalizes) {
    begin();
    use_it_up();
    return tp_finalize();
}

SCENARIO(flushes_often_and_aborts) {
    begin();
    for (int i = 0; i < 10; i++) {
        use_it_up();
        tp_flush();
    }
    use_it_up();
    abort();
}

/* Enough for a snapshot of many timers, perhaps, but not for all that follows. */
SCENARIO(finalizes_with_a_little_left) {
    size_t bytes = (size_t)strtol(words[word_count - 2], NULL, 10) << 20;
    void *little = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    begin();
    use_it_up();
    munmap(little, bytes);
    return tp_finalize();
}

__attribute__((noinline)) static void grow_stack(size_t depth) {
    volatile char *frame = __builtin_alloca(depth);
    frame[0] = 0;
}

/* The stack can no longer grow, and has 12 KiB left. */
SCENARIO(finalizes_at_the_end_of_its_stack) {
    begin();
    grow_stack((256 << 10) + (12 << 10));
    use_it_up();
    volatile char *frame = __builtin_alloca(256 << 10);
    frame[0] = 0;
    return (int)tp_finalize() + frame[0];
}

static volatile int keeps_what_is_freed;

int munmap(void *addr, size_t len) {
    return keeps_what_is_freed ? 0 : (int)syscall(SYS_munmap, addr, len);
}

/* The worst that another thread can do. */
SCENARIO(aborts_and_gets_back_no_page_that_it_frees) {
    begin();
    keeps_what_is_freed = 1;
    use_it_up();
    abort();
}

static void *abort_here(void *unused) {
    use_it_up();
    abort();
    return unused;
}

SCENARIO(aborts_on_a_small_thread_while_another_takes_all) {
    pthread_t thread;
    pthread_attr_t small;
    begin();
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, (size_t)sysconf(_SC_THREAD_STACK_MIN) + 8192);
    if (pthread_create(&thread, &small, abort_here, NULL))
        return 99;
    while (words)
        take_every_page();
    return 0;
}
