/* The snapshot's fields, in tables that saving, loading, sending and merging all follow. */
#ifndef TPI_PROFILE_SCHEMA_H
#define TPI_PROFILE_SCHEMA_H

#include "core/profile/profile.h"

#define TPI_PROFILE_FORMAT "tinyprof-profile"
enum { TPI_PROFILE_VERSION = 1 };

typedef enum tpi_field_type {
    TPI_FIELD_STRING,
    TPI_FIELD_COUNT, /* uint64_t */
    TPI_FIELD_INT,
    TPI_FIELD_BOOL,
    TPI_FIELD_REAL,
    TPI_FIELD_SPREAD,
    TPI_FIELD_PATH, /* a row of `timers`, saved as the names that lead to it */
    TPI_FIELD_LIST,
    TPI_FIELD_GROUP /* more fields. With a key they are saved as an object, unless it is empty */
} tpi_field_type;

enum {
    TPI_REQUIRED = 1, /* the reader refuses a record without it, but for an excerpt's spread */
    TPI_SPARSE = 2,   /* left out when it is 0, false or empty; an int, when it is -1 */
    TPI_SIGNED = 4,   /* may be negative */
    TPI_LOOSE = 8,    /* only describes the run: the reader skips a value of another type */

    /* How two ranks' values merge. Without one of these, the first that is not empty stays. */
    TPI_SUM = 16,
    TPI_MOST = 32,    /* of booleans, whether any is true */
    TPI_LEAST = 64,   /* the least that is known; of booleans, whether all are true */
    TPI_PAIRED = 128, /* a list whose rows merge with those of the same name and path */
    TPI_CUSTOM = 256, /* merge.c has a rule of its own */

    TPI_NUMBERED = 512, /* a path that is saved as its timer's place in the file, for brevity */
    TPI_MEAN = 1024     /* merges to the mean over all ranks; only in a tpi_function */
};

typedef struct tpi_field {
    const char *key;
    tpi_field_type type;
    unsigned flags;
    size_t offset;
    size_t count_offset;            /* of a list */
    const struct tpi_record *items; /* of a list or a group */
} tpi_field;

typedef struct tpi_record {
    const tpi_field *fields;
    size_t field_count;
    size_t bytes;
    size_t lacks_offset; /* of its `lacks`, or 0 */
    /* Of the count of threads or ranks that its spreads are over. With 0 they are over all ranks,
     * and a rank that lacks the row counts as 0. */
    size_t weight_offset;
} tpi_record;

/* All of a tpi_profile. */
extern const tpi_record tpi_profile_record;
/* What a file has of it as "meta", and after "timers". */
extern const tpi_record tpi_meta_record, tpi_lists_record;
/* A timer without its place in the tree; a parameter's origin and use. */
extern const tpi_record tpi_timer_record, tpi_param_record, tpi_communicator_record;
extern const tpi_record tpi_arena_record, tpi_stance_record;

/* The first item of the list `field` in `owner`, and where its length is. */
static inline char *tpi_list_items(const tpi_field *field, const void *owner) {
    char *items = NULL;
    __builtin_memcpy(&items, (const char *)owner + field->offset, sizeof items);
    return items;
}

static inline size_t tpi_list_count(const tpi_field *field, const void *owner) {
    return *(const size_t *)((const char *)owner + field->count_offset);
}

static inline void tpi_list_set(const tpi_field *field, void *owner, void *items, size_t count) {
    __builtin_memcpy((char *)owner + field->offset, &items, sizeof items);
    *(size_t *)((char *)owner + field->count_offset) = count;
}

#endif
