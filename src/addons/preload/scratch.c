#include "addons/preload/scratch.h"

#include "base/file.h"
#include "base/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* A process that was stopped while it had the lock must not hold up the others. */
enum { PATIENCE_NAPS = 5000, NAP_MICROSECONDS = 100, NAME_BYTES = 64 };

/* Not TMPDIR, which may be shared between hosts, and which job scripts empty. */
static const char *name_of(const tpi_family *family, char name[NAME_BYTES]) {
    return tpi_format(name, NAME_BYTES, "%s/tinyprof-%llu-%016llx",
                      access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp",
                      (unsigned long long)family->top, (unsigned long long)family->secret);
}

/* Only the top process believes what it reads, so only there must the file be the user's own. */
static int open_file(tpi_scratch *scratch, bool makes) {
    char name[NAME_BYTES];
    struct stat file;
    const int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    int descriptor = open(name_of(scratch->family, name), flags);
    scratch->is_new = descriptor < 0 && makes && tpi_family_top_lives(scratch->family);
    if (scratch->is_new)
        return open(name, flags | O_CREAT, 0600);
    if (descriptor < 0 || makes || (fstat(descriptor, &file) == 0 && file.st_uid == geteuid()))
        return descriptor;
    close(descriptor);
    return -1;
}

bool tpi_scratch_open(tpi_scratch *scratch, const tpi_family *family, bool makes) {
    *scratch = (tpi_scratch){.family = family};
    if ((scratch->descriptor = open_file(scratch, makes)) < 0)
        return false;
    for (int naps = 0; naps < PATIENCE_NAPS; naps++) {
        if (flock(scratch->descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            break;
        tpi_sleep_microseconds(NAP_MICROSECONDS);
    }
    tpi_scratch_notes *notes = &scratch->notes;
    if (read(scratch->descriptor, notes, sizeof *notes) != sizeof *notes)
        *notes = (tpi_scratch_notes){0};
    notes->unseen[sizeof notes->unseen - 1] = '\0';
    return true;
}

static bool write_at(const tpi_scratch *scratch, off_t offset, const void *bytes, size_t count) {
    return lseek(scratch->descriptor, offset, SEEK_SET) == offset &&
           tpi_write_all(scratch->descriptor, bytes, count) == 0;
}

void tpi_scratch_write(tpi_scratch *scratch, const tpi_text *packed) {
    tpi_scratch_notes *notes = &scratch->notes;
    if (packed)
        notes->bytes =
            write_at(scratch, sizeof *notes, packed->data, packed->length) ? packed->length : 0;
    write_at(scratch, 0, notes, sizeof *notes);
}

void tpi_scratch_read_packed(const tpi_scratch *scratch, tpi_text *packed) {
    tpi_put_repeated(packed, '\0', scratch->notes.bytes);
    if (packed->failed || pread(scratch->descriptor, packed->data, packed->length,
                                sizeof scratch->notes) != (ssize_t)packed->length)
        packed->failed = true;
}

/* Closing alone would not unlock it, if another thread has forked meanwhile. */
void tpi_scratch_close(const tpi_scratch *scratch) {
    flock(scratch->descriptor, LOCK_UN);
    close(scratch->descriptor);
    if (scratch->is_new && !tpi_family_top_lives(scratch->family))
        tpi_scratch_remove(scratch->family);
}

void tpi_scratch_remove(const tpi_family *family) {
    char name[NAME_BYTES];
    unlink(name_of(family, name));
}
