/* The system's malloc as a contestant. */
#include "workloads.h"

static void *take(size_t bytes) {
    return malloc(bytes);
}

static void give(void *block) {
    free(block);
}

static void *enlarge(void *block, size_t bytes, size_t new_bytes) {
    (void)bytes;
    return realloc(block, new_bytes);
}

static size_t held_now(void) {
    return 0;
}

int main(int argc, char **argv) {
    run_workload(argv[argc - 1]);
}
