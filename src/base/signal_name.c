#include "base/signal_name.h"

#include "base/text.h"

#include <signal.h>
#include <string.h>

#define NAMED(signal, survivable)                                                                  \
    { #signal, signal, survivable }

static const struct {
    const char *name;
    int number;
    bool survivable;
} known[] = {
    NAMED(SIGABRT, false), NAMED(SIGALRM, true),  NAMED(SIGBUS, false), NAMED(SIGCONT, true),
    NAMED(SIGFPE, false),  NAMED(SIGHUP, true),   NAMED(SIGILL, false), NAMED(SIGINT, true),
    NAMED(SIGPIPE, false), NAMED(SIGPROF, true),  NAMED(SIGQUIT, true), NAMED(SIGSEGV, false),
    NAMED(SIGTERM, true),  NAMED(SIGTSTP, true),  NAMED(SIGURG, true),  NAMED(SIGUSR1, true),
    NAMED(SIGUSR2, true),  NAMED(SIGWINCH, true), NAMED(SIGXCPU, true),
};

const char *tpi_signal_name(int number, char buffer[TPI_SIGNAL_NAME_BYTES]) {
    for (size_t i = 0; i < TPI_COUNT(known); i++)
        if (known[i].number == number)
            return known[i].name;
    return tpi_format(buffer, TPI_SIGNAL_NAME_BYTES, "signal %d", number);
}

int tpi_signal_for_status(const char *name) {
    char upper[TPI_SIGNAL_NAME_BYTES], digits[TPI_SIGNAL_NAME_BYTES];
    for (char *at = tpi_format(upper, sizeof upper, "%s", name); *at; at++)
        *at = (char)(*at >= 'a' && *at <= 'z' ? *at - 'a' + 'A' : *at);
    for (size_t i = 0; i < TPI_COUNT(known); i++)
        if (strcmp(upper, known[i].name) == 0 || strcmp(upper, known[i].name + 3) == 0 ||
            strcmp(upper, tpi_format(digits, sizeof digits, "%d", known[i].number)) == 0)
            return known[i].survivable ? known[i].number : -1;
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        if (strcmp(upper, tpi_format(digits, sizeof digits, "%d", number)) == 0)
            return number;
    return -1;
}
