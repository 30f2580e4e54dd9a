/* One report of a log, built line by line. Lines that belong to no table are passed over. */
#ifndef TPI_AMREX_LOG_TABLES_H
#define TPI_AMREX_LOG_TABLES_H

#include "command/amrex_log/syntax.h"

/* All zeros is no report. Its `calls` are the mean over ranks, as printed. */
typedef struct tpi_log_report {
    tpi_profile profile;
    size_t line;     /* of its header or, without one, of its first line */
    bool whole;      /* it has a header, and both tables of the whole run up to their ends */
    bool has_gaps;   /* a table lacks rows, or may */
    bool lost_table; /* one had no rows, or no place in the report */
    bool stopped;    /* a header is lost, so further tables may be another report's */
    bool several_ranks;
    bool is_over;         /* other output has followed its last table */
    bool is_final;        /* before that came a line of amrex::Finalize */
    double largest_share; /* of any row, which gives meta.implied_seconds */

    char prefix[256];
    char title[256];                    /* of the next memory table */
    tpi_log_heading heading;            /* of the open table */
    size_t rule;                        /* the width of the rule under the heading */
    bool has_rows, has_gap, lacks_live; /* the open table */
    double last_seconds;                /* of its latest row */
    bool in_pair[2], closed[2]; /* the open pair's tables, by TPI_INCLUSIVE and TPI_EXCLUSIVE */
    const char *region;         /* the open one, or NULL */
    struct tpi_log_row *rows;
    size_t row_count, last_place;
    tpi_index row_index;
    tpi_arena_figures arena;
} tpi_log_report;

/* `header` points into `line`. An excerpt may have none: `seconds` is then not measured. */
void tpi_log_begin(tpi_log_report *report, const char *line, const char *header,
                   tpi_spread seconds);
/* Afterwards, profile.pool.failed says whether memory ran out. */
void tpi_log_add_line(tpi_log_report *report, char *line);
/* No more lines belong to it. */
void tpi_log_end(tpi_log_report *report);
static inline bool tpi_log_has_tables(const tpi_log_report *report) {
    return report->profile.flat.count || report->profile.region_count ||
           report->profile.arena_count;
}

/* Whether an excerpt may start with this line. */
bool tpi_log_starts_table(const char *line);
void tpi_log_release(tpi_log_report *report);

#endif
