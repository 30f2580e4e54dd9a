/* Writes rising ranks as "0-3, 7". */
#ifndef TPI_ANALYSIS_RANK_LIST_H
#define TPI_ANALYSIS_RANK_LIST_H

#include "base/text.h"

#include <stdint.h>

/* Set the first two, and leave the rest zeros. */
typedef struct tpi_rank_list {
    tpi_text *text;
    uint64_t most_ranges;
    uint64_t count, unnamed;     /* ranks in all, and past those ranges */
    uint64_t ranges, first, end; /* the last range is not yet written */
} tpi_rank_list;

/* From `first` to before `end`, which may be none. */
void tpi_rank_list_add(tpi_rank_list *list, uint64_t first, uint64_t end);
void tpi_rank_list_finish(tpi_rank_list *list);

#endif
