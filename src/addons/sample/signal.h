/* The signal that brings samples, and what it tells of the interrupted thread.
 *
 * It is the one that glibc keeps for setuid. No call of glibc lets a program block, catch, reset or
 * wait for it. So it never stays pending until a ppoll or sigsuspend, and we take no signal that a
 * program could want. glibc's own handler ignores what a timer sends. */
#ifndef TPI_SAMPLE_SIGNAL_H
#define TPI_SAMPLE_SIGNAL_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

enum { TPI_SAMPLE_SIGNAL = __SIGRTMIN + 1 };

/* Gives whether the signal was a sample. Any other goes on to the handler that was there before. */
typedef bool tpi_sample_handler(const siginfo_t *info, const ucontext_t *context);

/* One caller at a time. glibc puts its handler over ours as it makes the process's first thread, so
 * renew after that. `has_threads`: see the mask in signal.c. */
bool tpi_sample_signal_take(tpi_sample_handler *handler);
void tpi_sample_signal_renew(bool has_threads);
void tpi_sample_signal_give_back(void);
/* Sends one that is no sample, to the caller. */
void tpi_sample_signal_try(void);

/* Whether a signal stack has room for our frame on top of one of the program's. */
bool tpi_sample_fits(const stack_t *stack);

typedef struct tpi_registers {
    uintptr_t code, stack;
    uintptr_t link; /* where a leaf function returns to, on CPUs that have such a register */
} tpi_registers;

tpi_registers tpi_registers_of(const ucontext_t *context);

#endif
