/* Input that is large, deep or past a limit, and memory that runs out. */
#include "sets.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static tpi_text text;

static void repeat(const char *part, int times) {
    for (int i = 0; i < times; i++)
        tpi_put(&text, part);
}

TEST(long_blanks_and_sums_give_their_value) {
    repeat(" \u00a0", 300000);
    repeat("a = 0", 1);
    repeat("+1", 300000);
    ck_assert_int_eq(integer_of(set_of(text.data), "a"), 300000);
}

/* Quadratic or exponential work here would outlast the test's time limit by hours. */
TEST_REPEATED(every_key_of_a_long_web_of_references_can_be_read, 2) {
    enum { LENGTH = 100000 };
    tpi_put(&text, _i ? "k0 = undefined\n" : "k0 = 0\n");
    for (int i = 1; i <= LENGTH; i++)
        tpi_printf(&text, "k%d = k%d+k%d-k%d+1\n", i, i - 1, i / 2, i / 2);
    tp_params *params = set_of(text.data);
    int wrong = 0;
    for (int i = LENGTH; i > 0; i--) {
        char key[20];
        int value = -1;
        tp_params_int(params, tpi_format(key, sizeof key, "k%d", i), &value);
        wrong += value != (_i ? -1 : i);
    }
    ck_assert_int_eq(wrong, 0);
}

static const char *const nestings[][2] = {{"(", ")"}, {"-", ""}, {"1^", ""}, {"abs(", ")"}};

TEST_REPEATED(an_expression_may_nest_256_deep_and_no_more, TPI_COUNT(nestings)) {
    for (int depth = 256; depth <= 257; depth++) {
        tpi_text_cut(&text, 0);
        repeat(nestings[_i][0], depth);
        repeat("1", 1);
        repeat(nestings[_i][1], depth);
        tp_params *params = empty_set();
        tp_params_set_string(params, "a", text.data);
        ck_assert_int_eq(tp_params_int(params, "a", &(int){0}),
                         depth == 256 ? TP_OK : TP_OVER_LIMIT);
    }
}

static tp_status load_includes(int depth, int times) {
    for (int i = 0; i <= depth; i++) {
        char name[20], line[40];
        tpi_text_cut(&text, 0);
        repeat(tpi_format(line, sizeof line, "FILE = f%d\n", i + 1), times);
        write_file(tpi_format(name, sizeof name, "f%d", i), i < depth ? text.data : "a = 1");
    }
    return tp_params_load_file(empty_set(), "f0");
}

TEST(includes_are_limited_in_depth_and_number) {
    ck_assert_int_eq(load_includes(64, 1), TP_OK);
    ck_assert_int_eq(load_includes(65, 1), TP_OVER_LIMIT);
    assert_contains(tp_last_error(), "f64:1: f65: over the limit of 64 nested includes");
    ck_assert_int_eq(load_includes(40, 2), TP_OVER_LIMIT);
    assert_contains(tp_last_error(), "10000 included files");
}

TEST(a_cycle_is_found_under_any_name) {
    check_file("inputs",
               &(file_case){"FILE = ./inputs\n", NULL, "include cycle: inputs -> ./inputs"});
}

TEST(a_huge_file_or_an_idle_pipe_is_refused_without_waiting) {
    int file = open("huge", O_WRONLY | O_CREAT, 0600);
    ck_assert(ftruncate(file, (128 << 20) + 1) == 0 && close(file) == 0 &&
              mkfifo("pipe", 0600) == 0);
    ck_assert_int_eq(tp_params_load_file(empty_set(), "huge"), TP_OVER_LIMIT);
    assert_contains(tp_last_error(), "128 MiB");
    ck_assert_int_eq(tp_params_load_file(empty_set(), "pipe"), TP_IO_ERROR);
}

TEST(directives_and_unclosed_brackets_are_bounded) {
    repeat("#if AMREX_SPACEDIM > 1\n", 65);
    check_file("inputs",
               &(file_case){text.data, NULL, "inputs:65: over the limit of 64 nested #if"});
    tpi_text_cut(&text, 0);
    repeat("a = (\n", 500000);
    check_file("inputs",
               &(file_case){text.data, NULL, "inputs:1: this parenthesis is never closed"});
}

static tp_status use_everything(tp_params *params, double *sum) {
    tp_params *view = tp_params_view(params, "s");
    double values[2] = {0, 0};
    size_t rows = 0, bytes = 0;
    tp_status status = view ? tp_params_set_parser_prefix(view, "c") : TP_NO_MEMORY;
    status = status ? status : tp_params_load_args(params, 3, WORDS("app", "inputs", "c.n=2"));
    status = status ? status : tp_params_double(view, "a", sum);
    status = status ? status : tp_params_double_array(view, "list", values, 2, NULL);
    status = status ? status : tp_params_double_table(view, "m", values, 1, &rows, &rows);
    status = status ? status : tpi_params_bytes(view, "size", &bytes);
    status = status ? status : tp_params_double_default(view, "new", &values[1]);
    *sum += values[0] + values[1] + (double)bytes;
    return status;
}

TEST(every_allocation_may_fail) {
    write_file("more.ini", "[c]\nx = 10 20\nname = \"q\"\n");
    write_file("more", "c.x = 10");
    write_file("inputs",
               TPI_HAVE_INIPARSER ? "FILE = more.ini\nFILE = rest" : "FILE = more\nFILE = rest");
    write_file("rest", "b = (n+1)*x\n[s]\na = b+t\nlist = [1, 2]\nm = {{n*2}}\nsize = 1 kB\n");
    tp_params_int(NULL, NULL, NULL); /* the thread's error buffer is made once */
    for (long nth = 1, left = 0; !left; nth++) {
        tp_params *params = empty_set();
        double sum = 0;
        tp_params_set_int(params, "t", 1);
        tpi_memory_fail_at(nth);
        tp_status status = use_everything(params, &sum);
        left = tpi_memory_fail_at(0);
        ck_assert_msg(status == TP_OK || (status == TP_NO_MEMORY && !left), "%ld: %s", nth,
                      tp_last_error());
        if (status != TP_OK)
            ck_assert_msg(use_everything(params, &sum) == TP_OK, "%ld: %s", nth, tp_last_error());
        ck_assert_msg(sum == 1037, "%ld: %g", nth, sum);
    }
}
