/* Which steps are kept one by one. It goes by a step's number alone, so that ranks agree with no
 * message, and has no stride that could fall in with a period of the program's. */
#ifndef TPI_SERIES_CHOICE_H
#define TPI_SERIES_CHOICE_H

#include "base/hash.h"

/* The steps with the lowest tickets are kept. */
static inline uint64_t tpi_step_ticket(uint64_t step) {
    return tpi_hash_word(tpi_hash_word(step));
}

#endif
