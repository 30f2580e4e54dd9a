/* Seeded properties. A failure's repeat number is its seed. */
#include "command/params/dump.h"
#include "sets.h"

#include <math.h>
#include <stdio.h>

enum { SEEDS = 8, ROUNDS = 100 };

#define PICK(state, choices) ((choices)[random_below(state, TPI_COUNT(choices))])

static const char *awkward_text(uint64_t *state, char buffer[100]) {
    static const char *const parts[] = {
        "a", "B", "1", ".", " ", "\t",   "\n", "#", "=",      "\\",     "(",      ")",      "{",
        "}", "[", "]", ",", "'", "x\"x", "&",  "-", "\u00e9", "\u00a0", "\u201c", "\u2013", "\xff"};
    tpi_text text = tpi_text_in(buffer, 100);
    for (uint64_t left = random_below(state, 6); left; left--) {
        const char *part = PICK(state, parts);
        /* A line that starts with & opens a namelist, even inside quotes. */
        tpi_put(&text, part[0] == '&' && (strchr(buffer, '\n') || strchr(buffer, '"')) ? "" : part);
        if (part[0] == '&')
            break;
    }
    return buffer;
}

TEST_REPEATED(a_dump_reads_back_to_the_same_values, SEEDS) {
    uint64_t state = _i;
    tp_params *written = tp_params_create();
    tpi_text dump = {0};
    for (int round = 0; round < ROUNDS; round++) {
        char key[120], buffers[4][100];
        const char *values[3];
        size_t count = random_below(&state, 4);
        for (size_t i = 0; i < count; i++)
            values[i] = awkward_text(&state, buffers[i]);
        tpi_format(key, sizeof key, "k%s%d", awkward_text(&state, buffers[3]), round);
        ck_assert_int_eq(tp_params_set_string_array(written, key, values, count), TP_OK);
        ck_assert_msg(tpi_dump_definition(&dump, key, tp_params_definition(written, key)), "%s",
                      contents(written));
        tpi_put(&dump, "\n");
    }
    char *expected = strdup(contents(written));
    ck_assert_str_eq(contents(set_of(dump.data)), expected);
    free(expected);
    tpi_text_release(&dump);
    tp_params_destroy(written);
}

TEST_REPEATED(a_number_that_is_set_reads_back_exactly, SEEDS) {
    uint64_t state = _i;
    tp_params *params = empty_set();
    for (int round = 0; round < ROUNDS; round++) {
        union {
            uint64_t bits;
            double real;
            long integer;
        } any = {random_below(&state, 1ULL << 32) << 32};
        any.bits |= random_below(&state, 1ULL << 32);
        tp_params_set_double(params, "real", any.real);
        tp_params_set_long(params, "integer", any.integer);
        ck_assert(isnan(any.real) ? isnan(real_of(params, "real"))
                                  : real_of(params, "real") == any.real);
        ck_assert_int_eq(integer_of(params, "integer"), any.integer);
    }
}

TEST_REPEATED(the_last_definition_of_the_last_source_wins, SEEDS) {
    enum { KEYS = 12, SOURCES = 6 };
    uint64_t state = _i;
    int expected[KEYS] = {0}, serial = 0;
    char sources[SOURCES][400], joined[900];
    for (int source = 0; source < SOURCES; source++) {
        tpi_text text = tpi_text_in(sources[source], sizeof sources[source]);
        for (uint64_t left = random_below(&state, 10); left; left--) {
            int key = (int)random_below(&state, KEYS);
            expected[key] = random_below(&state, 5) ? ++serial : 0;
            if (expected[key])
                tpi_printf(&text, "k%d = %d\n", key, serial);
            else
                tpi_printf(&text, "UNSET = k%d\n", key);
        }
    }
    setenv("AMREX_DEFAULT_INIT", sources[0], 1);
    write_file("inputs",
               tpi_format(joined, sizeof joined, "%sFILE = more\n%s", sources[1], sources[3]));
    write_file("more", sources[2]);
    setenv("TINYPROF_PARAMS", sources[4], 1);
    tp_params *params = empty_set();
    ck_assert_int_eq(tp_params_load_args(params, 3, WORDS("app", "inputs", sources[5])), TP_OK);
    for (int key = 0; key < KEYS; key++) {
        int value = 0;
        tp_params_int(params, tpi_format(joined, sizeof joined, "k%d", key), &value);
        ck_assert_int_eq(value, expected[key]);
    }
}

typedef struct saving {
    int encoding; /* 0: UTF-8; then UTF-16, little- and big-endian */
    const char *line_end;
} saving;

static void save_character(FILE *file, const saving *how, uint32_t c) {
    if (how->encoding)
        fprintf(file, "%c%c", how->encoding == 1 ? c & 0xff : c >> 8,
                how->encoding == 1 ? c >> 8 : c & 0xff);
    else if (c < 0x80)
        fputc((int)c, file);
    else if (c < 0x800)
        fprintf(file, "%c%c", 0xc0 | c >> 6, 0x80 | (c & 0x3f));
    else
        fprintf(file, "%c%c%c", 0xe0 | c >> 12, 0x80 | (c >> 6 & 0x3f), 0x80 | (c & 0x3f));
}

static void save_as_a_person_might(const char *clean, uint64_t *state) {
    static const uint32_t blanks[] = {' ', '\t', 0xa0, 0x202f},
                          dashes[] = {'-', 0x2013, 0x2014, 0x2212};
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    saving how = {(int)random_below(state, 3), NULL};
    how.line_end = PICK(state, line_ends);
    bool curly = random_below(state, 2), quoted = false;
    FILE *file = fopen("saved", "w");
    if (random_below(state, 2) || how.encoding)
        save_character(file, &how, 0xfeff);
    for (const char *at = clean; *at && (at[1] || random_below(state, 2)); at++) {
        quoted ^= *at == '"';
        uint32_t c = *at == '"' && curly ? 0x201dU - quoted : (uint32_t)*at;
        if (!quoted && (c == ' ' || c == '-'))
            c = c == ' ' ? PICK(state, blanks) : PICK(state, dashes);
        for (const char *end = how.line_end; c == '\n' && *end; end++)
            save_character(file, &how, (uint32_t)*end);
        if (c != '\n')
            save_character(file, &how, c);
    }
    fclose(file);
}

TEST_REPEATED(a_file_saved_in_any_way_gives_the_clean_values, SEEDS) {
    static const char clean[] = "# A comment, with \"quotes\"\nlo = -1.5 -2e-3 \\\n  4 # more\n"
                                "#if AMREX_SPACEDIM == 2\nn = 2\n#else\nn = 3\n#endif\n"
                                "&list\n x = 1\n/\n[s]\nname = \"two words\" \"\"\n"
                                "v = [ -1, \"a b\" ]\nm = {{1, -2}, {3, 4}}\nlast = x-y\n";
    char *expected = strdup(contents(set_of(clean)));
    uint64_t state = _i;
    for (int round = 0; round < ROUNDS; round++) {
        save_as_a_person_might(clean, &state);
        tp_params *params = empty_set();
        ck_assert_msg(tp_params_load_file(params, "saved") == TP_OK, "%s", tp_last_error());
        ck_assert_str_eq(contents(params), expected);
    }
    free(expected);
}
