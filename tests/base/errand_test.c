#include "base/errand.h"
#include "support/test.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define SILENT_CHILD "a child that ends without a signal"

static tpi_text answer;
static volatile sig_atomic_t noticed;

static bool ask_shell(const char *script, double patience) {
    tpi_text question = {0};
    tpi_put(&question, "question\n");
    const char *words[] = {"/bin/sh", "-c", script, NULL};
    return tpi_errand_run(&(tpi_errand){words, &question, patience}, &answer);
}

static void notice_signal(int number) {
    noticed = number;
}

static void notice_fork(void) {
    noticed = -1;
}

TEST(the_host_notices_nothing_of_an_errand) {
    if (emulator_lacks(SILENT_CHILD))
        return;
    signal(SIGCHLD, notice_signal);
    pthread_atfork(notice_fork, NULL, NULL);
    errno = EDOM;
    ck_assert(ask_shell("read word; echo \"$word?\"", 30));
    ck_assert_int_eq(errno, EDOM);
    ck_assert_str_eq(tpi_text_string(&answer), "question?\n");
    ck_assert_int_eq(noticed, 0);
    ck_assert(waitpid(-1, NULL, WNOHANG | __WALL) < 0 && errno == ECHILD);
    ck_assert(signal(SIGCHLD, SIG_DFL) == notice_signal);
}

TEST(an_errand_runs_with_closed_streams_and_ignored_children) {
    if (emulator_lacks(SILENT_CHILD))
        return;
    signal(SIGCHLD, SIG_IGN);
    close(STDIN_FILENO);
    ck_assert(ask_shell("read word; echo $word", 30));
    ck_assert_str_eq(tpi_text_string(&answer), "question\n");
    ck_assert(!ask_shell("exit 3", 30));
}

TEST(an_errand_gets_no_preload_and_no_server_to_ask) {
    if (emulator_lacks(SILENT_CHILD))
        return;
    setenv("LD_PRELOAD", "libnothing.so", 1);
    setenv("DEBUGINFOD_URLS", "file:///nothing", 1);
    setenv("LD_LIBRARY_PATH", "/nothing", 1);
    ck_assert(ask_shell("echo \"$LD_PRELOAD$DEBUGINFOD_URLS$LD_LIBRARY_PATH\"", 30));
    ck_assert_str_eq(tpi_text_string(&answer), "/nothing\n");
}

TEST(an_errand_that_hangs_or_cannot_start_is_given_up) {
    if (emulator_lacks(SILENT_CHILD))
        return;
    ck_assert(!ask_shell("kill -STOP $$; echo resumed", 0.05));
    ck_assert(!tpi_errand_run(&(tpi_errand){(const char *[]){"/nothing", NULL}, &(tpi_text){0}, 30},
                              &answer));
    ck_assert_uint_eq(answer.length, 0);
}
