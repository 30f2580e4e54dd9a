/* Reading a file's bytes, within the limit on its size. */
#include "core/params/load.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static tp_status too_large(void) {
    return TPI_FAIL(TP_OVER_LIMIT, "it is over the limit of %d MiB", TPI_MOST_BYTES >> 20);
}

static tp_status read_all(int descriptor, tpi_text *contents) {
    struct stat about;
    if (fstat(descriptor, &about) != 0 || fcntl(descriptor, F_SETFL, 0) != 0)
        return TPI_FAIL(TP_IO_ERROR, "%s", tpi_errno_text(errno));
    if (about.st_size > TPI_MOST_BYTES)
        return too_large();
    /* Room for the whole file at once saves copying it as it grows. */
    tpi_put_repeated(contents, '\0', (size_t)about.st_size);
    tpi_text_cut(contents, 0);
    for (;;) {
        char block[16 << 10];
        ssize_t count = read(descriptor, block, sizeof block);
        if (count == 0 && !contents->length && S_ISFIFO(about.st_mode))
            return TPI_FAIL(TP_IO_ERROR, "it is a pipe to which nothing was written");
        if (count == 0 && !contents->failed)
            return TP_OK;
        if (count < 0 && errno != EINTR)
            return TPI_FAIL(TP_IO_ERROR, "%s", tpi_errno_text(errno));
        tpi_put_bytes(contents, block, count < 0 ? 0 : (size_t)count);
        if (contents->failed)
            return TPI_FAIL(TP_NO_MEMORY, "out of memory");
        if (contents->length > TPI_MOST_BYTES)
            return too_large();
    }
}

/* A named pipe that has no writer would make open wait for ever; this way it reads as empty. */
tp_status tpi_params_read_file(const char *path, tpi_text *contents) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (descriptor < 0)
        return TPI_FAIL(TP_IO_ERROR, "%s", tpi_errno_text(errno));
    tp_status status = read_all(descriptor, contents);
    close(descriptor);
    return status;
}
