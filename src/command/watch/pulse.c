#include "command/watch/pulse.h"

#include "core/analysis/figure.h"
#include "tinyprof/params.h"

#define PERIOD_KEY "tiny_profiler.checkpoint_seconds"
/* For a busy file system; for a launcher to kill the other ranks; for a job to start. */
static const double SLACK_SECONDS = 10, DYING_SECONDS = 5, STARTING_SECONDS = 3;
enum { LEAST_GUESS = 60, LONGEST_START = 90 };

/* It may be an expression of other parameters. 0 if it is not known. */
static double period_of(const tpi_profile *profile) {
    tp_params *params = tp_params_create();
    double period = 0;
    for (size_t i = 0; params && i < profile->param_count; i++)
        if (profile->params[i].value_count)
            tp_params_set_string(params, profile->params[i].key, profile->params[i].values[0]);
    if (!params || tp_params_double(params, PERIOD_KEY, &period) != TP_OK)
        period = 0;
    tp_params_destroy(params);
    return tpi_figure(period);
}

static bool has_died(const tpi_meta *meta) {
    return !meta->complete && *meta->ended_by && strcmp(meta->ended_by, "checkpoint") != 0 &&
           strcmp(meta->ended_by, "flush") != 0;
}

tpi_pulse tpi_pulse_of(const tpi_profile *profile, bool is_all, double saved) {
    const tpi_meta *meta = &profile->meta;
    double period = period_of(profile);
    bool all_alike = !meta->ended_ranks || meta->ended_ranks >= meta->ranks || meta->complete;
    return (tpi_pulse){
        .period = period > 0 ? period : TPI_MAX(tpi_figure(meta->seconds.max), (double)LEAST_GUESS),
        .knows_period = period > 0,
        .saved = saved,
        .is_complete = meta->complete,
        .has_died = has_died(meta),
        .covers_job = all_alike && (is_all || meta->ranks >= meta->job_ranks)};
}

/* A rank that waits in tp_finalize saves a complete file, while others may still be at work. */
tpi_job_state tpi_state_at(const tpi_pulse *pulse, double now, double patience) {
    double silence = now - pulse->saved;
    bool is_silent = silence > (patience > 0 ? patience : 3 * pulse->period + SLACK_SECONDS);
    if (pulse->has_died)
        return pulse->covers_job || is_silent || silence > DYING_SECONDS ? TPI_WAS_KILLED
                                                                         : TPI_IS_ENDING;
    if (pulse->is_complete)
        return pulse->covers_job || is_silent ? TPI_HAS_FINISHED : TPI_IS_ENDING;
    if (is_silent)
        return TPI_IS_GONE;
    return silence > 2 * pulse->period + SLACK_SECONDS / 2.0 ? TPI_IS_LATE : TPI_IS_RUNNING;
}

double tpi_time_to_first_file(const tpi_pulse *pulse) {
    return STARTING_SECONDS +
           (pulse->knows_period ? TPI_MIN(2 * pulse->period, (double)LONGEST_START) : 0);
}
