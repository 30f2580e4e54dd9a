/* Turning a file name from the parameters into a path. Safe in a signal handler. */
#ifndef TPI_RUN_FILE_NAME_H
#define TPI_RUN_FILE_NAME_H

#include <limits.h>
#include <stdbool.h>

/* In the name of a node's file, this and the host's name stand where a rank's number would. */
#define TPI_NODE_INFIX ".host-"

/* The rank that %r stands for. */
int tpi_file_rank(void);
bool tpi_file_name_has(const char *pattern, char letter);
/* Where ".json" starts; the end if there is no such ending. */
const char *tpi_file_extension(const char *pattern);
/* Expands %r, %p, %j and %%, and makes the name absolute. With `own`, a rank's name differs from
 * the job's even without %r. Ranks that cannot talk always get their own, unless %p gives them one.
 * False if it is too long. */
bool tpi_file_name(char path[PATH_MAX], const char *pattern, bool own);
/* The file that this host's ranks share in place of their own, with tiny_profiler.file_per_node.
 * False if they share none: the name is one process's or a device's, or it is too long. */
bool tpi_node_file_name(char path[PATH_MAX], const char *pattern);
/* Makes the folders that the path lacks. A failure shows when the file is written. */
void tpi_make_folders(const char *path);
/* Whether a file could be written there, once its folders are made: 0 or an errno value. It changes
 * nothing. */
int tpi_file_name_probe(const char *path);
/* The first % in the pattern that a letter follows but that stands for nothing, or NULL. */
const char *tpi_file_name_unknown(const char *pattern);
/* Whether writing to one could destroy what this rank writes to the other. Either may be empty. */
bool tpi_file_names_clash(const char *pattern, const char *other);

#endif
