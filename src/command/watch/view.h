/* What tinyprof watch shows, as printable lines. */
#ifndef TPI_WATCH_VIEW_H
#define TPI_WATCH_VIEW_H

#include "base/text.h"
#include "command/watch/interval.h"
#include "command/watch/pulse.h"

void tpi_put_wait_for_first(tpi_text *out, const char *name);
/* The files are of a run that is over, and `age` seconds old. `longest` is absent for no limit. */
void tpi_put_wait_for_next(tpi_text *out, const char *name, double age, double longest);

/* `complaint` is a message as the command prints it. */
void tpi_put_unreadable(tpi_text *out, const char *consequence, const char *complaint);

/* One line: how the job stands, and how many seconds old that news is. */
void tpi_put_job_state(tpi_text *out, const char *name, const tpi_profile *profile,
                       tpi_job_state state, double age);

/* The step, memory, the findings and the interval's timers. */
void tpi_put_job_figures(tpi_text *out, const tpi_profile *profile, const tpi_interval *interval,
                         bool is_sample);

#endif
