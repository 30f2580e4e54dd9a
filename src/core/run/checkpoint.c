#include "core/run/checkpoint.h"

#include "base/clock.h"
#include "base/watcher.h"
#include "core/run/ending.h"
#include "core/run/job.h"
#include "core/run/output.h"
#include "core/run/plain.h"
#include "core/run/turn.h"
#include "core/settings/active.h"
#include "core/signals/signals.h"
#include "core/timer/step.h"

#define LONGEST_PERIOD 1e8
#define SHORTEST_PERIOD 1e-3
enum { SECOND = 1000000000, RETRY = SECOND / 100 };

static int64_t period; /* nanoseconds */

/* It only tries the turn, since tp_finalize holds that while it waits for the watcher. */
bool tpi_checkpoint_save(void) {
    if (!tpi_turn_take(0))
        return false;
    tpi_step_notice_time(tpi_clock_now());
    if (!tpi_run_is_dying() && !tpi_signals_death_is_near())
        tpi_output_report(&(tpi_occasion){.ended_by = "checkpoint", .silent = true});
    tpi_turn_end();
    return true;
}

static int64_t save_checkpoint(void) {
    return tpi_checkpoint_save() ? period : RETRY;
}

void tpi_checkpoints_start(void) {
    if (tpi_active->checkpoint_seconds <= 0)
        return;
    if (!*tpi_active->profile_file) {
        if (tpi_place->leads)
            tpi_warn(TPI_PREFIX ".checkpoint_seconds has no effect without " TPI_PREFIX
                                ".profile_file");
        return;
    }
    double seconds = TPI_MIN(tpi_active->checkpoint_seconds, LONGEST_PERIOD) / tpi_plain_haste();
    period = (int64_t)(TPI_MAX(seconds, SHORTEST_PERIOD) * (double)SECOND);
    int error = tpi_watcher_add(TPI_WATCH_CHECKPOINTS, save_checkpoint,
                                (int64_t)((double)period * (1 - tpi_rank_phase())));
    if (error)
        tpi_warn("no checkpoints will be saved: cannot start a thread: %s", tpi_errno_text(error));
}

void tpi_checkpoints_stop(void) {
    tpi_watcher_remove(TPI_WATCH_CHECKPOINTS);
}
