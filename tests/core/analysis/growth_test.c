/* The finding on memory that grows. */
#include "core/analysis/conclude.h"
#include "core/analysis/jobs.h"
#include "support/test.h"

#define MIB 0x1p20
#define BYTES(mib) tpi_spread_of((mib)*MIB, 0)

static tpi_profile profile;
static tpi_arena_figures arena;
static tpi_site sites[3];

static double steady(int step) {
    (void)step;
    return 0.099;
}

/* 1,000 steps. `in_arena` may be NULL. */
static void run(double (*in_arena)(double step), double (*resident)(double step)) {
    run_steps(&profile, 1000, 8, steady);
    tpi_series *series = &profile.series;
    series->arenas = TPI_NEW(&profile.pool, tpi_track, 1);
    *series->arenas = (tpi_track){"fields", TPI_NONE, TPI_NEW(&profile.pool, tpi_spread, 200)};
    for (size_t i = 0; i < series->count; i++) {
        double step = (double)series->stretches[i].last_step;
        series->arenas->values[i] = BYTES(in_arena ? in_arena(step) : 0);
        series->stretches[i].resident_bytes = BYTES(resident(step));
    }
    arena = (tpi_arena_figures){"fields", .sites = sites};
    profile.arenas = &arena;
    profile.arena_count = series->arena_count = in_arena != NULL;
}

static const tpi_finding *growth(void) {
    ck_assert(tpi_conclude(&profile));
    ck_assert_uint_le(profile.finding_count, 1);
    return finding_of(&profile, TPI_MEMORY_GROWTH);
}

static double fills_a_cache(double step) {
    return 2 * TPI_MIN(step, 400);
}

static double leaks(double step) {
    return 5000 + 2 * step;
}

/* In turn: fields that were made once, the leak, and larger scratch blocks. */
static void add_sites(bool is_freed) {
    sites[0] = (tpi_site){OUTPUT,
                          {2, 0, BYTES(is_freed ? 0 : 5000), .avg_bytes = BYTES(3500)},
                          .at_peak_bytes = BYTES(5000)};
    sites[1] = (tpi_site){PUSH,
                          {1000, 0, BYTES(is_freed ? 0 : 2000), .avg_bytes = BYTES(1000)},
                          .at_peak_bytes = BYTES(2000)};
    sites[2] = (tpi_site){
        SOLVE, {1000, 1000, BYTES(0), .avg_bytes = BYTES(100)}, .at_peak_bytes = BYTES(6000)};
    arena.usage.live_bytes = BYTES(is_freed ? 0 : 7000);
    arena.site_count = 3;
}

TEST_REPEATED(a_leak_has_its_rate_its_site_and_the_step_that_would_pass_the_limit, 2) {
    run(leaks, leaks);
    add_sites(_i);
    arena.limit = (uint64_t)(13601 * MIB);
    const tpi_finding *finding = growth();
    ck_assert(finding && finding->timer == PUSH);
    ck_assert_uint_eq(finding->step, 4301);
    ck_assert_str_eq(finding->text, "Arena fields grows by 2.00 MiB a step in step/push, to 6.84 "
                                    "GiB. It would pass the limit of 13.3 GiB near step 4301.");
}

TEST_REPEATED(the_tighter_of_an_arenas_limits_counts_unless_it_is_long_passed, 2) {
    run(leaks, leaks);
    arena.limit = (uint64_t)((_i ? 1 : 13601) * MIB);
    arena.over_limit = _i;
    arena.held_limit = (uint64_t)(9001 * MIB);
    ck_assert_uint_eq(growth()->step, 2001);
}

/* 7000 are used, of a pool of 8000. Another 2002 are free, for one rank or for two. */
TEST_REPEATED(a_device_arena_fills_its_pool_and_then_its_part_of_the_device, 2) {
    run(leaks, fills_a_cache);
    profile.hosts = &(tpi_host){"node0", 1, 1000ULL << 20, .limit_bytes = 1001ULL << 20};
    profile.host_count = 1;
    arena.external = arena.on_device = true;
    arena.resident_bytes = arena.peak_resident_bytes = BYTES(8000);
    profile.device_memory = (tpi_device_memory){BYTES(20480), BYTES(2002), BYTES(10478), 1U + _i};
    const tpi_finding *finding = growth();
    ck_assert_uint_eq(finding->step, _i ? 2001 : 2502);
    assert_contains(finding->text, "the limit of 20.0 GiB");
}

TEST(growth_outside_arenas_meets_the_limit_of_the_host) {
    run(NULL, leaks);
    profile.hosts = &(tpi_host){"node0", 2, 14000ULL << 20, .limit_bytes = 18002ULL << 20};
    profile.host_count = 1;
    const tpi_finding *finding = growth();
    ck_assert(finding && finding->step == 2001);
    assert_contains(finding->text, "The resident size grows by 2.00 MiB a step");
}

static void measure(size_t row, uint64_t calls, uint64_t measured_calls, double mib) {
    tpi_timer *timer = &profile.timers[row];
    timer->threads = timer->ranks = 1;
    timer->calls = calls;
    timer->measured_calls = measured_calls;
    timer->metrics[TPI_GROWTH] = BYTES(mib);
}

TEST(growth_outside_arenas_is_placed_by_the_calls_that_were_measured) {
    run(NULL, leaks);
    measure(OUTPUT, 1, 1, 5000);
    measure(SOLVE, 1000, 1000, 300);
    measure(PUSH, 1000, 100, 170);
    ck_assert(growth()->timer == PUSH);
}

TEST(growth_between_cuts_goes_by_the_second) {
    run(NULL, leaks);
    for (size_t i = 0; i < profile.series.count; i++)
        profile.series.stretches[i].cut = TPI_CUT_BY_TIME;
    assert_contains(growth()->text, "grows by 20.0 MiB a second");
}

static double creeps(double step) {
    return 5000 + 0.1 * step;
}

TEST(slight_growth_counts_only_near_a_limit) {
    run(creeps, creeps);
    ck_assert(!growth());
    run(creeps, creeps);
    arena.limit = (uint64_t)(5500 * MIB);
    ck_assert(growth());
}

static double fills_late(double step) {
    return 2 * TPI_MIN(step, 800);
}

static double jumps_once(double step) {
    return step < 500 ? 100 : 900;
}

static double saws(double step) {
    return (double)((int)step % 100);
}

static double grows_by_bytes(double step) {
    return step / 2000;
}

TEST_REPEATED(memory_that_settles_or_hardly_grows_gives_no_finding, 5) {
    double (*stories[])(double) = {fills_a_cache, fills_late, jumps_once, saws, grows_by_bytes};
    run(stories[_i], stories[_i]);
    ck_assert(!growth());
}
