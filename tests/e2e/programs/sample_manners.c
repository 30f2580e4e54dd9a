/* Does what a sampler could disturb, and exits with a message if it was. Its first word names a
 * scenario. It knows nothing of tinyprof. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "sample_work.h"

#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "line %d: %s: %s\n", __LINE__, #condition, strerror(errno));           \
            _exit(1);                                                                              \
        }                                                                                          \
    } while (0)

WORK(heavy)
WORK(light)

static int caught;

static void count(int number) {
    (void)number;
    __atomic_add_fetch(&caught, 1, __ATOMIC_RELAXED);
}

static void block_all(sigset_t *all) {
    sigfillset(all);
    pthread_sigmask(SIG_SETMASK, all, NULL);
}

static void *sleep_on(void *ends) {
    REQUIRE(poll(&(struct pollfd){*(int *)ends, POLLIN, 0}, 1, -1) == 1);
    return NULL;
}

static void beside_a_sleeper(void (*work)(void)) {
    pthread_t sleeper;
    int ends[2];
    REQUIRE(pipe(ends) == 0 && pthread_create(&sleeper, NULL, sleep_on, ends) == 0);
    usleep(20000);
    work();
    close(ends[1]);
    pthread_join(sleeper, NULL);
}

/* Most of its CPU time is in the kernel, on the way to a sleep. */
static void poll_busily(void) {
    static struct pollfd many[500];
    int ends[2];
    sigset_t all, none;
    REQUIRE(pipe(ends) == 0);
    for (size_t i = 0; i < sizeof many / sizeof *many; i++)
        many[i] = (struct pollfd){ends[0], POLLIN, 0};
    sigemptyset(&none);
    block_all(&all);
    for (int i = 0; i < 12; i++) {
        light(0.015);
        for (int j = 0; j < 150; j++)
            REQUIRE(ppoll(many, sizeof many / sizeof *many, &(struct timespec){0, 1000}, &none) ==
                    0);
        light(0.015);
        REQUIRE(sigtimedwait(&all, NULL, &(struct timespec){0, 1000}) < 0 && errno == EAGAIN);
    }
}

/* The calls that no handler restarts, each after a stretch of the kernel's work. */
static void sleep_in_every_way(void) {
    static char bytes[1 << 20];
    int pair[2], poller = epoll_create1(0), zeros = open("/dev/zero", O_RDONLY);
    struct timeval instant = {0, 1};
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    REQUIRE(setsockopt(*pair, SOL_SOCKET, SO_RCVTIMEO, &instant, sizeof instant) == 0);
    for (int i = 0; thread_seconds() < 0.3; i++) {
        REQUIRE(read(zeros, bytes, sizeof bytes) == sizeof bytes);
        REQUIRE(nanosleep(&(struct timespec){0, 1000}, NULL) == 0);
        REQUIRE(select(0, NULL, NULL, NULL, &(struct timeval){0, 1}) == 0);
        use_cpu(i % 16 ? 0.001 : 0.025, 1);
        if (i % 8 == 0) {
            REQUIRE(epoll_wait(poller, &(struct epoll_event){0}, 1, 1) == 0);
            REQUIRE(recv(*pair, bytes, 1, 0) < 0 && errno == EAGAIN);
        }
    }
}

static void take_every_signal(void) {
    void (*const handlers[])(int) = {count, SIG_DFL, SIG_IGN};
    for (size_t i = 0; i < sizeof handlers / sizeof *handlers; i++) {
        for (int number = 1; number < NSIG; number++)
            signal(number, handlers[i]);
        heavy(0.1);
    }
    REQUIRE(caught == 0);
}

static int in_own_code;

static void profile(int number, siginfo_t *info, void *context) {
    extern char __executable_start[], etext[]; /* NOLINT(bugprone-reserved-identifier) */
    const mcontext_t *saved = &((ucontext_t *)context)->uc_mcontext;
#ifdef __x86_64__
    char *code = (char *)saved->gregs[REG_RIP];
#else
    char *code = (char *)saved->pc;
#endif
    (void)info;
    count(number);
    in_own_code += code >= __executable_start && code < etext;
}

static void profile_itself(void) {
    sigaction(SIGPROF, &(struct sigaction){.sa_sigaction = profile, .sa_flags = SA_SIGINFO}, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 4000}, {0, 4000}}, NULL);
    heavy(0.6);
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    REQUIRE(caught >= 20 && in_own_code >= 0.8 * caught);
}

/* As gperftools can: its signal and ours come at the same tick, and ours is delivered on top. */
static void profile_this_thread(void) {
    timer_t timer;
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF, ._sigev_un._tid = getpid()};
    sigaction(SIGPROF, &(struct sigaction){.sa_sigaction = profile, .sa_flags = SA_SIGINFO}, NULL);
    REQUIRE(timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){{0, 1000000}, {0, 1000000}}, NULL);
    heavy(0.4);
    timer_delete(timer);
    REQUIRE(caught >= 10 && in_own_code >= 0.8 * caught);
}

/* A stack with nothing writable below it. */
static void *guarded(size_t bytes) {
    size_t guard = 1 << 16;
    char *pages = mmap(NULL, guard + bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(mprotect(pages + guard, bytes, PROT_READ | PROT_WRITE) == 0);
    return pages + guard;
}

static void use_small_signal_stack(void) {
    stack_t stack = {.ss_sp = guarded(1 << 16), .ss_size = 2048};
    while (sigaltstack(&stack, NULL) != 0)
        stack.ss_size += 1024;
    heavy(0.3);
}

static void spin(void) {
    use_cpu(0.25, 1);
}

static void *run_fibre(void *unused) {
    ucontext_t fibre, home;
    use_cpu(0, 1); /* binds its functions, which takes more stack */
    getcontext(&fibre);
    fibre.uc_stack = (stack_t){.ss_sp = guarded(1 << 16), .ss_size = 640};
    fibre.uc_link = &home;
    makecontext(&fibre, spin, 0);
    swapcontext(&home, &fibre);
    return unused;
}

static void use_small_stacks(void) {
    pthread_t thread;
    pthread_attr_t options;
    pthread_attr_init(&options);
    pthread_attr_setstacksize(&options, (size_t)PTHREAD_STACK_MIN);
    REQUIRE(pthread_create(&thread, &options, run_fibre, NULL) == 0);
    pthread_join(thread, NULL);
}

/* glibc sends each thread our signal for this, and waits for them all. */
static void change_ids(void) {
    for (int i = 0; i < 30; i++) {
        REQUIRE(setgid(getgid()) == 0);
        heavy(0.01);
    }
}

static void *wait_for_ever(void *unused) {
    for (;;)
        pause();
    return unused;
}

static void cancel_a_thread(void) {
    pthread_t thread;
    void *result = NULL;
    REQUIRE(pthread_create(&thread, NULL, wait_for_ever, NULL) == 0);
    change_ids();
    REQUIRE(!pthread_cancel(thread) && !pthread_join(thread, &result) &&
            result == PTHREAD_CANCELED);
    light(0.15);
}

static void keep_state(void) {
    errno = 1234;
    feclearexcept(FE_ALL_EXCEPT);
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 5;)
        REQUIRE(errno == 1234 && !fetestexcept(FE_ALL_EXCEPT));
}

/* Children of each kind, made while another thread is being sampled. */
static void *run_light(void *unused) {
    light(0.3);
    return unused;
}

static void make_children(void) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, run_light, NULL) == 0);
    for (int i = 0; i < 24; i++) {
        char *words[] = {"/bin/true", NULL};
        int status = 1;
        pid_t child = 0;
        if (i % 3 == 0)
            REQUIRE(posix_spawn(&child, *words, NULL, NULL, words, environ) == 0);
        else if (i % 3 == 1)
            child = fork();
        else
            child = vfork(); /* NOLINT(*vfork) */
        if (child == 0) {
            execv(*words, words);
            _exit(1);
        }
        REQUIRE(waitpid(child, &status, 0) == child && status == 0);
        heavy(0.01);
    }
    pthread_join(thread, NULL);
}

/* Each program works with its signals blocked. The last one has none of ours. */
static void become_again(char **argv, int left) {
    char word[16];
    sigset_t all;
    sigemptyset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    block_all(&all);
    use_cpu(0.012, 1);
    snprintf(word, sizeof word, "%d", left - 1);
    if (left == 1)
        unsetenv("LD_PRELOAD");
    if (left)
        REQUIRE(execl(argv[0], argv[0], argv[1], word, NULL) == 0);
}

static void allocate_busily(void) {
    for (double start = thread_seconds(); thread_seconds() - start < 1;)
        for (int i = 0; i < 100000; i++) {
            void *volatile block = malloc(32);
            free(block);
        }
}

int main(int argc, char **argv) {
#define IS(name) (strcmp(argv[1], name) == 0)
    if (IS("polls"))
        beside_a_sleeper(poll_busily);
    else if (IS("profiles_threads"))
        beside_a_sleeper(profile_itself);
    else if (IS("work"))
        heavy(0.5);
    else if (IS("main_fibre"))
        run_fibre(NULL);
    else if (IS("exec"))
        become_again(argv, argc > 2 ? atoi(argv[2]) : 20);
    else
        (IS("signals")        ? take_every_signal
         : IS("profiles")     ? profile_itself
         : IS("signal_stack") ? use_small_signal_stack
         : IS("own_timer")    ? profile_this_thread
         : IS("sleeps")       ? sleep_in_every_way
         : IS("children")     ? make_children
         : IS("allocates")    ? allocate_busily
         : IS("ids")          ? cancel_a_thread
         : IS("stacks")       ? use_small_stacks
                              : keep_state)();
    return 0;
}
