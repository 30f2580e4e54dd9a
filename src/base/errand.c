/* A child that calls exec always ends with SIGCHLD. So a go-between, which ends with no signal,
 * starts the program and waits for it. Both borrow our memory while we are suspended, and call the
 * kernel directly, since a preload may stand in for the C library's functions. */
#include "base/errand.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/memfd.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STACK_BYTES = 64 << 10, NAP_NANOSECONDS = 250000 };

/* The sanitizers take `clone` for fork. This is glibc's other name for it. */
int tpi_clone(int (*run)(void *), void *stack, int flags, void *argument, ...) __asm__("__clone");

typedef struct trip {
    const tpi_errand *errand;
    int file; /* holds the question, and the answer after it */
    const char *environment[2];
    char *stacks;
} trip;

static int become(void *argument) {
    const trip *t = argument;
    for (int stream = STDIN_FILENO; stream <= STDOUT_FILENO; stream++)
        if (stream == t->file)
            syscall(SYS_fcntl, stream, F_SETFD, 0);
        else
            syscall(SYS_dup3, t->file, stream, 0);
    syscall(SYS_close, STDERR_FILENO);
    syscall(SYS_execve, t->errand->words[0], t->errand->words, t->environment);
    return 1;
}

static int go_between(void *argument) {
    trip *t = argument;
    /* A handler of 0 and no flags are the defaults. If SIGCHLD were ignored, no status would come.
     */
    const uint64_t by_default[8] = {0};
    syscall(SYS_rt_sigaction, SIGCHLD, by_default, NULL, (size_t)_NSIG / 8);
    int child = tpi_clone(become, t->stacks + STACK_BYTES, CLONE_VM | CLONE_VFORK | SIGCHLD, t);
    int64_t deadline = tpi_monotonic_nanoseconds() + (int64_t)(1e9 * t->errand->patience);
    int status = 1;
    while (child > 0 && syscall(SYS_wait4, child, &status, WNOHANG, NULL) == 0) {
        if (tpi_monotonic_nanoseconds() > deadline) {
            syscall(SYS_kill, child, SIGKILL);
            break;
        }
        syscall(SYS_nanosleep, &(struct timespec){0, NAP_NANOSECONDS}, NULL);
    }
    return status != 0;
}

static bool set_out(trip *t) {
    const uint64_t all[2] = {UINT64_MAX, UINT64_MAX};
    uint64_t before[2] = {0};
    int status = 1;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, all, before, (size_t)_NSIG / 8);
    int child =
        tpi_clone(go_between, t->stacks + 2 * (size_t)STACK_BYTES, CLONE_VM | CLONE_VFORK, t);
    if (child > 0)
        syscall(SYS_wait4, child, &status, __WALL, NULL);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, before, NULL, (size_t)_NSIG / 8);
    return status == 0;
}

static const char *library_path(void) {
    static const char start[] = "LD_LIBRARY_PATH=";
    for (char **entry = environ; entry && *entry; entry++)
        if (strncmp(*entry, start, sizeof start - 1) == 0)
            return *entry;
    return NULL;
}

static void read_from(int file, off_t at, tpi_text *answer) {
    char chunk[1024];
    for (ssize_t got = 0; (got = pread(file, chunk, sizeof chunk, at)) > 0; at += got)
        tpi_put_bytes(answer, chunk, (size_t)got);
}

bool tpi_errand_run(const tpi_errand *errand, tpi_text *answer) {
    int saved = errno;
    const tpi_text *question = errand->question;
    trip t = {errand,
              (int)syscall(SYS_memfd_create, "tinyprof", MFD_CLOEXEC),
              {library_path(), NULL},
              tpi_pages_map(2 * (size_t)STACK_BYTES)};
    bool is_ready = t.file >= 0 && t.stacks && !question->failed &&
                    tpi_write_all(t.file, question->data, question->length) == 0 &&
                    lseek(t.file, 0, SEEK_SET) == 0 && fcntl(t.file, F_SETFL, O_APPEND) == 0;
    bool succeeded = is_ready && set_out(&t);
    if (is_ready)
        read_from(t.file, (off_t)question->length, answer);
    if (t.file >= 0)
        close(t.file);
    if (t.stacks)
        tpi_pages_unmap(t.stacks, 2 * (size_t)STACK_BYTES);
    errno = saved;
    return succeeded;
}
