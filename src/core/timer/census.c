#include "core/timer/census.h"

#include "base/cpus.h"
#include "base/process.h"
#include "base/watcher.h"
#include "core/timer/name.h"

#include <unistd.h>

/* In nanoseconds of CPU time. Asking about a thread that has had less would cost over 1 % of it. */
enum { LEAST_CPU = 3000000 };
/* A helper wakes, looks and sleeps again. A busy thread runs for longer at a time, or else for a
 * part of the run that matters. */
enum { LEAST_CPU_PER_SLEEP = 200000 };
#define LEAST_SHARE_OF_RUN 0.03
enum { LATEST_ENDED = 64 };

typedef struct census_set {
    tpi_cpus cpus;
    tpi_cpu_set figures;
    struct census_set *next;
} census_set;

typedef struct census_tally {
    tpi_pool *pool;
    census_set *sets;
    size_t count;
    double run_seconds; /* or 0 */
} census_tally;

/* Under tpi_tree_lock. */
static struct {
    tpi_pool pool;
    tpi_index ids; /* of the threads that were there before the run */
    tpi_scheduling *before;
    census_tally ended;
    long latest_ended[LATEST_ENDED]; /* the kernel lists them for a moment longer */
    unsigned ended_count;
} census = {.ended.pool = &census.pool};

static void note_start(long id, void *unused) {
    (void)unused;
    if (tpi_cpu_nanoseconds_of(id) < LEAST_CPU / 10)
        return;
    size_t count = census.ids.count;
    TPI_APPEND(&census.pool, census.before, count, tpi_scheduling_of(id));
    if (count > census.ids.count)
        tpi_index_add(&census.ids, (size_t)id, "", count - 1);
}

void tpi_census_start_run(void) {
    tpi_hush hush;
    tpi_tree_enter(&hush);
    tpi_index_release(&census.ids);
    tpi_pool_release(&census.pool);
    memset(&census, 0, sizeof census);
    census.ended.pool = &census.pool;
    tpi_process_each_thread(note_start, NULL);
    tpi_tree_leave(&hush);
}

static void add_set(census_tally *tally, const tpi_cpus *cpus, const tpi_cpu_set *figures) {
    census_set **at = &tally->sets;
    while (*at && memcmp(&(*at)->cpus, cpus, sizeof *cpus) != 0)
        at = &(*at)->next;
    if (*at) {
        tpi_cpu_set_add(&(*at)->figures, figures);
        return;
    }
    census_set *set = tally->count < TPI_MOST_CPU_SETS ? TPI_NEW(tally->pool, census_set, 1) : NULL;
    if (!set)
        return;
    set->cpus = *cpus;
    set->figures = *figures;
    tally->count++;
    *at = set;
}

static void add_thread(census_tally *tally, long id, tpi_scheduling now) {
    tpi_cpus cpus;
    if (!tpi_cpus_of_thread(id, &cpus))
        return;
    size_t row = tpi_index_find(&census.ids, (size_t)id, "");
    tpi_scheduling before = row == TPI_NONE ? (tpi_scheduling){0} : census.before[row];
    int64_t cpu = now.cpu_nanoseconds - before.cpu_nanoseconds;
    double seconds = 1e-9 * (double)cpu;
    tpi_cpu_set figures = {.threads = 1, .rank = -1};
    if (cpu >= LEAST_CPU &&
        (cpu / LEAST_CPU_PER_SLEEP >= now.sleeps - before.sleeps ||
         (tally->run_seconds > 0 && seconds >= LEAST_SHARE_OF_RUN * tally->run_seconds))) {
        figures.busy_threads = 1;
        figures.ranks = id == getpid();
        figures.involuntary_switches = (uint64_t)TPI_MAX(now.preemptions - before.preemptions, 0);
        figures.cpu_seconds = figures.most_cpu_seconds = seconds;
        figures.queued_seconds =
            1e-9 * (double)TPI_MAX(now.queued_nanoseconds - before.queued_nanoseconds, 0);
    }
    add_set(tally, &cpus, &figures);
}

void tpi_census_end_thread(void) {
    if (tpi_thread_cpu_nanoseconds() < LEAST_CPU)
        return;
    long id = tpi_thread_id();
    tpi_scheduling now = tpi_scheduling_of(id);
    tpi_hush hush;
    tpi_tree_enter(&hush);
    census.latest_ended[census.ended_count++ % LATEST_ENDED] = id;
    add_thread(&census.ended, id, now);
    tpi_tree_leave(&hush);
}

static void add_living(long id, void *tally) {
    if (id == tpi_watcher_id())
        return;
    for (size_t i = 0; i < LATEST_ENDED; i++)
        if (census.latest_ended[i] == id)
            return;
    bool may_be_busy = tpi_cpu_nanoseconds_of(id) >= LEAST_CPU;
    add_thread(tally, id, may_be_busy ? tpi_scheduling_of(id) : (tpi_scheduling){0});
}

static void make_rows(tpi_profile *profile, const census_tally *tally) {
    tpi_cpu_set *rows = TPI_NEW(&profile->pool, tpi_cpu_set, tally->count), *row = rows;
    tpi_text text = {0};
    for (const census_set *set = tally->sets; rows && set; set = set->next, row++) {
        tpi_text_cut(&text, 0);
        tpi_cpus_put(&text, &set->cpus);
        *row = set->figures;
        row->host = profile->hosts->name;
        row->cpus = tpi_pool_string(&profile->pool, tpi_text_string(&text));
        row->cpu_count = tpi_cpus_count(&set->cpus);
        row->rank = row->busy_threads ? profile->meta.rank : -1;
    }
    profile->pool.failed |= text.failed;
    tpi_text_release(&text);
    if (!profile->pool.failed)
        profile->cpu_sets = (tpi_cpu_sets){rows, tally->count};
}

bool tpi_census_take(tpi_profile *profile, tpi_pool *scratch, bool urgent) {
    census_tally tally = {scratch, .run_seconds = profile->meta.seconds.max};
    tpi_hush hush;
    tpi_hush_begin(&hush);
    if (tpi_lock_take_unless_stuck(&tpi_tree_lock, urgent)) {
        for (const census_set *set = census.ended.sets; set; set = set->next)
            add_set(&tally, &set->cpus, &set->figures);
        tpi_process_each_thread(add_living, &tally);
        tpi_lock_drop(&tpi_tree_lock);
    }
    tpi_hush_end(&hush);
    make_rows(profile, &tally);
    return !profile->pool.failed && !scratch->failed;
}
