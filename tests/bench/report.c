/* The scale of `tinyprof report`. Usage: report TINYPROF SCRATCH_FILE */
#include "base/file.h"
#include "core/profile/flatten.h"
#include "core/profile/save.h"

#include <fcntl.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIMERS = 100000, CHILDREN = 10, REPEATS = 3 };

static void require(bool truth, const char *what) {
    if (truth)
        return;
    fprintf(stderr, "bench-report: %s failed\n", what);
    exit(EXIT_FAILURE);
}

/* Every name is distinct, and every time needs all of its digits. */
static void save_profile(const char *path) {
    tpi_profile profile;
    tpi_text text = {0};
    tpi_profile_init(&profile);
    double *inclusive = TPI_NEW(&profile.pool, double, TIMERS);
    profile.timers = TPI_NEW(&profile.pool, tpi_timer, profile.timer_count = TIMERS);
    require(inclusive && profile.timers, "allocating");
    for (size_t i = TIMERS; i-- > 0;) {
        char name[32];
        size_t parent = i ? (i - 1) / CHILDREN : TPI_NONE;
        double own = (double)(1 + i * 7919 % 1000) / 3e5;
        inclusive[i] += own;
        if (i)
            inclusive[parent] += inclusive[i];
        tpi_format(name, sizeof name, "Solver::kernel_%zu", i);
        profile.timers[i] = (tpi_timer){tpi_pool_string(&profile.pool, name),
                                        parent,
                                        1 + i % 100,
                                        1,
                                        1,
                                        .inclusive = tpi_spread_of(inclusive[i], 0),
                                        .exclusive = tpi_spread_of(own, 0)};
    }
    profile.meta.seconds = profile.timers[0].inclusive;
    require(!profile.pool.failed && tpi_profile_flatten(&profile, profile.timers, 0) &&
                tpi_profile_save(&profile, &text) &&
                tpi_file_replace(path, text.data, text.length) == 0,
            "saving");
    tpi_text_release(&text);
    tpi_profile_release(&profile);
}

/* With no `words`, the child only reads `path` and has jansson parse it from memory. */
static pid_t start(char *const *words, const char *path) {
    pid_t child = fork();
    require(child >= 0, "fork");
    if (child)
        return child;
    if (words) {
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        execv(words[0], words);
        _exit(EXIT_FAILURE);
    }
    char *text = NULL;
    FILE *file = fopen(path, "r");
    ssize_t length = file ? getdelim(&text, &(size_t){0}, '\0', file) : -1;
    _exit(length < 0 || !json_loadb(text, (size_t)length, 0, NULL));
}

static struct rusage finish(pid_t child) {
    struct rusage usage;
    int status = 0;
    require(wait4(child, &status, 0, &usage) == child && status == 0, "a child");
    return usage;
}

static double cpu_seconds(struct rusage usage) {
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

static double best_seconds(char *const *words, const char *path) {
    double best = 1e9;
    for (int i = 0; i < REPEATS; i++) {
        double seconds = cpu_seconds(finish(start(words, path)));
        best = TPI_MIN(best, seconds);
    }
    return best;
}

static void time_formats(char *tinyprof, char *path) {
    static char formats[][8] = {"tree", "amrex", "json", "csv", "folded", "html"};
    static char report[] = "report", every_row[] = "--threshold=0", option[] = "--format";
    save_profile(path);
    double parse = best_seconds(NULL, path);
    printf("Reporting all of %d timers (CPU time; jansson parses them in %.2f s)\n", TIMERS, parse);
    for (size_t i = 0; i < TPI_COUNT(formats); i++) {
        char *words[] = {tinyprof, report, path, every_row, option, formats[i], NULL};
        double ratio = best_seconds(words, path) / parse;
        printf("  %-8s %5.2fx jansson   target at most 2x%s\n", formats[i], ratio,
               ratio > 2 ? "   MISSED" : "");
    }
    unlink(path);
}

int main(int argc, char **argv) {
    require(argc == 3, "reading the arguments");
    time_formats(argv[1], argv[2]);
    return EXIT_SUCCESS;
}
