/* The findings oversubscribed, system_time and io, on made-up runs of 10 s. */
#include "core/analysis/conclude.h"
#include "core/analysis/jobs.h"
#include "core/text/report.h"
#include "support/test.h"

#define MIB 1048576.0
#define GIB (1024 * MIB)

static tpi_profile run;
static tpi_timer rows[16];
static tpi_cpu_set sets[4];

static void start(uint64_t ranks) {
    static tpi_operation operations[] = {{"MPI_Allreduce", .calls = 1},
                                         {"MPI_File_write", .calls = 1}};
    static tpi_communicator world = {
        "0", "", "", "", .operations = operations, .operation_count = 2};
    tpi_profile_init(&run);
    run.meta.ranks = run.meta.job_ranks = run.meta.threads = ranks;
    run.meta.seconds = tpi_spread_of(10, 0);
    run.meta.peak_resident_bytes = tpi_spread_of(4 * GIB, 0);
    run.timers = rows;
    run.cpu_sets.rows = sets;
    run.communicators = &world;
    run.communicator_count = ranks > 1;
}

/* All calls are measured, unless it says how many. */
typedef struct story {
    double seconds, cpu, system, faults, growth, bytes;
    uint64_t measured_calls;
    double measured;
} story;

static size_t add(size_t parent, const char *name, uint64_t calls, story s) {
    uint64_t ranks = run.meta.ranks;
    const double values[] = {
        [TPI_INCLUSIVE] = s.seconds, [TPI_EXCLUSIVE] = s.seconds,
        [TPI_CPU] = s.cpu,           [TPI_SYSTEM] = s.system,
        [TPI_FAULTS] = s.faults,     [TPI_GROWTH] = s.growth,
        [TPI_IO_BYTES] = s.bytes,    [TPI_MEASURED] = s.measured_calls ? s.measured : s.seconds};
    tpi_timer *timer = &rows[run.timer_count];
    *timer = (tpi_timer){
        name,  parent, calls * ranks,
        ranks, ranks,  .measured_calls = (s.measured_calls ? s.measured_calls : calls) * ranks};
    for (size_t m = 0; m < TPI_COUNT(values); m++)
        timer->metrics[m] = tpi_spread_of(values[m], 0);
    return run.timer_count++;
}

static tpi_cpu_set *add_set(const char *cpus, uint64_t count, uint64_t busy, double cpu,
                            double queued) {
    sets[run.cpu_sets.count] =
        (tpi_cpu_set){"n1", cpus, count, busy, busy, 1, -1, 1000, cpu, cpu / (double)busy, queued};
    return &sets[run.cpu_sets.count++];
}

static const tpi_finding *found(const char *kind) {
    ck_assert(tpi_conclude(&run));
    return finding_of(&run, kind);
}

static void assert_finding(const char *kind, size_t timer, double seconds, const char *words) {
    const tpi_finding *finding = found(kind);
    if (!finding) {
        ck_abort_msg("no finding of %s", kind);
        return;
    }
    ck_assert_uint_eq(finding->timer, timer);
    ck_assert_double_eq_tol(finding->seconds, seconds, 0.01);
    assert_contains(finding->text, words);
}

static void assert_healthy(void) {
    ck_assert(!found(TPI_OVERSUBSCRIBED));
    ck_assert(!found(TPI_SYSTEM_TIME));
    ck_assert(!found(TPI_IO));
}

TEST_REPEATED(eight_threads_on_one_core_lose_seven_eighths, 2) {
    start(1);
    size_t step = add(TPI_NONE, "step", 100, (story){10, .cpu = 2.125});
    add(step, "serial", 100, (story){1, .cpu = 1});
    size_t push = add(step, "push", 100, (story){9, .cpu = 1.125});
    tpi_cpu_set *set = add_set("3", 1, 8, 10, _i ? 0 : 63);
    set->most_cpu_seconds = 2.125;
    set->involuntary_switches = 2250;
    assert_finding(TPI_OVERSUBSCRIBED, push, 7.875,
                   "s lost, most in step/push, because 8 busy threads share one core (CPU 3). "
                   "Start fewer threads");
}

TEST(a_busy_neighbour_is_no_oversubscription) {
    start(1);
    add_set("0-3", 4, 4, 8, 32);
    add_set("4", 1, 5, 2, 8); /* one after the other */
    assert_healthy();
}

TEST(threads_that_mostly_sleep_are_no_oversubscription) {
    start(1);
    add_set("0", 1, 8, 0.8, 14);
    assert_healthy();
}

TEST(threads_bound_inside_a_wider_set_count_against_it) {
    start(1);
    add_set("0", 1, 1, 5, 5);
    add_set("1", 1, 1, 5, 5)->ranks = 0;
    add_set("0-1", 2, 2, 10, 10)->ranks = 0;
    assert_finding(TPI_OVERSUBSCRIBED, TPI_NONE, 5,
                   "5.00 s lost because 4 busy threads share 2 CPUs (0-1).");
}

TEST(the_same_cpus_of_two_hosts_are_not_shared) {
    start(2);
    add_set("0", 1, 1, 5, 5);
    add_set("0", 1, 1, 5, 5)->host = "n2";
    assert_healthy();
}

TEST(ranks_that_outnumber_their_hosts_cpus_are_told_how_to_bind) {
    start(12);
    add_set("0-3", 4, 6, 40, 20)->ranks = 6;
    tpi_cpu_set *other = add_set("0-3", 4, 6, 40, 20);
    other->ranks = 6;
    other->host = "n2";
    assert_finding(TPI_OVERSUBSCRIBED, TPI_NONE, 10.0 / 3,
                   "6 busy ranks share 4 CPUs (0-3), as others do elsewhere. Start fewer ranks");
}

TEST(ranks_that_share_cpus_name_no_rank_and_no_timer_that_slept) {
    start(4);
    tpi_cpu_set *set = add_set("0-1", 2, 4, 12, 12);
    set->ranks = 4;
    set->rank = 0;
    add(TPI_NONE, "sleep", 10, (story){6, .cpu = 0.01});
    size_t push = add(TPI_NONE, "push", 10, (story){4, .cpu = 2});
    assert_finding(TPI_OVERSUBSCRIBED, push, 3, "4 busy ranks share 2 CPUs");
    ck_assert_int_eq(found(TPI_OVERSUBSCRIBED)->rank, -1);
}

TEST(ranks_that_spin_for_one_that_sleeps_do_no_work_that_could_be_slowed) {
    start(3);
    run.meta.work_seconds = (tpi_spread){0, 10.0 / 3, 10, 0, true, 0};
    add_set("0", 1, 2, 10, 10)->ranks = 2;
    assert_healthy();
}

TEST(a_rank_with_too_few_cpus_for_its_threads_is_named) {
    start(2);
    add_set("5", 1, 4, 10, 30)->rank = 1;
    assert_finding(TPI_OVERSUBSCRIBED, TPI_NONE, 7.5,
                   "4 busy threads of rank 1 share one core (CPU 5). Give each");
    ck_assert_int_eq(found(TPI_OVERSUBSCRIBED)->rank, 1);
}

TEST(what_a_pause_could_explain_is_not_lost) {
    start(1);
    run.meta.left_out_seconds = tpi_spread_of(10, 0);
    add_set("0", 1, 8, 20, 70)->most_cpu_seconds = 11.25;
    assert_healthy();
}

TEST(memory_that_is_touched_again_and_again_is_system_time) {
    start(1);
    size_t step = add(TPI_NONE, "step", 100, (story){10, 10, 4, .faults = 4e6});
    size_t regrid = add(step, "regrid", 100, (story){5, 5, 4, .faults = 4e6});
    assert_finding(TPI_SYSTEM_TIME, regrid, 4,
                   "4.00 s spent in the kernel on page faults, most in step/regrid (");
    ck_assert(!found(TPI_IO));
}

TEST(so_it_is_if_another_timer_frees_it) {
    start(1);
    size_t fill = add(TPI_NONE, "fill", 100, (story){9, 9, 8, 40 * GIB / 4096, .growth = 40 * GIB});
    assert_finding(TPI_SYSTEM_TIME, fill, 7.2, "page faults");
}

TEST_REPEATED(the_first_touch_of_memory_is_not, 3) {
    start(1);
    const story stories[] = {{6, 6, 5, 4 * GIB / 4096, .growth = 4 * GIB},
                             {6, 6, 5, 4 * GIB / 4096, .growth = 0},
                             {6, 6, 5, 2048, .growth = 4 * GIB}};
    add(TPI_NONE, "init", 1, stories[_i]);
    assert_healthy();
}

TEST_REPEATED(other_system_calls_count_only_where_nothing_can_spin, 2) {
    start(1 + (uint64_t)_i);
    size_t poll = add(TPI_NONE, "poll", 100, (story){10, 10, .system = 6});
    if (_i)
        assert_healthy();
    else
        assert_finding(TPI_SYSTEM_TIME, poll, 6, "in system calls, most in poll.");
}

TEST(mpi_that_spins_in_the_kernel_is_taken_off_its_callers) {
    start(4);
    size_t step = add(TPI_NONE, "step", 100, (story){10, 10, 6, 1e6, .bytes = GIB});
    add(step, "MPI_Allreduce", 9000, (story){7, .measured_calls = 2, .measured = 0.001});
    assert_healthy();
}

TEST(writing_is_io_with_its_waiting_and_is_not_system_time) {
    start(1);
    size_t step = add(TPI_NONE, "step", 100, (story){10, 7, 3, .bytes = 2 * GIB});
    size_t plot = add(step, "plot", 100, (story){6.5, 3.5, 3, .bytes = 2 * GIB});
    assert_finding(TPI_IO, plot, 6,
                   "6.00 s spent reading and writing, most in step/plot (2.00 GiB). Write");
    ck_assert(!found(TPI_SYSTEM_TIME));
}

TEST(waiting_for_a_cpu_is_not_waiting_for_a_file) {
    start(1);
    add(TPI_NONE, "plot", 10, (story){2, 0.5, 0.5, .bytes = GIB});
    add_set("0", 1, 1, 2.5, 7.5);
    assert_healthy();
}

TEST(a_plot_file_now_and_then_does_not_make_its_callers_sleep_io) {
    start(1);
    size_t step = add(TPI_NONE, "step", 100, (story){10, 1, 1, .bytes = GIB});
    add(step, "plot", 10, (story){1.5, 1, 1, .bytes = GIB});
    assert_healthy();
}

TEST_REPEATED(writing_outside_every_timer_does_not_make_the_timers_sleep_io, 2) {
    start(1);
    run.main_thread = rows[add(TPI_NONE, "", 1, (story){10, 1, 1, .bytes = GIB})];
    run.timer_count = 0;
    run.meta.untimed_seconds = tpi_spread_of(_i ? 1 : 5, 0);
    add(TPI_NONE, "sleep", 10, (story){.seconds = _i ? 9 : 5});
    if (_i)
        assert_healthy();
    else
        assert_finding(TPI_IO, TPI_NONE, 5, "spent reading and writing (1.00 GiB).");
}

TEST(a_sleeper_that_prints_a_line_is_not_io) {
    start(1);
    add(TPI_NONE, "step", 100, (story){10, 0.004, 0.004, .bytes = 8000});
    assert_healthy();
}

TEST(one_rank_that_writes_for_all_is_named) {
    start(4);
    size_t plot = add(TPI_NONE, "plot", 5, (story){4, 1, 1, .bytes = GIB});
    rows[plot].threads = rows[plot].ranks = 1;
    assert_finding(TPI_IO, plot, 4, "most in plot on rank 0 (1.00 GiB)");
}

TEST(mpis_file_calls_are_io_but_for_the_wait_for_the_last_rank) {
    start(4);
    size_t write = add(TPI_NONE, "MPI_File_write", 5, (story){.seconds = 6});
    rows[write].inclusive.min = 4;
    assert_finding(TPI_IO, write, 4, "most in MPI_File_write.");
}

TEST(a_fair_sample_of_calls_stands_for_the_rest) {
    start(1);
    size_t regrid = add(TPI_NONE, "regrid", 5000,
                        (story){10, 0.4, 0.2, 1e5, .measured_calls = 200, .measured = 0.4});
    assert_finding(TPI_SYSTEM_TIME, regrid, 5, "(about ");
}

/* Of the true 2 s. The measured calls were longer than the others, but only by their waits. */
TEST(on_a_busy_machine_a_sample_still_stands_for_most_of_the_rest) {
    start(1);
    add_set("0-1", 2, 1, 2.5, 7.5);
    size_t regrid = add(TPI_NONE, "regrid", 5000,
                        (story){10, 0.1, 0.08, 4e4, .measured_calls = 200, .measured = 0.5});
    assert_finding(TPI_SYSTEM_TIME, regrid, 1.38, "page faults");
}

/* The first call has all of the 1 s. It was slowed as the others were, or not at all. */
TEST_REPEATED(on_a_busy_machine_a_long_first_call_still_counts_once, 2) {
    const story stories[] = {{10, 1.04, 1, 4e5, .measured_calls = 256, .measured = 4.17},
                             {10, 1.064, 1, 4e5, .measured_calls = 256, .measured = 1.255}};
    start(1);
    add_set("0-1", 2, 1, 2.5, 7.5);
    add(TPI_NONE, "step", 9001, stories[_i]);
    const tpi_finding *finding = found(TPI_SYSTEM_TIME);
    ck_assert(finding && finding->seconds < 1.1);
}

TEST_REPEATED(a_long_first_call_or_a_few_calls_do_not, 2) {
    start(1);
    const story stories[] = {
        {10, 1.255, 1, .bytes = GIB, .measured_calls = 256, .measured = 1.255},
        {10, 0.002, 0.002, .bytes = MIB, .measured_calls = 2, .measured = 0.002}};
    add(TPI_NONE, "step", 9001, stories[_i]);
    assert_healthy();
}

TEST(the_text_has_metrics_only_of_the_timers_that_explain_them) {
    start(1);
    size_t step = add(TPI_NONE, "step", 100, (story){10, 10, 1, .bytes = GIB});
    add(step, "solve", 100, (story){8, .cpu = 8});
    add(step, "plot", 40, (story){2, 1, 1, .bytes = GIB, .measured_calls = 12, .measured = 1});
    for (int threshold = 0; threshold < 2; threshold++) {
        tpi_text text = {0};
        tpi_report_text(&run, &(tpi_report_options){.tree = true, .threshold = threshold}, &text);
        const char *table = strstr(tpi_text_string(&text), "\nMetrics");
        assert_contains(table, "plot (12 of 40 calls)");
        ck_assert_int_eq(strstr(table, "solve") != NULL, !threshold);
        ck_assert_int_eq(strstr(table, "\nstep ") != NULL, !threshold);
        tpi_text_release(&text);
    }
}
