#include "core/analysis/units.h"

#include "base/text.h"
#include "core/analysis/figure.h"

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

tpi_cell tpi_count_cell(double count) {
    return count >= 1e10 ? cell_of("%.3e", count) : cell_of("%llu", (unsigned long long)count);
}

tpi_cell tpi_cell_in(tpi_unit unit, double figure) {
    if (figure < 0)
        return (tpi_cell){""};
    if (unit == TPI_PER_CENT)
        return cell_of("%.1f", figure);
    if (unit == TPI_RATIO)
        return cell_of("%.*f", figure < 9.995 ? 2 : figure < 99.95 ? 1 : 0, figure);
    return (unit == TPI_SECONDS ? tpi_time_cell
            : unit == TPI_BYTES ? tpi_bytes_cell
                                : tpi_count_cell)(figure);
}

tpi_cell tpi_marked(tpi_cell cell, bool is_estimate) {
    return is_estimate && *cell.text ? cell_of("~%s", cell.text) : cell;
}

tpi_cell tpi_trimmed(tpi_cell cell) {
    for (size_t end = strlen(cell.text); end && cell.text[end - 1] == ' ';)
        cell.text[--end] = '\0';
    return cell;
}
