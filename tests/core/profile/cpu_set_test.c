/* Sets of CPUs: their text, and their merging over ranks. */
#include "base/cpus.h"
#include "core/profile/merge.h"
#include "core/profile/wire.h"
#include "support/test.h"

TEST(a_list_of_cpus_reads_back_and_nonsense_is_left_out) {
    static const char *const cases[][2] = {{"0-3,8,63-64,4095", "0-3,8,63-64,4095"},
                                           {"x7,5,,", "7"},
                                           {"4000-9999", "4000-4095"},
                                           {"2-", ""}};
    for (size_t i = 0; i < TPI_COUNT(cases); i++) {
        tpi_cpus cpus;
        char buffer[64];
        tpi_text text = tpi_text_in(buffer, sizeof buffer);
        tpi_cpus_parse(cases[i][0], &cpus);
        tpi_cpus_put(&text, &cpus);
        ck_assert_str_eq(buffer, cases[i][1]);
    }
}

/* Each has a core of its own on one of 64 hosts, but for the last, which shares that of rank 63. */
static void add_rank(tpi_profile *into, int rank, int ranks) {
    char host[16], cpus[16];
    bool is_last = rank == ranks - 1, shares = is_last || rank == 63;
    tpi_cpu_set set = {tpi_format(host, sizeof host, "n%d", rank % 64),
                       tpi_format(cpus, sizeof cpus, "%d", is_last ? 0 : rank / 64),
                       1,
                       3,
                       1,
                       1,
                       rank,
                       10,
                       shares ? 5 : 10,
                       shares ? 5 : 10,
                       shares ? 5 : 0};
    tpi_profile own;
    tpi_text packed = {0};
    tpi_profile_init(&own);
    own.cpu_sets = (tpi_cpu_sets){&set, 1};
    if (!tpi_profile_pack(&own, &packed) || !tpi_profile_absorb(into, packed.data, packed.length))
        ck_abort_msg("cannot merge");
    tpi_text_release(&packed);
}

TEST(a_large_job_keeps_a_bounded_number_and_among_them_the_shared_core) {
    enum { RANKS = 640 };
    tpi_profile job;
    tpi_profile_init(&job);
    job.meta.ranks = 0;
    for (int rank = 0; rank < RANKS; rank++)
        add_rank(&job, rank, RANKS);
    ck_assert_uint_eq(job.cpu_sets.count, TPI_MOST_CPU_SETS);
    size_t shared = 0;
    for (size_t i = 0; i < job.cpu_sets.count; i++) {
        const tpi_cpu_set *set = &job.cpu_sets.rows[i];
        if (set->ranks < 2)
            continue;
        shared++;
        ck_assert_str_eq(set->host, "n63");
        ck_assert(set->rank == 63 && set->threads == 6 && set->involuntary_switches == 20);
        ck_assert(set->cpu_seconds == 10 && set->most_cpu_seconds == 5 &&
                  set->queued_seconds == 10);
    }
    ck_assert_uint_eq(shared, 1);
    tpi_profile_release(&job);
}
