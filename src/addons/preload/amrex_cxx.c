#include "addons/preload/amrex_cxx.h"

#include <stdlib.h>
#include <string.h>

/* std::ios_base::in | out */
enum { READ_AND_WRITE = 8 | 16 };

/* C may have moved the string, and then a short one points to its old place. */
char *tpi_cxx_take(const tpi_amrex *amrex, const tpi_cxx_string *returned) {
    if (returned->length < sizeof returned->local)
        return strndup(returned->local, returned->length);
    char *copy = strndup(returned->text, returned->length);
    TPI_AMREX_CALL(amrex, release, void, const void *)(returned->text);
    return copy;
}

void tpi_cxx_release_strings(const tpi_amrex *amrex, const tpi_cxx_strings *strings) {
    for (const tpi_cxx_string *string = strings->begin; string != strings->end; string++)
        if (string->text != string->local)
            TPI_AMREX_CALL(amrex, release, void, const void *)(string->text);
    TPI_AMREX_CALL(amrex, release, void, const void *)(strings->begin);
}

static char *read_all(const tpi_amrex *amrex, void *buffer) {
    char *text = NULL;
    for (size_t length = 0, room = 4096;; room *= 2) {
        char *grown = realloc(text, room + 1);
        if (!grown) {
            free(text);
            return NULL;
        }
        text = grown;
        length += (size_t)TPI_AMREX_CALL(amrex, read_buffer, long, void *, char *,
                                         long)(buffer, text + length, (long)(room - length));
        text[length] = '\0';
        if (length < room)
            return text;
    }
}

char *tpi_cxx_printed(const tpi_amrex *amrex, void (*print)(const tpi_amrex *, void *stream)) {
    tpi_cxx_object buffer, stream;
    TPI_AMREX_CALL(amrex, make_buffer, void, void *, int)(&buffer, READ_AND_WRITE);
    TPI_AMREX_CALL(amrex, make_stream, void, void *, void *)(&stream, &buffer);
    print(amrex, &stream);
    char *text = read_all(amrex, &buffer);
    TPI_AMREX_CALL(amrex, stream_gone, void, void *)(&stream);
    TPI_AMREX_CALL(amrex, buffer_gone, void, void *)(&buffer);
    return text;
}
