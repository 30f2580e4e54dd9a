/* Verdicts on made-up jobs. tests/e2e/test_mpi_hangs.py has real ones. */
#include "base/text.h"
#include "core/analysis/conclude.h"
#include "core/analysis/hang.h"
#include "core/profile/wire.h"
#include "jobs.h"
#include "support/test.h"

enum { LARGE = 16384, ODD = 17, NUMBER = 1624 };

static tpi_profile job;

static tpi_stance *stance_of(int rank) {
    return &job.hangs.stances[rank];
}

static void enter(int rank, const char *call, uint64_t number) {
    tpi_stance *stance = stance_of(rank);
    stance->memberships->collectives = number;
    stance->pending_count = 1;
    *stance->pending =
        (tpi_pending){call, TPI_PENDING_COLLECTIVE, call, "world", -1, -1, .number = number};
}

static void receive(int rank, int peer) {
    enter(rank, "MPI_Recv", NUMBER - 1);
    *stance_of(rank)->pending =
        (tpi_pending){"MPI_Recv", TPI_PENDING_RECEIVE, "MPI_Recv", "world", peer, .tag = 4};
}

static void compute(int rank) {
    static tpi_thread_stance thread = {0, "step/newton"};
    enter(rank, "", NUMBER - 1);
    stance_of(rank)->pending_count = 0;
    stance_of(rank)->threads = &thread;
    stance_of(rank)->thread_count = 1;
}

/* All have been in one reduction for 300 s. */
static void make_job(int ranks) {
    tpi_profile_init(&job);
    job.meta.job_ranks = job.meta.ranks = (uint64_t)ranks;
    job.hangs = (tpi_hangs){TPI_NEW(&job.pool, tpi_stance, (size_t)ranks), (size_t)ranks,
                            .has_all_files = true};
    for (int rank = 0; rank < ranks; rank++) {
        tpi_membership *world = TPI_NEW(&job.pool, tpi_membership, 1);
        *world = (tpi_membership){"world", "MPI_COMM_WORLD", rank, .size = (uint64_t)ranks};
        *stance_of(rank) = (tpi_stance){.rank = rank,
                                        .host = rank == ODD ? "node042" : "node001",
                                        .time = 1000,
                                        .lasts_seconds = 10,
                                        .still_seconds = 300,
                                        .hang_seconds = 300,
                                        .step = 812,
                                        .cpu = "",
                                        .ended_by = "",
                                        .meeting = "",
                                        .sees_mpi = true,
                                        .pending = TPI_NEW(&job.pool, tpi_pending, 1),
                                        .memberships = world,
                                        .membership_count = 1};
        enter(rank, "MPI_Allreduce", NUMBER);
    }
}

static void lose(int rank) {
    *stance_of(rank) = job.hangs.stances[--job.hangs.stance_count];
}

static const tpi_finding *conclude(void) {
    job.meta.analysed = false;
    ck_assert(tpi_conclude(&job));
    return finding_of(&job, TPI_HANG);
}

static void assert_verdict(int rank, const char *part) {
    const tpi_finding *found = conclude();
    ck_assert(found);
    assert_contains(found->text, part);
    ck_assert_int_eq(found->rank, rank);
    ck_assert_uint_lt(strlen(found->text), 400);
}

TEST(a_large_job_gets_two_lines_through_the_wire) {
    make_job(LARGE);
    compute(ODD);
    receive(ODD - 1, ODD);
    receive(ODD + 1, ODD);
    tpi_text bytes = {0};
    for (int rank = LARGE - 1; rank >= 0; rank--)
        tpi_stance_pack(stance_of(rank), &bytes);
    job.hangs = (tpi_hangs){0};
    tpi_stances_unpack(&job, bytes.data, bytes.length);
    bool is_sure = false;
    tpi_hang hang = tpi_judge_hang(&job, (tpi_hang_case){.is_live = true}, &is_sure);
    ck_assert_str_eq(hang.text,
                     "Rank 17 (node042) is outside MPI, in step/newton, since step 812.\n"
                     "16,383 ranks wait for it: 2 in MPI_Recv (receives from 17, tag 4), "
                     "16,381 in MPI_Allreduce 1,624 on world.");
    tpi_text_release(&bytes);
}

TEST(a_stance_that_is_cut_short_is_left_out) {
    make_job(2);
    tpi_text bytes = {0};
    tpi_stance_pack(stance_of(0), &bytes);
    size_t first = bytes.length;
    tpi_stance_pack(stance_of(1), &bytes);
    for (size_t length = 0; length <= bytes.length; length++) {
        job.hangs = (tpi_hangs){0};
        tpi_stances_unpack(&job, bytes.data, length);
        ck_assert_uint_eq(job.hangs.stance_count, (length >= first) + (length == bytes.length));
    }
    tpi_text_release(&bytes);
}

TEST(a_chain_through_every_rank_leads_to_its_end) {
    make_job(LARGE);
    for (int rank = 0; rank < LARGE; rank++)
        receive(rank, (rank + 1) % LARGE);
    assert_verdict(0, "Ranks 0-16383 wait for each other, in a cycle");
    compute(ODD);
    assert_verdict(ODD, "1 in MPI_Recv (receives from 17, tag 4), 16,382 in MPI_Recv");
}

TEST(ranks_that_all_differ_still_get_a_few_lines) {
    make_job(LARGE);
    for (int rank = 0; rank < LARGE; rank++)
        enter(rank, "MPI_Allreduce", NUMBER + (uint64_t)rank);
    assert_verdict(0, "and 16,379 elsewhere");
}

TEST(the_odd_collective_is_blamed) {
    make_job(64);
    enter(ODD, "MPI_Barrier", NUMBER);
    assert_verdict(ODD, "different collectives: rank 17 (node042) is in MPI_Barrier 1,624");
    enter(ODD, "MPI_Allreduce", NUMBER + 1);
    assert_verdict(ODD, "different counts of one collective");
}

TEST(a_rank_with_no_stance_or_an_old_one_has_died) {
    make_job(64);
    compute(ODD);
    stance_of(ODD)->still_seconds = 0;
    stance_of(ODD)->time = 700;
    assert_verdict(ODD, "Rank 17 (node042) left no state: it died, or was stopped.");
    lose(ODD);
    assert_verdict(ODD, "Rank 17 left no state");
}

TEST(a_missing_file_is_no_proof_of_death) {
    bool is_sure = false;
    make_job(64);
    lose(ODD);
    assert_verdict(ODD, "in these files: it died, or its file is only missing");
    assert_contains(tpi_judge_hang(&job, (tpi_hang_case){.is_live = true}, &is_sure).text,
                    "Rank 17 left no state: it died, or was stopped.");
}

TEST(a_stuck_rank_is_blamed_before_a_missing_file) {
    make_job(64);
    compute(ODD);
    lose(3);
    assert_verdict(ODD, "62 in MPI_Allreduce 1,624 on world. 1 other rank: 1 with no state.");
}

TEST(a_few_files_of_a_job_are_no_sign_of_death) {
    make_job(64);
    job.hangs.stance_count = 31;
    ck_assert(!conclude());
}

TEST(a_rank_that_is_not_profiled_may_be_at_work) {
    make_job(64);
    lose(ODD);
    stance_of(0)->is_partial = true;
    ck_assert(!conclude());
}

TEST(a_rank_that_moves_excuses_those_that_wait_for_it_but_no_others) {
    make_job(64);
    compute(ODD);
    stance_of(ODD)->still_seconds = 1;
    receive(3, ODD);
    receive(4, 3);
    ck_assert(!conclude());
    receive(3, 4);
    assert_verdict(3, "Ranks 3, 4 (node001) wait for each other");
}

TEST(with_no_setting_a_wait_must_be_long_for_this_run) {
    make_job(64);
    compute(ODD);
    for (int rank = 0; rank < 64; rank++) {
        stance_of(rank)->hang_seconds = 0;
        stance_of(rank)->still_seconds = 30;
    }
    assert_verdict(ODD, "No progress for 30.0 s. Rank 17");
    stance_of(5)->usual_seconds = 8;
    ck_assert(!conclude());
    stance_of(5)->usual_seconds = 0;
    job.meta.seconds = tpi_spread_of(3600, 0);
    ck_assert(!conclude());
}

TEST(a_node_that_hears_no_other_blames_none) {
    bool is_sure = true;
    make_job(64);
    job.hangs.stance_count = 16;
    tpi_hang hang = tpi_judge_hang(&job, (tpi_hang_case){true, true}, &is_sure);
    ck_assert(!is_sure);
    assert_lacks(hang.text, "no state");
    job.hangs.stances += 16;
    ck_assert(!tpi_judge_hang(&job, (tpi_hang_case){true, true}, &is_sure).text);
}
