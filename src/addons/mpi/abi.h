/* Only for build.mk, which preprocesses it to learn the ABI of an mpi.h. */
#include <mpi.h>

/* clang-format off */
#if MPI_VERSION >= 5 && defined MPI_ABI_VERSION && MPI_ABI_VERSION == 1
tpi_abi abi
#elif MPI_VERSION >= 3 && defined OPEN_MPI
tpi_abi openmpi
#elif MPI_VERSION >= 3 && defined MPICH
tpi_abi mpich
#endif
