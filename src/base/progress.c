#include "base/progress.h"

enum { STEPS_PER_CALL = 1024 };

TPI_THREAD_LOCAL void (*tpi_on_progress)(void);

void tpi_progress_count(void) {
    static TPI_THREAD_LOCAL unsigned steps;
    if (++steps % STEPS_PER_CALL == 0)
        tpi_on_progress();
}
