/* Signal handlers: have a report written, then die as the process would have. */
#ifndef TPI_SIGNALS_SIGNALS_H
#define TPI_SIGNALS_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* What the handlers call. Each must be safe in one. */
typedef struct tpi_signal_calls {
    void (*last_words)(int number); /* a fatal signal has come; it may come more than once */
    void (*survived)(void);         /* and did not end the process after all */
    bool (*has_other_ranks)(void);
    void (*status)(void); /* the status signal has come */
} tpi_signal_calls;

/* Takes the signals that have no handler. `to_call` must last for ever. `status_signal` may be 0;
 * gives whether it was taken. */
bool tpi_signals_start(const tpi_signal_calls *to_call, int status_signal);
/* A process that has other ranks keeps the status signal. */
void tpi_signals_stop(void);
/* In a forked child, which keeps the handlers. */
void tpi_signals_follow_fork(void);
/* Whether another thread is reporting a fatal signal, or has done so and is about to die. */
bool tpi_signals_death_is_near(void);
/* Waits while that is so, so that a crash cannot end as an exit. */
void tpi_signals_await_death(void);

/* Whether it is one of the eight that tp_chain_signals takes. */
bool tpi_signal_is_fatal(int number);
/* Whether a user or a batch system sends it to end a job, as SIGTERM or SIGHUP. */
bool tpi_signal_asks_to_stop(int number);

/* For a library that installs handlers only where it finds none: `yield` removes ours, and `retake`
 * puts it back, in front of the present handler if `chain`. */
void tpi_signal_yield(int number);
void tpi_signal_retake(int number, bool chain);

/* For an add-on that stands between the program and the C library, so that the program never sees
 * our handlers. From now on our own calls go to `real`. */
typedef int (*tpi_sigaction)(int number, const struct sigaction *action, struct sigaction *old);
void tpi_signals_hide(tpi_sigaction real);
/* Where `seen` is our handler, makes it what that stands in for. */
void tpi_signal_disguise(int number, struct sigaction *seen);
/* Takes the signal again if it is back at its default. Both are safe in a handler and after vfork.
 */
void tpi_signal_stand_in(int number);

#endif
