! A Fortran MPI program that knows nothing of tinyprof, for two ranks. BINDING is 1 for mpif.h,
! 2 for `use mpi` and 3 for `use mpi_f08`. With one argument it aborts, and with two it crashes.
#if BINDING == 3
#define HANDLE(kind) type(kind)
#define ERROR
#else
#define HANDLE(kind) integer
#define ERROR , error
#endif
program plain
#if BINDING == 3
  use mpi_f08
#elif BINDING == 2
  use mpi
#endif
  implicit none
#if BINDING == 1
  include 'mpif.h'
#endif
  HANDLE(MPI_Comm) :: copy
  HANDLE(MPI_Request) :: requests(2)
  integer :: error, rank, values(4), got(8)

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank ERROR)
  call MPI_Comm_dup(MPI_COMM_WORLD, copy ERROR)
  call MPI_Comm_set_name(copy, 'from Fortran  ' ERROR)
  if (command_argument_count() == 1) call MPI_Abort(copy, 7 ERROR)
  if (command_argument_count() == 2) call kill(getpid(), 11)

  values = rank + 1
  call MPI_Allreduce(MPI_IN_PLACE, values, 4, MPI_INTEGER, MPI_SUM, copy ERROR)
  if (any(values /= 3)) stop 1
  got = rank
  call MPI_Allgather(MPI_IN_PLACE, 99, MPI_DATATYPE_NULL, got, 3, MPI_INTEGER, copy ERROR)
  if (got(1) /= 0 .or. got(6) /= 1) stop 2

  if (rank == 0) call MPI_Send(values, 2, MPI_INTEGER, 1, 0, copy ERROR)
  if (rank == 1) call MPI_Recv(got, 8, MPI_INTEGER, 0, 0, copy, MPI_STATUS_IGNORE ERROR)
  call MPI_Irecv(got, 1, MPI_INTEGER, 1 - rank, 1, copy, requests(1) ERROR)
  call MPI_Isend(values, 1, MPI_INTEGER, 1 - rank, 1, copy, requests(2) ERROR)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE ERROR)
  error = -1
  call MPI_Barrier(copy, error)
  if (error /= MPI_SUCCESS) stop 3
  call MPI_Comm_free(copy ERROR)
  call MPI_Finalize(error)
end program
