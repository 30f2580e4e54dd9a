#include "addons/mpi/life.h"

#include "addons/mpi/call.h"
#include "addons/mpi/capture.h"
#include "addons/mpi/faults.h"
#include "addons/mpi/pending.h"
#include "addons/mpi/roll.h"
#include "addons/mpi/sweep.h"
#include "addons/mpi/team.h"
#include "tinyprof/timer.h"

#include <pthread.h>

static enum { NOT_YET, RUNNING, OVER } stage;
static int wanted = TPI_MONITOR_IDLE;
static bool saw_init, has_old_figures;
static int64_t resident_before_init, resident_change;

static void switch_monitor(void) {
    if (stage == RUNNING && wanted != TPI_MONITOR_OFF)
        tpi_comms_predefined(resident_change);
    TPI_PUBLISH(tpi_monitor, stage == RUNNING ? wanted : TPI_MONITOR_OFF);
}

static void forget_figures(bool records_too) {
    tpi_comms_reset(records_too);
    tpi_peers_reset();
}

static void capture(tpi_profile *profile, bool urgent) {
    tpi_comms_capture(profile, urgent);
    tpi_peers_capture(profile);
}

/* A monitor that is off sees no communicator freed, so it must not trust its records later. */
static void start(bool monitor, bool has_watchdog) {
    TPI_STORE(tpi_sweeps, has_watchdog);
    if (has_old_figures || !monitor)
        forget_figures(!monitor);
    has_old_figures = false;
    tpi_mpi_pause(TPI_BY_TP_PAUSE, false);
    wanted = monitor ? TPI_MONITOR_ON : TPI_MONITOR_OFF;
    switch_monitor();
    tpi_faults_chain();
}

static void stop(void) {
    if (wanted != TPI_MONITOR_ON)
        return;
    has_old_figures = true;
    wanted = TPI_MONITOR_IDLE;
    if (stage == RUNNING)
        TPI_STORE(tpi_monitor, wanted);
}

static void follow(bool paused, bool forget) {
    tpi_mpi_pause(TPI_BY_TP_PAUSE, paused);
    if (forget)
        forget_figures(false);
}

/* MPI_Finalize first deletes MPI_COMM_SELF's attributes, the newest first. So this runs while MPI
 * still works, after the program's own clean-up, and from any language. */
static int at_finalize(MPI_Comm comm, int key, void *value, void *user) {
    (void)comm, (void)value, (void)user;
    tpi_mpi_core->disband();
    tpi_team_disband();
    PMPI_Comm_free_keyval(&key);
    stage = OVER;
    switch_monitor();
    return MPI_SUCCESS;
}

static void begin_running(void) {
    int level = MPI_THREAD_MULTIPLE, key = MPI_KEYVAL_INVALID;
    PMPI_Query_thread(&level);
    tpi_mpi_threaded = level == MPI_THREAD_MULTIPLE;
    PMPI_Comm_size(MPI_COMM_WORLD, &tpi_world_size);
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_finalize, &key, NULL);
    PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    stage = RUNNING;
    switch_monitor();
}

static bool was_initialized(void) {
    int initialized = 0;
    return PMPI_Initialized(&initialized) == MPI_SUCCESS && initialized;
}

/* Whether MPI may be called. */
static bool is_running(void) {
    int finalized = 1;
    if (tpi_mpi_core && stage == NOT_YET && was_initialized() &&
        PMPI_Finalized(&finalized) == MPI_SUCCESS && !finalized)
        begin_running();
    return stage == RUNNING;
}

void tpi_mpi_before_init(void) {
    saw_init = true;
    if (!tpi_mpi_core || stage != NOT_YET)
        return;
    tpi_faults_before_init();
    resident_before_init = tpi_resident_bytes();
    if (wanted == TPI_MONITOR_ON)
        tp_begin("MPI_Init");
    tpi_roll_open();
}

int tpi_mpi_after_init(int result) {
    if (!tpi_mpi_core || stage != NOT_YET)
        return result;
    resident_change = tpi_resident_bytes() - resident_before_init;
    tpi_faults_after_init();
    bool timed = wanted == TPI_MONITOR_ON;
    if (result == MPI_SUCCESS) {
        begin_running();
        tpi_team_form();
        tpi_mpi_core->rejoin();
    } else {
        tpi_roll_close();
    }
    if (timed)
        tp_end("MPI_Init");
    if (result == MPI_SUCCESS) {
        tpi_mpi_core->autostart();
        tpi_team_await_starters();
    }
    return result;
}

static void join(tpi_seat *seat) {
    tpi_team_join(is_running(), seat);
}

tp_status tp_mpi_set_communicator(MPI_Comm comm) {
    if (!is_running())
        return tpi_mpi_fail(TP_BAD_CALL,
                            "call tp_mpi_set_communicator between MPI_Init and MPI_Finalize");
    return tpi_team_move(comm);
}

static void attach(void) {
    static const tpi_job job = {.join = join,
                                .arrive = tpi_team_arrive,
                                .have_met = tpi_team_have_met,
                                .broadcast = tpi_team_broadcast,
                                .merge = tpi_team_merge,
                                .agree = tpi_team_agree,
                                .collect = tpi_team_collect,
                                .start = start,
                                .stop = stop,
                                .capture = capture,
                                .follow = follow,
                                .motion = tpi_mpi_motion,
                                .stand = tpi_mpi_stand};
    tpi_mpi_core = tp_private_core(TPI_CORE_VERSION);
    if (!tpi_mpi_core)
        return;
    tpi_faults_at_load();
    tpi_mpi_core->attach(&job);
}

#ifdef TPI_MPI_PRELOADED
/* The preload calls this once it has linked the monitor to an MPI, which may fail. */
TP_API void tpi_monitor_load(void);
void tpi_monitor_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, attach);
}
#else
__attribute__((constructor(101))) static void load(void) {
    attach();
}
#endif

__attribute__((destructor)) static void unload(void) {
    if (tpi_mpi_core && !saw_init && wanted != TPI_MONITOR_OFF && was_initialized())
        tpi_mpi_core->warn("this program's MPI calls were not seen: link libtinyprof-mpi before "
                           "the MPI library, and build it with the same MPI and its Fortran parts");
}
