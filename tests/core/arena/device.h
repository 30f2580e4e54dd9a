/* A device whose memory is PROT_NONE, so any access by the library would fault. */
#ifndef TESTS_CORE_ARENA_DEVICE_H
#define TESTS_CORE_ARENA_DEVICE_H

#include "support/run.h"

typedef enum callback { ACQUIRE, RELEASE, ZERO, COPY, CALLBACKS } callback;

extern struct device {
    size_t held, budget;
    size_t offset; /* of each chunk from a multiple of 64 KiB */
    size_t calls[CALLBACKS], zeroed, copied;
    void (*on_call)(callback which); /* comes first, except that `release` has done its work */
} device;

/* An arena called "device". */
tp_arena *create_device(size_t budget, bool can_write);

#endif
