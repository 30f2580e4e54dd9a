/* The lines of a file of any size, through one buffer. LF, CRLF, CR and NUL all end a line. */
#ifndef TPI_AMREX_LOG_LINES_H
#define TPI_AMREX_LOG_LINES_H

#include <stdbool.h>
#include <stdio.h>

/* Longer lines are skipped. */
enum { TPI_LINE_BYTES = 1 << 20 };

/* Set the first two, and zero the rest. */
typedef struct tpi_lines {
    FILE *file;
    char *buffer; /* TPI_LINE_BYTES + 1 bytes */

    size_t start, end; /* the part of `buffer` that is not yet given out */
    bool is_ascii;     /* all of `buffer` */
    size_t newlines;
    size_t number; /* of the latest line, from 1 */
} tpi_lines;

/* The next line that is not blank, without trailing blanks, and with ASCII blanks for Unicode's;
 * NULL at the end or if a read fails. The caller may change it. It lasts until the next call. */
char *tpi_lines_next(tpi_lines *lines);

#endif
