#include "base/streams.h"

#include "base/file.h"
#include "base/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATIENCE_NAPS = 500, NAP_MICROSECONDS = 1000 };

/* Weak, so these are NULL in a program without libstdc++ or libgfortran, and we need neither. */
#define FOREIGN(symbol) __asm__(symbol) __attribute__((weak))
extern char *cout FOREIGN("_ZSt4cout");
extern char *wcout FOREIGN("_ZSt5wcout");
void *rdbuf(const void *ios) FOREIGN("_ZNKSt9basic_iosIcSt11char_traitsIcEE5rdbufEv");
void *wide_rdbuf(const void *ios) FOREIGN("_ZNKSt9basic_iosIwSt11char_traitsIwEE5rdbufEv");
int pubsync(void *buffer) FOREIGN("_ZNSt15basic_streambufIcSt11char_traitsIcEE7pubsyncEv");
int wide_pubsync(void *buffer) FOREIGN("_ZNSt15basic_streambufIwSt11char_traitsIwEE7pubsyncEv");
void flush_unit(const int32_t *unit) FOREIGN("_gfortran_flush_i4");

/* stream.rdbuf()->pubsync(), which unlike flush() neither throws nor changes the stream's state. An
 * ostream starts with its vtable, NULL until it is constructed, and three words before that is the
 * offset of its basic_ios. */
static bool sync_ostream(char **stream, void *(*buffer_of)(const void *), int (*sync)(void *)) {
    if (!stream || !*stream || !buffer_of || !sync)
        return true;
    void *buffer = buffer_of((char *)stream + ((const ptrdiff_t *)(void *)*stream)[-3]);
    return !buffer || sync(buffer) == 0;
}

static bool flush_c(void) {
    return fflush(stdout) == 0;
}

static bool flush_cpp(void) {
    bool narrow = sync_ostream(&cout, rdbuf, pubsync);
    return sync_ostream(&wcout, wide_rdbuf, wide_pubsync) && narrow;
}

static bool is_flushing_fortran;

static void *flush_unit_6(void *unused) {
    flush_unit(&(int32_t){6});
    TPI_PUBLISH(is_flushing_fortran, false);
    return unused;
}

/* A handler runs with its signal blocked. Starting a thread there could deadlock in malloc. */
static bool blocks_any_signal(void) {
    sigset_t blocked;
    sigemptyset(&blocked);
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    return !sigisemptyset(&blocked);
}

/* gfortran buffers the unit only for a file. An error in a WRITE exits with the unit locked, and
 * that lock cannot be tried, so a thread that we can leave behind does the waiting. */
static void flush_fortran(void) {
    struct stat output;
    if (!flush_unit || fstat(STDOUT_FILENO, &output) != 0 || !S_ISREG(output.st_mode) ||
        tpi_was_interrupted() || blocks_any_signal() ||
        __atomic_exchange_n(&is_flushing_fortran, true, __ATOMIC_ACQUIRE))
        return;
    pthread_t thread;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&thread, NULL, flush_unit_6, NULL) == 0)
        pthread_detach(thread);
    else
        TPI_PUBLISH(is_flushing_fortran, false);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    for (int naps = 0; naps < PATIENCE_NAPS && TPI_ACQUIRE(is_flushing_fortran); naps++)
        tpi_sleep_microseconds(NAP_MICROSECONDS);
}

/* After one wait in vain, it only tries until the lock has come free. */
static bool lock_stdout(void) {
    static bool was_stuck;
    int naps = TPI_LOAD(was_stuck) ? 0 : PATIENCE_NAPS;
    bool locked = false;
    while (!(locked = ftrylockfile(stdout) == 0) && naps-- > 0)
        tpi_sleep_microseconds(NAP_MICROSECONDS);
    TPI_STORE(was_stuck, !locked);
    return locked;
}

void tpi_streams_flush(bool all) {
    int saved = errno;
    if (lock_stdout()) {
        if (all) /* under the lock, since a synchronized std::cout calls fflush */
            tpi_call_shielded(flush_cpp);
        tpi_call_shielded(flush_c);
        funlockfile(stdout);
    }
    if (all)
        flush_fortran();
    errno = saved;
}

/* As the process began. The C library's own FILE outlasts fclose. */
static struct {
    FILE *stream;
    bool was_closed;
    dev_t device;
    ino_t inode;
} first[STDERR_FILENO + 1];

__attribute__((constructor(101))) static void note_streams(void) {
    int saved = errno;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        FILE *stream = descriptor == STDOUT_FILENO ? stdout : stderr;
        struct stat file = {0};
        first[descriptor].was_closed = fstat(descriptor, &file) != 0;
        first[descriptor].stream = fileno(stream) == descriptor ? stream : NULL;
        first[descriptor].device = file.st_dev;
        first[descriptor].inode = file.st_ino;
    }
    errno = saved;
}

/* A stream that was redirected, by dup2 or freopen, is still open and goes on to children. */
static bool is_reused(int descriptor) {
    struct stat file;
    if (fstat(descriptor, &file) != 0 ||
        (file.st_dev == first[descriptor].device && file.st_ino == first[descriptor].inode))
        return false;
    FILE *stream = first[descriptor].stream;
    return first[descriptor].was_closed || (stream && fileno(stream) < 0) ||
           fcntl(descriptor, F_GETFD) == FD_CLOEXEC;
}

int tpi_streams_write(int descriptor, const char *text, size_t bytes) {
    int saved = errno;
    bool is_closed = is_reused(descriptor);
    errno = saved;
    return is_closed ? EBADF : tpi_write_all(descriptor, text, bytes);
}
