#include "command/cli/input_apart.h"

#include "base/file.h"
#include "command/cli/cli.h"
#include "command/cli/input.h"
#include "core/profile/wire.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static tpi_text last_words;
static int to_parent;

static int keep_last_words(const char *text, size_t bytes) {
    tpi_text_cut(&last_words, 0);
    tpi_put_bytes(&last_words, text, bytes);
    return 0;
}

static void send_last_words(void) {
    tpi_write_all(to_parent, last_words.data, last_words.length);
}

_Noreturn static void read_for_parent(char *const *paths, size_t count) {
    tpi_errors_divert(keep_last_words);
    atexit(send_last_words);
    tpi_profile profile = tpi_cli_read_ranks(paths, count);
    if (profile.meta.from_log)
        TPI_CLI_FAIL("%s: a log has no checkpoints; name the job's tiny_profiler.profile_file",
                     paths[0]);
    tpi_text packed = {0};
    TPI_CLI_CHECK_MEMORY(tpi_profile_pack(&profile, &packed));
    _exit(tpi_write_all(to_parent, packed.data, packed.length) ? TPI_EXIT_FAILURE : TPI_EXIT_OK);
}

bool tpi_cli_read_apart(char *const *paths, size_t count, bool is_sample, tpi_profile *out,
                        tpi_text *complaint) {
    int ends[2], status = -1;
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, a child has no status */
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0)
        TPI_CLI_FAIL("cannot start a process to read %s: %s", paths[0], strerror(errno));
    close(ends[child != 0]);
    to_parent = ends[1];
    if (!child && is_sample)
        tpi_cli_read_only_sample();
    if (!child)
        read_for_parent(paths, count);
    tpi_text answer = {0};
    char block[1 << 16];
    for (ssize_t got; (got = TEMP_FAILURE_RETRY(read(ends[0], block, sizeof block))) > 0;)
        tpi_put_bytes(&answer, block, (size_t)got);
    close(ends[0]);
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    TPI_CLI_CHECK_MEMORY(!answer.failed);
    tpi_text_cut(complaint, 0);
    if (!status)
        TPI_CLI_CHECK_MEMORY(tpi_profile_unpack(out, answer.data, answer.length));
    else if (WIFEXITED(status))
        tpi_put(complaint, tpi_text_string(&answer));
    else
        tpi_printf(complaint, "tinyprof: signal %d ended the reading\n", WTERMSIG(status));
    tpi_text_release(&answer);
    return !status;
}
