/* report --callers: the tree upside down, from one timer's name to the top. */
#ifndef TPI_CALLERS_CALLERS_H
#define TPI_CALLERS_CALLERS_H

#include "base/text.h"
#include "core/analysis/select.h"
#include "tinyprof/status.h"

typedef struct tpi_callers tpi_callers;

/* Up to `depth` levels of callers; 0 is all. It borrows from `profile`. A name that is not there
 * is an error that suggests another. */
tp_status tpi_callers_find(const tpi_profile *profile, const char *name, size_t depth,
                           tpi_callers **out);
void tpi_callers_release(tpi_callers *callers);

/* Each marks `out` as failed if memory ran out. Only the text leaves out small rows. */
void tpi_callers_text(const tpi_callers *callers, const tpi_report_options *options, tpi_text *out);
void tpi_callers_csv(const tpi_callers *callers, tpi_text *out);
void tpi_callers_json(const tpi_callers *callers, tpi_text *out);

#endif
