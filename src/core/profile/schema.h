/* The saved profile's fields, in tables that both the writer and the reader follow. */
#ifndef TPI_PROFILE_SCHEMA_H
#define TPI_PROFILE_SCHEMA_H

#include "core/profile/profile.h"

#define TPI_PROFILE_FORMAT "tinyprof-profile"
enum { TPI_PROFILE_VERSION = 1 };

/* No figure is larger, so that sums and products of figures never overflow. */
#define TPI_LARGEST_FIGURE 1e30

typedef enum tpi_field_type {
    TPI_FIELD_STRING,
    TPI_FIELD_COUNT, /* uint64_t */
    TPI_FIELD_INT,
    TPI_FIELD_BOOL,
    TPI_FIELD_REAL,
    TPI_FIELD_SPREAD,
    TPI_FIELD_PATH, /* a row of `timers`, saved as the names that lead to it */
    TPI_FIELD_LIST
} tpi_field_type;

enum {
    TPI_REQUIRED = 1, /* the reader refuses a record without it */
    TPI_SPARSE = 2,   /* left out when it is 0, false or empty; an int, when it is -1 */
    TPI_SIGNED = 4,   /* may be negative */
    TPI_LOOSE = 8     /* only describes the run: the reader skips a value of another type */
};

typedef struct tpi_field {
    const char *key;
    tpi_field_type type;
    unsigned flags;
    size_t offset;
    size_t count_offset;            /* of a list */
    const struct tpi_record *items; /* of a list */
} tpi_field;

typedef struct tpi_record {
    const tpi_field *fields;
    size_t field_count;
    size_t bytes;
} tpi_record;

/* These two have their offsets in tpi_profile: "meta", and the lists that follow "timers". */
extern const tpi_record tpi_meta_record, tpi_lists_record;
/* A timer without its children; a parameter's origin and use. */
extern const tpi_record tpi_timer_record, tpi_param_record, tpi_communicator_record;

#endif
