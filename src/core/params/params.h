/* What the rest of the core and the command need of parameters, beyond the public header. */
#ifndef TPI_PARAMS_PARAMS_H
#define TPI_PARAMS_PARAMS_H

#include "base/text.h"
#include "tinyprof/params.h"

/* Two of the sources that a tp_definition names. */
#define TPI_COMMAND_LINE "command line"
#define TPI_PARAMS_VARIABLE "TINYPROF_PARAMS"

/* What a read accepts besides AMReX's spellings: Fortran's .true., or also its 1.d-3 and 1.0_dp. */
typedef enum tpi_dialect { TPI_AMREX_ONLY, TPI_WITH_LOGICALS, TPI_WITH_FORTRAN } tpi_dialect;
/* A view of the whole set that reads so. */
tp_params *tpi_params_dialect(tp_params *params, tpi_dialect dialect);

/* From now on `changed` is called for each key that starts with `prefix`, and is set, loaded or
 * erased. It runs on that thread, without the set's lock. A NULL prefix ends that. */
void tpi_params_watch(tp_params *params, const char *prefix, void (*changed)(const char *key));

/* Whether a warning has said that the program's arguments were not read. */
bool tpi_params_told_of_arguments(tp_params *params);

/* Drops all that was defined before the last tpi_params_end_run. */
void tpi_params_forget_ended_run(tp_params *params);
/* Values stay readable until the next run starts, and their strings even then. */
void tpi_params_end_run(tp_params *params);

/* Appends a file to the empty `contents`, which the caller releases. A failure sets tp_last_error
 * to the bare cause, such as "No such file or directory". It runs under the set's lock. */
typedef tp_status (*tpi_params_reader)(void *user, const char *path, tpi_text *contents);
/* Every file is read through `read`. NULL restores tpi_params_read_file. */
void tpi_params_set_reader(tp_params *params, tpi_params_reader read, void *user);
tp_status tpi_params_read_file(const char *path, tpi_text *contents);

/* While quiet, warnings are held. Ending it prints them, unless a new run has dropped them. */
void tpi_params_set_quiet(tp_params *params, bool quiet);

/* Gives the warnings that are held, each with its terminator, for the caller to tell and release.
 */
tpi_text tpi_params_take_held(tp_params *params);
/* A run meets some mistakes twice, and so do a job's ranks. The first of these is true only the
 * first time that it is given a message. The second prints `start` and the message, only once. */
bool tpi_params_is_news(tp_params *params, const char *message);
void tpi_params_say(tp_params *params, const char *start, const char *message);
/* Prints a warning as the set does its own: it is held while the set is quiet. */
void tpi_params_warn(tp_params *params, const char *message);

/* A size: 512MiB, 2GB, 512 MiB, 1e9 or an expression. */
tp_status tpi_params_bytes(tp_params *params, const char *key, size_t *out);
/* Sets the error `inputs:14: key = "value" WHY`, and gives TP_BAD_VALUE. */
tp_status tpi_params_reject(tp_params *params, const char *key, const char *why);
/* Gives `buffer`, which holds "inputs:14", "command line" or the like; "" for a missing key. */
const char *tpi_params_origin(tp_params *params, const char *key, char *buffer, size_t bytes);

/* Runs under the set's lock, so it must not use the set. */
typedef void (*tpi_params_visitor)(void *user, const char *key, const char *const *values,
                                   size_t count, const char *origin, bool used);
/* Each key's last definition, recorded defaults included. It marks nothing as used and allocates
 * nothing. With `urgent` it is safe in a signal handler. */
void tpi_params_visit(tp_params *params, bool urgent, tpi_params_visitor visit, void *user);

/* Whether its values are one expression, (1+2)*3, that the grammar cut after the bracket. */
bool tpi_definition_is_split(const tp_definition *definition);
/* Its text if it was written as [a, b]; otherwise NULL. */
const char *tpi_definition_array(const tp_definition *definition);

void tpi_params_mark_used(tp_params *params, const char *key);
/* A warning has named the key, so if it stays unused it is counted but not listed. */
void tpi_params_mark_told(tp_params *params, const char *key);
/* Gives the number of unused keys that are not excused, and writes a line, ended by \n, for each.
 * Without `all` the list is short, and nearly empty unless the program asked for a key of its own.
 * That is any key that is not excused: so a library excuses the prefix of the keys that it reads.
 */
size_t tpi_params_describe_unused(tp_params *params, bool all, tpi_text *out);

/* From now on fork holds the global set's lock. */
void tpi_params_hold_at_fork(void);

/* In the error of a read that met a cycle, before the keys on it. */
#define TPI_CYCLE_WORDS "reference cycle: "

/* Gets every error of loading, and every warning, under the set's lock. `message` starts with the
 * origin, and is about the byte `column`, from 0, of `line`. That ends at a CR or LF, and is NULL
 * if there is no line. */
typedef void (*tpi_params_listener)(void *user, bool is_error, const char *message,
                                    const char *line, size_t column);
void tpi_params_set_listener(tp_params *params, tpi_params_listener listen, void *user);
/* Sends the listener a finding that points at the value of `key`. */
void tpi_params_point_at(tp_params *params, const char *key, bool is_error, const char *message);

#endif
