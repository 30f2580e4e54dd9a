# The CMake package. Making it needs no CMake.

INSTALL_TEMPLATES += $(addsuffix :lib/cmake/tinyprof,$(wildcard src/cmake/*.cmake.in))
TEMPLATE_WORDS += MPI_FORTRAN_LIBS
