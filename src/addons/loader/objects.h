/* The program and its loaded libraries, and the addresses that the loader has written into them. */
#ifndef TPI_LOADER_OBJECTS_H
#define TPI_LOADER_OBJECTS_H

#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct tpi_object {
    size_t place; /* in the order of loading; the program is 0 */
    uintptr_t base;
    const ElfW(Phdr) * segments;
    size_t segment_count;
    const char *path; /* "" for the program */
} tpi_object;

/* A word that holds the address of a symbol, plus `offset`. */
typedef struct tpi_reference {
    void **word;
    const char *name;
    intptr_t offset;
    bool is_import, is_weak;
} tpi_reference;

/* The first object that passes `test`, which runs under the loader's lock and so must not call the
 * loader. */
bool tpi_object_find(bool (*test)(const tpi_object *, const void *), const void *user,
                     tpi_object *found);
/* The object at an address, which the caller knows to stay loaded. */
bool tpi_object_at(const void *address, tpi_object *found);
bool tpi_object_holds(const tpi_object *object, const void *address);
/* Its own definition, or NULL. It does not call the loader. */
void *tpi_object_symbol(const tpi_object *object, const char *name);
/* Whether it needs a symbol whose name starts so. Far quicker than a look at its references. */
bool tpi_object_imports(const tpi_object *object, const char *start);
const char *tpi_object_name(const tpi_object *object);

/* An address in the object whose dlopen brought this one, and so the scope in which it looks for
 * symbols after the global one. NULL if the process started with it. */
const void *tpi_object_scope(const tpi_object *object);
bool tpi_object_came_at_start(const tpi_object *object);
/* Changes whenever an object comes or goes. */
unsigned long long tpi_objects_generation(void);

/* Visits references until `visit` gives true, and gives whether it did. */
bool tpi_references_any(const tpi_object *object, bool (*visit)(const tpi_reference *, void *),
                        void *user);
/* Also where the loader has since made the word read-only. False if the system refuses. */
bool tpi_reference_set(const tpi_object *object, const tpi_reference *reference, void *address);

#endif
