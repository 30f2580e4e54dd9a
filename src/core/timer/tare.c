#include "core/timer/tare.h"

bool tpi_is_paused;

void tpi_tare_change(tpi_tare *tare, int64_t total, tpi_tare_event change) {
    int64_t counted = change == TPI_RESET ? 0 : tpi_tare_read(tare, total);
    TPI_STORE(tare->kept, counted);
    TPI_STORE(tare->left_out, total - counted);
}
