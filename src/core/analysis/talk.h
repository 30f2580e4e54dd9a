/* Who talks to whom, and in what sizes: a profile's traffic, ready to draw. */
#ifndef TPI_ANALYSIS_TALK_H
#define TPI_ANALYSIS_TALK_H

#include "core/analysis/figure.h"

enum { TPI_MATRIX_SIDE = 64, TPI_SHADES = 8, TPI_BUSIEST_PAIRS = 10, TPI_SIZE_CLASSES = 64 };

/* What one range of ranks sent to another. Each range goes by its first rank. */
typedef struct tpi_pair {
    uint64_t from, to;
    double messages, bytes, mean_bytes;
    double share; /* of all the bytes */
    /* In the matrix: the largest has TPI_SHADES, each halving takes one off, and only 0 has 0. */
    int messages_shade, bytes_shade;
} tpi_pair;

/* Class 0 is the empty messages, 1 those of one byte, 2 those of 2 and 3, and so on. */
typedef struct tpi_size_class {
    double count, bytes;
    double count_share, bytes_share; /* of the operation's */
} tpi_size_class;

typedef struct tpi_histogram {
    const char *operation;
    double count, bytes, mean_bytes;
    tpi_size_class classes[TPI_SIZE_CLASSES];
} tpi_histogram;

typedef struct tpi_talk {
    uint64_t ranks;
    double messages, bytes;
    uint64_t cell_ranks; /* so that there are at most TPI_MATRIX_SIDE rows */
    tpi_pair *cells;     /* those that have messages, row by row */
    size_t cell_count;
    double most_messages, most_bytes; /* in a cell */
    uint64_t pair_ranks;              /* as fine as the profile has them */
    tpi_pair busiest[TPI_BUSIEST_PAIRS];
    size_t busiest_count;
    tpi_histogram *histograms; /* the most bytes first */
    size_t histogram_count;
    int first_class, end_class; /* that any of them has */
} tpi_talk;

/* Its lists are in `pool`, which is marked if memory runs out. */
tpi_talk tpi_analyse_talk(const tpi_profile *profile, tpi_pool *pool);

#endif
