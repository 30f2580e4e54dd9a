/* The run's timeline: whether there is one, its file, and the line that tells of it. */
#include "base/error.h"
#include "base/escape.h"
#include "core/arena/arenas.h"
#include "core/run/run.h"

#include <errno.h>
#include <string.h>

/* A launcher may kill a rank one second after its signal, and the report has had a part of that. */
#define PATIENCE_SECONDS 0.5

static bool recording;

static const char *clashing_key(const tpi_settings *settings) {
    if (strncmp(settings->trace_file, "/dev/", 5) == 0)
        return NULL;
    if (strcmp(settings->trace_file, settings->profile_file) == 0)
        return "profile_file";
    return strcmp(settings->trace_file, settings->output_file) == 0 ? "output_file" : NULL;
}

void tpi_timeline_start(void) {
    const tpi_settings *settings = &tpi_run.settings;
    tpi_trace_stop();
    recording = false;
    if (!*settings->trace_file) {
        if (settings->trace_steps.last && tpi_run.rank == 0)
            tpi_warn(TPI_PREFIX ".trace_steps has no effect without " TPI_PREFIX ".trace_file");
    } else if (clashing_key(settings)) {
        if (tpi_run.rank == 0)
            tpi_warn("no timeline is recorded: " TPI_PREFIX ".trace_file would overwrite %s",
                     clashing_key(settings));
    } else {
        recording = tpi_trace_start(settings->trace_memory, settings->trace_steps) == TP_OK;
        if (!recording)
            tpi_warn("no timeline is recorded: %s", tp_last_error());
    }
    if (recording && settings->memprof_enabled)
        tpi_arenas_each(tpi_trace_arena_holds);
}

/* A checkpoint comes too often to write so large a file. */
bool tpi_timeline_is_due(const tpi_occasion *occasion) {
    return recording && strcmp(occasion->ended_by, "checkpoint") != 0;
}

int tpi_timeline_write(const tpi_occasion *occasion, tpi_timeline *timeline) {
    const char *pattern = tpi_run.settings.trace_file;
    tpi_trace_file file = {.path = timeline->path,
                           .host = tpi_who.host,
                           .rank = tpi_file_rank(),
                           .in_job = tpi_run.ranks > 1 || tpi_file_name_has(pattern, 'r'),
                           .patience =
                               occasion->urgent && !occasion->complete ? PATIENCE_SECONDS : 0};
    tpi_trace_totals totals;
    int error = tpi_file_name(timeline->path, pattern, tpi_run.ranks > 1)
                    ? tpi_trace_write(&file, &totals)
                    : ENAMETOOLONG;
    if (error)
        return error;
    tpi_put(&timeline->line, "Timeline: ");
    tpi_put_printable(&timeline->line, timeline->path);
    if (tpi_run.ranks > 1)
        tpi_printf(&timeline->line, " (rank %d; each of the %d ranks has a file)", tpi_run.rank,
                   tpi_run.ranks);
    tpi_put(&timeline->line, " holds ");
    tpi_trace_describe(&totals, &timeline->line);
    timeline->falls_short = totals.dropped || totals.unwritten ||
                            (tpi_run.rank == 0 && totals.steps_of_run < totals.window.last);
    return 0;
}
