/* What `tinyprof run` tells all the processes of its command, in one environment variable. The
 * first of them, which it becomes, is the top process. All of it is safe in a signal handler. */
#ifndef TPI_BASE_FAMILY_H
#define TPI_BASE_FAMILY_H

#include "base/text.h"

#include <limits.h>
#include <stdint.h>

#define TPI_FAMILY_VARIABLE "TINYPROF_RUN"

/* The files of the report and the profile, as they are at one moment. */
typedef struct tpi_stamp {
    uint64_t names;
    uint64_t files[3]; /* 0 for one that holds nothing to lose */
} tpi_stamp;

typedef struct tpi_family {
    uint64_t top, born; /* its id and its start, which tell it from any process on any host */
    uint64_t secret;    /* so that nobody else can guess the scratch file's name */
    uint64_t error_device, error_inode; /* its standard error; zeros if that was closed */
    /* The top process brings these up to date as it becomes another program. */
    uint64_t error_copy;   /* a descriptor for that, or 0 */
    uint64_t has_reporter; /* some process has had a run that reports by itself */
    tpi_stamp stamp;
    char directory[PATH_MAX];
} tpi_family;

/* Room for the variable, but for its directory. */
enum { TPI_FAMILY_BYTES = 256 };

/* The caller's, as the top process. */
void tpi_family_found(tpi_family *family, tpi_stamp stamp);
void tpi_family_put(tpi_text *text, const tpi_family *family);
/* False if `value` is NULL, or is not what tpi_family_put writes. */
bool tpi_family_parse(tpi_family *family, const char *value);
/* Whether `value` is what tpi_family_put wrote for this family, now or earlier. */
bool tpi_family_is_named(const tpi_family *family, const char *value);
/* Whether the top process is on this host, and has not ended. */
bool tpi_family_top_lives(const tpi_family *family);
/* For the top process, as it ends: it counts as dead from now on. */
void tpi_family_dissolve(const tpi_family *family);

#endif
