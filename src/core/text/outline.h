/* Puts a tree in the order in which it is shown, and folds its small branches. Safe in a signal
 * handler. */
#ifndef TPI_TEXT_OUTLINE_H
#define TPI_TEXT_OUTLINE_H

#include "core/text/report.h"
#include "core/text/table.h"

typedef struct tpi_branch {
    const char *name;
    size_t parent; /* an earlier branch, or TPI_NONE */
    double key;    /* siblings go from the largest key down, then by name */
    double size;   /* for folding; raised to that of its largest descendant */
} tpi_branch;

typedef struct tpi_outline {
    tpi_branch *branches;
    size_t count;
    /* Siblings smaller than `smallest` are folded, if there are at least `fewest` of them and that
     * saves a row. */
    double smallest;
    size_t fewest;
    void *context;
    void (*show)(void *context, size_t branch, const tpi_indent *indent);
    /* `folded` holds `count` siblings, without their descendants. `row` lacks only figures. */
    void (*show_other)(void *context, const size_t *folded, size_t count, tpi_row *row);
} tpi_outline;

/* Calls `show` or `show_other` for each row, from the top. False if memory ran out. */
bool tpi_outline_walk(const tpi_outline *outline);

/* One branch per timer. NULL if memory ran out. */
tpi_branch *tpi_timer_branches(const tpi_profile *profile, tpi_report_sort sort, tpi_pool *pool);

double tpi_sort_key(tpi_report_sort sort, uint64_t calls, double inclusive, double exclusive);

#endif
