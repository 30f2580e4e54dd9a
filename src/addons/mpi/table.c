#include "addons/mpi/table.h"

#define NAME(Name, ...) "MPI_" #Name,
const char *const tpi_operation_names[TPI_OPERATIONS] = {TPI_CALLS(NAME)};
