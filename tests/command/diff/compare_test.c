#include "command/diff/diff.h"
#include "command/html/html.h"
#include "support/test.h"

static tpi_timer timers[TPI_SIDES][TPI_MAX_DEPTH];
static tpi_profile runs[TPI_SIDES];
static const tpi_compare_options options = {
    .runs = {&runs[TPI_BEFORE], &runs[TPI_AFTER]}, .names = {"a", "b"}, .gate = true};

/* Each run is one chain of timers, with memory at its end. */
static void make_runs(size_t depth, double before, double after) {
    static const char *values[] = {"1", "2"};
    static tpi_param params[TPI_SIDES];
    static tpi_site sites[TPI_SIDES];
    static tpi_arena_figures arenas[TPI_SIDES];
    for (int side = 0; side < TPI_SIDES; side++) {
        tpi_spread figure = tpi_spread_of(side == TPI_BEFORE ? before : after, 0);
        for (size_t i = 0; i < depth; i++)
            timers[side][i] =
                (tpi_timer){"level", i ? i - 1 : TPI_NONE, 1, 1, 1, .metrics = {figure, figure}};
        params[side] = (tpi_param){.key = "n", .values = &values[side], .value_count = 1};
        sites[side] = (tpi_site){.timer = depth - 1, .usage.peak_bytes = figure};
        arenas[side] = (tpi_arena_figures){.name = "field", .sites = &sites[side], .site_count = 1};
        tpi_profile *run = &runs[side];
        tpi_profile_init(run);
        run->meta.seconds = figure;
        run->meta.steps = 1 + side;
        run->timers = timers[side];
        run->timer_count = depth;
        run->params = &params[side];
        run->arenas = &arenas[side];
        run->param_count = run->arena_count = 1;
    }
}

static bool write_diff(tpi_text *out, bool html) {
    tpi_comparison comparison;
    bool compared = tpi_compare_runs(&options, &comparison) == TP_OK;
    if (compared)
        tpi_report_diff_text(&comparison, 0, false, out);
    if (compared && html)
        tpi_report_diff_html(&comparison, out);
    else if (compared)
        tpi_report_diff_json(&comparison, false, out);
    tpi_pool_release(&comparison.pool);
    return compared && !out->failed;
}

static const double extremes[][2] = {{0, 0}, {0, 1}, {1, 0}, {1e-310, 1e30}, {1e30, 1e-310}};

TEST_REPEATED(extreme_figures_at_the_greatest_depth_stay_numbers, TPI_COUNT(extremes)) {
    tpi_text out = {0};
    make_runs(TPI_MAX_DEPTH, extremes[_i][0], extremes[_i][1]);
    ck_assert(write_diff(&out, false));
    assert_contains(tpi_text_string(&out), "n: 1 -> 2");
    assert_lacks(tpi_text_string(&out), "inf");
    assert_lacks(tpi_text_string(&out), "nan");
    tpi_text_release(&out);
}

TEST(a_failed_allocation_never_gives_a_partial_diff) {
    tpi_text whole = {0};
    make_runs(3, 1, 5);
    ck_assert(write_diff(&whole, true));
    for (long nth = 1, left = 0; !left; nth++) {
        tpi_text out = {0};
        tpi_memory_fail_at(nth);
        bool made = write_diff(&out, true);
        left = tpi_memory_fail_at(0);
        ck_assert(made ? strcmp(tpi_text_string(&out), tpi_text_string(&whole)) == 0 : !left);
        tpi_text_release(&out);
    }
    tpi_text_release(&whole);
}
