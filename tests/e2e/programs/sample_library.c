/* A library with a function called NAME, and one that spends its time as a runtime that waits. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "sample_work.h"

#include <sys/syscall.h>
#include <unistd.h>

#ifndef NAME
#define NAME first
#endif
#define EXPANDED_WORK(name) WORK(name)
EXPANDED_WORK(NAME)

void spin_in_kernel(double seconds);
void spin_in_kernel(double seconds) {
    FOR_CPU_SECONDS(seconds) {
        for (int i = 0; i < 1000; i++)
            syscall(SYS_getppid);
    }
}

#define TIMES_8(code) code code code code code code code code

/* Few of its samples share an address. */
void spread_out(double seconds);
void spread_out(double seconds) {
    volatile unsigned x = 1;
    FOR_CPU_SECONDS(seconds) {
        for (int i = 0; i < 1000; i++) {
            TIMES_8(TIMES_8(x = x * 3 + 1; x = x * 5 + 1;))
        }
    }
}
