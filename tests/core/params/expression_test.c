/* Numbers, expressions and references. */
#include "sets.h"

#include <fenv.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>

static tp_params *with_value(const char *text) {
    tp_params *params = set_of("x = 7/2\nzero = 0\nbig = inf\n");
    tp_params_set_string(params, "a", text);
    return params;
}

static const struct {
    const char *text;
    long value;
} integers[] = {
    {"1e3", 1000},
    {"2.5e1", 25},
    {"1'000", 1000},
    {"3.00", 3},
    {"010", 10},
    {"T", 1},
    {"x*2", 6},
    {"-7/2", -3},
    {"-7//2", -4},
    {"2^-1", 0},
    {"-2^2", -4},
    {"2^3^2", 512},
    {"1<2<3", 1},
    {"iabs(-3)+min(1,2)", 4},
    {"if(zero, 1/zero, 5)", 5},
    {"u=2; u*u", 4},
    {"-9223372036854775808", INT64_MIN},
    {"9007199254740993+0", 9007199254740993},
};

TEST_REPEATED(integers_are_read_in_exact_64_bit_arithmetic, TPI_COUNT(integers)) {
    ck_assert_int_eq(integer_of(with_value(integers[_i].text), "a"), integers[_i].value);
}

static const char *const not_integers[][2] = {
    {"2.5", "it has a fraction"},
    {"1E+3", "its exponent has a sign"},
    {"", "it is empty"},
    {"1/0", "divides by zero"},
    {"2^64", "overflows"},
    {"9223372036854775808", "overflows"},
    {"1e999999999999", "overflows"},
    {"(-2^62*2)/-1", "overflows"},
    {"abs(-2^62*2)", "overflows"},
    {"0*zz", "\"zz\" is not a defined key"},
    {"if(1,2,zz)", "\"zz\""},
    {"sqrt(4)", "not an integer function"},
    {"min(1)", "two arguments"},
    {"2.5*2", "\"2.5\" is not"},
    {"1d3", "Fortran exponent"},
    {"\u22121", "long dash"},
    {"big", "it depends on big = \"inf\" (inputs:3)"},
};

TEST_REPEATED(a_bad_integer_is_refused_with_its_cause, TPI_COUNT(not_integers)) {
    long value = 77;
    ck_assert_int_eq(tp_params_long(with_value(not_integers[_i][0]), "a", &value), TP_BAD_VALUE);
    assert_contains(tp_last_error(), not_integers[_i][1]);
    ck_assert_int_eq(value, 77);
}

TEST(an_int_does_not_wrap) {
    tp_params *params = set_of("a = 3000000000\nb = -2147483648\n");
    int value = 0;
    ck_assert_int_eq(tp_params_int(params, "a", &value), TP_BAD_VALUE);
    ck_assert_str_eq(
        tp_last_error(),
        "inputs:1: a = \"3000000000\" is not an integer: 3000000000 overflows the type int");
    ck_assert_int_eq(tp_params_int(params, "b", &value), TP_OK);
    ck_assert_int_eq(value, INT32_MIN);
}

static const struct {
    const char *text;
    double value;
    const char *warning;
} misread[] = {
    {"a = (1+2)*3", 9, "AMReX reads only (1+2)"},
    {"a = (1+2)*(3 + 4)", 21, "AMReX reads only (1+2)"},
    {"a = (1+2)*3 4", 9, "only the first is read"},
    {"b = (1+2)*3\na = b+1", 10, "inputs:1: b = \"(1+2)*3\""},
    {"t = 5\na = t", 5, "AMReX reads it as 1"},
    {"a = \"1\n+2\"", 3, "only its first line"},
    {"a = 0/0", NAN, "is nan"},
    {"x = inf\na = x-x", NAN, "is nan"},
    {"a = 4 5", 4, "inputs:1: a = \"4 5\" has 2 values"},
};

TEST_REPEATED(a_value_that_amrex_misreads_is_right_and_warns_once, TPI_COUNT(misread)) {
    tp_params *params = set_of(misread[_i].text);
    double value = real_of(params, "a");
    ck_assert(isnan(misread[_i].value) ? isnan(value) : value == misread[_i].value);
    assert_contains(captured_stderr(), misread[_i].warning);
    capture_stderr();
    tp_params_set_int(params, "x2", 1);
    real_of(params, "a");
    ck_assert_str_eq(captured_stderr(), "");
}

TEST(floor_division_of_reals_is_an_error) {
    ck_assert_int_eq(tp_params_double(with_value("7//2"), "a", &(double){0}), TP_BAD_VALUE);
    assert_contains(tp_last_error(), "divides only integers");
}

TEST(a_cycle_is_named_and_spoils_only_its_own_keys) {
    tp_params *params = set_of("a = b\nb = c+1\nc = a\nd = a*2\ne = e+1\nok = 2\n");
    ck_assert_int_eq(tp_params_double(params, "d", &(double){0}), TP_BAD_VALUE);
    assert_contains(tp_last_error(),
                    "inputs:4: d = \"a*2\" is not a number: reference cycle: a -> b -> c -> a");
    ck_assert_int_eq(tp_params_double(params, "e", &(double){0}), TP_BAD_VALUE);
    assert_contains(tp_last_error(), "cycle: e -> e");
    tp_params_set_string(params, "c", "ok");
    ck_assert(real_of(params, "d") == 6);
}

TEST(a_later_definition_carries_through_references) {
    tp_params *params = set_of("a = b*2\nb = n+1\n");
    ck_assert_int_eq(tp_params_double(params, "a", &(double){0}), TP_BAD_VALUE);
    tp_params_set_int(params, "n", 1);
    ck_assert(real_of(params, "a") == 4);
    tp_params_load_text(params, "n = 2");
    ck_assert(real_of(params, "a") == 6);
    tp_params_load_text(params, "a = b");
    ck_assert(real_of(params, "a") == 3);
    tp_params_unset(params, "n");
    ck_assert_int_eq(tp_params_double(params, "a", &(double){0}), TP_BAD_VALUE);
}

TEST(names_are_sought_as_written_then_under_each_parser_prefix) {
    tp_params *params =
        set_of("x = 1\nmine.x = 2\nmine.y = 20\nall.y = 30\nall.z = 300\n"
               "s.a = x+y+z\nw = w*2\nall.w = 4\np = q\nq = p\nall.p = 7\nall.q = 8\n");
    tp_params *view = tp_params_view(params, "s");
    tp_params_set_parser_prefix(params, "all");
    ck_assert(real_of(view, "a") == 331);
    tp_params_set_parser_prefix(view, "mine");
    ck_assert(real_of(view, "a") == 321);
    ck_assert(real_of(params, "s.a") == 331);
    ck_assert(real_of(params, "w") == 8);
    ck_assert(real_of(params, "p") == 7);
    ck_assert(real_of(params, "q") == 8);
}

TEST(an_expression_read_joins_values_here_and_in_the_keys_it_names) {
    tp_params *params = set_of("a = b * sqrt( 4 )\nb = 1 + 2\nc = 7 / 2\n");
    double real = 0;
    long integer = 0;
    ck_assert(tp_params_double_expression(params, "a", &real) == TP_OK && real == 6);
    ck_assert(tp_params_long_expression(params, "c", &integer) == TP_OK && integer == 3);
}

TEST(a_literal_with_many_digits_is_rounded_correctly) {
    char text[2000];
    tpi_format(text, sizeof text, "9007199254740993.%01500d", 1);
    ck_assert(real_of(with_value(text), "a") == 9007199254740994.0);
    tpi_format(text, sizeof text, "0.%01500de1500", 5);
    ck_assert(real_of(with_value(text), "a") == 5);
}

TEST(reading_neither_traps_nor_disturbs_the_floating_point_state) {
    tp_params *params = set_of("a = 1/0\nb = sqrt(-1)<1\nc = 1e400\nd = 0.1\ne = nan\n");
    feclearexcept(FE_ALL_EXCEPT);
    fesetround(FE_DOWNWARD);
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
    double a = real_of(params, "a"), b = real_of(params, "b"), c = real_of(params, "c"),
           d = real_of(params, "d");
    tp_params_set_double(params, "f", real_of(params, "e"));
    ck_assert_int_eq(tpi_params_bytes(params, "e", &(size_t){0}), TP_BAD_VALUE);
    ck_assert_int_eq(fetestexcept(FE_ALL_EXCEPT), 0);
    ck_assert_int_eq(fegetround(), FE_DOWNWARD);
    fesetenv(FE_DFL_ENV);
    ck_assert(isinf(a) && b == 0 && isinf(c) && d == 0.1);
}

TEST(a_locale_with_a_decimal_comma_changes_nothing) {
    setenv("LOCPATH", ".", 1);
    /* NOLINTNEXTLINE(cert-env33-c) */
    if (system("localedef -i de_DE -f ISO-8859-1 ./de >/dev/null 2>&1") != 0 ||
        !setlocale(LC_ALL, "de")) {
        test_skip("localedef could not make a German locale");
        return;
    }
    tp_params *params = set_of("a = 1.5*2.5e-1\n");
    ck_assert(real_of(params, "a") == 0.375);
    tp_params_set_double(params, "b", 2.5);
    assert_contains(contents(params), "b=2.5;");
}

static const struct {
    const char *text;
    size_t bytes;
} sizes[] = {
    {"512MiB", 512 << 20},
    {"512 MiB", 512 << 20},
    {"2GB", 2000000000},
    {"1e9", 1000000000},
    {"1.5k", 1536},
    {"1e3kB", 1000000},
    {"2 * n2k", 6},
    {"n2k KiB", 3072},
    {"(1+1)*2 mb", 4000000},
    {"10B", 10},
    {"2*k", 10},
    {"9007199254740993", 9007199254740993},
};

TEST_REPEATED(a_size_takes_units_and_expressions, TPI_COUNT(sizes)) {
    char text[100];
    tp_params *params =
        set_of(tpi_format(text, sizeof text, "n2k = 3\nk = 5\na = %s", sizes[_i].text));
    size_t bytes = 0;
    ck_assert_msg(tpi_params_bytes(params, "a", &bytes) == TP_OK, "%s", tp_last_error());
    ck_assert_uint_eq(bytes, sizes[_i].bytes);
}

static const char *const not_sizes[] = {"-1", "1e30", "12 cows", "MiB", "true", "", "1 2", "inf"};

TEST_REPEATED(a_bad_size_is_refused, TPI_COUNT(not_sizes)) {
    ck_assert_int_eq(tpi_params_bytes(with_value(not_sizes[_i]), "a", &(size_t){0}), TP_BAD_VALUE);
    assert_contains(tp_last_error(), "is not a size");
}
