/* An arena's sites on the tree of timers, with the subtotals of each path. */
#ifndef TPI_ANALYSIS_SITE_TREE_H
#define TPI_ANALYSIS_SITE_TREE_H

#include "core/analysis/sheet.h"

/* Bytes are means over ranks, since maxima of different ranks do not add up. */
typedef struct tpi_site_sum {
    double allocs, frees, at_peak, average, live; /* absent if no site has the figure */
    double largest_peak, peaks;                   /* the true peak is between these */
    size_t sites;
    bool is_sampled;
} tpi_site_sum;

typedef struct tpi_site_node {
    const tpi_site *site;   /* its own, or NULL */
    const tpi_usage *usage; /* that of the one site in `sum`, if it has only one */
    tpi_site_sum sum;       /* with its descendants */
    double cut_at_peak;     /* what the descendants held that the options leave out */
    size_t timer, depth;
    size_t kept_as;
    bool matches, is_kept;
} tpi_site_node;

/* Branch 0 is the arena. A branch's size is the least that its peak can be. */
typedef struct tpi_site_tree {
    tpi_analysis *a;
    tpi_branch *branches;
    tpi_site_node *nodes;
    size_t count;
    size_t *branch_of; /* for each timer; 0 if it has none yet */
} tpi_site_tree;

/* With room for any one arena. If memory runs out, the analysis has failed. */
tpi_site_tree tpi_site_tree_for(tpi_analysis *a);
/* Replaces its contents. A depth or a filter hides paths, and changes no subtotal. */
void tpi_site_tree_fill(tpi_site_tree *tree, const tpi_arena_figures *arena);

void tpi_site_sum_add(tpi_site_sum *sum, const tpi_site_sum *part);
#define TPI_NO_SITES                                                                               \
    ((tpi_site_sum){TPI_ABSENT, TPI_ABSENT, TPI_ABSENT, TPI_ABSENT, TPI_ABSENT, 0, 0, 0, false})

/* Says when the arena peaked, where that is known. */
void tpi_line_peak_time(tpi_line *line, const tpi_arena_figures *arena);

#endif
