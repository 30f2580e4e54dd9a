/* The events of Chrome's trace format, streamed to a file. Safe in a signal handler.
 * Times are nanoseconds from the file's base, and not negative. */
#ifndef TPI_TIMELINE_JSON_H
#define TPI_TIMELINE_JSON_H

#include "base/file.h"
#include "core/timeline/timeline.h"

/* All zeros, and then tpi_json_open. It is too large for a signal handler's stack. */
typedef struct tpi_trace_json {
    tpi_replacement file;
    int error;
    int rank;
    tpi_text text;
    char track[64];        /* the members that name the present thread */
    const char *span_name; /* the last, and the start of its event, which saves escaping it again */
    tpi_text span_start;
} tpi_trace_json;

/* These two give 0 or an errno value. After a failure to open there is nothing to close. */
int tpi_json_open(tpi_trace_json *json, const tpi_trace_file *file, int64_t base);
int tpi_json_close(tpi_trace_json *json, const tpi_trace_totals *totals);

/* Later events belong to this thread. Number 0 is the main thread. */
void tpi_json_thread(tpi_trace_json *json, long id, uint64_t number);
void tpi_json_span(tpi_trace_json *json, const char *name, int64_t begin, int64_t end,
                   bool clipped);
void tpi_json_step(tpi_trace_json *json, int64_t time, int64_t step);
void tpi_json_bytes(tpi_trace_json *json, const char *arena, int64_t time, int64_t bytes);

#endif
