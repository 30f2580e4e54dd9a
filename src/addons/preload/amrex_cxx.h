/* The few types of libstdc++ that AMReX's functions take and give. Their layout has not changed
 * since GCC 5, and "__cxx11" in a mangled name says that it is this one. */
#ifndef TPI_PRELOAD_AMREX_CXX_H
#define TPI_PRELOAD_AMREX_CXX_H

#include "addons/preload/amrex_library.h"

#include <stddef.h>

/* A function takes one by its address, also where C++ passes it by value. */
typedef struct tpi_cxx_string {
    const char *text;
    size_t length;
    union {
        char local[16];
        size_t capacity;
    };
} tpi_cxx_string;

typedef struct tpi_cxx_strings {
    tpi_cxx_string *begin, *end, *capacity;
} tpi_cxx_strings;

typedef struct tpi_cxx_view {
    size_t length;
    const char *text;
} tpi_cxx_view;

/* Room for an object that only its own functions look into. */
typedef struct tpi_cxx_object {
    max_align_t room[32];
} tpi_cxx_object;

/* Ends a string that a function has returned, and gives a copy to free, or NULL. */
char *tpi_cxx_take(const tpi_amrex *amrex, const tpi_cxx_string *returned);
void tpi_cxx_release_strings(const tpi_amrex *amrex, const tpi_cxx_strings *strings);
/* What `print` writes to a std::ostream, as a text to free, or NULL. */
char *tpi_cxx_printed(const tpi_amrex *amrex, void (*print)(const tpi_amrex *, void *stream));

#endif
