/* Signals by name. Safe in a signal handler. */
#ifndef TPI_BASE_SIGNAL_NAME_H
#define TPI_BASE_SIGNAL_NAME_H

enum { TPI_SIGNAL_NAME_BYTES = 24 };

/* "SIGTERM", or "signal 40" in `buffer`. */
const char *tpi_signal_name(int number, char buffer[TPI_SIGNAL_NAME_BYTES]);

/* Reads USR1, SIGUSR1, sigusr1 or 10. Gives -1 unless a handler could return from it. */
int tpi_signal_for_status(const char *name);

#endif
