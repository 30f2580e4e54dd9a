#include "core/text/units.h"

#include "base/text.h"
#include "core/profile/schema.h"

#include <math.h>
#include <string.h>

TPI_PRINTF(1, 2) static tpi_cell cell_of(const char *format, ...) {
    tpi_cell cell;
    tpi_text text = tpi_text_in(cell.text, sizeof cell.text);
    va_list arguments;
    va_start(arguments, format);
    tpi_vprintf(&text, format, arguments);
    va_end(arguments);
    return cell;
}

double tpi_figure(double value) {
    /* The lower bound keeps every quotient of two figures finite. */
    return isnan(value) || value < 1 / TPI_LARGEST_FIGURE ? 0 : TPI_MIN(value, TPI_LARGEST_FIGURE);
}

double tpi_share(double part, double whole) {
    part = tpi_figure(part);
    /* Not a test for zero: compilers may divide before they branch. */
    return 100 * part / TPI_MAX(TPI_MAX(tpi_figure(whole), part), 1 / TPI_LARGEST_FIGURE);
}

/* Three significant digits, or a whole number. */
static tpi_cell scaled(double value, const char *unit) {
    if (value >= 99999.5)
        return cell_of("%.0e %s", value, unit);
    return cell_of("%.*f %s", value < 9.995 ? 2 : value < 99.95 ? 1 : 0, value, unit);
}

tpi_cell tpi_time_cell(double seconds) {
    static const struct {
        double below, scale;
        const char *name;
    } units[] = {{999.5e-9, 1e9, "ns"},
                 {999.5e-6, 1e6, "us"},
                 {999.5e-3, 1e3, "ms"},
                 {99999.5, 1, "s "},
                 {0, 1 / 3600.0, "h "}};
    seconds = tpi_figure(seconds);
    if (seconds < 5e-12)
        return cell_of("0 s ");
    size_t i = 0;
    while (i + 1 < TPI_COUNT(units) && seconds >= units[i].below)
        i++;
    return scaled(seconds * units[i].scale, units[i].name);
}

tpi_cell tpi_bytes_cell(double bytes) {
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    bytes = tpi_figure(bytes);
    if (bytes < 9999.5)
        return cell_of("%.0f B  ", bytes);
    size_t i = 0;
    for (bytes /= 1024; bytes >= 1023.5 && i + 1 < TPI_COUNT(units); i++)
        bytes /= 1024;
    return scaled(bytes, units[i]);
}

tpi_cell tpi_count_cell(uint64_t count) {
    if (count >= 10000000000U)
        return cell_of("%.3e", (double)count);
    return cell_of("%llu", (unsigned long long)count);
}

tpi_cell tpi_share_cell(double share) {
    return cell_of("%.1f", share);
}

tpi_cell tpi_rank_cell(int rank) {
    return rank < 0 ? (tpi_cell){""} : cell_of("%d", rank);
}

tpi_cell tpi_imbalance_cell(double mean, double max) {
    double ratio = tpi_figure(max) / TPI_MAX(tpi_figure(mean), 1 / TPI_LARGEST_FIGURE);
    if (ratio < 0.5 || ratio > 1e9)
        return (tpi_cell){""};
    return cell_of("%.*f", ratio < 9.995 ? 2 : ratio < 99.95 ? 1 : 0, ratio);
}

tpi_cell tpi_trimmed(tpi_cell cell) {
    for (size_t end = strlen(cell.text); end && cell.text[end - 1] == ' ';)
        cell.text[--end] = '\0';
    return cell;
}
