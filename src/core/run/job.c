/* The steps that a job's ranks take together. Every rank takes the same ones in the same order,
 * whatever its own settings and failures. */
#include "core/run/job.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/lock.h"
#include "core/params/params.h"
#include "core/run/huddle.h"
#include "core/run/identity.h"
#include "core/run/kept.h"
#include "core/settings/active.h"
#include "core/settings/unused.h"
#include "core/settings/voices.h"
#include "core/timer/tare.h"

#include <string.h>
#include <unistd.h>

/* A rank that waits saves its own profile after PATIENCE, and a little more for each rank below it,
 * so that a large job does not flood the file system. A rank that dies stays for GRACE. */
enum {
    SPIN_MICROSECONDS = 1000,
    POLL_MICROSECONDS = 100,
    PATIENCE_MICROSECONDS = 250000,
    STAGGER_MICROSECONDS = 500,
    GRACE_MICROSECONDS = 500000
};

/* In a bundle of files, this is followed by the path with its terminator, then by the contents or
 * the cause of the failure. */
typedef struct file_header {
    size_t bytes;
    size_t status;
} file_header;

static const tpi_job *attached;
static tpi_verdict verdict;
static bool is_addons;  /* the run */
static bool owes_check; /* of unused keys, in a run that measures nothing */
static uint64_t token;
static const char *why_alone;
static tpi_job_place place = {.leads = true, .ranks = 1};
const tpi_job_place *const tpi_place = &place;

void tpi_job_attach(const tpi_job *job) {
    tpi_clock_init();
    attached = job;
}

static void make_run_id(void) {
    if (!place.together && place.ranks > 1) {
        tpi_format(place.run_id, sizeof place.run_id, "launch-%d-%016llx", place.ranks,
                   (unsigned long long)(token ? token : tpi_launch_hash()));
        return;
    }
    uint64_t salt = tpi_hash_word(tpi_hash_text(tpi_who->host, strlen(tpi_who->host)) ^
                                  (uint64_t)tpi_monotonic_nanoseconds());
    tpi_format(place.run_id, sizeof place.run_id, "%lld-%d-%08x", (long long)tpi_who->start_time,
               (int)getpid(), (unsigned)salt);
}

static void confer(bool is_last) {
    tpi_text chorus = {0};
    tpi_voices_add(&chorus, place.rank);
    /* Ranks that report as if alone make their own checks. */
    if (is_last && !place.leads && (is_addons || !place.is_local))
        tpi_voices_add_last(&chorus, place.rank);
    if (attached->collect(&chorus))
        tpi_chorus_visit(&chorus, place.ranks, tpi_voices_tell, NULL);
    tpi_text_release(&chorus);
    if (place.leads)
        tpi_settings_speak();
}

void tpi_job_confer(void) {
    confer(false);
}

void tpi_job_speak(bool provisional) {
    if (place.ranks > 1 && (place.together || (place.merges_later && provisional)))
        return;
    tpi_text chorus = {0};
    if (place.ranks > 1)
        tpi_voices_add_errors(&chorus, place.rank);
    if (chorus.length)
        tpi_huddle(&chorus, place.rank, place.ranks, tpi_voices_tell);
    tpi_text_release(&chorus);
    if (place.leads)
        tpi_settings_speak();
}

static const char *call_for(tpi_job_step wanted) {
    if (wanted == TPI_JOB_START)
        return "tp_initialize";
    if (wanted == TPI_JOB_FLUSH)
        return "tp_flush";
    return is_addons || place.is_local || wanted == TPI_JOB_NOTHING ? "MPI_Finalize"
                                                                    : "tp_finalize or MPI_Finalize";
}

static tpi_job_step meet_once(tpi_job_step wanted, const tpi_waiter *waiter) {
    int64_t since = tpi_monotonic_nanoseconds();
    int64_t patience = PATIENCE_MICROSECONDS + (int64_t)place.rank * STAGGER_MICROSECONDS;
    tpi_job_step step = wanted;
    attached->arrive(wanted, waiter != NULL);
    TPI_STORE(place.meeting, call_for(wanted));
    while (!attached->have_met(&step, &place.leads)) {
        int64_t waited = (tpi_monotonic_nanoseconds() - since) / 1000;
        if (waiter && waited > patience) {
            waiter->save(waiter->user);
            waiter = NULL;
        }
        if (waited > SPIN_MICROSECONDS)
            tpi_sleep_microseconds(POLL_MICROSECONDS);
    }
    TPI_STORE(place.meeting, NULL);
    owes_check &= step != TPI_JOB_FINALIZE;
    if (step == TPI_JOB_FLUSH || step == TPI_JOB_FINALIZE)
        confer(step == TPI_JOB_FINALIZE && wanted == step);
    return step;
}

static void share_run_id(void) {
    char id[sizeof place.run_id];
    tpi_text text = tpi_text_in(id, sizeof id);
    tpi_put(&text, place.leads ? place.run_id : "");
    attached->broadcast(&text);
    memcpy(place.run_id, id, text.length + 1);
}

/* Other ranks may be in tp_initialize, where the leader's files are sent. */
static void skip_files(void) {
    tpi_text bundle = {0};
    attached->broadcast(&bundle);
    tpi_text_release(&bundle);
}

static void join(void) {
    tpi_seat seat = {.rank = place.rank, .ranks = place.ranks};
    if (attached)
        attached->join(&seat);
    place.rank = seat.rank;
    place.ranks = seat.ranks;
    place.together = seat.has_team && (!seat.is_local || seat.ranks == 1);
    place.has_all = seat.has_all;
    place.is_local = seat.is_local;
    place.merges_later = seat.has_team && !place.together;
    place.is_spawned = seat.is_spawned;
    why_alone = seat.why_alone;
    TPI_PUBLISH(place.job, seat.has_team || place.ranks > 1 ? attached : NULL);
    bool is_launched = !place.job && !tpi_who->is_forked_child;
    if (is_launched)
        tpi_ask_launcher(&place.rank, &place.ranks);
    bool is_as_without = seat.is_local && !is_addons; /* the add-on */
    /* Some launchers give no number of ranks. */
    place.apart = (!seat.has_team || is_as_without) &&
                  (place.ranks > 1 || (is_launched && tpi_who->launcher_rank));
    /* Without the add-on, ranks may be unrelated tasks, each with its own mistakes to tell. */
    place.leads = !place.job || seat.is_first || is_as_without;
    token = seat.token;
    tpi_errors_set_rank(place.ranks > 1 ? place.rank : -1);
    make_run_id();
    if (!place.together)
        return;
    meet_once(TPI_JOB_START, NULL);
    share_run_id();
}

static tp_status read_into_bundle(void *bundle, const char *path, tpi_text *contents) {
    tp_status status = tpi_params_read_file(path, contents);
    const char *bytes = status == TP_OK ? contents->data : tp_last_error();
    file_header header = {status == TP_OK ? contents->length : strlen(bytes), status};
    tpi_put_bytes(bundle, (const char *)&header, sizeof header);
    tpi_put_bytes(bundle, path, strlen(path) + 1);
    tpi_put_bytes(bundle, bytes, header.bytes);
    return status;
}

/* A rank reads for itself a file that the leader did not name, or that memory was too short for. */
static tp_status read_from_bundle(void *user, const char *path, tpi_text *contents) {
    const tpi_text *bundle = user;
    file_header header;
    for (size_t at = 0; !bundle->failed && at < bundle->length; at += header.bytes) {
        memcpy(&header, bundle->data + at, sizeof header);
        const char *name = bundle->data + at + sizeof header;
        at += sizeof header + strlen(name) + 1;
        if (strcmp(name, path) != 0)
            continue;
        if (header.status != TP_OK)
            return TPI_FAIL((tp_status)header.status, "%.*s", (int)header.bytes, bundle->data + at);
        tpi_put_bytes(contents, bundle->data + at, header.bytes);
        return contents->failed ? TPI_FAIL(TP_NO_MEMORY, "out of memory") : TP_OK;
    }
    return tpi_params_read_file(path, contents);
}

tp_status tpi_job_load(int argc, char **argv, bool are_loaded, bool by_addon) {
    tp_params *params = tp_params_global();
    tpi_text bundle = {0};
    is_addons = by_addon;
    join();
    if (place.together && !place.leads)
        attached->broadcast(&bundle);
    if (place.together)
        tpi_params_set_reader(params, place.leads ? read_into_bundle : read_from_bundle, &bundle);
    if (!are_loaded)
        tpi_params_forget_ended_run(params);
    tp_status status = are_loaded ? TP_OK : tp_params_load_args(params, argc, argv);
    tpi_params_set_reader(params, NULL, NULL);
    if (bundle.failed)
        tpi_text_cut(&bundle, 0);
    if (place.together && place.leads)
        attached->broadcast(&bundle);
    tpi_text_release(&bundle);
    return status;
}

tp_status tpi_job_status(void) {
    return verdict.status == TP_OK ? TP_OK : TPI_FAIL(verdict.status, "%s", verdict.message);
}

static void keep(tpi_verdict *in, tp_status status) {
    in->status = status;
    tpi_format(in->message, sizeof in->message, "%s", status ? tp_last_error() : "");
}

static void settle(bool measuring) {
    verdict.rank = place.rank;
    verdict.measuring = measuring || owes_check;
    if (place.together)
        attached->agree(&verdict);
    place.together &= verdict.measuring;
}

tp_status tpi_job_agree(tp_status status, bool measuring) {
    keep(&verdict, status);
    settle(measuring);
    return tpi_job_status();
}

static void settle_start(bool measuring) {
    owes_check = place.together && !measuring && tpi_checks_unused(tpi_active);
    if (place.together)
        tpi_job_confer();
    settle(measuring);
    if (why_alone && measuring)
        tpi_warn("rank %d reports alone: %s", place.rank, why_alone);
    if (attached)
        attached->start(measuring && tpi_active->comm_enabled, tpi_active->hang_seconds > 0);
    if (measuring && tpi_is_paused)
        tpi_job_follow(false);
}

tp_status tpi_job_started(tp_status status, bool measuring) {
    keep(&verdict, status);
    settle_start(measuring);
    place.failed_start = verdict.status != TP_OK;
    return tpi_job_status();
}

void tpi_job_rejoin(bool measuring) {
    join();
    if (place.together)
        skip_files();
    settle_start(measuring);
}

static void merge_nothing(void) {
    tpi_profile nothing;
    tpi_profile_init(&nothing);
    nothing.meta.ranks = 0;
    attached->merge(&nothing);
    tpi_profile_release(&nothing);
}

/* The whole of a step that other ranks asked for. */
static void go_along(tpi_job_step step, const tpi_waiter *waiter) {
    tpi_verdict own = {.rank = place.rank, .measuring = waiter || owes_check};
    if (step == TPI_JOB_START) {
        share_run_id();
        skip_files();
        confer(false);
    } else if (waiter) {
        keep(&own, waiter->flush(waiter->user));
    } else {
        merge_nothing();
    }
    attached->agree(&own);
}

void tpi_job_meet(tpi_job_step step, const tpi_waiter *waiter) {
    for (tpi_job_step first; (first = meet_once(step, waiter)) != step;)
        go_along(first, waiter);
}

void tpi_job_stand_by(tpi_job_step step) {
    if (!place.together)
        return;
    tpi_job_meet(step, NULL);
    merge_nothing();
}

void tpi_job_depart(void) {
    bool led = place.leads;
    if (attached)
        tpi_job_meet(TPI_JOB_NOTHING, NULL);
    place.leads = led;
    place.together = place.merges_later = false;
}

void tpi_job_attend(void) {
    bool led = place.leads;
    if (attached && meet_once(TPI_JOB_NOTHING, NULL) == TPI_JOB_START)
        go_along(TPI_JOB_START, NULL);
    place.leads = led;
}

void tpi_job_gather(void) {
    place.together |= place.merges_later;
    place.apart &= !place.merges_later;
    place.merges_later = false;
}

bool tpi_job_scatter(tp_status status) {
    tpi_verdict own = {.rank = place.rank, .status = status};
    attached->agree(&own);
    place.together = false;
    place.apart = !is_addons;
    place.leads |= place.apart;
    return own.status == TP_OK;
}

void tpi_job_let_waiters_save(void) {
    bool has_team = place.together || place.merges_later;
    if (has_team && place.ranks > 1 && (*tpi_active->profile_file || tpi_is_kept()))
        tpi_sleep_microseconds(GRACE_MICROSECONDS);
}

void tpi_job_stop(void) {
    if (attached)
        attached->stop();
}

void tpi_job_follow(bool forget) {
    if (attached)
        attached->follow(tpi_is_paused, forget);
}

void tpi_job_print_status(bool in_run) {
    char line[128];
    bool waits = TPI_LOAD(place.meeting) != NULL;
    if (in_run && !waits)
        return;
    tpi_format(line, sizeof line, "tinyprof: rank %d %s\n", place.rank,
               in_run ? "is waiting for other ranks to flush or finalize" : "has ended its run");
    tpi_error_write(line, strlen(line));
}

void tpi_job_stand_alone(bool asks_launcher) {
    place = (tpi_job_place){.leads = true, .ranks = 1};
    if (asks_launcher)
        tpi_ask_launcher(&place.rank, &place.ranks);
    place.apart = place.ranks > 1 || (asks_launcher && tpi_who->launcher_rank);
    tpi_errors_set_rank(place.ranks > 1 ? place.rank : -1);
    make_run_id();
}

void tpi_job_leave(void) {
    tpi_errors_set_rank(-1);
    tpi_kept_drop(false);
    if (place.job)
        attached = NULL;
    place = (tpi_job_place){.leads = true, .ranks = 1};
}

double tpi_rank_phase(void) {
    return (double)((uint32_t)place.rank * 0x9e3779b9U) / 4294967296.0;
}
