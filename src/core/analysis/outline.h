/* Puts a tree or a list in the order in which it is shown, and folds its small branches. */
#ifndef TPI_ANALYSIS_OUTLINE_H
#define TPI_ANALYSIS_OUTLINE_H

#include "core/analysis/select.h"

typedef struct tpi_branch {
    const char *name;
    size_t parent; /* an earlier branch, or TPI_NONE */
    double key;    /* siblings go from the largest key down, then by name */
    double size;   /* for folding; raised to that of its largest descendant */
} tpi_branch;

/* A row's place in a tree. */
typedef struct tpi_indent {
    size_t depth;  /* 0 is the top */
    uint32_t more; /* bit n: the row, or its ancestor, at depth n has a later sibling */
    bool has_children;
} tpi_indent;

/* One row: a branch, or the "Other" that stands for some. */
typedef struct tpi_outline_row {
    tpi_indent indent;
    const size_t *branches; /* siblings, without their descendants */
    size_t count;
    size_t folded; /* in "Other", the branches and their descendants; else 0 */
    size_t last;   /* of the chain that starts at its one branch; most often that branch */
} tpi_outline_row;

typedef struct tpi_outline {
    tpi_outline_row *places; /* from the top */
    size_t count;
} tpi_outline;

/* Siblings smaller than `smallest` are folded, if there are at least `fewest` of them and that
 * saves a row. If memory runs out, or `branches` is NULL for that reason, it is empty. */
tpi_outline tpi_outline_of(tpi_pool *pool, tpi_branch *branches, size_t count, double smallest,
                           size_t fewest);

/* The same, but a branch shares its row with its heir, and that with its own. `heirs` has one child
 * or TPI_NONE for each branch. An heir's siblings get no row. */
tpi_outline tpi_outline_chained(tpi_pool *pool, tpi_branch *branches, size_t count, double smallest,
                                size_t fewest, const size_t *heirs);

/* Between the names of a chain. */
#define TPI_CHAIN_LINK " › "
/* All the names of a row that is not "Other". */
const char *tpi_chain_name(tpi_pool *pool, const tpi_branch *branches, const tpi_outline_row *row);

typedef struct tpi_ranking {
    size_t *rows;
    size_t count;
} tpi_ranking;

/* The same order for a list, of the branches whose key is at least `least`. */
tpi_ranking tpi_rank(tpi_pool *pool, const tpi_branch *branches, size_t count, double least);

/* A branch for each timer. With `is_flat`, all are at the top. */
tpi_branch *tpi_timer_branches(tpi_pool *pool, const tpi_timer *timers, size_t count, bool is_flat,
                               tpi_report_sort sort);

double tpi_sort_key(tpi_report_sort sort, double calls, double inclusive, double exclusive);

#endif
