/* Reading the file that the ranks of one node share, even while they write it. */
#ifndef TPI_LOAD_NODE_FILE_H
#define TPI_LOAD_NODE_FILE_H

#include "core/profile/profile.h"
#include "core/profile/slots.h"
#include "tinyprof/status.h"

enum { TPI_EVERY_RANK = -1 };

/* It takes the profile over. `slot` is NULL for one that has a file to itself. */
typedef void tpi_profile_visitor(void *user, tpi_profile *profile, const tpi_slot *slot);

/* Visits the latest whole profile of each rank in the file, or of `only` that one. It warns of a
 * rank's that is damaged, and of a file that has none. `name` is for messages. */
tp_status tpi_node_file_load(int descriptor, const char *name, int64_t only,
                             tpi_profile_visitor *visit, void *user);

typedef struct tpi_node_census {
    size_t ranks;    /* that have saved in it */
    int latest_rank; /* to do so; -1 if none has */
} tpi_node_census;

/* It reads no profile. */
tpi_node_census tpi_node_file_census(const char *path);

#endif
