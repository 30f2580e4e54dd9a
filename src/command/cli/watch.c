/* tinyprof watch. */
#include "base/clock.h"
#include "base/escape.h"
#include "base/file.h"
#include "command/cli/cli.h"
#include "command/cli/input_apart.h"
#include "command/cli/watch_follow.h"
#include "command/watch/screen.h"
#include "command/watch/view.h"
#include "core/run/file_name.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* It rests this many times as long as it took to look at the files and read them. */
#define REST_PER_WORK 9.0
enum { LONGEST_REST = 30, USUAL_COLUMNS = 80 };
#define SHORTEST_REST 0.01
/* How long a file that cannot be read may take to be finished or replaced. */
#define MENDING_SECONDS 10

static struct {
    double interval, patience;
    size_t ranks;
    bool waits;
} given = {.interval = 1, .ranks = 512};

static const tpi_cli_option options[] = {
    {"interval", 'n', "SECONDS", "look for a new checkpoint at most this often; 1 by default",
     .number = &given.interval},
    {"patience", 0, "SECONDS",
     "take the job for gone when it has saved nothing for this long; by default, three "
     "checkpoints and 10 seconds",
     .number = &given.patience},
    {"wait", 'w', NULL,
     "if the files are those of a run that is over, wait for the next run, however long",
     .flag = &given.waits},
    {"ranks", 0, "COUNT", "of more ranks than this, read a sample; 512 by default, and 0 reads all",
     .count = &given.ranks},
};

static const tpi_cli_command command = {
    .name = "watch",
    .usage = "PROFILE [OPTIONS]",
    .about = "Follows a running job through its checkpoints, until it ends. PROFILE is the job's "
             "tiny_profiler.profile_file; its ranks' files are found from that. The job also needs "
             "tiny_profiler.checkpoint_seconds.",
    .examples = "tinyprof watch run.json\n"
                "# A job that is still in the queue, where an earlier one has left its files\n"
                "tinyprof watch run.json --wait\n"
                "tinyprof watch run.json --interval 600 >> progress.log\n",
    .options = options,
    .option_count = TPI_COUNT(options),
};

static double steady_seconds(void) {
    return 1e-9 * (double)tpi_monotonic_nanoseconds();
}

/* Only its contents tell rank 3's run.3.json from a job that has this name. */
static bool is_file_of_rank(char *path) {
    struct stat info;
    tpi_profile profile;
    tpi_text complaint = {0};
    bool is_read = stat(path, &info) == 0 && S_ISREG(info.st_mode) &&
                   tpi_cli_read_apart(&path, 1, true, &profile, &complaint);
    bool is_part = is_read && profile.meta.rank >= 0 && profile.meta.job_ranks > 1;
    if (is_read)
        tpi_profile_release(&profile);
    tpi_text_release(&complaint);
    return is_part;
}

/* The shell may have made many words of run.*.json. */
static const char *name_in(tpi_cli_words words) {
    static tpi_pool pool;
    if (!words.count)
        TPI_CLI_USAGE_ERROR(&command, "name the job's tiny_profiler.profile_file");
    const char *whole = tpi_job_name(&pool, words.items[0], false);
    const char *job = tpi_job_name(&pool, words.items[0], true);
    TPI_CLI_CHECK_MEMORY(!pool.failed);
    for (size_t i = 1; i < words.count; i++) {
        const char *other = tpi_job_name(&pool, words.items[i], true);
        TPI_CLI_CHECK_MEMORY(other);
        if (strcmp(other, job) != 0)
            TPI_CLI_USAGE_ERROR(&command,
                                "%s and %s are not of one job; name its tiny_profiler.profile_file",
                                words.items[0], words.items[i]);
    }
    bool has_rank = strcmp(whole, job) != 0 && (words.count > 1 || strstr(whole, TPI_NODE_INFIX) ||
                                                is_file_of_rank(words.items[0]));
    return has_rank ? job : whole;
}

static void check_name(const char *name) {
    struct stat info;
    if (tpi_file_name_has(name, 'j'))
        TPI_CLI_USAGE_ERROR(&command, "%s: put the job's number in place of %%j", name);
    if (!*name || strcmp(name, "-") == 0)
        TPI_CLI_USAGE_ERROR(&command, "only a file can be watched");
    int error = stat(name, &info) == 0 ? 0 : errno;
    if (error && error != ENOENT)
        TPI_CLI_FAIL("%s: %s", name, strerror(error));
    if (!error && !S_ISREG(info.st_mode))
        TPI_CLI_FAIL("%s: not a file; name the job's tiny_profiler.profile_file", name);
}

static bool can_redraw(void) {
    const char *terminal = getenv("TERM");
    return tpi_cli_is_terminal(NULL) && !(terminal && strcmp(terminal, "dumb") == 0);
}

/* The last view is whole, even if the screen then scrolls. */
static void show(const tpi_text *view, bool is_last) {
    static bool has_shown;
    tpi_text out = {0};
    struct winsize size = {0};
    if (can_redraw()) {
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
        tpi_put_redrawn(&out, tpi_text_string(view), is_last ? 0 : size.ws_row,
                        size.ws_col ? size.ws_col : USUAL_COLUMNS);
    } else {
        tpi_printf(&out, "%s%s", has_shown ? "\n" : "", tpi_text_string(view));
    }
    has_shown = true;
    out.failed |= view->failed;
    if (tpi_cli_write(NULL, &out) != TPI_EXIT_OK)
        exit(TPI_EXIT_FAILURE);
    tpi_text_release(&out);
}

/* It ends the process as soon as nobody reads its output. */
static void rest(double seconds) {
    struct pollfd output = {.fd = STDOUT_FILENO};
    if (poll(&output, 1, (int)(1000 * TPI_MAX(seconds, 0.0)) + 1) > 0)
        exit(TPI_EXIT_OK);
}

/* What a view is of: one of these, or else a tpi_job_state. */
enum { NOTHING_YET = -1, NO_FILE = -2, EARLIER_RUN = -3, UNREADABLE = -4 };

static void put_view(tpi_text *view, const tpi_follower *f, int subject, double now) {
    if (subject == NO_FILE) {
        tpi_put_wait_for_first(view, f->name);
    } else if (subject == UNREADABLE) {
        tpi_put_unreadable(view, "Waiting for a whole file", tpi_text_string(&f->complaint));
    } else if (subject == EARLIER_RUN) {
        tpi_put_wait_for_next(view, f->name, now - f->pulse.saved,
                              given.waits ? TPI_ABSENT : tpi_time_to_first_file(&f->pulse));
    } else {
        tpi_put_job_state(view, f->name, &f->profile, (tpi_job_state)subject, now - f->pulse.saved);
        if (f->complaint.length)
            tpi_put_unreadable(view, "Left out", tpi_text_string(&f->complaint));
        tpi_put(view, tpi_text_string(&f->figures));
    }
}

static int subject_of(const tpi_follower *f, double began, double now) {
    if (!f->profile.meta.ranks)
        return f->complaint.length ? UNREADABLE : NO_FILE;
    tpi_job_state state = tpi_state_at(&f->pulse, now, given.patience);
    bool may_be_earlier = !f->has_moved && (state == TPI_IS_ENDING || tpi_is_over(state));
    return may_be_earlier && (given.waits || now - began < tpi_time_to_first_file(&f->pulse))
               ? EARLIER_RUN
               : (int)state;
}

static void give_up_if_unreadable(const tpi_follower *f, int subject, double now) {
    double patience = given.patience > 0 ? given.patience : MENDING_SECONDS;
    if (subject != UNREADABLE || given.waits || now - f->changed <= patience)
        return;
    tpi_error_write(f->complaint.data, f->complaint.length);
    exit(TPI_EXIT_FAILURE);
}

static bool is_end(int subject) {
    return subject >= 0 && tpi_is_over((tpi_job_state)subject);
}

/* A wait in a queue may take days, and each look then lists the folder. */
static double rest_after(const tpi_follower *f, int subject, double waited, double worked) {
    double idle = subject < 0 ? waited : f->pulse.period;
    double usual = TPI_MAX(given.interval, TPI_MIN(idle / 20, (double)LONGEST_REST));
    return TPI_MAX(TPI_MAX(usual, SHORTEST_REST), REST_PER_WORK * worked);
}

int tpi_cli_watch(int argc, char **argv) {
    static tpi_follower f;
    f.name = name_in(tpi_cli_parse(&command, argc, argv));
    f.most_ranks = given.ranks;
    check_name(f.name);
    double began = steady_seconds(), due = began;
    int subject = NOTHING_YET;
    for (;;) {
        double now = steady_seconds();
        int before = subject;
        bool is_news = false;
        /* Only a look at every file shows that the job is late, or over. */
        bool thorough = subject_of(&f, began, now) != before && before != NOTHING_YET;
        if (now >= due || thorough) {
            is_news = tpi_follow(&f, now, thorough || before < 0);
            subject = subject_of(&f, began, now);
            double done = steady_seconds();
            due = done + rest_after(&f, subject, now - began, done - now);
        }
        give_up_if_unreadable(&f, subject, now);
        if (subject != before || (is_news && subject >= 0) || can_redraw()) {
            tpi_text view = {0};
            put_view(&view, &f, subject, steady_seconds());
            show(&view, is_end(subject));
            tpi_text_release(&view);
        }
        if (is_end(subject))
            return subject == TPI_IS_GONE ? TPI_EXIT_FAILURE : TPI_EXIT_OK;
        double left = due - steady_seconds();
        rest(TPI_MIN(left, 1.0));
    }
}
