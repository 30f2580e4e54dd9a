/* Where a report goes, and where it goes when that fails. */
#include "base/error.h"
#include "base/file.h"
#include "core/params/params.h"
#include "core/profile/save.h"
#include "core/run/run.h"
#include "core/text/report.h"
#include "tinyprof/run.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static struct {
    void (*write)(void *user, const char *text, size_t bytes);
    void *user;
} sink;

/* A failure is told once, and again only after a success. */
static struct {
    bool refused_text, replaced_text, saved_own_profile;
    bool told_text, told_profile, told_stdout, told_timeline;
} state;

/* One report's failures, which make one message. */
typedef struct delivery {
    const tpi_occasion *occasion;
    tp_status status;
    tpi_text problems;
    bool is_news;
    bool lost_profile;
    bool printed, printed_to_file;
} delivery;

void tp_set_output(void (*write)(void *user, const char *text, size_t bytes), void *user) {
    sink.write = write;
    sink.user = user;
}

int tpi_output_print(const char *text, size_t bytes, bool urgent) {
    if (!urgent && sink.write) {
        sink.write(sink.user, text, bytes);
        return 0;
    }
    if (!urgent)
        tpi_stream_flush(stdout);
    return tpi_write_all(STDOUT_FILENO, text, bytes);
}

static bool is_nowhere(const char *pattern) {
    return strcmp(pattern, "/dev/null") == 0;
}

static bool names_file(const char *pattern) {
    return *pattern && !is_nowhere(pattern);
}

/* Gives whether it warned. */
static bool probe(const char *key, const char *pattern, const char *consequence) {
    char path[PATH_MAX], origin[512];
    if (!names_file(pattern) || tpi_run.rank != 0)
        return false;
    int error = tpi_file_name(path, pattern, false) ? tpi_file_probe(path) : ENAMETOOLONG;
    if (error)
        tpi_warn("%s: %s = \"%s\" cannot be written: %s; %s",
                 tpi_params_origin(tp_params_global(), key, origin, sizeof origin), key, pattern,
                 tpi_errno_text(error), consequence);
    return error != 0;
}

void tpi_output_start(void) {
    memset(&state, 0, sizeof state);
    state.refused_text = probe(TPI_PREFIX ".output_file", tpi_run.settings.output_file,
                               "the report will go to standard output");
    probe(TPI_PREFIX ".profile_file", tpi_run.settings.profile_file,
          "the profile will be lost unless that changes");
    probe(TPI_PREFIX ".trace_file", tpi_run.settings.trace_file,
          "the timeline will be lost unless that changes");
}

static void note(delivery *d, bool *told, int error, const char *what, const char *path) {
    d->is_news |= error && !*told;
    *told = error != 0;
    if (!error)
        return;
    d->status = error == ENOMEM ? TP_NO_MEMORY : TP_IO_ERROR;
    tpi_printf(&d->problems, "%scannot write %s to %s: %s", d->problems.length ? "; " : "", what,
               path, tpi_errno_text(error));
}

/* A single failed allocation should not cost the run's only report, so each step is tried twice. */
enum { TRIES = 2 };

static bool render(const tpi_profile *profile, const tpi_report_options *options, tpi_text *text) {
    for (int tries = 0; tries < TRIES; tries++) {
        tpi_text_release(text);
        if (options ? tpi_report_text(profile, options, text) : tpi_profile_save(profile, text))
            return true;
    }
    return false;
}

static bool take_snapshot(tpi_profile *profile, bool urgent) {
    for (int tries = 0; tries < TRIES; tries++) {
        if (tpi_snapshot(profile, urgent))
            return true;
        tpi_profile_release(profile);
    }
    return false;
}

static void save_profile(delivery *d, const tpi_profile *profile, bool own) {
    char path[PATH_MAX];
    tpi_text json = {0};
    int error = !tpi_file_name(path, tpi_run.settings.profile_file, own) ? ENAMETOOLONG
                : !render(profile, NULL, &json)                          ? ENOMEM
                                                : tpi_file_replace(path, json.data, json.length);
    tpi_text_release(&json);
    note(d, &state.told_profile, error, "the profile", path);
    d->lost_profile = error != 0;
    state.saved_own_profile |= own && !error;
}

void tpi_output_remove_checkpoint(void) {
    char own[PATH_MAX], job[PATH_MAX];
    const char *pattern = tpi_run.settings.profile_file;
    if (state.saved_own_profile && tpi_file_name(own, pattern, true) &&
        tpi_file_name(job, pattern, false) && strcmp(own, job) != 0)
        unlink(own);
}

static bool write_text_file(delivery *d, const tpi_text *text) {
    char path[PATH_MAX];
    if (!d->occasion->urgent)
        tpi_stream_flush(stdout); /* the file may be /dev/stdout */
    int error = !tpi_file_name(path, tpi_run.settings.output_file, tpi_run.rank != 0) ? ENAMETOOLONG
                : state.replaced_text ? tpi_file_append(path, text->data, text->length)
                                      : tpi_file_replace(path, text->data, text->length);
    state.replaced_text |= !error;
    note(d, &state.told_text, error, "the report", path);
    return !error;
}

static void print_report(delivery *d, const tpi_profile *profile) {
    const tpi_settings *settings = &tpi_run.settings;
    if (d->occasion->silent || (is_nowhere(settings->output_file) && !d->lost_profile))
        return;
    tpi_text text = {0};
    tpi_report_options options = {.tree = settings->report & TPI_REPORT_TREE,
                                  .amrex = settings->report & TPI_REPORT_AMREX,
                                  .threshold = settings->print_threshold};
    bool to_file = names_file(settings->output_file) && !state.refused_text;
    if (!render(profile, &options, &text)) {
        note(d, &state.told_stdout, ENOMEM, "the report", "memory");
    } else if (to_file && write_text_file(d, &text)) {
        d->printed = d->printed_to_file = true;
    } else {
        int error = tpi_output_print(text.data, text.length, d->occasion->urgent);
        d->printed = !error;
        note(d, &state.told_stdout, error, "the report", "standard output");
        if (error)
            tpi_write_all(STDERR_FILENO, text.data, text.length);
        if (error || to_file || is_nowhere(settings->output_file))
            tpi_printf(&d->problems, "; the report is on standard %s", error ? "error" : "output");
    }
    tpi_text_release(&text);
}

static void deliver(delivery *d, tpi_profile *profile, bool have_snapshot) {
    const char *pattern = tpi_run.settings.profile_file;
    bool merging = tpi_run.together && d->occasion->collective;
    bool own = tpi_file_name_has(pattern, 'r') || (tpi_run.ranks > 1 && !merging);
    if (have_snapshot && names_file(pattern) && own)
        save_profile(d, profile, true);
    /* Even without a snapshot: the other ranks are waiting. */
    profile->meta.ranks = have_snapshot;
    bool whole = !merging || tpi_run.job->merge(profile);
    if (!have_snapshot || !whole)
        note(d, &state.told_stdout, ENOMEM, "a whole snapshot", "memory");
    if (profile->meta.ranks && (!merging || tpi_run.rank == 0)) {
        if (names_file(pattern) && !own)
            save_profile(d, profile, false);
        print_report(d, profile);
    }
}

/* Its line follows the report. Where there was none, only a shortfall is worth a warning. */
static void deliver_timeline(delivery *d) {
    tpi_timeline timeline = {0};
    int error = tpi_timeline_write(d->occasion, &timeline);
    note(d, &state.told_timeline, error, "the timeline", timeline.path);
    if (!d->printed && timeline.falls_short)
        tpi_warn("%s", tpi_text_string(&timeline.line));
    tpi_put(&timeline.line, "\n");
    if (!error && d->printed_to_file)
        write_text_file(d, &timeline.line);
    else if (!error && d->printed)
        tpi_output_print(timeline.line.data, timeline.line.length, d->occasion->urgent);
    tpi_text_release(&timeline.line);
}

/* As in AMReX, the program can still name the file until the first report has been written. */
static void reread_output_file(void) {
    const char *key = TPI_PREFIX ".output_file", *name = tpi_run.settings.output_file;
    if (!state.replaced_text && tp_params_contains(tp_params_global(), key))
        tp_params_string_at(tp_params_global(), key, 0, &name);
    state.refused_text &= strcmp(name, tpi_run.settings.output_file) == 0;
    tpi_run.settings.output_file = name;
}

tp_status tpi_output_report(const tpi_occasion *occasion) {
    if (!occasion->urgent && !occasion->silent)
        reread_output_file();
    char message[TPI_MESSAGE_BYTES];
    delivery d = {.occasion = occasion, .problems = tpi_text_in(message, sizeof message)};
    tpi_profile profile;
    bool have_snapshot = take_snapshot(&profile, occasion->urgent);
    profile.meta.ended_by = occasion->ended_by;
    profile.meta.complete = occasion->complete;
    if (occasion->early)
        profile.open_count = 0;
    deliver(&d, &profile, have_snapshot);
    if (tpi_timeline_is_due(occasion))
        deliver_timeline(&d);
    if (occasion->complete && !occasion->urgent)
        tpi_note_used_anywhere(&profile);
    tpi_profile_release(&profile);
    if (d.is_news)
        tpi_warn("%s", message);
    if (d.status != TP_OK && !occasion->urgent)
        tpi_set_error("%s", message);
    return d.status;
}
