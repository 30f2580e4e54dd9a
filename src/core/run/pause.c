/* Leaving a part of the run out of the profile. */
#include "core/timer/pause.h"

#include "base/clock.h"
#include "base/meter.h"
#include "core/arena/arenas.h"
#include "core/run/addition.h"
#include "core/run/job.h"
#include "core/run/turn.h"
#include "core/series/recorder.h"
#include "core/timer/drawn.h"
#include "core/timer/team.h"
#include "tinyprof/run.h"

static void change_profile(tpi_tare_event change) {
    if (!TPI_LOAD(tp_private_on) || !tpi_turn_enter())
        return;
    if (change == TPI_RESET || tpi_is_paused != (change == TPI_PAUSE)) {
        tpi_timers_change(change);
        tpi_meter_pause(tpi_is_paused);
        if (change == TPI_RESET) {
            tpi_arenas_start(tpi_clock_now());
            tpi_meter_reset();
            tpi_drawn_reset();
        }
        tpi_series_follow(change);
        tpi_teams_follow(change == TPI_RESET);
        tpi_additions_follow(tpi_is_paused, change == TPI_RESET);
        tpi_job_follow(change == TPI_RESET);
    }
    tpi_turn_leave(TP_OK);
}

void tp_pause(void) {
    change_profile(TPI_PAUSE);
}

void tp_resume(void) {
    change_profile(TPI_RESUME);
}

void tp_reset(void) {
    change_profile(TPI_RESET);
}
