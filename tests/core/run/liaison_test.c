#include "base/lock.h"
#include "base/text.h"
#include "core/run/identity.h"
#include "core/run/liaison.h"
#include "support/test.h"

#include <errno.h>
#include <glob.h>

static size_t count_files(const char *pattern) {
    glob_t found;
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static uint64_t open_round(void) {
    uint64_t round = 0;
    tpi_identity_read(0, NULL, false);
    tpi_liaison_prepare();
    ck_assert_int_eq(tpi_liaison_ask(&round), 0);
    return round;
}

static bool answer(uint64_t round, int rank) {
    char host[32];
    tpi_format(host, sizeof host, "node%d", rank / 128);
    return tpi_liaison_answer(round,
                              &(tpi_stance){rank, host, .cpu = "", .ended_by = "", .meeting = ""});
}

TEST(one_judge_reads_a_file_for_each_host_and_leaves_none) {
    enum { RANKS = 16384 };
    uint64_t round = open_round(), later = 0, sum = 0;
    bool are_out = true;
    ck_assert_int_eq(tpi_liaison_ask(&later), EEXIST);
    ck_assert_uint_eq(tpi_liaison_read().round, round);
    for (int rank = 0; rank < RANKS; rank++)
        are_out &= answer(round, rank);
    ck_assert(are_out);
    ck_assert_uint_eq(count_files(".tinyprof-*/*"), RANKS / 128);

    tpi_profile job;
    tpi_profile_init(&job);
    tpi_liaison_collect(round, &job);
    for (size_t i = 0; i < job.hangs.stance_count; i++)
        sum += (uint64_t)job.hangs.stances[i].rank + 1;
    ck_assert_uint_eq(sum, (uint64_t)RANKS * (RANKS + 1) / 2);
    tpi_profile_release(&job);

    tpi_liaison_tell((tpi_notice){round, true, 17});
    ck_assert(tpi_liaison_read().has_verdict);
    ck_assert_int_eq(tpi_liaison_read().blamed, 17);
    ck_assert(!answer(round, 0));
    tpi_liaison_leave();
    ck_assert_uint_eq(count_files(".tinyprof-*"), 0);
}

TEST_REPEATED(what_an_earlier_job_of_the_same_name_has_left_is_cleared_away, 2) {
    uint64_t round = open_round();
    ck_assert(answer(round, 0));
    if (_i)
        tpi_liaison_tell((tpi_notice){round, true, 0});
    tpi_sleep_microseconds(2000);
    tpi_liaison_prepare();
    ck_assert_uint_eq(tpi_liaison_read().round, 0);
    ck_assert_uint_eq(count_files(".tinyprof-*"), 0);
}
