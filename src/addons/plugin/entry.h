/* The plugin's entry points. Each exported function is one jump, to a target that can be changed.
 */
#ifndef TPI_PLUGIN_ENTRY_H
#define TPI_PLUGIN_ENTRY_H

#include <stddef.h>

typedef void (*tpi_entry_target)(void);

typedef struct tpi_entry {
    const char *name;
    tpi_entry_target *target; /* at first the plugin's own copy of the core */
} tpi_entry;

extern const tpi_entry tpi_entries[];
extern const size_t tpi_entry_count;

#endif
