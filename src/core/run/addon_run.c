/* The moments at which an add-on starts, moves or ends a run: see addon.h. */
#include "core/run/run.h"

#include <stdlib.h>
#include <string.h>

void tpi_run_start_provisional(void) {
    tpi_visit v;
    if (TPI_LOAD(tpi_run.pid) || tpi_visit_enter(&v))
        return;
    if (!tpi_run.pid) {
        tpi_run_initialize(0, NULL);
        tpi_run.provisional = true;
    }
    tpi_visit_leave(&v, TP_OK);
}

void tpi_run_autostart(void) {
    const char *wanted = getenv("TINYPROF_AUTOSTART");
    if (wanted && strcmp(wanted, "1") == 0)
        tpi_run_start_provisional();
}

void tpi_run_end_provisional(void) {
    tpi_visit v;
    if (!tpi_visit_enter(&v))
        tpi_visit_leave(&v, tpi_run.provisional && !tpi_run.job ? tpi_run_finalize() : TP_OK);
}

void tpi_run_rejoin(void) {
    tpi_visit v;
    if (tpi_visit_enter(&v))
        return;
    if (tpi_run.started && !tpi_run.closed)
        tpi_job_rejoin();
    tpi_visit_leave(&v, TP_OK);
}

void tpi_run_disband(void) {
    tpi_visit v;
    if (tpi_visit_enter(&v))
        return;
    if (tpi_run.measuring && tpi_run_gave_up()) {
        tpi_run_end_measuring();
        tpi_tools_stop();
    }
    if (tpi_run.started && !tpi_run.closed)
        tpi_run_close(true);
    tpi_visit_leave(&v, TP_OK);
}
