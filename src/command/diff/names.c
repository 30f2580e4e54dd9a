/* The names of a comparison's rows, not yet printable. */
#include "command/diff/comparison.h"

#include <string.h>

enum { PATH_BYTES = 44 };

/* A long path keeps its end, which says the most. */
static void put_path(tpi_text *out, const tpi_comparison *c, size_t timer, size_t bytes_after) {
    const tpi_timer_change *row = &c->timers[timer];
    size_t bytes = bytes_after + strlen(row->name) + 1;
    if (row->parent != TPI_NONE && bytes + strlen(c->timers[row->parent].name) < PATH_BYTES)
        put_path(out, c, row->parent, bytes);
    else if (row->parent != TPI_NONE)
        tpi_put(out, "...");
    tpi_printf(out, "%s%s", row->parent == TPI_NONE ? "" : "/", row->name);
}

void tpi_put_timer_name(tpi_text *out, const tpi_comparison *c, size_t timer) {
    put_path(out, c, timer, 0);
}

void tpi_put_memory_name(tpi_text *out, const tpi_comparison *c, const tpi_memory_change *row) {
    tpi_printf(out, "%s%s", row->arena ? row->arena : "resident in the process",
               row->name ? ": " : "");
    if (row->timer != TPI_NONE)
        put_path(out, c, row->timer, 0);
    else if (row->name)
        tpi_put(out, row->name);
}

void tpi_put_function(tpi_text *out, const tpi_function_change *row) {
    tpi_put(out, row->name);
    if (*row->source)
        tpi_printf(out, " (%s)", row->source);
}
