/* Parameters, read as AMReX's ParmParse reads them. Every call is safe from any thread.
 * Strings that are passed in are copied; strings that are handed out last as long as their set.
 * A NULL set, key or result pointer gives TP_BAD_CALL (or 0, false or NULL). */
#ifndef TINYPROF_PARAMS_H
#define TINYPROF_PARAMS_H

#include "status.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A set of parameters, or a view of one. */
typedef struct tp_params tp_params;

/* What tp_initialize read. Never NULL, and the same before, during and after a run. */
TP_API tp_params *tp_params_global(void);

/* An empty set, apart from the global one; NULL if memory ran out. */
TP_API tp_params *tp_params_create(void);
/* Also ends the set's views and strings. Does nothing to NULL, a view or the global set. */
TP_API void tp_params_destroy(tp_params *params);

/* A view in which `key` stands for `prefix.key`. Views nest, and belong to their set: the same
 * prefix gives the same view. NULL if memory ran out. */
TP_API tp_params *tp_params_view(tp_params *params, const char *prefix);

/* Loading. Later definitions win, and a view's prefix plays no part. After an error the rest is
 * still read, and the first error is returned. A file whose name ends in .ini is read as INI. */
TP_API tp_status tp_params_load_file(tp_params *params, const char *path);
TP_API tp_status tp_params_load_text(tp_params *params, const char *text);
/* Reads the environment, inputs file and command line as tp_initialize does. */
TP_API tp_status tp_params_load_args(tp_params *params, int argc, char **argv);

/* Gives `name` a value for #if and #ifdef in what is loaded later. AMREX_SPACEDIM starts as 3. */
TP_API tp_status tp_params_define(tp_params *params, const char *name, long value);

/* A name in an expression is looked up as written, then under the parser prefix of the view that
 * reads, then under that of the set. "" removes the prefix. */
TP_API tp_status tp_params_set_parser_prefix(tp_params *params, const char *prefix);

/* Reading. A missing key gives TP_NOT_FOUND, and a value of the wrong type or out of range
 * TP_BAD_VALUE. No failure changes `out`, so a default is just an initial value.
 * These read the first value, and warn once if there are more. */
TP_API tp_status tp_params_int(tp_params *params, const char *key, int *out);
TP_API tp_status tp_params_long(tp_params *params, const char *key, long *out);
TP_API tp_status tp_params_double(tp_params *params, const char *key, double *out);
TP_API tp_status tp_params_bool(tp_params *params, const char *key, bool *out);
TP_API tp_status tp_params_string(tp_params *params, const char *key, const char **out);

/* The value at `index`, from 0. An index past the end gives TP_BAD_VALUE. */
TP_API tp_status tp_params_int_at(tp_params *params, const char *key, size_t index, int *out);
TP_API tp_status tp_params_long_at(tp_params *params, const char *key, size_t index, long *out);
TP_API tp_status tp_params_double_at(tp_params *params, const char *key, size_t index, double *out);
TP_API tp_status tp_params_bool_at(tp_params *params, const char *key, size_t index, bool *out);
TP_API tp_status tp_params_string_at(tp_params *params, const char *key, size_t index,
                                     const char **out);

/* All the values, and their number in `*count`. More than `capacity` give TP_BAD_VALUE.
 * If `count` is NULL, there must be exactly `capacity`. */
TP_API tp_status tp_params_int_array(tp_params *params, const char *key, int *out, size_t capacity,
                                     size_t *count);
TP_API tp_status tp_params_long_array(tp_params *params, const char *key, long *out,
                                      size_t capacity, size_t *count);
TP_API tp_status tp_params_double_array(tp_params *params, const char *key, double *out,
                                        size_t capacity, size_t *count);
TP_API tp_status tp_params_bool_array(tp_params *params, const char *key, bool *out,
                                      size_t capacity, size_t *count);
TP_API tp_status tp_params_string_array(tp_params *params, const char *key, const char **out,
                                        size_t capacity, size_t *count);

/* Like the plain reads, but a missing key is defined as `*value`, so that the saved profile shows
 * it, and gives TP_OK. */
TP_API tp_status tp_params_int_default(tp_params *params, const char *key, int *value);
TP_API tp_status tp_params_long_default(tp_params *params, const char *key, long *value);
TP_API tp_status tp_params_double_default(tp_params *params, const char *key, double *value);
TP_API tp_status tp_params_bool_default(tp_params *params, const char *key, bool *value);
TP_API tp_status tp_params_string_default(tp_params *params, const char *key, const char **value);

/* All the values as one expression, such as `a = 1 + 2`: AMReX's queryWithParser. */
TP_API tp_status tp_params_long_expression(tp_params *params, const char *key, long *out);
TP_API tp_status tp_params_double_expression(tp_params *params, const char *key, double *out);

/* A table, {{1,2},{3,4}} or [[1,2],[3,4]], row by row. Rows of unequal length, or more than
 * `capacity` values, give TP_BAD_VALUE. If `out` is NULL, only the shape is read. */
TP_API tp_status tp_params_double_table(tp_params *params, const char *key, double *out,
                                        size_t capacity, size_t *rows, size_t *columns);

/* These two count as reading the key. A missing key has 0 values. */
TP_API bool tp_params_contains(tp_params *params, const char *key);
TP_API size_t tp_params_count(tp_params *params, const char *key);

/* TP_OK if `key` is defined. If not, TP_NOT_FOUND, and tp_last_error names any unread key that
 * looks like a misspelling of it. */
TP_API tp_status tp_params_require(tp_params *params, const char *key);

/* Setting. Each call adds a definition, which wins until a later one is set or loaded. */
TP_API tp_status tp_params_set_int(tp_params *params, const char *key, int value);
TP_API tp_status tp_params_set_long(tp_params *params, const char *key, long value);
TP_API tp_status tp_params_set_double(tp_params *params, const char *key, double value);
TP_API tp_status tp_params_set_bool(tp_params *params, const char *key, bool value);
TP_API tp_status tp_params_set_string(tp_params *params, const char *key, const char *value);
TP_API tp_status tp_params_set_int_array(tp_params *params, const char *key, const int *values,
                                         size_t count);
TP_API tp_status tp_params_set_long_array(tp_params *params, const char *key, const long *values,
                                          size_t count);
TP_API tp_status tp_params_set_double_array(tp_params *params, const char *key,
                                            const double *values, size_t count);
TP_API tp_status tp_params_set_bool_array(tp_params *params, const char *key, const bool *values,
                                          size_t count);
TP_API tp_status tp_params_set_string_array(tp_params *params, const char *key,
                                            const char *const *values, size_t count);
/* Erases every definition of `key`, as UNSET does, or gives TP_NOT_FOUND. */
TP_API tp_status tp_params_unset(tp_params *params, const char *key);

/* One definition of a key. It belongs to the set. Fields are only ever appended. */
typedef struct tp_definition {
    /* A file's path, or "command line", "TINYPROF_PARAMS", "AMREX_DEFAULT_INIT", "text",
     * "set by the program" or "default". */
    const char *source;
    size_t line; /* from 1 in a file or text; otherwise 0 */
    const char *const *values;
    size_t count;
    const struct tp_definition *overridden; /* the definition before this one, or NULL */
} tp_definition;

/* The definition in force, or NULL. This does not count as reading the key. */
TP_API const tp_definition *tp_params_definition(tp_params *params, const char *key);

/* Both give the number of keys, and store the first `capacity` of them in `out`, which may be NULL.
 * Keys come in the order in which they were first named. A view lists its own, without the prefix.
 * The unused keys are those that nothing has read and that are not excused. */
TP_API size_t tp_params_keys(tp_params *params, const char **out, size_t capacity);
TP_API size_t tp_params_unused(tp_params *params, const char **out, size_t capacity);

/* The key `prefix`, and every key under `prefix.`, is never reported as unused. "" excuses all. */
TP_API tp_status tp_params_excuse(tp_params *params, const char *prefix);

#ifdef __cplusplus
}
#endif
#endif
