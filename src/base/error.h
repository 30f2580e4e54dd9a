/* This thread's last error, and messages on stderr. */
#ifndef TPI_BASE_ERROR_H
#define TPI_BASE_ERROR_H

#include "base/compiler.h"
#include "tinyprof/status.h"

#include <stddef.h>

/* Longer messages are cut. */
enum { TPI_MESSAGE_BYTES = 2048 };

/* Sets tp_last_error, which may be one of the arguments. Not for signal handlers. */
void tpi_set_error(const char *format, ...) TPI_PRINTF(1, 2);

/* Sets tp_last_error and gives `status`. A macro, so that analysers see the result. */
#define TPI_FAIL(status, ...) (tpi_set_error(__VA_ARGS__), (status))

/* Prints "tinyprof: MESSAGE" as one line on stderr, with control characters escaped.
 * Safe in a signal handler; leaves errno alone. */
void tpi_warn(const char *format, ...) TPI_PRINTF(1, 2);

/* Writes to standard error, or to what stands in for it. Both are safe in a signal handler. Writers
 * give 0 or an errno value; NULL is descriptor 2 again. */
int tpi_error_write(const char *text, size_t bytes);
void tpi_errors_divert(int (*write)(const char *text, size_t bytes));

/* The label is "rank 3: " in a job of several ranks, and else empty. It starts a message that
 * any rank may print. The run sets the rank, or -1. */
void tpi_errors_set_rank(int rank);
enum { TPI_RANK_LABEL_BYTES = 24 };
const char *tpi_rank_label(char label[TPI_RANK_LABEL_BYTES]);

/* Like TPI_FAIL, and prints the message too. */
tp_status tpi_complain(tp_status status, const char *message);

/* Safe in a signal handler, where strerror may allocate. Before glibc 2.32 it is only the number.
 */
const char *tpi_errno_text(int error);

#endif
