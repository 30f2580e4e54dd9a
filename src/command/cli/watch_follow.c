#include "command/cli/watch_follow.h"

#include "base/clock.h"
#include "base/hash.h"
#include "command/cli/cli.h"
#include "command/cli/input_apart.h"
#include "command/watch/view.h"

#include <string.h>
#include <unistd.h>

/* In seconds, until a file has told how often the job saves. */
#define FIRST_HORIZON 60.0

/* The rank that we glance at may have died, and others may have yet to save. */
static bool needs_look(const tpi_follower *f, double now) {
    double periods = f->pulse.covers_job ? 1.5 : 0.5;
    return !f->profile.meta.ranks || f->complaint.length ||
           now - f->looked > periods * f->pulse.period ||
           tpi_glance_at(f->name, &f->files) != f->glance;
}

/* A file that is new since the look before is no older than that, whatever its host's clock says.
 */
static double time_saved(const tpi_follower *f, double now, double looked_before) {
    if (f->profile.meta.ranks && f->files.written == f->written_read)
        return f->pulse.saved;
    double saved = now - tpi_figure(tpi_seconds_since_1970() - f->files.written);
    return f->has_moved ? TPI_MAX(saved, looked_before) : saved;
}

static uint64_t names_of(const tpi_job_files *files) {
    uint64_t names = 0;
    for (size_t i = 0; i < files->count; i++)
        names += tpi_hash_text(files->paths[i], strlen(files->paths[i]));
    return names;
}

static bool has_same_ranks(const tpi_follower *f, const tpi_meta *fresh) {
    const tpi_meta *old = &f->profile.meta;
    return old->ranks == fresh->ranks && strcmp(old->run_id, fresh->run_id) == 0 &&
           (old->ranks >= old->job_ranks || f->names_read == names_of(&f->files));
}

static void take(tpi_follower *f, const tpi_profile *fresh, double saved) {
    const tpi_job_files *files = &f->files;
    tpi_interval interval;
    bool compares = f->profile.meta.ranks && has_same_ranks(f, &fresh->meta);
    TPI_CLI_CHECK_MEMORY(tpi_interval_between(
        compares && !fresh->meta.complete ? &f->profile : NULL, fresh, &interval));
    tpi_text_cut(&f->figures, 0);
    tpi_put_job_figures(&f->figures, fresh, &interval, files->is_sample && !files->job_is_newest);
    TPI_CLI_CHECK_MEMORY(!f->figures.failed);
    f->pulse = tpi_pulse_of(fresh, files->is_sample || files->job_is_newest, saved);
    tpi_profile_release(&f->profile);
    f->profile = *fresh;
    f->names_read = names_of(files);
    f->written_read = files->written;
}

/* A job removes its ranks' files as it ends, and that is no fault. */
static void drop_unreadable(tpi_follower *f) {
    tpi_text complaint = {0};
    size_t kept = 0;
    for (size_t i = 0; i < f->files.count; i++) {
        char *path = f->files.paths[i];
        tpi_profile one;
        if (tpi_cli_read_apart(&path, 1, true, &one, &complaint)) {
            tpi_profile_release(&one);
            f->files.paths[kept++] = path;
        } else if (!f->complaint.length && access(path, F_OK) == 0) {
            tpi_put(&f->complaint, tpi_text_string(&complaint));
        }
    }
    f->files.count = kept;
    tpi_text_release(&complaint);
}

static bool read_files(tpi_follower *f, double saved) {
    tpi_profile fresh;
    tpi_text complaint = {0};
    tpi_text_cut(&f->complaint, 0);
    bool is_read =
        tpi_cli_read_apart(f->files.paths, f->files.count, f->files.is_sample, &fresh, &complaint);
    if (!is_read)
        drop_unreadable(f);
    if (!is_read && f->files.count)
        is_read = tpi_cli_read_apart(f->files.paths, f->files.count, true, &fresh, &complaint);
    if (is_read)
        take(f, &fresh, saved);
    else if (!f->complaint.length)
        tpi_put(&f->complaint, tpi_text_string(&complaint));
    tpi_text_release(&complaint);
    return is_read;
}

bool tpi_follow(tpi_follower *f, double now, bool thorough) {
    if (!thorough && !needs_look(f, now))
        return false;
    double looked_before = f->looked, written_before = f->files.written;
    tpi_pool_release(&f->files.pool);
    f->files = tpi_find_job_files(f->name, f->most_ranks,
                                  f->profile.meta.ranks ? 3 * f->pulse.period : FIRST_HORIZON);
    TPI_CLI_CHECK_MEMORY(!f->files.pool.failed);
    f->glance = f->files.glance;
    f->looked = now;
    f->has_moved |= looked_before > 0 && f->files.written > written_before;
    if (f->files.version == f->version_read)
        return false;
    f->version_read = f->files.version;
    f->changed = now;
    if (!f->files.count)
        tpi_text_cut(&f->complaint, 0);
    return f->files.count && read_files(f, time_saved(f, now, looked_before));
}
