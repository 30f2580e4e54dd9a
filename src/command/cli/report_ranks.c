/* The per-rank files of a job: reads every file to choose among them, then merges the chosen. */
#include "base/sort.h"
#include "command/cli/cli.h"
#include "command/cli/input.h"
#include "core/analysis/rank_list.h"
#include "core/analysis/units.h"
#include "core/profile/merge.h"

#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILES_NAMED = 8, RANGES_NAMED = 40 };

typedef struct rank_file {
    const char *path;
    tpi_meta meta;  /* of its strings, only `run_id` and `ended_by` outlive the profile */
    double written; /* seconds since 1970; 0 for a pipe, which cannot be read again */
    tpi_profile profile;
    bool loaded;
    int64_t slot_rank; /* in a node's file; else TPI_EVERY_RANK */
    bool is_hung;      /* it was saved for that, and would have been again had its rank moved */
} rank_file;

/* "rank 3 is STATE: CAUSE", if there are any. */
static void warn_of(tpi_rank_list *list, const char *state, const char *cause) {
    tpi_rank_list_finish(list);
    if (list->count)
        tpi_warn("rank%s %s%s %s %s: %s", list->count > 1 ? "s" : "", tpi_text_string(list->text),
                 list->unnamed ? " and others" : "", list->count > 1 ? "are" : "is", state, cause);
    tpi_text_release(list->text);
}

/* A whole job's file first. Of two files of one rank, the one that was written later. */
static int by_rank(const void *left, const void *right, const void *unused) {
    const rank_file *a = *(rank_file *const *)left, *b = *(rank_file *const *)right;
    (void)unused;
    if (a->meta.rank != b->meta.rank)
        return a->meta.rank < b->meta.rank ? -1 : 1;
    if (a->meta.seconds.max != b->meta.seconds.max)
        return a->meta.seconds.max > b->meta.seconds.max ? -1 : 1;
    return (a > b) - (a < b);
}

static bool same_run(const rank_file *a, const rank_file *b) {
    return strcmp(a->meta.run_id, b->meta.run_id) == 0;
}

/* Start times are whole seconds, so the files' own times break a tie. */
static const rank_file *newest_of(rank_file *const *files, size_t count) {
    const rank_file *newest = files[0];
    for (size_t i = 1; i < count; i++) {
        int64_t later = files[i]->meta.start_time - newest->meta.start_time;
        if (later > 0 || (later == 0 && files[i]->written > newest->written))
            newest = files[i];
    }
    return newest;
}

static void leave_out(const rank_file *file, const char *state, const char *cause,
                      const rank_file *kept, size_t *left_out) {
    char subject[32] = "this profile";
    if (file->meta.rank >= 0)
        tpi_format(subject, sizeof subject, "rank %d", file->meta.rank);
    if (++*left_out <= FILES_NAMED)
        tpi_warn("%s: %s is %s, and is left out: %s %s", tpi_cli_input_name(file->path), subject,
                 state, cause, tpi_cli_input_name(kept->path));
}

/* A job that flushed and was then killed leaves a merged file that its ranks' files overtake. */
static const rank_file *overtaker_of(const rank_file *file, rank_file *const *later, size_t count) {
    for (size_t i = 0; file->meta.rank < 0 && !file->meta.complete && i < count; i++)
        if (same_run(file, later[i]) && later[i]->meta.seconds.max > file->meta.seconds.max)
            return later[i];
    return NULL;
}

static size_t keep_newest_run(rank_file **files, size_t count) {
    const rank_file *newest = newest_of(files, count);
    tpi_rank_list stale = {.text = &(tpi_text){0}, .most_ranges = RANGES_NAMED};
    size_t kept = 0, left_out = 0;
    for (size_t i = 0; i < count; i++) {
        const rank_file *last = kept ? files[kept - 1] : NULL;
        const rank_file *overtaker = overtaker_of(files[i], files + i + 1, count - i - 1);
        int rank = files[i]->meta.rank;
        if (!same_run(files[i], newest)) {
            leave_out(files[i], "stale", "it is from an earlier run than", newest, &left_out);
            if (left_out > FILES_NAMED && rank >= 0 && (uint64_t)rank >= stale.end)
                tpi_rank_list_add(&stale, (uint64_t)rank, (uint64_t)rank + 1);
        } else if (overtaker) {
            leave_out(files[i], "stale", "it was saved before", overtaker, &left_out);
        } else if (last && (last->meta.rank < 0 || last->meta.rank == rank)) {
            leave_out(files[i], "a duplicate", "it is also in", last, &left_out);
        } else {
            files[kept++] = files[i];
        }
    }
    warn_of(&stale, "stale too", "from an earlier run, and left out");
    if (left_out > FILES_NAMED)
        tpi_warn("%zu files are left out in all", left_out);
    return kept;
}

static void name_missing(rank_file *const *files, size_t count) {
    tpi_rank_list missing = {.text = &(tpi_text){0}, .most_ranges = RANGES_NAMED};
    uint64_t next = 0, job_ranks = 0;
    for (size_t i = 0; i < count; i++) {
        tpi_rank_list_add(&missing, next, (uint64_t)files[i]->meta.rank);
        next = (uint64_t)files[i]->meta.rank + 1;
        job_ranks = TPI_MAX(job_ranks, files[i]->meta.job_ranks);
    }
    tpi_rank_list_add(&missing, next, job_ranks);
    char cause[96];
    warn_of(&missing, "missing",
            tpi_format(cause, sizeof cause, "the report covers %zu of the job's %llu ranks", count,
                       (unsigned long long)job_ranks));
}

static bool is_interim(const tpi_meta *meta) {
    return strcmp(meta->ended_by, "checkpoint") == 0 || strcmp(meta->ended_by, "flush") == 0;
}

/* Ranks take their checkpoints in turn, so a small lag among checkpoints is normal. */
static void name_behind(rank_file *const *files, size_t count) {
    tpi_rank_list behind = {.text = &(tpi_text){0}, .most_ranges = RANGES_NAMED};
    double latest = 0, earliest = 0;
    bool some_ended = false;
    for (size_t i = 0; i < count; i++) {
        latest = TPI_MAX(latest, files[i]->meta.seconds.max);
        some_ended |= !is_interim(&files[i]->meta);
    }
    for (size_t i = 0; i < count; i++) {
        const tpi_meta *meta = &files[i]->meta;
        if (!is_interim(meta) || files[i]->is_hung ||
            (!some_ended && meta->seconds.max >= 0.75 * latest))
            continue;
        earliest = behind.count ? TPI_MIN(earliest, meta->seconds.max) : meta->seconds.max;
        tpi_rank_list_add(&behind, (uint64_t)meta->rank, (uint64_t)meta->rank + 1);
    }
    char cause[128];
    warn_of(&behind, "stale",
            tpi_format(cause, sizeof cause, "merged as last saved, as early as %s into a run of %s",
                       tpi_trimmed(tpi_time_cell(earliest)).text,
                       tpi_trimmed(tpi_time_cell(latest)).text));
}

static bool are_separate_processes(rank_file *const *files, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (files[i]->meta.rank >= 0 || files[i]->meta.job_ranks > 1 ||
            (i && *files[i]->meta.run_id && same_run(files[i], files[0])))
            return false;
    return true;
}

/* Puts the files to merge first, in order of rank, and gives how many there are: at least one.
 * Says on stderr what is left out, missing or behind. */
static size_t choose(rank_file **files, size_t count) {
    if (count > 1 && are_separate_processes(files, count)) {
        tpi_warn("these %zu profiles are separate runs, and are merged as if they were ranks; to "
                 "add up jobs, use --sum, and to compare runs, tinyprof diff",
                 count);
        return count;
    }
    tpi_sort(files, count, sizeof *files, by_rank, NULL);
    count = keep_newest_run(files, count);
    if (files[0]->meta.rank >= 0) {
        name_missing(files, count);
        name_behind(files, count);
    }
    return count;
}

/* Past this much, profiles are dropped and read again when their turn comes. */
static const size_t kept_bytes = (size_t)256 << 20;

static double time_written(const char *path) {
    struct stat info;
    if (strcmp(path, "-") == 0 || stat(path, &info) != 0 || !S_ISREG(info.st_mode))
        return 0;
    return (double)info.st_mtim.tv_sec + 1e-9 * (double)info.st_mtim.tv_nsec;
}

typedef struct census {
    tpi_pool *pool;
    rank_file **files;
    size_t count, held;
    const char *path;
    double written;
} census;

static void note_file(void *user, tpi_profile *profile, const tpi_slot *slot) {
    census *c = user;
    tpi_meta meta = profile->meta;
    meta.run_id = tpi_pool_string(c->pool, *meta.run_id ? meta.run_id : meta.job_id);
    meta.ended_by = tpi_pool_string(c->pool, meta.ended_by);
    const tpi_stance *stance = profile->hangs.stance_count ? profile->hangs.stances : NULL;
    bool is_hung =
        stance && stance->hang_seconds > 0 && stance->still_seconds >= stance->hang_seconds;
    c->held += profile->pool.mapped;
    bool loaded = c->held <= kept_bytes || !c->count || c->written == 0;
    if (!loaded)
        tpi_profile_release(profile);
    rank_file *file = TPI_NEW(c->pool, rank_file, 1);
    TPI_APPEND(c->pool, c->files, c->count, file);
    TPI_CLI_CHECK_MEMORY(!c->pool->failed);
    *file = (rank_file){c->path, meta, c->written, *profile, loaded, TPI_EVERY_RANK, is_hung};
    if (slot) {
        file->written = 1e-6 * (double)slot->stamp;
        file->slot_rank = (int64_t)slot->rank;
    }
}

/* `count` becomes that of the profiles, of which a node's file has many. */
static rank_file **survey(char *const *paths, size_t *count) {
    static tpi_pool pool;
    census c = {.pool = &pool};
    for (size_t i = 0; i < *count; i++) {
        c.path = paths[i];
        c.written = time_written(paths[i]);
        tpi_cli_read_each(paths[i], TPI_EVERY_RANK, note_file, &c);
    }
    if (!c.count)
        exit(TPI_EXIT_FAILURE); /* each file has had its message */
    *count = c.count;
    return c.files;
}

static void keep_profile(void *user, tpi_profile *profile, const tpi_slot *slot) {
    rank_file *file = user;
    (void)slot;
    file->profile = *profile;
    file->loaded = true;
}

static tpi_profile profile_of(rank_file *file) {
    if (!file->loaded)
        tpi_cli_read_each(file->path, file->slot_rank, keep_profile, file);
    if (!file->loaded)
        TPI_CLI_FAIL("%s: the file changed while it was read", file->path);
    return file->profile;
}

/* In the order of a binomial reduction, as in the job; few are open at once. */
static tpi_profile reduce(rank_file **files, size_t count) {
    if (count == 1)
        return profile_of(files[0]);
    size_t half = 1;
    while (2 * half < count)
        half *= 2;
    tpi_profile merged = reduce(files, half), rest = reduce(files + half, count - half);
    TPI_CLI_CHECK_MEMORY(tpi_profile_merge(&merged, &rest));
    tpi_profile_release(&rest);
    return merged;
}

static bool reads_sample;

void tpi_cli_read_only_sample(void) {
    reads_sample = true;
}

static tpi_profile merge_job(rank_file **files, size_t count) {
    tpi_profile profile = reduce(files, choose(files, count));
    profile.hangs.has_all_files = count > 1 && !reads_sample;
    tpi_cli_analyse(&profile);
    return profile;
}

tpi_profile tpi_cli_read_ranks(char *const *paths, size_t count) {
    rank_file **files = survey(paths, &count);
    for (size_t i = 0; count > 1 && i < count; i++)
        if (files[i]->meta.from_log)
            TPI_CLI_FAIL("%s: a log covers a whole job, so it is reported alone; to add up jobs, "
                         "use --sum, and to compare runs, tinyprof diff",
                         tpi_cli_input_name(files[i]->path));
    return merge_job(files, count);
}

static bool is_whole_run(const tpi_meta *meta) {
    return meta->complete && meta->rank < 0 && meta->ranks >= meta->job_ranks;
}

/* An id can be missing, or be that of a batch job with several runs. */
static bool same_job(const rank_file *a, const rank_file *b) {
    if (!same_run(a, b) || a->meta.job_ranks != b->meta.job_ranks)
        return false;
    if (!*a->meta.run_id)
        return a->meta.rank >= 0 && b->meta.rank >= 0 && a->meta.rank != b->meta.rank;
    return !is_whole_run(&a->meta) || !is_whole_run(&b->meta) ||
           a->meta.seconds.max == b->meta.seconds.max;
}

tpi_cli_jobs tpi_cli_read_jobs(char **paths, size_t count) {
    static tpi_pool pool;
    count = tpi_cli_drop_repeats(paths, count);
    rank_file **files = survey(paths, &count);
    rank_file **own = TPI_NEW(&pool, rank_file *, count);
    tpi_cli_jobs jobs = {NULL, TPI_NEW(&pool, const char *, count), 0};
    TPI_CLI_CHECK_MEMORY(own && jobs.names);
    while (count) {
        size_t taken = 0, left = 0;
        own[taken++] = files[0];
        for (size_t i = 1; i < count; i++)
            *(same_job(own[0], files[i]) ? &own[taken++] : &files[left++]) = files[i];
        count = left;
        tpi_profile job = merge_job(own, taken);
        jobs.names[jobs.count] = tpi_cli_input_name(own[0]->path);
        TPI_APPEND(&pool, jobs.profiles, jobs.count, job);
        TPI_CLI_CHECK_MEMORY(!pool.failed);
    }
    return jobs;
}

tpi_profile tpi_cli_read_profile(const char *path) {
    glob_t found;
    if (strpbrk(path, "*?[") && access(path, F_OK) != 0 && glob(path, 0, NULL, &found) == 0) {
        tpi_profile job = tpi_cli_read_ranks(found.gl_pathv, found.gl_pathc);
        globfree(&found);
        return job;
    }
    size_t count = 1;
    rank_file **files = survey((char *[]){(char *)path}, &count);
    return reduce(files, count > 1 ? choose(files, count) : count);
}
