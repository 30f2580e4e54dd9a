/* The bytes of AMReX's MultiFabs, by tag. Any thread may call these. */
#ifndef TPI_ARENA_TAGS_H
#define TPI_ARENA_TAGS_H

#include "core/timer/timer.h"

/* A tag is either counted here, or watched where AMReX counts it. */
void tpi_tag_count(const char *name, long bytes);
void tpi_tag_watch(const char *name, const long *live, const long *peak);
/* Keeps the last figures of the watched tags, whose places may now go. */
void tpi_tags_unwatch(void);
/* The peaks that are counted here start again. */
void tpi_tags_restart(void);

/* Safe in a signal handler. False: out of memory. */
bool tpi_tags_capture(tpi_capture *capture);

#endif
