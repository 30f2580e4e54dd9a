/* Whether a job still runs, judged by what its files say and by when they change. Times are seconds
 * on a steady clock, since the file system's may differ from this host's. */
#ifndef TPI_WATCH_PULSE_H
#define TPI_WATCH_PULSE_H

#include "core/profile/profile.h"

typedef enum tpi_job_state {
    TPI_IS_RUNNING,
    TPI_IS_LATE,   /* a checkpoint is overdue */
    TPI_IS_ENDING, /* some of its ranks have ended */
    /* The rest are over. */
    TPI_HAS_FINISHED,
    TPI_WAS_KILLED,
    TPI_IS_GONE /* with no last file */
} tpi_job_state;

static inline bool tpi_is_over(tpi_job_state state) {
    return state >= TPI_HAS_FINISHED;
}

typedef struct tpi_pulse {
    double period;     /* between two checkpoints */
    bool knows_period; /* else that is a generous guess */
    double saved;      /* when the newest file was written */
    bool is_complete, has_died, covers_job;
} tpi_pulse;

/* With `is_all`, the profile's ranks stand for the job, even if that has more. */
tpi_pulse tpi_pulse_of(const tpi_profile *profile, bool is_all, double saved);

/* A job is gone when nothing is saved for `patience`; 0 goes by its period. */
tpi_job_state tpi_state_at(const tpi_pulse *pulse, double now, double patience);

/* How long a run like this one, if it began now, might take to save its first file. */
double tpi_time_to_first_file(const tpi_pulse *pulse);

#endif
