/* The figures of arenas, sites and hosts. */
#include "core/analysis/figures.h"

enum { SITES = 12 };
static tpi_timer timers[SITES];
static tpi_site sites[SITES];
static tpi_arena_figures arena;

/* One large site, and ten small ones of which the first has a child. */
static void start_arena(uint64_t ranks) {
    start(ranks);
    for (size_t i = 0; i < SITES; i++) {
        timers[i] = (tpi_timer){"t", .parent = i == 2 ? 1 : TPI_NONE};
        sites[i] = (tpi_site){i, {5, 2, ONE(10), ONE(20), ONE(4), 0}, .at_peak_bytes = ONE(3)};
    }
    sites[0].usage.peak_bytes = (tpi_spread)SPREAD(100, 500, 9000, 1);
    sites[0].at_peak_bytes = (tpi_spread)SPREAD(100, 500, 8000, 1);
    arena = (tpi_arena_figures){
        "field", {60, 24, ONE(120), SPREAD(200, 600, 10000, 1), ONE(48), 0}, .limit = 40000};
    SET(arena.sites, arena.site_count, sites);
    SET(profile.timers, profile.timer_count, timers);
    profile.arenas = &arena;
    profile.arena_count = 1;
}

TEST(a_site_has_its_share_of_the_peak_and_an_arena_of_its_limit) {
    start_arena(2);
    tpi_line site = tpi_analyse_sites(analysis(0)).lines[1];
    assert_figure(site, PEAK, 9000);
    assert_figure(site, RANK, 1);
    assert_figure(site, AT_PEAK, 500);
    assert_figure(site, SHARE, 100 * 500 / 600.0);
    assert_figure(site, BLOCKS, 3);
    assert_figure(tpi_analyse_arenas(analysis(0)).lines[0], SHARE, 25);
}

TEST(a_limit_that_was_not_kept_shows_its_true_share) {
    start_arena(2);
    arena.limit = 1000;
    assert_figure(tpi_analyse_arenas(analysis(0)).lines[0], SHARE, 100);
    arena.over_limit = true;
    assert_figure(tpi_analyse_arenas(analysis(0)).lines[0], SHARE, 1000);
    arena.over_limit = false;
    arena.external = true;
    assert_figure(tpi_analyse_arenas(analysis(0)).lines[0], SHARE, 1000);
}

TEST(what_is_held_is_shown_only_where_it_is_known) {
    start_arena(1);
    arena.external = true;
    arena.resident_bytes = arena.usage.live_bytes;
    ck_assert_uint_eq(tpi_analyse_held(analysis(0)).count, 0);
    arena.usage.live_bytes = (tpi_spread){0};
    arena.resident_bytes = (tpi_spread)ONE(0);
    ck_assert_uint_eq(tpi_analyse_held(analysis(0)).count, 0);
    arena.resident_bytes = arena.usage.live_bytes = (tpi_spread)ONE(120);
    arena.reserved_bytes = 50000;
    tpi_line line = tpi_analyse_held(analysis(0)).lines[0];
    assert_figure(line, RESERVED, 50000);
    assert_absent(line, RESIDENT);
    arena.peak_resident_bytes = (tpi_spread)ONE(60000);
    line = tpi_analyse_held(analysis(0)).lines[0];
    assert_figure(line, RESIDENT, 120);
    assert_figure(line, PEAK, 10000);
    assert_figure(line, PEAK_RESIDENT, 60000);
}

TEST(the_device_has_the_worst_figures_of_any_rank) {
    start(2);
    ck_assert_uint_eq(tpi_analyse_device(analysis(0)).count, 0);
    profile.device_memory =
        (tpi_device_memory){SPREAD(80, 85, 90, 1), SPREAD(5, 6, 7, 1), SPREAD(1, 2, 3, 0), 2};
    tpi_line line = tpi_analyse_device(analysis(0)).lines[0];
    assert_figure(line, BYTES, 80);
    assert_figure(line, MIN, 5);
    assert_figure(line, LIVE, 3);
}

TEST(other_adds_up_its_sites_and_their_descendants_but_no_peak) {
    start_arena(1);
    tpi_line other = tpi_analyse_sites(analysis(1)).lines[2];
    assert_figure(other, ALLOCS, 55);
    assert_figure(other, FREES, 22);
    assert_figure(other, LIVE, 110);
    assert_figure(other, AVERAGE, 44);
    assert_figure(other, AT_PEAK, 33);
    assert_absent(other, PEAK);
    start_arena(2);
    assert_figure(tpi_analyse_sites(analysis(1)).lines[2], LIVE, 110);
}

TEST(what_was_not_measured_is_absent_and_a_measured_zero_is_not) {
    start_arena(1);
    sites[0].usage = (tpi_usage){
        .peak_bytes = ONE(9000), .live_bytes = ONE(0), .lacks = TPI_BIT(tpi_usage, frees)};
    tpi_line site = tpi_analyse_sites(analysis(0)).lines[1];
    assert_figure(site, ALLOCS, 0);
    assert_figure(site, LIVE, 0);
    assert_absent(site, FREES);
    assert_absent(site, AVERAGE);
}

TEST(the_fullest_hosts_come_first) {
    tpi_host hosts[10];
    for (size_t i = 0; i < TPI_COUNT(hosts); i++)
        hosts[i] = (tpi_host){"node", 1, 1, .peak_resident_bytes = 1 + i};
    start(10);
    SET(profile.hosts, profile.host_count, hosts);
    tpi_sheet sheet = tpi_analyse_hosts(analysis(1));
    ck_assert_uint_eq(sheet.count, 8);
    assert_figure(sheet.lines[0], PEAK, 10);
    ck_assert_uint_eq(tpi_analyse_hosts(analysis(0)).count, 10);
}

TEST(a_peak_from_before_the_run_began_has_no_time) {
    start_arena(2);
    arena.peak_time = 4e-10;
    assert_figure(tpi_analyse_holders(analysis(0)).lines[0], PEAK_TIME, TPI_ABSENT);
    arena.peak_time = 2e-6;
    assert_figure(tpi_analyse_holders(analysis(0)).lines[0], PEAK_TIME, 2e-6);
}
