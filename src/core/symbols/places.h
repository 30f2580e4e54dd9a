/* The places in files that a profile's unnamed functions mention, and what tinyprof-symbols says of
 * them. Safe in a signal handler. */
#ifndef TPI_SYMBOLS_PLACES_H
#define TPI_SYMBOLS_PLACES_H

#include "core/profile/profile.h"

typedef struct tpi_code_place {
    const char *text;         /* "app@3fa2c1+0x1234" */
    const tpi_module *module; /* NULL if the text names none, as "[vdso]" does */
    uint64_t offset;
    const char *function; /* NULL while unknown */
    const char *line;     /* "hydro.f90:120", or NULL */
    double weight;        /* how much its line is wanted; 0 is not at all */
} tpi_code_place;

typedef struct tpi_code_places {
    const tpi_profile *profile;
    tpi_pool scratch;
    tpi_index by_text, modules;
    tpi_code_place **rows;
    size_t count;
} tpi_code_places;

void tpi_places_begin(tpi_code_places *places, const tpi_profile *profile);
void tpi_places_end(tpi_code_places *places);

/* The first place of a stack, added if it is new. It moves `*stack` on to the next. NULL at the
 * stack's end, or if memory ran out. */
tpi_code_place *tpi_places_take(tpi_code_places *places, const char **stack, bool is_call);

typedef enum tpi_lookup { TPI_LOOKED_UP, TPI_NO_HELPER, TPI_HELPER_FAILED } tpi_lookup;

/* Each waits at most `patience` seconds. The second asks only of the places with most weight, and
 * stops after `cpu_seconds`. */
tpi_lookup tpi_places_find_functions(tpi_code_places *places, double patience);
void tpi_places_find_lines(tpi_code_places *places, double patience, double cpu_seconds);

/* The name of its file, without the folder; "" if it has none. */
const char *tpi_place_file(const tpi_code_place *place);

#endif
