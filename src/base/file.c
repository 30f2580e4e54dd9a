#include "base/file.h"

#include "base/process.h"
#include "base/progress.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 16, STALL_MILLISECONDS = 10000 };

static const int write_signals[] = {SIGPIPE, SIGXFSZ};

typedef struct shield {
    sigset_t mask, pending;
    int saved_errno;
} shield;

static void shield_raise(shield *s) {
    sigset_t blocked;
    s->saved_errno = errno;
    sigemptyset(&blocked);
    for (size_t i = 0; i < TPI_COUNT(write_signals); i++)
        sigaddset(&blocked, write_signals[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &s->mask);
    sigpending(&s->pending);
}

/* Swallows the signals that our own failed write raised, and no others. */
static void shield_lower(const shield *s, bool write_failed) {
    for (size_t i = 0; write_failed && i < TPI_COUNT(write_signals); i++) {
        sigset_t one;
        sigemptyset(&one);
        sigaddset(&one, write_signals[i]);
        if (!sigismember(&s->pending, write_signals[i]))
            sigtimedwait(&one, NULL, &(struct timespec){0, 0});
    }
    pthread_sigmask(SIG_SETMASK, &s->mask, NULL);
    errno = s->saved_errno;
}

/* A watched write goes in pieces, so that a slow reader or disk is not taken for a dead one. */
static size_t piece_bytes(int descriptor) {
    struct stat info;
    if (!tpi_on_progress)
        return SIZE_MAX;
    return fstat(descriptor, &info) == 0 && S_ISREG(info.st_mode) ? 256 << 10 : PIPE_BUF;
}

int tpi_write_all(int descriptor, const char *bytes, size_t count) {
    shield s;
    shield_raise(&s);
    int error = 0;
    size_t piece = piece_bytes(descriptor);
    while (count && !error) {
        ssize_t written = write(descriptor, bytes, TPI_MIN(count, piece));
        if (written > 0) {
            if (tpi_on_progress)
                tpi_on_progress();
            bytes += written;
            count -= (size_t)written;
        } else if (written < 0 && errno == EAGAIN) {
            struct pollfd ready = {.fd = descriptor, .events = POLLOUT};
            error = poll(&ready, 1, STALL_MILLISECONDS) == 0 ? EAGAIN : 0;
        } else if (written == 0 || errno != EINTR) {
            error = written ? errno : EIO;
        }
    }
    shield_lower(&s, error != 0);
    return error;
}

int tpi_append_whole(int descriptor, const char *bytes, size_t count) {
    shield s;
    shield_raise(&s);
    ssize_t written = fcntl(descriptor, F_SETFL, O_APPEND) == 0
                          ? TEMP_FAILURE_RETRY(write(descriptor, bytes, count))
                          : -1;
    int error = written < 0 ? errno : (size_t)written < count ? ENOSPC : 0;
    if (!error && tpi_on_progress)
        tpi_on_progress();
    shield_lower(&s, error != 0);
    return error;
}

void tpi_call_shielded(bool (*call)(void)) {
    shield s;
    shield_raise(&s);
    shield_lower(&s, !call());
}

static bool is_same(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_open_on(int descriptor, const struct stat *file) {
    struct stat info;
    return fstat(descriptor, &info) == 0 && is_same(&info, file);
}

/* Gives the standard stream that is open on this file, or -1. */
static int stream_behind(const struct stat *file) {
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (is_open_on(descriptor, file))
            return descriptor;
    return -1;
}

static size_t directory_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

/* Such a link, as /dev/fd/3, stands for a file that some process has open. */
static bool is_descriptor_link(const char *path) {
    struct stat link, proc;
    const char *name = path + directory_length(path);
    return !name[strspn(name, "0123456789")] && lstat(path, &link) == 0 && S_ISLNK(link.st_mode) &&
           stat("/proc/self", &proc) == 0 && link.st_dev == proc.st_dev;
}

/* A rename must replace what a symbolic link points to, not the link. Stops at a descriptor. */
static int follow_links(char target[PATH_MAX], const char *path) {
    char link[PATH_MAX];
    tpi_text text = tpi_text_in(target, PATH_MAX);
    tpi_put(&text, path);
    for (int links = 0; links < MAX_LINKS && !text.failed; links++) {
        ssize_t length = readlink(target, link, sizeof link);
        if (length <= 0 || is_descriptor_link(target))
            return 0;
        tpi_text_cut(&text, link[0] == '/' ? 0 : directory_length(target));
        tpi_put_bytes(&text, link, (size_t)length);
    }
    return text.failed ? ENAMETOOLONG : ELOOP;
}

/* Whether replacing the file would take it from under whoever has it open. `target` is where its
 * links lead. */
static bool is_stream(const struct stat *file, const char *target) {
    return !S_ISREG(file->st_mode) || is_descriptor_link(target) || stream_behind(file) >= 0;
}

/* Gives our own descriptor for a stream, or -1. A pipe or device is better opened anew: only then
 * can it be made not to block. */
static int descriptor_behind(const struct stat *file, const char *target) {
    int named = 0;
    if (!(S_ISREG(file->st_mode) || S_ISSOCK(file->st_mode)) || !is_descriptor_link(target))
        return stream_behind(file);
    for (const char *digit = target + directory_length(target); *digit; digit++)
        named = named * 10 + (*digit - '0');
    return is_open_on(named, file) ? named : stream_behind(file);
}

/* Shares the descriptor's position where it can, so that its owner writes on after us. O_NONBLOCK,
 * because opening a pipe that has no reader would wait for ever. */
static int open_in_place(tpi_replacement *file, const char *path, int flags) {
    struct stat info;
    int ours = stat(path, &info) == 0 ? descriptor_behind(&info, file->target) : -1;
    if (ours >= 0 && (fcntl(ours, F_GETFL) & O_ACCMODE) == O_RDONLY)
        return EBADF;
    file->temporary[0] = '\0';
    file->descriptor = ours >= 0 ? fcntl(ours, F_DUPFD_CLOEXEC, 3)
                                 : open(path, O_WRONLY | O_CLOEXEC | O_NONBLOCK | flags, 0666);
    return file->descriptor < 0 ? errno : 0;
}

static int open_temporary(tpi_replacement *file) {
    static unsigned serial;
    /* Ranks on other hosts share the directory and may share our process id: try further names. */
    for (int tries = 0; tries < 1000; tries++) {
        tpi_text name = tpi_text_in(file->temporary, sizeof file->temporary);
        tpi_printf(&name, "%.*s.tinyprof-%ld-%u.tmp", (int)directory_length(file->target),
                   file->target, tpi_thread_id(), __atomic_fetch_add(&serial, 1, __ATOMIC_RELAXED));
        if (name.failed)
            return ENAMETOOLONG;
        file->descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file->descriptor >= 0 || errno != EEXIST)
            break;
    }
    return file->descriptor < 0 ? errno : 0;
}

static int open_replacement(tpi_replacement *file, const char *path, int in_place_flags) {
    struct stat info;
    bool exists = stat(path, &info) == 0;
    if (!exists && errno != ENOENT)
        return errno;
    int error = follow_links(file->target, path);
    if (error)
        return error;
    if (exists && is_stream(&info, file->target))
        return open_in_place(file, path, O_APPEND);
    if (exists && access(path, W_OK) != 0)
        return errno;
    error = open_temporary(file);
    if (exists && !error)
        fchmod(file->descriptor, info.st_mode & 0777);
    /* A writable file in a read-only directory can still be overwritten. */
    return exists && error == EACCES ? open_in_place(file, path, in_place_flags) : error;
}

int tpi_replacement_open(tpi_replacement *file, const char *path) {
    int saved = errno;
    int error = open_replacement(file, path, O_TRUNC);
    errno = saved;
    return error;
}

int tpi_replacement_close(tpi_replacement *file, int error) {
    int saved = errno;
    if (close(file->descriptor) != 0 && errno != EINTR && !error)
        error = errno;
    if (file->temporary[0] && !error && rename(file->temporary, file->target) != 0)
        error = errno;
    if (file->temporary[0] && error)
        unlink(file->temporary);
    errno = saved;
    return error;
}

int tpi_file_replace(const char *path, const char *bytes, size_t count) {
    tpi_replacement file = {.descriptor = -1};
    int error = tpi_replacement_open(&file, path);
    return error ? error
                 : tpi_replacement_close(&file, tpi_write_all(file.descriptor, bytes, count));
}

int tpi_file_append(const char *path, const char *bytes, size_t count) {
    int saved = errno;
    tpi_replacement file = {.descriptor = -1};
    int error = follow_links(file.target, path);
    if (!error)
        error = open_in_place(&file, path, O_CREAT | O_APPEND);
    errno = saved;
    return error ? error
                 : tpi_replacement_close(&file, tpi_write_all(file.descriptor, bytes, count));
}

int tpi_file_probe(const char *path) {
    int saved = errno;
    struct stat info;
    tpi_replacement file = {.descriptor = -1};
    /* Opening and closing a pipe would end its reader. */
    bool is_pipe = stat(path, &info) == 0 && S_ISFIFO(info.st_mode);
    int error = is_pipe ? 0 : open_replacement(&file, path, 0);
    if (!is_pipe && !error)
        tpi_replacement_close(&file, ECANCELED);
    errno = saved;
    return error;
}

bool tpi_file_is_stream(const char *path) {
    int saved = errno;
    char target[PATH_MAX];
    struct stat info;
    bool is = stat(path, &info) == 0 && !follow_links(target, path) && is_stream(&info, target);
    errno = saved;
    return is;
}

/* Cuts `path` down to its folder. */
static bool stat_folder(char *path, struct stat *info) {
    path[directory_length(path)] = '\0';
    return stat(*path ? path : ".", info) == 0;
}

static bool targets_clash(char *a, char *b) {
    struct stat first, second;
    if (stat(a, &first) == 0)
        return stat(b, &second) == 0 && is_same(&first, &second) &&
               !(is_stream(&first, a) && is_stream(&second, b));
    if (strcmp(a + directory_length(a), b + directory_length(b)) != 0)
        return false;
    return strcmp(a, b) == 0 ||
           (stat_folder(a, &first) && stat_folder(b, &second) && is_same(&first, &second));
}

bool tpi_files_clash(const char *path, const char *other) {
    int saved = errno;
    char a[PATH_MAX], b[PATH_MAX];
    bool clash = !follow_links(a, path) && !follow_links(b, other) && targets_clash(a, b);
    errno = saved;
    return clash;
}
