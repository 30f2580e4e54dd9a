/* The grammar's faults and their cures. tests/e2e holds the cases where AMReX is the judge. */
#include "sets.h"

#include <stdio.h>

static const file_case meant[] = {
    {"a = 1 \\ # note\n2\n", "a=1|2;", "inputs:1: this \\ continues the line"},
    {"a = 1 \\ \nb = 2\n", "a=1|\\;b=2;", "a blank follows it"},
    {"a = 1# two words\nb = 2.5#x\n", "a=1;b=2.5;", "inputs:2: this # starts a comment"},
    {"a = word# two words\n", "a=word;", "this # starts a comment"},
    {"a = C#\nb = run#3\n", "a=C#;b=run#3;", NULL},
    {"a = x y # more\n    z w\n", "a=x|y|z|w;", NULL},
    {"a = [1 2 -3]\n", "a=1|2|-3;", "a comma is missing"},
    {"a = [1 + 2, (1 2)]\n", "a=1+2|(12);", NULL},
    {"a = {{1 2} {3 4}}\n", "a={{1,2}{3,4}};", "a comma is missing"},
    {"#if AMREX_SPACEDIM == 2\na = 2\n#else // x\na = 3\n#endif /* y */\nb = 1\n", "a=3;b=1;",
     "inputs:3: this #else is honoured"},
    {"&name x=1 /\na = 1\n", "a=1;", "the namelist ends here"},
    {"&name\n p = 'a/'\n q = b/\n/\na = 1\n", "a=1;", NULL},
    {"a = 1\n&name\nb = 2\n", "a=1;", "inputs:2: this namelist has no closing /"},
    {"a = 1 # note\rb = 2\r", "a=1;b=2;", "CR alone"},
    {"\xef\xbb\xbf# note\na = 1\n", "a=1;", "byte-order mark"},
    {"a\u00a0=\u00a01\u202f2\n", "a=1|2;", "inputs:1: a non-breaking"},
    {"a = \"\x93x\xa0\" # caf\xe9\nb = [\"\xe9\", # \xa0\n 1]\n", "a=\x93x\xa0;b=\xe9|1;", NULL},
    {"\xef\xbb\xbf# caf\xe9\na = 1\n", "a=1;", "byte-order mark"},
    {"a = \u201cx y\u201d \"z\u201d\nb = \"w\"\n", "a=x y|z;b=w;", "a curly quote"},
    {"a = [\u201cx y\u201d, \u22122]\n", "a=x y|-2;", "a long dash"},
    {"a = \u20131e\u22123 (1\u20142)\n", "a=-1e-3|(1-2);", "a long dash"},
    {"a = \"say \u201chi\u201d\"\n", "a=say \u201chi\u201d;", "kept as it is"},
    {"a = \"x\nb = 1 \"y\"\n", "a=x\nb = 1 |y\";", "inputs:1: this quote closes on line 2"},
    {"a = 1\n# note\rb = 2\n", "a=1;", "inputs:2: a lone CR"},
    {"amr.restart = \"\"\n", "amr.restart=;", NULL},
};

TEST_REPEATED(a_file_that_amrex_misreads_gives_what_its_author_meant, TPI_COUNT(meant)) {
    check_file("inputs", &meant[_i]);
}

static const file_case mistakes[] = {
    {"a = 1 # note\nstray\n", NULL, "inputs:2: \"stray\" is not part of a definition"},
    {"a = 1 # note\n    stray\n", NULL, "inputs:2: \"stray\""},
    {"a = 1 2\\\n    3\n", NULL, "the \\ of \"2\\\" continues the line only if a blank"},
    {"a = 1 20\n    3\n", NULL, "\"3\" is not part of a definition (write key = value, or end"},
    {"foo bar\n", NULL, "inputs:1: \"foo\" is not part"},
    {"1 2 3\na = 1\n", NULL, "inputs:1: \"1\" is not part"},
    {"a = 1\n2\n[s]\nb = 1\n", NULL, "inputs:2: \"2\" is not part"},
    {"a = [1,2] 3\n", NULL, "mixes an array"},
    {"a = 3 [1,2]\n", NULL, "mixes an array"},
    {"a = [1,,2]\n", NULL, "empty element"},
    {"FILE = a b\n", NULL, "FILE takes one name"},
    {"\nFILE = absent\n", NULL, "inputs:2: absent: cannot be read: No such file"},
    {"FILE = .\n", NULL, "Is a directory"},
    {"a = 1\n#if AMREX_SPACEDIM == 3\n", NULL, "inputs:2: this #if has no #endif"},
    {"#ifdef DEBUG\n#endif\n", NULL, "inputs:2: #endif without an #if: line 1 is a comment"},
    {"#if AMREX_SPACEDIM == 2\nx\n#endif\n&n\n/\na = \"x\n", NULL,
     "inputs:6: this quote is never closed"},
    {"a = \u201cx\n", NULL, "curly quote is never closed"},
    {"a = \"1\n2\"\nb =\n", NULL, "inputs:3: b has no value"},
    {"a = \"x\nb = \"y\"\n", NULL, "inputs:1: this quote is never closed"},
    {"a = 1\nb\xa0= 2\n", NULL, "inputs:2: the byte 0xa0 is not UTF-8"},
    {"a = \x93x y\x94\n", NULL, "inputs:1: the byte 0x93 is not UTF-8"},
    {"a = [1,\n  \x96 2]\n", NULL, "inputs:2: the byte 0x96 is not UTF-8"},
    {"#ifdef AMREX_USE_GPU\n\xa0#else\na = 1\n#endif\n", NULL, "inputs:2: the byte 0xa0"},
    {"= 1\n", NULL, "no key before it"},
    {"\"\" = 1\n", NULL, "a key cannot be empty"},
};

TEST_REPEATED(a_mistake_is_an_error_that_names_the_line, TPI_COUNT(mistakes)) {
    check_file("inputs", &mistakes[_i]);
}

TEST(the_definitions_around_an_error_are_kept) {
    tp_status status = TP_OK;
    tp_params *params =
        try_file("inputs", "a = 1\nstray word\nb = (2\nc =\nd = 4\ne = 1 x\xe9\n", &status);
    ck_assert_int_eq(status, TP_BAD_SYNTAX);
    assert_contains(tp_last_error(), "inputs:2: ");
    assert_contains(tp_last_error(), "and 3 more");
    ck_assert_str_eq(contents(params), "a=1;d=4;");
}

#define BYTES(literal) literal, sizeof(literal) - 1

static const struct {
    const char *bytes;
    size_t count;
    const char *defined, *message;
} encodings[] = {
    {BYTES("\xff\xfex\0=\0\xac\x20\x3d\xd8\0\xde"), "x=\u20ac\U0001f600;",
     "in UTF-16, which AMReX"},
    {BYTES("\xfe\xff\0x\0=\0y"), "x=y;", "in UTF-16, which AMReX"},
    {BYTES("\xff\xfe\0\0x\0\0\0=\0\0\0y\0\0\0"), "x=y;", "in UTF-32, which AMReX"},
    {BYTES("\xff\xfe\n\0x\0\0\xd8"), NULL, "inputs:2: the file is in UTF-16, but damaged"},
    {BYTES("x\0=\0y\0\n\0"), NULL, "UTF-16 without a byte-order mark"},
    {BYTES("a = 1\nb = 2\0 3\n"), NULL, "inputs:2: a NUL byte"},
};

TEST_REPEATED(only_a_byte_order_mark_makes_a_file_other_than_utf8, TPI_COUNT(encodings)) {
    FILE *file = fopen("inputs", "w");
    ck_assert(file && fwrite(encodings[_i].bytes, encodings[_i].count, 1, file) && !fclose(file));
    tp_params *params = empty_set();
    const char *defined = encodings[_i].defined;
    ck_assert_int_eq(tp_params_load_file(params, "inputs"), defined ? TP_OK : TP_BAD_SYNTAX);
    ck_assert_str_eq(contents(params), defined ? defined : "");
    assert_contains(defined ? captured_stderr() : tp_last_error(), encodings[_i].message);
}

TEST(a_file_is_read_between_the_definitions_around_its_name) {
    write_file("more", "a = 2\nb = 2\nc = 2\n");
    ck_assert_str_eq(contents(set_of("a = 1\nFILE = more\nb = 3")), "a=2;b=3;c=2;");
    ck_assert_str_eq(contents(set_of("[s]\nFILE = more FILE = more c = 3 d = 4")),
                     "a=2;b=2;c=2;s.c=3;s.d=4;");
}

TEST(defined_names_steer_the_directives) {
    tp_params *params = empty_set();
    tp_params_define(params, "AMREX_SPACEDIM", 2);
    tp_params_define(params, "AMREX_USE_GPU", 1);
    tp_params_define(params, "LEVEL", 12);
    ck_assert_int_eq(tp_params_load_text(params,
                                         "#if AMREX_SPACEDIM == 2\na = 1\n#endif\n"
                                         "#ifdef AMREX_USE_GPU\nb = 1\n#endif\n"
                                         "#if LEVEL > 12\nc = 1\n#elif LEVEL\nd = 1\n#endif\n"),
                     TP_OK);
    ck_assert_str_eq(contents(params), "a=1;b=1;d=1;");
}
