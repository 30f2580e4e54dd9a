/* A thread that saves the profile now and then, for the runs that SIGKILL ends. */
#ifndef TPI_RUN_CHECKPOINT_H
#define TPI_RUN_CHECKPOINT_H

#include <stdbool.h>

/* For the watcher. False if another thread has the turn. */
bool tpi_checkpoint_save(void);

/* The caller has the turn. */
void tpi_checkpoints_start(void);
void tpi_checkpoints_stop(void);

#endif
