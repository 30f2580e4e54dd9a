/* Reads every file to choose among them, then merges the chosen ones. */
#include "command/cli/report_ranks.h"

#include "base/error.h"
#include "command/cli/input.h"
#include "command/cli/report_choose.h"
#include "core/profile/merge.h"

#include <string.h>
#include <sys/stat.h>

/* Past this much, profiles are dropped and read again when their turn comes. */
static const size_t kept_bytes = (size_t)256 << 20;

static tp_status out_of_memory(void) {
    return TPI_FAIL(TP_NO_MEMORY, "out of memory");
}

static double time_written(const char *path) {
    struct stat info;
    if (strcmp(path, "-") == 0 || stat(path, &info) != 0 || !S_ISREG(info.st_mode))
        return 0;
    return (double)info.st_mtim.tv_sec + 1e-9 * (double)info.st_mtim.tv_nsec;
}

static tp_status survey(tpi_rank_file *files, size_t count, tpi_pool *pool) {
    size_t held = 0;
    for (tpi_rank_file *file = files; file < files + count; file++) {
        tp_status status = tpi_cli_read_profile(file->path, &file->profile);
        if (status != TP_OK)
            return status;
        if (file->profile.meta.from_log && count > 1)
            return TPI_FAIL(TP_BAD_VALUE,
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
    return pool->failed ? out_of_memory() : TP_OK;
}

/* Into files[0], in the order of a binomial reduction, as in the job; few are open at once. */
static tp_status reduce(tpi_rank_file **files, size_t count) {
    if (count == 1)
        return files[0]->loaded ? TP_OK : tpi_cli_read_profile(files[0]->path, &files[0]->profile);
    size_t half = 1;
    while (2 * half < count)
        half *= 2;
    tp_status status = reduce(files, half);
    if (status == TP_OK)
        status = reduce(files + half, count - half);
    if (status == TP_OK && !tpi_profile_merge(&files[0]->profile, &files[half]->profile))
        status = out_of_memory();
    tpi_profile_release(&files[half]->profile);
    return status;
}

tp_status tpi_cli_read_ranks(char *const *paths, size_t count, tpi_profile *out) {
    tpi_pool pool = {0};
    tpi_rank_file *files = TPI_NEW(&pool, tpi_rank_file, count);
    tpi_rank_file **chosen = TPI_NEW(&pool, tpi_rank_file *, count);
    tpi_profile_init(out);
    for (size_t i = 0; files && chosen && i < count; i++)
        *(chosen[i] = &files[i]) = (tpi_rank_file){.path = paths[i]};
    tp_status status = files && chosen ? survey(files, count, &pool) : out_of_memory();
    if (status == TP_OK)
        status = reduce(chosen, tpi_choose_rank_files(chosen, count));
    if (status == TP_OK) {
        *out = chosen[0]->profile;
        tpi_profile_init(&chosen[0]->profile);
    }
    for (size_t i = 0; files && i < count; i++)
        tpi_profile_release(&files[i].profile);
    tpi_pool_release(&pool);
    return status;
}
