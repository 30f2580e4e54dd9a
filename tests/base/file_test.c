#include "base/file.h"
#include "support/test.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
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

TEST_REPEATED(the_file_behind_a_descriptor_keeps_what_comes_before_and_after, 8) {
    static const char *const names[] = {"/dev/fd/17", "/proc/self/fd/17", "/proc/thread-self/fd/17",
                                        "link"};
    ck_assert_int_eq(symlink("/dev/fd/17", "link"), 0);
    dup2(open("log", O_WRONLY | O_CREAT | (_i % 2 ? O_APPEND : 0), 0600), 17);
    ck_assert_int_eq(tpi_write_all(17, "before ", 7), 0);
    ck_assert_int_eq(tpi_file_probe(names[_i / 2]), 0);
    ck_assert_int_eq(tpi_file_replace(names[_i / 2], "one ", 4), 0);
    ck_assert_int_eq(tpi_file_append(names[_i / 2], "two ", 4), 0);
    ck_assert_int_eq(tpi_write_all(17, "after", 5), 0);
    ck_assert_str_eq(read_file("log"), "before one two after");
}

TEST(the_log_of_another_process_is_added_to) {
    char name[64];
    int status = 1;
    write_file("log", "before ");
    int log = open("log", O_WRONLY | O_APPEND);
    snprintf(name, sizeof name, "/proc/%d/fd/%d", (int)getpid(), log);
    if (fork() == 0)
        _exit(close(log) || tpi_file_replace(name, "one", 3));
    wait(&status);
    ck_assert_int_eq(status, 0);
    ck_assert_str_eq(read_file("log"), "before one");
}

TEST(a_descriptor_that_only_reads_is_refused) {
    write_file("inputs", "old");
    dup2(open("inputs", O_RDONLY), 17);
    ck_assert_int_eq(tpi_file_probe("/dev/fd/17"), EBADF);
    ck_assert_int_eq(tpi_file_replace("/dev/fd/17", "new", 3), EBADF);
    ck_assert_str_eq(read_file("inputs"), "old");
}

TEST_REPEATED(names_of_one_file_clash_whether_or_not_it_exists, 2) {
    mkdir("d", 0700);
    mkdir("e", 0700);
    ck_assert(symlink("d", "alias") == 0 && symlink("../d/p", "e/link") == 0);
    if (_i)
        write_file("d/p", "");
    static const char *const same[] = {"d/p", "./d//p", "e/../d/p", "alias/p", "e/link"};
    for (size_t i = 0; i < sizeof same / sizeof *same; i++)
        ck_assert_msg(tpi_files_clash("d/p", same[i]) && tpi_files_clash(same[i], "d/p"), "%s",
                      same[i]);
    ck_assert(!tpi_files_clash("d/p", "e/p") && !tpi_files_clash("d/p", "d/q"));
}

TEST(a_stream_clashes_only_with_a_name_that_would_replace_its_file) {
    dup2(open("log", O_WRONLY | O_CREAT, 0600), 17);
    ck_assert(tpi_files_clash("/dev/fd/17", "log"));
    ck_assert(!tpi_files_clash("/dev/fd/17", "/proc/self/fd/17"));
    ck_assert(!tpi_files_clash("/dev/null", "/dev/null"));
}
