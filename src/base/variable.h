/* Reading the variables that launchers set. */
#ifndef TPI_BASE_VARIABLE_H
#define TPI_BASE_VARIABLE_H

#include <stdlib.h>

/* The number that it starts with; -1 if it is NULL, empty or not set. */
static inline long tpi_number_in(const char *variable) {
    const char *value = variable ? getenv(variable) : NULL;
    return value && *value ? strtol(value, NULL, 10) : -1;
}

#endif
