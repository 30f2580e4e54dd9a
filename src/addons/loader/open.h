/* Handles of loaded objects. Only this part of the folder calls dlopen. */
#ifndef TPI_LOADER_OPEN_H
#define TPI_LOADER_OPEN_H

#include "addons/loader/objects.h"

/* Like tpi_object_find, and gives a handle that keeps the object loaded until its dlclose, or NULL.
 */
void *tpi_object_open(bool (*test)(const tpi_object *, const void *), const void *user,
                      tpi_object *found);
/* Opens the object at tpi_object_scope. */
void *tpi_object_open_scope(const tpi_object *object);

#endif
