/* Keys that nothing read. */
#include "sets.h"

static const char *described(tp_params *params, bool all, size_t unused) {
    static tpi_text text;
    tpi_text_cut(&text, 0);
    ck_assert_uint_eq(tpi_params_describe_unused(params, all, &text), unused);
    return tpi_text_string(&text);
}

TEST(unused_keys_are_listed_with_likely_typos_first) {
    tp_params *params = set_of("other = 1\namr.max_levle = 2\nn = 3\nm = n\ncfl = 1\n");
    real_of(params, "m");
    tp_params_int_default(params, "amr.max_level", &(int){0});
    tp_params_contains(params, "hydro.cfl");
    ck_assert_str_eq(described(params, false, 3),
                     "inputs:2: amr.max_levle = \"2\" was never read; did you mean amr.max_level?\n"
                     "inputs:5: cfl = \"1\" was never read; did you mean hydro.cfl?\n"
                     "inputs:1: other = \"1\" was never read\n");
}

TEST(a_shortened_prefix_is_a_likely_typo_but_another_prefix_is_not) {
    tp_params *params = set_of("geom.prob_lo = 0\nparticles.prob_lo = 0\n");
    tp_params_contains(params, "geometry.prob_lo");
    ck_assert_str_eq(
        described(params, false, 2),
        "inputs:1: geom.prob_lo = \"0\" was never read; did you mean geometry.prob_lo?\n"
        "inputs:2: particles.prob_lo = \"0\" was never read\n");
}

TEST(an_excuse_covers_a_key_and_those_under_it) {
    tp_params *params = set_of("amr = 1\namr.n = 1\namrex.n = 1\nx = 1\n");
    tp_params_excuse(params, "amr");
    tpi_params_mark_used(params, "x");
    const char *key = NULL;
    ck_assert_uint_eq(tp_params_unused(params, &key, 1), 1);
    ck_assert_str_eq(key, "amrex.n");
    tp_params_excuse(params, "");
    ck_assert_uint_eq(tp_params_unused(params, NULL, 0), 0);
}

TEST(a_host_with_its_own_parser_gets_a_short_list_or_none) {
    tp_params *params = set_of("solver.tolerence = 1\n");
    for (int i = 0; i < 200; i++) {
        char line[40];
        tp_params_load_text(params, tpi_format(line, sizeof line, "host.key%d = 1", i));
    }
    tp_params_excuse(params, "library");
    tp_params_contains(params, "library.enabled");
    ck_assert_str_eq(described(params, false, 201), "");
    tp_params_contains(params, "solver.tolerance");
    ck_assert_str_eq(
        described(params, false, 201),
        "inputs:1: solver.tolerence = \"1\" was never read; did you mean solver.tolerance?\n"
        "200 other keys were never read through tinyprof\n");
    assert_contains(described(params, true, 201), "host.key199");
}
