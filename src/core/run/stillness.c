#include "core/run/stillness.h"

#include "base/clock.h"
#include "base/lock.h"
#include "base/process.h"
#include "core/analysis/inquiry.h"
#include "core/run/identity.h"
#include "core/run/job.h"
#include "core/run/plain.h"
#include "core/run/sleepers.h"
#include "core/settings/active.h"
#include "core/timer/motion.h"
#include "core/timer/pause.h"

#include <string.h>
#include <unistd.h>

/* A loop that spends this much CPU time for each of its polls does more than poll. */
enum { WORK_NANOSECONDS = 200000, STALLS_KEPT = 8 };
/* A rank that lives saves again within two periods, and all die within this of each other. */
#define DYING_SECONDS 2.0

typedef struct process_motion {
    tpi_timer_motion timers;
    uint64_t mpi_mark;
    const char *meeting;
    bool shows_none; /* so `sleepers_mark` stands in */
    uint64_t sleepers_mark;
} process_motion;

typedef struct kept_stall {
    tpi_hang hang;
    char text[TPI_FINDING_BYTES], where[TPI_FINDING_BYTES];
} kept_stall;

static tpi_lock lock = TPI_LOCK_INIT(TPI_LOCK_STILLNESS);
static struct {
    pid_t owner; /* 0 if nobody looks */
    double hang_seconds;
    process_motion latest;
    int64_t time, cpu;           /* nanoseconds at that look; the watcher's own are left out */
    bool has_polled;             /* since the latest progress */
    double seconds, cpu_seconds; /* since the latest progress */
    bool is_cut_short;
    kept_stall *stalls, *unresolved;
    size_t stall_count;
} still;

static process_motion read_motion(bool urgent) {
    const tpi_job *job = TPI_ACQUIRE(tpi_place->job);
    process_motion now = {.meeting = TPI_LOAD(tpi_place->meeting)};
    if (job)
        now.mpi_mark = job->motion();
    now.shows_none = !now.mpi_mark && (tpi_plain_is_on() || !tpi_timers_were_used());
    if (!tpi_plain_is_on())
        now.timers = tpi_timers_motion(urgent);
    if (now.shows_none)
        now.sleepers_mark = tpi_sleepers_mark();
    return now;
}

static bool has_moved(const process_motion *then, const process_motion *now) {
    return now->mpi_mark != then->mpi_mark || now->meeting != then->meeting ||
           now->sleepers_mark != then->sleepers_mark ||
           now->timers.apart_mark != then->timers.apart_mark;
}

/* With no progress in MPI, any calls of it were polls that found nothing. */
static bool has_worked(const process_motion *then, const process_motion *now, int64_t cpu) {
    uint64_t polls = now->timers.mpi_calls - then->timers.mpi_calls;
    still.has_polled |= polls > 0;
    return now->timers.around_mark != then->timers.around_mark &&
           (!still.has_polled || (uint64_t)cpu / (polls + 1) >= WORK_NANOSECONDS);
}

void tpi_stillness_start(double hang_seconds) {
    static kept_stall stalls[STALLS_KEPT];
    lock = (tpi_lock)TPI_LOCK_INIT(TPI_LOCK_STILLNESS); /* a forked child may find it held */
    memset(&still, 0, sizeof still);
    still.hang_seconds = hang_seconds;
    still.stalls = stalls;
    still.time = tpi_monotonic_nanoseconds();
    still.owner = hang_seconds > 0 ? getpid() : 0;
}

double tpi_stillness_look(double longest_gap, bool is_busy) {
    process_motion now = read_motion(false);
    int64_t time = tpi_monotonic_nanoseconds();
    int64_t cpu = tpi_process_cpu_nanoseconds() - tpi_thread_cpu_nanoseconds();
    int64_t used = TPI_MAX(cpu - still.cpu, 0);
    double gap = TPI_MIN(1e-9 * (double)(time - still.time), longest_gap);
    bool moved = is_busy || has_moved(&still.latest, &now) || has_worked(&still.latest, &now, used);
    still.time = time;
    still.cpu = cpu;
    still.has_polled &= !moved;
    tpi_lock_take(&lock);
    still.seconds = moved ? 0 : still.seconds + gap;
    still.cpu_seconds = moved ? 0 : still.cpu_seconds + 1e-9 * (double)used;
    still.latest = now;
    if (still.unresolved && !moved)
        still.unresolved->hang.seconds += gap;
    tpi_lock_drop(&lock);
    return still.seconds;
}

/* Past the limit, it takes the place of the shortest. */
void tpi_stall_begin(const tpi_hang *verdict) {
    tpi_lock_take(&lock);
    kept_stall *place = still.stalls;
    for (size_t i = 0; i < still.stall_count; i++)
        if (still.stalls[i].hang.seconds < place->hang.seconds)
            place = &still.stalls[i];
    if (still.stall_count < STALLS_KEPT)
        place = &still.stalls[still.stall_count++];
    place->hang = *verdict;
    tpi_format(place->text, sizeof place->text, "%s", verdict->text);
    tpi_format(place->where, sizeof place->where, "%s", verdict->where);
    still.unresolved = place;
    tpi_lock_drop(&lock);
}

double tpi_stall_resolve(void) {
    if (still.owner != getpid()) /* a forked child may find the lock held */
        return 0;
    tpi_lock_take(&lock);
    double seconds = still.unresolved ? still.unresolved->hang.seconds : 0;
    still.unresolved = NULL;
    tpi_lock_drop(&lock);
    return seconds;
}

void tpi_stillness_cut_short(void) {
    TPI_STORE(still.is_cut_short, true);
}

bool tpi_stillness_is_cut_short(void) {
    return TPI_LOAD(still.is_cut_short);
}

static bool has_reached_end(const tpi_profile *profile) {
    return profile->meta.complete && !tpi_stillness_is_cut_short();
}

/* Fills in what the looks have found, and gives whether they go by the sleepers. Those are not read
 * again, since whatever brings us here has woken one. */
static bool recall(tpi_stance *stance, bool urgent) {
    bool locked = tpi_lock_take_unless_stuck(&lock, urgent);
    process_motion then = still.latest;
    double seconds = still.seconds, share = seconds > 0 ? still.cpu_seconds / seconds : 0.1;
    if (locked)
        tpi_lock_drop(&lock);
    process_motion now = then.shows_none ? then : read_motion(urgent);
    bool is_still = !has_moved(&then, &now);
    stance->hang_seconds = still.hang_seconds;
    stance->still_seconds = is_still ? seconds : 0;
    stance->cpu = !is_still ? "" : share > 0.5 ? TPI_CPU_BUSY : share < 0.05 ? TPI_CPU_ASLEEP : "";
    return then.shows_none;
}

tpi_stance tpi_stance_now(tpi_pool *pool, bool urgent) {
    const tpi_job *job = TPI_ACQUIRE(tpi_place->job);
    const char *meeting = TPI_LOAD(tpi_place->meeting);
    uint64_t steps = tpi_counted_steps();
    tpi_stance stance = {.host = tpi_who->host,
                         .time = tpi_seconds_since_1970(),
                         .step = steps ? steps + 1 : 0,
                         .cpu = "",
                         .ended_by = "",
                         .meeting = meeting ? meeting : ""};
    int64_t age = tpi_plain_is_on() ? INT64_MAX : tpi_timers_stand(pool, &stance, urgent);
    if (job)
        job->stand(pool, &stance);
    if (!stance.pending_count)
        stance.still_seconds =
            TPI_MIN(stance.still_seconds, (double)age * tpi_clock_tick_seconds(0));
    if (still.owner == getpid() && recall(&stance, urgent))
        tpi_sleepers_stand(pool, &stance);
    return stance;
}

static void add_stalls(tpi_profile *profile, bool is_still, bool urgent) {
    tpi_pool *pool = &profile->pool;
    bool locked = tpi_lock_take_unless_stuck(&lock, urgent);
    for (const kept_stall *kept = still.stalls; kept < still.stalls + still.stall_count; kept++) {
        tpi_hang hang = kept->hang;
        hang.text = tpi_pool_string(pool, kept->text);
        hang.where = tpi_pool_string(pool, kept->where);
        hang.unresolved = is_still && kept == still.unresolved;
        if (hang.text && hang.where)
            TPI_APPEND(pool, profile->hangs.stalls, profile->hangs.stall_count, hang);
    }
    if (locked)
        tpi_lock_drop(&lock);
}

static void add_stance(tpi_profile *profile, tpi_stance stance) {
    const char *ended_by = profile->meta.ended_by;
    bool is_checkpoint = strcmp(ended_by, "checkpoint") == 0;
    stance.rank = tpi_place->rank;
    stance.is_partial = tpi_place->job && !tpi_place->has_all;
    stance.lasts_seconds = DYING_SECONDS + (is_checkpoint ? 2 * tpi_active->checkpoint_seconds : 0);
    if (!is_checkpoint && strcmp(ended_by, "flush") != 0)
        stance.ended_by = ended_by;
    if (has_reached_end(profile) && !*stance.meeting)
        stance.still_seconds = 0;
    TPI_APPEND(&profile->pool, profile->hangs.stances, profile->hangs.stance_count, stance);
}

void tpi_stillness_add(tpi_profile *profile, bool alone, bool urgent) {
    if (!profile->meta.ranks)
        return;
    bool is_watched = still.owner == getpid(), has_ended = has_reached_end(profile);
    bool has_others = tpi_place->job && tpi_place->ranks > 1;
    bool is_final =
        strcmp(profile->meta.ended_by, "finalize") == 0 && !TPI_LOAD(tpi_place->meeting);
    bool stands = alone && !is_final && (has_others || (is_watched && !has_ended));
    tpi_stance stance =
        stands ? tpi_stance_now(&profile->pool, urgent) : (tpi_stance){.meeting = ""};
    profile->hangs = (tpi_hangs){0};
    if (stands)
        add_stance(profile, stance);
    if (is_watched)
        add_stalls(profile, stance.still_seconds > 0 && (!has_ended || *stance.meeting), urgent);
}
