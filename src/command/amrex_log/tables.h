/* One report of a log, built line by line. Lines that belong to no table are passed over. */
#ifndef TPI_AMREX_LOG_TABLES_H
#define TPI_AMREX_LOG_TABLES_H

#include "command/amrex_log/syntax.h"

/* All zeros is no report. Its `calls` are the mean over ranks, as printed. */
typedef struct tpi_log_report {
    tpi_profile profile;
    size_t line;     /* of its header */
    bool whole;      /* it has the tables of the whole run */
    size_t left_out; /* rows that only one table of a pair had */
    bool lost_table; /* a region or memory table stopped short */
    bool stopped;    /* a header is lost, so further tables may be another report's */
    bool several_ranks;

    char prefix[256];
    char title[256];         /* of the next memory table */
    tpi_log_heading heading; /* of the open table */
    size_t rule;             /* the width of the rule under the heading */
    bool has_rows;
    const char *region; /* the open one, or NULL */
    struct tpi_log_row *rows;
    size_t row_count, last_place;
    tpi_index row_index;
    tpi_arena_figures arena;
} tpi_log_report;

/* `header` points into `line`. */
void tpi_log_begin(tpi_log_report *report, const char *line, const char *header,
                   tpi_spread seconds);
/* Afterwards, profile.pool.failed says whether memory ran out. */
void tpi_log_add_line(tpi_log_report *report, char *line);
/* No more lines belong to it. */
void tpi_log_end(tpi_log_report *report);
void tpi_log_release(tpi_log_report *report);

#endif
