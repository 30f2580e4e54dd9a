#include "base/compiler.h"
#include "base/suggest.h"
#include "support/test.h"

static const char *const known[] = {"report", "diff", "run", "params", "print_threshold", "v"};

static const char *const cases[][2] = {
    {"reprot", "report"}, {"dif", "diff"},      {"difff", "diff"},
    {"rnu", "run"},       {"PARAMS", "params"}, {"print", "print_threshold"},
    {"x", NULL},          {"", NULL},           {"merge", NULL},
    {"pr", NULL},         {"parmas", "params"}, {"prnt_treshhold", "print_threshold"},
};

static const char *nearest(const char *typed, const char *const *words, size_t count) {
    tpi_suggestion suggestion = {.typed = typed};
    for (size_t i = 0; i < count; i++)
        tpi_suggest_offer(&suggestion, words[i]);
    return suggestion.best;
}

TEST_REPEATED(only_a_near_word_is_suggested, TPI_COUNT(cases)) {
    ck_assert_pstr_eq(nearest(cases[_i][0], known, TPI_COUNT(known)), cases[_i][1]);
}

TEST(the_nearest_word_wins_wherever_it_stands) {
    static const char *const words[] = {"max_steps_2", "max_stop", "max_step"};
    ck_assert_str_eq(nearest("max_setp", words, TPI_COUNT(words)), "max_step");
}
