/* Copies JSON into a snapshot, by the tables of schema.h, and fills in what it lacks. */
#ifndef TPI_LOAD_FIELDS_H
#define TPI_LOAD_FIELDS_H

#include "base/compiler.h"
#include "core/profile/schema.h"
#include "tinyprof/status.h"

#include <jansson.h>

typedef struct tpi_loader {
    const char *name;
    tpi_profile *profile;
    tpi_index paths;  /* (parent, name) to timer; filled when a path is first looked up */
    size_t indexed;   /* how many timers `paths` has seen */
    tp_status status; /* of the first refusal */
} tpi_loader;

/* Where a value is in the file, for messages. */
typedef struct tpi_where {
    const struct tpi_where *outer;
    const char *key;
    size_t item; /* in the list `key`; or TPI_NONE */
} tpi_where;

/* All of these give false, or NULL, after a refusal, which sets the loader's status and
 * tp_last_error, or when memory ran out, which the profile's pool remembers. */

/* "NAME: timers[0].calls `fault`". */
bool tpi_load_refuse(tpi_loader *loader, const tpi_where *where, const char *fault);
/* A string, or a number as it would be written. */
bool tpi_load_string(tpi_loader *loader, const json_t *value, const tpi_where *where,
                     const char **out);
bool tpi_load_real(tpi_loader *loader, const json_t *value, const tpi_where *where, unsigned flags,
                   double *out);
bool tpi_load_int(tpi_loader *loader, const json_t *value, const tpi_where *where, int *out);
/* A field that `object` lacks keeps its value, and a figure is marked as not measured. A string is
 * never left NULL, and a sparse int becomes -1. */
bool tpi_load_record(tpi_loader *loader, const json_t *object, const tpi_where *where,
                     const tpi_record *record, void *owner);
/* A new last row of `timers`, which may move. */
tpi_timer *tpi_load_timer(tpi_loader *loader, size_t parent);

/* Fills counts that are 0 but cannot be, and `untimed_seconds` and `flat` unless the file had
 * them. False if memory ran out. */
bool tpi_profile_fill_defaults(tpi_profile *profile, bool has_flat);

/* Of the traffic and the stances, once they are loaded. */
bool tpi_load_check_limits(tpi_loader *loader);

#endif
