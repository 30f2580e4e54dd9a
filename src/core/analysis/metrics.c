/* The few timers whose further metrics say something. */
#include "base/text.h"
#include "core/analysis/analysis.h"
#include "core/analysis/crowding.h"

#include <string.h>

enum { MOST_LINES = 5 };
#define MIB 1048576.0
#define LEAST_SECONDS 0.1

/* What is worth a line: that many bytes, or else that share of the run. */
typedef enum sign { IN_KERNEL, OFF_CPU, GROWS, MOVES_BYTES, SIGNS } sign;
static const struct {
    double bytes, share;
} notable[SIGNS] = {[IN_KERNEL] = {0, 0.05},
                    [OFF_CPU] = {0, 0.25},
                    [GROWS] = {64.0 * MIB, 0},
                    [MOVES_BYTES] = {16.0 * MIB, 0}};

/* Waiting for a CPU says nothing of a timer. */
static double amount_of(const tpi_timer *timer, sign which, const tpi_queues *queues) {
    const tpi_spread *of = timer->metrics;
    if (which == OFF_CPU)
        return of[TPI_CPU].measured
                   ? tpi_figure(of[TPI_MEASURED].avg - of[TPI_CPU].avg * (1 + queues->per_cpu))
                   : 0;
    return tpi_figure(of[which == IN_KERNEL ? TPI_SYSTEM
                         : which == GROWS   ? TPI_GROWTH
                                            : TPI_IO_BYTES]
                          .avg);
}

/* Raises each key to how many times notable the timer is, without what its children explain. */
static void weigh(const tpi_analysis *a, sign which, double *own, tpi_branch *branches) {
    const tpi_timer *timers = a->part.timers;
    tpi_queues queues = tpi_queues_of(a->whole);
    double seconds = notable[which].share * tpi_figure(a->whole->meta.seconds.max);
    double least =
        notable[which].bytes > 0 ? notable[which].bytes : TPI_MAX(seconds, LEAST_SECONDS);
    for (size_t i = 0; i < a->part.timer_count; i++) {
        own[i] = amount_of(&timers[i], which, &queues);
        if (timers[i].parent != TPI_NONE)
            own[timers[i].parent] -= own[i];
    }
    for (size_t i = 0; i < a->part.timer_count; i++)
        if (own[i] >= amount_of(&timers[i], which, &queues) / 4)
            branches[i].key = TPI_MAX(branches[i].key, own[i] / least);
}

static const char *with_parent(tpi_analysis *a, const tpi_timer *timer) {
    if (timer->parent == TPI_NONE)
        return timer->name;
    const char *parent = a->part.timers[timer->parent].name;
    size_t bytes = strlen(parent) + strlen(timer->name) + 2;
    char *name = TPI_NEW(&a->pool, char, bytes);
    return name ? tpi_format(name, bytes, "%s/%s", parent, timer->name) : timer->name;
}

void tpi_line_metrics(tpi_line *line, const tpi_timer *timer) {
    for (int m = TPI_FIRST_FURTHER; m < TPI_METRIC_COUNT; m++)
        line->of[TPI_COL_METRICS + m] = tpi_mean(&timer->metrics[m]);
    if (tpi_is_partly_measured(timer))
        line->of[TPI_COL_MEASURED_CALLS] =
            tpi_calls_per_rank((double)timer->measured_calls, timer->ranks);
}

tpi_sheet tpi_analyse_metrics(tpi_analysis *a) {
    size_t count = a->part.timer_count;
    tpi_branch *branches = TPI_NEW(&a->pool, tpi_branch, count);
    double *own = TPI_NEW(&a->pool, double, count);
    tpi_sheet sheet = {0};
    if (!branches || !own)
        return sheet;
    for (size_t i = 0; i < count; i++)
        branches[i] = (tpi_branch){a->part.timers[i].name, TPI_NONE, 0, 0};
    for (sign which = 0; which < SIGNS; which++)
        weigh(a, which, own, branches);
    tpi_ranking order = tpi_rank(&a->pool, branches, count, 1);
    for (size_t i = 0; i < TPI_MIN(order.count, (size_t)MOST_LINES); i++) {
        const tpi_timer *timer = &a->part.timers[order.rows[i]];
        tpi_line *line = tpi_line_add(a, &sheet, with_parent(a, timer), order.rows[i]);
        line->of[TPI_COL_CALLS] = tpi_calls_per_rank((double)timer->calls, timer->ranks);
        tpi_line_metrics(line, timer);
    }
    return sheet;
}
