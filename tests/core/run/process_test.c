/* What a run knows of its process: its rank, its files' names, its labels and its memory. */
#include "core/run/addon.h"
#include "core/run/file_name.h"
#include "support/run.h"

#include <stdlib.h>

static void join_as_rank_3(tpi_seat *seat) {
    *seat = (tpi_seat){.rank = 3, .ranks = 4};
}

static void start_monitor(bool monitor, bool has_watchdog) {
    (void)monitor, (void)has_watchdog;
}

static void stop_monitor(void) {}

TEST(file_names_expand_and_ranks_get_their_own) {
    static const tpi_job job = {
        .join = join_as_rank_3, .start = start_monitor, .stop = stop_monitor};
    char path[PATH_MAX];
    setenv("SLURM_JOB_ID", "7/8", 1);
    tpi_job_attach(&job);
    start_run("tiny_profiler.enabled = false");
    tpi_file_name(path, "/a.b/p-%j-100%%r-%x%", false);
    ck_assert_str_eq(path, "/a.b/p-7_8-100%r-%x%.3");
    tpi_file_name(path, "/a.b/p.json", true);
    ck_assert_str_eq(path, "/a.b/p.3.json");
    tpi_file_name(path, "/a.b/p", true);
    ck_assert_str_eq(path, "/a.b/p.3");
}

TEST_REPEATED(a_launcher_gives_the_rank_for_file_names_and_with_a_size_the_job, 6) {
    static const struct launch {
        const char *rank, *ranks, *size;
        bool is_job;
    } launches[] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "8", true},
                    {"PMI_RANK", "PMI_SIZE", "8", true},
                    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "8", true},
                    {"PMI_RANK", "PMI_SIZE", "5", false},
                    {"PMIX_RANK", "PMI_SIZE", "8", false},
                    {"PALS_RANKID", "PMI_SIZE", "8", false}};
    const struct launch c = launches[_i];
    int rank = 0, ranks = 1;
    clearenv();
    setenv(c.rank, "5", 1);
    setenv(c.ranks, c.size, 1);
    start_run("");
    ck_assert_int_eq(tpi_file_rank(), 5);
    tp_private_core(TPI_CORE_VERSION)->launcher(&rank, &ranks);
    ck_assert_int_eq(rank, c.is_job ? 5 : 0);
    ck_assert_int_eq(ranks, c.is_job ? 8 : 1);
}

TEST_REPEATED(resident_sizes_are_measured_only_with_memory_profiling, 2) {
    start_run(_i ? "" : "tiny_profiler.memprof_enabled = false");
    const tpi_meta *meta = &snapshot()->meta;
    ck_assert_int_eq(meta->resident_bytes.measured, _i);
    ck_assert_int_eq(meta->peak_resident_bytes.measured, _i);
    ck_assert_int_eq(meta->outside_arenas_bytes.measured, _i);
}

TEST(a_snapshot_has_the_last_value_of_each_label) {
    start_run("");
    tp_set_label("commit", "abc");
    tp_set_label("commit", "def");
    const tpi_profile *profile = snapshot();
    ck_assert_uint_eq(profile->label_count, 1);
    ck_assert_str_eq(profile->labels[0].value, "def");
}
