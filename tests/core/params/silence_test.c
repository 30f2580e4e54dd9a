/* Text that loads, but not as its author meant, gets one line. Ordinary text gets none. */
#include "sets.h"
#include "support/run.h"

#include <math.h>

/* The values are those of AMReX 26.10, except where lines at the top are skipped. */
static const file_case misread[] = {
    {"n = 3 ! was n = 1000\n", "n=1000;", "inputs:1: ! starts no comment"},
    {"n = 3 !was 4\n", "n=3|!was|4;", "! starts no comment"},
    {"n = 3! was n = 4\n", "n=4;", "! starts no comment"},
    {"s = plt! prefix\n", "s=plt!|prefix;", "! starts no comment"},
    {"s = ! none\n", "s=!|none;", "! starts no comment"},
    {"s = \"a\" // b // c\n", "s=a|//|b|//|c;", "// starts no comment"},
    {"n = 3// cells\n", "n=3//|cells;", "// starts no comment"},
    {"n = 3 ; cells\n", "n=3|;|cells;", "; starts no comment"},
    {"n = 3; n = 4\n", "n=4;", "; starts no comment"},
    {"s = plt;\n", "s=plt;;", "; starts no comment"},
    {"n = 3 % n = 4\n", "n=4;", "% starts no comment"},
    {"n = 3 %cells\n", "n=3|%cells;", "% starts no comment"},
    {"n = 3 -- cells\n", "n=3|--|cells;", "-- starts no comment"},
    {"n = 3 /* m = 4 */\n", "n=3|/*;m=4|*/;", "/* starts no comment"},
    {"n = 1 # note\n! n = 3\n", "n=3;", "inputs:2: ! starts no comment"},
    {"!n = 3\n", "!n=3;", "defines the key \"!n\""},
    {"m = 1\n//n = 3\n", "m=1;//n=3;", "inputs:2: // starts no comment"},
    {"! a remark\nn = 5\n", "n=5;", "inputs:1: ! starts no comment (use #); such lines are skip"},
    {"# note\n\n!==== Grid ====\n! it's \"odd (\n! n = 3\n; x\n% y\nn = 5\n", "n=5;",
     "inputs:3: ! st"},
    {"/* old:\nn = 3\n*/\nm = 5\n", "m=5;", "inputs:1: /* starts no comment"},
    {"&sim n = 64 /\n", "", "inputs:1: namelists are skipped, and nothing else was found"},
    {"# note\n&a\n n = 1\n/\n\n&b\n/\n", "", "inputs:2: namelists are skipped, and nothing else"},
    {"m = 1\n&a\n amr.n = 1\n/\n", "m=1;", "inputs:3: this key is skipped"},
    {"s = a, n = 2\n", "s=a,;n=2;", "the comma is part of the value \"a,\""},
    {"g = 1 + x>=1\n", "g=1|+;x>=1;", "defines the key \"x>\"; quote"},
    {"g = 1 + x == 1\n", "g=1|+;x=1;", "defines the key \"x\"; quote"},
    {"#include \"more\"\n", "", "#include is only a comment; write FILE = name"},
    {"#define N 3\n", "", "#define is only a comment"},
    {"#if AMREX_SPACEDIM == 2\n#elseif AMREX_SPACEDIM == 3\nn = 3\n#endif\n", "", "write #elif"},
    {"[s]\nn = 1\nUNSET = n\n", "s.n=1;", "inputs:3: UNSET finds no key n; did you mean s.n?"},
    {"steps = 1\nUNSET = stpes\n", "steps=1;", "did you mean steps?"},
};

TEST_REPEATED(what_is_not_read_as_it_was_meant_gets_one_line, TPI_COUNT(misread)) {
    check_file("inputs", &misread[_i]);
    ck_assert_uint_eq(count_of(captured_stderr(), "\n"), 1);
}

static const char *const ordinary[] = {
    "n = 3 # was ! n = 4; // x\n",
    "s = \"a ! b\" \"//\" \"x; y\"\n",
    "format = %d %s\nshare = 50 %\nsep = ;\n",
    "paths = //host/a //host/b http://host/x a//b /*.txt\n",
    "flags = -O2 --fast -3 --\n",
    "s = done!\nt = a// b\n",
    "n = 7 // 2\nm = 7//2\nk = 3;\n",
    "l = 1, 2, 3\nn == 2\na = 1 b = 2\n",
    "#include the walls\n#define the grid\n# define N\nUNSET = never.set\n",
    "# if AMREX_SPACEDIM == 2 / 3, see below\nn = 1\n",
    "m = 1\n&fortin\n x = 1.d0 ! note\n/\n",
};

TEST_REPEATED(ordinary_values_get_no_warning, TPI_COUNT(ordinary)) {
    set_of(ordinary[_i]);
    ck_assert_str_eq(captured_stderr(), "");
}

/* Each search goes through all the keys. */
TEST(only_the_first_vain_unsets_are_searched_for) {
    tpi_text text = {0};
    for (int i = 0; i < 100; i++)
        tpi_printf(&text, "steps%d = 1\nUNSET = step%d\n", i, i);
    set_of(tpi_text_string(&text));
    ck_assert_uint_eq(count_of(captured_stderr(), "UNSET finds no key"), 20);
    tpi_text_release(&text);
}

TEST(a_read_does_not_repeat_the_warning_of_a_remark) {
    ck_assert_int_eq(integer_of(set_of("n = 3 ! cells\n"), "n"), 3);
    ck_assert_uint_eq(count_of(captured_stderr(), "\n"), 1);
}

TEST(single_quotes_that_stay_in_a_string_are_pointed_out) {
    const char *name = NULL;
    tp_params_string(set_of("name = 'plt'\n"), "name", &name);
    ck_assert_str_eq(name, "'plt'");
    assert_contains(captured_stderr(), "keeps its single quotes");
}

static const file_case refused[] = {
    {"g = r2=x*x; r2-1\n", "", "inputs:1: g has no value, because \"r2=\" starts another"},
    {"g = u=2; v=u; u*v\nn = 1\n", "n=1;", "quote an expression"},
    {"/* never closed\nn = 1\n", "n=1;", "inputs:1: \"/*\" is not part of a definition"},
    {"a= b=2\n", "b=2;", "write \"\" for an empty value"},
    {"n = 5\n! was n = 3\nm = 1\n", "n=5;m=1;",
     "inputs:2: \"!\" is not part of a definition (! st"},
};

TEST_REPEATED(one_mistake_is_one_error_and_defines_nothing, TPI_COUNT(refused)) {
    tp_status status = TP_OK;
    tp_params *params = try_file("inputs", refused[_i].text, &status);
    ck_assert_int_eq(status, TP_BAD_SYNTAX);
    assert_contains(tp_last_error(), refused[_i].message);
    assert_lacks(tp_last_error(), "more;");
    ck_assert_str_eq(contents(params), refused[_i].defined);
    ck_assert_str_eq(captured_stderr(), "");
}

static const struct {
    const char *words[4], *at_once, *at_a_read;
} command_lines[] = {
    {{"-v", "inputs"}, "such as \"inputs\", were not read, because the first is the option -v", ""},
    {{"-n", "4", "amr.n=3"}, "such as \"amr.n=3\"", ""},
    {{"--amr.n=3"}, "PROGRAM [inputs-file] [key=value ...] -- [options]", ""},
    {{"-v", "case"}, "", "such as \"case\""},
    {{"-v", "n=3"}, "", "such as \"n=3\""},
    {{"-n", "128", "--size=3"}, "", ""},
    {{"-v", "--", "inputs"}, "", ""},
    {{"--", "inputs"}, "", ""},
    {{"n=3", "inputs"}, "\"inputs\" is read as a further value", ""},
    {{"n", "=", "inputs"}, "", ""},
    {{"re=100"}, "\"re=100\" is read as key=value, not as the inputs file", ""},
    {{"inputs", "n=3", "#4", "m=5"}, "\"#4\" starts a comment, which hides \"m=5\"", ""},
    {{"s=\"a", "#", "b\""}, "", ""},
};

TEST_REPEATED(arguments_that_are_not_read_get_one_line, TPI_COUNT(command_lines)) {
    const char *argv[5] = {"app"}, *at_once = command_lines[_i].at_once;
    int argc = 1;
    for (; argc < 5 && command_lines[_i].words[argc - 1]; argc++)
        argv[argc] = command_lines[_i].words[argc - 1];
    write_file("inputs", "");
    write_file("case", "");
    write_file("re=100", "");
    tp_params *params = empty_set();
    ck_assert_int_eq(tp_params_load_args(params, argc, (char **)argv), TP_OK);
    tp_params_excuse(params, "library");
    tp_params_contains(params, "library.key");
    assert_contains(captured_stderr(), at_once);
    ck_assert_uint_eq(count_of(captured_stderr(), "\n"), *at_once != 0);
    tp_params_int(params, "first", &(int){0});
    tp_params_int(params, "second", &(int){0});
    assert_contains(captured_stderr(), command_lines[_i].at_a_read);
    ck_assert_uint_eq(count_of(captured_stderr(), "\n"), *at_once || *command_lines[_i].at_a_read);
}

TEST(a_namelist_whose_keys_the_program_asks_for_is_pointed_out) {
    tpi_text text = {0};
    tp_params *params = set_of("m = 1\n&fortin\n/\n&app\n n = 3\n/\n");
    tp_params_contains(params, "m");
    tp_params_contains(params, "app.n");
    tpi_params_describe_unused(params, false, &text);
    ck_assert_str_eq(tpi_text_string(&text),
                     "inputs:4: the namelist &app was skipped; write its keys as app.n = value\n");
    tpi_text_release(&text);
}

static const struct {
    const char *text, *hint;
    double value;
} fortran[] = {
    {"1.d-3", "write e for d", 1e-3},
    {"-2D+2", "write e for d", -200},
    {".5q1", "write .5e1", 5},
    {"1.5_dp", "write 1.5", 1.5},
    {"2d0_8", "write e for d", 2},
    {"[1.d1]", "write 1.e1", 10},
    {"x1d2*2.d0", "Fortran", 60},
    {".TRUE.", "write true", 1},
    {".f.", "write false", 0},
    {".T", "write true", 1},
    {"-Infinity", "write -inf", -INFINITY},
};

TEST_REPEATED(fortrans_spellings_are_read_only_for_fortran, TPI_COUNT(fortran)) {
    char text[80];
    tp_params *params =
        set_of(tpi_format(text, sizeof text, "x1d2 = 3d1\na = %s\n", fortran[_i].text));
    for (int pass = 0; pass < 2; pass++) {
        ck_assert(real_of(tpi_params_dialect(params, TPI_WITH_FORTRAN), "a") == fortran[_i].value);
        ck_assert_int_eq(tp_params_double(params, "a", &(double){0}), TP_BAD_VALUE);
        assert_contains(tp_last_error(), fortran[_i].hint);
    }
}

TEST(what_is_no_fortran_stays_as_it_was) {
    tp_params *params = tpi_params_dialect(
        set_of("NaN = 2\na = NaN\nb = 1d\nc = .tuesday.\nd = 1_\ns = 1.d0\n"), TPI_WITH_FORTRAN);
    const char *text = NULL;
    ck_assert(real_of(params, "a") == 2);
    for (char key[] = "b"; *key <= 'd'; ++*key)
        ck_assert_int_eq(tp_params_double(params, key, &(double){0}), TP_BAD_VALUE);
    tp_params_string(params, "s", &text);
    ck_assert_str_eq(text, "1.d0");
}
