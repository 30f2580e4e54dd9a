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
    for (double start = thread_seconds(); thread_seconds() - start < seconds;)
        for (int i = 0; i < 1000; i++)
            syscall(SYS_getppid);
}
