/* The main thread's nodes, as any thread may read them while a run lasts. All of it is safe in a
 * signal handler, and in integers. */
#ifndef TPI_TIMER_SURVEY_H
#define TPI_TIMER_SURVEY_H

#include "core/timer/tree.h"

typedef struct tpi_node_place {
    const tpi_node *older;  /* the next after it, in a list that has children before parents */
    const tpi_node *parent; /* NULL at the top */
    const tp_path *path;
    const char *name; /* NULL in a graft */
} tpi_node_place;

/* The start of that list. */
const tpi_node *tpi_survey_newest(void);
tpi_node_place tpi_survey_place(const tpi_node *node);

typedef struct tpi_node_reading {
    const tpi_node *node;
    int64_t ticks; /* so far, without those that tp_pause and tp_reset leave out */
    bool is_rough; /* some calls were only counted, and the samples stand for those */
} tpi_node_reading;

/* Reads each one's node. Signals must be hushed. */
void tpi_survey_read(tpi_node_reading *readings, size_t count, int64_t now, bool urgent);

#endif
