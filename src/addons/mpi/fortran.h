/* Handles and statuses that may be Fortran's. An MPI with no Fortran library may lack MPI_Fint and
 * all that converts it, so only the fortran* files name them. */
#ifndef TPI_MPI_FORTRAN_H
#define TPI_MPI_FORTRAN_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

/* After MPI_ERR_IN_STATUS, Open MPI's Fortran gives back neither requests nor statuses. */
#ifdef OPEN_MPI
#define TPI_FORTRAN_ANSWERS_IN_ERROR false
#else
#define TPI_FORTRAN_ANSWERS_IN_ERROR true
#endif

/* The number that a Fortran wait or test for any or some requests gives to the first of them. */
int tpi_fortran_first_index(int operation, void (*procedure)(void));

#ifdef TPI_MPI_FORTRAN

/* Item `i` of an array of handles of this Kind, such as Request. */
#define TPI_HANDLE_AT(Kind, Type, items, i, fortran)                                               \
    ((fortran) ? PMPI_##Kind##_f2c(((const MPI_Fint *)(items))[i]) : ((const Type *)(items))[i])

static inline size_t tpi_request_bytes(bool fortran) {
    return fortran ? sizeof(MPI_Fint) : sizeof(MPI_Request);
}

/* C has one value for a status and for statuses. Of MPICH's Fortran, only mpi_f08 comes here. */
static inline bool tpi_status_is_ignored(const void *status, bool fortran) {
    if (!fortran)
        return status == MPI_STATUS_IGNORE;
#ifdef OPEN_MPI
    return status == MPI_F_STATUS_IGNORE || status == MPI_F_STATUSES_IGNORE;
#else
    return status == MPI_F08_STATUS_IGNORE || status == MPI_F08_STATUSES_IGNORE;
#endif
}

/* Fortran's status has an MPI_Fint for each int of C's. */
enum { TPI_STATUS_INTS = sizeof(MPI_Status) / sizeof(int) };

typedef union tpi_status_room {
    MPI_Status c;
    MPI_Fint fortran[TPI_STATUS_INTS];
} tpi_status_room;

static inline const MPI_Status *tpi_status_at(const void *statuses, int i, bool fortran,
                                              MPI_Status *copy) {
    if (!fortran)
        return (const MPI_Status *)statuses + i;
    PMPI_Status_f2c((const MPI_Fint *)statuses + (size_t)i * TPI_STATUS_INTS, copy);
    return copy;
}

#else

#define TPI_HANDLE_AT(Kind, Type, items, i, fortran) ((void)(fortran), ((const Type *)(items))[i])

static inline size_t tpi_request_bytes(bool fortran) {
    (void)fortran;
    return sizeof(MPI_Request);
}

static inline bool tpi_status_is_ignored(const void *status, bool fortran) {
    (void)fortran;
    return status == MPI_STATUS_IGNORE;
}

typedef MPI_Status tpi_status_room;

static inline const MPI_Status *tpi_status_at(const void *statuses, int i, bool fortran,
                                              MPI_Status *copy) {
    (void)fortran, (void)copy;
    return (const MPI_Status *)statuses + i;
}

#endif

#endif
