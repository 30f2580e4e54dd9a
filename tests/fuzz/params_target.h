/* What the fuzzers of parameters share: loading bytes as a file, and reading all that it defines.
 */
#ifndef TESTS_FUZZ_PARAMS_TARGET_H
#define TESTS_FUZZ_PARAMS_TARGET_H

#include "base/error.h"
#include "core/params/params.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_KEYS = 64, MOST_VALUES = 16 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct input {
    const uint8_t *data;
    size_t size;
} input;

/* No real file is opened: a name that starts with "in" is the input, and "half" is its half. */
static inline tp_status read_input(void *user, const char *path, tpi_text *contents) {
    const input *in = user;
    if (strncmp(path, "in", 2) != 0 && strcmp(path, "half") != 0)
        return TPI_FAIL(TP_IO_ERROR, "no such file");
    tpi_put_bytes(contents, (const char *)in->data, in->size / (path[0] == 'h' ? 2 : 1));
    return TP_OK;
}

static inline void check_finding(void *user, bool is_error, const char *message, const char *line,
                                 size_t column) {
    (void)user, (void)is_error;
    if (!message[0] || column > (line ? strcspn(line, "\r\n") : 0))
        abort();
}

static inline tp_params *new_set(input *in) {
    tp_params *params = tp_params_create();
    tpi_params_set_reader(params, read_input, in);
    tpi_params_set_listener(params, check_finding, NULL);
    return params;
}

static inline void read_every_way(tp_params *params, const char *key) {
    double reals[MOST_VALUES];
    long integers[MOST_VALUES];
    const char *strings[MOST_VALUES];
    size_t count = 0, columns = 0;
    bool truth = false;
    tp_params_double(params, key, reals);
    tp_params_long(params, key, integers);
    tp_params_bool(params, key, &truth);
    tp_params_double_array(params, key, reals, MOST_VALUES, &count);
    tp_params_long_array(params, key, integers, MOST_VALUES, &count);
    tp_params_string_array(params, key, strings, MOST_VALUES, &count);
    tp_params_double_expression(params, key, reals);
    tp_params_long_expression(params, key, integers);
    tp_params_double_table(params, key, reals, MOST_VALUES, &count, &columns);
    tpi_params_bytes(params, key, &count);
}

#endif
