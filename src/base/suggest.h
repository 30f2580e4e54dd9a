/* "Did you mean ...?": the known word nearest to a mistyped one. It allocates nothing. */
#ifndef TPI_BASE_SUGGEST_H
#define TPI_BASE_SUGGEST_H

#include <stddef.h>

/* Start with {.typed = word}, offer each known word, then read `best`. */
typedef struct tpi_suggestion {
    const char *typed;
    const char *best; /* NULL while nothing is near enough; of equals, the first offered */
    size_t distance;
} tpi_suggestion;

/* Near enough is one edit (insert, delete, replace, swap neighbours) for every three characters
 * of the longer word, and three at most. Case is ignored. A word of three or more characters that
 * starts `known` is also near, behind any such typo. */
void tpi_suggest_offer(tpi_suggestion *suggestion, const char *known);

#endif
