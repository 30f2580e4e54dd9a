/* The lesser BL_PROFILE macros, for programs without AMReX. Include <tinyprof/amrex.h> instead. */
#ifndef TINYPROF_AMREX_REST_H
#define TINYPROF_AMREX_REST_H

#include "../tinyprof.h"

#ifdef TP_DISABLE

#define BL_TINY_PROFILE_INITIALIZE() ((void)0)
#define BL_TINY_PROFILE_FINALIZE() ((void)0)
#define TP_PRIVATE_SYNC(name, nesting) ((void)sizeof(name))

#else

#define BL_TINY_PROFILE_INITIALIZE() ((void)(tp_is_initialized() || tp_initialize(0, NULL)))
#define BL_TINY_PROFILE_FINALIZE() ((void)tp_finalize())
#define TP_PRIVATE_SYNC(name, nesting) tp_private_sync(TP_PRIVATE_TEXT(name), nesting)

/* Weak, so that all the files of a program share one. */
extern int tp_private_sync_depth;
__attribute__((weak)) int tp_private_sync_depth;

/* Under amrex.use_profiler_syncs, a barrier on MPI_COMM_WORLD if <mpi.h> came before this header.
 * `nesting` is 1 to open a region, in which further regions add no barrier, and -1 to close it. */
static inline void tp_private_sync(const char *name, int nesting) {
    const char *key = "amrex.use_profiler_syncs";
    bool wanted = false;
    if (tp_params_contains(tp_params_global(), key))
        tp_params_bool(tp_params_global(), key, &wanted);
    if (!wanted ||
        (nesting && __atomic_fetch_add(&tp_private_sync_depth, nesting, __ATOMIC_RELAXED)))
        return;
    if (*name)
        tp_begin(name);
#ifdef MPI_VERSION
    MPI_Barrier(MPI_COMM_WORLD);
#endif
    if (*name)
        tp_end(name);
}

#endif

#define BL_PROFILE_SYNC() TP_PRIVATE_SYNC("", 0)
#define BL_PROFILE_SYNC_TIMED(name) TP_PRIVATE_SYNC(name, 0)
#define BL_PROFILE_SYNC_START() TP_PRIVATE_SYNC("", 1)
#define BL_PROFILE_SYNC_START_TIMED(name) TP_PRIVATE_SYNC(name, 1)
#define BL_PROFILE_SYNC_STOP() TP_PRIVATE_SYNC("", -1)

/* These serve AMReX's full profiler. As under its TinyProfiler, they do nothing. */
#define BL_PROFILE_INITIALIZE()
#define BL_PROFILE_INITPARAMS()
#define BL_PROFILE_FINALIZE()
#define BL_TINY_PROFILE_MEMORYINITIALIZE()
#define BL_TINY_PROFILE_MEMORYFINALIZE()
#define BL_PROFILE_T(...)
#define BL_PROFILE_S(...)
#define BL_PROFILE_T_S(...)
#define BL_PROFILE_INIT_PARAMS(...)
#define BL_PROFILE_ADD_STEP(...)
#define BL_PROFILE_SET_RUN_TIME(...)
#define BL_PROFILE_REGION_START(...)
#define BL_PROFILE_REGION_STOP(...)
#define BL_PROFILE_REGION_VAR(...)
#define BL_PROFILE_REGION_VAR_START(...)
#define BL_PROFILE_REGION_VAR_STOP(...)
#define BL_PROFILE_FLUSH()
#define BL_PROFILE_CHANGE_FORT_INT_NAME(...)
#define BL_TRACE_PROFILE_FLUSH()
#define BL_TRACE_PROFILE_SETFLUSHSIZE(...)
#define BL_TP_PROFILE_REGION_START()
#define BL_TP_PROFILE_REGION_STOP()
#define BL_COMM_PROFILE(...)
#define BL_COMM_PROFILE_BARRIER(...)
#define BL_COMM_PROFILE_ALLREDUCE(...)
#define BL_COMM_PROFILE_REDUCE(...)
#define BL_COMM_PROFILE_WAIT(...)
#define BL_COMM_PROFILE_WAITSOME(...)
#define BL_COMM_PROFILE_NAMETAG(...)
#define BL_COMM_PROFILE_FILTER(...)
#define BL_COMM_PROFILE_UNFILTER(...)
#define BL_COMM_PROFILE_FLUSH()
#define BL_COMM_PROFILE_SETFLUSHSIZE(...)
#define BL_COMM_PROFILE_TAGRANGE(...)
#define BL_COMM_PROFILE_TAGWRAP()
#define BL_COMM_PROFILE_INITAMR(...)

#endif
