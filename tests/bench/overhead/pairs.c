/* pairs literal|names COUNT: so many begins and ends, for callgrind to count. */
#include <tinyprof.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAMES = 1000 };
static char names[NAMES][24];

__attribute__((noinline)) static void by_literal(const char *name) {
    TP_SCOPE("work");
    __asm__ volatile("" : : "r"(name) : "memory");
}

__attribute__((noinline)) static void by_name(const char *name) {
    TP_BEGIN(name);
    __asm__ volatile("" : : "r"(name) : "memory");
    TP_END(name);
}

int main(int argc, char **argv) {
    if (argc != 3 || tp_initialize(0, NULL) != TP_OK)
        return EXIT_FAILURE;
    void (*call)(const char *) = strcmp(argv[1], "names") == 0 ? by_name : by_literal;
    for (int i = 0; i < NAMES; i++)
        snprintf(names[i], sizeof names[i], "kernel_%d", i);
#ifdef _OPENMP
#pragma omp parallel num_threads(2)
    __asm__ volatile("");
#endif
    for (long left = atol(argv[2]); left > 0; left -= NAMES)
        for (int i = 0; i < NAMES; i++)
            call(names[i]);
    return tp_finalize();
}
