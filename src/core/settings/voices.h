/* What a job's ranks have to say about their parameters. Each adds to a chorus, which the job
 * gathers, and the leader tells of it: each thing once, with its ranks unless all have it. */
#ifndef TPI_SETTINGS_VOICES_H
#define TPI_SETTINGS_VOICES_H

#include "base/chorus.h"
#include "core/settings/settings.h"

/* Adds the bad values and the errors of loading that this rank has not told yet. */
void tpi_voices_add_errors(tpi_text *chorus, int rank);
/* Those, and its warnings. */
void tpi_voices_add(tpi_text *chorus, int rank);
/* For the final report: what the leader's check of unused keys must know of another rank. */
void tpi_voices_add_last(tpi_text *chorus, int rank);

/* A visitor, on the rank that speaks. */
void tpi_voices_tell(void *unused, const char *ranks, const char *message);

#endif
