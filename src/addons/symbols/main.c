/* tinyprof-symbols names places in programs, for the library and the command. As a process of its
 * own, it brings no library into a program, and a damaged file harms nobody else.
 *
 *     tinyprof-symbols functions|lines RUNNING_PROGRAM START_TIME CPU_SECONDS
 *
 * Its input has three fields for each file: path, build id, and hexadecimal offsets with a blank
 * after each. Its output has one for each offset, which is empty if unknown. A field ends with NUL.
 */
#include "addons/symbols/binary.h"
#include "addons/symbols/functions.h"
#include "addons/symbols/lines.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct asked_file {
    char *path, *build_id, *offsets;
    struct asked_file *next;
} asked_file;

static char *read_field(void) {
    char *field = NULL;
    size_t bytes = 0;
    if (getdelim(&field, &bytes, '\0', stdin) >= 0)
        return field;
    free(field);
    return NULL;
}

/* All at once, since the answers go to the same file. */
static asked_file *read_question(tpi_pool *pool) {
    asked_file *first = NULL, **last = &first;
    for (asked_file file = {0};
         (file.path = read_field()) && (file.build_id = read_field()) &&
         (file.offsets = read_field()) && (*last = TPI_NEW(pool, asked_file, 1));
         last = &(*last)->next)
        **last = file;
    return first;
}

static void answer(const char *field) {
    fwrite(field, 1, strlen(field) + 1, stdout);
}

static void answer_functions(tpi_binary *binary, const uint64_t *offsets, size_t count) {
    tpi_symbol_table *table = binary ? tpi_symbols_read(binary) : NULL;
    for (size_t i = 0; i < count; i++)
        answer(table ? tpi_function_at(table, offsets[i]) : "");
}

static void answer_lines(tpi_binary *binary, const uint64_t *offsets, size_t count, double budget) {
    for (size_t i = 0; i < count; i++)
        answer(binary && (double)clock() < budget * CLOCKS_PER_SEC ? tpi_line_at(binary, offsets[i])
                                                                   : "");
}

int main(int argc, char **argv) {
    static tpi_pool pool;
    bool wants_lines = argc > 1 && strcmp(argv[1], "lines") == 0;
    if (argc != 5 || (!wants_lines && strcmp(argv[1], "functions") != 0)) {
        fputs("tinyprof-symbols serves tinyprof. To name a profile's functions: tinyprof report "
              "PROFILE\n",
              stderr);
        return 2;
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);

    for (const asked_file *file = read_question(&pool); file; file = file->next) {
        uint64_t *offsets = NULL;
        size_t count = 0;
        for (const char *at = file->offsets; strchr(at, ' '); at = strchr(at, ' ') + 1)
            TPI_APPEND(&pool, offsets, count, strtoull(at, NULL, 16));
        tpi_binary binary = {file->path, file->build_id, .pool = &pool};
        bool is_open = tpi_binary_open(&binary, argv[2], strtoll(argv[3], NULL, 10));
        if (wants_lines)
            answer_lines(is_open ? &binary : NULL, offsets, count, strtod(argv[4], NULL));
        else
            answer_functions(is_open ? &binary : NULL, offsets, count);
        dwfl_end(binary.session);
        if (pool.failed || fflush(stdout) != 0)
            return 1;
    }
    return pool.failed;
}
