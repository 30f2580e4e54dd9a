/* Building and comparing snapshots in tests. */
#ifndef TESTS_PROFILE_SAMPLE_H
#define TESTS_PROFILE_SAMPLE_H

#include "core/profile/profile.h"

/* Adds a timer that one thread entered, and gives its row. */
size_t add_timer(tpi_profile *profile, size_t parent, const char *name, uint64_t calls,
                 double inclusive, double exclusive);
/* Fills `flat` and `regions`, as if the main thread had entered every timer. */
void flatten_all(tpi_profile *profile);

/* One rank with a random choice of timers, arenas, communicators and the rest. Its figures are
 * whole numbers below `scale`, over 7. */
void random_rank(tpi_profile *profile, int rank, uint64_t seed, uint64_t scale);

/* The texts last until the next call of the same function but one. */
const char *saved_text(const tpi_profile *profile);
/* The AMReX tables, the tree and the status, with nothing folded. */
const char *report_text(const tpi_profile *profile);

#endif
