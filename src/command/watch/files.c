#include "command/watch/files.h"

#include "base/hash.h"
#include "base/sort.h"
#include "base/text.h"
#include "command/load/node_file.h"
#include "core/run/file_name.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

const char *tpi_job_name(tpi_pool *pool, const char *word, bool is_of_rank) {
    const char *ends[] = {tpi_file_extension(word), word + strlen(word)};
    const char *slash = strrchr(word, '/'), *host = strstr(slash ? slash : word, TPI_NODE_INFIX);
    char *name = tpi_pool_string(pool, word);
    if (name && host && is_of_rank) {
        const char *ending = ends[ends[0] == host];
        memcpy(name + (host - word), ending, strlen(ending) + 1);
        return name;
    }
    for (size_t i = 0; name && i < TPI_COUNT(ends); i++) {
        const char *dot = memrchr(word, '.', (size_t)(ends[i] - word));
        if (!dot || dot + 1 == ends[i])
            continue;
        if (dot + 1 + strspn(dot + 1, is_of_rank ? "*0123456789" : "*") == ends[i]) {
            memcpy(name + (dot - word), ends[i], strlen(ends[i]) + 1);
            break;
        }
    }
    return name;
}

static void put_part(tpi_text *pattern, const char *at, const char *end, const char *number) {
    for (; at < end; at++) {
        int letter = at[0] == '%' && at + 1 < end ? at[1] : 0;
        if (letter == 'r' || letter == 'p') {
            tpi_put(pattern, number);
        } else {
            tpi_put(pattern, strchr("\\*?[+@!(", *at) ? "\\" : "");
            tpi_put_bytes(pattern, at, 1);
        }
        at += letter && strchr("rp%", letter);
    }
}

/* As tpi_file_name makes it, with `number` for each number in it, and `infix` before its ending. */
static tpi_text pattern_of(const char *name, const char *number, const char *infix) {
    const char *ending = tpi_file_extension(name);
    tpi_text pattern = {0};
    put_part(&pattern, name, ending, number);
    tpi_put(&pattern, infix);
    put_part(&pattern, ending, ending + strlen(ending), number);
    return pattern;
}

typedef struct path_list {
    char **paths;
    size_t count;
} path_list;

static int by_number(const void *left, const void *right, const void *unused) {
    (void)unused;
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

/* Those of the names that `found` has. glob cannot ask for digits alone. */
static path_list matches(tpi_pool *pool, const glob_t *found, const char *name, const char *infix) {
    path_list list = {0};
    tpi_text exact = pattern_of(name, "+([0-9])", infix);
    pool->failed |= exact.failed;
    for (size_t i = 0; i < found->gl_pathc && !pool->failed; i++)
        if (fnmatch(exact.data, found->gl_pathv[i], FNM_EXTMATCH) == 0)
            TPI_APPEND(pool, list.paths, list.count, tpi_pool_string(pool, found->gl_pathv[i]));
    tpi_text_release(&exact);
    if (pool->failed)
        return (path_list){0};
    tpi_sort(list.paths, list.count, sizeof *list.paths, by_number, NULL);
    return list;
}

static size_t take_sample(char **paths, size_t count, size_t most) {
    size_t first = (most + 1) / 2;
    for (size_t i = 1; first + i <= most; i++)
        paths[first + i - 1] = paths[first - 1 + (count - first) * i / (most - first)];
    return most;
}

/* NFS may answer stat from its cache for a minute, but asks the server when a file is opened. A
 * file that cannot be opened is still listed, so that the reader says why. */
static bool look_at(const char *path, struct stat *info) {
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    bool found = (descriptor >= 0 ? fstat(descriptor, info) : stat(path, info)) == 0;
    if (descriptor >= 0)
        close(descriptor);
    return found && S_ISREG(info->st_mode);
}

static uint64_t version_of(const struct stat *info) {
    const uint64_t parts[] = {info->st_ino, (uint64_t)info->st_size, (uint64_t)info->st_mtim.tv_sec,
                              (uint64_t)info->st_mtim.tv_nsec};
    return tpi_hash_text((const char *)parts, sizeof parts);
}

static double time_in(const struct stat *info) {
    return (double)info->st_mtim.tv_sec + 1e-9 * (double)info->st_mtim.tv_nsec;
}

static double time_written(const char *path) {
    struct stat info;
    return look_at(path, &info) ? time_in(&info) : 0;
}

static void add_files(tpi_job_files *files, path_list list, bool are_own) {
    double newest = 0;
    for (size_t i = 0; i < list.count; i++) {
        struct stat info;
        if (!look_at(list.paths[i], &info))
            continue;
        if (!files->count || time_in(&info) > files->written) {
            files->written = time_in(&info);
            files->job_is_newest = !are_own;
        }
        if (are_own && time_in(&info) > newest) {
            newest = time_in(&info);
            files->pilot = list.paths[i];
        }
        files->version += version_of(&info);
        TPI_APPEND(&files->pool, files->paths, files->count, list.paths[i]);
    }
}

/* An earlier job may have left the files of its ranks, or of other nodes, and a sample must not
 * consist of those. `most` goes from ranks to files. */
static path_list choose_own(path_list ranks, path_list nodes, size_t *most, double horizon) {
    const char *newest = NULL;
    double written = ranks.count ? time_written(ranks.paths[0]) : 0;
    for (size_t i = 0; i < nodes.count; i++) {
        double time = time_written(nodes.paths[i]);
        newest = time > written ? nodes.paths[i] : newest;
        written = TPI_MAX(written, time);
    }
    if (!newest)
        return ranks;
    size_t each = TPI_MAX(tpi_node_file_census(newest).ranks, (size_t)1);
    *most = *most ? TPI_MAX(*most / each, (size_t)1) : 0;
    if (!*most || nodes.count <= *most)
        return nodes;
    size_t kept = 0;
    for (size_t i = 0; i < nodes.count; i++)
        if (time_written(nodes.paths[i]) >= written - horizon)
            nodes.paths[kept++] = nodes.paths[i];
    return (path_list){nodes.paths, kept};
}

tpi_job_files tpi_find_job_files(const char *name, size_t most, double horizon) {
    tpi_job_files files = {.pilot_rank = -1};
    tpi_text rough = pattern_of(name, "[0-9]*", "*");
    glob_t found = {0};
    files.pool.failed =
        rough.failed || glob(tpi_text_string(&rough), GLOB_NOSORT, NULL, &found) == GLOB_NOSPACE;
    path_list plain = matches(&files.pool, &found, name, ""), own = plain;
    if (!tpi_file_name_has(name, 'r')) {
        add_files(&files, plain, false);
        own = choose_own(matches(&files.pool, &found, name, ".+([0-9])"),
                         matches(&files.pool, &found, name, TPI_NODE_INFIX "*"), &most, horizon);
    }
    globfree(&found);
    tpi_text_release(&rough);
    if ((files.is_sample = most && own.count > most))
        own.count = take_sample(own.paths, own.count, most);
    add_files(&files, own, true);
    if (files.pilot && strstr(files.pilot, TPI_NODE_INFIX))
        files.pilot_rank = tpi_node_file_census(files.pilot).latest_rank;
    files.glance = tpi_glance_at(name, &files);
    return files;
}

uint64_t tpi_glance_at(const char *name, const tpi_job_files *files) {
    struct stat info;
    uint64_t version = look_at(name, &info) ? version_of(&info) : 0;
    if (files->pilot_rank >= 0)
        return version + tpi_slot_stamp_of(files->pilot, files->pilot_rank);
    const char *pilot = files->pilot || !files->count ? files->pilot : files->paths[0];
    return version + (pilot && look_at(pilot, &info) ? version_of(&info) : 0);
}
