/* Each place where iniparser alone would lose or change data. */
#include "sets.h"

#if TPI_HAVE_INIPARSER

static const file_case cases[] = {
    {"Top = 1\n[Amr.Sub]\nN_cell = 32 64\n", "Top=1;Amr.Sub.N_cell=32|64;", NULL},
    {"[s]\na = 1\nA = 2\n[t]\n[s]\na = 3\n", "s.a=3;s.A=2;", NULL},
    {"a = run#1\nb = #fff\nc = x;y\nd = 100%41\n", "a=run#1;b=#fff;c=x;y;d=100%41;", NULL},
    {"a = 1 ; note\nb = x # note\nc = '2';note\nd = ; note\n; e = 1\n", "a=1;b=x;c=2;d=;", NULL},
    {"a = 1;2;3\nb = 12#3\nc = 1;-.5\nd = C#\n", "a=1;2;3;b=12#3;c=1;-.5;d=C#;", NULL},
    {"a = 2;note\n", "a=2;", "x.ini:1: this ; starts a comment"},
    {"a = 1; 2; 3\n", "a=1;", "x.ini:1: this ; starts a comment"},
    {"a = word# two words\n", "a=word;", "x.ini:1: this # starts a comment"},
    {"a = \"x ; y\" ; note\nb = 'say \"hi\"'\nc = \"\"\nd = \" p \"\n",
     "a=x ; y;b=say \"hi\";c=;d= p ;", NULL},
    {"a = \"x y\" \"z\"\nb = [1, 2]\nc = k=v\n", "a=x y|z;b=1|2;c=k=v;", NULL},
    {"a = \"a\",\"b\"\n", NULL, "x.ini:1: text follows the closing quote"},
    {"a = \"x\\\"y\"\n", NULL, "cannot be escaped"},
    {"a = 1\nb = \"x\n", NULL, "x.ini:2: this quote is never closed"},
    {"; note \\\na = 1 ; note \\\nb = 2 \\\n  3\nc = 4\n", "a=1;b=2|3;c=4;", NULL},
    {"a = C:\\dir\\\nb = 1\n", NULL, "x.ini:1: this line ends in \\"},
    {"a = 1 \\\n", NULL, "the last line ends in \\"},
    {"[a] ; x=1\nb = 1\n[ c ] # note\nd = 2\n", "a.b=1;c.d=2;", NULL},
    {"[]\na = 1\n", NULL, "a section needs a name"},
    {"[a] b = 1\n", NULL, "alone on its line"},
    {"[a[1]]\nb = 1\n", "a[1].b=1;", NULL},
    {"[a:b]\nc = 1\n[a]\nb:c = 2\n", "a:b.c=1;a.b:c=2;", NULL},
    {"\xef\xbb\xbf[s]\r\na = caf\u00e9", "s.a=caf\u00e9;", "byte-order mark"},
    {"[s]\ra = 1\rb = 2\r", "s.a=1;s.b=2;", NULL},
    {"a\u00a0=\u00a0\u201cx y\u201d\n", "a=x y;", "curly quote"},
    {"; caf\xe9\n[s] ; \xa0\na = '\x93x' ; \xe9\n", "s.a=\x93x;", NULL},
    {"a = 1\nb\xa0= 2\n", NULL, "x.ini:2: the byte 0xa0 is not UTF-8"},
    {"\n[caf\xe9]\n", NULL, "x.ini:2: the byte 0xe9 is not UTF-8"},
    {"\na = \x96 1\n", NULL, "x.ini:2: the byte 0x96 is not UTF-8"},
    {"a: 1\n", NULL, "x.ini:1: \"a: 1\" is neither"},
    {"a = 1\n  2\n", NULL, "x.ini:2: \"2\" is neither"},
    {"a = \"x\u00a0y\"\n", "a=x\u00a0y;", "non-breaking"},
    {"", "", NULL},
};

TEST_REPEATED(an_ini_file_gives_the_right_value_or_a_clear_error, TPI_COUNT(cases)) {
    check_file("x.ini", &cases[_i]);
}

TEST(ini_values_are_typed_as_any_other) {
    tp_status status = TP_OK;
    tp_params *params = try_file("x.INI", "a = 010\nb = 1e6\nc = 4k\nd = turnip\n", &status);
    ck_assert_int_eq(integer_of(params, "a"), 10);
    ck_assert_int_eq(integer_of(params, "b"), 1000000);
    ck_assert_int_eq(tp_params_int(params, "c", &(int){0}), TP_BAD_VALUE);
    ck_assert_int_eq(tp_params_bool(params, "d", &(bool){0}), TP_BAD_VALUE);
    assert_contains(tp_last_error(), "x.INI:4: d = \"turnip\"");
}

TEST_REPEATED(an_ini_file_reads_another_where_it_names_it, 2) {
    write_file("more", "a = 2\nb = 2\n");
    tp_status status = TP_OK;
    tp_params *params = try_file("x.ini",
                                 _i ? "a = 1\nFILE = more\nb = 3\n[s]\nFILE = x\nc = 4\n"
                                    : "a = 1\nFILE = 'more'\nb = 3\n[s]\nFILE = x\nc = 4\n",
                                 &status);
    ck_assert_str_eq(contents(params), "a=2;b=3;s.FILE=x;s.c=4;");
    ck_assert_uint_eq(tp_params_definition(params, "s.c")->line, 6);
}

TEST(a_large_ini_file_keeps_every_line_and_repeat) {
    tpi_text text = {0};
    for (int i = 0; i < 1000; i++)
        tpi_printf(&text, "k%d = %d\n", i % 250, i);
    tp_status status = TP_OK;
    tp_params *params = try_file("x.ini", text.data, &status);
    ck_assert_uint_eq(tp_params_keys(params, NULL, 0), 250);
    ck_assert_int_eq(integer_of(params, "k7"), 757);
    ck_assert_uint_eq(tp_params_definition(params, "k7")->overridden->line, 508);
    tpi_text_release(&text);
}

TEST(a_long_ini_comment_is_fine_and_a_long_value_is_refused) {
    tpi_text text = {0};
    tpi_printf(&text, "; %2000d\na = 1\nb = %02000d\n", 1, 2);
    tp_status status = TP_OK;
    ck_assert_str_eq(contents(try_file("x.ini", text.data, &status)), "a=1;");
    ck_assert_int_eq(status, TP_OVER_LIMIT);
    assert_contains(tp_last_error(), "x.ini:3: this line is too long");
    tpi_text_release(&text);
}

#else

TEST(an_ini_file_is_refused_without_iniparser) {
    check_file("x.ini", &(file_case){"a = 1\n", NULL, "built without iniparser"});
}

#endif
