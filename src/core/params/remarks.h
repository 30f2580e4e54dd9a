/* What starts a comment in other languages: ! // ; % -- and the slash and star of C. AMReX knows
 * only #, and reads these as words. */
#ifndef TPI_PARAMS_REMARKS_H
#define TPI_PARAMS_REMARKS_H

#include "core/params/message.h"

/* The mark at `at`, or NULL. */
const char *tpi_remark_mark(const char *at);

/* The mark in an unquoted value that was probably meant to start a comment, or NULL. `previous` is
 * the value before it, or NULL; `next` is the word that follows on its line, or NULL. */
const char *tpi_remark_in_value(const char *value, const char *previous, const char *next);

/* The end of the comment that starts a line at `at`, at the end of a line. NULL if there is none,
 * or if AMReX reads a definition there, as in !n = 3. */
const char *tpi_remark_end(const char *at);

/* Warns of a key such as !n, and says whether it did. */
bool tpi_warn_if_remark_key(tpi_keyset *table, tpi_place place, const char *key, size_t length);

#endif
