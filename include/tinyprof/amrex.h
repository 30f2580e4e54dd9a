/* AMReX's BL_PROFILE macros, with or without AMReX. Where AMReX aborts over a misuse, these warn.
 * AMReX's headers may come before or after this one. Define TP_WITHOUT_AMREX where they are on the
 * include path but the program does not use them. */
#ifndef TINYPROF_AMREX_H
#define TINYPROF_AMREX_H

#include "../tinyprof.h"

/* Included now, so that a later #include cannot take the macros back. */
#ifdef __cplusplus
#if !defined(TP_WITHOUT_AMREX) && __has_include(<AMReX_BLProfiler.H>)
#include <AMReX_BLProfiler.H>
#endif
#endif

#include "amrex_private.h"
#include "amrex_run.h"

#undef BL_PROFILE
#undef BL_PROFILE_VAR
#undef BL_PROFILE_VAR_NS
#undef BL_PROFILE_VAR_START
#undef BL_PROFILE_VAR_STOP
#undef BL_PROFILE_REGION
#undef BL_PROFILE_TINY_FLUSH

/* As in AMReX, these two bring their own semicolon. */
#define BL_PROFILE(name) TP_SCOPE(name);
#define BL_PROFILE_REGION(name) TP_PRIVATE_REGION(TP_PRIVATE_NUMBER, name);

/* In C a variable belongs to one thread, and its name is not copied. */
#define BL_PROFILE_VAR(name, variable) TP_PRIVATE_TIMER(tiny_profiler_##variable, name, true)
#define BL_PROFILE_VAR_NS(name, variable) TP_PRIVATE_TIMER(tiny_profiler_##variable, name, false)
#define BL_PROFILE_VAR_START(variable) TP_PRIVATE_START(tiny_profiler_##variable)
#define BL_PROFILE_VAR_STOP(variable) TP_PRIVATE_STOP(tiny_profiler_##variable)

#ifdef TP_DISABLE
#define BL_PROFILE_TINY_FLUSH() ((void)0)
#else
#define BL_PROFILE_TINY_FLUSH() tp_private_amrex()->flush()
#endif

/* AMReX's header has the rest of the family. */
#ifndef BL_PROFILER_H_
#include "amrex_rest.h"
#endif

#endif
