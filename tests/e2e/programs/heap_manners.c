/* Uses malloc at awkward moments. It knows nothing of tinyprof, and gives 0 if all went well. */
#define _GNU_SOURCE
#include "scenario.h"

#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum { MIB = 1 << 20, THREADS = 4 };

static void *volatile latest;

__attribute__((noinline)) static void *take(size_t bytes) {
    void *block = malloc(bytes);
    latest = block;
    return block;
}

static void churn(void) {
    for (size_t bytes = 16; bytes <= MIB; bytes *= 2)
        free(realloc(take(bytes), bytes + 8));
}

static void *early;

static void before_all_constructors(void) {
    early = take((size_t)64 * MIB);
}
__attribute__((section(".preinit_array"),
               used)) static void (*preinit)(void) = before_all_constructors;

SCENARIO(frees_an_early_block) {
    early = realloc(early, MIB);
    take((size_t)2 * MIB);
    free(early);
    return 0;
}

static ssize_t write_late(void *cookie, const char *text, size_t bytes) {
    (void)cookie;
    churn();
    return write(STDOUT_FILENO, text, bytes);
}

/* Streams are flushed after every handler and destructor. */
SCENARIO(allocates_after_exit) {
    atexit(churn);
    return fputs("late\n", fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_late})) <
           0;
}

static bool is_done;

static void *churn_until_done(void *unused) {
    while (!__atomic_load_n(&is_done, __ATOMIC_RELAXED))
        churn();
    return unused;
}

static void *churn_once(void *unused) {
    churn();
    return unused;
}

SCENARIO(forks_while_threads_allocate) {
    pthread_t threads[2];
    void *inherited = take((size_t)8 * MIB);
    int failures = 0;
    pthread_atfork(churn, churn, churn);
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, churn_until_done, NULL);
    for (int i = 0, status = 0; i < 30; i++) {
        pid_t child = fork();
        if (child == 0) {
            alarm(60);
            free(inherited);
            churn();
            _exit(pthread_create(threads, NULL, churn_once, NULL) || pthread_join(*threads, NULL));
        }
        failures += waitpid(child, &status, 0) != child || status != 0;
    }
    __atomic_store_n(&is_done, true, __ATOMIC_RELAXED);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    return failures;
}

static pthread_key_t key;

/* It asks to be called again, so it also runs after every other destructor. */
static void end_thread(void *block) {
    free(block);
    churn();
    pthread_setspecific(key, take(1));
}

static void *leave_a_block(void *unused) {
    (void)unused;
    pthread_setspecific(key, take(MIB));
    return take(MIB);
}

/* 100 blocks of 1 MiB stay. */
SCENARIO(threads_end) {
    pthread_key_create(&key, end_thread);
    for (int round = 0; round < 50; round++) {
        pthread_t threads[THREADS];
        for (int i = 0; i < THREADS; i++)
            pthread_create(&threads[i], NULL, leave_a_block, NULL);
        for (int i = 0; i < THREADS; i++) {
            void *block = NULL;
            pthread_join(threads[i], &block);
            if (i % 2)
                free(block);
        }
    }
    return 0;
}

SCENARIO(loads_a_module) {
    for (int i = 0; i < 20; i++)
        if (dlclose(dlopen(words[1], RTLD_NOW)))
            return 1;
    return !dlopen(words[1], RTLD_NOW);
}

/* Each stack is smaller than the last, and ends lower, in the same place. */
SCENARIO(runs_fibres) {
    volatile size_t page = (size_t)getpagesize(), bytes = MIB;
    char *stack = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    static ucontext_t fibre, home;
    while (bytes > MIB / 2) {
        bytes -= page;
        mprotect(stack + bytes, page, PROT_NONE);
        getcontext(&fibre);
        fibre.uc_stack = (stack_t){.ss_sp = stack, .ss_size = bytes};
        fibre.uc_link = &home;
        makecontext(&fibre, churn, 0);
        swapcontext(&home, &fibre);
    }
    return 0;
}

/* As the outermost function of a hand-made fibre, it has nowhere to return to. */
__attribute__((noinline)) static void take_and_exit(void) {
#ifdef __x86_64__
    void *volatile *frame = __builtin_frame_address(0);
    frame[1] = (void *)0xdeaddeaddeaddead;
#endif
    for (int i = 0; i < 3; i++)
        take(MIB);
    exit(0);
}

SCENARIO(has_a_stack_that_ends_in_nonsense) {
    take_and_exit();
    return 1;
}

static void *ask_too_much(void *survivor) {
    volatile size_t too_much = SIZE_MAX / 2;
    pthread_cancel(pthread_self());
    return take(too_much) ? NULL : survivor;
}

SCENARIO(is_refused_while_cancelled) {
    pthread_t thread;
    void *result = NULL;
    pthread_create(&thread, NULL, ask_too_much, &key);
    pthread_join(thread, &result);
    return result != &key;
}

SCENARIO(keeps_errno_and_flags) {
    volatile size_t too_much = SIZE_MAX / 2;
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    *(volatile int *)&errno = EDOM;
    for (int i = 0; i < 100; i++)
        churn();
    if (*(volatile int *)&errno != EDOM || fetestexcept(FE_ALL_EXCEPT))
        return 1;
    latest = reallocarray(NULL, too_much, 4);
    return latest || take(too_much) || errno != ENOMEM || fetestexcept(FE_ALL_EXCEPT);
}

/* Allocators round sizes differently. */
SCENARIO(tells_its_allocator) {
    for (size_t bytes = 1; bytes < 5000; bytes = 3 * bytes + 1)
        printf("%zu ", malloc_usable_size(take(bytes)));
    printf("%d\n", dlsym(RTLD_DEFAULT, "mallocx") != NULL);
    free(take((size_t)16 * MIB));
    return !take((size_t)8 * MIB);
}

SCENARIO(overruns_a_block) {
    volatile size_t bytes = 100;
    ((volatile char *)take(bytes))[bytes] = 1;
    return 0;
}
