/* A thread's part in the region that is being measured, for both kinds of runtime. */
#ifndef TPI_OPENMP_MEMBER_H
#define TPI_OPENMP_MEMBER_H

#include "core/run/addon.h"

/* NULL if it is of another release. */
const tpi_core *tpi_openmp_core(void);

/* These are as in core/timer/team.h, but need no core and no seat. `fork` and `end` take 0. */
uint64_t tpi_openmp_fork(void);
bool tpi_openmp_join(uint64_t region, int thread, int threads);
bool tpi_openmp_tell(tpi_team_event event);
void tpi_openmp_end(uint64_t region);

bool tpi_openmp_is_member(void);

/* It does nothing: see openmp-anchor.c. */
TP_API void tp_private_openmp(void);

#endif
