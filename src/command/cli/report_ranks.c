/* Reads every file to choose among them, then merges the chosen ones. */
#include "command/cli/cli.h"
#include "command/cli/input.h"
#include "command/cli/report_choose.h"
#include "core/profile/merge.h"

#include <string.h>
#include <sys/stat.h>

/* Past this much, profiles are dropped and read again when their turn comes. */
static const size_t kept_bytes = (size_t)256 << 20;

static double time_written(const char *path) {
    struct stat info;
    if (strcmp(path, "-") == 0 || stat(path, &info) != 0 || !S_ISREG(info.st_mode))
        return 0;
    return (double)info.st_mtim.tv_sec + 1e-9 * (double)info.st_mtim.tv_nsec;
}

static void survey(tpi_rank_file *files, size_t count, tpi_pool *pool) {
    size_t held = 0;
    for (tpi_rank_file *file = files; file < files + count; file++) {
        file->profile = tpi_cli_read_profile(file->path);
        if (file->profile.meta.from_log && count > 1)
            TPI_CLI_FAIL(
                            "%s: a log covers a whole job, so it is reported alone; to compare "
                            "runs, use tinyprof diff",
                            tpi_cli_input_name(file->path));
        file->meta = file->profile.meta;
        file->meta.run_id =
            tpi_pool_string(pool, *file->meta.run_id ? file->meta.run_id : file->meta.job_id);
        file->meta.ended_by = tpi_pool_string(pool, file->meta.ended_by);
        file->written = time_written(file->path);
        held += file->profile.pool.mapped;
        file->loaded = held <= kept_bytes || count == 1 || file->written == 0;
        if (!file->loaded)
            tpi_profile_release(&file->profile);
    }
    TPI_CLI_CHECK_MEMORY(!pool->failed);
}

/* In the order of a binomial reduction, as in the job; few are open at once. */
static tpi_profile reduce(tpi_rank_file **files, size_t count) {
    if (count == 1)
        return files[0]->loaded ? files[0]->profile : tpi_cli_read_profile(files[0]->path);
    size_t half = 1;
    while (2 * half < count)
        half *= 2;
    tpi_profile merged = reduce(files, half), rest = reduce(files + half, count - half);
    TPI_CLI_CHECK_MEMORY(tpi_profile_merge(&merged, &rest));
    tpi_profile_release(&rest);
    return merged;
}

tpi_profile tpi_cli_read_ranks(char *const *paths, size_t count) {
    static tpi_pool pool;
    tpi_rank_file *files = TPI_NEW(&pool, tpi_rank_file, count);
    tpi_rank_file **chosen = TPI_NEW(&pool, tpi_rank_file *, count);
    TPI_CLI_CHECK_MEMORY(files && chosen);
    for (size_t i = 0; i < count; i++)
        *(chosen[i] = &files[i]) = (tpi_rank_file){.path = paths[i]};
    survey(files, count, &pool);
    return reduce(chosen, tpi_choose_rank_files(chosen, count));
}
