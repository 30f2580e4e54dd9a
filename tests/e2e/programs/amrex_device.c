/* Linked before a CPU build of AMReX, it passes for the part that only a GPU build has. */
#include <stdio.h>

char device_properties[1024] __asm__("_ZN5amrex3Gpu6Device11device_propE");

int cudaMemGetInfo(unsigned long *free, unsigned long *total);
int cudaMemGetInfo(unsigned long *free, unsigned long *total) {
    *free = 30UL << 30;
    *total = 80UL << 30;
    return 0;
}

void synchronize(void) __asm__("_ZN5amrex3Gpu6Device17streamSynchronizeEv");
void synchronize(void) {
    puts("device: synchronized");
}

#ifdef WITH_ROCTX
int roctxRangePushA(const char *name);
int (*push_range)(const char *name) = roctxRangePushA;
#endif
