/* Functions that use a given CPU time, and print what they really used: "heavy 0.301". */
#ifndef SAMPLE_WORK_H
#define SAMPLE_WORK_H

#include "cpu_time.h"

#include <stdio.h>

static inline __attribute__((always_inline)) double use_cpu(double seconds, unsigned salt) {
    double start = thread_seconds();
    FOR_CPU_SECONDS(seconds) {
        for (unsigned i = 0, x = 1; i < 400000; i++) {
            x = x * 3 + salt;
            __asm__ __volatile__("" : "+r"(x));
        }
    }
    return thread_seconds() - start;
}

/* No two have the same code, which a compiler would share. */
#define WORK(name)                                                                                 \
    void name(double seconds);                                                                     \
    __attribute__((noinline)) void name(double seconds) {                                          \
        printf(#name " %f\n", use_cpu(seconds, __LINE__));                                         \
    }

#endif
