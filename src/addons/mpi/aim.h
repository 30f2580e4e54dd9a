/* What a call waits for, in two words that cost the hot path only their stores. */
#ifndef TPI_MPI_AIM_H
#define TPI_MPI_AIM_H

#include "base/compiler.h"

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

/* Each is an *envelope*: a peer and a tag. One of zeros has no peer, as MPI_PROC_NULL has none. */
typedef struct tpi_aim {
    uint64_t to, from;
} tpi_aim;

/* No send has these tags. With the first, `from` is the collective's number. The second is a wait
 * for more requests than are worth marking, so that any may be among them. */
#define TPI_TO_ALL UINT64_C(0xffffffff)
#define TPI_TO_ANY_REQUEST UINT64_C(0xfffffffe)

TPI_INLINE uint64_t tpi_envelope(int peer, int tag) {
    return (uint64_t)((uint32_t)peer - (uint32_t)MPI_PROC_NULL) << 32 | (uint32_t)tag;
}

static inline bool tpi_envelope_has_peer(uint64_t envelope) {
    return envelope >> 32;
}

/* These give -1 for any. */
static inline int tpi_envelope_peer(uint64_t envelope) {
    return TPI_MAX((int)((uint32_t)(envelope >> 32) + (uint32_t)MPI_PROC_NULL), -1);
}

static inline int tpi_envelope_tag(uint64_t envelope) {
    return TPI_MAX((int)(uint32_t)envelope, -1);
}

/* For an aim that the watcher may be reading. */
TPI_INLINE void tpi_aim_store(tpi_aim *into, tpi_aim aim) {
    TPI_STORE(into->to, aim.to);
    TPI_STORE(into->from, aim.from);
}

static inline tpi_aim tpi_aim_load(const tpi_aim *aim) {
    return (tpi_aim){TPI_LOAD(aim->to), TPI_LOAD(aim->from)};
}

#endif
