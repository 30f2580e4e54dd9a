/* Wrong nesting: a warning for each name, and a mark on each path whose time it has touched. */
#ifndef TPI_TIMER_MISTAKE_H
#define TPI_TIMER_MISTAKE_H

#include "core/timer/tree.h"

void tpi_mistakes_start_run(void);

/* Counts a mistake on the path or, with a negative `change`, takes one back. */
void tpi_mistake_count(tp_path *path, tpi_mistake mistake, int change);
/* Follows the timer's name in a finding. */
const char *tpi_mistake_words(tpi_mistake mistake);

/* Gives true the first time in a run for each name. */
bool tpi_mistake_is_new(tpi_name *name);
/* Gives whether the caller may warn. Only the first few of a run may. */
bool tpi_mistake_take_warning(void);

#endif
