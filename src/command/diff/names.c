/* The names of a comparison's rows, not yet printable. */
#include "command/diff/comparison.h"

#include <string.h>

enum { PATH_BYTES = 44, ROWS_COMPARED = 100 };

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

/* Whether put_path would leave out how two paths differ. `*fork` then gets the first one's caller
 * in which they do, if that is nearer, and not just one more turn of a recursion. */
static bool reads_alike(const tpi_timer_change *rows, size_t one, size_t other, size_t *fork) {
    const char *shared = NULL;
    size_t bytes = 0;
    for (; one != TPI_NONE && other != TPI_NONE && strcmp(rows[one].name, rows[other].name) == 0;
         one = rows[one].parent, other = rows[other].parent) {
        shared = rows[one].name;
        bytes += strlen(shared) + 1;
    }
    if (!shared || one == TPI_NONE || bytes + strlen(rows[one].name) < PATH_BYTES)
        return false;
    bool recurs = strcmp(rows[one].name, shared) == 0 ||
                  (other != TPI_NONE && strcmp(rows[other].name, shared) == 0);
    if (!recurs && (*fork == TPI_NONE || one > *fork))
        *fork = one;
    return true;
}

void tpi_put_distinct_name(tpi_text *out, const tpi_comparison *c, size_t timer, tpi_ranking rows) {
    const tpi_timer_change *row = &c->timers[timer];
    size_t fork = TPI_NONE, level = 0;
    bool has_twin = false;
    for (size_t i = 0; i < TPI_MIN(rows.count, (size_t)ROWS_COMPARED); i++)
        has_twin |= reads_alike(c->timers, timer, rows.rows[i], &fork);
    for (size_t at = timer; has_twin && at != TPI_NONE; at = c->timers[at].parent)
        level++;
    if (has_twin)
        tpi_printf(out, "[%zu] ", level);
    if (fork == TPI_NONE)
        put_path(out, c, timer, 0);
    else
        tpi_printf(out, "%s%s%s", c->timers[fork].name, row->parent == fork ? "/" : "/.../",
                   row->name);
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
