/* Makes the given number of distinct timers, each with a block, and reports them. */
#include <tinyprof.h>

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    long count = strtol(argv[argc - 1], NULL, 10);
    if (tp_initialize(argc, argv) != TP_OK)
        return EXIT_FAILURE;
    for (long i = 0; i < count; i++) {
        char group[32], name[32];
        snprintf(group, sizeof group, "group_%ld", i % 100);
        snprintf(name, sizeof name, "timer_%ld", i);
        TP_SCOPE(group);
        TP_SCOPE(name);
        tp_arena_free(tp_arena_default(), tp_arena_alloc(tp_arena_default(), 64));
    }
    return tp_finalize();
}
