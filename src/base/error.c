#include "base/error.h"

#include "base/escape.h"
#include "base/memory.h"
#include "base/streams.h"
#include "base/text.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static TPI_THREAD_LOCAL const char *last_error;
static pthread_key_t buffer_key;
static bool have_key;

static void release_buffer(void *buffer) {
    last_error = NULL;
    free(buffer);
}

static void create_key(void) {
    have_key = pthread_key_create(&buffer_key, release_buffer) == 0;
}

static char *thread_buffer(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    if (!have_key)
        return NULL;
    char *buffer = pthread_getspecific(buffer_key);
    if (buffer)
        return buffer;
    buffer = tpi_malloc(TPI_MESSAGE_BYTES);
    if (buffer && pthread_setspecific(buffer_key, buffer) == 0)
        return buffer;
    free(buffer);
    return NULL;
}

const char *tp_last_error(void) {
    return last_error ? last_error : "";
}

void tpi_set_error(const char *format, ...) {
    int saved = errno;
    char message[TPI_MESSAGE_BYTES];
    tpi_text text = tpi_text_in(message, sizeof message);
    va_list arguments;
    va_start(arguments, format);
    tpi_vprintf(&text, format, arguments);
    va_end(arguments);
    char *buffer = thread_buffer();
    last_error = buffer ? memcpy(buffer, message, text.length + 1) : "out of memory";
    errno = saved;
}

void tp_private_set_error(const char *message) {
    tpi_set_error("%s", message);
}

static int (*diversion)(const char *text, size_t bytes);

void tpi_errors_divert(int (*write)(const char *text, size_t bytes)) {
    TPI_PUBLISH(diversion, write);
}

int tpi_error_write(const char *text, size_t bytes) {
    int (*write)(const char *, size_t) = TPI_ACQUIRE(diversion);
    return write ? write(text, bytes) : tpi_streams_write(STDERR_FILENO, text, bytes);
}

void tpi_warn(const char *format, ...) {
    char message[TPI_MESSAGE_BYTES], escaped[TPI_MESSAGE_BYTES + 64];
    tpi_text text = tpi_text_in(message, sizeof message);
    va_list arguments;
    va_start(arguments, format);
    tpi_vprintf(&text, format, arguments);
    va_end(arguments);

    tpi_text line = tpi_text_in(escaped, sizeof escaped);
    tpi_put(&line, "tinyprof: ");
    tpi_put_printable(&line, message);
    escaped[line.length] = '\n';
    tpi_error_write(escaped, line.length + 1);
}

static int labelled_rank = -1;

void tpi_errors_set_rank(int rank) {
    TPI_STORE(labelled_rank, rank);
}

const char *tpi_rank_label(char label[TPI_RANK_LABEL_BYTES]) {
    int rank = TPI_LOAD(labelled_rank);
    return rank < 0 ? "" : tpi_format(label, TPI_RANK_LABEL_BYTES, "rank %d: ", rank);
}

tp_status tpi_complain(tp_status status, const char *message) {
    tpi_warn("%s", message);
    return TPI_FAIL(status, "%s", message);
}

const char *tpi_errno_text(int error) {
#if defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 232
    const char *text = strerrordesc_np(error);
    return text ? text : "Unknown error";
#else
    static TPI_THREAD_LOCAL char number[16];
    return tpi_format(number, sizeof number, "errno %d", error);
#endif
}
