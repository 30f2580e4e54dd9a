/* What the files that look for findings share. conclude.c lists them. */
#ifndef TPI_ANALYSIS_INQUIRY_H
#define TPI_ANALYSIS_INQUIRY_H

#include "core/analysis/synchronized.h"
#include "core/analysis/units.h"

typedef struct tpi_inquiry {
    tpi_profile *profile;
    tpi_pool scratch;
} tpi_inquiry;

/* A false alarm costs more trust than a small loss that is missed. */
#define TPI_LEAST_SECONDS 0.1
#define TPI_LEAST_SHARE 0.1
enum { TPI_FINDING_BYTES = 1024 };

/* Whether so many seconds are a loss worth telling of, in themselves and as a share of the run. */
bool tpi_is_costly(const tpi_inquiry *inquiry, double seconds);

/* Adds `finding`, with these words as its text. Its timer is TPI_NONE and its rank -1 where they do
 * not apply. */
void tpi_find(tpi_inquiry *inquiry, tpi_finding finding, const char *format, ...) TPI_PRINTF(3, 4);

/* "step/solve", for a sentence: a long path loses its first names. It lasts as long as `inquiry`.
 */
const char *tpi_path_words(tpi_inquiry *inquiry, size_t timer);
const char *tpi_name_words(tpi_inquiry *inquiry, const char *name);
#define TPI_TIME_WORDS(seconds) (tpi_trimmed(tpi_time_cell(seconds)).text)
#define TPI_BYTES_WORDS(bytes) (tpi_trimmed(tpi_bytes_cell(bytes)).text)

/* The deepest timer that explains more than half of `whole`, or TPI_NONE. `amounts` has one for
 * each timer, which includes those of its children. */
size_t tpi_deepest_holder(const tpi_inquiry *inquiry, const double *amounts, double whole);
/* The same for times. None is to blame for those where the device was never synchronized. */
size_t tpi_deepest_cause(const tpi_inquiry *inquiry, const double *amounts, double whole);
/* Makes such amounts from each timer's own. */
void tpi_add_to_parents(const tpi_inquiry *inquiry, double *amounts);

/* For each timer, whether it is an MPI call. NULL if memory ran out. */
const bool *tpi_mpi_rows(tpi_inquiry *inquiry);

#endif
