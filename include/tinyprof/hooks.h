/* Callbacks for every timer, allocation and step. */
#ifndef TINYPROF_HOOKS_H
#define TINYPROF_HOOKS_H

#include "status.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Valid during the callback. Fields are only ever appended. */
typedef struct tp_event {
    const char *name;  /* the timer's or arena's, "" for a step; lasts as long as the process */
    double time;       /* seconds since tp_initialize: the reading that the profile uses */
    const void *block; /* alloc and free */
    size_t bytes;      /* alloc and free */
    long step;         /* steps that have ended, this one included */
} tp_event;

typedef void (*tp_hook)(void *user, const tp_event *event);

/* Any hook may be NULL. Hooks run on the thread that caused the event. They may call the library;
 * what they do there is measured, but calls no hook. */
typedef struct tp_hooks {
    size_t size; /* set by TP_HOOKS_INIT, so that the struct can grow */
    void *user;
    tp_hook begin;
    tp_hook end;
    tp_hook alloc;
    tp_hook free;
    tp_hook step;
} tp_hooks;

#define TP_HOOKS_INIT                                                                              \
    { sizeof(tp_hooks), NULL, NULL, NULL, NULL, NULL, NULL }

/* Copies `hooks`. Up to 32 sets can be active, tools included; more give TP_OVER_LIMIT. A set sees
 * the end of a timer only if it saw the begin. */
TP_API tp_status tp_hooks_add(const tp_hooks *hooks);

/* Removes the set with the same contents, or gives TP_NOT_FOUND. It does not wait for a hook that
 * another thread is already calling. */
TP_API tp_status tp_hooks_remove(const tp_hooks *hooks);

#ifdef __cplusplus
}
#endif
#endif
