/* Errors and warnings that say where. The caller holds the set's lock. */
#ifndef TPI_PARAMS_MESSAGE_H
#define TPI_PARAMS_MESSAGE_H

#include "core/params/keyset.h"

/* What a definition is warned about, once each. */
typedef enum tpi_oddity {
    TPI_ODD_SEVERAL = 1,
    TPI_ODD_SPLIT = 2,
    TPI_ODD_LETTER = 4,
    TPI_ODD_LINES = 8,
    TPI_ODD_NAN = 16,
    TPI_ODD_QUOTES = 32
} tpi_oddity;

/* How many bytes of a user's text go in a message: the precision for %.*s. */
int tpi_shown_bytes(const char *text, size_t length);

/* inputs:14 */
void tpi_put_origin(tpi_text *text, tpi_place place);
/* A text in `message` that starts with "inputs:14: ", or is empty if the place has no source. */
tpi_text tpi_message_at(char message[TPI_MESSAGE_BYTES], tpi_place place);
/* Fills `message`: the place, the definition of `about` unless that is NULL, and the format. */
void tpi_describe(char message[TPI_MESSAGE_BYTES], tpi_place place, const tpi_key *about,
                  const char *format, va_list arguments) TPI_PRINTF(4, 0);
/* key = "values", cut short if they are long. */
void tpi_put_definition(tpi_text *text, const tpi_key *entry);

/* To the listener, if there is one. Otherwise a warning is printed or held. */
void tpi_deliver(tpi_keyset *table, tpi_place place, bool is_error, const char *message);

void tpi_warn_at(tpi_keyset *table, tpi_place place, const char *format, ...) TPI_PRINTF(3, 4);
/* Gives the set's `unread_arguments`, if the key that was asked for is the program's own. */
void tpi_warn_of_unread_arguments(tpi_keyset *table, const tpi_key *asked);
/* Warns if quoted text holds a lookalike of ASCII, and says whether it did. */
bool tpi_warn_if_pasted(tpi_keyset *table, tpi_place place, const char *text, size_t length);
/* These two give `inputs:14: key = "values" ...`. */
void tpi_warn_about(tpi_keyset *table, const tpi_key *entry, tpi_oddity oddity, const char *format,
                    ...) TPI_PRINTF(4, 5);
void tpi_reject(const tpi_key *entry, const char *format, ...) TPI_PRINTF(2, 3);

#define TPI_REJECT(entry, ...) (tpi_reject(entry, __VA_ARGS__), TP_BAD_VALUE)

#endif
