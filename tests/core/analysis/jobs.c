#include "core/analysis/jobs.h"

#include "core/analysis/conclude.h"
#include "support/test.h"

enum { MOST_RANKS = 16 };
typedef double rank_times[TIMERS][MOST_RANKS];

static void add_timers(tpi_profile *profile, int ranks) {
    static const tpi_timer rows[TIMERS] = {
        {"step", .parent = TPI_NONE},  {"push", .parent = STEP},
        {"halo", .parent = STEP},      {"MPI_Waitall", .parent = HALO},
        {"solve", .parent = STEP},     {"MPI_Allreduce", .parent = STEP},
        {"output", .parent = TPI_NONE}};
    static tpi_operation calls[] = {{.name = "MPI_Waitall"}, {.name = "MPI_Allreduce"}};
    static tpi_communicator world = {
        "world", "", "", "", .operations = calls, .operation_count = 2};
    tpi_profile_init(profile);
    profile->meta.ranks = profile->meta.job_ranks = (uint64_t)ranks;
    profile->meta.complete = true;
    profile->timers = memcpy(TPI_NEW(&profile->pool, tpi_timer, TIMERS), rows, sizeof rows);
    profile->timer_count = TIMERS;
    profile->communicators = &world;
    profile->communicator_count = ranks > 1;
}

static tpi_spread spread_of(const double *values, int ranks, bool skip_zeros) {
    tpi_spread spread = {1e30, 0, 0, 0, true, 0};
    int count = 0;
    for (int rank = 0; rank < ranks; rank++) {
        if (skip_zeros && values[rank] == 0)
            continue;
        spread.min = TPI_MIN(spread.min, values[rank]);
        spread.avg += (values[rank] - spread.avg) / ++count;
        if (values[rank] > spread.max + 1e-12) {
            spread.max = values[rank];
            spread.max_rank = rank;
        }
    }
    return count ? spread : tpi_spread_of(0, 0);
}

/* Gives the step's length. */
static double play(const job_story *story, int step, rank_times times) {
    double longest = 0, arrivals[MOST_RANKS];
    memset(times, 0, sizeof(rank_times));
    for (int rank = 0; rank < story->ranks; rank++) {
        if (step) {
            times[PUSH][rank] = story->seconds(rank, step, PUSH);
            times[HALO][rank] = times[WAITALL][rank] = story->seconds(rank, step, WAITALL);
            times[SOLVE][rank] = story->seconds(rank, step, SOLVE);
        } else {
            times[OUTPUT][rank] = story->seconds(rank, step, OUTPUT);
        }
        arrivals[rank] =
            times[PUSH][rank] + times[HALO][rank] + times[SOLVE][rank] + times[OUTPUT][rank];
        longest = TPI_MAX(longest, arrivals[rank]);
    }
    for (int rank = 0; step && rank < story->ranks; rank++) {
        times[ALLREDUCE][rank] = longest - arrivals[rank];
        times[STEP][rank] = longest;
    }
    return longest;
}

static tpi_spread work_in(rank_times times, int ranks) {
    double work[MOST_RANKS];
    for (int rank = 0; rank < ranks; rank++)
        work[rank] = times[PUSH][rank] + times[SOLVE][rank] + times[OUTPUT][rank];
    return spread_of(work, ranks, false);
}

static tpi_single_time single_time(const double *values, int ranks, int slow) {
    tpi_spread spread = spread_of(values, ranks, false);
    return (tpi_single_time){(float)spread.avg, (float)spread.max, (float)values[slow]};
}

static void keep_step(tpi_series *series, const job_story *story, tpi_single_step step,
                      rank_times times, const double *queued) {
    static const char *const hosts[] = {"node0", "node1", "node2", "node3"};
    int ranks = story->ranks, slow = step.work_seconds.max_rank;
    size_t at = series->single_count++;
    step.host = hosts[slow / 4];
    step.queued_seconds = spread_of(queued, ranks, false);
    step.queued_on_slow_rank = queued[slow];
    series->singles[at] = step;
    for (int t = 0; t < TIMERS; t++)
        series->single_timers[t].times[at] = single_time(times[t], ranks, slow);
    double in_mpi[MOST_RANKS];
    for (int rank = 0; rank < ranks; rank++)
        in_mpi[rank] = times[WAITALL][rank] + times[ALLREDUCE][rank];
    series->single_timers[STEP].mpi_times[at] = single_time(in_mpi, ranks, slow);
}

static void make_room(tpi_profile *profile, size_t steps) {
    tpi_series *series = &profile->series;
    series->stretches = TPI_NEW(&profile->pool, tpi_stretch, steps);
    series->singles = TPI_NEW(&profile->pool, tpi_single_step, steps + 1);
    series->single_timers = TPI_NEW(&profile->pool, tpi_single_timer, TIMERS);
    series->single_timer_count = TIMERS;
    tpi_single_timer *timers = series->single_timers;
    for (size_t t = 0; t < TIMERS; t++)
        timers[t] =
            (tpi_single_timer){t, .times = TPI_NEW(&profile->pool, tpi_single_time, steps + 1)};
    timers[STEP].mpi_times = TPI_NEW(&profile->pool, tpi_single_time, steps + 1);
    timers[HALO].mpi_times = timers[WAITALL].mpi_times = timers[WAITALL].times;
    timers[ALLREDUCE].mpi_times = timers[ALLREDUCE].times;
}

void run_job(tpi_profile *profile, job_story story) {
    static tpi_host hosts[] = {
        {.name = "node0"}, {.name = "node1"}, {.name = "node2"}, {.name = "node3"}};
    rank_times times, totals = {{0}};
    double run = 0;
    add_timers(profile, story.ranks);
    make_room(profile, (size_t)story.steps);
    profile->hosts = hosts;
    profile->host_count = (size_t)(story.ranks + 3) / 4;
    for (int step = 0; step <= story.steps; step++) {
        double queued[MOST_RANKS] = {0}, length = play(&story, step, times);
        run += length;
        for (int rank = 0; rank < story.ranks; rank++) {
            queued[rank] = step && story.queued ? story.queued(rank, step) : 0;
            for (int t = 0; t < TIMERS; t++)
                totals[t][rank] += times[t][rank];
        }
        if (step)
            profile->series.stretches[profile->series.count++] =
                (tpi_stretch){step, step, "", tpi_spread_of(length, 0),
                              .queued_seconds = spread_of(queued, story.ranks, false)};
        if (step < 2 || !story.kept_one_in || step % story.kept_one_in == 0)
            keep_step(&profile->series, &story,
                      (tpi_single_step){step, tpi_spread_of(length, 0),
                                        .work_seconds = work_in(times, story.ranks)},
                      times, queued);
    }
    for (int t = 0; t < TIMERS; t++) {
        tpi_timer *timer = &profile->timers[t];
        for (int rank = 0; rank < story.ranks; rank++)
            timer->threads = timer->ranks += totals[t][rank] > 0;
        timer->inclusive = spread_of(totals[t], story.ranks, true);
        timer->exclusive = t == STEP || t == HALO ? tpi_spread_of(0, 0) : timer->inclusive;
    }
    profile->meta.seconds = tpi_spread_of(run, 0);
    profile->meta.work_seconds = work_in(totals, story.ranks);
    ck_assert(tpi_conclude(profile));
}

void run_steps(tpi_profile *profile, int steps, int width, double (*seconds)(int step)) {
    static const size_t rows[] = {STEP, PUSH, SOLVE};
    tpi_series *series = &profile->series;
    size_t count = 1 + (size_t)((steps - 1 + width - 1) / width);
    add_timers(profile, 1);
    series->stretches = TPI_NEW(&profile->pool, tpi_stretch, series->count = count);
    series->timers = TPI_NEW(&profile->pool, tpi_track, series->timer_count = TPI_COUNT(rows));
    for (size_t t = 0; t < TPI_COUNT(rows); t++)
        series->timers[t] = (tpi_track){"", rows[t], TPI_NEW(&profile->pool, tpi_spread, count)};
    double run = 0;
    for (int step = 1; step <= steps; step++) {
        size_t at = (size_t)((step - 2 + width) / width);
        tpi_stretch *stretch = &series->stretches[at];
        double parts[] = {seconds(step) + 0.001, 0.001, seconds(step)};
        for (size_t t = 0; t < TPI_COUNT(rows); t++)
            series->timers[t].values[at] =
                tpi_spread_of(series->timers[t].values[at].max + parts[t], 0);
        stretch->first_step = stretch->first_step ? stretch->first_step : (uint64_t)step;
        stretch->last_step = (uint64_t)step;
        stretch->cut = "";
        stretch->seconds = series->timers[0].values[at];
        if (parts[0] > stretch->slowest.seconds)
            stretch->slowest = (tpi_slow_step){.step = step, .seconds = parts[0], .timer = SOLVE};
        run += parts[0];
    }
    profile->meta.steps = (uint64_t)steps;
    profile->meta.seconds = tpi_spread_of(run, 0);
}

const tpi_finding *finding_of(const tpi_profile *profile, const char *kind) {
    for (size_t i = 0; i < profile->finding_count; i++)
        if (strcmp(profile->findings[i].kind, kind) == 0)
            return &profile->findings[i];
    return NULL;
}
