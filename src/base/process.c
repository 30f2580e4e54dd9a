#include "base/process.h"

#include "base/clock.h"
#include "base/lock.h"
#include "base/text.h"
#include "base/usage.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Version 1 of cgroups writes "no limit" as a number near 2^63. */
#define NO_LIMIT (1ULL << 60)

/* The kernel's files have no bound: a user's groups alone can fill hundreds of KiB. */
typedef struct proc_file {
    int descriptor, saved_errno;
    size_t at, end;
    char block[2048];
    char line[PATH_MAX + 256]; /* a longer one is cut */
} proc_file;

/* Bare system calls, in which no pthread_cancel acts. */
static void open_lines(proc_file *file, const char *path) {
    file->saved_errno = errno;
    file->descriptor = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    file->at = file->end = 0;
}

static void close_lines(const proc_file *file) {
    if (file->descriptor >= 0)
        syscall(SYS_close, file->descriptor);
    errno = file->saved_errno;
}

static bool next_line(proc_file *file) {
    tpi_text line = tpi_text_in(file->line, sizeof file->line);
    for (;;) {
        const char *start = file->block + file->at;
        const char *newline = memchr(start, '\n', file->end - file->at);
        size_t length = newline ? (size_t)(newline - start) : file->end - file->at;
        tpi_put_bytes(&line, start, length);
        file->at += length + (newline != NULL);
        if (newline)
            return true;
        ssize_t count = syscall(SYS_read, file->descriptor, file->block, sizeof file->block);
        if (count <= 0)
            return line.length != 0;
        tpi_usage_count_own_read((size_t)count);
        file->at = 0;
        file->end = (size_t)count;
    }
}

/* Reads on to the next line that starts with `label`, and gives the rest of it, or "". */
static const char *value_of(proc_file *file, const char *label) {
    size_t length = strlen(label);
    while (next_line(file))
        if (strncmp(file->line, label, length) == 0)
            return file->line + length + strspn(file->line + length, " \t");
    return "";
}

static uint64_t number_of(proc_file *file, const char *label) {
    uint64_t number = 0;
    for (const char *at = value_of(file, label); *at >= '0' && *at <= '9'; at++)
        number = number * 10 + (uint64_t)(*at - '0');
    return number;
}

tpi_resident tpi_process_resident(void) {
    proc_file status;
    open_lines(&status, "/proc/self/status");
    uint64_t peak = 1024 * number_of(&status, "VmHWM:");
    uint64_t now = 1024 * number_of(&status, "VmRSS:");
    close_lines(&status);
    return (tpi_resident){now, TPI_MAX(now, peak)};
}

bool tpi_thread_is_last(void) {
    proc_file status;
    open_lines(&status, "/proc/self/status");
    bool is_last = *value_of(&status, "State:") == 'Z' && number_of(&status, "Threads:") == 2;
    close_lines(&status);
    return is_last;
}

uint64_t tpi_process_threads(void) {
    proc_file status;
    open_lines(&status, "/proc/self/status");
    uint64_t threads = number_of(&status, "Threads:");
    close_lines(&status);
    return threads;
}

static int64_t nanoseconds_on(clockid_t clock) {
    struct timespec used = {0};
    clock_gettime(clock, &used);
    return (int64_t)used.tv_sec * 1000000000 + used.tv_nsec;
}

int64_t tpi_process_cpu_nanoseconds(void) {
    return nanoseconds_on(CLOCK_PROCESS_CPUTIME_ID);
}

int64_t tpi_thread_cpu_nanoseconds(void) {
    return nanoseconds_on(CLOCK_THREAD_CPUTIME_ID);
}

long tpi_thread_id(void) {
    return syscall(SYS_gettid);
}

void tpi_folder_visit(const char *path, void (*visit)(const char *name, void *user), void *user) {
    int saved = errno;
    char block[1024];
    long folder = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC),
         count = 0;
    while (folder >= 0 && (count = syscall(SYS_getdents64, folder, block, sizeof block)) > 0) {
        unsigned short bytes = 0;
        for (const char *entry = block; entry < block + count; entry += bytes) {
            memcpy(&bytes, entry + offsetof(struct dirent64, d_reclen), sizeof bytes);
            const char *name = entry + offsetof(struct dirent64, d_name);
            if (*name != '.')
                visit(name, user);
        }
    }
    if (folder >= 0)
        syscall(SYS_close, folder);
    errno = saved;
}

typedef struct thread_visitor {
    void (*visit)(long id, void *user);
    void *user;
} thread_visitor;

static void visit_thread(const char *name, void *user) {
    const thread_visitor *visitor = user;
    visitor->visit((long)tpi_next_number(&name), visitor->user);
}

void tpi_process_each_thread(void (*visit)(long id, void *user), void *user) {
    tpi_folder_visit("/proc/self/task", visit_thread, &(thread_visitor){visit, user});
}

/* The kernel's number for that clock, which libc gives only for a pthread_t. */
int64_t tpi_cpu_nanoseconds_of(long id) {
    enum { OF_THREAD = 6 };
    int saved = errno;
    int64_t nanoseconds = nanoseconds_on((clockid_t)(~(unsigned)id << 3 | OF_THREAD));
    errno = saved;
    return nanoseconds;
}

tpi_scheduling tpi_scheduling_of(long id) {
    tpi_scheduling known = {.cpu_nanoseconds = tpi_cpu_nanoseconds_of(id)};
    char path[64];
    int64_t queued = tpi_usage_queued_nanoseconds(id);
    known.queued_nanoseconds = TPI_MAX(queued, 0);
    proc_file status;
    open_lines(&status, tpi_format(path, sizeof path, "/proc/self/task/%ld/status", id));
    known.sleeps = (int64_t)number_of(&status, "voluntary_ctxt_switches:");
    known.preemptions = (int64_t)number_of(&status, "nonvoluntary_ctxt_switches:");
    close_lines(&status);
    return known;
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
        char path[PATH_MAX];
        proc_file text;
        *slash = '\0';
        tpi_format(path, sizeof path, "%s/sys/fs/cgroup%s%s/%s", root, mount, group, file);
        open_lines(&text, path);
        uint64_t limit = number_of(&text, "");
        close_lines(&text);
        least = limit ? TPI_MIN(least, limit) : least;
    }
    return least;
}

uint64_t tpi_process_memory_limit(const char *root) {
    char path[PATH_MAX];
    uint64_t least = NO_LIMIT;
    proc_file groups;
    open_lines(&groups, tpi_format(path, sizeof path, "%s/proc/self/cgroup", root));
    while (next_line(&groups)) {
        char *line = groups.line, *group = strstr(line, ":/");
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
    close_lines(&groups);
    return least == NO_LIMIT ? 0 : least;
}

uint64_t tpi_process_cpus(void) {
    cpu_set_t sets[8];
    return sched_getaffinity(0, sizeof sets, sets) ? 0 : (uint64_t)CPU_COUNT_S(sizeof sets, sets);
}
