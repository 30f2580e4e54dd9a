/* A library with one function, called NAME. */
#include "sample_work.h"

#ifndef NAME
#define NAME first
#endif
#define EXPANDED_WORK(name) WORK(name)
EXPANDED_WORK(NAME)
