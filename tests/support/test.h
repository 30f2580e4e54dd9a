/* Check, with tests that register themselves. Each runs in a process and a folder of its own. */
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#include <check.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* The process's memory is then not ours alone to measure or limit. */
#if defined(TESTS_SANITIZED) || defined(TESTS_EMULATED)
#define TESTS_SHARE_MEMORY
#endif

void test_register(const char *file, const TTest *test, int repeats);

/* The body runs `repeats` times, with `_i` counting from 0. */
#define TEST_REPEATED(name, repeats)                                                               \
    static void name(int _i);                                                                      \
    __attribute__((constructor)) static void register_##name(void) {                               \
        static const TTest test = {#name, name, __FILE__, __LINE__};                               \
        test_register(__FILE__, &test, repeats);                                                   \
    }                                                                                              \
    static void name(int _i __attribute__((unused)))

#define TEST(name) TEST_REPEATED(name, 1)

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        const char *whole_ = (text);                                                               \
        ck_assert_msg(strstr(whole_, part), "no \"%s\" in:\n%.3000s", part, whole_);               \
    } while (0)

#define assert_lacks(text, part)                                                                   \
    do {                                                                                           \
        const char *whole_ = (text);                                                               \
        ck_assert_msg(!strstr(whole_, part), "\"%s\" in:\n%.3000s", part, whole_);                 \
    } while (0)

/* The checkout, since tests start in an empty folder. */
const char *test_root(void);

/* Counts the test as skipped, or under CI fails it (see skip.sh). The test should then return. */
void test_skip(const char *reason);

/* Under the emulator, skips the test for want of `what`, and gives true. */
bool emulator_lacks(const char *what);

void write_file(const char *path, const char *text);
/* The text lasts until the next call. Fails the test if the file is missing. */
const char *read_file(const char *path);

/* Sends stderr to a file; `captured_stderr` gives what it holds so far, as read_file does. */
void capture_stderr(void);
const char *captured_stderr(void);

/* A seeded generator: a number below `bound`. */
uint64_t random_below(uint64_t *state, uint64_t bound);

#endif
