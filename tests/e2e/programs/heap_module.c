/* A library that allocates as it is loaded, and frees as the process ends or it is unloaded. */
#include <stdlib.h>

void *module_block;

__attribute__((constructor)) static void load_tables(void) {
    module_block = malloc(4 << 20);
}

__attribute__((destructor)) static void drop_tables(void) {
    free(module_block);
    module_block = realloc(malloc(1 << 20), 2 << 20);
    free(module_block);
}
