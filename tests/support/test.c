/* The main function of every unit test program, and the helpers of test.h. */
#include "support/test.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_TESTS = 1024, TIMEOUT_SECONDS = 120, EXIT_SKIPPED = 77 };

static struct {
    const char *file;
    const TTest *test;
    int repeats;
} tests[MAX_TESTS];
static int test_count;
static int *skipped; /* shared with the processes that run the tests */
static char root[PATH_MAX], scratch[] = "/tmp/tinyprof-test-XXXXXX";

void test_register(const char *file, const TTest *test, int repeats) {
    if (test_count == MAX_TESTS)
        abort();
    tests[test_count].file = file;
    tests[test_count].test = test;
    tests[test_count++].repeats = repeats;
}

const char *test_root(void) {
    return root;
}

/* The program's status as waitpid gives it, or -1. */
static int spawn(char *const words[]) {
    pid_t child = 0;
    int status = -1;
    if (!posix_spawn(&child, words[0], NULL, NULL, words, environ))
        waitpid(child, &status, 0);
    return status;
}

void test_skip(const char *reason) {
    char script[PATH_MAX + 32];
    snprintf(script, sizeof script, "%s/tests/support/skip.sh", root);
    ck_assert_msg(spawn((char *[]){(char *)"/bin/sh", script, (char *)reason, NULL}) == 0, "%s",
                  reason);
    ++*skipped;
}

bool emulator_lacks(const char *what) {
#ifdef TESTS_EMULATED
    char reason[200];
    snprintf(reason, sizeof reason, "the emulator lacks %s; a processor cannot be installed", what);
    test_skip(reason);
    return true;
#else
    (void)what;
    return false;
#endif
}

static void print_totals(int run, int failed) {
    printf("%d passed, %d failed, %d skipped\n", run - failed - *skipped, failed, *skipped);
}

void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    ck_assert_msg(file, "cannot write %s", path);
    fputs(text, file);
    fclose(file);
}

const char *read_file(const char *path) {
    static char *text;
    static size_t capacity;
    FILE *file = fopen(path, "r");
    ck_assert_msg(file, "cannot read %s", path);
    ssize_t length = getdelim(&text, &capacity, '\0', file);
    fclose(file);
    return length > 0 ? text : "";
}

void capture_stderr(void) {
    int file = open(".stderr", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    ck_assert_int_eq(dup2(file, STDERR_FILENO), STDERR_FILENO);
    close(file);
}

const char *captured_stderr(void) {
    return read_file(".stderr");
}

uint64_t random_below(uint64_t *state, uint64_t bound) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return ((*state ^ *state >> 31) * 0x9e3779b97f4a7c15U >> 11) % bound;
}

static void enter_empty_folder(void) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/XXXXXX", scratch);
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk) {
    (void)info, (void)kind, (void)walk;
    return remove(path);
}

/* With `only`, runs just that repeat of that test, in this process. */
static int run_suite(const char *name, char **only) {
    Suite *suite = suite_create(name);
    TCase *group = NULL;
    int first = only ? (int)strtol(only[0], NULL, 10) : 0;
    int repeat = only ? (int)strtol(only[1], NULL, 10) : 0;
    for (int i = first; i < (only ? first + 1 : test_count); i++) {
        if (i == first || strcmp(tests[i].file, tests[i - 1].file) != 0) {
            group = tcase_create(tests[i].file);
            tcase_set_timeout(group, TIMEOUT_SECONDS);
            tcase_add_checked_fixture(group, enter_empty_folder, NULL);
            suite_add_tcase(suite, group);
        }
        tcase_add_loop_test(group, tests[i].test, repeat, only ? repeat + 1 : tests[i].repeats);
    }
    SRunner *runner = srunner_create(suite);
    if (only) {
        srunner_set_fork_status(runner, CK_NOFORK);
        alarm(TIMEOUT_SECONDS);
    }
    srunner_run_all(runner, only ? CK_SILENT : CK_ENV);
    int failed = srunner_ntests_failed(runner);
    if (only && failed)
        srunner_print(runner, CK_NORMAL);
    if (!only)
        print_totals(srunner_ntests_run(runner), failed);
    srunner_free(runner);
    return failed;
}

/* For ThreadSanitizer, which takes all of jemalloc's mutexes for locked after a fork. */
static int run_without_forking(char *program) {
    int run = 0, failed = 0;
    for (int i = 0; i < test_count; i++) {
        for (int repeat = 0; repeat < tests[i].repeats; repeat++, run++) {
            char test[16], turn[16];
            snprintf(test, sizeof test, "%d", i);
            snprintf(turn, sizeof turn, "%d", repeat);
            int status = spawn((char *[]){program, test, turn, NULL});
            if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SKIPPED) {
                ++*skipped;
            } else if (status) {
                printf("%s: %s failed with status %#x\n", tests[i].file, tests[i].test->name,
                       status);
                failed++;
            }
        }
    }
    print_totals(run, failed);
    return failed;
}

int main(int argc, char **argv) {
    skipped =
        mmap(NULL, sizeof *skipped, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (argc < 1 || skipped == MAP_FAILED || !getcwd(root, sizeof root) || !mkdtemp(scratch))
        return EXIT_FAILURE;
    unsetenv("TINYPROF_PARAMS");
    unsetenv("AMREX_DEFAULT_INIT");
    int failed = argc == 1 && getenv("TESTS_SPAWN")
                     ? run_without_forking(argv[0])
                     : run_suite(argv[0], argc == 3 ? argv + 1 : NULL);
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    if (failed)
        return EXIT_FAILURE;
    return argc == 3 && *skipped ? EXIT_SKIPPED : EXIT_SUCCESS;
}
