/* Saving a profile, and loading it again. */
#include "command/load/load.h"
#include "core/profile/merge.h"
#include "core/profile/sample.h"
#include "core/profile/save.h"
#include "core/profile/wire.h"
#include "support/test.h"

#include <jansson.h>
#include <limits.h>
#include <math.h>

static tpi_profile profile, copy;

static tp_status load(const char *text, tpi_profile *out) {
    FILE *file = fmemopen((void *)text, strlen(text), "r");
    tp_status status = tpi_profile_load(file, "p.json", out);
    fclose(file);
    return status;
}

TEST_REPEATED(a_saved_profile_loads_to_the_same_file_and_the_same_report, 20) {
    random_rank(&profile, 0, _i, 1ULL << 2 * _i);
    for (int rank = 1; rank <= _i % 3; rank++) {
        random_rank(&copy, rank, _i, 1ULL << 2 * _i);
        ck_assert(tpi_profile_merge(&profile, &copy));
    }
    const char *saved = saved_text(&profile), *report = report_text(&profile);
    ck_assert_msg(load(saved, &copy) == TP_OK, "%s", tp_last_error());
    ck_assert(strcmp(saved, saved_text(&copy)) == 0);
    ck_assert(strcmp(report, report_text(&copy)) == 0);
}

TEST(every_time_reads_back_exactly_and_round_ones_are_short) {
    static const double times[] = {0.1, 1.0 / 3, 1e-9, 123456.789012345, 4.9e-324, 1e30, 0.1 + 0.2};
    tpi_profile_init(&profile);
    for (size_t i = 0; i < TPI_COUNT(times); i++)
        add_timer(&profile, TPI_NONE, "t", 1, times[i], 0);
    assert_contains(saved_text(&profile), "{\"min\":0.1,\"avg\":0.1,\"max\":0.1}");
    ck_assert_int_eq(load(saved_text(&profile), &copy), TP_OK);
    for (size_t i = 0; i < TPI_COUNT(times); i++)
        ck_assert_double_eq(copy.timers[i].inclusive.avg, times[i]);
}

TEST(wild_figures_and_names_still_give_valid_json) {
    tpi_profile_init(&profile);
    add_timer(&profile, TPI_NONE, "\xff</script>\x1b", UINT64_MAX, NAN, -1e-9);
    add_timer(&profile, TPI_NONE, "", 1, INFINITY, 0);
    ck_assert_int_eq(load(saved_text(&profile), &copy), TP_OK);
    ck_assert_str_eq(copy.timers[0].name, "\\xff</script>\x1b");
    ck_assert_double_eq(copy.timers[0].exclusive.max, 0);
}

TEST(the_deepest_tree_loads_and_a_deeper_one_is_refused) {
    tpi_profile_init(&profile);
    size_t timer = TPI_NONE;
    for (int i = 0; i < TPI_MAX_DEPTH; i++)
        timer = add_timer(&profile, timer, "f", 1, 1, 0);
    ck_assert_int_eq(load(saved_text(&profile), &copy), TP_OK);
    ck_assert_uint_eq(copy.timers[TPI_MAX_DEPTH - 1].parent, TPI_MAX_DEPTH - 2);
    add_timer(&profile, timer, "f", 1, 1, 0);
    ck_assert_int_eq(load(saved_text(&profile), &copy), TP_OVER_LIMIT);
}

TEST(a_communicator_alone_is_one_json_object) {
    tpi_text text = {0};
    tpi_operation operation = {"MPI_Bcast", 2, 16, tpi_spread_of(0.5, 3), .ranks = 1};
    tpi_communicator_save(
        &(tpi_communicator){"1", "0", "halo", "MPI_Comm_dup", .operations = &operation, 1}, &text);
    json_t *root = json_loads(text.data, 0, NULL);
    json_int_t bytes = 0;
    ck_assert_int_eq(json_unpack(root, "{s:[{s:I}]}", "operations", "bytes", &bytes), 0);
    ck_assert_int_eq(bytes, 16);
    json_decref(root);
}

/* Later versions may add fields, but must keep every value. */
static void assert_kept(json_t *before, const json_t *after, const char *key) {
    if (json_is_object(before)) {
        for (void *at = json_object_iter(before); at; at = json_object_iter_next(before, at)) {
            key = json_object_iter_key(at);
            assert_kept(json_object_iter_value(at), json_object_get(after, key), key);
        }
    } else if (json_is_array(before)) {
        ck_assert_msg(json_array_size(before) == json_array_size(after), "rows of %s", key);
        for (size_t i = 0; i < json_array_size(before); i++)
            assert_kept(json_array_get(before, i), json_array_get(after, i), key);
    } else {
        ck_assert_msg(json_equal(before, after), "%s changed", key);
    }
}

static const char *fixture(const char *name) {
    char path[PATH_MAX];
    return read_file(tpi_format(path, sizeof path, "%s/tests/fixtures/%s", test_root(), name));
}

TEST(the_version_1_fixture_opens_whole) {
    const char *text = fixture("profile-v1.json");
    ck_assert_msg(load(text, &profile) == TP_OK, "%s", tp_last_error());
    json_t *before = json_loads(text, 0, NULL), *after = json_loads(saved_text(&profile), 0, NULL);
    json_object_del(before, "version");
    ck_assert_uint_eq(json_object_size(before), 10);
    assert_kept(before, after, "");
    json_decref(before);
    json_decref(after);
}

TEST(a_profile_with_only_the_promised_fields_gets_the_rest_from_them) {
    ck_assert_msg(load(fixture("profile-v1-minimal.json"), &profile) == TP_OK, "%s",
                  tp_last_error());
    ck_assert(profile.meta.rank == 1 && profile.meta.job_ranks == 2 && profile.meta.threads == 1);
    ck_assert_double_eq(profile.meta.untimed_seconds.avg, 0.5);
    ck_assert_uint_eq(profile.flat.rows[0].max_calls, 1);
    ck_assert_uint_eq(profile.arenas[0].sites[0].timer, 0);
    ck_assert_str_eq(profile.communicators[0].id, "0");
    ck_assert_uint_eq(profile.communicators[0].operations[0].ranks, 1);
}

#define ONE "{\"min\":1,\"avg\":1,\"max\":1}"
#define START "{\"format\":\"tinyprof-profile\",\"version\":1,\"meta\":{\"seconds\":" ONE

TEST(unknown_fields_and_odd_descriptions_are_skipped) {
    ck_assert_int_eq(load(START ",\"hosts\":2,\"command\":[\"a\"],\"steps\":3.0,\"new\":{}},"
                                "\"timers\":[],\"later\":[1]}",
                          &profile),
                     TP_OK);
    ck_assert(profile.meta.steps == 3 && !profile.host_count && !*profile.meta.command);
}

static const char *const faults[][2] = {
    {START, "p.json:1: the file is cut short"},
    {"{\n\"a\" 1}", "p.json:2: not valid JSON"},
    {"{\"traceEvents\":[]}", "p.json: not a tinyprof profile"},
    {"{\"format\":\"tinyprof-profile\",\"version\":2}", "version 2, which is newer"},
    {"{\"format\":\"tinyprof-profile\"}", "no valid \"version\""},
    {START "}}", "p.json: timers is missing"},
    {START "},\"timers\":[3]}", "timers[0] is not an object"},
    {START "},\"timers\":[{\"name\":\"a\",\"calls\":-1}]}", "timers[0].calls is negative"},
    {START "},\"timers\":[{\"name\":\"a\",\"calls\":1,\"inclusive\":{\"min\":\"1\"}}]}",
     "timers[0].inclusive.min is not a number"},
    {START ",\"timer_cost\":1e300},\"timers\":[]}", "meta.timer_cost is out of range"},
    {START "},\"timers\":[],\"arenas\":[{\"name\":\"a\",\"sites\":[{\"path\":[1]}]}]}",
     "arenas[0].sites[0].path is not a list of names"},
    {START "},\"params\":{\"k\":1},\"timers\":[]}", "params.k is not a list"},
};

TEST_REPEATED(a_bad_profile_is_refused_with_its_name_and_the_cause, TPI_COUNT(faults)) {
    ck_assert_int_ne(load(faults[_i][0], &profile), TP_OK);
    assert_contains(tp_last_error(), faults[_i][1]);
    ck_assert_uint_eq(profile.pool.mapped, 0);
}

TEST(loading_reports_running_out_of_memory_at_any_point) {
    const char *text = fixture("profile-v1.json");
    for (long nth = 1, left = 0; !left; nth++) {
        tpi_memory_fail_at(nth);
        tp_status status = load(text, &profile);
        left = tpi_memory_fail_at(0);
        ck_assert_int_eq(status, left ? TP_OK : TP_NO_MEMORY);
    }
}

TEST(a_figure_that_a_file_lacks_is_still_absent_when_saved_sent_or_merged) {
    static const char *const absent[] = {"\"cpus\"", "\"timer_cost\"", "\"outside_arenas_bytes\"",
                                         "\"bad_frees\"", "\"made_bytes\""};
    tpi_text packed = {0};
    ck_assert_int_eq(load(fixture("profile-v1-minimal.json"), &copy), TP_OK);
    ck_assert(tpi_profile_pack(&copy, &packed) &&
              tpi_profile_unpack(&profile, packed.data, packed.length));
    for (int merges = 0; merges < 2; merges++) {
        for (size_t i = 0; i < TPI_COUNT(absent); i++)
            assert_lacks(saved_text(&profile), absent[i]);
        assert_contains(saved_text(&profile), "\"failed\":0");
        assert_contains(saved_text(&profile), "\"peak_resident_bytes\":{\"min\":0");
        ck_assert(tpi_profile_merge(&profile, &copy));
    }
}
