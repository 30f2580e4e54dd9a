/* Every derived figure of one run: snapshot in, plain data out. */
#ifndef TPI_ANALYSIS_ANALYSIS_H
#define TPI_ANALYSIS_ANALYSIS_H

#include "core/analysis/sheet.h"

/* A report shows this many findings, and folds none of their timers away. */
enum { TPI_FINDINGS_SHOWN = 8 };

/* timers.c. The spread is of inclusive time, and a rank that never entered a timer counts as 0. The
 * share is the mean's, of the run. Calls are those of a rank that made any. */

/* The tree; with `flat`, that table instead. Above a threshold of 0, a chain of timers that only
 * pass their time down is one line, with all their names and the source and figures of the last. */
tpi_sheet tpi_analyse_timers(tpi_analysis *a, const tpi_flat *flat);
/* Adds a line for the main threads' time outside every timer. */
void tpi_analyse_untimed(tpi_analysis *a, tpi_sheet *timers);

/* imbalance.c. The timers whose exclusive time is uneven over ranks or threads, from the largest
 * loss down. The ratio and the loss go step by step where the profile has that, and the share is
 * the lost part of the slowest's time. MPI calls, where the others wait, come only if nothing else
 * is uneven. */
tpi_sheet tpi_analyse_imbalance(tpi_analysis *a);

typedef struct tpi_run_figures {
    double cost, cost_share; /* of the profiler, to a thread */
    double per_step;
    double cpu_share;   /* a rank's mean CPU time, of one core's */
    double least_limit; /* of any host's cgroup */
} tpi_run_figures;

tpi_run_figures tpi_analyse_run(const tpi_profile *profile);

/* metrics.c */

/* Fills the columns of the further metrics. */
void tpi_line_metrics(tpi_line *line, const tpi_timer *timer);
/* The few timers where they say something, each named with its parent. */
tpi_sheet tpi_analyse_metrics(tpi_analysis *a);

/* steps.c. The mean step of each of some equal parts of the run, and its share of the longest.
 * There are none for a few steps, or for cuts. */
enum { TPI_STEP_BARS = 48 };
typedef struct tpi_step_figures {
    size_t count;
    double seconds[TPI_STEP_BARS], shares[TPI_STEP_BARS];
} tpi_step_figures;

tpi_step_figures tpi_analyse_steps(const tpi_profile *profile);

/* hot_spots.c. The names with the most exclusive time on any thread, whoever called them. They are
 * in the order of their shares. Means, shares and calls are as in the tree. */
tpi_sheet tpi_analyse_hot_spots(tpi_analysis *a);

/* amrex.c */

/* AMReX times no MPI call, so here their time is their callers'. A run that has no other timers
 * keeps them. */
tpi_flat tpi_flat_as_amrex(tpi_analysis *a, const tpi_flat *flat);
/* A table as AMReX ranks and folds it: `sheets` by TPI_INCLUSIVE and TPI_EXCLUSIVE. Calls
 * are the mean over ranks. */
void tpi_analyse_as_amrex(tpi_analysis *a, const tpi_flat *flat, tpi_sheet sheets[2]);
/* The names that used an arena, as rows of its `flat`. */
tpi_ranking tpi_rank_names(tpi_analysis *a, const tpi_arena_figures *arena);

/* sites.c. Each arena, over the tree of the paths that allocated from it. A line's figures include
 * those of the paths below it. A peak is the most on any rank, other bytes are means, and counts
 * are totals. The share is of the arena's mean peak. */
tpi_sheet tpi_analyse_sites(tpi_analysis *a);

/* holders.c. Each arena's peak, over the paths that held it, the largest first. A site with callers
 * is split into those. The spread is over ranks, and `at_peak` is its mean. The share is of the
 * arena's mean peak. An arena's source is its row. */
tpi_sheet tpi_analyse_holders(tpi_analysis *a);

/* memory.c */

/* The arenas that hold or refused something now. The share is the peak's, of the limit. */
tpi_sheet tpi_analyse_arenas(tpi_analysis *a);
/* The arenas that hold supplied memory, a pool or a reservation. The limit is on what is held. */
tpi_sheet tpi_analyse_held(tpi_analysis *a);
/* One line, or none if no device is known. Its bytes are the smallest device's, `live` is the most
 * outside arenas, its minimum the least that is free, and its threads the ranks that share one. */
tpi_sheet tpi_analyse_device(tpi_analysis *a);
/* Each arena's peak, and then the process's sizes, over ranks. */
tpi_sheet tpi_analyse_ranks(tpi_analysis *a);
/* The fullest hosts. Their ranks are in the column of threads. */
tpi_sheet tpi_analyse_hosts(tpi_analysis *a);

/* tags.c. All MultiFabs, over the tags that hold the most. Tags that differ only in brackets, as
 * "E[dir=x]" and "E[dir=y]" do, share a line with the sum of their peaks; if nothing is to be
 * folded, they also stand below it. Blocks count tags, and the share is of the peak of all. */
tpi_sheet tpi_analyse_tags(tpi_analysis *a);

/* communicators.c. Each over its operations, the longest first. Means and calls are over the
 * communicator's ranks, bytes are totals, and the share is of all ranks' time. */
tpi_sheet tpi_analyse_communicators(tpi_analysis *a);

#endif
