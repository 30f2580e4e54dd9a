/* Every way for a run to end without tp_finalize. */
#include "scenario.h"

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

SCENARIO(writes_to_a_full_pipe) {
    static char filler[65536];
    int ends[2];
    begin();
    if (pipe(ends) || write(ends[1], filler, sizeof filler) < 0 || dup2(ends[1], STDOUT_FILENO) < 0)
        return 99;
    return raise(SIGTERM);
}
