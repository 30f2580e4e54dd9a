#include "addons/preload/error_copy.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Far above the numbers that scripts pick, yet fork has no large table to copy. */
enum { PLACE = 1024 };

/* Only in the process that keeps a copy. */
static char path[PATH_MAX];

static bool is_the_file(const tpi_family *family, const struct stat *file) {
    return file->st_dev == family->error_device && file->st_ino == family->error_inode;
}

static bool leads_there(const tpi_family *family, int descriptor) {
    struct stat file;
    return fstat(descriptor, &file) == 0 && is_the_file(family, &file) &&
           (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

static bool has_copy(const tpi_family *family) {
    return family->error_copy && leads_there(family, (int)family->error_copy);
}

/* If it can, the copy lies just past the limit on descriptors, and takes none from the program. */
static uint64_t copy_high(int descriptor) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    bool is_raised =
        limit.rlim_cur <= PLACE &&
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_cur + 1, limit.rlim_max}) == 0;
    int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, TPI_MIN(limit.rlim_cur - !is_raised, PLACE));
    if (is_raised)
        setrlimit(RLIMIT_NOFILE, &limit);
    return (uint64_t)TPI_MAX(copy, 0);
}

void tpi_error_copy_keep(tpi_family *family) {
    char link[32];
    if (has_copy(family))
        tpi_error_copy_pass_on(family, false);
    else
        family->error_copy = leads_there(family, STDERR_FILENO) ? copy_high(STDERR_FILENO) : 0;
    tpi_format(link, sizeof link, "/proc/self/fd/%d", (int)family->error_copy);
    if (!family->error_copy || readlink(link, path, sizeof path - 1) < 0)
        path[0] = '\0';
}

void tpi_error_copy_drop(tpi_family *family) {
    if (has_copy(family))
        close((int)family->error_copy);
    family->error_copy = 0;
    path[0] = '\0';
}

void tpi_error_copy_pass_on(const tpi_family *family, bool passes) {
    if (has_copy(family))
        fcntl((int)family->error_copy, F_SETFD, passes ? 0 : FD_CLOEXEC);
}

/* After closefrom, a file or a terminal can still be found by its name. */
static void open_again(tpi_family *family) {
    struct stat file;
    if (path[0] != '/' || stat(path, &file) != 0 || !is_the_file(family, &file))
        return;
    int descriptor = open(path, O_WRONLY | O_APPEND | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return;
    family->error_copy = copy_high(descriptor);
    close(descriptor);
}

int tpi_error_stream(tpi_family *family) {
    if (!has_copy(family) && leads_there(family, STDERR_FILENO))
        return STDERR_FILENO;
    if (!has_copy(family))
        open_again(family);
    return has_copy(family) ? (int)family->error_copy : -1;
}
