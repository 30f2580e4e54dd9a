/* Shortens what a C++ runtime's demangler wrote. */
#ifndef TPI_BASE_CXX_NAME_H
#define TPI_BASE_CXX_NAME_H

#include <stdbool.h>
#include <stddef.h>

/* Takes out parameters, the return type, and template arguments deeper than `deepest`, and gives
 * the new length. Two lambdas of one function may differ only in their parameters, which
 * `keeps_lambdas` leaves in. */
size_t tpi_tidy_cxx_name(char *name, size_t deepest, bool keeps_lambdas);

#endif
