/* From accounts to figures and words, for the arenas and the heap alike. */
#ifndef TPI_ARENA_RECKON_H
#define TPI_ARENA_RECKON_H

#include "base/text.h"
#include "core/arena/ledger.h"
#include "core/timer/timer.h"

/* Adds all but the peak, which is no sum. The average is of the ticks from `since` to `now`. */
void tpi_usage_add(tpi_usage *usage, const tpi_balance *balance, int64_t since, int64_t now,
                   int rank);
void tpi_usage_set_peak(tpi_usage *usage, tpi_gauge gauge, int rank);
void tpi_date_peak(const tpi_capture *capture, tpi_high_time time, int64_t since,
                   tpi_arena_figures *out);

/* The three sites that hold the most. It starts as zeros. */
typedef struct tpi_holders {
    struct tpi_holding {
        const tp_path *path;
        int64_t bytes;
    } largest[3 + 1];
} tpi_holders;

void tpi_holders_offer(tpi_holders *holders, const tp_path *path, int64_t bytes);

/* The parts of a refusal's message. */
void tpi_put_amount(tpi_text *text, size_t bytes);
void tpi_put_holders(tpi_text *text, const tpi_holders *holders);
void tpi_put_asker(tpi_text *text, const tp_path *asker);

#endif
