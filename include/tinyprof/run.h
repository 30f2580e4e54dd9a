/* Starting a run, reporting on it, and ending it. */
#ifndef TINYPROF_RUN_H
#define TINYPROF_RUN_H

#include "private.h"
#include "status.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The next three calls print their error to stderr, and are collective with libtinyprof-mpi. */

/* Reads the parameters and starts measuring. The command line is
 *     app [inputs-file] [key=value ...] [-- the program's own words]
 * and (0, NULL) is fine. The caller becomes the run's main thread. After a failure the run goes on
 * with the settings that could be read, and every other call is safe. */
TP_API tp_status tp_initialize(int argc, char **argv);

/* Reports the run so far; measuring goes on. Safe while other threads time and allocate. */
TP_API tp_status tp_flush(void);

/* Reports and ends the run. tp_initialize may then start another. */
TP_API tp_status tp_finalize(void);

/* True between tp_initialize and tp_finalize, also with the profiler off. */
TP_API bool tp_is_initialized(void);

/* Like tp_flush, for this process alone: never collective. In an MPI job the profile goes to this
 * rank's own file. */
TP_API tp_status tp_flush_local(void);

/* Between these two, the run's time, the timers of every thread, steps and MPI calls are left out
 * of the profile. Timers may be open, and arenas go on counting. They do not nest, and are never
 * collective. Outside a run they do nothing. */
TP_API void tp_pause(void);
TP_API void tp_resume(void);

/* Likewise, forgets what has been measured so far. Open timers count from now, and arenas keep only
 * their live blocks. A paused run stays paused. In an MPI job, use a thread that may call MPI. */
TP_API void tp_reset(void);

/* Saves `key` and `value` (a git commit, say) in the profile. Both are copied. Setting a key again
 * replaces its value. */
TP_API tp_status tp_set_label(const char *key, const char *value);

/* Sends text that would go to standard output to `write` instead; NULL restores standard output.
 * A report that is written from a signal handler bypasses it. */
TP_API void tp_set_output(void (*write)(void *user, const char *text, size_t bytes), void *user);

/* Writes the report and the profile from the program's own signal handler, or before an abort.
 * It is async-signal-safe and never collective. `signal_number` is recorded as the cause; 0 records
 * "abort". After 0 or a fatal signal, the abort, exit or signal that follows adds no report. */
TP_API void tp_emergency_report(int signal_number);

/* Also takes the fatal signals that already have a handler: the report is written, then that
 * handler runs. Call it after tp_initialize and after the other handlers are installed. It does
 * nothing under tiny_profiler.signals=false. */
TP_API void tp_chain_signals(void);

/* TP_PLUGIN comes with libtinyprof-plugin's flags. A module's tp_initialize then joins a run that
 * is already going, and its tp_finalize leaves that run to whoever started it. */
#ifdef TP_PLUGIN
#define tp_initialize tp_private_module_initialize
#define tp_finalize tp_private_module_finalize
#endif

#ifdef __cplusplus
}
#endif
#endif
