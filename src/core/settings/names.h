/* Which setting a key names, or was meant to name. */
#ifndef TPI_SETTINGS_NAMES_H
#define TPI_SETTINGS_NAMES_H

#include "base/error.h"
#include "core/settings/settings.h"

/* Whether the key starts with "tiny_profiler.". */
bool tpi_has_our_prefix(const char *key);
/* The arena's name in a key such as tiny_profiler.arena.NAME.limit, up to the end; else NULL. */
const char *tpi_arena_part(const char *key);
/* The key's row of the table, or NULL. */
const tpi_setting *tpi_setting_of(const char *key);

/* Fills `message` for a key with our prefix that is no setting. Gives whether some setting is near.
 */
bool tpi_describe_unknown(tp_params *params, const char *key, char message[TPI_MESSAGE_BYTES]);

/* How a key without our prefix looks: like none of ours; like one with a typo in the prefix; or
 * like one that has the prefix in the wrong place or form. For the last two it fills `message`. */
typedef enum tpi_likeness { TPI_NOT_OURS, TPI_PREFIX_TYPO, TPI_PREFIX_ASTRAY } tpi_likeness;
tpi_likeness tpi_describe_foreign(tp_params *params, const char *key,
                                  char message[TPI_MESSAGE_BYTES]);

/* Warns of environment variables that look like ours, but that nothing reads. */
void tpi_warn_of_variables(tp_params *params);

#endif
