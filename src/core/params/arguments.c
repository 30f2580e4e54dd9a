#include "core/params/arguments.h"

#include "core/params/characters.h"
#include "core/params/message.h"

#include <errno.h>
#include <sys/stat.h>

static const tpi_key_source command_line = {.name = TPI_COMMAND_LINE};
static const tpi_place nowhere = {.source = &command_line};

static bool is_file(const char *word) {
    int saved = errno;
    struct stat about;
    bool found = stat(word, &about) == 0 && S_ISREG(about.st_mode);
    errno = saved;
    return found;
}

static bool is_inputs_file(const char *word) {
    const char *slash = strrchr(word, '/'), *name = slash ? slash + 1 : word;
    const char *dot = strrchr(name, '.');
    return (strstr(name, "inputs") || (dot && tpi_spells(dot, strlen(dot), ".ini"))) &&
           is_file(word);
}

/* A program's own options may hold an =, but hardly with a dotted name before it. */
static bool is_override(const char *word, bool dotted) {
    const char *name = dotted ? word + strspn(word, "-") : word;
    size_t length = tpi_name_length(name);
    return length && name[length] == '=' && (!dotted || memchr(name, '.', length));
}

/* As in AMReX, a first word such as -h leaves all the words to the program. Those that are surely
 * meant for us are told of now, and those that may be, when the program first asks for a key. */
static void warn_of_option(tpi_keyset *table, char **words, int count) {
    const char *sure = NULL, *likely = NULL;
    for (char **word = words; word < words + count && !sure; word++) {
        if (is_override(*word, true) || is_inputs_file(*word))
            sure = *word;
        else if (!likely && (is_override(*word, false) || is_file(*word)))
            likely = *word;
    }
    if (!sure && !likely)
        return;
    char message[TPI_MESSAGE_BYTES];
    tpi_format(message, sizeof message,
               TPI_COMMAND_LINE ": the arguments, such as \"%.200s\", were not read, because the "
                                "first is the option %.100s; write: PROGRAM [inputs-file] "
                                "[key=value ...] -- [options]",
               sure ? sure : likely, words[0]);
    table->told_of_arguments = sure;
    if (sure)
        tpi_deliver(table, nowhere, false, message);
    else
        TPI_STORE(table->unread_arguments, tpi_pool_string(&table->pool, message));
}

static void warn_of_misplaced_file(tpi_keyset *table, char **words, int count) {
    if (is_file(words[0])) {
        tpi_warn_at(table, nowhere,
                    "\"%.200s\" is read as key=value, not as the inputs file, because it holds an "
                    "=; write FILE='\"%.200s\"'",
                    words[0], words[0]);
        return;
    }
    for (int i = 1; i < count; i++) {
        size_t before = strlen(words[i - 1]);
        if (before && words[i - 1][before - 1] != '=' && !strchr(words[i], '=') &&
            is_inputs_file(words[i])) {
            tpi_warn_at(table, nowhere,
                        "\"%.200s\" is read as a further value; an inputs file must come first",
                        words[i]);
            return;
        }
    }
}

static void warn_of_comment(tpi_keyset *table, char **words, int count) {
    bool quoted = false;
    for (int i = 0; i + 1 < count; i++) {
        if (words[i][0] == '#' && !quoted) {
            tpi_warn_at(table, nowhere, "\"%.200s\" starts a comment, which hides \"%.200s\"%s",
                        words[i], words[i + 1], i + 2 < count ? " and the rest" : "");
            return;
        }
        for (const char *at = words[i]; (at = strchr(at, '"')); at++)
            quoted = !quoted;
    }
}

tpi_arguments tpi_sort_arguments(tpi_keyset *table, int argc, char **argv) {
    if (!argv || argc < 2 || !argv[1])
        return (tpi_arguments){0};
    char **words = argv + 1;
    int count = 0;
    while (count + 1 < argc && words[count] && strcmp(words[count], "--") != 0)
        count++;
    if (count && words[0][0] == '-')
        warn_of_option(table, words, count);
    if (!count || words[0][0] == '-')
        return (tpi_arguments){0};
    bool has_file = !strchr(words[0], '=') && !(count > 1 && words[1][0] == '=');
    if (!has_file)
        warn_of_misplaced_file(table, words, count);
    warn_of_comment(table, words + has_file, count - has_file);
    return (tpi_arguments){has_file && words[0][0] ? words[0] : NULL, words + has_file,
                           count - has_file};
}
