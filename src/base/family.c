#include "base/family.h"

#include <fcntl.h>
#include <string.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const size_t numbers[] = {offsetof(tpi_family, top),
                                 offsetof(tpi_family, born),
                                 offsetof(tpi_family, secret),
                                 offsetof(tpi_family, error_device),
                                 offsetof(tpi_family, error_inode),
                                 offsetof(tpi_family, error_copy),
                                 offsetof(tpi_family, has_reporter),
                                 offsetof(tpi_family, stamp.names),
                                 offsetof(tpi_family, stamp.files[0]),
                                 offsetof(tpi_family, stamp.files[1]),
                                 offsetof(tpi_family, stamp.files[2])};

static const char *read_number(const char *at, uint64_t *number) {
    for (*number = 0; *at >= '0' && *at <= '9'; at++)
        *number = *number * 10 + (uint64_t)(*at - '0');
    return at;
}

/* In ticks since the host started. False if there is no such process, or only its zombie. */
static bool read_birth(uint64_t pid, uint64_t *born) {
    enum { STATE = 3, THREADS = 20, START = 22 };
    char text[1024];
    int file = open(tpi_format(text, sizeof text, "/proc/%llu/stat", (unsigned long long)pid),
                    O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[TPI_MAX(length, 0)] = '\0';
    const char *at = strrchr(text, ')');
    bool is_zombie = false; /* as a main thread is that has ended before the others */
    for (int field = STATE; field <= START && at && (at = strchr(at, ' ')); field++) {
        read_number(++at, born);
        is_zombie = field == STATE ? *at == 'Z' : is_zombie && (field != THREADS || *born <= 1);
    }
    return at && !is_zombie;
}

void tpi_family_found(tpi_family *family, tpi_stamp stamp) {
    struct stat error;
    *family = (tpi_family){.top = (uint64_t)getpid(), .stamp = stamp};
    read_birth(family->top, &family->born);
    if (getentropy(&family->secret, sizeof family->secret) != 0)
        family->secret = family->born;
    if (fstat(STDERR_FILENO, &error) == 0) {
        family->error_device = error.st_dev;
        family->error_inode = error.st_ino;
    }
    if (!getcwd(family->directory, sizeof family->directory))
        family->directory[0] = '\0';
}

void tpi_family_put(tpi_text *text, const tpi_family *family) {
    for (size_t i = 0; i < TPI_COUNT(numbers); i++)
        tpi_printf(text, "%llu:",
                   (unsigned long long)*(const uint64_t *)((const char *)family + numbers[i]));
    tpi_put(text, family->directory);
}

bool tpi_family_parse(tpi_family *family, const char *value) {
    for (size_t i = 0; value && i < TPI_COUNT(numbers); i++) {
        value = read_number(value, (uint64_t *)((char *)family + numbers[i]));
        value = *value == ':' ? value + 1 : NULL;
    }
    if (value)
        tpi_format(family->directory, sizeof family->directory, "%s", value);
    return value;
}

bool tpi_family_is_named(const tpi_family *family, const char *value) {
    const uint64_t names[] = {family->top, family->born, family->secret};
    for (size_t i = 0; i < TPI_COUNT(names); i++) {
        uint64_t number = 0;
        value = read_number(value, &number);
        if (*value++ != ':' || number != names[i])
            return false;
    }
    return true;
}

/* A mark that others can read, and that goes with the process: its limit on file locks, which Linux
 * keeps but does not use. */
static rlim_t last_mark(const tpi_family *family) {
    return family->secret >> 34 | 1U << 30;
}

bool tpi_family_top_lives(const tpi_family *family) {
    uint64_t born = 0;
    struct rlimit locks = {0};
    prlimit((pid_t)family->top, RLIMIT_LOCKS, NULL, &locks);
    return locks.rlim_cur != last_mark(family) && read_birth(family->top, &born) &&
           born == family->born;
}

void tpi_family_dissolve(const tpi_family *family) {
    struct rlimit locks = {0};
    getrlimit(RLIMIT_LOCKS, &locks);
    setrlimit(RLIMIT_LOCKS, &(struct rlimit){last_mark(family), locks.rlim_max});
}
