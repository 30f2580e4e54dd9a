/* The public calls, and those of the runtime. */
#include "sets.h"

#include <pthread.h>

TEST(a_failed_read_leaves_its_output_alone) {
    tp_params *params = set_of("n = 1 2 x\non = flase\n");
    int values[3] = {7, 7, 7};
    size_t count = 9;
    ck_assert_int_eq(tp_params_int(params, "absent", values), TP_NOT_FOUND);
    ck_assert_int_eq(tp_params_int_array(params, "n", values, 3, &count), TP_BAD_VALUE);
    ck_assert_str_eq(tp_last_error(),
                     "inputs:1: n = \"1 2 x\" has \"x\" as value 3, which is not an integer");
    ck_assert_int_eq(tp_params_int_at(params, "n", 3, values), TP_BAD_VALUE);
    ck_assert_int_eq(tp_params_int_at(params, "n", SIZE_MAX, values), TP_BAD_VALUE);
    ck_assert(values[0] == 7 && values[1] == 7 && count == 9);
    ck_assert_int_eq(tp_params_bool(params, "on", &(bool){0}), TP_BAD_VALUE);
    ck_assert_str_eq(tp_last_error(),
                     "inputs:2: on = \"flase\" is not a boolean (use true, false, 1 or 0)");
}

TEST(arrays_of_every_type_are_read_within_their_capacity) {
    tp_params *params = set_of("n = 0 2*4 t\nempty = []\n");
    long longs[4];
    double reals[3];
    bool truths[3];
    const char *strings[3];
    size_t count = 0;
    ck_assert(tp_params_long_array(params, "n", longs, 4, &count) == TP_OK && count == 3 &&
              longs[1] == 8);
    ck_assert(tp_params_double_array(params, "n", reals, 3, NULL) == TP_OK && reals[2] == 1);
    ck_assert(tp_params_bool_array(params, "n", truths, 3, NULL) == TP_OK && !truths[0] &&
              truths[1]);
    ck_assert(tp_params_string_array(params, "n", strings, 3, NULL) == TP_OK &&
              !strcmp(strings[1], "2*4"));
    ck_assert(tp_params_long_at(params, "n", 1, longs) == TP_OK && longs[0] == 8);
    ck_assert_int_eq(tp_params_long_array(params, "n", longs, 2, &count), TP_BAD_VALUE);
    ck_assert_int_eq(tp_params_long_array(params, "n", longs, 4, NULL), TP_BAD_VALUE);
    assert_contains(tp_last_error(), "has 3 values, but must have 4");
    ck_assert(tp_params_string_array(params, "empty", NULL, 0, &count) == TP_OK && count == 0);
    ck_assert(tp_params_count(params, "n") == 3 && tp_params_contains(params, "empty") &&
              !tp_params_contains(params, "no"));
    ck_assert_str_eq(captured_stderr(), "");
}

TEST(tables_are_read_in_both_spellings) {
    tp_params *params =
        set_of("n = 3\na = {{1, 2, n} {4, 5, max(6,0)}}\nb = [[1,2],[3,4],]\nc = {{1},{2,3}}\n");
    double cells[6];
    size_t rows = 0, columns = 0;
    ck_assert_int_eq(tp_params_double_table(params, "a", cells, 6, &rows, &columns), TP_OK);
    ck_assert(rows == 2 && columns == 3 && cells[2] == 3 && cells[5] == 6);
    ck_assert_int_eq(tp_params_double_table(params, "b", NULL, 0, &rows, &columns), TP_OK);
    ck_assert(rows == 2 && columns == 2);
    ck_assert_int_eq(tp_params_double_table(params, "a", cells, 5, &rows, &columns), TP_BAD_VALUE);
    ck_assert_int_eq(tp_params_double_table(params, "c", cells, 6, &rows, &columns), TP_BAD_VALUE);
    ck_assert_int_eq(tp_params_double_table(params, "n", cells, 6, &rows, &columns), TP_BAD_VALUE);
    ck_assert_int_eq(tp_params_string(params, "b", &(const char *){NULL}), TP_BAD_VALUE);
    assert_contains(tp_last_error(), "nested array");
}

TEST(a_view_sees_only_its_prefix) {
    tp_params *params = set_of("n = 1\namr.n = 2\namr.sub.n = 3\namrex.n = 4\n");
    tp_params *amr = tp_params_view(params, "amr");
    ck_assert_int_eq(integer_of(amr, "n"), 2);
    ck_assert_ptr_eq(tp_params_view(amr, "sub"), tp_params_view(params, "amr.sub."));
    tp_params_destroy(amr);
    tp_params_set_int(amr, "m", 5);
    ck_assert_int_eq(integer_of(params, "amr.m"), 5);
    const char *keys[2];
    ck_assert_uint_eq(tp_params_keys(amr, keys, 2), 3);
    ck_assert_str_eq(keys[1], "sub.n");
}

TEST(a_default_is_recorded_only_for_a_missing_key) {
    tp_params *params = set_of("given = 1\nbad = x\n");
    int given = 5, bad = 6;
    double missing = 0.1;
    ck_assert(tp_params_int_default(params, "given", &given) == TP_OK && given == 1);
    ck_assert(tp_params_int_default(params, "bad", &bad) == TP_BAD_VALUE && bad == 6);
    ck_assert(tp_params_double_default(params, "missing", &missing) == TP_OK && missing == 0.1);
    ck_assert(!tp_params_contains(params, "absent"));
    assert_contains(tp_last_error(), "bad = \"x\"");
    ck_assert_str_eq(contents(params), "given=1;bad=x;missing=0.1;");
    ck_assert_str_eq(tp_params_definition(params, "missing")->source, "default");
}

TEST(a_missing_required_key_names_its_likely_misspelling) {
    tp_params *params = set_of("amr.n_cel = 1\n");
    ck_assert_int_eq(tp_params_require(tp_params_view(params, "amr"), "n_cell"), TP_NOT_FOUND);
    ck_assert_str_eq(
        tp_last_error(),
        "amr.n_cell is required, but not set; is amr.n_cel (inputs:1) meant to be it?");
    ck_assert_int_eq(tp_params_require(params, "amr.n_cel"), TP_OK);
}

TEST(null_arguments_are_refused) {
    tp_params *params = empty_set();
    ck_assert_int_eq(tp_params_int(NULL, "a", &(int){0}), TP_BAD_CALL);
    ck_assert_int_eq(tp_params_int(params, NULL, &(int){0}), TP_BAD_CALL);
    ck_assert_int_eq(tp_params_int_default(params, "a", NULL), TP_BAD_CALL);
    ck_assert_int_eq(tp_params_set_string(params, "a", NULL), TP_BAD_CALL);
    ck_assert_int_eq(tp_params_load_file(params, NULL), TP_BAD_CALL);
    ck_assert(!tp_params_view(NULL, "a") && !tp_params_keys(NULL, NULL, 0) &&
              !tp_params_definition(params, NULL));
}

TEST(each_value_knows_its_origin_and_what_it_overrode) {
    tp_params *params = empty_set();
    setenv("AMREX_DEFAULT_INIT", "a=1", 1);
    setenv("TINYPROF_PARAMS", "a=3", 1);
    write_file("inputs", "\n\na = 2\n");
    ck_assert_int_eq(tp_params_load_args(params, 5, WORDS("app", "inputs", "a=4", "--", "a=5")),
                     TP_OK);
    char history[200];
    tpi_text text = tpi_text_in(history, sizeof history);
    for (const tp_definition *d = tp_params_definition(params, "a"); d; d = d->overridden)
        tpi_printf(&text, "%s@%s:%zu ", d->values[0], d->source, d->line);
    ck_assert_str_eq(history,
                     "4@command line:0 3@TINYPROF_PARAMS:0 2@inputs:3 1@AMREX_DEFAULT_INIT:0 ");
}

TEST(the_command_line_follows_amrex) {
    write_file("inputs", "a = 1\nb = 2\n");
    tp_params *params = empty_set();
    ck_assert_int_eq(tp_params_load_args(params, 3, WORDS("app", "--help", "a=1")), TP_OK);
    ck_assert_int_eq(tp_params_load_args(params, 0, NULL), TP_OK);
    ck_assert_int_eq(tp_params_load_args(params, 4, WORDS("app", "c", "=", "3")), TP_OK);
    ck_assert_int_eq(tp_params_load_args(params, 3, WORDS("app", "inputs", "UNSET=a")), TP_OK);
    ck_assert_str_eq(contents(params), "c=3;b=2;");
    assert_contains(captured_stderr(), "AMReX would keep");
    ck_assert_int_eq(tp_params_load_args(params, 4, WORDS("app", "inputs", "--help", "d=4")),
                     TP_BAD_SYNTAX);
    assert_contains(tp_last_error(), "command line: \"--help\"");
    ck_assert_int_eq(integer_of(params, "d"), 4);
}

TEST(the_command_line_and_the_environment_keep_bytes_that_are_not_utf8) {
    setenv("AMREX_DEFAULT_INIT", "a=\xe9", 1);
    setenv("TINYPROF_PARAMS", "b=\xe8", 1);
    write_file("th\xe9", "c = 1\n");
    tp_params *params = empty_set();
    ck_assert_int_eq(tp_params_load_args(params, 3, WORDS("app", "FILE=th\xe9", "d=caf\xe9.h5")),
                     TP_OK);
    ck_assert_str_eq(contents(params), "a=\xe9;b=\xe8;c=1;d=caf\xe9.h5;");
}

TEST(overrides_apply_after_a_bad_file_and_the_next_run_starts_clean) {
    tp_params *params = empty_set();
    tp_params_set_int(params, "early", 1);
    ck_assert_int_eq(tp_params_load_args(params, 3, WORDS("app", "absent", "a=x")), TP_IO_ERROR);
    const char *kept = NULL;
    tpi_params_end_run(params);
    ck_assert_int_eq(tp_params_string(params, "a", &kept), TP_OK);
    tp_params_set_int(params, "early", 2);
    tpi_params_forget_ended_run(params);
    ck_assert_int_eq(tp_params_load_args(params, 2, WORDS("app", "b=1")), TP_OK);
    ck_assert_str_eq(contents(params), "early=2;b=1;");
    ck_assert(!tp_params_definition(params, "early")->overridden);
    ck_assert_str_eq(kept, "x");
}

static tp_status read_from_memory(void *user, const char *path, tpi_text *text) {
    tpi_printf(user, "%s ", path);
    tpi_put(text, strcmp(path, "one") == 0 ? "a = 1 FILE = two" : "b = 2 FILE = one");
    return TP_OK;
}

TEST(every_file_comes_through_the_reader) {
    tp_params *params = empty_set();
    char paths[100];
    tpi_text text = tpi_text_in(paths, sizeof paths);
    tpi_params_set_reader(params, read_from_memory, &text);
    ck_assert_int_eq(tp_params_load_file(params, "one"), TP_BAD_SYNTAX);
    ck_assert_str_eq(tp_last_error(), "two:1: include cycle: one -> two -> one");
    ck_assert_str_eq(paths, "one two one ");
}

TEST(quiet_holds_a_bounded_number_of_warnings) {
    tp_params *params = empty_set();
    tpi_params_set_quiet(params, true);
    for (int i = 0; i < 500; i++)
        tp_params_load_text(params, "a = 1#x");
    ck_assert_str_eq(captured_stderr(), "");
    tpi_params_set_quiet(params, false);
    assert_contains(captured_stderr(), "further warnings");
    ck_assert_uint_lt(strlen(captured_stderr()), 10000);
}

static void *read_and_write(void *params) {
    for (int i = 0; i < 2000; i++) {
        int value = 0, fallback = i;
        char key[20];
        if (tp_params_int(tp_params_view(params, "s"), "a", &value) != TP_OK ||
            (value != 2 && value != 4) ||
            tp_params_int_default(params, tpi_format(key, sizeof key, "k%d", i), &fallback) !=
                TP_OK)
            return params;
        tp_params_set_int(params, "n", 1 + i % 2);
    }
    return NULL;
}

TEST(threads_may_read_and_write_one_set) {
    tp_params *params = set_of("n = 1\ns.a = n*2\n");
    pthread_t threads[4];
    for (size_t i = 0; i < TPI_COUNT(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, read_and_write, params), 0);
    for (size_t i = 0; i < TPI_COUNT(threads); i++) {
        void *failure = NULL;
        ck_assert(pthread_join(threads[i], &failure) == 0 && !failure);
    }
    ck_assert_uint_eq(tp_params_keys(params, NULL, 0), 2002);
}
