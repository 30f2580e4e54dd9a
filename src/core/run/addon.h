/* The one private table through which add-ons (MPI, Kokkos, OpenMP) reach the core. */
#ifndef TPI_RUN_ADDON_H
#define TPI_RUN_ADDON_H

#include "base/meter.h"
#include "base/watcher.h"
#include "core/arena/heap_host.h"
#include "core/run/addition.h"
#include "core/run/job.h"
#include "core/run/plain.h"
#include "core/signals/signals.h"
#include "core/timer/team.h"
#include "core/timer/whereabouts.h"
#include "tinyprof/timer.h"

/* An add-on works only with a core of the same number. It must differ from the last release's
 * whenever this table does, or a type that it passes, tpi_profile included. */
enum { TPI_CORE_VERSION = 3 };

typedef struct tpi_moment {
    int64_t start, now; /* ticks; `start` is the latest run's */
    double tick_seconds;
    int rank;
} tpi_moment;

typedef struct tpi_core {
    /* Under TINYPROF_AUTOSTART=1, starts a run unless the process has had one. The program's own
     * tp_initialize silently replaces that run. Collective, like tp_initialize. */
    void (*autostart)(void);
    void (*set_error)(const char *format, ...) TPI_PRINTF(1, 2);
    void (*warn)(const char *format, ...) TPI_PRINTF(1, 2);

    /* timer/reading.h */
    int64_t (*begin)(unsigned *slot, const char *literal, void **scope);
    int64_t (*end)(void *scope);
    /* Safe in a signal handler. */
    tpi_moment (*moment)(void);
    /* series/recorder.h */
    void (*cut)(int64_t now);

    /* base/usage.h */
    int64_t (*resident_bytes)(void);

    /* base/meter.h */
    int64_t (*meter_start)(void);
    int64_t (*meter_stop)(int64_t start);
    void (*meter_add)(tpi_meter *meter, int64_t ticks, int microseconds);

    /* timer/whereabouts.h and base/watcher.h */
    tpi_whereabouts (*whereabouts)(bool is_worker);
    int (*watch)(tpi_watch watch, int64_t (*task)(void), int64_t nanoseconds);
    void (*unwatch)(tpi_watch watch);

    const tpi_teams *teams;
    const tpi_heap_calls *heap;

    /* run/addition.h, run/code.h and base/memory.h */
    void (*add)(const tpi_addition *addition);
    const char *(*name_code)(tpi_capture *capture, const void *const *addresses, size_t count);
    void *(*pool_array)(tpi_pool *pool, size_t count, size_t bytes);
    /* tpi_capture_row; in a plain run, the row of its one timer. */
    size_t (*row_of)(tpi_capture *capture, const tp_path *path);

    /* Call before the first run starts. */
    void (*attach)(const tpi_job *job);
    /* The ranks can now talk, or are other ranks. Collective if a run is going. */
    void (*rejoin)(void);
    /* The last moment at which they can: a run makes its final report. Collective. */
    void (*disband)(void);
    /* After that, on every rank, with or without a run: see tpi_job_depart. Collective. */
    void (*depart)(void);
    /* For a rank without a run, while others start theirs in MPI_Init. Collective. */
    void (*attend)(void);
    /* For all ranks of a local team, as MPI_Init ends: see tpi_job_confer. Collective. */
    void (*confer)(void);

    /* signals/signals.h */
    void (*yield_signal)(int number);
    void (*retake_signal)(int number, bool chain);

    /* profile/wire.h and profile/save.h */
    bool (*pack)(const tpi_profile *profile, tpi_text *out);
    bool (*absorb)(tpi_profile *into, const char *bytes, size_t count);
    void (*save_communicator)(const tpi_communicator *communicator, tpi_text *out);

    /* Like `autostart`, whatever the environment says. */
    void (*start)(void);
    /* Ends a run that an add-on started, unless it is a job's: that ends at `disband`. */
    void (*end_run)(void);
    /* Ticks for `add_section`, which stand still during tp_pause. */
    int64_t (*now)(void);
    /* Counts a call, from the tick `since` until now, of a timer that may overlap any other. It
     * stands at the top of the tree, and has no exclusive time. */
    void (*add_section)(const char *name, int64_t since);
    /* Gives the timer a nesting finding: one end too many has followed its own. */
    void (*mark_extra_end)(const tp_path *path);
    /* timer/device.h and timer/drawn.h */
    void (*lend_device)(void (*synchronize)(void *unused), bool has_device, bool waits_itself);
    bool (*draws_steps)(void);
    /* The rank and the number of ranks, from mpirun's or srun's environment. Changes neither
     * unless it finds both. */
    void (*launcher)(int *rank, int *ranks);

    /* Starts a plain run (plain.h), which lasts until any other starts. `host` must last for
     * ever. */
    void (*start_plain)(const tpi_plain_host *host, int argc, char **argv);
    /* Some core is starting a run. Unless it is this one, the runs that the program did not ask
     * for measure nothing from now on. */
    void (*make_way)(void);
    /* run/ending.h, run/plain.h, signals/signals.h and profile/wire.h */
    void (*report_bare_exit)(void);
    tpi_stamp (*stamp_files)(void);
    void (*hide_signals)(tpi_sigaction real);
    void (*disguise_signal)(int number, struct sigaction *seen);
    void (*stand_in_for_signal)(int number);
    bool (*unpack)(tpi_profile *profile, const char *bytes, size_t count);
} tpi_core;

/* Pass TPI_CORE_VERSION. If the core has another, it warns and gives NULL. */
TP_API const tpi_core *tp_private_core(int version);

#endif
