/* The file that a node's ranks share: what is left when writers race, stop or die. */
#include "base/file.h"
#include "core/profile/slots.h"
#include "support/test.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define FILE_NAME "node.json"

static int save(int rank, char letter, size_t bytes) {
    tpi_text text = {0};
    tpi_put_repeated(&text, letter, bytes);
    int error = tpi_slot_save(FILE_NAME, rank, tpi_slot_stamp_now(), &text);
    tpi_text_release(&text);
    return error;
}

/* The letter of the rank's newest whole slot, or 0. */
static char latest(int rank) {
    int descriptor = open(FILE_NAME, O_RDONLY);
    tpi_text text = {0};
    tpi_slot slot;
    char letter = 0;
    for (uint64_t offset = 0, stamp = 0; tpi_slot_next(descriptor, &offset, &slot);) {
        if (slot.rank == (uint64_t)rank && slot.stamp > stamp &&
            tpi_slot_read(descriptor, &slot, &text)) {
            stamp = slot.stamp;
            letter = text.data[0];
            ck_assert_uint_eq(strspn(text.data, (char[]){letter, 0}), text.length);
        }
    }
    tpi_text_release(&text);
    close(descriptor);
    return letter;
}

static size_t file_bytes(void) {
    struct stat info;
    ck_assert_int_eq(stat(FILE_NAME, &info), 0);
    return (size_t)info.st_size;
}

TEST(the_file_grows_with_its_profiles_and_not_with_their_number) {
    for (size_t bytes = 1000; bytes < 20000; bytes += 50)
        for (int rank = 0; rank < 2; rank++) {
            char letter = (char)('a' + (bytes / 50 + (size_t)rank) % 26);
            ck_assert_int_eq(save(rank, letter, bytes), 0);
            ck_assert_int_eq(latest(rank), letter);
        }
    ck_assert_uint_lt(file_bytes(), (size_t)2 * 9 * 20000);
}

TEST(an_append_that_is_cut_at_any_byte_spoils_no_other_slot) {
    save(0, 'a', 20);
    size_t whole = file_bytes();
    for (size_t kept = 0; kept < whole; kept++) {
        ck_assert_int_eq(truncate(FILE_NAME, (off_t)whole), 0);
        save(1, 'b', 20);
        ck_assert_int_eq(truncate(FILE_NAME, (off_t)(whole + kept)), 0);
        save(2, 'c', 20);
        ck_assert(latest(0) == 'a' && !latest(1) && latest(2) == 'c');
        for (const char *letter = "def"; *letter; letter++)
            save(1, *letter, 20);
        ck_assert(latest(0) == 'a' && latest(1) == 'f' && latest(2) == 'c');
    }
}

/* The limit lies in the older slot: the first, and in the next round the second. */
TEST_REPEATED(writes_that_fail_half_way_leave_the_last_profile_and_raise_no_signal, 2) {
    struct rlimit usual;
    for (int i = 0; i <= _i; i++)
        save(0, 'a', 100000);
    save(0, 'b', 100000);
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){_i ? 200000 : 50000, usual.rlim_max});
    int errors[] = {save(0, 'c', 100000), save(0, 'd', 100000), save(1, 'e', 10)};
    setrlimit(RLIMIT_FSIZE, &usual);
    ck_assert(errors[0] == EFBIG && errors[1] == EFBIG && errors[2] == EFBIG);
    ck_assert_int_eq(latest(0), 'b');
}

TEST(a_save_that_was_overtaken_is_dropped_but_not_one_after_the_clock_went_back) {
    char buffer[8];
    tpi_text text = tpi_text_in(buffer, sizeof buffer);
    tpi_put(&text, "x");
    uint64_t earlier = tpi_slot_stamp_now() - 1000;
    save(0, 'a', 1);
    tpi_slot_save(FILE_NAME, 0, earlier, &text);
    ck_assert_int_eq(latest(0), 'a');
    tpi_slot_save(FILE_NAME, 0, earlier + 3600000000U, &text);
    save(0, 'b', 1);
    ck_assert_int_eq(latest(0), 'b');
}

TEST(ranks_that_are_stopped_or_killed_as_they_write_hold_up_nobody_and_lose_nothing) {
    enum { RANKS = 6 };
    pid_t writers[RANKS];
    for (int rank = 0; rank < RANKS; rank++) {
        if ((writers[rank] = fork()) != 0)
            continue;
        alarm(60);
        for (size_t round = 0;; round++)
            save(rank, (char)('a' + round % 26), 1000 + round * 997 % 60000);
    }
    for (int rank = 0; rank < RANKS; rank++) {
        for (int naps = 0; naps < 30000 && !tpi_slot_stamp_of(FILE_NAME, rank); naps++)
            usleep(1000);
        kill(writers[rank], rank % 2 ? SIGKILL : SIGSTOP);
        waitpid(writers[rank], NULL, WUNTRACED);
    }
    int error = save(RANKS, 'z', 5000);
    for (int rank = 0; rank < RANKS; rank += 2)
        kill(writers[rank], SIGKILL);
    ck_assert(!error && latest(RANKS) == 'z');
    for (int rank = 0; rank < RANKS; rank++)
        ck_assert_int_ne(latest(rank), 0);
}

TEST(a_pipe_in_its_place_is_refused_at_once) {
    ck_assert_int_eq(mkfifo(FILE_NAME, 0600), 0);
    ck_assert_int_eq(save(0, 'a', 1 << 20), ESPIPE);
}
