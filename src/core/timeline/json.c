#include "core/timeline/json.h"

#include "base/escape.h"

#include <errno.h>

enum { BUFFER_BYTES = 256 << 10 };

#define PUT(text, literal) tpi_put_bytes(text, literal, sizeof(literal) - 1)

static void drain(tpi_trace_json *json) {
    if (!json->error && (json->text.failed || json->span_start.failed))
        json->error = ENOMEM;
    if (!json->error)
        json->error = tpi_write_all(json->file.descriptor, json->text.data, json->text.length);
    tpi_text_cut(&json->text, 0);
}

static tpi_text *next_event(tpi_trace_json *json) {
    if (json->text.length >= BUFFER_BYTES)
        drain(json);
    return &json->text;
}

/* By hand, because a dying process has millions of these to write. */
static void put_microseconds(tpi_text *text, int64_t nanoseconds) {
    char digits[24], *end = digits + sizeof digits, *at = end;
    for (uint64_t left = (uint64_t)nanoseconds; left || end - at < 5; left /= 10) {
        if (end - at == 3)
            *--at = '.';
        *--at = (char)('0' + left % 10);
    }
    tpi_put_bytes(text, at, (size_t)(end - at));
}

int tpi_json_open(tpi_trace_json *json, const tpi_trace_file *file, int64_t base) {
    int error = tpi_replacement_open(&json->file, file->path);
    if (error)
        return error;
    char name[320];
    json->rank = file->rank;
    tpi_printf(&json->text,
               "{\"displayTimeUnit\":\"ns\",\"baseTimeNanoseconds\":%lld,\"traceEvents\":[\n"
               "{\"ph\":\"M\",\"name\":\"process_sort_index\",\"pid\":%d,\"tid\":0,\"ts\":0,"
               "\"args\":{\"sort_index\":%d}},\n"
               "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"tid\":0,\"ts\":0,"
               "\"args\":{\"name\":",
               (long long)base, file->rank, file->rank, file->rank);
    tpi_put_json(&json->text,
                 tpi_format(name, sizeof name, "rank %d (%s)", file->rank, file->host));
    PUT(&json->text, "}}");
    return 0;
}

int tpi_json_close(tpi_trace_json *json, const tpi_trace_totals *totals) {
    tpi_printf(&json->text,
               "\n],\"otherData\":{\"rank\":%d,\"whole_spans\":%llu,\"clipped_spans\":%llu,"
               "\"steps\":%llu,\"dropped_events\":%llu}}\n",
               json->rank, (unsigned long long)totals->whole_spans,
               (unsigned long long)totals->clipped_spans, (unsigned long long)totals->steps,
               (unsigned long long)totals->dropped + totals->unwritten);
    drain(json);
    tpi_text_release(&json->text);
    tpi_text_release(&json->span_start);
    return tpi_replacement_close(&json->file, json->error);
}

void tpi_json_thread(tpi_trace_json *json, long id, uint64_t number) {
    char name[32];
    tpi_format(json->track, sizeof json->track, "\"pid\":%d,\"tid\":%ld", json->rank, id);
    json->span_name = NULL;
    tpi_printf(next_event(json),
               ",\n{\"ph\":\"M\",\"name\":\"thread_name\",%s,\"ts\":0,\"args\":{\"name\":\"%s\"}}"
               ",\n{\"ph\":\"M\",\"name\":\"thread_sort_index\",%s,\"ts\":0,"
               "\"args\":{\"sort_index\":%llu}}",
               json->track,
               number ? tpi_format(name, sizeof name, "thread %llu", (unsigned long long)number)
                      : "main thread",
               json->track, (unsigned long long)number);
}

void tpi_json_span(tpi_trace_json *json, const char *name, int64_t begin, int64_t end,
                   bool clipped) {
    tpi_text *text = next_event(json), *start = &json->span_start;
    if (name != json->span_name) {
        json->span_name = name;
        tpi_text_cut(start, 0);
        PUT(start, ",\n{\"ph\":\"X\",\"cat\":\"timer\",\"name\":");
        tpi_put_json(start, name);
        PUT(start, ",");
        tpi_put(start, json->track);
        PUT(start, ",\"ts\":");
    }
    tpi_put_bytes(text, tpi_text_string(start), start->length);
    put_microseconds(text, begin);
    PUT(text, ",\"dur\":");
    put_microseconds(text, end - begin);
    if (clipped)
        PUT(text, ",\"args\":{\"clipped\":true}");
    PUT(text, "}");
}

void tpi_json_step(tpi_trace_json *json, int64_t time, int64_t step) {
    tpi_text *text = next_event(json);
    tpi_printf(text,
               ",\n{\"ph\":\"i\",\"s\":\"p\",\"cat\":\"step\",\"name\":\"step %lld\",%s,"
               "\"args\":{\"step\":%lld},\"ts\":",
               (long long)step, json->track, (long long)step);
    put_microseconds(text, time);
    PUT(text, "}");
}

void tpi_json_bytes(tpi_trace_json *json, const char *arena, int64_t time, int64_t bytes) {
    tpi_text *text = next_event(json);
    PUT(text, ",\n{\"ph\":\"C\",\"cat\":\"arena\",\"name\":");
    tpi_put_json(text, arena);
    tpi_printf(text, ",%s,\"args\":{\"live_bytes\":%lld},\"ts\":", json->track, (long long)bytes);
    put_microseconds(text, time);
    PUT(text, "}");
}
