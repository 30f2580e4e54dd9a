/* unaware STEP...: a program that knows nothing of tinyprof. It takes each step in turn. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/* Until this thread has used that many milliseconds of CPU time. */
static void *work(void *milliseconds) {
    struct timespec used;
    do
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    while (used.tv_sec * 1000 + used.tv_nsec / 1000000 < atol(milliseconds));
    return NULL;
}

static void work_on_thread(char *milliseconds) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, milliseconds);
    pthread_join(thread, NULL);
}

static void touch(long mebibytes) {
    static volatile char *block;
    block = malloc((size_t)mebibytes << 20);
    for (long at = 0; at < mebibytes << 20; at += 1024)
        block[at] = 1;
}

static int overflow(volatile int *outer) {
    volatile int room[256] = {outer ? outer[0] : 0};
    return outer == room ? 0 : overflow(room) + room[1];
}

static void send_again(int number) {
    raise(number);
}

static void reset_and_send(int number) {
    signal(number, SIG_DFL);
    kill(getpid(), number);
}

static const char *kind(sighandler_t handler) {
    return handler == SIG_DFL ? "default" : handler == SIG_IGN ? "ignored" : "handled";
}

static void show_signals(void) {
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        printf("%d %s %x %d %d\n", number, kind(action.sa_handler), action.sa_flags,
               sigismember(&action.sa_mask, SIGUSR2), sigismember(&blocked, number));
    }
}

static void set_signals_in_every_way(void) {
    struct sigaction masked = {.sa_handler = SIG_DFL, .sa_flags = SA_NODEFER}, old;
    sigaddset(&masked.sa_mask, SIGUSR2);
    sigaction(SIGTERM, &masked, &old);
    puts(kind(old.sa_handler));
    puts(kind(signal(SIGINT, SIG_DFL)));
    puts(kind(ssignal(SIGQUIT, SIG_IGN)));
    puts(kind(sysv_signal(SIGHUP, SIG_DFL)));
    puts(kind(__sysv_signal(SIGBUS, send_again)));
    puts(kind(sigset(SIGALRM, SIG_HOLD)));
    siginterrupt(SIGPIPE, 0);
    printf("%d\n", signal(-1, SIG_DFL) == SIG_ERR);
}

/* Every descriptor that we may have kept now leads to the program's own file. */
static void reuse_descriptors(const char *name) {
    int file = open(name, O_WRONLY | O_CREAT, 0666);
    for (int number = 2; number < 1100; number++)
        if (number != file && fcntl(number, F_GETFD) >= 0)
            dup2(file, number);
}

static void count_descriptors(void) {
    int count = 0, last = -1;
    for (int file; count < 500 && (file = open("/dev/null", O_RDONLY)) >= 0; count++)
        last = file;
    printf("%d up to %d\n", count, last);
    closefrom(last - 8);
}

/* The child takes the remaining steps. */
static void fork_and_wait(void) {
    if (fork()) {
        wait(NULL);
        exit(0);
    }
}

static void become_daemon(void) {
    if (fork())
        exit(0);
    for (int number = 0; number < 3; number++)
        dup2(open("/dev/null", O_RDWR), number);
}

/* NOLINTBEGIN(clang-analyzer-*fork): shells do as much after vfork */
static void kill_child_of_vfork(void) {
    int status = 0;
    if (!vfork()) {
        kill(getpid(), SIGTERM);
        _exit(1);
    }
    wait(&status);
    printf("%d\n", status);
}
/* NOLINTEND(clang-analyzer-*fork) */

static void spawn_and_wait(char *program) {
    pid_t child;
    if (posix_spawnp(&child, program, NULL, NULL, (char *[]){program, "open", NULL}, environ) == 0)
        wait(NULL);
}

static void show_open_descriptors(void) {
    for (int number = 0; number < 1100; number++)
        if (fcntl(number, F_GETFD) == 0)
            printf("%d\n", number);
}

static void await_file(const char *name) {
    for (int naps = 0; naps < 6000 && access(name, F_OK) != 0; naps++)
        usleep(10000);
}

/* A grandchild that ends when there is a file "go". Then there is one called "done". */
static void leave_behind(void) {
    if (fork())
        return;
    if (!fork()) {
        await_file("go");
        _exit(0);
    }
    wait(NULL);
    close(creat("done", 0666));
    _exit(0);
}

/* More than a pipe holds, so that exit waits for the reader. */
static void fill_buffer(void) {
    static char buffer[4 << 20];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    printf("%*s", 2 << 20, "");
}

static void exec_echo(int number) {
    (void)number;
    execlp("echo", "echo", "again", (char *)NULL);
}

/* As a crash handler that starts a debugger does. Below the stack is a page that faults. */
static void exec_on_small_stack(void) {
    size_t page = (size_t)getpagesize(), bytes = getauxval(AT_MINSIGSTKSZ) + 4096;
    char *pages = mmap(NULL, page + bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    mprotect(pages, page, PROT_NONE);
    execlp("/", "/", (char *)NULL); /* so that the loader has bound it */
    sigaltstack(&(stack_t){.ss_sp = pages + page, .ss_size = bytes}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = exec_echo, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
}

#define STEP(name, action)                                                                         \
    if (strcmp(step, name) == 0) {                                                                 \
        action;                                                                                    \
        continue;                                                                                  \
    }

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        char step[16] = "", *value = strchrnul(argv[i], '=');
        snprintf(step, sizeof step, "%.*s", (int)(value - argv[i]), argv[i]);
        value += *value == '=';
        int number = atoi(value);
        STEP("work", work(value))
        STEP("thread", work_on_thread(value))
        STEP("nap", usleep(1000 * number))
        STEP("touch", touch(number))
        STEP("print", puts(value))
        STEP("make", close(creat(value, 0666)))
        STEP("await", await_file(value))
        STEP("exit", exit(number))
        STEP("_exit", _exit(number))
        STEP("_Exit", _Exit(number))
        STEP("quick_exit", quick_exit(number))
        STEP("abort", abort())
        STEP("overflow", overflow(NULL))
        STEP("raise", pthread_kill(pthread_self(), number))
        STEP("default", signal(number, SIG_DFL))
        STEP("once", sysv_signal(number, send_again))
        STEP("reset", signal(number, reset_and_send))
        STEP("signals", show_signals())
        STEP("set", set_signals_in_every_way())
        STEP("close", close(number))
        STEP("closefrom", closefrom(number))
        STEP("reuse", reuse_descriptors(value))
        STEP("count", count_descriptors())
        STEP("open", show_open_descriptors())
        STEP("spawn", spawn_and_wait(value))
        STEP("behind", leave_behind())
        STEP("fill", fill_buffer())
        STEP("fork", fork_and_wait())
        STEP("daemon", become_daemon())
        STEP("detach", exit(daemon(1, 0)))
        STEP("cramped", exec_on_small_stack())
        STEP("vfork", kill_child_of_vfork())
        STEP("execl", execl(value, value, "print=listed", "work=20", (char *)NULL))
        return 99;
    }
    return 0;
}
