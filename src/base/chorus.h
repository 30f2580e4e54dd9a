/* What the ranks of a job have to say, kept so that each thing is said once, with its ranks.
 * A chorus is a text of bytes. Two are joined by appending one to the other and tidying. */
#ifndef TPI_BASE_CHORUS_H
#define TPI_BASE_CHORUS_H

#include "base/text.h"

/* For a message whose ranks do not matter. Such a one is never dropped. */
enum { TPI_ANY_RANK = -1 };

void tpi_chorus_add(tpi_text *chorus, int rank, const char *message);
/* Joins equal messages of neighbouring ranks. Of the rest it keeps the first few thousand. */
void tpi_chorus_tidy(tpi_text *chorus);

/* `ranks` is "rank 3: " or "ranks 0-2, 5: ", or empty if there are `all` of them. */
typedef void (*tpi_chorus_visitor)(void *user, const char *ranks, const char *message);
/* Each message once, in the order in which they were first added. */
void tpi_chorus_visit(const tpi_text *chorus, int all, tpi_chorus_visitor visit, void *user);

#endif
