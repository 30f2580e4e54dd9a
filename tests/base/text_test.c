#include "base/escape.h"
#include "base/memory.h"
#include "base/text.h"
#include "support/test.h"

#include <math.h>
#include <stdio.h>

#define assert_like_printf(...)                                                                    \
    do {                                                                                           \
        char ours[512], theirs[512];                                                               \
        snprintf(theirs, sizeof theirs, __VA_ARGS__);                                              \
        if (strcmp(tpi_format(ours, sizeof ours, __VA_ARGS__), theirs) != 0)                       \
            ck_assert_str_eq(ours, theirs);                                                        \
    } while (0)

static void assert_double_like_printf(double value, int precision) {
    assert_like_printf("%.*g|%.*e", precision, value, precision, value);
    assert_like_printf("%.*f", precision, value);
}

TEST(doubles_are_rounded_exactly_as_printf_rounds_them) {
    const double edges[] = {0,    -0.0,   0.5,     1.5,    2.5,      0.125,    9999.5,    0.99995,
                            1e-5, 0.0001, 99999.5, 5e-324, 1.79e308, INFINITY, -INFINITY, NAN};
    for (size_t i = 0; i < TPI_COUNT(edges); i++)
        for (int precision = 0; precision < 20; precision++)
            assert_double_like_printf(edges[i], precision);
    uint64_t seed = 1;
    for (int i = 0; i < 60000; i++) {
        int range = i % 4 ? 80 : 2040;
        int exponent = (int)random_below(&seed, range) - range / 2 - 40;
        double mantissa = (double)random_below(&seed, i % 3 ? 1ULL << 53 : 4096);
        assert_double_like_printf(ldexp(mantissa, exponent), (int)random_below(&seed, 19));
    }
}

TEST(flags_widths_and_sizes_follow_printf) {
    assert_like_printf("%d %5d %-5d| %05d %+d %lld", -1, 42, 42, -42, 7, (long long)INT64_MIN);
    assert_like_printf("%zu %lu %04x %c %% %*s|%-*s|%.2s", SIZE_MAX, 3UL, 255U, 'c', 4, "a", 4, "b",
                       "cde");
    assert_like_printf("%11.4g%7.2f%%%+.1f %08.3f", 7.003e-5, 70.41, 2.0, -1.5);
}

TEST(a_fixed_text_is_cut_and_says_so) {
    char buffer[4];
    tpi_text text = tpi_text_in(buffer, sizeof buffer);
    tpi_put(&text, "abcdef");
    ck_assert_str_eq(buffer, "abc");
    ck_assert(text.failed);
}

TEST(a_text_that_cannot_grow_keeps_what_it_has) {
    tpi_text text = {0};
    tpi_put(&text, "kept");
    tpi_memory_fail_at(1);
    tpi_put_repeated(&text, 'x', 1 << 20);
    ck_assert(text.failed);
    ck_assert_mem_eq(tpi_text_string(&text), "keptx", 5);
    tpi_text_release(&text);
}

TEST(hostile_names_stay_text) {
    char buffer[128];
    const char *name = "</script>\"\\\n\x1b[0m\xff\xc3\xa9\xed\xa0\x80";
    tpi_text text = tpi_text_in(buffer, sizeof buffer);
    tpi_put_json(&text, name);
    ck_assert_str_eq(
        buffer, "\"\\u003c/script>\\\"\\\\\\n\\u001b[0m\\\\xff\xc3\xa9\\\\xed\\\\xa0\\\\x80\"");
    tpi_text_cut(&text, 0);
    tpi_put_printable(&text, name);
    ck_assert_str_eq(buffer, "</script>\"\\\\x0a\\x1b[0m\\xff\xc3\xa9\\xed\\xa0\\x80");
}
