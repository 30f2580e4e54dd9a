/* Has exit and quick_exit ask for a report, after the program's own handlers and on any thread. */
#ifndef TPI_SIGNALS_EXITS_H
#define TPI_SIGNALS_EXITS_H

#include <stdbool.h>

typedef struct tpi_exit_calls {
    bool (*owes_report)(void);
    /* Returns when the report is out, whichever thread makes it. */
    void (*report)(bool flushes);
} tpi_exit_calls;

void tpi_exits_watch(const tpi_exit_calls *to_call);

#endif
