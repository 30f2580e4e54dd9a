/* Code that only passes a request for memory on, and so says nothing about who wanted it; and
 * code that only waits. */
#ifndef TPI_SYMBOLS_PLUMBING_H
#define TPI_SYMBOLS_PLUMBING_H

#include <stdbool.h>

/* By the name of a file, without its folder: a language's runtime, an allocator, or tinyprof. */
bool tpi_is_runtime_file(const char *file);
/* By a function's readable name: operator new, a container, or a wrapper of malloc. */
bool tpi_is_plumbing(const char *function);

/* By a function's name, for a runtime that is linked into the program: its row of waiting, or NULL.
 */
const char *tpi_waiting_row(const char *function);

#endif
