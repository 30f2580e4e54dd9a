/* The object that pkg-config names before libtinyprof-heap. A program may call none of that
 * library's functions by name, and the linker must keep it even so. */
#include "addons/heap/life.h"

/* A constructor, because no linker discards those. */
__attribute__((constructor)) static void refer_to_the_library(void) {
    __asm__ __volatile__("" : : "r"(tp_private_heap));
}
