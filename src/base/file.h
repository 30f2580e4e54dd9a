/* Writing files without harming the host. All of it is safe in a signal handler, leaves errno
 * alone, and gives 0 or an errno value. A closed pipe or a size limit raises no signal. */
#ifndef TPI_BASE_FILE_H
#define TPI_BASE_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

int tpi_write_all(int descriptor, const char *bytes, size_t count);

/* In one write, so that no other process of this host gets between its parts. If that is cut short,
 * the part stays. */
int tpi_append_whole(int descriptor, const char *bytes, size_t count);

int tpi_file_append(const char *path, const char *bytes, size_t count);

/* Readers see the old contents or the new, never a part; after a failure the old ones are intact.
 * Devices, pipes, the files behind the standard streams and names such as /dev/fd/3 are streams:
 * they keep what they hold, and are added to. */
int tpi_file_replace(const char *path, const char *bytes, size_t count);

/* tpi_file_replace in pieces: open, tpi_write_all to `descriptor`, then close. */
typedef struct tpi_replacement {
    int descriptor;
    char target[PATH_MAX];
    char temporary[PATH_MAX]; /* empty when writing in place */
} tpi_replacement;

int tpi_replacement_open(tpi_replacement *file, const char *path);
/* Keeps the new contents only if `error` is 0. Gives `error`, or its own. */
int tpi_replacement_close(tpi_replacement *file, int error);

/* Whether tpi_file_replace could start. It changes no file. */
int tpi_file_probe(const char *path);

/* Whether it exists, and is a stream. */
bool tpi_file_is_stream(const char *path);

/* Whether both lead to one file, which need not exist yet, and one of them would replace it. */
bool tpi_files_clash(const char *path, const char *other);

/* Makes a call that writes, and that gives false if it fails. */
void tpi_call_shielded(bool (*call)(void));

#endif
