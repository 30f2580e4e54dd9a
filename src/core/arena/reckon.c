#include "core/arena/reckon.h"

#include "base/clock.h"
#include "core/hooks/hooks.h"

enum { PATH_BYTES = 300 };

static double average(const tpi_balance *balance, int64_t since, int64_t now) {
    int64_t origin = tpi_clock_origin();
    double area = (double)balance->bytes.level * (double)(now - origin) - balance->moment;
    double mean = area / (double)TPI_MAX(now - (since ? since : origin), 1);
    return TPI_MAX(TPI_MIN(mean, (double)balance->bytes.high), 0);
}

/* Figures from several threads can be out of step by a batch, and so below zero. */
void tpi_usage_add(tpi_usage *usage, const tpi_balance *balance, int64_t since, int64_t now,
                   int rank) {
    usage->allocs += (uint64_t)TPI_MAX(balance->allocs, 0);
    usage->frees += (uint64_t)TPI_MAX(TPI_MIN(balance->frees, balance->allocs), 0);
    usage->live_bytes =
        tpi_spread_of(usage->live_bytes.max + (double)TPI_MAX(balance->bytes.level, 0), rank);
    usage->avg_bytes = tpi_spread_of(usage->avg_bytes.max + average(balance, since, now), rank);
}

void tpi_usage_set_peak(tpi_usage *usage, tpi_gauge gauge, int rank) {
    usage->peak_bytes = tpi_spread_of(TPI_MAX((double)gauge.high, usage->live_bytes.max), rank);
}

/* A peak that was there before the run or the reset is at its first moment, and in no step. */
void tpi_date_peak(const tpi_capture *capture, tpi_high_time time, int64_t since,
                   tpi_arena_figures *out) {
    int64_t ticks = time.stamp + tpi_clock_origin() - since;
    out->peak_time = (double)TPI_MAX(ticks, 1) * capture->tick_seconds;
    out->peak_step = ticks >= 0 && time.steps < tpi_hooks_steps() ? (uint64_t)time.steps + 1 : 0;
}

void tpi_holders_offer(tpi_holders *holders, const tp_path *path, int64_t bytes) {
    struct tpi_holding *largest = holders->largest;
    size_t at = TPI_COUNT(holders->largest) - 1;
    for (; at && bytes >= largest[at - 1].bytes; at--)
        largest[at] = largest[at - 1];
    largest[at] = (struct tpi_holding){path, bytes};
}

void tpi_put_amount(tpi_text *text, size_t bytes) {
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    tpi_printf(text, "%zu bytes", bytes);
    if (bytes < 10240)
        return;
    int unit = (63 - __builtin_clzll(bytes)) / 10;
    tpi_printf(text, " (%.1f %s)", (double)bytes / (double)(1ULL << 10 * unit), units[unit - 1]);
}

/* Cut short, so that a deep path leaves room for the rest. */
static void put_path(tpi_text *text, const tp_path *path) {
    char buffer[PATH_BYTES];
    tpi_text part = tpi_text_in(buffer, sizeof buffer);
    tpi_path_put(&part, path);
    tpi_printf(text, "%s%s", buffer, part.failed ? "..." : "");
}

void tpi_put_holders(tpi_text *text, const tpi_holders *holders) {
    for (size_t i = 0; i + 1 < TPI_COUNT(holders->largest) && holders->largest[i].bytes; i++) {
        tpi_put(text, i ? ", " : "; largest holders: ");
        put_path(text, holders->largest[i].path);
        tpi_put(text, " ");
        tpi_put_amount(text, (size_t)holders->largest[i].bytes);
    }
}

void tpi_put_asker(tpi_text *text, const tp_path *asker) {
    if (tpi_site_name(asker)) {
        tpi_put(text, "; asked for in ");
        put_path(text, asker);
    }
}
