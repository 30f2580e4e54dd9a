/* What the reader makes of a series that it did not write. */
#include "core/series/ranks.h"

#include "command/load/load.h"

#include <stdio.h>

#define SPREAD "{\"min\":1,\"avg\":1,\"max\":1}"
#define TIMES "\"calls\":1,\"inclusive\":" SPREAD ",\"exclusive\":" SPREAD
#define ENTRY(first, last, more)                                                                   \
    "{\"first_step\":" #first ",\"last_step\":" #last ",\"seconds\":" SPREAD more "}"
#define SERIES "\"series\":[" ENTRY(1, 1, "") "," ENTRY(2, 5, "") "]"
#define SINGLE(step) "{\"step\":" #step ",\"seconds\":" SPREAD "}"
#define TRACKS(tracks) SERIES ",\"timer_tracks\":[" tracks "]"
#define COLUMN "\"seconds\":{\"avg\":[1,2]}"

static tpi_profile profile;

static tp_status load(const char *members) {
    char text[4096];
    tpi_format(text, sizeof text,
               "{\"format\":\"tinyprof-profile\",\"version\":1,\"meta\":{\"seconds\":"
               "{\"min\":5,\"avg\":5,\"max\":5}},\"timers\":[{\"name\":\"a\"," TIMES
               ",\"children\":[{\"name\":\"MPI_Wait\"," TIMES "}]}],%s}",
               members);
    FILE *file = fmemopen(text, strlen(text), "r");
    tp_status status = tpi_profile_load(file, "p.json", &profile);
    fclose(file);
    return status;
}

TEST(a_series_needs_only_its_bounds_and_seconds) {
    ck_assert_int_eq(load(TRACKS("{\"timer\":0," COLUMN "}")), TP_OK);
    ck_assert_uint_eq(profile.series.count, 2);
    ck_assert_uint_eq(profile.series.stretches[1].slowest.timer, TPI_NONE);
    ck_assert_double_eq(track_at(&profile, "a")[1].max, 2);
}

TEST(the_example_loads_whole) {
    char path[1024];
    FILE *file = fopen(
        tpi_format(path, sizeof path, "%s/tests/fixtures/profile-v1-series.json", test_root()),
        "r");
    ck_assert(file && tpi_profile_load(file, path, &profile) == TP_OK);
    fclose(file);
    assert_whole(&profile, 3, "");
    ck_assert_double_eq(profile.series.arenas[0].values[2].max, 6000);
    ck_assert_double_gt(imbalance_at(&profile, "step/solve"), 1.3);
    ck_assert(tpi_is_all_in_mpi(&profile.series, single_timer_at(&profile, "step/MPI_Barrier")));
}

TEST(an_older_file_of_one_rank_gets_its_work_seconds) {
    ck_assert_int_eq(load("\"communicators\":[{\"id\":\"world\"}]"), TP_OK);
    ck_assert_double_eq(profile.meta.work_seconds.max, 4);
    ck_assert_int_eq(load("\"communicators\":[]"), TP_OK);
    ck_assert(!profile.meta.work_seconds.measured);
}

static const char *const dropped[][2] = {
    {"\"series\":[" ENTRY(2, 3, "") "]", "do not follow each other"},
    {"\"series\":[" ENTRY(1, 3, "") "," ENTRY(3, 4, "") "]", "do not follow each other"},
    {"\"series\":[" ENTRY(1, 0, "") "]", "do not follow each other"},
    {"\"series\":[" ENTRY(1, 1, "") "," ENTRY(2, 2, ",\"cut\":\"time\"") "]", "not all cut alike"},
    {"\"series\":[" ENTRY(1, 1, ",\"slowest\":{\"step\":2}") "]", "outside its entry"},
    {"\"series\":[" ENTRY(1, 1, ",\"slowest\":{\"step\":1,\"timer\":2}") "]",
     "that the file lacks"},
    {SERIES ",\"single_steps\":[" SINGLE(6) "]", "single steps"},
    {SERIES ",\"single_steps\":[" SINGLE(0) "," SINGLE(1) "]", "single steps"},
    {TRACKS("{\"timer\":2," COLUMN "}"), "that the file lacks"},
    {TRACKS("{\"timer\":-1," COLUMN "}"), "that the file lacks"},
    {TRACKS("{\"timer\":0,\"name\":\"b\"," COLUMN "}"), "that the file lacks"},
    {TRACKS("{\"timer\":1," COLUMN "}"), "before its parent"},
    {TRACKS("{\"timer\":0," COLUMN "},{\"timer\":0," COLUMN "}"), "twice"},
    {TRACKS("{\"timer\":0,\"seconds\":{\"avg\":[1,2],\"max\":[1]}}"), "more or fewer figures"},
    {SERIES ",\"single_steps\":[" SINGLE(1) "],\"single_timers\":[{\"timer\":0," COLUMN "}]",
     "more or fewer figures"},
};

TEST_REPEATED(a_series_that_does_not_fit_together_is_left_out, TPI_COUNT(dropped)) {
    capture_stderr();
    ck_assert_int_eq(load(dropped[_i][0]), TP_OK);
    assert_contains(captured_stderr(), "p.json: the series is left out: ");
    assert_contains(captured_stderr(), dropped[_i][1]);
    const tpi_series *s = &profile.series;
    ck_assert(!s->count && !s->timer_count && !s->single_count && !s->single_timer_count);
    ck_assert_uint_eq(profile.timer_count, 2);
}

static const char *const refused[][2] = {
    {"\"series\":[{\"first_step\":1}]", "series[0].last_step is missing"},
    {SERIES ",\"timer_tracks\":3", "timer_tracks is not a list"},
    {TRACKS("7"), "timer_tracks[0].timer is not a whole number"},
    {TRACKS("{\"timer\":0}"), "timer_tracks[0].seconds.avg is missing"},
    {TRACKS("{\"timer\":0,\"seconds\":{\"avg\":[1,-2]}}"), "seconds.avg[1] is negative"},
    {TRACKS("{\"timer\":0,\"seconds\":{\"avg\":[1,2],\"min\":[1,\"\"]}}"),
     "min[1] is not a number"},
    {SERIES ",\"arena_tracks\":[{}]", "arena_tracks[0].name is not a string"},
};

TEST_REPEATED(a_value_of_the_wrong_kind_is_refused_with_its_place, TPI_COUNT(refused)) {
    ck_assert_int_eq(load(refused[_i][0]), TP_BAD_VALUE);
    assert_contains(tp_last_error(), refused[_i][1]);
}
