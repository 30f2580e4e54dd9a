/* Sets for tests to read. Each lasts until the next is made. */
#ifndef TESTS_PARAMS_SETS_H
#define TESTS_PARAMS_SETS_H

#include "base/memory.h"
#include "core/params/params.h"
#include "support/test.h"

#include <stdlib.h>

#define WORDS(...) ((char **)(const char *[]){__VA_ARGS__})

/* It also starts capturing stderr afresh. */
tp_params *empty_set(void);
/* Writes `text` to `path` and loads it. */
tp_params *try_file(const char *path, const char *text, tp_status *status);
/* The same for the file "inputs", which must load. */
tp_params *set_of(const char *text);

/* Every definition, as `a=1|2;b=x;`. It lasts until the next call. */
const char *contents(tp_params *params);

double real_of(tp_params *params, const char *key);
long integer_of(tp_params *params, const char *key);

/* A file, what it defines (NULL if it must fail), and part of its error or warning (NULL: none). */
typedef struct file_case {
    const char *text, *defined, *message;
} file_case;

void check_file(const char *path, const file_case *expected);

#endif
