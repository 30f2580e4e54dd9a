#include "command/cli/cli.h"
#include "support/test.h"

#include <sys/wait.h>
#include <unistd.h>

static bool quiet;
static const char *output;
static tpi_cli_list defines;
static double limit;
static size_t depth;
static int format;
static tpi_cli_words words;

static const char *const formats[] = {"tree", "json", NULL};
static const tpi_cli_option options[] = {
    {"quiet", 'q', NULL, "", .flag = &quiet},
    {"output", 'o', "FILE", "", .text = &output},
    {"define", 'D', "NAME", "", .list = &defines},
    {"limit", 0, "PERCENT", "", .number = &limit},
    {"depth", 0, "N", "", .count = &depth},
    {"format", 0, "FORMAT", "", .choice = &format, .choices = formats},
};

static tpi_cli_command command = {"try", "FILE",  "",
                                  NULL,  options, .option_count = TPI_COUNT(options)};

static void parse(const char *line) {
    static char copy[256], *argv[32];
    int argc = 0;
    tpi_format(copy, sizeof copy, "try %s", line);
    for (char *word = strtok(copy, " "); word; word = strtok(NULL, " "))
        argv[argc++] = word;
    words = tpi_cli_parse(&command, argc, argv);
}

static void parse_line(const void *line) {
    parse(line);
}

static void write_out(const void *text) {
    tpi_cli_write("out", text);
}

/* An error ends the process, so it is made in a child. */
static int exit_status(void (*action)(const void *), const void *argument) {
    int status = 0;
    if (fork() == 0) {
        action(argument);
        _exit(TPI_EXIT_OK);
    }
    ck_assert(wait(&status) > 0 && WIFEXITED(status));
    return WEXITSTATUS(status);
}

TEST(options_take_every_spelling_and_mix_with_words) {
    parse("a -q --output=x - -oy --limit 2.5% -D A=1 --define=B=2 --depth 3 "
          "--format json -- --depth");
    ck_assert(quiet && limit == 2.5 && depth == 3 && format == 1 && defines.count == 2);
    ck_assert_str_eq(output, "y");
    ck_assert_str_eq(defines.items[1], "B=2");
    ck_assert(words.count == 3 && words.before_dashes == 2 && !words.items[3]);
    ck_assert_str_eq(words.items[1], "-");
    ck_assert_str_eq(words.items[2], "--depth");
}

static const char *const outputs[][2] = {
    {"-o=x", "x"}, {"-o==x", "=x"}, {"-o =x", "=x"},       {"--output==x", "=x"},
    {"-o=", ""},   {"-o --", "--"}, {"--output -q", "-q"},
};

TEST_REPEATED(an_equals_sign_is_dropped_only_where_it_touches_the_option, TPI_COUNT(outputs)) {
    parse(outputs[_i][0]);
    ck_assert_str_eq(output, outputs[_i][1]);
    ck_assert_uint_eq(words.count, 0);
}

TEST(options_may_follow_words_under_posixly_correct_too) {
    setenv("POSIXLY_CORRECT", "1", 1);
    parse("a -q b");
    ck_assert(quiet && words.count == 2);
}

TEST(an_override_may_start_with_a_dash_and_hold_the_letters_of_options) {
    command.takes_overrides = true;
    parse("a= -8.5 -xq -xo y -h --fast -DN");
    ck_assert(words.count == 7 && !quiet && !output && defines.count == 1);
    capture_stderr();
    ck_assert_int_eq(exit_status(parse_line, "-8 a"), TPI_EXIT_USAGE);
    ck_assert_int_eq(exit_status(parse_line, "a --qui"), TPI_EXIT_USAGE);
}

static const char *const mistakes[][2] = {
    {"--fromat=json", "unknown option '--fromat'; did you mean '--format'?"},
    {"-output x", "did you mean '--output'?"},
    {"--out x", "unknown option '--out'; did you mean '--output'?"},
    {"--out", "unknown option '--out'; did you mean '--output'?"},
    {"--de=1", "unknown option '--de'\n"},
    {"-qox", "unknown option '-qox'\n"},
    {"a -o", "--output needs a value"},
    {"-z", "unknown option '-z'\n"},
    {"--format jsno", "not one of tree, json; did you mean 'json'?"},
    {"--output", "--output needs a value"},
    {"--quiet=1", "--quiet takes no value"},
    {"--limit nan", "needs a number"},
    {"--limit -1", "needs a number"},
    {"--limit=", "needs a number"},
    {"--depth 1.5", "needs a whole number"},
    {"--depth 99999999999999999999", "needs a whole number"},
    {"--\033[2J", "'--\\x1b[2J'"},
};

TEST_REPEATED(a_mistake_is_a_usage_error_that_names_it, TPI_COUNT(mistakes)) {
    capture_stderr();
    ck_assert_int_eq(exit_status(parse_line, mistakes[_i][0]), TPI_EXIT_USAGE);
    assert_contains(captured_stderr(), mistakes[_i][1]);
    assert_contains(captured_stderr(), "tinyprof try --help");
}

TEST(a_text_that_ran_out_of_memory_leaves_the_old_file) {
    char buffer[4];
    tpi_text text = tpi_text_in(buffer, sizeof buffer);
    tpi_put(&text, "too long");
    write_file("out", "old");
    capture_stderr();
    ck_assert_int_eq(exit_status(write_out, &text), TPI_EXIT_FAILURE);
    ck_assert_str_eq(read_file("out"), "old");
}
