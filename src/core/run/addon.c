#include "core/run/addon.h"

#include "base/clock.h"
#include "core/profile/save.h"
#include "core/profile/wire.h"
#include "core/run/identity.h"
#include "core/run/run.h"
#include "core/run/snapshot.h"
#include "core/signals/signals.h"
#include "core/timer/reading.h"
#include "core/timer/timer.h"

static tpi_moment moment(void) {
    return (tpi_moment){tpi_snapshots_since(), tpi_clock_now(), tpi_clock_tick_seconds(0),
                        tpi_place->rank};
}

static const tpi_core core = {.autostart = tpi_run_autostart,
                              .set_error = tpi_set_error,
                              .warn = tpi_warn,
                              .begin = tpi_timer_begin_reading,
                              .end = tpi_timer_end_reading,
                              .moment = moment,
                              .attach = tpi_job_attach,
                              .rejoin = tpi_run_rejoin,
                              .disband = tpi_run_disband,
                              .yield_signal = tpi_signal_yield,
                              .retake_signal = tpi_signal_retake,
                              .pack = tpi_profile_pack,
                              .absorb = tpi_profile_absorb,
                              .save_communicator = tpi_communicator_save,
                              .start = tpi_run_start_provisional,
                              .end_run = tpi_run_end_provisional,
                              .now = tpi_clock_now,
                              .add_section = tpi_section_add,
                              .launcher = tpi_ask_launcher};

const tpi_core *tp_private_core(int version) {
    if (version == TPI_CORE_VERSION)
        return &core;
    tpi_warn("an add-on from another release than libtinyprof " TP_VERSION " is switched off");
    return NULL;
}
