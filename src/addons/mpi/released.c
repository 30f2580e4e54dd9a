/* For programs of the first release, which call these two by name and pass no size. */
#define tp_mpi_list inline_list
#define tp_mpi_find inline_find
#include "base/sized.h"
#include "tinyprof/mpi.h"
#undef tp_mpi_list
#undef tp_mpi_find

TP_API size_t tp_mpi_list(tp_mpi_record *records, size_t capacity);
size_t tp_mpi_list(tp_mpi_record *records, size_t capacity) {
    return tp_mpi_private_list(records, capacity, TPI_BYTES_THROUGH(tp_mpi_record, folded));
}

TP_API tp_status tp_mpi_find(MPI_Comm comm, tp_mpi_record *record);
tp_status tp_mpi_find(MPI_Comm comm, tp_mpi_record *record) {
    return tp_mpi_private_find(comm, record, TPI_BYTES_THROUGH(tp_mpi_record, folded));
}
