/* What the macros of amrex.h expand to. Programs do not use it directly. */
#ifndef TINYPROF_AMREX_PRIVATE_H
#define TINYPROF_AMREX_PRIVATE_H

#include "timer.h"
#ifdef __cplusplus
#include "scope.hpp"
#endif

#include <stdbool.h>

#if defined(TP_DISABLE)

#define TP_PRIVATE_REGION(id, name) ((void)sizeof(name))
#define TP_PRIVATE_TIMER(variable, name, started) ((void)sizeof(name))
#define TP_PRIVATE_START(variable) ((void)0)
#define TP_PRIVATE_STOP(variable) ((void)0)

#elif defined(__cplusplus)

#define TP_PRIVATE_REGION(id, name)                                                                \
    const tinyprof::region TP_PRIVATE_JOIN(tp_private_region, id)((name))
#define TP_PRIVATE_TIMER(variable, name, started)                                                  \
    static unsigned variable##_slot;                                                               \
    tinyprof::timer variable(__builtin_constant_p(name) ? &variable##_slot : nullptr,              \
                             TP_PRIVATE_TEXT(name), started)
#define TP_PRIVATE_START(variable) (variable).start()
#define TP_PRIVATE_STOP(variable) (variable).stop()

#else

#include <stdio.h>

typedef struct tp_private_timer {
    const char *name;
    void *scope;
} tp_private_timer;

static inline tp_private_timer tp_private_started(tp_private_timer timer, bool start) {
    static int warned;
    if (timer.scope && !__atomic_exchange_n(&warned, 1, __ATOMIC_RELAXED))
        fprintf(stderr, "tinyprof: timer \"%.400s\" was started while running; ignored\n",
                timer.name ? timer.name : "");
    if (start && !timer.scope && TP_PRIVATE_ON())
        timer.scope = tp_private_begin_text(timer.name);
    return timer;
}

static inline void tp_private_stop(tp_private_timer *timer) {
    tp_private_leave(&timer->scope);
    timer->scope = NULL;
}

static inline const char *tp_private_enter_region(const char *name) {
    tp_region_begin(name);
    return name;
}

static inline void tp_private_leave_region(const char *const *name) {
    tp_region_end(*name);
}

#define TP_PRIVATE_REGION(id, name)                                                                \
    const char *const TP_PRIVATE_JOIN(tp_private_region, id)                                       \
        __attribute__((cleanup(tp_private_leave_region), unused)) = tp_private_enter_region(name)
#define TP_PRIVATE_TIMER(variable, name, started)                                                  \
    tp_private_timer variable __attribute__((cleanup(tp_private_stop), unused)) =                  \
        tp_private_started((tp_private_timer){name, NULL}, started)
#define TP_PRIVATE_START(variable) ((void)((variable) = tp_private_started(variable, true)))
#define TP_PRIVATE_STOP(variable) tp_private_stop(&(variable))

#endif

#endif
