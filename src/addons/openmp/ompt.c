#include "addons/openmp/ompt.h"

#include "addons/openmp/member.h"

/* A region's word is its number. A task's has these bits. */
enum { HAS_SEAT = 1, IS_WAITING = 2 };

static void on_parallel_begin(tpi_ompt_data *task, const void *frame, tpi_ompt_data *region,
                              unsigned threads, int flags, const void *code) {
    (void)task, (void)frame, (void)threads, (void)code;
    *region = flags & TPI_OMPT_LEAGUE ? 0 : tpi_openmp_fork();
}

/* NOLINTBEGIN(readability-non-const-parameter): the runtime's types */
static void on_parallel_end(tpi_ompt_data *region, tpi_ompt_data *task, int flags,
                            const void *code) {
    (void)task, (void)flags, (void)code;
    tpi_openmp_end(region ? *region : 0);
}

static void on_implicit_task(int endpoint, tpi_ompt_data *region, tpi_ompt_data *task,
                             unsigned threads, unsigned thread, int flags) {
    if (endpoint == TPI_OMPT_BEGIN && region && task && flags & TPI_OMPT_IMPLICIT)
        *task = tpi_openmp_join(*region, (int)thread, (int)threads) ? HAS_SEAT : 0;
}

/* A worker hears that its region's last barrier has ended only when it is next woken. */
static void on_wait(int kind, int endpoint, tpi_ompt_data *region, tpi_ompt_data *task,
                    const void *code) {
    (void)code;
    bool is_barrier = kind != TPI_OMPT_TASKWAIT && kind != TPI_OMPT_TASKGROUP;
    if (!task || (is_barrier && !(*task & HAS_SEAT)))
        return;
    if (endpoint == TPI_OMPT_BEGIN) {
        *task |= IS_WAITING;
        tpi_openmp_tell(TPI_TEAM_WAIT);
    } else if (!is_barrier || (region && kind != TPI_OMPT_LAST_BARRIER)) {
        *task &= ~(tpi_ompt_data)IS_WAITING;
        tpi_openmp_tell(is_barrier ? TPI_TEAM_PASS : TPI_TEAM_WORK);
    }
}

static void on_task_schedule(tpi_ompt_data *task, int status, tpi_ompt_data *next) {
    (void)task, (void)status;
    if (next)
        tpi_openmp_tell(*next & IS_WAITING ? TPI_TEAM_WAIT : TPI_TEAM_TASK);
}

static int initialize(tpi_ompt_lookup lookup, int device, tpi_ompt_data *own) {
    static const struct {
        int event;
        tpi_ompt_function call;
    } callbacks[] = {{TPI_OMPT_SYNC_REGION_WAIT, (tpi_ompt_function)on_wait},
                     {TPI_OMPT_TASK_SCHEDULE, (tpi_ompt_function)on_task_schedule},
                     {TPI_OMPT_IMPLICIT_TASK, (tpi_ompt_function)on_implicit_task},
                     {TPI_OMPT_PARALLEL_END, (tpi_ompt_function)on_parallel_end},
                     {TPI_OMPT_PARALLEL_BEGIN, (tpi_ompt_function)on_parallel_begin}};
    int (*set)(int, tpi_ompt_function) =
        (int (*)(int, tpi_ompt_function))lookup("ompt_set_callback");
    (void)device, (void)own;
    for (size_t i = 0; i < TPI_COUNT(callbacks); i++) {
        if (!set || set(callbacks[i].event, callbacks[i].call) != TPI_OMPT_SET_ALWAYS) {
            tpi_openmp_core()->warn("OpenMP's threads are not measured: this runtime does not tell "
                                    "a tool of every barrier");
            return 0;
        }
    }
    return 1;
}

static void finalize(tpi_ompt_data *own) {
    (void)own;
}
/* NOLINTEND(readability-non-const-parameter) */

tpi_ompt_tool tpi_ompt = {initialize, finalize, TPI_OMPT_OURS};
