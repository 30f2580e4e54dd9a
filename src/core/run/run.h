/* What add-ons can do to a run, beyond the public calls: addon.h describes each. */
#ifndef TPI_RUN_RUN_H
#define TPI_RUN_RUN_H

void tpi_run_autostart(void);
void tpi_run_start_provisional(void);
void tpi_run_end_provisional(void);
void tpi_run_rejoin(void);
void tpi_run_disband(void);

#endif
