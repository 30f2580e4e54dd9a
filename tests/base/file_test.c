#include "base/file.h"
#include "support/test.h"

#include <errno.h>
#include <glob.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static void assert_no_temporary_is_left(void) {
    glob_t found;
    ck_assert_int_eq(glob(".tinyprof*", 0, NULL, &found), GLOB_NOMATCH);
}

TEST(a_failed_replacement_leaves_the_old_file_and_raises_no_signal) {
    static char large[1 << 17];
    write_file("out", "old");
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 16, 1 << 16}), 0);
    ck_assert_int_eq(tpi_file_replace("out", large, sizeof large), EFBIG);
    ck_assert_str_eq(read_file("out"), "old");
    assert_no_temporary_is_left();
}

TEST(a_closed_pipe_is_an_error_and_not_a_signal) {
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    close(ends[0]);
    ck_assert_int_eq(tpi_write_all(ends[1], "x", 1), EPIPE);
}

TEST(replacing_through_a_link_keeps_the_link) {
    struct stat info;
    mkdir("d", 0700);
    ck_assert_int_eq(symlink("real", "d/link"), 0);
    ck_assert_int_eq(tpi_file_replace("d/link", "new", 3), 0);
    ck_assert_str_eq(read_file("d/real"), "new");
    ck_assert(lstat("d/link", &info) == 0 && S_ISLNK(info.st_mode));
}

TEST(a_pipe_with_no_reader_is_refused_at_once) {
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    ck_assert_int_eq(tpi_file_replace("pipe", "x", 1), ENXIO);
}

TEST(probing_changes_nothing) {
    write_file("old", "old");
    ck_assert_int_eq(tpi_file_probe("old"), 0);
    ck_assert_int_eq(tpi_file_probe("new"), 0);
    ck_assert_int_eq(tpi_file_probe("absent/new"), ENOENT);
    ck_assert_int_eq(tpi_file_probe("."), EISDIR);
    ck_assert_str_eq(read_file("old"), "old");
    ck_assert_int_ne(access("new", F_OK), 0);
    assert_no_temporary_is_left();
}
