/* Every way for a run to end without tp_finalize. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* for feenableexcept */
#endif
#include "scenario.h"

#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>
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
static void begin_busy(void) {
    sigset_t all;
    begin();
    on_threads(3, keep_busy);
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
}

SCENARIO(busy) {
    begin_busy();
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

static const int spare_signals[] = {SIGHUP, SIGQUIT, SIGPIPE, SIGUSR1, SIGUSR2, SIGALRM};
enum { SPARE_SIGNALS = sizeof spare_signals / sizeof *spare_signals };

SCENARIO(writes_to_a_closed_pipe) {
    int ends[2];
    begin();
    return pipe(ends) || close(ends[0]) || write(ends[1], "", 1);
}

SCENARIO(awaits_an_alarm_that_is_otherwise_blocked) {
    sigset_t all, none;
    begin();
    sigfillset(&all);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &all, NULL);
    ualarm(1000, 0);
    sigsuspend(&none);
    _exit(0);
}

static void (*previous)(int);

/* As MPICH's handler of SIGUSR1 does. */
static void call_the_previous_handler(int number) {
    got_signal++;
    if (previous != SIG_DFL)
        previous(number);
}

SCENARIO(has_its_own_uses_for_spare_signals) {
    for (int i = 0; i < SPARE_SIGNALS; i++)
        signal(spare_signals[i], i % 2 ? SIG_IGN : note_signal);
    begin();
    tp_chain_signals();
    for (int i = 0; i < SPARE_SIGNALS; i++)
        if (raise(spare_signals[i]) || got_signal != spare_signals[i - i % 2])
            _exit(1);
    _exit(0);
}

SCENARIO(takes_spare_signals_later) {
    begin();
    for (int i = 0; i < SPARE_SIGNALS; i++) {
        previous = (i % 2 ? signal : sysv_signal)(spare_signals[i], call_the_previous_handler);
        tp_chain_signals();
        raise(spare_signals[i]);
    }
    _exit(got_signal != SPARE_SIGNALS);
}

SCENARIO(borrows_the_alarm_signal) {
    begin();
    signal(SIGALRM, signal(SIGALRM, note_signal));
    return raise(SIGALRM);
}

static void report_and_go_on(int number) {
    tp_emergency_report(number); /* NOLINT(bugprone-signal-handler): it is safe */
}

SCENARIO(reports_on_request) {
    begin();
    signal(SIGUSR2, report_and_go_on);
    return raise(SIGUSR2);
}

SCENARIO(exits_quickly) {
    begin();
    puts("never flushed");
    quick_exit(5);
}

static bool exits_twice;

static void *exit_too(void *unused) {
    (void)unused;
    exit(3);
}

/* By now the first exit has taken the handler that runs the destructors. */
__attribute__((destructor)) static void let_another_thread_exit(void) {
    pthread_t thread;
    if (exits_twice && pthread_create(&thread, NULL, exit_too, NULL) == 0)
        pthread_join(thread, NULL);
}

SCENARIO(exits_on_two_threads) {
    begin();
    exits_twice = true;
    return 0;
}

SCENARIO(finalizes_in_a_quick_exit_handler) {
    at_quick_exit(finalize_at_exit);
    begin();
    quick_exit(0);
}

SCENARIO(dies_of_sigpipe_with_a_full_pipe) {
    begin();
    fill_standard_output();
    return raise(SIGPIPE);
}

SCENARIO(dies_with_many_timers) {
    begin();
    add_many_timers();
    return raise(SIGTERM);
}

static void *keep_stdout_locked(void *unused) {
    flockfile(stdout);
    pthread_barrier_wait(&barrier);
    while (!zero)
        pause();
    return unused;
}

SCENARIO(returns_while_stdout_is_locked) {
    begin();
    on_threads(1, keep_stdout_locked);
    return 0;
}

SCENARIO(finalizes_while_stdout_is_locked) {
    return returns_while_stdout_is_locked() || tp_finalize();
}

static void leave(void) {
    exit(0);
}

/* Below its 16 KiB lie pages that fault. */
SCENARIO(exits_on_a_fibre) {
    static ucontext_t fibre;
    size_t guard = 1 << 20, bytes = 16 << 10;
    char *pages = mmap(NULL, guard + bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    begin();
    mprotect(pages + guard, bytes, PROT_READ | PROT_WRITE);
    getcontext(&fibre);
    fibre.uc_stack = (stack_t){.ss_sp = pages + guard, .ss_size = bytes};
    makecontext(&fibre, leave, 0);
    return setcontext(&fibre);
}

SCENARIO(finalizes_on_a_fibre) {
    atexit(finalize_at_exit);
    return exits_on_a_fibre();
}

static void *left_over, *left_over_small[3000];

static void clean_up(void) {
    for (size_t bytes = 100; bytes < 1000000; bytes *= 3)
        memset(tp_arena_alloc(tp_arena_default(), bytes), 1, bytes);
    tp_arena_realloc(tp_arena_default(), tp_arena_alloc(tp_arena_default(), 50000), 500000);
    tp_arena_free(tp_arena_default(), left_over);
    for (size_t i = 0; i < 3000; i++)
        tp_arena_free(tp_arena_default(), left_over_small[i]);
    tp_finalize();
}

static void exit_at_once(int number) {
    exit(number != SIGALRM); /* NOLINT(bugprone-signal-handler): programs do this */
}

/* Much of this loop's time is spent under a lock of the arena's or of jemalloc's. */
SCENARIO(exits_from_a_handler_and_cleans_up) {
    begin();
    left_over = tp_arena_alloc(tp_arena_default(), 1 << 20);
    for (size_t i = 0; i < 3000; i++)
        left_over_small[i] = tp_arena_alloc(tp_arena_default(), 3000);
    atexit(clean_up);
    sysv_signal(SIGALRM, exit_at_once);
    ualarm(3000, 0);
    while (!zero) {
        static void *blocks[1000];
        for (size_t i = 0; i < 1000; i++)
            blocks[i] = tp_arena_alloc(tp_arena_default(), i % 8 ? 3000 : 100000);
        for (size_t i = 0; i < 1000; i++)
            tp_arena_free(tp_arena_default(), blocks[i]);
    }
    return 1;
}

/* The other threads go on asking, and take whatever comes free. */
SCENARIO(busy_without_memory) {
    begin_busy();
    add_many_timers();
    setvbuf(stdout, NULL, _IONBF, 0);
    setrlimit(RLIMIT_AS, &(struct rlimit){1 << 30, 1 << 30});
    for (size_t bytes = 1 << 30; bytes >= 4096; bytes /= 2)
        while (mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED) {
        }
    return wait_for_ever();
}

SCENARIO(finalizes_among_busy_threads) {
    begin();
    add_many_timers();
    on_threads(2, keep_busy);
    say_ready();
    tp_finalize();
    return wait_for_ever();
}

static void *flush_for_ever(void *unused) {
    pthread_barrier_wait(&barrier);
    while (!zero)
        tp_flush();
    return unused;
}

SCENARIO(dies_while_threads_flush) {
    begin();
    add_many_timers();
    on_threads(4, flush_for_ever);
    usleep(20000);
    return raise(SIGTERM);
}
