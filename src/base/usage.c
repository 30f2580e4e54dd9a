#include "base/usage.h"

#include "base/compiler.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A forked child inherits these while the kernel's counts start again, so readings have an offset
 * that keeps them positive. Only their differences mean anything. */
#define IO_OFFSET (1LL << 50)
static TPI_THREAD_LOCAL int64_t read_by_thread;
static int64_t read_by_process;

void tpi_usage_count_own_read(size_t bytes) {
    read_by_thread += (int64_t)bytes;
    __atomic_add_fetch(&read_by_process, (int64_t)bytes, __ATOMIC_RELAXED);
}

/* Bare system calls, which no I/O tracer wraps and no pthread_cancel acts in. */
bool tpi_kernel_file(const char *path, char *text, size_t bytes) {
    int saved = errno;
    long file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    long count = file < 0 ? 0 : syscall(SYS_read, file, text, bytes - 1);
    if (file >= 0)
        syscall(SYS_close, file);
    errno = saved;
    count = TPI_MAX(count, 0);
    text[count] = '\0';
    tpi_usage_count_own_read((size_t)count);
    return count > 0;
}

int64_t tpi_next_number(const char **text) {
    const char *at = *text;
    while (*at && (*at < '0' || *at > '9'))
        at++;
    if (!*at)
        return -1;
    uint64_t number = 0;
    for (; *at >= '0' && *at <= '9'; at++)
        number = number * 10 + (uint64_t)(*at - '0');
    *text = at;
    return (int64_t)(number & INT64_MAX);
}

tpi_kernel_work tpi_usage_in_kernel(bool of_process) {
    int saved = errno;
    struct rusage used;
    bool is_known = getrusage(of_process ? RUSAGE_SELF : RUSAGE_THREAD, &used) == 0;
    errno = saved;
    if (!is_known)
        return (tpi_kernel_work){-1, -1};
    return (tpi_kernel_work){(used.ru_stime.tv_sec * 1000000LL + used.ru_stime.tv_usec) * 1000,
                             used.ru_minflt + used.ru_majflt};
}

/* The file starts with the bytes read and written, before this read. */
int64_t tpi_usage_io_bytes(bool of_process) {
    char text[64] = "";
    const char *at = text;
    int64_t own = of_process ? TPI_LOAD(read_by_process) : read_by_thread;
    tpi_kernel_file(of_process ? "/proc/self/io" : "/proc/thread-self/io", text, sizeof text);
    int64_t in = tpi_next_number(&at), out = tpi_next_number(&at);
    return out < 0 ? -1 : IO_OFFSET + in + out - own;
}

int64_t tpi_usage_resident_bytes(void) {
    char text[48] = "";
    const char *at = text;
    tpi_kernel_file("/proc/thread-self/statm", text, sizeof text);
    tpi_next_number(&at);
    int64_t pages = tpi_next_number(&at);
    return pages < 0 ? -1 : pages * getpagesize();
}

/* The file has the nanoseconds on a CPU, and then those in the run queue. A kernel that keeps no
 * such account gives zeros. */
int64_t tpi_usage_queued_nanoseconds(long thread) {
    char path[64], text[96] = "";
    const char *at = text;
    tpi_kernel_file(thread ? tpi_format(path, sizeof path, "/proc/self/task/%ld/schedstat", thread)
                           : "/proc/thread-self/schedstat",
                    text, sizeof text);
    int64_t running = tpi_next_number(&at), queued = tpi_next_number(&at);
    return running > 0 || tpi_next_number(&at) > 0 ? queued : -1;
}
