/* Every way for a run to end without tp_finalize. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* for feenableexcept */
#endif
#include "scenario.h"

#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

static int *volatile nowhere;
static volatile int zero, got_signal;
static pthread_barrier_t barrier;

static void begin(void) {
    start();
    TP_BEGIN("main");
    TP_BEGIN("solve");
    tp_arena_alloc(tp_arena_default(), 1000);
}

static void crash(void) {
    *nowhere = 1;
}

static int wait_for_ever(void) {
    say_ready();
    while (!zero)
        pause();
    return 0;
}

static void on_threads(int count, void *(*body)(void *)) {
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, (unsigned)count + 1);
    for (long i = 0; i < count; i++)
        pthread_create(&thread, NULL, body, (void *)i);
    pthread_barrier_wait(&barrier);
}

SCENARIO(returns) {
    begin();
    puts("last words");
    return 3;
}

SCENARIO(waits) {
    begin();
    return wait_for_ever();
}

SCENARIO(aborts) {
    begin();
    abort();
}

SCENARIO(segfaults) {
    begin();
    crash();
    return 0;
}

SCENARIO(divides) {
    begin();
    return word_count / zero + raise(SIGFPE); /* not every CPU traps */
}

SCENARIO(reads_past_a_file) {
    begin();
    return *(volatile char *)mmap(NULL, 4096, PROT_READ, MAP_SHARED, fileno(tmpfile()), 0);
}

static int descend(const volatile char *above) {
    volatile char frame[1024];
    frame[0] = *above;
    return zero ? 0 : descend(frame) + frame[0];
}

SCENARIO(overflows) {
    begin();
    return descend("");
}

static void *overflow_here(void *unused) {
    TP_SCOPE("deep");
    pthread_barrier_wait(&barrier);
    return descend("") ? unused : NULL;
}

SCENARIO(overflows_on_a_thread) {
    begin();
    on_threads(1, overflow_here);
    return wait_for_ever();
}

static void *crash_here(void *unused) {
    TP_SCOPE("worker");
    pthread_barrier_wait(&barrier);
    crash();
    return unused;
}

SCENARIO(all_threads_crash) {
    begin();
    on_threads(4, crash_here);
    return wait_for_ever();
}

/* Busy in malloc, in new timers, in arenas, in thread starts and in reports. */
static void *keep_busy(void *number) {
    unsigned seed = (unsigned)(long)number + 1;
    TP_SCOPE("worker");
    pthread_barrier_wait(&barrier);
    for (int i = 0; !zero; i++) {
        char name[16];
        snprintf(name, sizeof name, "t%d", i / 20 % 500);
        TP_SCOPE(name);
        size_t bytes = (size_t)rand_r(&seed) % (i % 16 ? 4000 : 900000);
        void *volatile theirs = malloc(bytes);
        tp_arena_free(tp_arena_default(), tp_arena_alloc(tp_arena_default(), bytes));
        free(theirs);
        if (!number && i % 4000 == 0)
            tp_flush();
    }
    return NULL;
}

/* The main thread blocks signals, so that they land on the busy ones. */
SCENARIO(busy) {
    sigset_t all;
    begin();
    on_threads(3, keep_busy);
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    return wait_for_ever();
}

static void note_signal(int number) {
    got_signal = number;
}

SCENARIO(survives_with_own_handler) {
    signal(SIGTERM, note_signal);
    begin();
    raise(SIGTERM);
    return got_signal != SIGTERM || tp_finalize();
}

SCENARIO(survives_a_chained_handler) {
    signal(SIGINT, note_signal);
    begin();
    tp_chain_signals();
    raise(SIGINT);
    return got_signal != SIGINT;
}

static void report_and_exit(int number) {
    tp_emergency_report(number); /* NOLINT(bugprone-signal-handler): it is safe */
    exit(7);                     /* NOLINT(bugprone-signal-handler): programs do this */
}

SCENARIO(reports_from_own_handler) {
    begin();
    signal(SIGTERM, report_and_exit);
    return raise(SIGTERM);
}

static void print_backtrace(int number) {
    got_signal = (int)write(STDOUT_FILENO, "backtrace\n", 10) + number;
    abort();
}

SCENARIO(chains) {
    signal(SIGSEGV, print_backtrace);
    begin();
    tp_chain_signals();
    crash();
    return 0;
}

static int handlers(void) {
    int count = 0;
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        count += action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
    }
    return count;
}

SCENARIO(counts_handlers) {
    stack_t stack;
    begin();
    tp_chain_signals();
    sigaltstack(NULL, &stack);
    fprintf(stderr, "%d %d ", handlers(), !(stack.ss_flags & SS_DISABLE));
    tp_finalize();
    fprintf(stderr, "%d", handlers());
    return 0;
}

static void fill_standard_output(void) {
    static char filler[65536];
    int ends[2];
    if (pipe(ends) || write(ends[1], filler, sizeof filler) < 0 || dup2(ends[1], STDOUT_FILENO) < 0)
        _exit(99);
}

SCENARIO(writes_to_a_full_pipe) {
    begin();
    fill_standard_output();
    return raise(SIGTERM);
}

static void finalize_at_exit(void) {
    tp_finalize();
}

SCENARIO(finalizes_in_an_exit_handler) {
    atexit(finalize_at_exit);
    begin();
    return 0;
}

/* A report this long leaves other threads time to act while it is written. */
static void add_many_timers(void) {
    for (int i = 0; i < 20000; i++) {
        char name[16];
        snprintf(name, sizeof name, "t%d", i);
        TP_SCOPE(name);
    }
}

static void wait_for_the_profile(void) {
    while (access("p.json", F_OK) != 0)
        usleep(100);
}

/* The report then stops after the profile, until the watchdog ends the process. */
SCENARIO(returns_while_a_thread_crashes) {
    begin();
    fill_standard_output();
    on_threads(1, crash_here);
    wait_for_the_profile();
    return 0;
}

static void *terminate_soon(void *unused) {
    while (!got_signal)
        usleep(100);
    usleep(2000);
    raise(SIGTERM);
    return unused;
}

static void announce_exit(void) {
    got_signal = 1;
}

SCENARIO(is_terminated_while_it_exits) {
    pthread_t thread;
    begin();
    add_many_timers();
    pthread_create(&thread, NULL, terminate_soon, NULL);
    return atexit(announce_exit);
}

SCENARIO(ends_its_main_thread) {
    begin();
    pthread_exit(NULL);
}

/* Below the stack lies a page that faults. */
static void use_a_small_signal_stack(void) {
    size_t page = (size_t)getpagesize(), bytes = (size_t)sysconf(_SC_MINSIGSTKSZ) + 6144;
    char *pages =
        mmap(NULL, page + bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mprotect(pages, page, PROT_NONE) ||
        sigaltstack(&(stack_t){.ss_sp = pages + page, .ss_size = bytes}, NULL))
        exit(99);
}

SCENARIO(waits_on_a_small_stack) {
    use_a_small_signal_stack();
    begin();
    return wait_for_ever();
}

static void *flush_until_cancelled(void *unused) {
    pthread_cancel(pthread_self());
    tp_flush();
    pthread_testcancel();
    return unused;
}

SCENARIO(cancels_a_thread_that_flushes) {
    pthread_t thread;
    void *result = NULL;
    begin();
    pthread_create(&thread, NULL, flush_until_cancelled, NULL);
    pthread_join(thread, &result);
    return result != PTHREAD_CANCELED || tp_finalize();
}

static void *crash_at_once(void *unused) {
    crash();
    return unused;
}

/* As the first process of a container, which the kernel shields from SIGTERM. */
SCENARIO(outlives_sigterm_and_then_crashes) {
    pthread_t thread;
    begin();
    raise(SIGTERM);
    pthread_create(&thread, NULL, crash_at_once, NULL);
    return pthread_join(thread, NULL);
}

SCENARIO(returns_with_traps_on) {
    begin();
    feenableexcept(FE_ALL_EXCEPT);
    return 0;
}
