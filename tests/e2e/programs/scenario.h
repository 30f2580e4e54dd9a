/* For programs that hold several scenarios. The last word of the command line picks one. */
#ifndef SCENARIO_H
#define SCENARIO_H

#include <tinyprof.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static struct {
    const char *name;
    int (*run)(void);
} scenarios[64];
static int scenario_count, word_count;
static char **words;

#define SCENARIO(id)                                                                               \
    static int id(void);                                                                           \
    __attribute__((constructor)) static void register_##id(void) {                                 \
        scenarios[scenario_count].name = #id;                                                      \
        scenarios[scenario_count++].run = id;                                                      \
    }                                                                                              \
    static int id(void)

static inline tp_status start(void) {
    return tp_initialize(word_count, words);
}

static inline double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static inline void spin(double seconds) {
    for (double until = now() + seconds; now() < until;) {
    }
}

/* Tells the test that it may send its signal. */
static inline void say_ready(void) {
    puts("ready");
    fflush(stdout);
}

int main(int argc, char **argv) {
    word_count = argc;
    words = argv;
    for (int i = 0; i < scenario_count; i++)
        if (strcmp(scenarios[i].name, argv[argc - 1]) == 0)
            return scenarios[i].run();
    return 99;
}

#endif
