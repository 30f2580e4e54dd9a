#include "core/profile/slots.h"

#include "base/clock.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each # is a number, right-aligned in DIGITS columns, so that a head never changes its length. */
static const char head_form[] = TPI_SLOT_MARK "#,\"room\":#,\"bytes\":#,\"stamp\":#,\"sum\":#}\n";
static const char foot_form[] = "\n{\"end_of_slot\":#,\"room\":#}\n";
enum { DIGITS = 16, HEAD_NUMBERS = 5, FOOT_NUMBERS = 2, BLOCK_BYTES = 4096 };
enum {
    HEAD_BYTES = sizeof head_form - 1 + (size_t)HEAD_NUMBERS * (DIGITS - 1),
    FOOT_BYTES = sizeof foot_form - 1 + (size_t)FOOT_NUMBERS * (DIGITS - 1)
};

static void put_form(tpi_text *out, const char *form, const tpi_slot *slot) {
    const uint64_t numbers[] = {slot->rank, slot->room, slot->bytes, slot->stamp, slot->sum};
    for (size_t used = 0; *form; form++)
        if (*form == '#')
            tpi_printf(out, "%*llu", DIGITS, (unsigned long long)numbers[used++]);
        else
            tpi_put_bytes(out, form, 1);
}

static bool read_at(int descriptor, char *buffer, size_t bytes, uint64_t offset) {
    while (bytes) {
        ssize_t got = TEMP_FAILURE_RETRY(pread(descriptor, buffer, bytes, (off_t)offset));
        if (got <= 0)
            return false;
        buffer += got;
        bytes -= (size_t)got;
        offset += (uint64_t)got;
    }
    return true;
}

/* A head that is being overwritten may have blanks among its digits. The sum tells. */
static bool read_form(int descriptor, uint64_t offset, const char *form, size_t bytes,
                      tpi_slot *slot) {
    char line[HEAD_BYTES];
    uint64_t numbers[HEAD_NUMBERS] = {0};
    if (!read_at(descriptor, line, bytes, offset))
        return false;
    const char *at = line;
    for (size_t used = 0; *form; used += *form++ == '#') {
        if (*form != '#' && *at++ != *form)
            return false;
        for (int digit = 0; *form == '#' && digit < DIGITS; digit++, at++) {
            if (*at != ' ' && (*at < '0' || *at > '9'))
                return false;
            numbers[used] = 10 * numbers[used] + (uint64_t)(*at == ' ' ? 0 : *at - '0');
        }
    }
    *slot = (tpi_slot){numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], offset};
    return true;
}

/* An append that was cut short has no foot, and the next slot begins inside its room. */
static bool is_slot(int descriptor, uint64_t offset, tpi_slot *slot) {
    tpi_slot foot;
    return read_form(descriptor, offset, head_form, HEAD_BYTES, slot) &&
           read_form(descriptor, offset + HEAD_BYTES + slot->room, foot_form, FOOT_BYTES, &foot) &&
           foot.rank == slot->rank && foot.room == slot->room;
}

/* Moves to the next mark after `*offset`. A profile's own strings have their quotes escaped. */
static bool find_mark(int descriptor, uint64_t *offset) {
    char block[BLOCK_BYTES];
    size_t length = strlen(TPI_SLOT_MARK);
    for (uint64_t from = *offset + 1;;) {
        ssize_t got = TEMP_FAILURE_RETRY(pread(descriptor, block, sizeof block, (off_t)from));
        if (got < (ssize_t)length)
            return false;
        const char *mark = memmem(block, (size_t)got, TPI_SLOT_MARK, length);
        if (mark) {
            *offset = from + (uint64_t)(mark - block);
            return true;
        }
        from += (size_t)got - length + 1;
    }
}

bool tpi_slot_next(int descriptor, uint64_t *offset, tpi_slot *slot) {
    int saved = errno;
    bool found = false;
    while (!(found = is_slot(descriptor, *offset, slot)) && find_mark(descriptor, offset))
        continue;
    if (found)
        *offset += HEAD_BYTES + slot->room + FOOT_BYTES;
    errno = saved;
    return found;
}

/* FNV-1a from the stamp, cut to what a reader of JSON holds exactly. */
static uint64_t sum_of(uint64_t stamp, const tpi_text *contents) {
    uint64_t sum = stamp;
    for (size_t i = 0; i < contents->length; i++)
        sum = (sum ^ (unsigned char)contents->data[i]) * 0x100000001b3U;
    return sum >> 12;
}

bool tpi_slot_read(int descriptor, const tpi_slot *slot, tpi_text *out) {
    int saved = errno;
    tpi_text_cut(out, 0);
    tpi_put_repeated(out, ' ', TPI_MIN(slot->bytes, slot->room));
    bool is_whole = !out->failed &&
                    read_at(descriptor, out->data, out->length, slot->offset + HEAD_BYTES) &&
                    sum_of(slot->stamp, out) == slot->sum;
    errno = saved;
    return is_whole;
}

uint64_t tpi_slot_stamp_now(void) {
    return (uint64_t)(1e6 * tpi_seconds_since_1970());
}

/* The rank's newest slot, and the roomiest of its others. One that is not there is all zeros. */
static void find_own(int descriptor, uint64_t rank, tpi_slot *newest, tpi_slot *spare) {
    tpi_slot slot;
    *newest = *spare = (tpi_slot){0};
    for (uint64_t offset = 0; tpi_slot_next(descriptor, &offset, &slot);) {
        if (slot.rank != rank)
            continue;
        tpi_slot older = slot.stamp > newest->stamp ? *newest : slot;
        if (slot.stamp > newest->stamp)
            *newest = slot;
        if (older.room > spare->room)
            *spare = older;
    }
}

static int write_at(int descriptor, const char *bytes, size_t count, uint64_t offset) {
    return lseek(descriptor, (off_t)offset, SEEK_SET) < 0 ? errno
                                                          : tpi_write_all(descriptor, bytes, count);
}

/* The head goes last: until then the slot is still the older one, and the next to be used. */
static int write_slot(int descriptor, const tpi_slot *slot, bool is_new, const tpi_text *contents) {
    tpi_text image = {0};
    put_form(&image, head_form, slot);
    tpi_put_bytes(&image, contents->data, contents->length);
    tpi_put_repeated(&image, ' ', slot->room - contents->length);
    put_form(&image, foot_form, slot);
    int error = image.failed ? ENOMEM
                : is_new     ? tpi_append_whole(descriptor, image.data, image.length)
                             : write_at(descriptor, image.data + HEAD_BYTES, slot->room,
                                        slot->offset + HEAD_BYTES);
    if (!error && !is_new)
        error = write_at(descriptor, image.data, HEAD_BYTES, slot->offset);
    tpi_text_release(&image);
    return error;
}

/* A dying thread may overtake one that is saving, and must not take the same slot. */
static int save_in(int descriptor, uint64_t rank, uint64_t stamp, const tpi_text *contents) {
    static int writers;
    bool is_alone = __atomic_fetch_add(&writers, 1, __ATOMIC_ACQ_REL) == 0;
    tpi_slot newest, slot;
    find_own(descriptor, rank, &newest, &slot);
    bool is_new = !is_alone || !slot.room || slot.room < contents->length;
    if (is_new)
        slot = (tpi_slot){rank, .room = contents->length + contents->length / 2 + 1};
    slot.bytes = contents->length;
    /* A newer stamp is an overtaker's, or tells of a clock that was set back. */
    bool is_overtaken = newest.stamp > stamp && newest.stamp <= tpi_slot_stamp_now();
    slot.stamp = TPI_MAX(stamp, newest.stamp + 1);
    slot.sum = sum_of(slot.stamp, contents);
    int error = is_overtaken ? 0 : write_slot(descriptor, &slot, is_new, contents);
    __atomic_fetch_sub(&writers, 1, __ATOMIC_ACQ_REL);
    return error;
}

/* Gives -1 and sets errno for anything but a plain file. */
static int open_plain(const char *path, int flags) {
    struct stat info;
    int descriptor = open(path, flags | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0666);
    if (descriptor < 0 || (fstat(descriptor, &info) == 0 && S_ISREG(info.st_mode)))
        return descriptor;
    close(descriptor);
    errno = ESPIPE;
    return -1;
}

int tpi_slot_save(const char *path, int rank, uint64_t stamp, const tpi_text *contents) {
    int saved = errno;
    int descriptor = open_plain(path, O_RDWR | O_CREAT);
    int error = descriptor < 0 ? errno : save_in(descriptor, (uint64_t)rank, stamp, contents);
    if (descriptor >= 0 && close(descriptor) != 0 && errno != EINTR && !error)
        error = errno;
    errno = saved;
    return error;
}

uint64_t tpi_slot_stamp_of(const char *path, int rank) {
    int saved = errno;
    tpi_slot newest = {0}, spare;
    int descriptor = open_plain(path, O_RDONLY);
    if (descriptor >= 0) {
        find_own(descriptor, (uint64_t)rank, &newest, &spare);
        close(descriptor);
    }
    errno = saved;
    return newest.stamp;
}
