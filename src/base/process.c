#include "base/process.h"

#include "base/clock.h"
#include "base/lock.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Version 1 of cgroups writes "no limit" as a number near 2^63. */
#define NO_LIMIT (1ULL << 60)

static char *read_start(const char *path, char *buffer, size_t bytes) {
    int saved = errno;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, buffer, bytes - 1);
    if (file >= 0)
        close(file);
    buffer[TPI_MAX(length, 0)] = '\0';
    errno = saved;
    return buffer;
}

static uint64_t number_after(const char *text, const char *label) {
    const char *at = strstr(text, label);
    uint64_t number = 0;
    if (!at)
        return 0;
    at += strlen(label);
    for (at += strspn(at, " \t"); *at >= '0' && *at <= '9'; at++)
        number = number * 10 + (uint64_t)(*at - '0');
    return number;
}

tpi_resident tpi_process_resident(void) {
    char status[8192];
    read_start("/proc/self/status", status, sizeof status);
    uint64_t now = 1024 * number_after(status, "\nVmRSS:");
    uint64_t peak = 1024 * number_after(status, "\nVmHWM:");
    return (tpi_resident){now, TPI_MAX(now, peak)};
}

bool tpi_thread_is_last(void) {
    char status[8192];
    read_start("/proc/self/status", status, sizeof status);
    return strstr(status, "\nState:\tZ") && number_after(status, "\nThreads:") == 2;
}

long tpi_thread_id(void) {
    return syscall(SYS_gettid);
}

bool tpi_claim(long *holder, long milliseconds) {
    long self = tpi_thread_id();
    int64_t deadline = tpi_monotonic_nanoseconds() + milliseconds * 1000000;
    for (long seen = 0; !__atomic_compare_exchange_n(holder, &seen, self, false, __ATOMIC_ACQUIRE,
                                                     __ATOMIC_RELAXED);
         seen = 0) {
        if (seen == self || (milliseconds >= 0 && tpi_monotonic_nanoseconds() >= deadline))
            return false;
        tpi_sleep_microseconds(100);
    }
    return true;
}

/* Cuts `group` down to nothing on the way up. */
static uint64_t tightest(const char *root, const char *mount, char *group, const char *file) {
    uint64_t least = NO_LIMIT;
    for (char *slash = group + strlen(group); slash; slash = strrchr(group, '/')) {
        char path[PATH_MAX], text[32];
        *slash = '\0';
        tpi_format(path, sizeof path, "%s/sys/fs/cgroup%s%s/%s", root, mount, group, file);
        uint64_t limit = number_after(read_start(path, text, sizeof text), "");
        least = limit ? TPI_MIN(least, limit) : least;
    }
    return least;
}

uint64_t tpi_process_memory_limit(const char *root) {
    char path[PATH_MAX], groups[8192], *rest = NULL;
    uint64_t least = NO_LIMIT;
    read_start(tpi_format(path, sizeof path, "%s/proc/self/cgroup", root), groups, sizeof groups);
    for (char *line = strtok_r(groups, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        char *group = strstr(line, ":/");
        if (!group)
            continue;
        *group++ = '\0';
        uint64_t limit = NO_LIMIT;
        if (strcmp(line, "0:") == 0)
            limit = tightest(root, "", group, "memory.max");
        else if (strstr(line, "memory"))
            limit = tightest(root, "/memory", group, "memory.limit_in_bytes");
        least = TPI_MIN(least, limit);
    }
    return least == NO_LIMIT ? 0 : least;
}

uint64_t tpi_process_cpus(void) {
    cpu_set_t sets[8];
    return sched_getaffinity(0, sizeof sets, sets) ? 0 : (uint64_t)CPU_COUNT_S(sizeof sets, sets);
}
