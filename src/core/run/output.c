#include "core/run/output.h"

#include "base/clock.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/lock.h"
#include "base/meter.h"
#include "base/signal_stack.h"
#include "base/streams.h"
#include "core/analysis/conclude.h"
#include "core/params/params.h"
#include "core/profile/slots.h"
#include "core/profile/wire.h"
#include "core/run/file_name.h"
#include "core/run/identity.h"
#include "core/run/kept.h"
#include "core/run/plain.h"
#include "core/run/render.h"
#include "core/run/stillness.h"
#include "core/settings/active.h"
#include "core/settings/unused.h"
#include "core/symbols/naming.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* A launcher may kill a rank one second after its signal, and the report has had a part of that. */
#define TIMELINE_PATIENCE_SECONDS 0.5
#define NAMING_HASTE_SECONDS 0.25

static struct {
    void (*write)(void *user, const char *text, size_t bytes);
    void *user;
} sink;

/* A failure is told once, and again only after a success. */
static struct {
    bool text_clashes, timeline_clashes, records_timeline, lost_ranks;
    bool refused_text, replaced_text, saved_own_profile, saved_while_waiting;
    bool told_text, told_profile, told_stdout, told_timeline, told_late_name;
} state;
static const char *output_file; /* the setting, as take_changes last found it */

/* One report's failures, which make one message. */
typedef struct delivery {
    const tpi_occasion *occasion;
    tp_status status;
    tpi_text problems;
    bool is_news;
    bool lost_profile;
    bool printed, printed_to_file;
    int64_t waited; /* ticks, for other ranks to come */
} delivery;

void tp_set_output(void (*write)(void *user, const char *text, size_t bytes), void *user) {
    sink.write = write;
    sink.user = user;
}

int tpi_output_print(const char *text, size_t bytes, bool urgent) {
    if (tpi_plain_is_on())
        return tpi_error_write(text, bytes);
    if (!urgent && sink.write) {
        sink.write(sink.user, text, bytes);
        return 0;
    }
    if (!urgent)
        tpi_streams_flush(false);
    return tpi_streams_write(STDOUT_FILENO, text, bytes);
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
    if (!names_file(pattern) || !tpi_place->leads)
        return false;
    int error = tpi_file_name(path, pattern, false) ? tpi_file_name_probe(path) : ENAMETOOLONG;
    const char *unknown = tpi_file_name_unknown(pattern);
    bool for_shell = error == ENOENT && (*pattern == '~' || strchr(pattern, '$'));
    tpi_params_origin(tp_params_global(), key, origin, sizeof origin);
    if (error)
        tpi_warn("%s: %s = \"%s\" cannot be written: %s%s; %s", origin, key, pattern,
                 tpi_errno_text(error), for_shell ? " (~ and $ are not expanded)" : "",
                 consequence);
    else if (unknown)
        tpi_warn("%s: %s = \"%s\" keeps its %.2s; only %%r, %%p, %%j and %%%% stand for something",
                 origin, key, pattern, unknown);
    return error != 0;
}

/* tpi_file_name, for a file that is about to be written. */
static bool prepare(char path[PATH_MAX], const char *pattern, bool own) {
    bool fits = tpi_file_name(path, pattern, own);
    if (fits)
        tpi_make_folders(path);
    return fits;
}

/* The profile wins over the report, and both over the timeline. Links and folders may change
 * during a run, so this is asked again before each report. */
static void keep_files_apart(void) {
    const char *profile_file = tpi_active->profile_file, *trace_file = tpi_active->trace_file;
    if (!state.text_clashes && tpi_file_names_clash(output_file, profile_file)) {
        state.text_clashes = true;
        if (tpi_place->leads)
            tpi_warn("the report will go to standard %s: " TPI_PREFIX
                     ".output_file would overwrite profile_file",
                     tpi_plain_is_on() ? "error" : "output");
    }
    const char *key = state.timeline_clashes                           ? NULL
                      : tpi_file_names_clash(trace_file, profile_file) ? "profile_file"
                      : tpi_file_names_clash(trace_file, output_file)  ? "output_file"
                                                                       : NULL;
    state.timeline_clashes |= key != NULL;
    if (key && tpi_place->leads)
        tpi_warn("no timeline is recorded: " TPI_PREFIX ".trace_file would overwrite %s", key);
}

/* Two spellings of a folder are known to be one only when it exists. */
static void prepare_apart(const char *pattern, bool own) {
    char path[PATH_MAX];
    if (names_file(pattern) && prepare(path, pattern, own))
        keep_files_apart();
}

bool tpi_output_takes_timeline(void) {
    return !state.timeline_clashes;
}

void tpi_output_start(void) {
    memset(&state, 0, sizeof state);
    output_file = tpi_active->output_file;
    state.refused_text =
        probe(TPI_PREFIX ".output_file", output_file, "the report will go to standard output");
    probe(TPI_PREFIX ".profile_file", tpi_active->profile_file,
          "the profile will be lost unless that changes");
    probe(TPI_PREFIX ".trace_file", tpi_active->trace_file,
          "the timeline will be lost unless that changes");
    if (tpi_active->file_per_node && tpi_place->leads &&
        (tpi_file_name_has(tpi_active->profile_file, 'r') ||
         tpi_file_name_has(tpi_active->profile_file, 'p')))
        tpi_warn(TPI_PREFIX ".file_per_node has no effect: %%r or %%p in " TPI_PREFIX
                            ".profile_file asks for a file for each rank");
    keep_files_apart();
    state.records_timeline = !state.timeline_clashes;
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

static bool render(const tpi_profile *profile, const tpi_report_options *options, tpi_text *text) {
    if (tpi_render(profile, options, text))
        return true;
    state.lost_ranks |= profile->meta.ranks > 1;
    return tpi_render_shortened(profile, options, text);
}

/* A dying process waits only so long for the turn. The flush or checkpoint that it then overtakes
 * must not replace the later profile. */
static bool is_overtaken;

static bool is_interim(const char *ended_by) {
    return strcmp(ended_by, "flush") == 0 || strcmp(ended_by, "checkpoint") == 0;
}

static int replace_profile(const char *path, const tpi_text *json, const char *ended_by) {
    tpi_replacement file = {.descriptor = -1};
    int error = tpi_replacement_open(&file, path);
    if (error)
        return error;
    error = tpi_write_all(file.descriptor, json->data, json->length);
    bool is_stale = is_interim(ended_by) && TPI_LOAD(is_overtaken);
    error = tpi_replacement_close(&file, is_stale ? ECANCELED : error);
    return is_stale ? 0 : error;
}

/* The stamp comes first, so that a report which overtakes this one later has a larger one. */
static int share_profile(const char *path, const tpi_text *json, const char *ended_by) {
    uint64_t stamp = tpi_slot_stamp_now();
    bool is_stale = is_interim(ended_by) && TPI_LOAD(is_overtaken);
    tpi_make_folders(path);
    return is_stale ? 0 : tpi_slot_save(path, tpi_file_rank(), stamp, json);
}

static int write_profile(char path[PATH_MAX], const tpi_profile *profile, bool own) {
    tpi_text json = {0};
    const char *pattern = tpi_active->profile_file, *ended_by = profile->meta.ended_by;
    bool is_shared = (own || tpi_place->apart) && tpi_node_file_name(path, pattern);
    int error = !is_shared && !prepare(path, pattern, own) ? ENAMETOOLONG
                : !render(profile, NULL, &json)            ? ENOMEM
                : is_shared                                ? share_profile(path, &json, ended_by)
                                                           : replace_profile(path, &json, ended_by);
    tpi_text_release(&json);
    return error;
}

static void save_profile(delivery *d, const tpi_profile *profile, bool own) {
    char path[PATH_MAX];
    int error = write_profile(path, profile, own);
    note(d, &state.told_profile, error, "the profile", path);
    d->lost_profile = error != 0;
    state.saved_own_profile |= own && !error;
}

/* False if this rank's profile goes where the job's does, as with %r or /dev/stdout. */
static bool name_own_profile(char own[PATH_MAX]) {
    char job[PATH_MAX];
    const char *pattern = tpi_active->profile_file;
    return names_file(pattern) && tpi_file_name(own, pattern, true) &&
           tpi_file_name(job, pattern, false) && strcmp(own, job) != 0;
}

void tpi_output_remove_own_profile(bool final) {
    char path[PATH_MAX];
    /* Until the end, or if some ranks report alone, a node's file may hold what others need. */
    if (tpi_node_file_name(path, tpi_active->profile_file)) {
        if (final && tpi_place->has_all && (state.saved_own_profile || state.saved_while_waiting))
            unlink(path);
        return;
    }
    if ((state.saved_own_profile ? final : state.saved_while_waiting) && name_own_profile(path))
        unlink(path);
    state.saved_while_waiting = false;
}

static bool write_text_file(delivery *d, const tpi_text *text) {
    static char replaced[PATH_MAX]; /* a local run has two: its rank's, and the job's */
    char path[PATH_MAX];
    bool fits = tpi_file_name(path, output_file, !tpi_place->leads);
    bool is_new = !state.replaced_text || (d->occasion->unasked && strcmp(path, replaced) != 0);
    int error = !fits    ? ENAMETOOLONG
                : is_new ? tpi_file_replace(path, text->data, text->length)
                         : tpi_file_append(path, text->data, text->length);
    if (!d->occasion->unasked) {
        state.replaced_text |= !error;
        tpi_format(replaced, sizeof replaced, "%s", path);
    }
    note(d, &state.told_text, error, "the report", path);
    return !error;
}

static void print_report(delivery *d, const tpi_profile *profile) {
    if (d->occasion->silent || (is_nowhere(output_file) && !d->lost_profile))
        return;
    tpi_text text = {0};
    tpi_report_options options = {.tree = tpi_active->report & TPI_REPORT_TREE,
                                  .amrex = tpi_active->report & TPI_REPORT_AMREX,
                                  .threshold = tpi_active->print_threshold};
    if (!state.refused_text)
        prepare_apart(output_file, !tpi_place->leads);
    bool to_file = names_file(output_file) && !state.refused_text && !state.text_clashes;
    /* Also for a file, which may be /dev/stdout. A background thread may be the one to flush. */
    bool to_sink = sink.write && !d->occasion->unasked;
    bool may_wait = d->occasion->complete && !tpi_place->together && !*output_file && !to_sink;
    if (!d->occasion->urgent && (to_file || !to_sink))
        tpi_streams_flush(d->occasion->complete || tpi_timers_on_main_thread());
    if (!render(profile, &options, &text)) {
        note(d, &state.told_stdout, ENOMEM, "the report", "memory");
    } else if (to_file && write_text_file(d, &text)) {
        d->printed = d->printed_to_file = true;
    } else if (!may_wait || !tpi_kept_takes_report(&text)) {
        int error =
            tpi_output_print(text.data, text.length, d->occasion->urgent || d->occasion->unasked);
        d->printed = !error;
        note(d, &state.told_stdout, error, "the report", "standard output");
        if (error)
            tpi_error_write(text.data, text.length);
        if (error || to_file || is_nowhere(output_file))
            tpi_printf(&d->problems, "; the report is on standard %s",
                       error || tpi_plain_is_on() ? "error" : "output");
    }
    tpi_text_release(&text);
}

static tp_status conclude(delivery *d) {
    if (d->is_news)
        tpi_warn("%s", tpi_text_string(&d->problems));
    if (d->status != TP_OK && !d->occasion->urgent)
        tpi_set_error("%s", tpi_text_string(&d->problems));
    return d->status;
}

/* A checkpoint, and the file of a rank that dies, keep addresses for `tinyprof report` to name.
 * Source lines may take a two-hundredth of the run. Names matter most when memory has run out. */
static void name_functions(const tpi_occasion *occasion, tpi_profile *profile) {
    bool is_hurried = occasion->urgent && !occasion->complete && tpi_place->ranks > 1;
    bool was_open = tpi_reserve_open(true);
    if (occasion->complete || !occasion->silent)
        tpi_name_functions(profile, is_hurried ? NAMING_HASTE_SECONDS : TPI_NAMING_PATIENCE,
                           is_hurried ? 0 : TPI_MIN(0.1 + profile->meta.seconds.max / 200, 10));
    tpi_reserve_open(was_open);
}

/* A profile of no ranks is a snapshot that failed. It still merges: the other ranks are waiting. */
static void publish(delivery *d, tpi_profile *profile, bool merging, bool save) {
    bool whole = profile->meta.ranks;
    if ((merging && !tpi_place->job->merge(profile)) || !whole)
        note(d, &state.told_stdout, ENOMEM, "a whole snapshot", "memory");
    if (!profile->meta.ranks || (merging && !tpi_place->leads))
        return;
    name_functions(d->occasion, profile);
    tpi_conclude(profile);
    if (save && names_file(tpi_active->profile_file))
        save_profile(d, profile, false);
    print_report(d, profile);
    if (merging && state.lost_ranks)
        note(d, &state.told_profile, ENOMEM, "the other ranks' figures", "memory");
    state.lost_ranks = false;
}

/* Nobody asked for this file, so a failure is no news. */
static void save_while_waiting(void *snapshot) {
    char path[PATH_MAX];
    tpi_profile *profile = snapshot;
    tpi_stillness_add(profile, true, false);
    if (profile->meta.ranks && name_own_profile(path))
        state.saved_while_waiting |= write_profile(path, profile, true) == 0;
}

/* With a copy, since merging changes a profile and this one is still wanted. */
static tp_status join_flush(void *snapshot) {
    static const tpi_occasion flush = {.ended_by = "flush", .collective = true};
    char message[TPI_MESSAGE_BYTES];
    delivery d = {.occasion = &flush, .problems = tpi_text_in(message, sizeof message)};
    tpi_text bytes = {0};
    tpi_profile copy, *profile = snapshot;
    tpi_profile_init(&copy);
    if (!profile->meta.ranks || !tpi_profile_pack(profile, &bytes) ||
        !tpi_profile_unpack(&copy, bytes.data, bytes.length))
        copy.meta.ranks = 0;
    tpi_text_release(&bytes);
    copy.meta.ended_by = flush.ended_by;
    copy.meta.complete = false;
    tpi_stillness_add(&copy, false, false);
    publish(&d, &copy, true, !tpi_file_name_has(tpi_active->profile_file, 'r'));
    tpi_profile_release(&copy);
    return conclude(&d);
}

static void deliver(delivery *d, tpi_profile *profile, bool have_snapshot) {
    const char *pattern = tpi_active->profile_file;
    bool merging = tpi_place->together && d->occasion->collective;
    bool own = tpi_file_name_has(pattern, 'r') || (tpi_place->ranks > 1 && !merging);
    profile->meta.ranks = have_snapshot;
    tpi_stillness_add(profile, !merging, d->occasion->urgent);
    if (tpi_place->merges_later && d->occasion->complete && d->occasion->collective) {
        tpi_keep(profile, tpi_place->apart);
        if (tpi_is_kept() && !tpi_place->apart)
            return;
    }
    if (have_snapshot && names_file(pattern) && own) {
        if (d->occasion->complete)
            name_functions(d->occasion, profile);
        tpi_conclude(profile);
        save_profile(d, profile, true);
    }
    int64_t arrival = tpi_clock_now();
    if (merging)
        tpi_job_meet(tpi_step_of(d->occasion),
                     &(tpi_waiter){save_while_waiting, join_flush, profile});
    d->waited = tpi_clock_now() - arrival;
    if (merging) /* the wait may have been a stall */
        tpi_stillness_add(profile, false, false);
    publish(d, profile, merging, !own);
}

/* Its line follows the report. Where there was none, only a shortfall is worth a warning. */
static void tell_of_timeline(delivery *d, const char *path, const tpi_trace_totals *totals) {
    tpi_text line = {0};
    tpi_put(&line, "Timeline: ");
    tpi_put_printable(&line, path);
    if (tpi_place->ranks > 1)
        tpi_printf(&line, " (rank %d; each of the %d ranks has a file)", tpi_place->rank,
                   tpi_place->ranks);
    tpi_put(&line, " holds ");
    tpi_trace_describe(totals, &line);
    bool falls_short = totals->dropped || totals->unwritten ||
                       (tpi_place->leads && totals->steps_of_run < totals->window.last);
    if (!d->printed && falls_short)
        tpi_warn("%s", tpi_text_string(&line));
    tpi_put(&line, "\n");
    if (d->printed_to_file)
        write_text_file(d, &line);
    else if (d->printed)
        tpi_output_print(line.data, line.length, d->occasion->urgent);
    tpi_text_release(&line);
}

static void deliver_timeline(delivery *d) {
    char path[PATH_MAX];
    const char *pattern = tpi_active->trace_file;
    bool hurried = d->occasion->urgent && !d->occasion->complete;
    tpi_trace_file file = {.path = path,
                           .host = tpi_who->host,
                           .rank = tpi_file_rank(),
                           .in_job = tpi_place->ranks > 1 || tpi_file_name_has(pattern, 'r'),
                           .patience = hurried ? TIMELINE_PATIENCE_SECONDS : 0};
    tpi_trace_totals totals;
    prepare_apart(pattern, tpi_place->ranks > 1);
    if (state.timeline_clashes)
        return;
    int error = tpi_file_name(path, pattern, tpi_place->ranks > 1) ? tpi_trace_write(&file, &totals)
                                                                   : ENAMETOOLONG;
    note(d, &state.told_timeline, error, "the timeline", path);
    if (!error)
        tell_of_timeline(d, path, &totals);
}

/* A key that any rank read is used. */
static void note_used_anywhere(const tpi_profile *profile) {
    for (size_t i = 0; tpi_place->ranks > 1 && i < profile->param_count; i++)
        if (profile->params[i].used)
            tpi_params_mark_used(tp_params_global(), profile->params[i].key);
}

/* As in AMReX, the program can name the report's file until the first report has been written. */
static void take_changes(void) {
    const char *profile_file = tpi_active->profile_file, *trace_file = tpi_active->trace_file;
    tpi_settings_refresh();
    bool renamed = output_file && strcmp(tpi_active->output_file, output_file) != 0;
    if (renamed && state.replaced_text && !state.told_late_name && tpi_place->leads)
        tpi_warn(TPI_PREFIX ".output_file was changed after a report had been written, which has "
                            "no effect; the reports go on in %s",
                 output_file);
    state.told_late_name |= renamed && state.replaced_text;
    renamed &= !state.replaced_text;
    state.refused_text &= !renamed;
    state.text_clashes &= !renamed && profile_file == tpi_active->profile_file;
    /* A timeline that clashed at the start was never recorded. */
    state.timeline_clashes &= trace_file == tpi_active->trace_file || !state.records_timeline;
    state.told_profile &= profile_file == tpi_active->profile_file;
    if (!state.replaced_text)
        output_file = tpi_active->output_file;
    keep_files_apart();
}

/* Only now is it known whether this run has files to write, and whose figures go in them. */
static void deliver_plain(delivery *d, tpi_profile *profile, bool have_snapshot) {
    if (!have_snapshot || !tpi_plain_choose(profile, !is_interim(d->occasion->ended_by)))
        return;
    if (is_interim(profile->meta.ended_by) && d->occasion->urgent)
        TPI_STORE(is_overtaken, false); /* that process left no later one */
    output_file = tpi_active->output_file;
    keep_files_apart();
    deliver(d, profile, true);
    tpi_plain_tell_of_files();
}

/* An early exit leaves many keys unread, so they are listed only for a user who has asked. Other
 * ranks may have read them. */
static void check_unused_at_exit(void) {
    if (tpi_active->unused_is_given && tpi_checks_unused(tpi_active) && tpi_place->ranks == 1 &&
        !tpi_plain_is_on() && !tpi_was_interrupted())
        tpi_warn_of_unused_keys(tp_params_global(), tpi_active->unused != TPI_UNUSED_WARN);
}

static tp_status report(const tpi_occasion *occasion) {
    bool is_kept = tpi_is_kept(), is_extra = is_kept || occasion->unasked;
    if (is_kept && !occasion->collective && tpi_kept_complete_delivery(occasion->urgent))
        return TP_OK;
    int64_t start = tpi_clock_now();
    TPI_STORE(is_overtaken, occasion->urgent && !is_interim(occasion->ended_by));
    take_changes();
    char message[TPI_MESSAGE_BYTES];
    delivery d = {.occasion = occasion, .problems = tpi_text_in(message, sizeof message)};
    tpi_profile profile;
    bool have_snapshot =
        is_kept ? tpi_kept_profile(&profile) : tpi_snapshot_that_fits(&profile, occasion->urgent);
    if (!is_kept) {
        profile.meta.ended_by = occasion->ended_by;
        profile.meta.complete = occasion->complete;
    }
    if (occasion->early)
        profile.open_count = 0;
    (tpi_plain_is_on() ? deliver_plain : deliver)(&d, &profile, have_snapshot);
    /* A checkpoint comes too often to write so large a file. */
    if (*tpi_active->trace_file && !state.timeline_clashes && !is_extra &&
        strcmp(occasion->ended_by, "checkpoint") != 0)
        deliver_timeline(&d);
    if (occasion->complete && !occasion->urgent && !is_extra)
        note_used_anywhere(&profile);
    if (strcmp(occasion->ended_by, "exit") == 0 && !is_extra)
        check_unused_at_exit();
    tpi_profile_release(&profile);
    /* A checkpoint is part of the watcher's cost. */
    if (strcmp(occasion->ended_by, "checkpoint") != 0)
        tpi_meter_charge(tpi_clock_now() - start - d.waited);
    return conclude(&d);
}

typedef struct report_call {
    const tpi_occasion *occasion;
    tp_status status;
} report_call;

static void make_call(void *argument) {
    report_call *call = argument;
    call->status = report(call->occasion);
    tpi_reserve_open(false);
    tpi_reserve_fill();
}

/* Debuggers and interpreters dislike a change of stack, so it is made only where it is needed. An
 * urgent caller has made it already. */
tp_status tpi_output_report(const tpi_occasion *occasion) {
    report_call call = {occasion, TP_OK};
    if (occasion->urgent || tpi_stack_is_ordinary())
        make_call(&call);
    else
        tpi_call_with_room(make_call, &call);
    return call.status;
}
