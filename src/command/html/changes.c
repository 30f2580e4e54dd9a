#include "command/html/changes.h"

#include "command/diff/pace.h"
#include "command/html/sheet.h"

/* `places` gives each row's place among the diff's "timers". */
static void put_metrics(tpi_text *out, const tpi_comparison *c, const size_t *places) {
    for (int m = TPI_FIRST_FURTHER; m < TPI_METRIC_COUNT; m++) {
        tpi_put(out, m > TPI_FIRST_FURTHER ? ",{" : "{");
        tpi_put_metric(out, m);
        tpi_put(out, ",\"timers\":[");
        for (size_t i = 0; i < c->rankings[m].count; i++)
            tpi_printf(out, "%s%zu", i ? "," : "", places[c->rankings[m].rows[i]]);
        tpi_put(out, "]}");
    }
}

void tpi_put_changes(tpi_text *out, const tpi_comparison *comparison) {
    tpi_comparison c = *comparison;
    c.pool = (tpi_pool){0};
    const tpi_ranking *order = &c.rankings[TPI_RANK_ALL];
    const double *growths = tpi_growths_at_same_steps(&c);
    size_t *places = TPI_NEW(&c.pool, size_t, c.timer_count + 1);
    if (growths && places) {
        tpi_put(out, "{\"growth\":[");
        for (size_t i = 0; i < order->count; i++) {
            size_t row = order->rows[i];
            places[row] = i;
            tpi_printf(out, "%s%g", i ? "," : "", growths[row]);
        }
        tpi_put(out, "],\"metrics\":[");
        put_metrics(out, &c, places);
        tpi_put(out, "]}");
    }
    out->failed |= c.pool.failed;
    tpi_pool_release(&c.pool);
}
