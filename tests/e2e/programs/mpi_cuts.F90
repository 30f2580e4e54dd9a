! Five blocking collectives on a duplicate of the world, among calls that cut nothing.
program mpi_cuts
    use mpi
    implicit none
    integer :: error, copy, request, step, total(1)

    total = 1
    call MPI_Init(error)
    call MPI_Comm_dup(MPI_COMM_WORLD, copy, error)
    do step = 1, 5
        call MPI_Ibarrier(copy, request, error)
        call MPI_Wait(request, MPI_STATUS_IGNORE, error)
        call MPI_Barrier(MPI_COMM_SELF, error)
        call MPI_Bcast(total, 1, MPI_INTEGER, 0, copy, error)
    end do
    call MPI_Finalize(error)
end program
