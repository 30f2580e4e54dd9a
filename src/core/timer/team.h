/* OpenMP's teams, as the add-on reports them. Barriers cut a parallel region into *phases*. Each
 * thread has a *seat*, where it leaves a note of its work whenever it starts to wait. After the
 * barrier the team's first thread adds the notes up.
 *
 * One region is measured at a time. So a nested one is the work of the thread that began it. */
#ifndef TPI_TIMER_TEAM_H
#define TPI_TIMER_TEAM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct tpi_team_seat tpi_team_seat;

typedef enum tpi_team_event {
    TPI_TEAM_WAIT, /* at a barrier, for tasks, or at the region's end */
    TPI_TEAM_WORK, /* again, in the same phase */
    TPI_TEAM_TASK, /* likewise, on a task that any thread could have taken */
    TPI_TEAM_PASS  /* all threads have come to the barrier, and all tasks are done */
} tpi_team_event;

typedef struct tpi_teams {
    /* The number of the region that is being measured, or 0. A seat lasts no longer. */
    const uint64_t *region;
    /* Before a region. Gives its number, or 0 if it is not to be measured. */
    uint64_t (*fork)(void);
    /* For each of its threads, which is then at work. NULL if the team is not measured after all.
     */
    tpi_team_seat *(*join)(uint64_t region, int thread, int threads);
    /* Gives whether the thread was waiting before. */
    bool (*tell)(tpi_team_seat *seat, tpi_team_event event);
    /* After it, on the thread that forked. */
    void (*end)(uint64_t region);
} tpi_teams;

extern const tpi_teams tpi_team_calls;

/* On the main thread as a run starts, plain or not, and as it stops. */
void tpi_teams_switch(bool on);
/* After a pause, a resume or a reset. */
void tpi_teams_follow(bool is_reset);

#endif
