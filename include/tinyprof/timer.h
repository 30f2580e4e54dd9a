/* Nested timers. A timer is identified by its path: a/x and b/x are two timers.
 * Outside a run, and with the profiler off, these calls do nothing. None changes errno.
 * A signal handler may begin and end timers, if the active hooks allow that. */
#ifndef TINYPROF_TIMER_H
#define TINYPROF_TIMER_H

#include "private.h"
#include "status.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The name is copied; NULL and "" are called "(unnamed)". Ending a timer that is not the innermost
 * also ends those inside it; if their own ends follow, they get the rest of their time. Ending one
 * that is not open does nothing. Both warn once, and mark the rows that they touch. */
TP_API void tp_begin(const char *name);
TP_API void tp_end(const char *name);

/* The timer "REG::name", which also has tables of its own in AMReX's report. */
TP_API void tp_region_begin(const char *name);
TP_API void tp_region_end(const char *name);

/* A time step has ended. */
TP_API void tp_step(void);

/* This thread's calls and inclusive seconds so far, over every timer called `name`. An open timer
 * counts up to now, and recursion counts once in `seconds`. Either pointer may be NULL. Gives
 * TP_NOT_FOUND, and zeros, if the thread has not entered such a timer in this run. */
TP_API tp_status tp_timer_totals(const char *name, long long *calls, double *seconds);

/* A place in the timer tree. It can be handed to any thread, and lasts as long as the process. */
typedef struct tp_path tp_path;

/* The innermost open timer of this thread; NULL if there is none. */
TP_API const tp_path *tp_current_path(void);

/* Between these two, this thread's timers and allocations sit under `parent` (NULL is the top).
 * They are for pthreads and tasks: the main thread's outermost OpenMP team needs neither. They
 * nest. */
TP_API void tp_adopt_begin(const tp_path *parent);
TP_API void tp_adopt_end(void);

/* Under tiny_profiler.device_synchronize_around_region=true, `synchronize` is called before each
 * timer begins and before it ends; under device_synchronize_fraction, only in that share of the
 * steps, and at their borders. NULL removes it. Set it while no other thread is timing. */
TP_API void tp_set_device_synchronize(void (*synchronize)(void *user), void *user);

#ifdef __cplusplus
}
#endif

/* TP_BEGIN(name), TP_END(name), TP_REGION_BEGIN(name) and TP_REGION_END(name) are the calls above.
 * TP_SCOPE(name) and TP_FUNCTION() end with the enclosing block.
 *
 * `name` is any string, in C++ also a std::string; a literal is fastest. With the profiler off it
 * is not evaluated. -DTP_DISABLE compiles them all to nothing. */
#if defined(TP_DISABLE)

#define TP_BEGIN(name) ((void)sizeof(name))
#define TP_END(name) ((void)sizeof(name))
#define TP_SCOPE(name) ((void)sizeof(name))
#define TP_FUNCTION() ((void)0)
#define TP_REGION_BEGIN(name) ((void)sizeof(name))
#define TP_REGION_END(name) ((void)sizeof(name))

#elif defined(__GNUC__)

#define TP_BEGIN(name) TP_PRIVATE_CALL(tp_private_begin_literal, tp_begin, name)
#define TP_END(name) TP_PRIVATE_CALL(tp_private_end_literal, tp_end, name)
#define TP_SCOPE(name) TP_PRIVATE_SCOPE(TP_PRIVATE_NUMBER, __builtin_constant_p(name), name)
#define TP_FUNCTION() TP_PRIVATE_SCOPE(TP_PRIVATE_NUMBER, 1, __func__)
#define TP_REGION_BEGIN(name) (TP_PRIVATE_ON() ? tp_region_begin(TP_PRIVATE_TEXT(name)) : (void)0)
#define TP_REGION_END(name) (TP_PRIVATE_ON() ? tp_region_end(TP_PRIVATE_TEXT(name)) : (void)0)

#else /* TP_SCOPE and TP_FUNCTION need GNU C's cleanup attribute. */

#define TP_BEGIN(name) tp_begin(TP_PRIVATE_TEXT(name))
#define TP_END(name) tp_end(TP_PRIVATE_TEXT(name))
#define TP_REGION_BEGIN(name) tp_region_begin(TP_PRIVATE_TEXT(name))
#define TP_REGION_END(name) tp_region_end(TP_PRIVATE_TEXT(name))

#endif
#endif
