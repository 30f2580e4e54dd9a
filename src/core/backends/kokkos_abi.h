/* The parts of the Kokkos Tools binary interface that both its host and our own tool need. */
#ifndef TPI_BACKENDS_KOKKOS_ABI_H
#define TPI_BACKENDS_KOKKOS_ABI_H

#include <stddef.h>
#include <stdint.h>

/* Kokkos 3.5's. */
#define TPI_KOKKOS_VERSION 20210623

/* Passed by value. */
typedef struct tpi_kokkos_space {
    char name[64];
} tpi_kokkos_space;

typedef struct tpi_kokkos_device {
    size_t id;
} tpi_kokkos_device;

/* tinyprof starts a tool with a list of no devices that points to the first of these. Its own
 * Kokkos tool, which would send every timer straight back, answers with the second. */
enum { TPI_KOKKOS_HOST_IS_TINYPROF = 0x74703f, TPI_KOKKOS_TOOL_IS_TINYPROF = 0x747021 };

typedef void tpi_kokkos_init(int place, uint64_t version, uint32_t device_count,
                             tpi_kokkos_device *devices);
typedef void tpi_kokkos_named(const char *name);
typedef void tpi_kokkos_data(tpi_kokkos_space space, const char *label, const void *block,
                             uint64_t bytes);

#endif
