/* What single lines of a TinyProfiler report mean. Figures are read from the right, because names
 * hold blanks and column widths vary. A function that gives false or NULL leaves the line alone. */
#ifndef TPI_AMREX_LOG_SYNTAX_H
#define TPI_AMREX_LOG_SYNTAX_H

#include "core/profile/profile.h"

#define TPI_LOG_HEADER "TinyProfiler total time across processes"

/* `line` starts with TPI_LOG_HEADER. */
bool tpi_log_total(const char *line, tpi_spread *seconds);

/* The line without what a launcher put before it, such as "0: ", a time stamp or an indent.
 * `sample` is another line's prefix; numbers and blanks may differ from it. */
char *tpi_log_strip(char *line, const char *sample);

/* The number of dashes in a line of nothing else; otherwise 0. */
size_t tpi_log_rule(const char *line);

typedef enum tpi_log_table {
    TPI_LOG_NO_TABLE,
    TPI_LOG_EXCLUSIVE,
    TPI_LOG_INCLUSIVE,
    TPI_LOG_MEMORY
} tpi_log_table;

typedef struct tpi_log_heading {
    tpi_log_table table;
    size_t prefix_bytes;               /* before "Name" */
    size_t width;                      /* from "Name" on */
    bool has_frees, has_live, spreads; /* a memory table's columns */
} tpi_log_heading;

bool tpi_log_heading_of(const char *line, tpi_log_heading *heading);

/* A part of a timer table's heading, or one that has more than blanks between its columns. */
bool tpi_log_is_broken_heading(const char *line);

/* It stands for rows that were left out: "...", "[snip]" and their like. */
bool tpi_log_is_gap(const char *line);

typedef struct tpi_log_times {
    uint64_t calls;
    tpi_spread seconds;
    double share; /* of the run, in per cent; 0 if it is no number */
} tpi_log_times;

/* These two cut the line after its name. */
bool tpi_log_timer_row(char *line, tpi_log_times *times);
bool tpi_log_memory_row(char *line, const tpi_log_heading *heading, tpi_usage *usage);

/* Cuts `ending` off the line. */
bool tpi_log_cut_ending(char *line, const char *ending);

/* N in "BEFORE N AFTER", anywhere in the line; 0 if that is absent. */
uint64_t tpi_log_count_between(const char *line, const char *before, const char *after);

#endif
